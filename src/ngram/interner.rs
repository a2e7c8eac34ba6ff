//! A vocabulary that is still growing.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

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
