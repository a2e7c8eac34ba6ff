//! Random reads of a table that is larger than the workspace.
//!
//! The table is cut into windows that fit. Questions are dealt out to the window of their index,
//! each window answers its own, and the answers are dealt back. Every array is read in order.

use std::ops::Range;

use crate::Result;
use crate::io::{Columns, Packed, PackedBuilder};
use crate::parallel::Job;

/// Questions in one piece of work.
const BATCH: usize = 1 << 15;

/// Indices into a table, each with an id unless there are no ids at all.
pub type Questions = (Vec<usize>, Vec<u32>);

/// The cuts of a table.
pub struct Windows {
    /// Where each window starts. None has more than 2^32 indices.
    starts: Vec<usize>,
    /// The bits that an id takes.
    id_bits: u32,
}

impl Windows {
    /// The most indices in a window of a table with `len` entries of `bytes` each.
    pub fn size(len: usize, bytes: usize, job: &Job<'_>) -> usize {
        let spilled = job.memory().is_some_and(|memory| memory.has_spilled());
        if spilled { job.at_a_time(len, bytes).min(u32::MAX as usize) } else { len.max(1) }
    }

    /// Windows that begin at `starts`, for questions whose ids are below `ids`.
    pub fn new(starts: impl Iterator<Item = usize>, ids: usize) -> Self {
        Self { starts: starts.collect(), id_bits: ids.next_power_of_two().ilog2() }
    }

    /// Whether the table is read as it is.
    pub fn is_whole(&self) -> bool {
        self.starts.len() <= 1
    }

    /// The questions of each window, counted from its start, and then the window of each question.
    pub fn deal<T: Send>(
        &self,
        tasks: impl Iterator<Item = T>,
        questions: impl Fn(T) -> Questions + Sync,
        job: &Job<'_>,
    ) -> Result<Vec<Packed>> {
        let mut columns = Columns::new(&vec![None; self.starts.len() + 1], job);
        let fill = |hands: &mut Vec<Vec<u64>>, task, parts: &mut [PackedBuilder]| {
            let (indices, ids) = questions(task);
            let windows = indices.iter().enumerate().map(|(at, &index)| {
                let window = self.starts[1..].partition_point(|&start| start <= index);
                let (index, id) = (index - self.starts[window], ids.get(at).map_or(0, |&id| id));
                hands[window].push((index as u64) << self.id_bits | u64::from(id));
                window as u64
            });
            parts[self.starts.len()].extend(windows);
            for (part, hand) in parts.iter_mut().zip(hands) {
                part.extend(std::mem::take(hand).into_iter());
            }
            Ok(())
        };
        columns.extend(tasks, || vec![Vec::new(); self.starts.len()], fill, job)?;
        columns.finish(job)
    }

    /// The answers to the questions of all `tasks`, in order. `answer` replaces each index.
    pub fn ask<T: Send>(
        &self,
        tasks: impl Iterator<Item = T>,
        questions: impl Fn(T) -> Questions + Sync,
        answer: impl Fn(&mut [usize], &[u32]) + Sync,
        job: &Job<'_>,
    ) -> Result<Packed> {
        let respond = |(mut indices, ids): Questions, [part]: &mut [PackedBuilder; 1]| {
            answer(&mut indices, &ids);
            part.extend(indices.into_iter().map(|answer| answer as u64));
            Ok(())
        };
        if self.is_whole() {
            job.release();
            let fill = |task, parts: &mut _| respond(questions(task), parts);
            return Columns::collect([None], tasks, fill, job).map(|[answers]| answers);
        }
        let mut hands = self.deal(tasks, questions, job)?;
        let windows = hands.pop().expect("they come last");
        for (hand, &start) in hands.iter_mut().zip(&self.starts) {
            job.release();
            let fill = |places: Range<usize>, parts: &mut _| {
                let split = |it: u64| {
                    (start + (it >> self.id_bits) as usize, (it & ((1 << self.id_bits) - 1)) as u32)
                };
                respond(hand.slice(places).map(split).unzip(), parts)
            };
            [*hand] = Columns::collect([None], job.ranges(hand.len(), BATCH), fill, job)?;
        }
        deal_back(&windows, &hands, job)
    }
}

/// For each of `windows`, the next of that window's `answers`.
fn deal_back(windows: &Packed, answers: &[Packed], job: &Job<'_>) -> Result<Packed> {
    let mut next = vec![0; answers.len()];
    let tasks = job.ranges(windows.len(), 4 * BATCH).map(|places| {
        let own = next.clone();
        windows.slice(places.clone()).for_each(|window| next[window as usize] += 1);
        (places, own)
    });
    let answers: Vec<_> = answers.iter().map(Packed::view).collect();
    let fill = |(places, mut next): (_, Vec<usize>), [part]: &mut [PackedBuilder; 1]| {
        part.extend(windows.slice(places).map(|window| {
            next[window as usize] += 1;
            answers[window as usize].get(next[window as usize] - 1)
        }));
        Ok(())
    };
    Columns::collect([None], tasks, fill, job).map(|[answers]| answers)
}
