//! Best-first lists of followers, so that prediction never scans a large fan-out.

use std::ops::Range;

use smallvec::SmallVec;

use crate::Result;
use crate::io::{Container, Sections};
use crate::ngram::{Level, SideTable, Trie};
use crate::parallel::Job;

/// Nodes, best first.
pub type Best = SmallVec<[usize; 16]>;

/// The best quarter of every large group of siblings, in order.
///
/// A node's merit is a number: higher is better, and ties go by word.
#[derive(Clone, Debug)]
pub struct Ranking(Vec<SideTable<4, 24>>);

/// A node's merit: its probability, or its count where there are none.
#[inline]
pub fn merit(level: &Level, node: usize) -> u64 {
    if level.probs.is_empty() { level.counts.get(node) } else { log_merit(level.prob(node)) }
}

/// The merit of a log probability. None is above 0, so the lower its bits, the higher it is.
#[inline]
pub fn log_merit(log10_prob: f32) -> u64 {
    (!log10_prob.to_bits()).into()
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
    /// Ranks the followers of every context.
    pub fn new(trie: &Trie, job: &Job<'_>) -> Result<Self> {
        job.stage("ranking", trie.nodes() as u64);
        let table = |(depth, level)| {
            let fill = |siblings: Range<usize>, entries: &mut [u32]| {
                let ranked = |(offset, node)| rank(merit(level, node), offset);
                let mut ranks = siblings.enumerate().map(ranked).collect();
                keep_lowest(&mut ranks, entries.len());
                for (entry, rank) in entries.iter_mut().zip(ranks) {
                    *entry = rank as u32;
                }
            };
            SideTable::new(trie, depth, fill, job)
        };
        trie.levels.iter().enumerate().map(table).collect::<Result<_>>().map(Self)
    }

    /// Reads the lists of a model file.
    pub fn read(file: &Container, trie: &Trie) -> Result<Self> {
        let table = |depth| SideTable::read(file, &format!("{}.best", depth + 1), trie.len(depth));
        (0..trie.order()).map(table).collect::<Result<_>>().map(Self)
    }

    /// Adds the lists to a model file.
    pub fn write(&self, sections: &mut Sections) {
        for (n, table) in (1..).zip(&self.0) {
            table.write(format!("{n}.best"), sections);
        }
    }

    /// Starts loading the list of `siblings`.
    #[inline]
    pub fn prefetch(&self, depth: usize, siblings: &Range<usize>) {
        if let Some((list, entries)) = self.0[depth].entries(siblings) {
            list.prefetch(entries.start);
        }
    }

    /// The best `k` nodes that pass `accept` among `wanted`, which is a part of `siblings`.
    ///
    /// None has a merit below `floor`.
    #[inline]
    pub fn best(
        &self,
        depth: usize,
        [siblings, wanted]: [Range<usize>; 2],
        (k, floor): (usize, u64),
        merit: impl Fn(usize) -> u64,
        accept: impl Fn(usize) -> bool,
    ) -> Best {
        // Walking the list meets a wanted node once in `siblings / wanted` steps.
        let walk_is_shorter =
            wanted.len().saturating_mul(wanted.len()) > k.saturating_mul(siblings.len());
        if let Some((list, entries)) = self.0[depth].entries(&siblings).filter(|_| walk_is_shorter)
        {
            let mut best = Best::new();
            for entry in entries {
                let node = siblings.start.wrapping_add(list.get(entry) as usize);
                if floor > 0 && merit(node) < floor {
                    return best;
                }
                if wanted.contains(&node) && accept(node) {
                    best.push(node);
                    if best.len() == k {
                        return best;
                    }
                }
            }
        }
        best_of(wanted, k, &merit, |node| merit(node) >= floor && accept(node))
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
