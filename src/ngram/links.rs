//! Links from each n-gram to its suffix: the n-gram without its first id.

use std::ops::Range;

use super::Trie;
use super::windows::Windows;
use crate::Result;
use crate::hardware::prefetch;
use crate::io::{Columns, Packed, PackedBuilder};
use crate::parallel::Job;

/// Nodes in one piece of work.
const BATCH: usize = 1 << 15;
/// Up to this many threads or rounds each read all links, which is quicker than dealing them out.
const SCANS: usize = 4;

impl Trie {
    /// The node of the suffix of each n-gram at `depth`, given the links of the level `above`.
    ///
    /// Every suffix must be in the trie, as it is in one made by counting.
    pub fn links(&self, depth: usize, above: &Packed, job: &Job<'_>) -> Result<Packed> {
        let ids = &self.levels[depth].ids;
        if depth == 1 {
            return Ok(ids.clone());
        }
        let size = Windows::size(self.len(depth - 1).max(self.len(depth - 2)) + 1, 8, job);
        let windows =
            Windows::new(self.families(depth - 1, size).map(|it| it.0.start), self.len(0));
        let questions = |(parents, nodes): (Range<usize>, Range<usize>)| {
            job.advance(nodes.len() as u64);
            let (above, mut contexts) = (above.view(), self.parents(depth, parents, nodes.clone()));
            for context in &mut contexts {
                *context = above.get(*context) as usize;
            }
            (contexts, ids.slice(nodes).map(|id| id as u32).collect())
        };
        let answer = |nodes: &mut [usize], ids: &[u32]| self.descend_surely(depth - 2, nodes, ids);
        windows.ask(self.families(depth, job.grain(BATCH)), questions, answer, job)
    }
}

/// For each of `len` nodes, `adjust(node, count)` of the count of the `links` that arrive at it.
pub fn count_arrivals(
    links: &Packed,
    len: usize,
    adjust: impl Fn(usize, u32) -> u64 + Sync,
    job: &Job<'_>,
) -> Result<Packed> {
    // Each thread counts the links into its own nodes, which is quicker than locked additions.
    let even = len.div_ceil(job.threads().min(SCANS)).max(job.grain(1 << 18));
    let rounds = even.div_ceil(job.at_a_time(len, 8 * job.threads()).min(u32::MAX as usize));
    let share = even.div_ceil(rounds);
    let indices = |nodes| (links.slice(nodes).map(|link| link as usize).collect(), Vec::new());
    let hands = (len.div_ceil(share) > 2 * SCANS)
        .then(|| Windows::new((0..len).step_by(share), 0))
        .map(|windows| windows.deal(job.ranges(links.len(), BATCH), indices, job))
        .transpose()?;
    job.release();
    let fill = |start: usize, [part]: &mut [PackedBuilder; 1]| {
        let (links, first) = hands.as_ref().map_or((links, start), |it| (&it[start / share], 0));
        let (mut counts, mut own) = (vec![0_u32; share.min(len - start)], [0; 256]);
        for (round, nodes) in job.ranges(links.len(), own.len()).enumerate() {
            let mut kept = 0;
            for link in links.slice(nodes) {
                own[kept % 256] = (link as usize).wrapping_sub(first);
                kept += usize::from((link as usize).wrapping_sub(first) < counts.len());
            }
            own[..kept].iter().for_each(|&node| prefetch(&counts, node));
            own[..kept].iter().for_each(|&node| counts[node] += 1);
            if round % 1024 == 0 {
                job.check()?;
            }
        }
        part.extend(counts.iter().enumerate().map(|(at, &count)| adjust(start + at, count)));
        Ok(())
    };
    Columns::collect([None], (0..len).step_by(share), fill, job).map(|[counts]| counts)
}

/// The values that a level's links lead to.
pub struct Linked<'a> {
    /// The table, or with `links` absent its values in the order of the links.
    values: Packed,
    links: Option<&'a Packed>,
}

impl<'a> Linked<'a> {
    /// Prepares to read `table` through `links`. Only the nodes that are `wanted` will be read.
    pub fn new(
        table: Packed,
        links: &'a Packed,
        wanted: impl Fn(usize) -> bool + Sync,
        job: &Job<'_>,
    ) -> Result<Self> {
        let size = Windows::size(table.len(), 4, job);
        let windows = Windows::new((0..table.len()).step_by(size), 0);
        job.release();
        if windows.is_whole() {
            return Ok(Self { values: table, links: Some(links) });
        }
        let link = |node| links.get(node) as usize * usize::from(wanted(node));
        let questions = |nodes: Range<usize>| (nodes.map(link).collect(), Vec::new());
        let answer = |indices: &mut [usize], _: &[u32]| fetch(&table, indices);
        let values = windows.ask(job.ranges(links.len(), BATCH), questions, answer, job)?;
        Ok(Self { values, links: None })
    }

    /// The value for each of `nodes`.
    pub fn of(&self, nodes: &[usize]) -> Vec<usize> {
        let mut indices = match self.links.map(Packed::view) {
            Some(links) => nodes.iter().map(|&node| links.get(node) as usize).collect(),
            None => nodes.to_vec(),
        };
        fetch(&self.values, &mut indices);
        indices
    }
}

/// Replaces each of `indices` by the value of `table` there.
fn fetch(table: &Packed, indices: &mut [usize]) {
    let table = table.view();
    for index in indices {
        *index = table.get(*index) as usize;
    }
}
