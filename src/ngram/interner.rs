//! A vocabulary that is still growing.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

use super::WordList;
use crate::hardware::same_bytes;

/// Numbers words in order of first appearance.
#[derive(Debug, Default)]
pub struct Interner {
    words: WordList,
    /// Each id, with enough of its word's hash to move it without reading the word.
    ids: HashTable<(u32, u32)>,
    hasher: foldhash::fast::RandomState,
}

impl Interner {
    /// Room for so many `words`.
    pub fn with_capacity(words: usize) -> Self {
        let ids = HashTable::with_capacity(words);
        Self { words: WordList::with_capacity(8 * words), ids, ..Self::default() }
    }

    /// The id of `word`, which is new if the word is.
    #[inline]
    pub fn intern(&mut self, word: &str) -> u32 {
        let Self { words, ids, hasher } = self;
        let (hash, widen) = (hasher.hash_one(word) as u32, |hash| u64::from(hash) * 0x1_0000_0001);
        let same = |&(id, other): &(u32, u32)| {
            hash == other && same_bytes(words.bytes(id as usize), word.as_bytes())
        };
        match ids.entry(widen(hash), same, |entry| widen(entry.1)) {
            Entry::Occupied(entry) => entry.get().0,
            Entry::Vacant(entry) => {
                let id = u32::try_from(words.len() + 1).expect("fewer than 2^32 words fit") - 1;
                entry.insert((id, hash));
                words.push(word);
                id
            }
        }
    }

    /// The words, by id.
    pub fn words(&self) -> &WordList {
        &self.words
    }

    /// The same, without the means to add more.
    pub fn into_words(self) -> WordList {
        self.words
    }
}
