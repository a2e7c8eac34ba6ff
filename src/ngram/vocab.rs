//! Words and their ids.
//!
//! A [`Vocab`] numbers its words in code point order. Ties between ids are then ties between
//! words, the words with a prefix form a range, and the numbering depends on no count.

use std::hint::select_unpredictable;
use std::ops::Range;

use bytes::Bytes;
use xxhash_rust::xxh3::xxh3_64;

use crate::Result;
use crate::hardware::{prefetch, same_bytes};
use crate::io::{Container, Packed, Sections};

/// An immutable, sorted list of words with a hash index.
#[derive(Clone, Debug)]
pub struct Vocab {
    text: Bytes,
    /// Where each word starts, then where the last one ends.
    bounds: Packed,
    /// Linear probing. A slot is 0, or an id plus one above eight bits of the word's hash.
    index: Packed,
}

impl Vocab {
    /// Takes distinct words in code point order.
    pub fn new<'a>(words: impl Iterator<Item = &'a str>) -> Self {
        let (mut text, mut bounds, mut hashes) = (String::new(), vec![0], Vec::new());
        for word in words {
            text.push_str(word);
            bounds.push(text.len() as u64);
            hashes.push(xxh3_64(word.as_bytes()));
        }
        let mut index = vec![0; 2 * hashes.len() + 1];
        for (id, hash) in (0_u64..).zip(hashes) {
            let free = probes(hash, index.len()).find(|&slot| index[slot] == 0);
            index[free.expect("half the slots are free")] = (id + 1) << 8 | hash & 0xFF;
        }
        let [bounds, index] = [bounds, index].map(|values| Packed::of(values.iter().copied()));
        Self { text: text.into(), bounds, index }
    }

    /// Reads the vocabulary of a model file.
    pub fn read(file: &Container) -> Result<Self> {
        let bounds = file.packed("vocab.bounds", None)?;
        let index = file.packed("vocab.index", Some((2 * bounds.len()).wrapping_sub(1)))?;
        Ok(Self { text: file.section("vocab.text")?, bounds, index })
    }

    /// Adds the vocabulary to a model file.
    pub fn write(&self, sections: &mut Sections) {
        sections.add("vocab.text", self.text.clone());
        sections.add("vocab.bounds", self.bounds.bytes());
        sections.add("vocab.index", self.index.bytes());
    }

    /// The number of words.
    #[inline]
    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    /// Whether there are no words.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Where the word with this id lies in the vocabulary's text.
    #[inline]
    pub fn span(&self, id: u32) -> Range<usize> {
        self.bounds.span(id as usize, self.text.len())
    }

    /// Appends the word at `span` to `text`. A copy of fixed size is quicker than an exact one.
    #[inline]
    pub fn append(&self, span: Range<usize>, text: &mut Vec<u8>) {
        let end = text.len() + span.len();
        match self.text[span.start..].first_chunk::<16>() {
            Some(bytes) if span.len() <= 16 => text.extend_from_slice(bytes),
            _ => text.extend_from_slice(&self.text[span]),
        }
        text.truncate(end);
    }

    /// The UTF-8 bytes of the word with this id.
    #[inline]
    pub fn bytes(&self, id: u32) -> &[u8] {
        &self.text[self.span(id)]
    }

    /// The word with this id.
    #[inline]
    pub fn word(&self, id: u32) -> &str {
        str::from_utf8(self.bytes(id)).unwrap_or("\u{FFFD}")
    }

    /// The id of `word`.
    #[inline]
    pub fn id(&self, word: &str) -> Option<u32> {
        let hash = xxh3_64(word.as_bytes());
        for slot in probes(hash, self.index.len()) {
            let entry = self.index.get(slot);
            let id = (entry >> 8).checked_sub(1).filter(|&id| id < self.len() as u64)? as u32;
            if entry & 0xFF == hash & 0xFF && same_bytes(self.bytes(id), word.as_bytes()) {
                return Some(id);
            }
        }
        None
    }

    /// The ids of the words that begin with `prefix`.
    #[inline]
    pub fn with_prefix(&self, prefix: &str) -> Range<u32> {
        let (prefix, len) = (prefix.as_bytes(), self.len() as u32);
        if prefix.is_empty() {
            return 0..len;
        }
        let start = self.partition(0..len, |word| word < prefix);
        start..self.partition(start..len, |word| word.starts_with(prefix))
    }

    /// The first id in `ids` whose word fails `test`, given that no later one passes.
    fn partition(&self, mut ids: Range<u32>, test: impl Fn(&[u8]) -> bool) -> u32 {
        while !ids.is_empty() {
            let middle = ids.start.midpoint(ids.end);
            ids = if test(self.bytes(middle)) { middle + 1..ids.end } else { ids.start..middle };
        }
        ids.start
    }
}

#[inline]
fn home(hash: u64, slots: usize) -> usize {
    ((u128::from(hash) * slots as u128) >> 64) as usize
}

/// Every slot of a table, starting with the home of `hash`.
#[inline]
fn probes(hash: u64, slots: usize) -> impl Iterator<Item = usize> {
    let home = home(hash, slots);
    (home..home + slots).map(move |slot| if slot < slots { slot } else { slot - slots })
}

/// Words waiting to be looked up together, so that their cache misses overlap.
#[derive(Debug, Default)]
pub struct Pending {
    text: String,
    /// Each word's place in `text`, and its hash.
    words: Vec<(Range<usize>, u64)>,
}

impl Pending {
    /// Room for about `bytes` of text.
    pub fn with_capacity(bytes: usize) -> Self {
        Self { text: String::with_capacity(bytes + 8), words: Vec::with_capacity(bytes / 4 + 2) }
    }

    /// Adds a word.
    #[inline(always)]
    pub fn push(&mut self, word: &str) {
        let start = self.text.len();
        self.text.push_str(word);
        self.words.push((start..self.text.len(), xxh3_64(word.as_bytes())));
    }

    /// The number of words.
    pub fn len(&self) -> usize {
        self.words.len()
    }

    /// Whether there are no words.
    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    /// The word at `place`.
    pub fn word(&self, place: usize) -> &str {
        &self.text[self.words[place].0.clone()]
    }

    /// Forgets the words.
    pub fn clear(&mut self) {
        self.text.clear();
        self.words.clear();
    }

    /// The id of each word in `vocab`, or `unknown`.
    pub fn ids(&self, vocab: &Vocab, unknown: u32) -> Vec<u32> {
        let (mut ids, slots) = (Vec::with_capacity(self.len()), vocab.index.len());
        for words in self.words.chunks(48) {
            let start = ids.len();
            for (_, hash) in words {
                vocab.index.prefetch(home(*hash, slots));
            }
            // A word is nearly always in its home slot or one of the next two.
            ids.extend(words.iter().map(|(_, hash)| {
                let [a, b, c] = [0, 1, 2].map(|step| vocab.index.get(home(*hash, slots) + step));
                let either = |a: u64, b| select_unpredictable(a as u8 == *hash as u8, a, b);
                let id = (either(a, either(b, c)) >> 8).wrapping_sub(1);
                vocab.bounds.prefetch(id as usize);
                id.min(vocab.len() as u64 - 1) as u32
            }));
            for &id in &ids[start..] {
                prefetch(&vocab.text, vocab.bounds.get(id as usize) as usize);
            }
            for (id, (span, _)) in ids[start..].iter_mut().zip(words) {
                if !same_bytes(vocab.bytes(*id), &self.text.as_bytes()[span.clone()]) {
                    *id = vocab.id(&self.text[span.clone()]).unwrap_or(unknown);
                }
            }
        }
        ids
    }
}
