//! Gathers each bucket from all runs, sorts it, and scans it.

use std::ops::Range;

use super::Run;
use super::key::{Key, Layout};
use super::runs::Stored;
use super::scan::Scanner;
use crate::Result;
use crate::io::{Columns, PackedBuilder, Spool};
use crate::parallel::Job;

/// Keys in one piece of work.
const BATCH: usize = 1 << 16;

/// The runs to be counted, and how.
pub struct Gathering<'a, const LIMBS: usize> {
    pub runs: &'a [Run],
    pub layout: Layout,
    pub prune: &'a [u64],
    pub job: &'a Job<'a>,
}

impl<const LIMBS: usize> Gathering<'_, LIMBS> {
    /// Appends the levels of the first `buckets` buckets to `columns`.
    pub fn count(&self, buckets: usize, columns: &mut Columns) -> Result<()> {
        let (job, mut starts) = (self.job, vec![0; buckets + 1]);
        for run in self.runs {
            job.check()?;
            for (start, own) in starts.iter_mut().zip(run.starts.iter()) {
                *start += own as usize;
            }
        }
        job.stage("counting", starts[buckets] as u64);
        // A thread holds a bucket's keys, and the nodes made of them until they are stored.
        let bytes = job.threads() * (size_of::<Key<LIMBS>>() + 12 * self.prune.len());
        let most = job.at_a_time(starts[buckets], bytes);
        let mut first = 0;
        while first < buckets {
            let huge = (first..buckets).find(|&at| starts[at + 1] - starts[at] > most);
            let end = huge.unwrap_or(buckets);
            let batches = std::iter::from_fn(|| {
                let start = Some(first).filter(|&start| start < end)?;
                let full = starts[start] + job.grain(job.at_a_time(BATCH, 8 * bytes));
                first += starts[start + 1..=end].partition_point(|&end| end <= full).max(1);
                Some(start..first)
            });
            let init = || (self.scanner(), Vec::new());
            columns.extend(
                batches,
                init,
                |(scanner, keys), batch, parts| {
                    self.count_batch(batch, &starts, scanner, keys, parts)
                },
                job,
            )?;
            huge.map_or(Ok(()), |bucket| self.count_huge(bucket, columns))?;
            first = end + 1;
        }
        Ok(())
    }

    fn scanner(&self) -> Scanner<'_, LIMBS> {
        Scanner::new(self.layout, self.prune, self.job.grain(usize::MAX))
    }

    fn count_batch(
        &self,
        buckets: Range<usize>,
        starts: &[usize],
        scanner: &mut Scanner<'_, LIMBS>,
        keys: &mut Vec<Key<LIMBS>>,
        parts: &mut [PackedBuilder],
    ) -> Result<()> {
        let first = starts[buckets.start];
        let ends: Vec<usize> = buckets.clone().map(|bucket| starts[bucket + 1] - first).collect();
        let len = starts[buckets.end] - first;
        keys.clear();
        keys.shrink_to(len.max(BATCH));
        keys.reserve_exact(len);
        self.job.advance(len as u64);
        for bucket in buckets {
            let start = keys.len();
            for stored in self.runs.iter().flat_map(|run| run.bucket(bucket).chunks(BATCH)) {
                keys.extend(stored.iter().map(load::<LIMBS>));
                if stored.len() == BATCH {
                    self.job.check()?;
                }
            }
            sort(&mut keys[start..], self.job)?;
        }
        scanner.scan(keys, &ends, [0; LIMBS], parts);
        Ok(())
    }

    /// Counts a bucket that is too large for the workspace, though each run's share of it is not.
    fn count_huge(&self, bucket: usize, columns: &mut Columns) -> Result<()> {
        let job = self.job;
        job.release();
        let sorted = job.map(self.runs, |run| {
            let mut bytes = Vec::with_capacity(size_of_val(run.bucket::<LIMBS>(bucket)));
            for stored in run.bucket::<LIMBS>(bucket).chunks(BATCH) {
                job.check()?;
                bytes.extend_from_slice(bytemuck::cast_slice(stored));
            }
            sort_by(bytemuck::cast_slice_mut(&mut bytes), load::<LIMBS>, job)?;
            Spool::new(job).finish(bytes, job)
        })?;
        let mut rests: Vec<&[Stored<LIMBS>]> =
            sorted.iter().map(|bytes| bytemuck::cast_slice(bytes)).collect();
        let share = job.grain((BATCH / rests.len()).max(256));
        // Each piece takes the lowest keys of every run, and knows the first key after them.
        let pieces = std::iter::from_fn(|| {
            rests.retain(|rest| !rest.is_empty());
            let last = |rest: &&[Stored<LIMBS>]| load(&rest[share.min(rest.len()) - 1]);
            let bound = rests.iter().map(last).min()?;
            let mut keys = Vec::new();
            for rest in &mut rests {
                let len = rest[..share.min(rest.len())].partition_point(|key| load(key) <= bound);
                keys.extend(rest.split_off(..len)?.iter().map(load));
            }
            Some(Ok((keys, rests.iter().filter_map(|rest| rest.first().map(load)).min())))
        });
        let mut scanner = self.scanner();
        job.pipeline(
            pieces,
            |_| (),
            |(), (mut keys, after)| sort(&mut keys, job).map(|()| (keys, after)),
            |(keys, after): (Vec<_>, Option<_>)| {
                let mut parts = vec![PackedBuilder::default(); 3 * self.prune.len()];
                job.advance(keys.len() as u64);
                let end = after.is_none().then_some(keys.len());
                scanner.scan(&keys, end.as_slice(), after.unwrap_or([0; LIMBS]), &mut parts);
                columns
                    .append(&parts.into_iter().map(PackedBuilder::finish).collect::<Vec<_>>(), job)
            },
        )
        .map(drop)
    }
}

#[inline]
fn load<const LIMBS: usize>(stored: &Stored<LIMBS>) -> Key<LIMBS> {
    stored.map(u64::from_le_bytes)
}

fn sort<const LIMBS: usize>(keys: &mut [Key<LIMBS>], job: &Job<'_>) -> Result<()> {
    sort_by(keys, |key| *key, job)
}

fn sort_by<T, const LIMBS: usize>(
    items: &mut [T],
    key: impl Fn(&T) -> Key<LIMBS> + Copy,
    job: &Job<'_>,
) -> Result<()> {
    if items.len() > 1 << 22 {
        // Halving first keeps each step that cannot be interrupted short.
        job.check()?;
        let (low, _, high) = items.select_nth_unstable_by_key(items.len() / 2, key);
        return sort_by(low, key, job).and_then(|()| sort_by(high, key, job));
    }
    // Comparing integers needs no branch, unlike comparing arrays.
    match LIMBS {
        1 => items.sort_unstable_by_key(|it| key(it)[0]),
        2 => items.sort_unstable_by_key(|it| u128::from(key(it)[0]) << 64 | u128::from(key(it)[1])),
        _ => items.sort_unstable_by_key(key),
    }
    Ok(())
}
