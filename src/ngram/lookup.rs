//! Many trie searches at once.
//!
//! One search is a chain of cache misses. Here each link of the chain is requested for a whole
//! batch before any is used, so that the misses overlap.

use std::hint::select_unpredictable;
use std::ops::Range;

use super::Trie;
use super::trie::SHORTCUTS_FROM;
use crate::hardware::with_wide_vectors;

/// Stands for an n-gram that the trie lacks.
pub const ABSENT: usize = usize::MAX;
const BATCH: usize = 128;

impl Trie {
    /// Replaces each of `nodes`, at `depth`, by its follower with the matching one of `ids`.
    pub fn descend(&self, depth: usize, nodes: &mut [usize], ids: &[u32]) {
        with_wide_vectors(
            #[inline(always)]
            || {
                for (nodes, ids) in nodes.chunks_mut(BATCH).zip(ids.chunks(BATCH)) {
                    self.descend_batch(depth, nodes, ids);
                }
            },
        );
    }

    #[inline(always)]
    fn descend_batch(&self, depth: usize, nodes: &mut [usize], ids: &[u32]) {
        let (children, below) = (&self.levels[depth].children, &self.levels[depth + 1].ids);
        let prefetch = |few: Range<usize>| {
            // The last comparison reads a little beyond the range.
            for node in [few.start, few.start.midpoint(few.end + 10), few.end + 10] {
                below.prefetch(node);
            }
        };
        // The places of the nodes that are present, and of those with very many followers.
        let (mut live, mut large, mut live_len, mut large_len) =
            ([0_u8; BATCH], [0_u8; BATCH], 0, 0);
        for (at, &node) in nodes.iter().enumerate() {
            children.prefetch(select_unpredictable(node == ABSENT, 0, node));
            live[live_len % BATCH] = at as u8;
            live_len += usize::from(node != ABSENT);
        }
        // `nodes` now takes where each search starts, and this how far it goes.
        let mut lens = [0_u32; BATCH];
        for at in live[..live_len].iter().map(|&at| usize::from(at) % BATCH) {
            let siblings = children.span(nodes[at], below.len());
            let is_large = siblings.len() >= SHORTCUTS_FROM;
            prefetch(select_unpredictable(is_large, 0..0, siblings.clone()));
            (nodes[at], lens[at], large[large_len % BATCH]) =
                (siblings.start, siblings.len() as u32, at as u8);
            large_len += usize::from(is_large);
        }
        let large = || large[..large_len].iter().map(|&at| usize::from(at) % BATCH);
        for at in large() {
            self.prefetch_search(depth + 1, &(nodes[at]..nodes[at] + lens[at] as usize), ids[at]);
        }
        for at in large() {
            let few = self.narrow(depth + 1, nodes[at]..nodes[at] + lens[at] as usize, ids[at]);
            prefetch(few.clone());
            (nodes[at], lens[at]) = (few.start, few.len() as u32);
        }
        let find = below.finder();
        for at in live[..live_len].iter().map(|&at| usize::from(at) % BATCH) {
            nodes[at] = find(nodes[at]..nodes[at] + lens[at] as usize, ids[at]).unwrap_or(ABSENT);
        }
    }
}
