//! Interpolated modified Kneser-Ney, as estimated in Heafield et al. (2013), section 3.
//!
//! Each n-gram is linked to its suffix. The links that arrive at an n-gram are its continuation
//! count, and the same links later fetch the lower-order probability to interpolate with.

use std::hint::select_unpredictable;
use std::ops::Range;

use wide::f32x8;

use super::links::{Linked, count_arrivals};
use super::{Counts, Discounts, Level, Trie};
use crate::Result;
use crate::io::{Columns, Packed, PackedBuilder};
use crate::parallel::Job;

/// Nodes in one piece of work.
const BATCH: usize = 1 << 14;

/// A trie with probabilities.
#[derive(Debug)]
pub struct Smoothed {
    /// The n-grams that pruning keeps. The first level keeps every id.
    pub trie: Trie,
    /// The orders whose discounts could not be estimated.
    pub fallbacks: Vec<usize>,
}

/// Which n-grams are special or pruned.
#[derive(Clone, Copy, Debug)]
pub struct KneserNey<'a> {
    /// For each order, the count up to which n-grams are dropped.
    pub prune: &'a [u64],
    /// The id of `<s>`, which is never predicted.
    pub bos: u32,
    /// Ids that stay however rare they are.
    pub protected: &'a [u32],
}

impl KneserNey<'_> {
    /// Smooths and prunes the levels of unpruned counts.
    pub fn smooth(&self, mut levels: Vec<Level>, job: &Job<'_>) -> Result<Smoothed> {
        // Nothing is sought on the last level.
        let last = levels.split_off((levels.len() - 1).max(1));
        let mut trie = Trie::new(levels, job)?;
        trie.levels.extend(last);
        job.stage("smoothing", 2 * trie.nodes() as u64);
        let (mut levels, mut fallbacks) = (Vec::<Level>::new(), Vec::new());
        // The n-grams that begin with `<s>`, which nothing can precede.
        let mut starts = self.bos as usize..self.bos as usize + 1;
        let (mut links, mut lower) = (Packed::default(), Packed::default());
        for depth in 0..trie.order() {
            let (counts, mut arriving) = (&trie.levels[depth].counts.plain, Packed::default());
            let adjusted = if depth + 1 < trie.order() {
                arriving = trie.links(depth + 1, &links, job)?;
                let adjust = |node, arrivals: u32| {
                    if starts.contains(&node) { counts.get(node) } else { arrivals.into() }
                };
                count_arrivals(&arriving, trie.len(depth), adjust, job)?
            } else {
                counts.clone()
            };
            let adjusted = if depth == 0 { self.without_bos(&adjusted) } else { adjusted };
            let discounts = discounts(&adjusted, job)?.unwrap_or_else(|| {
                fallbacks.push(depth + 1);
                Discounts::FALLBACK
            });
            let step = Step { rules: self, trie: &trie, depth, adjusted, discounts };
            let level = match levels.last_mut() {
                Some(above) => step.interpolate(above, &links, &mut lower, job)?,
                None => step.unigrams(&mut lower),
            };
            levels.push(level);
            if depth + 1 < trie.order() {
                (starts, links) = (trie.descendants(depth, starts), arriving);
            }
            if depth > 1 {
                trie.levels[depth - 1] = Level::default();
            }
        }
        drop((trie, links));
        Ok(Smoothed { trie: Trie::new(levels, job)?, fallbacks })
    }

    fn without_bos(&self, counts: &Packed) -> Packed {
        let count = |id| if id == self.bos as usize { 0 } else { counts.get(id) };
        Packed::of((0..counts.len()).map(count))
    }
}

fn discounts(adjusted: &Packed, job: &Job<'_>) -> Result<Option<Discounts>> {
    let parts = job.map(job.ranges(adjusted.len(), 16 * BATCH), |nodes| {
        // Several tallies, since nearly every count is 1 and would wait for the one before.
        let mut tallies = [[0_u64; 6]; 4];
        for (at, count) in adjusted.slice(nodes).enumerate() {
            tallies[at % 4][count.min(5) as usize] += 1;
        }
        Ok(tallies)
    })?;
    let frequency = |count: usize| parts.as_flattened().iter().map(|tally| tally[count]).sum();
    Ok(Discounts::estimate(std::array::from_fn(frequency)))
}

/// The smoothing of one level.
///
/// It replaces `lower`, the bits of the probabilities of all the nodes above, by those of its own.
struct Step<'a> {
    rules: &'a KneserNey<'a>,
    trie: &'a Trie,
    depth: usize,
    /// Continuation counts, or raw ones where nothing precedes.
    adjusted: Packed,
    discounts: Discounts,
}

impl Step<'_> {
    /// What a node adds to its context's total, and what it keeps of that for itself.
    #[inline]
    fn share(&self, adjusted: u64, is_kept: bool) -> (f64, f64) {
        let count = adjusted as i64 as f64;
        let own = count - f64::from(self.discounts.of(adjusted));
        (count, f64::from_bits(own.to_bits() * u64::from(is_kept)))
    }

    fn unigrams(&self, lower: &mut Packed) -> Level {
        let (KneserNey { prune, bos, protected }, level) = (*self.rules, &self.trie.levels[0]);
        let is_kept = |id: usize| {
            prune[0] == 0 || level.counts.get(id) > prune[0] || protected.contains(&(id as u32))
        };
        let shares = || self.adjusted.iter().enumerate().map(|it| self.share(it.1, is_kept(it.0)));
        let (total, kept) = shares().fold((0.0, 0.0), |a, b| (a.0 + b.0, a.1 + b.1));
        let predicted = (0..self.adjusted.len()).filter(|&id| is_kept(id) && id != bos as usize);
        let uniform = (total - kept) / predicted.count() as f64;
        let mut probs: Vec<f32> = shares().map(|it| ((it.1 + uniform) / total) as f32).collect();
        probs[bos as usize] = 1.0;
        *lower = Packed::of(probs.iter().map(|prob| prob.to_bits().into()));
        let mut logs = PackedBuilder::default();
        append_logarithms(&mut probs, &mut logs);
        Level { probs: logs.finish(), ..level.clone() }
    }

    /// The level's kept n-grams. Also gives those of the level `above` their back-off weights.
    fn interpolate(
        &self,
        above: &mut Level,
        links: &Packed,
        lower: &mut Packed,
        job: &Job<'_>,
    ) -> Result<Level> {
        let (level, threshold) = (&self.trie.levels[self.depth], self.rules.prune[self.depth]);
        let is_kept = |node| level.counts.plain.get(node) > threshold;
        let linked = Linked::new(std::mem::take(lower), links, is_kept, job)?;
        let [all, probs, ids, plain, nodes, counts, backoffs, children] = Columns::collect(
            [None, None, None, None, Some(1), None, None, Some(1)],
            self.trie.families(self.depth, job.grain(BATCH)),
            |(parents, nodes), parts| {
                job.advance(nodes.len() as u64);
                self.families(parents, nodes, &linked, parts);
                Ok(())
            },
            job,
        )?;
        (*lower, above.backoffs) = (all, backoffs);
        let counts = Counts { plain, large: [nodes, counts] };
        if threshold == 0 {
            return Ok(Level { counts, probs, ..level.clone() });
        }
        above.children = if children.is_empty() { Packed::of([0].into_iter()) } else { children };
        Ok(Level { ids, counts, probs, ..Level::default() })
    }

    /// The parts for some whole families. The loops are flat, since most have a single member.
    fn families(
        &self,
        parents: Range<usize>,
        nodes: Range<usize>,
        lower: &Linked<'_>,
        [all, logs, ids, plain, large, large_counts, backoffs, children]: &mut [PackedBuilder; 8],
    ) {
        let (depth, threshold) = (self.depth, self.rules.prune[self.depth]);
        let (above, level) = (&self.trie.levels[depth - 1], &self.trie.levels[depth]);
        let (adjusted, counts) = (self.adjusted.view(), level.counts.plain.view());
        let owners = self.trie.parents(depth, parents.clone(), nodes.clone());
        // For each parent: its total, the part of it that is left for backing off, and how many
        // nodes are kept up to its last.
        let mut sums = vec![(0.0, 0.0, 0); parents.len()];
        let (mut kept, mut running, mut previous) =
            (vec![0; nodes.len()], (0.0, 0.0, 0), usize::MAX);
        for (node, &owner) in nodes.clone().zip(&owners) {
            let is_kept = counts.get(node) > threshold;
            let (count, own) = self.share(adjusted.get(node), is_kept);
            let carried = |sum: f64| {
                f64::from_bits(select_unpredictable(owner == previous, sum.to_bits(), 0))
            };
            kept[running.2] = node;
            running = (
                carried(running.0) + count,
                carried(running.1) + (count - own),
                running.2 + usize::from(is_kept),
            );
            (sums[owner - parents.start], previous) = (running, owner);
        }
        kept.truncate(running.2);
        let backoff = |&(total, spare, _): &(f64, f64, usize)| (spare / total) as f32;
        let prob = |(&node, lower): (&usize, usize)| {
            let sums = &sums[owners[node - nodes.start] - parents.start];
            let own = self.share(adjusted.get(node), true).1 as f32;
            own / sums.0 as f32 + backoff(sums) * f32::from_bits(lower as u32)
        };
        let mut probs: Vec<f32> = kept.iter().zip(lower.of(&kept)).map(prob).collect();
        if depth + 1 < self.trie.order() {
            let mut bits = vec![0; nodes.len()];
            for (node, prob) in kept.iter().zip(&probs) {
                bits[node - nodes.start] = prob.to_bits();
            }
            all.extend(bits.into_iter().map(u64::from));
        }
        append_logarithms(&mut probs, logs);
        plain.extend(kept.iter().map(|&node| counts.get(node).min(Counts::LISTED)));
        for (at, &node) in kept.iter().enumerate().filter(|it| counts.get(*it.1) >= Counts::LISTED)
        {
            large.push(at as u64);
            large_counts.push(counts.get(node));
        }

        let (least, counts) = (self.rules.prune[depth - 1], above.counts.plain.view());
        let (mut weights, mut ends) = (vec![0.0; parents.len()], vec![0; parents.len()]);
        let (mut len, mut end) = (0, 0);
        for (parent, sums) in parents.clone().zip(&sums) {
            end = end.max(sums.2 as u64);
            // A parent without followers has 0 / 0, of which `min` makes 1.
            (weights[len], ends[len]) = (backoff(sums).min(1.0), end);
            len += usize::from((depth == 1) | (counts.get(parent) > least));
        }
        append_logarithms(&mut weights[..len], backoffs);
        if threshold > 0 {
            ids.extend(kept.iter().map(|&node| level.ids.get(node)));
            children.extend((parents.start == 0).then_some(0).into_iter());
            children.extend(ends[..len].iter().copied());
        }
    }
}

/// Appends the bits of each value's log10. None is above 0, whatever rounding did.
fn append_logarithms(values: &mut [f32], part: &mut PackedBuilder) {
    let logarithms = |lanes| f32x8::from_array(lanes).min(f32x8::ONE).log10().to_array();
    let (vectors, rest) = values.as_chunks_mut();
    for lanes in vectors {
        *lanes = logarithms(*lanes);
    }
    let last = logarithms(std::array::from_fn(|at| rest.get(at).copied().unwrap_or(1.0)));
    rest.copy_from_slice(&last[..rest.len()]);
    part.extend(values.iter().map(|log| log.to_bits().into()));
}
