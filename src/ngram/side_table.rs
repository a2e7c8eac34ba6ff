//! Extra data for large groups of siblings, found without an index.
//!
//! A side table has one entry for every `RATIO` nodes of a level. Siblings `start..end` own the
//! entries `start / RATIO..end / RATIO`, rounded up. Groups of fewer than `LEAST` leave theirs 0.

use std::ops::Range;

use super::Trie;
use crate::Result;
use crate::io::{Columns, Container, Packed, Sections};
use crate::parallel::Job;

/// The side table of one level. Entries are offsets from the first sibling.
#[derive(Clone, Debug, Default)]
pub struct SideTable<const RATIO: usize, const LEAST: usize>(pub(super) Packed);

impl<const RATIO: usize, const LEAST: usize> SideTable<RATIO, LEAST> {
    /// Lets `fill(siblings, entries)` write the entries of each large group at `depth`.
    pub fn new(
        trie: &Trie,
        depth: usize,
        fill: impl Fn(Range<usize>, &mut [u32]) + Sync,
        job: &Job<'_>,
    ) -> Result<Self> {
        let families = (depth > 0).then(|| trie.families(depth, job.grain(1 << 16)));
        let tasks = (depth == 0)
            .then_some((0..1, 0..trie.len(0)))
            .into_iter()
            .chain(families.into_iter().flatten());
        let below = |parents| {
            if depth == 0 { 0..trie.len(0) } else { trie.descendants(depth - 1, parents) }
        };
        let [table] = Columns::collect(
            [None],
            tasks,
            |(parents, nodes), [part]| {
                let (first, mut entries) =
                    (Self::owned(&nodes).start, vec![0; Self::owned(&nodes).len()]);
                // Large groups are rare on deep levels, so several parents are ruled out at once.
                let several = |start| start..parents.end.min(start + 8);
                let blocks = parents.clone().step_by(8).map(several);
                let parents = blocks.filter(|block| below(block.clone()).len() >= LEAST).flatten();
                for group in parents.map(|it| below(it..it + 1)).filter(|it| it.len() >= LEAST) {
                    let owned = Self::owned(&group);
                    fill(group, &mut entries[owned.start - first..owned.end - first]);
                }
                job.advance(nodes.len() as u64);
                part.extend(entries.into_iter().map(u64::from));
                Ok(())
            },
            job,
        )?;
        Ok(Self(table))
    }

    /// Reads the table called `name`, for a level of `len` nodes, from a model file.
    pub fn read(file: &Container, name: &str, len: usize) -> Result<Self> {
        file.packed(name, Some(len.div_ceil(RATIO))).map(Self)
    }

    /// Adds the table to a model file.
    pub fn write(&self, name: String, sections: &mut Sections) {
        sections.add(name, self.0.bytes());
    }

    /// The entries that `siblings` own.
    #[inline(always)]
    pub fn owned(siblings: &Range<usize>) -> Range<usize> {
        let round_up = |node: usize| node.wrapping_add(RATIO - 1) / RATIO;
        round_up(siblings.start)..round_up(siblings.end)
    }

    /// The table and the entries in it that `siblings` own, if they are many enough.
    #[inline]
    pub fn entries(&self, siblings: &Range<usize>) -> Option<(&Packed, Range<usize>)> {
        (siblings.len() >= LEAST).then(|| (&self.0, Self::owned(siblings)))
    }
}
