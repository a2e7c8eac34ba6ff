//! Words and their ids.
//!
//! A [`Vocab`] numbers its words in code point order. Ties between ids are then ties between
//! words, the words with a prefix form a range, and the numbering depends on no count.

use std::hash::BuildHasher;
use std::ops::Range;

use bytes::Bytes;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use xxhash_rust::xxh3::xxh3_64;

use crate::Result;
use crate::io::{Container, Packed, Sections};

/// Numbers words in order of first appearance.
#[derive(Debug)]
pub struct Interner {
    text: String,
    /// Where each word starts, then where the last one ends.
    bounds: Vec<usize>,
    /// Each id, with enough of its word's hash to move it without reading the word.
    ids: HashTable<(u32, u32)>,
    hasher: foldhash::fast::RandomState,
}

impl Default for Interner {
    fn default() -> Self {
        let hasher = foldhash::fast::RandomState::default();
        Self { text: String::new(), bounds: vec![0], ids: HashTable::new(), hasher }
    }
}

impl Interner {
    /// The id of `word`, which is new if the word is.
    #[inline]
    pub fn intern(&mut self, word: &str) -> u32 {
        let Self { text, bounds, ids, hasher } = self;
        let (hash, widen) = (hasher.hash_one(word) as u32, |hash| u64::from(hash) * 0x1_0000_0001);
        let same = |&(id, other): &(u32, u32)| {
            hash == other
                && &text.as_bytes()[bounds[id as usize]..bounds[id as usize + 1]] == word.as_bytes()
        };
        match ids.entry(widen(hash), same, |entry| widen(entry.1)) {
            Entry::Occupied(entry) => entry.get().0,
            Entry::Vacant(entry) => {
                let id =
                    u32::try_from(bounds.len()).expect("fewer than 2^32 words fit in memory") - 1;
                entry.insert((id, hash));
                text.push_str(word);
                bounds.push(text.len());
                id
            }
        }
    }

    /// The number of words.
    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    /// Whether there are no words.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The word with this id.
    #[inline]
    pub fn word(&self, id: u32) -> &str {
        &self.text[self.bounds[id as usize]..self.bounds[id as usize + 1]]
    }

    /// Every id in the order of its word, each after a number that sorts as the word's start does.
    pub fn sorted(&self) -> Vec<(u64, u32)> {
        let start = |id| {
            let word = self.word(id).as_bytes();
            u64::from_be_bytes(std::array::from_fn(|at| word.get(at).copied().unwrap_or(0)))
        };
        let mut order: Vec<(u64, u32)> = (0..self.len() as u32).map(|id| (start(id), id)).collect();
        order.sort_unstable_by_key(|entry| entry.0);
        for run in order.chunk_by_mut(|a, b| a.0 == b.0) {
            run.sort_unstable_by_key(|entry| self.word(entry.1));
        }
        order
    }
}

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

    /// The UTF-8 bytes of the word with this id.
    #[inline]
    pub fn bytes(&self, id: u32) -> &[u8] {
        &self.text[self.bounds.span(id as usize, self.text.len())]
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

/// Every slot of a table, starting with the home of `hash`.
#[inline]
fn probes(hash: u64, slots: usize) -> impl Iterator<Item = usize> {
    let home = ((u128::from(hash) * slots as u128) >> 64) as usize;
    (home..home + slots).map(move |slot| if slot < slots { slot } else { slot - slots })
}

/// Equality, without the call and the loop that cost more than a short word does.
#[inline]
fn same_bytes(a: &[u8], b: &[u8]) -> bool {
    a.len() == b.len()
        && match a.len() {
            len @ 1..4 => (a[0] == b[0]) & (a[len / 2] == b[len / 2]) & (a[len - 1] == b[len - 1]),
            4..=8 => {
                (a.first_chunk::<4>() == b.first_chunk()) & (a.last_chunk::<4>() == b.last_chunk())
            }
            _ => a == b,
        }
}
