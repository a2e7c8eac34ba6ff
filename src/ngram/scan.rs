//! Reads trie levels off a bucket of sorted keys.
//!
//! An n-gram is a run of keys with the same first slots. Run lengths are unpredictable, so the
//! loop writes a node for every key and moves on only when the node is to be kept.

use std::hint::select_unpredictable;

use super::key::{Key, Layout};
use crate::io::PackedBuilder;

/// Keys scanned at a time, so that the scratch arrays stay in the first-level cache.
const BLOCK: usize = 512;

/// A growing [`Level`](super::Level).
pub struct LevelBuilder {
    pub ids: PackedBuilder,
    pub counts: PackedBuilder,
    /// Where each node's followers end.
    pub children: PackedBuilder,
}

/// The levels for a run of buckets. The first holds only `children`.
pub struct Levels(pub Vec<LevelBuilder>);

impl Levels {
    /// Empty levels, given the most that an id, a count and a level's length can be.
    pub fn new(order: usize, id: u64, count: u64, len: u64) -> Self {
        let level = |_| {
            let [ids, counts, children] = [id, count, len].map(PackedBuilder::new);
            LevelBuilder { ids, counts, children }
        };
        Self((0..order).map(level).collect())
    }

    /// Adds the levels of the buckets that come next.
    pub fn append(&mut self, next: Self) {
        let mut below = 0;
        for (level, next) in self.0.iter_mut().zip(next.0).rev() {
            level.children.append(next.children, below);
            below = level.ids.len() as u64;
            level.ids.append(next.ids, 0);
            level.counts.append(next.counts, 0);
        }
    }
}

/// One thread's scratch space.
pub struct Scanner<'a, const LIMBS: usize> {
    layout: Layout,
    prune: &'a [u64],
    block: usize,
    /// For each depth, the bits of a key that its n-gram covers.
    prefixes: Vec<Key<LIMBS>>,
    /// For each depth, where the run that is still open began.
    run_starts: Vec<usize>,
    /// The id, count and end of the followers of each node that a block yields.
    nodes: [[u64; BLOCK]; 3],
    /// For each key of a block, the length of the level below once that key is scanned.
    below: [u64; BLOCK],
}

impl<'a, const LIMBS: usize> Scanner<'a, LIMBS> {
    pub fn new(layout: Layout, prune: &'a [u64], block: usize) -> Self {
        Self {
            layout,
            prune,
            block: block.min(BLOCK),
            prefixes: (0..prune.len()).map(|depth| layout.prefix(depth)).collect(),
            run_starts: vec![0; prune.len()],
            nodes: [[0; BLOCK]; 3],
            below: [0; BLOCK],
        }
    }

    /// Adds the n-grams of one bucket to `levels`.
    pub fn scan(&mut self, keys: &[Key<LIMBS>], levels: &mut Levels) {
        self.run_starts.fill(0);
        let mut start = 0;
        while start < keys.len() {
            let end = keys.len().min(start + self.block);
            // After the last key comes one that differs from it in every slot.
            let after = keys.get(end).copied().unwrap_or(keys[end - 1].map(|limb| !limb));
            for depth in (1..self.prune.len()).rev() {
                self.scan_block(depth, start, &keys[start..end], after, &mut levels.0[depth]);
            }
            start = end;
        }
        let end = levels.0[1].ids.len() as u64;
        levels.0[0].children.push(end);
    }

    #[inline]
    fn scan_block(
        &mut self,
        depth: usize,
        start: usize,
        keys: &[Key<LIMBS>],
        after: Key<LIMBS>,
        level: &mut LevelBuilder,
    ) {
        let (prefix, threshold) = (self.prefixes[depth], self.prune[depth]);
        let (read, base) = (self.layout.reader(depth - 1), level.ids.len());
        let (mut run_start, mut kept) = (self.run_starts[depth], 0);
        let [ids, counts, children] = &mut self.nodes;
        for (at, key) in keys.iter().enumerate() {
            let next = keys.get(at + 1).unwrap_or(&after);
            let ends = (0..LIMBS)
                .fold(0, |bits, limb| bits | (key[limb] ^ next[limb]) & prefix[limb])
                != 0;
            let (slot, count) = (read(key), (start + at + 1 - run_start) as u64);
            ids[kept % BLOCK] = slot.wrapping_sub(1);
            counts[kept % BLOCK] = count;
            children[kept % BLOCK] = self.below[at % BLOCK];
            kept += usize::from(ends & (count > threshold) & (slot != 0));
            self.below[at % BLOCK] = (base + kept) as u64;
            run_start = select_unpredictable(ends, start + at + 1, run_start);
        }
        self.run_starts[depth] = run_start;
        if kept > 0 {
            level.ids.extend(ids[..kept].iter().copied());
            level.counts.extend(counts[..kept].iter().copied());
            if depth + 1 < self.prune.len() {
                level.children.extend(children[..kept].iter().copied());
            }
        }
    }
}
