//! Extra data for large groups of siblings, found without an index.
//!
//! A side table has one entry for every `RATIO` nodes of a level. Siblings `start..end` own the
//! entries `start / RATIO..end / RATIO`, rounded up. Groups of fewer than `LEAST` leave theirs 0.

use std::ops::Range;

use super::Trie;
use crate::Result;
use crate::io::{Container, Packed, PackedBuilder, Sections};
use crate::parallel::Job;

/// A side table for each level of a trie. Entries are offsets from the first sibling.
#[derive(Clone, Debug, Default)]
pub struct SideTable<const RATIO: usize, const LEAST: usize>(Vec<Packed>);

impl<const RATIO: usize, const LEAST: usize> SideTable<RATIO, LEAST> {
    /// Lets `fill(depth, siblings, entries)` write the entries of each large group.
    pub fn new(
        trie: &Trie,
        fill: impl Fn(usize, Range<usize>, &mut [u32]) + Sync,
        job: &Job<'_>,
    ) -> Result<Self> {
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
            |_| (),
            |(), (depth, parents)| {
                let nodes =
                    siblings(depth, parents.start).start..siblings(depth, parents.end - 1).end;
                let (first, mut entries) =
                    (Self::owned(&nodes).start, vec![0; Self::owned(&nodes).len()]);
                for group in
                    parents.map(|parent| siblings(depth, parent)).filter(|it| it.len() >= LEAST)
                {
                    let owned = Self::owned(&group);
                    fill(depth, group, &mut entries[owned.start - first..owned.end - first]);
                }
                job.advance(nodes.len() as u64);
                Ok((depth, entries))
            },
            |(depth, entries)| {
                levels[depth].extend(entries.into_iter().map(u64::from));
                Ok(())
            },
        )?;
        Ok(Self(levels.into_iter().map(PackedBuilder::finish).collect()))
    }

    /// Reads the table called `name` from a model file.
    pub fn read(file: &Container, name: &str, trie: &Trie) -> Result<Self> {
        let level = |depth| {
            file.packed(&format!("{}.{name}", depth + 1), Some(trie.len(depth).div_ceil(RATIO)))
        };
        (0..trie.order()).map(level).collect::<Result<_>>().map(Self)
    }

    /// Adds the table to a model file.
    pub fn write(&self, name: &str, sections: &mut Sections) {
        for (n, level) in (1..).zip(&self.0) {
            sections.add(format!("{n}.{name}"), level.bytes());
        }
    }

    /// The table of a level.
    #[inline(always)]
    pub fn level(&self, depth: usize) -> &Packed {
        &self.0[depth]
    }

    /// The entries that `siblings` own.
    #[inline(always)]
    pub fn owned(siblings: &Range<usize>) -> Range<usize> {
        let round_up = |node: usize| node.wrapping_add(RATIO - 1) / RATIO;
        round_up(siblings.start)..round_up(siblings.end)
    }

    /// The table of a level and the entries in it that `siblings` own, if they are many enough.
    #[inline]
    pub fn entries(
        &self,
        depth: usize,
        siblings: &Range<usize>,
    ) -> Option<(&Packed, Range<usize>)> {
        (siblings.len() >= LEAST).then(|| (&self.0[depth], Self::owned(siblings)))
    }
}
