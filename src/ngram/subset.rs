//! Smaller tries made from a larger one.

use super::{Level, Trie};
use crate::Result;
use crate::io::Packed;
use crate::parallel::Job;

impl Level {
    /// The level with only `nodes`. Its `children` still point into the whole level below.
    fn select(&self, nodes: &[usize]) -> Self {
        let pick = |column: &Packed, last: Option<usize>| {
            let nodes =
                if column.is_empty() { Vec::new() } else { [nodes, last.as_slice()].concat() };
            Packed::of(nodes.iter().map(|&node| column.get(node)))
        };
        Self {
            ids: pick(&self.ids, None),
            counts: pick(&self.counts, None),
            probs: pick(&self.probs, None),
            backoffs: pick(&self.backoffs, None),
            children: pick(&self.children, self.children.len().checked_sub(1)),
        }
    }
}

impl Trie {
    /// The trie without the n-grams, above the first level, seen at most `prune[depth]` times.
    pub fn pruned(self, prune: &[u64], job: &Job<'_>) -> Result<Self> {
        if prune[1..].iter().all(|&threshold| threshold == 0) {
            return Ok(self);
        }
        let (mut levels, mut kept): (Vec<Level>, Vec<Vec<usize>>) = job
            .map(self.levels.into_iter().enumerate(), |(depth, level)| {
                if depth == 0 || prune[depth] == 0 {
                    return Ok((level, Vec::new()));
                }
                let common = |&node: &usize| level.counts.get(node) > prune[depth];
                let kept: Vec<usize> = (0..level.counts.len()).filter(common).collect();
                Ok((level.select(&kept), kept))
            })?
            .into_iter()
            .unzip();
        let parents =
            levels.iter_mut().zip(kept.drain(1..)).zip(&prune[1..]).filter(|it| *it.1 > 0);
        job.map(parents, |((level, kept), _)| {
            let mut before = 0;
            let renumber = |start| {
                before += kept[before..].iter().take_while(|&&node| node < start as usize).count();
                before as u64
            };
            level.children =
                Packed::of(level.children.iter().map(renumber).collect::<Vec<_>>().into_iter());
            Ok(())
        })?;
        Self::new(levels, job)
    }

    /// The same trie with only the ids in `kept`, each becoming its position in that sorted list.
    ///
    /// No n-gram above the first level may hold any other id.
    pub fn renumbered(mut self, kept: &[usize], job: &Job<'_>) -> Result<Self> {
        let mut new_ids = vec![0; self.len(0)];
        for (new, &old) in (0..).zip(kept) {
            new_ids[old] = new;
        }
        self.levels[0] = self.levels[0].select(kept);
        for level in &mut self.levels[1..] {
            level.ids = Packed::of(level.ids.iter().map(|id| new_ids[id as usize]));
        }
        Self::new(self.levels, job)
    }
}
