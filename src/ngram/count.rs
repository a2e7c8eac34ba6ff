//! Counts n-grams of every order with one sort.
//!
//! Each position of the text is scattered to the bucket of its first id, as a key that holds the
//! ids after it. Sorting a bucket lines up equal n-grams of all orders at once, and
//! [`scan`](super::scan) reads the trie off the sorted keys.

use std::ops::Range;

use super::key::{Key, Layout};
use super::scan::{Levels, Scanner};
use super::{Level, Trie};
use crate::io::{Packed, PackedBuilder};
use crate::parallel::Job;
use crate::{Error, Result};

/// The longest n-grams that can be counted.
pub const MAX_ORDER: usize = 32;
/// Positions handled between two looks at whether to stop.
const BATCH: usize = 1 << 17;

/// A text as ids: a boundary, then each sentence followed by a boundary.
#[derive(Debug)]
pub struct Stream {
    /// The ids. Boundaries are written as `eos`.
    pub ids: Vec<u32>,
    /// One more than the largest id.
    pub vocab_size: usize,
    /// The id that a boundary has at the start of an n-gram.
    pub bos: u32,
    /// The id that a boundary has at the end of an n-gram.
    pub eos: u32,
}

/// What to count and what to keep.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Counting {
    prune: Vec<u64>,
}

impl Counting {
    /// Orders 1 to `order`, without the n-grams seen at most `prune[n - 1]` times.
    ///
    /// The last threshold repeats.
    pub fn new(order: usize, prune: &[u64]) -> Result<Self> {
        if !(1..=MAX_ORDER).contains(&order) {
            return Err(Error::Argument(format!(
                "order must be from 1 to {MAX_ORDER}, not {order}"
            )));
        }
        let last = std::iter::repeat(prune.last().unwrap_or(&0));
        let prune: Vec<u64> = prune.iter().chain(last).take(order).copied().collect();
        if !prune.is_sorted() {
            return Err(Error::Argument(format!(
                "prune must not fall as the order rises, as {prune:?} does: \
                 an n-gram needs its context"
            )));
        }
        Ok(Self { prune })
    }

    /// The length of the longest n-grams.
    pub fn order(&self) -> usize {
        self.prune.len()
    }

    /// The threshold of each order.
    pub fn prune(&self) -> &[u64] {
        &self.prune
    }

    /// Counts `stream`. The first level keeps every id, whatever its count.
    pub fn count(&self, stream: Stream, job: &Job<'_>) -> Result<Trie> {
        let layout = Layout::new(self.order() - 1, stream.vocab_size);
        match layout.limbs() {
            0 | 1 => self.count_with::<1>(stream, layout, job),
            2 => self.count_with::<2>(stream, layout, job),
            3 => self.count_with::<3>(stream, layout, job),
            4 => self.count_with::<4>(stream, layout, job),
            5..=8 => self.count_with::<8>(stream, layout, job),
            _ => self.count_with::<16>(stream, layout, job),
        }
    }

    fn count_with<const LIMBS: usize>(
        &self,
        stream: Stream,
        layout: Layout,
        job: &Job<'_>,
    ) -> Result<Trie> {
        let positions = stream.ids.len() - 1;
        job.stage("counting", 3 * positions as u64);
        let parts = partition(&stream, job)?;
        let mut sizes: Vec<usize> = (0..stream.vocab_size)
            .map(|id| parts.iter().map(|part| part.slots[id]).sum())
            .collect();
        let (bos, eos) = (stream.bos as usize, stream.eos as usize);
        sizes[bos] = sizes[eos];
        let counts = Packed::of(sizes.iter().map(|&size| size as u64));
        sizes[eos] = 0;
        if self.order() == 1 {
            return Trie::new(vec![Level { counts, ..Level::default() }], job);
        }
        let mut keys = scatter::<LIMBS>(&stream, parts, layout, job)?;
        drop(stream);

        let largest = sizes.iter().max().map_or(0, |&size| size as u64);
        let empty = || Levels::new(self.order(), sizes.len() as u64, largest, positions as u64);
        let mut whole = empty();
        for level in &mut whole.0[..self.order() - 1] {
            level.children.push(0);
        }
        job.pipeline(
            batches(&mut keys, &sizes, job.grain(BATCH)).map(Ok),
            |_| Scanner::new(layout, &self.prune, job.grain(usize::MAX)),
            |scanner, (sizes, mut keys)| {
                let mut levels = empty();
                job.advance(keys.len() as u64);
                for &size in sizes {
                    let bucket = keys.split_off_mut(..size).expect("the sizes add up");
                    sort(bucket, job)?;
                    scanner.scan(bucket, &mut levels);
                }
                Ok(levels)
            },
            |levels| {
                whole.append(levels);
                Ok(())
            },
        )?;
        drop(keys);
        let mut levels = job.map(whole.0, |level| {
            let [ids, counts, children] =
                [level.ids, level.counts, level.children].map(PackedBuilder::finish);
            Ok(Level { ids, counts, children, ..Level::default() })
        })?;
        levels[0].counts = counts;
        Trie::new(levels, job)
    }
}

/// The positions that one thread scatters.
struct Part {
    positions: Range<usize>,
    /// For each id: first how often it occurs here, then the next free place in its bucket.
    slots: Vec<usize>,
}

fn partition(stream: &Stream, job: &Job<'_>) -> Result<Vec<Part>> {
    let positions = stream.ids.len() - 1;
    // A part is worth its table only if it is much longer than the vocabulary.
    let least = job.grain(BATCH.max(4 * stream.vocab_size));
    let step = positions.div_ceil(job.threads()).max(least);
    job.map((0..positions).step_by(step), |start| {
        let mut part = Part {
            positions: start..positions.min(start + step),
            slots: vec![0; stream.vocab_size],
        };
        for batch in stream.ids[part.positions.clone()].chunks(BATCH) {
            job.check()?;
            for &id in batch {
                part.slots[id as usize] += 1;
            }
            job.advance(batch.len() as u64);
        }
        Ok(part)
    })
}

/// The keys of all positions, grouped by first id.
fn scatter<const LIMBS: usize>(
    stream: &Stream,
    mut parts: Vec<Part>,
    layout: Layout,
    job: &Job<'_>,
) -> Result<Vec<Key<LIMBS>>> {
    let Stream { ids, bos, eos, .. } = stream;
    let mut next = 0;
    for id in (0..stream.vocab_size as u32).filter(|id| id != eos) {
        for part in &mut parts {
            let slot = &mut part.slots[if id == *bos { *eos } else { id } as usize];
            next += std::mem::replace(slot, next);
        }
    }
    let mut keys: Vec<Key<LIMBS>> = bytemuck::zeroed_vec(next);
    let shared = SharedKeys(keys.as_mut_ptr());
    let prepend = layout.prepender::<LIMBS>();
    let step = |id, key| prepend(id, std::hint::select_unpredictable(id == *eos, [0; LIMBS], key));
    job.map(parts, |Part { positions, mut slots }| {
        let after = &ids[positions.end..ids.len().min(positions.end + layout.slots)];
        let mut key = after.iter().rfold([0; LIMBS], |key, &id| step(id, key));
        for batch in ids[positions].rchunks(BATCH) {
            job.check()?;
            for &id in batch.iter().rev() {
                let slot = &mut slots[id as usize];
                // SAFETY: `partition` counted these same ids, and the loop above gave each part
                // that many places of its own in each bucket.
                unsafe { shared.write(*slot, key) };
                *slot += 1;
                key = step(id, key);
            }
            job.advance(batch.len() as u64);
        }
        Ok(())
    })?;
    Ok(keys)
}

/// Lets threads fill different places of one array.
struct SharedKeys<const LIMBS: usize>(*mut Key<LIMBS>);

// SAFETY: the only access is `write`, whose callers keep to different places.
unsafe impl<const LIMBS: usize> Sync for SharedKeys<LIMBS> {}

impl<const LIMBS: usize> SharedKeys<LIMBS> {
    /// # Safety
    ///
    /// `index` must lie in the array, and no other thread may use it.
    unsafe fn write(&self, index: usize, key: Key<LIMBS>) {
        // SAFETY: the caller's promise.
        unsafe { self.0.add(index).write(key) }
    }
}

/// Runs of whole buckets with about `size` keys: their sizes, and their keys.
fn batches<'a, K>(
    mut keys: &'a mut [K],
    mut sizes: &'a [usize],
    size: usize,
) -> impl Iterator<Item = (&'a [usize], &'a mut [K])> {
    std::iter::from_fn(move || {
        let (mut buckets, mut len) = (0, 0);
        while buckets < sizes.len() && len < size {
            len += sizes[buckets];
            buckets += 1;
        }
        (buckets > 0).then_some((sizes.split_off(..buckets)?, keys.split_off_mut(..len)?))
    })
}

fn sort<const LIMBS: usize>(keys: &mut [Key<LIMBS>], job: &Job<'_>) -> Result<()> {
    if keys.len() > 1 << 22 {
        // Halving first keeps each step that cannot be interrupted short.
        job.check()?;
        let (low, _, high) = keys.select_nth_unstable(keys.len() / 2);
        return sort(low, job).and_then(|()| sort(high, job));
    }
    // Comparing integers needs no branch, unlike comparing arrays.
    match LIMBS {
        1 => keys.sort_unstable_by_key(|key| key[0]),
        2 => keys.sort_unstable_by_key(|key| u128::from(key[0]) << 64 | u128::from(key[1])),
        _ => keys.sort_unstable(),
    }
    Ok(())
}
