//! Back-off probabilities from a smoothed trie: of a whole sequence, or one id at a time.

use std::ops::Range;

use smallvec::SmallVec;

use super::picks::Picks;
use super::shortcuts::SHORTCUTS_FROM;
use super::{ABSENT, Followers, MAX_ORDER, Trie};

/// Positions scored together.
const BLOCK: usize = 256;

/// The probability of one id after those before it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scored {
    /// Its log10 probability.
    pub log10_prob: f32,
    /// The length of the longest n-gram that the trie has for it.
    pub order: u32,
}

/// All that matters of the ids so far: the followers of each of their suffixes, shortest first.
///
/// Longer suffixes that can change no score are left out, so equal states score alike.
pub type State = SmallVec<[Followers; 5]>;

/// A node, above a byte for its position in a block.
#[derive(Clone, Copy)]
struct Node(usize);

type Nodes = Picks<Node, BLOCK>;

impl Node {
    #[inline(always)]
    fn new(node: usize, at: usize) -> Self {
        Self(node << 8 | at)
    }

    #[inline(always)]
    fn parts(self) -> (usize, usize) {
        (self.0 >> 8, self.0 % BLOCK)
    }
}

impl Trie {
    /// Scores each of `ids`. No n-gram reaches back across the id `restart`.
    ///
    /// The n-grams that end at all positions are looked up together, one order after another.
    /// An `unknown` id that was never counted has no followers and no back-off, so is not sought.
    pub fn score_ids(&self, ids: &[u32], restart: u32, unknown: u32) -> Vec<Scored> {
        let counts = &self.levels[0].counts;
        let is_unseen = !counts.is_empty() && counts.get(unknown as usize) == 0;
        let unseen = if is_unseen { unknown } else { u32::MAX };
        let mut scores = Vec::with_capacity(ids.len());
        for start in (0..ids.len()).step_by(BLOCK - MAX_ORDER) {
            let from = start.saturating_sub(self.order() - 1);
            let block = &ids[from..ids.len().min(start + BLOCK - MAX_ORDER)];
            self.score_block(block, start - from, [restart, unseen], &mut scores);
        }
        scores
    }

    /// Appends the scores of fewer than [`BLOCK`] ids, but for the first `skipped`.
    #[inline(never)]
    fn score_block(
        &self,
        ids: &[u32],
        skipped: usize,
        [restart, unseen]: [u32; 2],
        scores: &mut Vec<Scored>,
    ) {
        // By position: its id, its longest n-gram so far with the depth, and the back-off from that.
        let (mut own, mut longest) = ([restart; BLOCK], Picks::<usize, BLOCK>::new());
        let (mut depths, mut backoffs) = ([0_u8; BLOCK], [0.0_f32; BLOCK]);
        own[..ids.len()].copy_from_slice(ids);
        // The n-grams of the current depth.
        let mut found = Nodes::new();
        for (at, &id) in ids.iter().enumerate() {
            longest.push_if(id as usize, true);
            found.push_if(Node::new(id as usize, at), id != unseen);
        }
        let (mut asked, mut wanted) = ([0; BLOCK], [0; BLOCK]);
        for (depth, level) in self.levels[..self.order() - 1].iter().enumerate() {
            if found.is_empty() {
                break;
            }
            // Counting leaves no n-gram without its suffix, though an ARPA file may.
            let least = if level.counts.is_empty() { 0 } else { depth as u8 };
            let (mut contexts, mut failed) = (Nodes::new(), Nodes::new());
            for (node, at) in found.iter().map(|it| it.parts()) {
                let (next, place) = ((at + 1) % BLOCK, contexts.len() % BLOCK);
                let goes_on = own[next] != restart;
                let hopeful = (own[next] != unseen) & (depths[next] >= least);
                (asked[place], wanted[place]) = (node, own[next]);
                contexts.push_if(Node::new(node, next), goes_on & hopeful);
                failed.push_if(Node::new(node, next), goes_on & !hopeful);
            }
            self.descend(depth, &mut asked[..contexts.len()], &wanted);
            found.clear();
            for (&context, &node) in contexts.iter().zip(&asked) {
                let (at, is_found) = (context.parts().1, node != ABSENT);
                found.push_if(Node::new(node, at), is_found);
                failed.push_if(context, !is_found);
            }
            for (node, at) in found.iter().map(|it| it.parts()) {
                (longest[at], depths[at], backoffs[at]) = (node, depth as u8 + 1, 0.0);
            }
            let weights = level.backoffs.view().in_bursts();
            failed.iter().for_each(|it| weights.prefetch(it.parts().0));
            for (node, at) in failed.iter().map(|it| it.parts()) {
                backoffs[at] += f32::from_bits(weights.get(node) as u32);
            }
        }
        let level = |at: usize| &self.levels[usize::from(depths[at])];
        (skipped..ids.len())
            .for_each(|at| level(at).probs.view().in_bursts().prefetch(longest[at]));
        scores.extend((skipped..ids.len()).map(|at| Scored {
            log10_prob: level(at).prob(longest[at]) + backoffs[at],
            order: u32::from(depths[at]) + 1,
        }));
    }

    /// Starts loading what [`advance`](Self::advance) reads first.
    #[inline(always)]
    pub fn prefetch_advance(&self, state: &[Followers], id: u32) {
        for column in [&self.levels[0].children, &self.levels[0].backoffs, &self.levels[0].probs] {
            column.prefetch(id as usize);
        }
        for (depth, Followers { nodes, .. }) in (1..self.order()).zip(state) {
            if nodes.len() >= SHORTCUTS_FROM {
                self.shortcuts(depth).table.prefetch(self.shortcuts(depth).entry(nodes, id));
            }
        }
    }

    /// Scores `id` after `state`, and returns the state that follows.
    #[inline]
    pub fn advance(&self, state: &[Followers], id: u32) -> (Scored, State) {
        let state = &state[..state.len().min(self.order() - 1)];
        // Each stage is done for all orders before the next, so that their cache misses overlap.
        let mut few = SmallVec::<[Range<usize>; 8]>::new();
        for (depth, followers) in (1..).zip(state) {
            let nodes = self.shortcuts(depth).narrow(followers.nodes.clone(), id);
            self.levels[depth].ids.view().prefetch_range(nodes.start, nodes.len());
            if !nodes.is_empty() {
                // Whichever of them has the id, its numbers lie near those of the middle one.
                let (level, middle) = (&self.levels[depth], nodes.start + nodes.len() / 2);
                level.backoffs.prefetch(middle);
                level.children.prefetch(middle);
            }
            few.push(nodes);
        }
        let mut nodes = SmallVec::<[Option<usize>; 8]>::new();
        nodes.push(Some(id as usize));
        let (mut longest, mut backoff) = ((0, id as usize), 0.0);
        for ((depth, followers), few) in (1..).zip(state).zip(few) {
            let node = self.find_narrowed(depth, few, id);
            if let Some(node) = node {
                self.levels[depth].probs.prefetch(node);
                self.levels[depth].backoffs.prefetch(node);
                (longest, backoff) = ((depth, node), 0.0);
            } else {
                backoff += followers.backoff;
            }
            nodes.push(node);
        }
        let mut next = State::new();
        for (depth, &node) in nodes.iter().enumerate().take(self.order() - 1) {
            next.push(self.followers(depth, node));
        }
        while next.last().is_some_and(|last| last.nodes.is_empty() && last.backoff == 0.0) {
            next.pop();
        }
        // The next word will be sought here, and the caller has other work until then.
        for (level, followers) in self.levels[1..].iter().zip(&next) {
            level.ids.prefetch(followers.nodes.start);
        }
        let log10_prob = self.levels[longest.0].prob(longest.1) + backoff;
        (Scored { log10_prob, order: longest.0 as u32 + 1 }, next)
    }
}
