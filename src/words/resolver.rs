//! Turns text into the ids of a finished vocabulary.
//!
//! The words that the cache lacks are looked up together, so that their cache misses overlap.
//! Until then each has a stand-in: its place among them, counted from the end of the vocabulary.

use std::ops::Range;

use super::cache::{Cache, Key, MAX_ENTRIES, Numbering};
use crate::ngram::{Vocab, WordList};
use crate::text::{Gap, Splitter, Token, Tokenizer};

/// The id of the end of a sentence.
pub const END: u32 = u32::MAX - 1;
/// Where a miss costs no tokenizing, only a cache that stays near the processor saves time.
const FEW_ENTRIES: usize = 1 << 14;
/// A vocabulary of up to this many words stays near the processor, so it has no misses to overlap.
const FEW_WORDS: usize = 1 << 12;

/// One thread's means to read texts for one vocabulary.
pub struct Resolver<'a> {
    vocab: &'a Vocab,
    cache: Cache,
    /// The bytes still to come before words repeat enough to repay the cache.
    uncached: usize,
    /// The id of unknown words, if words are to be looked up one by one until then.
    at_once: Option<u32>,
    fresh: Fresh,
}

struct Fresh {
    /// The first stand-in.
    first: u32,
    words: WordList,
    /// The entries of the cache that hold stand-ins.
    entries: Vec<(Key, [u32; 2])>,
}

#[inline(always)]
fn number(token: Token<'_>, id: impl FnOnce(&str) -> u32) -> Option<u32> {
    match token {
        Token::Word(word) => Some(id(word)),
        Token::End => Some(END),
        Token::Marker(_) => None,
    }
}

/// Appends the `id` of each token of `text` that has one.
#[inline(always)]
fn number_all(
    tokenizer: Tokenizer,
    text: &str,
    ids: &mut Vec<u32>,
    mut id: impl FnMut(Token<'_>) -> Option<u32>,
) {
    tokenizer.scan(
        text,
        #[inline(always)]
        |token| {
            if let Some(id) = id(token) {
                ids.push(id);
            }
        },
    );
}

impl Numbering for Fresh {
    #[inline(always)]
    fn id(&mut self, token: Token<'_>) -> Option<u32> {
        number(token, |word| {
            self.words.push(word);
            self.first + self.words.len() as u32 - 1
        })
    }

    #[inline]
    fn cached(&mut self, key: Key, ids: [u32; 2]) {
        self.entries.push((key, ids));
    }
}

impl<'a> Resolver<'a> {
    pub fn new(vocab: &'a Vocab) -> Self {
        let (words, entries) = (WordList::with_capacity(200), Vec::new());
        Self {
            vocab,
            cache: Cache::default(),
            uncached: 8 << 10,
            at_once: None,
            fresh: Fresh { first: vocab.len() as u32, words, entries },
        }
    }

    /// The same, free to give any unknown word the id `unknown` and to forget its spelling.
    pub fn forgetting(self, unknown: u32) -> Self {
        Self { at_once: Some(unknown).filter(|_| self.vocab.len() <= FEW_WORDS), ..self }
    }

    /// Appends an id, a stand-in or [`END`] for each token of `text`.
    #[inline]
    pub fn add_text(&mut self, tokenizer: Tokenizer, text: &str, ids: &mut Vec<u32>) {
        self.uncached = self.uncached.saturating_sub(text.len());
        if self.uncached > 0 {
            return match self.at_once {
                Some(unknown) => number_all(
                    tokenizer,
                    text,
                    ids,
                    #[inline(always)]
                    |token| {
                        number(
                            token,
                            #[inline(always)]
                            |word| self.vocab.id(word).unwrap_or(unknown),
                        )
                    },
                ),
                None => number_all(tokenizer, text, ids, |token| self.fresh.id(token)),
            };
        }
        let is_verbatim = tokenizer.splitter == Splitter::Whitespace;
        self.cache.expect(text.len(), if is_verbatim { FEW_ENTRIES } else { MAX_ENTRIES });
        self.cache.translate(tokenizer, text, &mut self.fresh, ids);
    }

    /// An id or a stand-in for each of the `words` of `text`, exactly as it is spelled.
    pub fn add_words(&mut self, text: &str, words: &[Range<usize>]) -> Vec<u32> {
        let (mut ids, pieces) = (Vec::with_capacity(words.len() + 1), words.iter());
        let pieces = pieces.map(|word| (Gap::Space, word.clone()));
        let whole = |word: &str, emit: &mut dyn FnMut(Token<'_>)| emit(Token::Word(word));
        self.cache.expect(text.len(), MAX_ENTRIES.min(2 * self.vocab.len()));
        self.cache.translate_pieces::<true>(
            text,
            pieces,
            |_| None,
            whole,
            &mut self.fresh,
            &mut ids,
        );
        ids
    }

    /// The word of an id or a stand-in.
    pub fn word(&self, id: u32) -> &str {
        let fresh = id.checked_sub(self.fresh.first);
        fresh.map_or_else(|| self.vocab.word(id), |place| self.fresh.words.word(place as usize))
    }

    /// Replaces the stand-ins, all of which must be in `ids`. `unknown` gives the id of a word
    /// that the vocabulary lacks.
    pub fn resolve(&mut self, ids: &mut [u32], unknown: impl Fn(&str) -> u32) {
        let Fresh { first, words, entries } = &mut self.fresh;
        if words.is_empty() {
            return entries.clear();
        }
        let mut found = self.vocab.ids(words, u32::MAX);
        for (place, id) in found.iter_mut().enumerate().filter(|it| *it.1 == u32::MAX) {
            *id = unknown(words.word(place));
        }
        let count = found.len();
        found.push(0);
        let resolved = |id: u32| {
            let place = (id.wrapping_sub(*first) as usize).min(count);
            std::hint::select_unpredictable(place < count, found[place], id)
        };
        for id in ids {
            *id = resolved(*id);
        }
        for (key, ids) in entries.drain(..) {
            self.cache.store(key, ids.map(resolved));
        }
        words.clear();
    }
}
