//! Scatters keys to the bucket of their first id.
//!
//! Each thread scatters as much of the source as its workspace holds, which makes a run. A bucket
//! is then one stretch of every run, whether those are in memory, on disk or from another machine.

use std::ops::Range;

use bytes::Bytes;

use super::Source;
use super::key::{Key, Layout, with_limbs};
use crate::Result;
use crate::io::{Columns, Packed, Spool};
use crate::parallel::Job;

/// Places handled between two looks at whether to stop.
const BATCH: usize = 1 << 15;

/// A key as a run stores it, at any alignment.
pub type Stored<const LIMBS: usize> = [[u8; 8]; LIMBS];

/// Keys, grouped by bucket.
#[derive(Clone, Debug)]
pub struct Run {
    /// Where each bucket's keys start, then where the last end.
    pub starts: Packed,
    /// The keys.
    pub keys: Bytes,
}

impl Run {
    /// Scatters all of `source`, whose ids are below `buckets`.
    pub(super) fn scatter(
        source: &impl Source,
        buckets: usize,
        layout: Layout,
        job: &Job<'_>,
    ) -> Result<Vec<Self>> {
        let (places, key_bytes) = (source.places(), with_limbs!(layout, LIMBS => 8 * LIMBS));
        // A run is worth its table only if it is longer than the vocabulary.
        let even = places.div_ceil(job.threads()).max(job.grain((4 * BATCH).max(buckets)));
        let rounds = even.div_ceil(job.at_a_time(places, key_bytes * job.threads()));
        let step = even.div_ceil(rounds);
        job.map((0..places).step_by(step), |start| {
            let places = start..places.min(start + step);
            with_limbs!(layout, LIMBS => Self::new::<LIMBS>(source, places, buckets, layout, job))
        })
    }

    fn new<const LIMBS: usize>(
        source: &impl Source,
        places: Range<usize>,
        buckets: usize,
        layout: Layout,
        job: &Job<'_>,
    ) -> Result<Self> {
        let batches = || {
            job.ranges(places.len(), BATCH).map(|batch| {
                job.advance(batch.len() as u64);
                job.check().map(|()| places.start + batch.start..places.start + batch.end)
            })
        };
        // First the size of each bucket, then its end, and once it is filled its start.
        let mut slots = vec![0_usize; buckets + 1];
        for batch in batches() {
            source.visit::<LIMBS>(batch?, layout, |id, _| slots[id as usize] += 1);
        }
        let mut len = 0;
        for slot in &mut slots {
            len += *slot;
            *slot = len;
        }
        let mut bytes = vec![0; len * size_of::<Key<LIMBS>>()];
        let keys: &mut [Stored<LIMBS>] = bytemuck::cast_slice_mut(&mut bytes);
        for batch in batches() {
            source.visit::<LIMBS>(batch?, layout, |id, key| {
                slots[id as usize] -= 1;
                keys[slots[id as usize]] = key.map(u64::to_le_bytes);
            });
        }
        let mut starts = Columns::new(&[None], job);
        starts.append(&[Packed::of(slots.into_iter().map(|slot| slot as u64))], job)?;
        Ok(Self {
            starts: starts.finish(job)?.remove(0),
            keys: Spool::new(job).finish(bytes, job)?,
        })
    }

    /// The run of only some `buckets`, which are then numbered from 0.
    #[must_use]
    pub fn slice(&self, buckets: Range<usize>) -> Self {
        let [first, last, all] =
            [buckets.start, buckets.end, self.starts.len() - 1].map(|at| self.starts.get(at));
        let key_bytes = self.keys.len() / all.max(1) as usize;
        Self {
            starts: Packed::of(
                self.starts.slice(buckets.start..buckets.end + 1).map(|it| it - first),
            ),
            keys: self.keys.slice(first as usize * key_bytes..last as usize * key_bytes),
        }
    }

    /// The keys of a bucket.
    #[inline]
    pub(super) fn bucket<const LIMBS: usize>(&self, bucket: usize) -> &[Stored<LIMBS>] {
        let keys: &[Stored<LIMBS>] = bytemuck::cast_slice(&self.keys);
        &keys[self.starts.span(bucket, keys.len())]
    }
}
