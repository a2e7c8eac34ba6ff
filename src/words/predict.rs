//! Next-word prediction.

use std::ops::Range;

use smallvec::SmallVec;

use super::Model;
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

/// A suggested word.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Prediction {
    /// The word's id in the model's vocabulary.
    pub id: u32,
    /// The count of the n-gram that ends in it.
    pub count: u64,
    /// The length of that n-gram.
    pub order: usize,
}

/// Suggestions, best first.
pub type Predictions = SmallVec<[Prediction; 8]>;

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
    pub(super) fn followers(&self, sentence: &[u32]) -> SmallVec<[Range<usize>; 8]> {
        let context = if sentence.is_empty() { &[self.special.bos] } else { sentence };
        self.trie.followers_of_suffixes(&context[context.len().saturating_sub(self.order() - 1)..])
    }

    /// The best `k` of `followers` whose ids lie in `ids` and are `allowed`.
    #[inline]
    pub(super) fn choose(
        &self,
        followers: &[Range<usize>],
        ids: Range<u32>,
        k: usize,
        allowed: impl Fn(u32) -> bool,
    ) -> Predictions {
        let (trie, mut chosen) = (&self.trie, Predictions::new());
        for (depth, siblings) in followers.iter().enumerate() {
            trie.levels[depth].counts.prefetch(siblings.start);
            self.ranking.prefetch(depth, siblings);
        }
        for (depth, siblings) in followers.iter().enumerate().rev().filter(|it| !it.1.is_empty()) {
            if chosen.len() == k {
                break;
            }
            let seek = |id| trie.seek(depth, siblings.clone(), id);
            let wanted = if ids.len() == self.vocab.len() {
                siblings.clone()
            } else {
                seek(ids.start)..seek(ids.end)
            };
            let count = |node| trie.levels[depth].counts.get(node);
            // Whatever follows a longer context has been offered, and also follows this one.
            let offered = |id| match followers.get(depth + 1) {
                _ if chosen.len() <= 8 => chosen.iter().any(|it| it.id == id),
                longer => {
                    longer.is_some_and(|it| trie.find_among(depth + 1, it.clone(), id).is_some())
                }
            };
            let accept = |node| {
                let id = trie.id(depth, node);
                allowed(id) && !offered(id) && (depth > 0 || count(node) > 0)
            };
            let best = self.ranking.best(
                depth,
                [siblings.clone(), wanted],
                k - chosen.len(),
                count,
                accept,
            );
            let prediction = |node| Prediction {
                id: trie.id(depth, node),
                count: count(node),
                order: depth + 1,
            };
            chosen.extend(best.into_iter().map(prediction));
        }
        chosen
    }
}
