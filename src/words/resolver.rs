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

/// One thread's means to read texts for one vocabulary.
pub struct Resolver<'a> {
    vocab: &'a Vocab,
    cache: Cache,
    /// The bytes still to come before words repeat enough to repay the cache.
    uncached: usize,
    fresh: Fresh,
}

struct Fresh {
    /// The first stand-in.
    first: u32,
    words: WordList,
    /// The entries of the cache that hold stand-ins.
    entries: Vec<(Key, [u32; 2])>,
}

impl Numbering for Fresh {
    #[inline]
    fn id(&mut self, token: Token<'_>) -> Option<u32> {
        match token {
            Token::Word(word) => {
                self.words.push(word);
                Some(self.first + self.words.len() as u32 - 1)
            }
            Token::End => Some(END),
            Token::Marker(_) => None,
        }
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
            fresh: Fresh { first: vocab.len() as u32, words, entries },
        }
    }

    /// Appends an id, a stand-in or [`END`] for each token of `text`.
    #[inline]
    pub fn add_text(&mut self, tokenizer: Tokenizer, text: &str, ids: &mut Vec<u32>) {
        self.uncached = self.uncached.saturating_sub(text.len());
        if self.uncached > 0 {
            return tokenizer.scan(
                text,
                #[inline(always)]
                |token| ids.extend(self.fresh.id(token)),
            );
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
        self.cache.expect(text.len(), MAX_ENTRIES);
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
