//! Words and their ids.
//!
//! A [`Vocab`] numbers its words in code point order. Ties between ids are then ties between
//! words, the words with a prefix form a range, and the numbering depends on no count.

use std::hint::select_unpredictable;
use std::ops::Range;

use bytes::Bytes;
use xxhash_rust::xxh3::xxh3_64;

use super::WordList;
use crate::Result;
use crate::hardware::{append_bytes, ones, prefetch, same_bytes};
use crate::io::{Container, Packed, PackedBuilder, Sections};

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
        let (mut text, mut bounds, mut hashes) = (Vec::new(), PackedBuilder::default(), Vec::new());
        bounds.push(0);
        for word in words {
            append_bytes(&mut text, word.as_bytes());
            bounds.push(text.len() as u64);
            hashes.push(xxh3_64(word.as_bytes()));
        }
        let mut index = vec![0; 2 * hashes.len() + 1];
        for (id, &hash) in hashes.iter().enumerate() {
            prefetch(&index, hashes.get(id + 16).map_or(0, |&hash| home(hash, index.len())));
            let free = probes(hash, index.len()).find(|&slot| index[slot] == 0);
            index[free.expect("half the slots are free")] = (id as u64 + 1) << 8 | hash & 0xFF;
        }
        drop(hashes);
        Self { text: text.into(), bounds: bounds.finish(), index: Packed::of(index.into_iter()) }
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

    /// Starts loading the word at `span`.
    #[inline]
    pub fn prefetch(&self, span: &Range<usize>) {
        prefetch(&self.text, span.start);
        prefetch(&self.text, span.start + 31);
    }

    /// Appends the word at `span` to `text`. A copy of fixed size is quicker than an exact one.
    #[inline]
    pub fn append(&self, span: Range<usize>, text: &mut Vec<u8>) {
        let end = text.len() + span.len();
        match self.text[span.start..].first_chunk::<32>() {
            Some(bytes) if span.len() <= 32 => text.extend_from_slice(bytes),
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

    /// All words in order.
    pub fn words(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        (0..self.len() as u32).map(|id| self.word(id))
    }

    /// The id of `word`.
    #[inline(always)]
    pub fn id(&self, word: &str) -> Option<u32> {
        self.id_foreseen(word, |_| ())
    }

    /// The same, but `foresee` gets the likely id while its spelling is still being fetched.
    #[inline(always)]
    pub fn id_foreseen(&self, word: &str, foresee: impl Fn(u32)) -> Option<u32> {
        self.probe(word.as_bytes(), xxh3_64(word.as_bytes()), foresee)
    }

    #[inline(always)]
    fn probe(&self, word: &[u8], hash: u64, foresee: impl Fn(u32)) -> Option<u32> {
        for slot in probes(hash, self.index.len()) {
            let entry = self.index.get(slot);
            let id = (entry >> 8).checked_sub(1).filter(|&id| id < self.len() as u64)? as u32;
            if entry & 0xFF == hash & 0xFF {
                let spelling = self.bytes(id);
                prefetch(spelling, 0);
                foresee(id);
                if same_bytes(spelling, word) {
                    return Some(id);
                }
            }
        }
        None
    }

    /// The id of each of `words`, or `unknown`. Their cache misses overlap.
    pub fn ids(&self, words: &WordList, unknown: u32) -> Vec<u32> {
        const BATCH: usize = 64;
        let (index, bounds, slots) =
            (self.index.view().in_bursts(), self.bounds.view().in_bursts(), self.index.len());
        let (mut ids, last) = (vec![0; words.len()], self.len() as u64 - 1);
        for (start, ids) in (0..).step_by(BATCH).zip(ids.chunks_mut(BATCH)) {
            let (mut hashes, mut spans) = ([0; BATCH], [const { 0..0 }; BATCH]);
            let hashes = &mut hashes[..ids.len()];
            for (place, hash) in (start..).zip(&mut *hashes) {
                *hash = xxh3_64(words.bytes(place));
                index.prefetch(home(*hash, slots));
            }
            // A word is nearly always in its home slot or one of the next two. A free one among
            // them, before any that may be its own, shows that it is unknown.
            let mut absent = 0_u64;
            for (at, (id, &hash)) in ids.iter_mut().zip(&*hashes).enumerate() {
                let slot = home(hash, slots);
                let (a, b, c) = (index.get(slot), index.get(slot + 1), index.get(slot + 2));
                let either =
                    |a: u64, b| select_unpredictable((a as u8 == hash as u8) | (a == 0), a, b);
                let entry = either(a, either(b, c));
                absent |= u64::from((entry == 0) & (slot + 2 < slots)) << at;
                *id = (entry >> 8).wrapping_sub(1).min(last) as u32;
                bounds.prefetch(*id as usize);
            }
            for (&id, span) in ids.iter().zip(&mut spans) {
                *span = bounds.span(id as usize, self.text.len());
                prefetch(&self.text, span.start);
            }
            for at in ones(!absent & u64::MAX >> (BATCH - ids.len())) {
                let word = words.bytes(start + at);
                if !same_bytes(&self.text[spans[at].clone()], word) {
                    ids[at] = self.probe(word, hashes[at], |_| ()).unwrap_or(unknown);
                }
            }
            ones(absent).for_each(|at| ids[at] = unknown);
        }
        ids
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
