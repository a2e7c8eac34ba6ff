//! An n-gram trie stored as flat arrays, one level per order.
//!
//! Siblings are adjacent and sorted by id, so the followers of a context form one range of the
//! next level. On the first level, a node's index is its id.

use std::ops::Range;

use smallvec::{SmallVec, smallvec};

use super::shortcuts::{self, Shortcuts};
use super::{ABSENT, Level, SideTable};
use crate::Result;
use crate::io::{Container, Sections};
use crate::parallel::Job;

/// The n-grams that extend one context.
#[derive(Clone, Debug)]
pub struct Followers {
    /// The context's node.
    pub context: usize,
    /// Their nodes, on the next level.
    pub nodes: Range<usize>,
    /// The context's log10 back-off weight.
    pub backoff: f32,
}

/// The n-grams of orders 1 to N. A node is named by its depth, from 0, and its index there.
#[derive(Clone, Debug)]
pub struct Trie {
    /// The levels, unigrams first.
    pub levels: Vec<Level>,
    /// 2^64 over the number of ids.
    id_scale: u64,
}

impl Trie {
    /// Makes `levels` searchable.
    pub fn new(levels: Vec<Level>, job: &Job<'_>) -> Result<Self> {
        let mut trie = Self::of(levels);
        job.stage("indexing", trie.nodes() as u64);
        for depth in 0..trie.order() {
            let ids = trie.levels[depth].ids.view();
            let fill = |siblings: Range<usize>, entries: &mut [u32]| {
                let ids = siblings.filter(|_| depth > 0).map(|node| ids.get(node) as u32);
                shortcuts::fill(ids, trie.id_scale, entries);
            };
            if trie.levels[depth].shortcuts.0.is_empty() {
                trie.levels[depth].shortcuts = SideTable::new(&trie, depth, fill, job)?;
            }
        }
        Ok(trie)
    }

    /// The trie of `levels` as they are. One without shortcuts can be walked, but not searched.
    pub(super) fn of(levels: Vec<Level>) -> Self {
        Self { id_scale: u64::MAX / levels[0].len().max(1) as u64, levels }
    }

    /// The shortcuts into the groups of siblings at `depth`.
    #[inline(always)]
    pub(super) fn shortcuts(&self, depth: usize) -> Shortcuts<'_> {
        Shortcuts { table: self.levels[depth].shortcuts.0.view(), id_scale: self.id_scale }
    }

    /// Reads the trie of a model file with `words` words.
    pub fn read(file: &Container, order: usize, words: usize) -> Result<Self> {
        (1..=order).map(|n| Level::read(file, n, order, words)).collect::<Result<_>>().map(Self::of)
    }

    /// Adds the trie to a model file.
    pub fn write(&self, sections: &mut Sections) {
        for (n, level) in (1..).zip(&self.levels) {
            level.write(n, sections);
        }
    }

    /// The length of the longest n-grams.
    #[inline]
    pub fn order(&self) -> usize {
        self.levels.len()
    }

    /// The number of nodes at `depth`.
    #[inline]
    pub fn len(&self, depth: usize) -> usize {
        self.levels[depth].len()
    }

    /// The number of nodes on all levels.
    pub fn nodes(&self) -> usize {
        (0..self.order()).map(|depth| self.len(depth)).sum()
    }

    /// The last id of a node's n-gram.
    #[inline]
    pub fn id(&self, depth: usize, node: usize) -> u32 {
        if depth == 0 { node as u32 } else { self.levels[depth].ids.get(node) as u32 }
    }

    /// The followers of a node above the last level.
    #[inline]
    pub fn children(&self, depth: usize, node: usize) -> Range<usize> {
        self.levels[depth].children.span(node, self.len(depth + 1))
    }

    /// The followers of a run of nodes above the last level.
    pub fn descendants(&self, depth: usize, nodes: Range<usize>) -> Range<usize> {
        let start = |node| self.len(depth + 1).min(self.levels[depth].children.get(node) as usize);
        start(nodes.start)..start(nodes.end)
    }

    /// Cuts a level below the first into runs of whole families of about `size` nodes. Yields
    /// each run's parents, then its nodes.
    pub fn families(
        &self,
        depth: usize,
        size: usize,
    ) -> impl Iterator<Item = (Range<usize>, Range<usize>)> {
        let (starts, len, mut next) = (&self.levels[depth - 1].children, self.len(depth - 1), 0);
        std::iter::from_fn(move || {
            let first = Some(next).filter(|&first| first < len)?;
            next = starts
                .lower_bound(first + 1..len.min(first + size), starts.get(first) + size as u64);
            Some((first..next, self.descendants(depth - 1, first..next)))
        })
    }

    /// The parent of each of `nodes`, at `depth`, which are the followers of `parents`.
    pub fn parents(&self, depth: usize, parents: Range<usize>, nodes: Range<usize>) -> Vec<usize> {
        let mut owners = vec![0; nodes.len() + 1];
        for (parent, start) in parents.clone().zip(self.levels[depth - 1].children.slice(parents)) {
            owners[(start as usize).wrapping_sub(nodes.start).min(nodes.len())] = parent;
        }
        owners.pop();
        let mut owner = 0;
        for entry in &mut owners {
            owner = owner.max(*entry);
            *entry = owner;
        }
        owners
    }

    /// The first of `siblings` at `depth` whose id is at least `id`.
    #[inline]
    pub fn seek(&self, depth: usize, siblings: Range<usize>, id: u32) -> usize {
        if depth == 0 {
            return id as usize;
        }
        self.levels[depth].ids.lower_bound(self.shortcuts(depth).narrow(siblings, id), id.into())
    }

    /// The one of `siblings` at `depth` that has this id.
    #[inline]
    fn find_among(&self, depth: usize, siblings: Range<usize>, id: u32) -> Option<usize> {
        if depth == 0 {
            return Some(id as usize).filter(|node| siblings.contains(node));
        }
        self.find_narrowed(depth, self.shortcuts(depth).narrow(siblings, id), id)
    }

    /// The same, after the shortcuts have left `few`.
    #[inline]
    pub(super) fn find_narrowed(&self, depth: usize, few: Range<usize>, id: u32) -> Option<usize> {
        if few.is_empty() {
            return None;
        }
        self.levels[depth].children.prefetch(few.start);
        self.levels[depth].ids.view().find(few, id)
    }

    /// The followers of a node above the last level, which are none if it is absent.
    #[inline]
    pub fn followers(&self, depth: usize, node: Option<usize>) -> Followers {
        let Some(context) = node else {
            return Followers { context: ABSENT, nodes: 0..0, backoff: 0.0 };
        };
        Followers {
            context,
            nodes: self.children(depth, context),
            backoff: self.levels[depth].backoff(context),
        }
    }

    /// For each depth, the followers of the suffix of `context` that has that length.
    ///
    /// The context is shorter than the order. All suffixes descend together, level by level, so
    /// that their cache misses overlap.
    #[inline]
    pub fn followers_of_suffixes(&self, context: &[u32]) -> SmallVec<[Followers; 5]> {
        let everything = Followers { context: 0, nodes: 0..self.len(0), backoff: 0.0 };
        let mut all: SmallVec<[Followers; 5]> = smallvec![everything; context.len() + 1];
        for depth in 0..context.len() {
            for (len, followers) in all.iter_mut().enumerate().skip(depth + 1) {
                let id = context[context.len() - len + depth];
                *followers =
                    self.followers(depth, self.find_among(depth, followers.nodes.clone(), id));
                self.levels[depth + 1].ids.prefetch(followers.nodes.start);
            }
        }
        all
    }

    /// Whether `id` is among `followers` at any depth beyond `depth`.
    #[inline]
    pub fn follows_longer(&self, followers: &[Followers], depth: usize, id: u32) -> bool {
        (depth + 1..followers.len())
            .any(|depth| self.find_among(depth, followers[depth].nodes.clone(), id).is_some())
    }

    /// The node of an n-gram no longer than the order.
    pub fn find(&self, ngram: &[u32]) -> Option<usize> {
        let descend = |node, depth: usize| {
            self.find_among(depth, self.children(depth - 1, node), ngram[depth])
        };
        (1..ngram.len()).try_fold(*ngram.first()? as usize, descend)
    }

    /// The parent of a node below the first level.
    pub fn parent(&self, depth: usize, node: usize) -> usize {
        self.levels[depth - 1].children.lower_bound(1..self.len(depth - 1) + 1, node as u64 + 1) - 1
    }

    /// For each place in the n-grams of `nodes`, the id that each has there. The nodes, at `depth`,
    /// must be in order and should be close together.
    pub fn ngrams(&self, depth: usize, mut nodes: Vec<usize>) -> Vec<Vec<u32>> {
        let mut columns = vec![Vec::new(); depth + 1];
        for depth in (1..=depth).rev() {
            let (Some(&first), Some(&last)) = (nodes.first(), nodes.last()) else { break };
            let ids = self.levels[depth].ids.view();
            columns[depth] = nodes.iter().map(|&node| ids.get(node) as u32).collect();
            let [eldest, youngest] = [first, last].map(|node| self.parent(depth, node));
            // The first family may begin before the nodes do, so its members are left at 0.
            let parents = self.parents(depth, eldest + 1..youngest + 1, first..last + 1);
            for node in &mut nodes {
                *node = parents.get(node.wrapping_sub(first)).map_or(0, |&it| it.max(eldest));
            }
        }
        columns[0] = nodes.iter().map(|&node| node as u32).collect();
        columns
    }

    /// The ids of a node's n-gram.
    pub fn ngram(&self, depth: usize, mut node: usize) -> Vec<u32> {
        let mut ids = vec![self.id(depth, node); depth + 1];
        for depth in (0..depth).rev() {
            node = self.parent(depth + 1, node);
            ids[depth] = self.id(depth, node);
        }
        ids
    }
}
