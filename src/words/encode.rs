//! Turns chunks of text into ids, one thread's worth.

use std::mem::take;

use hashbrown::HashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::cache::{Cache, MAX_ENTRIES, Numbering};
use super::lexicon::footprint;
use crate::Result;
use crate::io::{Chunk, Packed};
use crate::ngram::{Interner, WordList};
use crate::parallel::Job;
use crate::text::{BOS, EOS, Token, Tokenizer, UNK, is_space, trim_start};

/// The id of a sentence boundary in every encoder.
pub const BOUNDARY: u32 = 0;
/// Bytes encoded between two looks at whether to stop.
const PART: usize = 1 << 20;
/// One forgotten word in this many is remembered.
const SAMPLING: usize = 64;

/// A tokenizer with a vocabulary of its own.
pub struct Encoder {
    tokenizer: Tokenizer,
    cache: Cache,
    /// The words met so far.
    words: Interner,
    /// How often each has occurred.
    counts: Vec<u64>,
    /// The hashes of some forgotten words, each with the footprint of those that it stands for.
    sample: HashMap<u64, usize>,
    /// How many literal `<s>` and `</s>` were dropped.
    pub markers: u64,
}

/// An encoder's words in code point order, each with its count and its id.
pub struct Sorted {
    pub words: WordList,
    pub counts: Packed,
    pub ids: Vec<u32>,
}

impl Encoder {
    pub fn new(tokenizer: Tokenizer) -> Self {
        let mut words = Interner::with_capacity(200);
        assert_eq!([EOS, BOS, UNK].map(|marker| words.intern(marker))[0], BOUNDARY);
        let (cache, counts, sample) = (Cache::default(), vec![0; 3], HashMap::new());
        Self { tokenizer, cache, words, counts, sample, markers: 0 }
    }

    /// The memory that its words will need.
    pub fn footprint(&self) -> usize {
        footprint(self.words.words().len(), self.words.words().text_len())
    }

    /// Forgets all but a sample of the words.
    pub fn forget(&mut self) {
        let Self { words, mut sample, .. } = std::mem::replace(self, Self::new(self.tokenizer));
        for word in words.words().iter() {
            // Long words are few but weigh much, so they all count.
            let every = if word.len() > 1 << 10 { 1 } else { SAMPLING };
            let hash = xxh3_64(word.as_bytes());
            if hash.is_multiple_of(every as u64) {
                sample.insert(hash, every * footprint(1, word.len()));
            }
        }
        self.sample = sample;
    }

    /// A generous estimate of the footprint of all words so far, forgotten or not.
    pub fn into_estimate(mut self) -> usize {
        self.forget();
        self.sample.values().sum::<usize>() / 4 * 5
    }

    /// Its words, by id.
    pub fn into_words(self) -> WordList {
        self.words.into_words()
    }

    /// Ends the encoder's work.
    pub fn into_sorted(self) -> Sorted {
        drop(self.cache);
        let (words, ids) = self.words.into_words().sorted();
        Sorted { words, counts: Packed::of(ids.iter().map(|&id| self.counts[id as usize])), ids }
    }

    /// The ids of a chunk, with no two boundaries in a row.
    pub fn encode(&mut self, chunk: &Chunk, job: &Job<'_>) -> Result<Vec<u32>> {
        let mut text = if chunk.first { trim_start(&chunk.text) } else { &chunk.text };
        let (mut ids, mut cache) = (Vec::with_capacity(text.len() / 4 + 2), take(&mut self.cache));
        cache.expect(text.len(), job.grain(MAX_ENTRIES));
        ids.extend(chunk.first.then_some(BOUNDARY));
        while !text.is_empty() {
            job.check()?;
            // A part ends where a gap begins, since only the last chunk of a text ends with one.
            let mut pairs = text.as_bytes().windows(2).enumerate().skip(PART);
            let gap = pairs.find(|(_, pair)| !is_space(pair[0]) && is_space(pair[1]));
            let part;
            (part, text) = text.split_at(gap.map_or(text.len(), |gap| gap.0 + 1));
            cache.translate(self.tokenizer, part, self, &mut ids);
        }
        self.cache = cache;
        self.tally(&mut ids);
        Ok(ids)
    }

    /// Counts the ids, and drops the boundaries of empty sentences.
    fn tally(&mut self, ids: &mut Vec<u32>) {
        self.counts.resize(self.words.words().len(), 0);
        let (mut kept, mut previous) = (0, u32::MAX);
        for at in 0..ids.len() {
            let id = ids[at];
            self.counts[id as usize] += 1;
            ids[kept] = id;
            kept += usize::from(id | previous != BOUNDARY);
            previous = id;
        }
        ids.truncate(kept);
    }
}

impl Numbering for Encoder {
    #[inline]
    fn id(&mut self, token: Token<'_>) -> Option<u32> {
        match token {
            Token::Word(word) => Some(self.words.intern(word)),
            Token::End => Some(BOUNDARY),
            Token::Marker(_) => {
                self.markers += 1;
                None
            }
        }
    }
}
