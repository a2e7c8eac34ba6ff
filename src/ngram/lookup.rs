//! Many trie searches at once.
//!
//! One search is a chain of cache misses. Here each link of the chain is requested for a whole
//! batch before any is used, so that the misses overlap.

use super::Trie;

/// Stands for an n-gram that the trie lacks.
pub const ABSENT: usize = usize::MAX;
const BATCH: usize = 64;

impl Trie {
    /// Replaces each of `nodes`, at `depth`, by its follower with the matching one of `ids`.
    pub fn descend(&self, depth: usize, nodes: &mut [usize], ids: &[u32]) {
        let (level, below) = (&self.levels[depth], &self.levels[depth + 1]);
        let mut ranges = [const { 0..0 }; BATCH];
        let mut live = [0_u8; BATCH];
        for (nodes, ids) in nodes.chunks_mut(BATCH).zip(ids.chunks(BATCH)) {
            let mut len = 0;
            for (at, &node) in nodes.iter().enumerate() {
                level.children.prefetch(std::hint::select_unpredictable(node == ABSENT, 0, node));
                live[len % BATCH] = at as u8;
                len += usize::from(node != ABSENT);
            }
            let live = || live[..len].iter().map(|&at| usize::from(at));
            for (at, siblings) in live().zip(&mut ranges) {
                *siblings = self.children(depth, nodes[at]);
                self.prefetch_search(depth + 1, siblings, ids[at]);
            }
            for (at, siblings) in live().zip(&mut ranges) {
                *siblings = self.narrow(depth + 1, siblings.clone(), ids[at]);
                below.ids.prefetch(siblings.start);
                below.ids.prefetch(siblings.start.midpoint(siblings.end));
                below.ids.prefetch(siblings.end);
            }
            for (at, few) in live().zip(&ranges) {
                let node = below.ids.lower_bound(few.clone(), ids[at].into());
                let found = (node < few.end) & (below.ids.get(node) == u64::from(ids[at]));
                nodes[at] = std::hint::select_unpredictable(found, node, ABSENT);
            }
        }
    }
}
