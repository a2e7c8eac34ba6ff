//! Many trie searches at once.
//!
//! One search is a chain of cache misses. Here each link of the chain is requested for a whole
//! batch before any is used. The requests have loops of their own, as short as can be, because a
//! processor overlaps the page walks only of those that it has in view together.

use std::hint::select_unpredictable;

use super::Trie;
use super::picks::Picks;
use super::shortcuts::SHORTCUTS_FROM;
use crate::hardware::with_wide_vectors;

/// Stands for an n-gram that the trie lacks.
pub const ABSENT: usize = usize::MAX;
const BATCH: usize = 128;

/// Some of the places in a batch.
type Places = Picks<u8, BATCH>;

#[inline(always)]
fn each(places: &Places) -> impl Iterator<Item = usize> {
    places.iter().map(|&place| usize::from(place) % BATCH)
}

impl Trie {
    /// Replaces each of `nodes`, at `depth`, by its follower with the matching one of `ids`.
    pub fn descend(&self, depth: usize, nodes: &mut [usize], ids: &[u32]) {
        self.descend_all::<false>(depth, nodes, ids);
    }

    /// The same where every follower is known to exist, so that an only child needs no search.
    pub(super) fn descend_surely(&self, depth: usize, nodes: &mut [usize], ids: &[u32]) {
        self.descend_all::<true>(depth, nodes, ids);
    }

    fn descend_all<const SURE: bool>(&self, depth: usize, nodes: &mut [usize], ids: &[u32]) {
        with_wide_vectors(
            #[inline(always)]
            || {
                for (nodes, ids) in nodes.chunks_mut(BATCH).zip(ids.chunks(BATCH)) {
                    self.descend_batch::<SURE>(depth, nodes, ids);
                }
            },
        );
    }

    #[inline(always)]
    fn descend_batch<const SURE: bool>(&self, depth: usize, nodes: &mut [usize], ids: &[u32]) {
        let (children, below) =
            (self.levels[depth].children.view().in_bursts(), &self.levels[depth + 1].ids);
        let (limit, below, shortcuts) =
            (below.len(), below.view().in_bursts(), self.shortcuts(depth + 1));
        for &node in &*nodes {
            children.prefetch(node);
        }
        // `nodes` now takes where each search starts, and `lens` how far it goes.
        let (mut lens, mut open, mut large) = ([0_u32; BATCH], Places::new(), Places::new());
        for (at, (node, len)) in nodes.iter_mut().zip(&mut lens).enumerate() {
            let siblings = children.span(*node, limit);
            let count = siblings.end - siblings.start;
            (*node, *len) =
                (select_unpredictable(count == 0, ABSENT, siblings.start), count as u32);
            large.push_if(at as u8, count >= SHORTCUTS_FROM);
            open.push_if(at as u8, count > usize::from(SURE));
        }
        let mut entries = [0; BATCH];
        for (at, entry) in each(&large).zip(&mut entries) {
            *entry = shortcuts.entry(&(nodes[at]..nodes[at] + lens[at] as usize), ids[at]);
        }
        entries[..large.len()]
            .iter()
            .for_each(|&entry| shortcuts.table.in_bursts().prefetch(entry));
        for (at, &entry) in each(&large).zip(&entries) {
            let few = shortcuts.share(nodes[at]..nodes[at] + lens[at] as usize, entry);
            (nodes[at], lens[at]) = (few.start, few.end.saturating_sub(few.start) as u32);
        }
        below.specialised(
            #[inline(always)]
            |below| {
                let mut long = Places::new();
                for at in each(&open) {
                    long.push_if(at as u8, lens[at] as usize > below.at_once());
                }
                // Long ranges are halved in step, since a loop for each would be mispredicted.
                while !long.is_empty() {
                    let middle = |at: usize| nodes[at] + lens[at] as usize / 2;
                    each(&long).for_each(|at| below.prefetch(middle(at)));
                    for at in each(&std::mem::replace(&mut long, Places::new())) {
                        let half = below.halve(nodes[at], lens[at] as usize, ids[at]);
                        (nodes[at], lens[at]) = (half.0, half.1 as u32);
                        long.push_if(at as u8, half.1 > below.at_once());
                    }
                }
                for at in each(&open) {
                    below.prefetch_range(nodes[at], lens[at] as usize);
                }
                for at in each(&open) {
                    let few = nodes[at]..nodes[at] + lens[at] as usize;
                    nodes[at] = below.find(few, ids[at]).unwrap_or(ABSENT);
                }
            },
        );
    }
}
