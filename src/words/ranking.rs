//! Best-first lists of followers, so that prediction never scans a large fan-out.
//!
//! Each level has one list entry for every [`RATIO`] nodes. Siblings `start..end` own the entries
//! `start / RATIO..end / RATIO`, rounded up, so no index is needed to find them. The entries name
//! the best of those siblings by their offset from `start`. Small fan-outs leave theirs unused.

use std::ops::Range;

use smallvec::SmallVec;

use crate::Result;
use crate::io::{Container, Packed, PackedBuilder, Sections};
use crate::ngram::Trie;
use crate::parallel::Job;

const RATIO: usize = 4;
/// Fewer siblings than this have no list.
const LISTED: usize = 24;

/// Nodes, best first.
pub type Best = SmallVec<[usize; 16]>;

/// The lists of every level. A node's merit is a number: higher is better, and ties go by word.
#[derive(Clone, Debug)]
pub struct Ranking(Vec<Packed>);

fn entries(siblings: &Range<usize>) -> Range<usize> {
    siblings.start.div_ceil(RATIO)..siblings.end.div_ceil(RATIO)
}

/// A number that sorts better nodes first, and holds the node in its low half.
#[inline]
fn rank(merit: u64, node: usize) -> u128 {
    u128::from(!merit) << 64 | node as u128
}

/// Leaves the `k` lowest of `ranks`, in order.
fn keep_lowest(ranks: &mut Vec<u128>, k: usize) {
    if k < ranks.len() {
        ranks.select_nth_unstable(k);
        ranks.truncate(k);
    }
    ranks.sort_unstable();
}

impl Ranking {
    /// Ranks the followers of every context by `merit(depth, node)`.
    pub fn new(
        trie: &Trie,
        merit: impl Fn(usize, usize) -> u64 + Sync,
        job: &Job<'_>,
    ) -> Result<Self> {
        job.stage("ranking", (0..trie.order()).map(|depth| trie.len(depth) as u64).sum());
        let siblings = |depth: usize, parent| {
            if depth == 0 { 0..trie.len(0) } else { trie.children(depth - 1, parent) }
        };
        let tasks = (0..trie.order()).flat_map(|depth| {
            let parents = if depth == 0 { 1 } else { trie.len(depth - 1) };
            job.ranges(parents, if depth == 1 { 1 << 12 } else { 1 << 16 })
                .map(move |it| Ok((depth, it)))
        });
        let mut levels: Vec<_> =
            (0..trie.order()).map(|_| PackedBuilder::new(trie.len(0) as u64)).collect();
        job.pipeline(
            tasks,
            |_| Vec::new(),
            |ranks, (depth, parents)| {
                let nodes =
                    siblings(depth, parents.start).start..siblings(depth, parents.end - 1).end;
                let (first, mut lists) =
                    (entries(&nodes).start, vec![0_u32; entries(&nodes).len()]);
                for group in
                    parents.map(|parent| siblings(depth, parent)).filter(|it| it.len() >= LISTED)
                {
                    ranks.clear();
                    ranks.extend(
                        group.clone().map(|node| rank(merit(depth, node), node - group.start)),
                    );
                    keep_lowest(ranks, entries(&group).len());
                    for (entry, &rank) in entries(&group).zip(ranks.iter()) {
                        lists[entry - first] = rank as u32;
                    }
                }
                job.advance(nodes.len() as u64);
                Ok((depth, lists))
            },
            |(depth, lists)| {
                levels[depth].extend(lists.into_iter().map(u64::from));
                Ok(())
            },
        )?;
        Ok(Self(levels.into_iter().map(PackedBuilder::finish).collect()))
    }

    /// Reads the lists of a model file.
    pub fn read(file: &Container, trie: &Trie) -> Result<Self> {
        let level = |depth| {
            file.packed(&format!("{}.best", depth + 1), Some(trie.len(depth).div_ceil(RATIO)))
        };
        (0..trie.order()).map(level).collect::<Result<_>>().map(Self)
    }

    /// Adds the lists to a model file.
    pub fn write(&self, sections: &mut Sections) {
        for (n, level) in (1..).zip(&self.0) {
            sections.add(format!("{n}.best"), level.bytes());
        }
    }

    /// The best `k` nodes that pass `accept` among `wanted`, which is a part of `siblings`.
    #[inline]
    pub fn best(
        &self,
        depth: usize,
        [siblings, wanted]: [Range<usize>; 2],
        k: usize,
        merit: impl Fn(usize) -> u64,
        accept: impl Fn(usize) -> bool,
    ) -> Best {
        // Walking the list meets a wanted node once in `siblings / wanted` steps.
        let walk_is_shorter =
            wanted.len().saturating_mul(wanted.len()) > k.saturating_mul(siblings.len());
        if siblings.len() >= LISTED && walk_is_shorter {
            let listed = entries(&siblings)
                .map(|entry| siblings.start.wrapping_add(self.0[depth].get(entry) as usize));
            let best: Best =
                listed.filter(|node| wanted.contains(node) && accept(*node)).take(k).collect();
            if best.len() == k {
                return best;
            }
        }
        best_of(wanted, k, merit, accept)
    }
}

/// The best `k` of `nodes` that pass `accept`, found by looking at them all.
#[inline]
pub fn best_of(
    nodes: Range<usize>,
    k: usize,
    merit: impl Fn(usize) -> u64,
    accept: impl Fn(usize) -> bool,
) -> Best {
    if k == 0 {
        return Best::new();
    }
    let mut bar = u128::MAX;
    let candidates = nodes.map(|node| (rank(merit(node), node), node));
    if k <= 16 {
        let (mut ranks, mut len) = ([u128::MAX; 16], 0);
        for (rank, node) in candidates {
            if rank < ranks[k - 1] && accept(node) {
                let mut at = len.min(k - 1);
                while at > 0 && rank < ranks[at - 1] {
                    ranks[at] = ranks[at - 1];
                    at -= 1;
                }
                (ranks[at], len) = (rank, k.min(len + 1));
            }
        }
        return ranks[..len].iter().map(|&rank| rank as usize).collect();
    }
    let mut ranks = Vec::new();
    for (rank, node) in candidates {
        if rank < bar && accept(node) {
            ranks.push(rank);
            if ranks.len() / 2 == k {
                keep_lowest(&mut ranks, k);
                bar = ranks[k - 1];
            }
        }
    }
    keep_lowest(&mut ranks, k);
    ranks.into_iter().map(|rank| rank as usize).collect()
}
