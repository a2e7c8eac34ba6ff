//! Back-off probabilities from a smoothed trie: of a whole sequence, or one id at a time.

use std::hint::select_unpredictable;

use smallvec::SmallVec;

use super::{ABSENT, Followers, Trie};

/// Positions scored together.
const BLOCK: usize = 512;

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

impl Trie {
    /// Scores each of `ids`. No n-gram reaches back across the id `restart`.
    ///
    /// The n-grams that end at all positions are looked up together, one order after another.
    pub fn score_ids(&self, ids: &[u32], restart: u32) -> Vec<Scored> {
        let mut scores = Vec::with_capacity(ids.len());
        for start in (0..ids.len()).step_by(BLOCK) {
            let from = start.saturating_sub(self.order() - 1);
            self.score_block(
                &ids[from..ids.len().min(start + BLOCK)],
                start - from,
                restart,
                &mut scores,
            );
        }
        scores
    }

    /// Appends the scores of `ids`, but for the first `skipped`.
    fn score_block(&self, ids: &[u32], skipped: usize, restart: u32, scores: &mut Vec<Scored>) {
        // `nodes[at]` is the n-gram that starts at `at`, at the current depth.
        let mut nodes: Vec<usize> = ids.iter().map(|&id| id as usize).collect();
        // For each position: the node and order of its longest n-gram, and the back-off since.
        let (mut longest, mut contexts) = (nodes.clone(), nodes.clone());
        let mut found = vec![Scored { log10_prob: 0.0, order: 1 }; ids.len()];
        let mut backing_off: Vec<(usize, usize)> = vec![(0, 0); ids.len()];
        for depth in 1..self.order().min(ids.len()) {
            let (len, above) = (ids.len() - depth, &self.levels[depth - 1]);
            for ((node, context), &id) in nodes.iter_mut().zip(&mut contexts).zip(&ids[depth..]) {
                *node = select_unpredictable(id == restart, ABSENT, *node);
                *context = *node;
            }
            self.descend(depth - 1, &mut nodes[..len], &ids[depth..]);
            let mut count = 0;
            for (at, (&node, &context)) in (depth..).zip(nodes[..len].iter().zip(&contexts)) {
                let (absent, found) = (node == ABSENT, &mut found[at]);
                longest[at] = select_unpredictable(absent, longest[at], node);
                found.order = select_unpredictable(absent, found.order, depth as u32 + 1);
                found.log10_prob =
                    f32::from_bits(select_unpredictable(absent, found.log10_prob.to_bits(), 0));
                backing_off[count] = (at, context);
                count += usize::from(absent & (context != ABSENT));
            }
            for &(_, context) in &backing_off[..count] {
                above.backoffs.prefetch(context);
            }
            for &(at, context) in &backing_off[..count] {
                found[at].log10_prob += above.backoff(context);
            }
        }
        let level = |found: &Scored| &self.levels[found.order as usize - 1];
        for (found, &node) in found.iter().zip(&longest) {
            level(found).probs.prefetch(node);
        }
        for (found, &node) in found.iter_mut().zip(&longest) {
            found.log10_prob += level(found).prob(node);
        }
        scores.extend_from_slice(&found[skipped..]);
    }

    /// Scores `id` after `state`, and returns the state that follows.
    #[inline]
    pub fn advance(&self, state: &[Followers], id: u32) -> (Scored, State) {
        let state = &state[..state.len().min(self.order() - 1)];
        for column in [&self.levels[0].children, &self.levels[0].backoffs, &self.levels[0].probs] {
            column.prefetch(id as usize);
        }
        for (depth, followers) in (1..).zip(state) {
            self.prefetch_search(depth, &followers.nodes, id);
        }
        // Each stage is done for all orders before the next, so that their cache misses overlap.
        let mut nodes = SmallVec::<[Option<usize>; 8]>::new();
        nodes.push(Some(id as usize));
        for (depth, followers) in (1..).zip(state).filter(|it| it.1.nodes.len() > 8) {
            let few = self.narrow(depth, followers.nodes.clone(), id);
            self.levels[depth].ids.prefetch(few.start.midpoint(few.end));
        }
        let (mut longest, mut backoff) = ((0, id as usize), 0.0);
        for (depth, followers) in (1..).zip(state) {
            let node = self.find_among(depth, followers.nodes.clone(), id);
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
