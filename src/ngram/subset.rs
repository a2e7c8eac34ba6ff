//! A trie over fewer ids.

use super::{Level, Trie};
use crate::Result;
use crate::io::{Columns, Packed};
use crate::parallel::Job;

impl Trie {
    /// The same trie with only the ids in `kept`, each becoming its position in that sorted list.
    ///
    /// No n-gram above the first level may hold any other id.
    pub fn renumbered(mut self, kept: &[usize], job: &Job<'_>) -> Result<Self> {
        let mut new_ids = vec![0_u32; self.len(0)];
        for (new, &old) in (0..).zip(kept) {
            new_ids[old] = new;
        }
        let pick = |column: &Packed, last: Option<usize>| {
            let nodes =
                if column.is_empty() { Vec::new() } else { [kept, last.as_slice()].concat() };
            Packed::of(nodes.iter().map(|&node| column.get(node)))
        };
        let first = &self.levels[0];
        self.levels[0] = Level {
            counts: pick(&first.counts.plain, None).into(),
            probs: pick(&first.probs, None),
            backoffs: pick(&first.backoffs, None),
            children: pick(&first.children, Some(first.len())),
            ..Level::default()
        };
        for level in &mut self.levels[1..] {
            [level.ids] = Columns::collect(
                [None],
                job.ranges(level.ids.len(), 1 << 16),
                |nodes, [part]| {
                    part.extend(level.ids.slice(nodes).map(|id| new_ids[id as usize].into()));
                    Ok(())
                },
                job,
            )?;
            level.shortcuts = super::SideTable::default();
        }
        Self::new(self.levels, job)
    }
}
