//! Reads trie levels off buckets of sorted keys.
//!
//! An n-gram is a run of keys with the same first slots. Run lengths are unpredictable, so the
//! loop writes a node for every key and moves on only when the node is to be kept.

use std::hint::select_unpredictable;

use super::key::{Key, Layout};
use crate::io::PackedBuilder;

/// Keys scanned at a time, so that the scratch arrays stay in the first-level cache.
const BLOCK: usize = 512;

/// One thread's scratch space.
///
/// It writes three arrays for each level: ids, counts, and where each node's followers end.
pub struct Scanner<'a, const LIMBS: usize> {
    layout: Layout,
    prune: &'a [u64],
    block: usize,
    /// For each depth, the bits of a key that its n-gram covers.
    prefixes: Vec<Key<LIMBS>>,
    /// The occurrences so far.
    seen: u64,
    /// For each depth, how many of them came before the run that is still open.
    before_run: Vec<u64>,
    /// For each key of a block, the occurrences up to and including it.
    seen_with: [u64; BLOCK],
    /// For each key of a block, whether it is the last of its bucket.
    closes: [bool; BLOCK],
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
            seen: 0,
            before_run: vec![0; prune.len()],
            seen_with: [0; BLOCK],
            closes: [false; BLOCK],
            nodes: [[0; BLOCK]; 3],
            below: [0; BLOCK],
        }
    }

    /// Adds the n-grams of `keys`, which are sorted within buckets that end at `ends`.
    ///
    /// If the last bucket does not end here, it goes on with the key `after`.
    pub fn scan(
        &mut self,
        keys: &[Key<LIMBS>],
        mut ends: &[usize],
        after: Key<LIMBS>,
        parts: &mut [PackedBuilder],
    ) {
        let levels = parts.as_chunks_mut::<3>().0;
        // Without keys there is one empty block, for the sake of any empty buckets.
        for start in (0..keys.len().max(1)).step_by(self.block) {
            let block = &keys[start..keys.len().min(start + self.block)];
            let closed = ends.iter().take_while(|&&end| end <= start + block.len()).count();
            let lasts = ends.split_off(..closed).expect("no more than all").iter();
            // The place of each bucket's last key, which for empty ones may lie before the block.
            let lasts = lasts.map(|end| end.wrapping_sub(start + 1));
            self.closes[..block.len()].fill(false);
            lasts.clone().filter(|&at| at < BLOCK).for_each(|at| self.closes[at] = true);
            let before = (self.seen, levels.get(1).map_or(0, |[ids, ..]| ids.len() as u64));
            for (key, seen) in block.iter().zip(&mut self.seen_with) {
                self.seen = self.seen.wrapping_add(self.layout.weight(key));
                *seen = self.seen;
            }
            let next = keys.get(start + block.len()).copied().unwrap_or(after);
            for depth in (1..self.prune.len()).rev() {
                self.scan_block(depth, block, next, &mut levels[depth]);
            }
            let ([_, counts, children], earlier) = (&mut levels[0], &mut self.before_run[0]);
            let seen = lasts.clone().map(|at| *self.seen_with.get(at).unwrap_or(&before.0));
            counts.extend(seen.map(|seen| seen.wrapping_sub(std::mem::replace(earlier, seen))));
            if self.prune.len() > 1 {
                children.extend(lasts.map(|at| *self.below.get(at).unwrap_or(&before.1)));
            }
        }
    }

    #[inline]
    fn scan_block(
        &mut self,
        depth: usize,
        keys: &[Key<LIMBS>],
        after: Key<LIMBS>,
        level: &mut [PackedBuilder; 3],
    ) {
        let (prefix, threshold) = (self.prefixes[depth], self.prune[depth]);
        let (read, base) = (self.layout.reader(depth - 1), level[0].len());
        let (mut before_run, mut kept) = (self.before_run[depth], 0);
        let [ids, counts, children] = &mut self.nodes;
        for (at, key) in keys.iter().enumerate() {
            let next = keys.get(at + 1).unwrap_or(&after);
            let ends = (0..LIMBS).fold(u64::from(self.closes[at % BLOCK]), |bits, limb| {
                bits | (key[limb] ^ next[limb]) & prefix[limb]
            }) != 0;
            let (slot, seen) = (read(key), self.seen_with[at % BLOCK]);
            let count = seen.wrapping_sub(before_run);
            ids[kept % BLOCK] = slot.wrapping_sub(1);
            counts[kept % BLOCK] = count;
            children[kept % BLOCK] = self.below[at % BLOCK];
            kept += usize::from(ends & (count > threshold) & (slot != 0));
            self.below[at % BLOCK] = (base + kept) as u64;
            before_run = select_unpredictable(ends, seen, before_run);
        }
        self.before_run[depth] = before_run;
        let columns = if depth + 1 < self.prune.len() { 3 } else { 2 };
        for (part, nodes) in level.iter_mut().zip(&self.nodes).take(columns) {
            part.extend(nodes[..kept].iter().copied());
        }
    }
}
