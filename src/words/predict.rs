//! Next-word prediction.

use std::ops::Range;

use smallvec::SmallVec;

use super::Model;
use super::ranking::{Best, log_merit, merit};
use crate::ngram::Followers;
use crate::text::{Token, last_pieces};

/// Suggestions when no number is asked for: after some words, and at a sentence's start.
const USUAL_K: usize = 5;
const STARTERS: usize = 50;

/// The ids of the last words of a sentence.
pub(super) type Context = SmallVec<[u32; 16]>;

/// Which words may be suggested, and how many.
#[derive(Clone, Copy, Debug, Default)]
pub struct Query<'a> {
    /// The most suggestions wanted.
    pub k: Option<usize>,
    /// What has been typed of the word.
    pub prefix: &'a str,
    /// Words to leave out.
    pub exclude: &'a [String],
    /// Whether `</s>`, `<unk>` and the classes may be suggested.
    pub special: bool,
}

/// How likely a word is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Score {
    /// The count of the n-gram that ends in it.
    Count(u64),
    /// Its log10 probability.
    Log10(f64),
}

/// A suggested word.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Prediction {
    /// The word's id in the model's vocabulary.
    pub id: u32,
    /// How likely it is.
    pub score: Score,
    /// The length of the n-gram that ends in it.
    pub order: usize,
}

/// Suggestions, best first.
pub type Predictions = SmallVec<[Prediction; 12]>;

impl Model {
    /// The likeliest words after `text`, best first.
    pub fn predict(&self, text: &str, query: Query<'_>) -> Predictions {
        let spell = |word| self.settings.tokenizer.spell(word);
        let mut excluded: Vec<u32> =
            query.exclude.iter().filter_map(|word| self.vocab.id(&spell(word))).collect();
        excluded.sort_unstable();
        let allowed = |id| {
            let hidden =
                if query.special { id == self.special.bos } else { self.special.all.contains(&id) };
            !hidden && excluded.binary_search(&id).is_err()
        };
        let sentence = self.current_sentence(text);
        let k = query.k.unwrap_or(if sentence.is_empty() { STARTERS } else { USUAL_K });
        let ids = self.vocab.with_prefix(&spell(query.prefix));
        self.choose(&self.followers(&sentence), ids, k, allowed)
    }

    /// The words of the sentence that `text` stops in: all, or at least a context's worth.
    ///
    /// Only the end of the text is read, so a long one costs no more than a short one.
    pub(super) fn current_sentence(&self, text: &str) -> Context {
        let wanted = (self.order() - 1).max(1);
        let (mut start, mut pieces) = (text.len(), wanted);
        loop {
            start = last_pieces(&text[..start], pieces);
            let (mut words, mut whole) = (Context::new(), start == 0);
            self.settings.tokenizer.scan(&text[start..], |token| match token {
                Token::Word(word) => words.push(self.id(word)),
                Token::Marker(_) => {}
                Token::End => (words, whole) = (Context::new(), true),
            });
            if whole || words.len() >= wanted {
                return words;
            }
            pieces *= 2;
        }
    }

    /// For each depth, the followers of the context of that length at the end of `sentence`.
    #[inline]
    pub(super) fn followers(&self, sentence: &[u32]) -> SmallVec<[Followers; 5]> {
        let longest = self.order() - 1;
        if sentence.len() < longest && (sentence.is_empty() || self.has_probabilities()) {
            let context: Context = [self.special.bos].iter().chain(sentence).copied().collect();
            return self.trie.followers_of_suffixes(&context);
        }
        self.trie.followers_of_suffixes(&sentence[sentence.len().saturating_sub(longest)..])
    }

    /// The best `k` of `followers` whose ids lie in `ids` and are `allowed`.
    #[inline]
    pub(super) fn choose(
        &self,
        followers: &[Followers],
        ids: Range<u32>,
        k: usize,
        allowed: impl Fn(u32) -> bool,
    ) -> Predictions {
        let (trie, mut chosen, mut backoff) = (&self.trie, Predictions::new(), 0.0);
        let log10 = |it: &Prediction| if let Score::Log10(log10) = it.score { log10 } else { 0.0 };
        for (depth, group) in followers.iter().enumerate() {
            let level = &trie.levels[depth];
            if self.has_probabilities() { &level.probs } else { &level.counts.plain }
                .prefetch(group.nodes.start);
            self.ranking.prefetch(depth, &group.nodes);
        }
        for (depth, group) in followers.iter().enumerate().rev() {
            let level = &trie.levels[depth];
            let prediction =
                |node, score| Prediction { id: trie.id(depth, node), score, order: depth + 1 };
            let is_chosen = |id| chosen.len() <= 16 && chosen.iter().any(|it| it.id == id);
            let is_new = |id| !is_chosen(id) && !trie.follows_longer(followers, depth, id);
            if self.has_probabilities() {
                // A word's probability comes from the longest context that lists it, so the best
                // overall are among the best new words of each order.
                let to_beat = chosen.get(k.wrapping_sub(1)).map(|it| log10(it) - backoff - 1e-5);
                let floor = to_beat.map_or(0, |it| log_merit((it as f32).min(-0.0)));
                let best = self.best_siblings(depth, &group.nodes, &ids, (k, floor), |id, _| {
                    allowed(id) && is_new(id)
                });
                for &node in &best {
                    chosen.push(prediction(
                        node,
                        Score::Log10(backoff + f64::from(level.prob(node))),
                    ));
                }
                chosen.sort_unstable_by(|a, b| log10(b).total_cmp(&log10(a)).then(a.id.cmp(&b.id)));
                chosen.truncate(k);
                backoff += f64::from(group.backoff);
            } else if chosen.len() < k {
                // All that follows a longer context has been chosen already.
                let is_new = |id| if chosen.len() <= 16 { !is_chosen(id) } else { is_new(id) };
                let accept = |id, node| {
                    allowed(id) && is_new(id) && (depth > 0 || level.counts.get(node) > 0)
                };
                let best =
                    self.best_siblings(depth, &group.nodes, &ids, (k - chosen.len(), 0), accept);
                for &node in &best {
                    chosen.push(prediction(node, Score::Count(level.counts.get(node))));
                }
            }
        }
        chosen
    }

    /// The best `siblings` whose ids lie in `ids` and that pass `accept(id, node)`. The `limits`
    /// are how many, and the lowest merit.
    #[inline]
    fn best_siblings(
        &self,
        depth: usize,
        siblings: &Range<usize>,
        ids: &Range<u32>,
        limits: (usize, u64),
        accept: impl Fn(u32, usize) -> bool,
    ) -> Best {
        if siblings.is_empty() {
            return Best::new();
        }
        let (trie, level) = (&self.trie, &self.trie.levels[depth]);
        let seek = |id| trie.seek(depth, siblings.clone(), id);
        let wanted = if ids.len() == self.vocab.len() {
            siblings.clone()
        } else {
            seek(ids.start)..seek(ids.end)
        };
        let accept = |node| accept(trie.id(depth, node), node);
        self.ranking.best(
            depth,
            [siblings.clone(), wanted],
            limits,
            |node| merit(level, node),
            accept,
        )
    }
}
