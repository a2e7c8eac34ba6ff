//! Reads trie levels off a bucket of sorted keys.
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
    /// The occurrences in the bucket so far.
    seen: u64,
    /// For each depth, how many of them came before the run that is still open.
    before_run: Vec<u64>,
    /// For each key of a block, the occurrences up to and including it.
    seen_with: [u64; BLOCK],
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
            nodes: [[0; BLOCK]; 3],
            below: [0; BLOCK],
        }
    }

    /// Adds the n-grams of sorted `keys`. Their bucket goes on with the key `after`, if any.
    pub fn scan(
        &mut self,
        keys: &[Key<LIMBS>],
        after: Option<Key<LIMBS>>,
        parts: &mut [PackedBuilder],
    ) {
        let levels = parts.as_chunks_mut::<3>().0;
        let mut start = 0;
        while start < keys.len() {
            let end = keys.len().min(start + self.block);
            for (key, seen) in keys[start..end].iter().zip(&mut self.seen_with) {
                self.seen = self.seen.wrapping_add(self.layout.weight(key));
                *seen = self.seen;
            }
            // After a bucket's last key comes one that differs from it in every slot.
            let next = keys.get(end).copied().or(after).unwrap_or(keys[end - 1].map(|limb| !limb));
            for depth in (1..self.prune.len()).rev() {
                self.scan_block(depth, &keys[start..end], next, &mut levels[depth]);
            }
            start = end;
        }
        if after.is_none() {
            if let Some(end) = levels.get(1).map(|[ids, ..]| ids.len()) {
                levels[0][2].push(end as u64);
            }
            levels[0][1].push(std::mem::take(&mut self.seen));
            self.before_run.fill(0);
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
            let ends = (0..LIMBS)
                .fold(0, |bits, limb| bits | (key[limb] ^ next[limb]) & prefix[limb])
                != 0;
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
