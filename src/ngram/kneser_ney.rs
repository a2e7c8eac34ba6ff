//! Interpolated modified Kneser-Ney, as estimated in Heafield et al. (2013), section 3.
//!
//! Each n-gram is linked to its suffix. The links that arrive at an n-gram are its continuation
//! count, and the same links later fetch the lower-order probability to interpolate with.

use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use wide::f32x8;

use super::{Discounts, Trie};
use crate::hardware::prefetch;
use crate::io::{Packed, PackedBuilder};
use crate::parallel::Job;
use crate::{Error, Result};

/// Nodes in one piece of work.
const BATCH: usize = 1 << 15;
/// How many nodes ahead a random access is requested.
const AHEAD: usize = 32;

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
    /// Smooths and prunes a trie of unpruned counts.
    pub fn smooth(&self, mut trie: Trie, job: &Job<'_>) -> Result<Smoothed> {
        if (0..trie.order()).any(|depth| trie.len(depth) > u32::MAX as usize) {
            return Err(Error::Argument(
                "Kneser-Ney takes at most 2^32 n-grams of each order".into(),
            ));
        }
        job.stage("smoothing", 2 * trie.nodes() as u64);
        let mut links = trie.suffixes(job)?;
        let (mut starts, mut fallbacks) = (self.bos as usize..self.bos as usize + 1, Vec::new());
        let mut lower = Vec::new();
        for depth in 0..trie.order() {
            let continuations = match links.get(depth + 1) {
                Some(links) => count_links(links, trie.len(depth), job)?,
                None => Vec::new(),
            };
            let level =
                Adjusted { rules: self, trie: &trie, depth, continuations, starts: starts.clone() };
            let discounts = level.discounts(job)?.unwrap_or_else(|| {
                fallbacks.push(depth + 1);
                Discounts::FALLBACK
            });
            let links = std::mem::take(&mut links[depth]);
            let (probs, backoffs) = level.interpolate(discounts, &links, &lower, job)?;
            drop((level, links));
            if depth > 0 {
                trie.levels[depth - 1].probs = logarithms(&lower, job)?;
                trie.levels[depth - 1].backoffs = logarithms(&backoffs, job)?;
            }
            if depth + 1 < trie.order() {
                starts = trie.descendants(depth, starts);
            }
            lower = probs;
        }
        trie.levels.last_mut().expect("the order is at least 1").probs = logarithms(&lower, job)?;
        drop(lower);
        Ok(Smoothed { trie: trie.pruned(self.prune, job)?, fallbacks })
    }
}

impl Trie {
    /// For each level but the first, the node of each n-gram without its first id.
    ///
    /// Every such suffix must be in the trie, as it is in one made by counting.
    pub fn suffixes(&self, job: &Job<'_>) -> Result<Vec<Vec<u32>>> {
        let mut levels: Vec<Vec<u32>> = vec![Vec::new()];
        for depth in 1..self.order() {
            let mut links = vec![0; self.len(depth)];
            let mut rest = &mut links[..];
            let tasks = self.families(depth, job.grain(BATCH)).filter_map(|(parents, nodes)| {
                Some((parents, rest.split_off_mut(..nodes.len())?, nodes))
            });
            job.map(tasks, |(parents, links, nodes)| {
                job.advance(nodes.len() as u64);
                for (link, node) in links.iter_mut().zip(nodes.clone()) {
                    *link = self.id(depth, node);
                }
                if depth > 1 {
                    let mut found = self.parents(depth, parents, nodes);
                    for node in &mut found {
                        *node = levels[depth - 1][*node] as usize;
                    }
                    self.descend_surely(depth - 2, &mut found, links);
                    for (link, node) in links.iter_mut().zip(found) {
                        *link = node as u32;
                    }
                }
                Ok(())
            })?;
            levels.push(links);
        }
        Ok(levels)
    }
}

/// How many of `links` arrive at each of `len` nodes.
fn count_links(links: &[u32], len: usize, job: &Job<'_>) -> Result<Vec<AtomicU32>> {
    let counts: Vec<AtomicU32> = bytemuck::zeroed_vec(len);
    // Each thread counts the links into its own nodes, which is quicker than locked additions.
    let share = len.div_ceil(job.threads().min(4)).max(job.grain(1 << 18));
    job.map((0..len).step_by(share), |start| {
        let mut own = [0; 1024];
        for (round, links) in links.chunks(own.len()).enumerate() {
            let mut kept = 0;
            for &link in links {
                own[kept % 1024] = link as usize;
                kept += usize::from((link as usize).wrapping_sub(start) < share);
            }
            for at in 0..kept {
                prefetch(&counts, own[(at + AHEAD) % 1024]);
                counts[own[at]].store(counts[own[at]].load(Relaxed) + 1, Relaxed);
            }
            if round % 256 == 0 {
                job.check()?;
            }
        }
        Ok(())
    })?;
    Ok(counts)
}

/// The adjusted counts of one level.
struct Adjusted<'a> {
    rules: &'a KneserNey<'a>,
    trie: &'a Trie,
    depth: usize,
    /// Empty on the last level.
    continuations: Vec<AtomicU32>,
    /// The n-grams that begin with `<s>`, which nothing can precede.
    starts: Range<usize>,
}

impl Adjusted<'_> {
    #[inline]
    fn count(&self, node: usize) -> u64 {
        match self.continuations.get(node) {
            Some(count) if !self.starts.contains(&node) => count.load(Relaxed).into(),
            _ if self.depth == 0 && self.starts.contains(&node) => 0,
            _ => self.trie.levels[self.depth].counts.get(node),
        }
    }

    #[inline]
    fn is_kept(&self, node: usize) -> bool {
        let threshold = self.rules.prune[self.depth];
        threshold == 0
            || self.trie.levels[self.depth].counts.get(node) > threshold
            || self.depth == 0 && self.rules.protected.contains(&(node as u32))
    }

    fn discounts(&self, job: &Job<'_>) -> Result<Option<Discounts>> {
        let parts = job.map(job.ranges(self.trie.len(self.depth), 8 * BATCH), |nodes| {
            // Several tallies, since nearly every count is 1 and would wait for the one before.
            let mut tallies = [[0_u64; 6]; 4];
            nodes.for_each(|node| tallies[node % 4][self.count(node).min(5) as usize] += 1);
            Ok(tallies)
        })?;
        let frequency = |count: usize| parts.as_flattened().iter().map(|tally| tally[count]).sum();
        Ok(Discounts::estimate(std::array::from_fn(frequency)))
    }

    /// The probability of each node, and the back-off weight of each node of the level above.
    fn interpolate(
        &self,
        discounts: Discounts,
        links: &[u32],
        lower: &[f32],
        job: &Job<'_>,
    ) -> Result<(Vec<f32>, Vec<f32>)> {
        let (trie, depth) = (self.trie, self.depth);
        // What a node adds to its context's total, and what it keeps of that for itself.
        let share = |node| {
            let count = self.count(node);
            let discount = f64::from(discounts.of(count));
            (count as f64, if self.is_kept(node) { count as f64 - discount } else { 0.0 })
        };
        let mut probs = vec![0.0; trie.len(depth)];
        if depth == 0 {
            let (total, kept) =
                (0..probs.len()).map(share).fold((0.0, 0.0), |a, b| (a.0 + b.0, a.1 + b.1));
            let predicted =
                (0..probs.len()).filter(|&node| self.is_kept(node) && !self.starts.contains(&node));
            let uniform = (total - kept) / predicted.count() as f64;
            for (node, prob) in probs.iter_mut().enumerate() {
                *prob = ((share(node).1 + uniform) / total) as f32;
            }
            probs[self.rules.bos as usize] = 1.0;
            return Ok((probs, Vec::new()));
        }

        let mut backoffs = vec![0.0; trie.len(depth - 1)];
        let (mut own_probs, mut own_backoffs) = (&mut probs[..], &mut backoffs[..]);
        let tasks = trie.families(depth, job.grain(BATCH)).filter_map(|(parents, nodes)| {
            let outputs = (
                own_probs.split_off_mut(..nodes.len())?,
                own_backoffs.split_off_mut(..parents.len())?,
            );
            Some((parents, nodes, outputs))
        });
        job.map(tasks, |(parents, nodes, (probs, backoffs))| {
            job.advance(nodes.len() as u64);
            // Flat loops over nodes and parents, since most families have a single member.
            let owners = trie.parents(depth, parents.clone(), nodes.clone());
            let mut sums = vec![(0.0, 0.0); parents.len()];
            let (mut running, mut previous) = ((0.0, 0.0), usize::MAX);
            for ((node, &owner), prob) in nodes.clone().zip(&owners).zip(&mut *probs) {
                let ((count, kept), same) = (share(node), f64::from(u8::from(owner == previous)));
                running = (running.0 * same + count, running.1 * same + (count - kept));
                (sums[owner - parents.start], previous, *prob) = (running, owner, kept as f32);
            }
            for (backoff, &(total, spare)) in backoffs.iter_mut().zip(&sums) {
                *backoff = if total > 0.0 { (spare / total) as f32 } else { 1.0 };
            }
            for ((node, owner), prob) in nodes.zip(owners).zip(probs) {
                prefetch(lower, links.get(node + AHEAD).map_or(0, |&link| link as usize));
                let family = owner - parents.start;
                *prob =
                    *prob / sums[family].0 as f32 + backoffs[family] * lower[links[node] as usize];
            }
            Ok(())
        })?;
        Ok((probs, backoffs))
    }
}

/// The bits of each value's log10. None is above 0, whatever rounding did.
fn logarithms(values: &[f32], job: &Job<'_>) -> Result<Packed> {
    let mut logs = PackedBuilder::new(u32::MAX.into());
    job.pipeline(
        values.chunks(4 * BATCH).map(Ok),
        |_| (),
        |(), values| {
            let mut part = PackedBuilder::new(u32::MAX.into());
            for values in values.chunks(8) {
                let lanes = f32x8::from_array(std::array::from_fn(|at| {
                    values.get(at).copied().unwrap_or(1.0)
                }));
                let logs = lanes.min(f32x8::ONE).log10().to_array();
                part.extend(logs[..values.len()].iter().map(|log| log.to_bits().into()));
            }
            Ok(part)
        },
        |part| {
            logs.append(part, 0);
            Ok(())
        },
    )?;
    Ok(logs.finish())
}
