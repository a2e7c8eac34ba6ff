//! Grows a trie one level at a time, from n-grams in any order.

use hashbrown::HashSet;

use super::entries::Weights;
use crate::io::{Columns, Packed, PackedBuilder};
use crate::ngram::{ABSENT, Level, Trie};
use crate::parallel::Job;
use crate::{Error, Result};

/// Entries are sorted in this many ranges of parents, each small enough for the cache.
const BUCKETS: usize = 512;

/// N-grams of one order.
#[derive(Debug, Default)]
pub struct Grams {
    /// For each place in an n-gram, the id that each n-gram has there.
    pub columns: Vec<Vec<u32>>,
    pub weights: Vec<Weights>,
}

impl Grams {
    pub fn push(&mut self, ids: &[u32], weights: Weights) {
        self.columns.resize_with(ids.len(), Vec::new);
        for (column, &id) in self.columns.iter_mut().zip(ids) {
            column.push(id);
        }
        self.weights.push(weights);
    }
}

/// An n-gram whose context has been found.
#[derive(Clone, Copy, Debug)]
pub struct Entry {
    parent: u32,
    id: u32,
    weights: Weights,
}

/// An n-gram whose context the file lacks.
pub type Orphan = (Vec<u32>, Weights);

/// Finds the contexts of n-grams that are one longer than those of `trie`.
pub fn place(trie: &Trie, grams: &Grams) -> (Vec<Entry>, Vec<Orphan>) {
    let (mut entries, mut orphans) = (Vec::with_capacity(grams.weights.len()), Vec::new());
    let [first, middle @ .., last] = &grams.columns[..] else { return (entries, orphans) };
    let mut parents: Vec<usize> = first.iter().map(|&id| id as usize).collect();
    for (depth, ids) in middle.iter().enumerate() {
        trie.descend(depth, &mut parents, ids);
    }
    for (at, (parent, &weights)) in parents.into_iter().zip(&grams.weights).enumerate() {
        if parent == ABSENT {
            orphans.push((grams.columns.iter().map(|column| column[at]).collect(), weights));
        } else {
            entries.push(Entry { parent: parent as u32, id: last[at], weights });
        }
    }
    (entries, orphans)
}

/// The entries of the next level.
pub struct NextLevel {
    buckets: Vec<Vec<Entry>>,
    /// A bucket holds the followers of 2^`shift` parents.
    shift: u32,
}

impl NextLevel {
    pub fn below(trie: &Trie) -> Self {
        let parents = trie.len(trie.order() - 1);
        let shift = parents.div_ceil(BUCKETS).next_power_of_two().ilog2();
        Self { buckets: vec![Vec::new(); parents.div_ceil(1 << shift)], shift }
    }

    pub fn add(&mut self, entries: Vec<Entry>) {
        for entry in entries {
            self.buckets[(entry.parent >> self.shift) as usize].push(entry);
        }
    }

    /// `trie` with this level added. It keeps back-off weights unless it `is_last`.
    pub fn finish(self, trie: Trie, is_last: bool, file: &str, job: &Job<'_>) -> Result<Trie> {
        let (parents, len) =
            (trie.len(trie.order() - 1), self.buckets.iter().map(Vec::len).sum::<usize>());
        if u32::try_from(len).is_err() {
            return Err(Error::file(
                file,
                "an ARPA file may have at most 2^32 n-grams of each order",
            ));
        }
        let fill = |(bucket, unsorted): (usize, Vec<Entry>),
                    [ids, probs, backoffs, children]: &mut [PackedBuilder; 4]| {
            // A counting sort by parent leaves only each family to be sorted by id.
            let first = bucket << self.shift;
            let mut starts = vec![0; (parents - first).min(1 << self.shift) + 1];
            for entry in &unsorted {
                starts[entry.parent as usize - first] += 1;
            }
            (1..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
            let mut entries = unsorted.clone();
            for entry in unsorted.into_iter().rev() {
                starts[entry.parent as usize - first] -= 1;
                entries[starts[entry.parent as usize - first] as usize] = entry;
            }
            for family in starts.windows(2).filter(|family| family[1] - family[0] > 1) {
                let family = &mut entries[family[0] as usize..family[1] as usize];
                family.sort_unstable_by_key(|entry| entry.id);
                if let Some(pair) = family.windows(2).find(|pair| pair[0].id == pair[1].id) {
                    return Err(duplicate(file, [pair[0].weights, pair[1].weights]));
                }
            }
            children
                .extend(starts[usize::from(bucket > 0)..].iter().map(|&start: &u32| start.into()));
            ids.extend(entries.iter().map(|entry| entry.id.into()));
            probs.extend(entries.iter().map(|entry| entry.weights.prob.to_bits().into()));
            if !is_last {
                backoffs.extend(entries.iter().map(|it| it.weights.backoff.to_bits().into()));
            }
            Ok(())
        };
        let buckets = self.buckets.into_iter().enumerate();
        let [ids, probs, backoffs, mut children] =
            Columns::collect([None, None, None, Some(0)], buckets, fill, job)?;
        if parents == 0 {
            children = Packed::of([0].into_iter());
        }
        let mut levels = trie.levels;
        levels.last_mut().expect("the order is at least 1").children = children;
        levels.push(Level { ids, probs, backoffs, ..Level::default() });
        Trie::new(levels, job)
    }
}

/// The error for an n-gram that is listed twice.
pub fn duplicate(file: &str, both: [Weights; 2]) -> Error {
    let (first, second) = (both[0].line.min(both[1].line), both[0].line.max(both[1].line));
    Error::line(
        file,
        second.into(),
        format!("a duplicate of the n-gram on line {first}; remove one of them"),
    )
}

/// Builds `trie` again with its `orphans`, and with the contexts that they need.
///
/// Such a context gets the probability that backing off gives it, and a back-off weight of 0, so
/// that it changes no score.
pub fn adopt(trie: &Trie, orphans: &[Orphan], file: &str, job: &Job<'_>) -> Result<Trie> {
    let first = Level { children: Packed::default(), ..trie.levels[0].clone() };
    let mut grown = Trie::new(vec![first], job)?;
    for (depth, level) in trie.levels.iter().enumerate().skip(1) {
        let (mut grams, mut added) = (Grams::default(), HashSet::new());
        for node in 0..trie.len(depth) {
            grams.push(
                &trie.ngram(depth, node),
                Weights { prob: level.prob(node), backoff: level.backoff(node), line: 0 },
            );
        }
        for (ids, weights) in orphans.iter().filter(|orphan| orphan.0.len() == depth + 1) {
            added.insert(&ids[..]);
            grams.push(ids, *weights);
        }
        for context in orphans.iter().filter_map(|orphan| orphan.0.get(..=depth)) {
            if trie.find(context).is_none() && added.insert(context) {
                let lower =
                    grown.score_ids(&context[1..], u32::MAX, u32::MAX)[depth - 1].log10_prob;
                let backoff = grown
                    .find(&context[..depth])
                    .map_or(0.0, |node| grown.levels[depth - 1].backoff(node));
                grams.push(
                    context,
                    Weights { prob: (lower + backoff).min(0.0), backoff: 0.0, line: 0 },
                );
            }
        }
        let mut next = NextLevel::below(&grown);
        next.add(place(&grown, &grams).0);
        grown = next.finish(grown, depth + 1 == trie.order(), file, job)?;
    }
    Ok(grown)
}
