//! Builds long arrays from parts that threads make, within the job's memory limit.

use super::packed::{HEADER, PADDING, width_of};
use super::{Packed, PackedBuilder, Spool};
use crate::Result;
use crate::parallel::Job;

/// One growing array.
struct Column {
    /// Its bytes are those that the spool has not taken.
    builder: PackedBuilder,
    spool: Spool,
}

impl Column {
    fn new(width: usize, job: &Job<'_>) -> Self {
        Self { builder: PackedBuilder::with_width(width), spool: Spool::new(job) }
    }

    /// Appends `part` increased by `offset`. Such a part must be sorted unless that is 0.
    fn append(&mut self, part: &Packed, offset: u64, job: &Job<'_>) -> Result<()> {
        let Some(last) = part.len().checked_sub(1) else { return Ok(()) };
        let width = part.width().max(width_of(part.get(last) + offset));
        if width > self.builder.width {
            let narrow = std::mem::replace(self, Self::new(width, job)).finish(job)?;
            self.append(&narrow, 0, job)?;
        }
        for indices in job.ranges(part.len(), 1 << 18) {
            if offset == 0 && part.width() == self.builder.width {
                let size = indices.len() * part.width();
                self.builder.bytes.extend(&part.bytes()[HEADER + indices.start * width..][..size]);
                self.builder.len += indices.len();
            } else {
                self.builder.extend(part.slice(indices).map(|value| value + offset));
            }
            self.spool.settle(&mut self.builder.bytes, job)?;
        }
        Ok(())
    }

    fn finish(mut self, job: &Job<'_>) -> Result<Packed> {
        self.builder.bytes.extend([0; PADDING]);
        let bytes = self.spool.finish(self.builder.bytes, job)?;
        Ok(Packed::from_bytes(bytes).expect("this is the stored form"))
    }
}

/// Several arrays that grow together.
///
/// An array may hold places in another. Each part then counts those from its own start.
pub struct Columns {
    columns: Vec<Column>,
    /// For each array, the one whose places it holds.
    targets: Vec<Option<usize>>,
}

impl Columns {
    /// Empty arrays, one for each of `targets`.
    pub fn new(targets: &[Option<usize>], job: &Job<'_>) -> Self {
        let columns = targets.iter().map(|_| Column::new(1, job)).collect();
        Self { columns, targets: targets.to_vec() }
    }

    /// Appends a part of each array.
    pub fn append(&mut self, parts: &[Packed], job: &Job<'_>) -> Result<()> {
        let len = |target: &Option<usize>| target.map_or(0, |at| self.columns[at].builder.len());
        let offsets: Vec<usize> = self.targets.iter().map(len).collect();
        let mut columns = self.columns.iter_mut().zip(parts).zip(offsets);
        columns.try_for_each(|((column, part), offset)| column.append(part, offset as u64, job))
    }

    /// Appends the parts that `fill` makes for each task, on all threads.
    pub fn extend<T: Send, S: Send>(
        &mut self,
        tasks: impl IntoIterator<Item = T>,
        init: impl Fn() -> S + Sync,
        fill: impl Fn(&mut S, T, &mut [PackedBuilder]) -> Result<()> + Sync,
        job: &Job<'_>,
    ) -> Result<()> {
        let count = self.columns.len();
        let work = |state: &mut S, task| {
            let mut parts = vec![PackedBuilder::default(); count];
            fill(state, task, &mut parts)?;
            Ok(parts.into_iter().map(PackedBuilder::finish).collect::<Vec<_>>())
        };
        let tasks = tasks.into_iter().map(Ok);
        job.pipeline(tasks, |_| init(), work, |parts| self.append(&parts, job)).map(drop)
    }

    /// The finished arrays.
    pub fn finish(self, job: &Job<'_>) -> Result<Vec<Packed>> {
        self.columns.into_iter().map(|column| column.finish(job)).collect()
    }

    /// The `N` arrays whose parts `fill` makes for each task.
    pub fn collect<const N: usize, T: Send>(
        targets: [Option<usize>; N],
        tasks: impl IntoIterator<Item = T>,
        fill: impl Fn(T, &mut [PackedBuilder; N]) -> Result<()> + Sync,
        job: &Job<'_>,
    ) -> Result<[Packed; N]> {
        let mut columns = Self::new(&targets, job);
        let fill = |(): &mut (), task, parts: &mut [PackedBuilder]| {
            fill(task, parts.try_into().expect("one for each target"))
        };
        columns.extend(tasks, || (), fill, job)?;
        Ok(columns.finish(job)?.try_into().expect("one for each target"))
    }
}
