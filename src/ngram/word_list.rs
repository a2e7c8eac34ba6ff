//! Many strings in one allocation.

use crate::hardware::{append_bytes, padded, prefetch};

/// Words end to end, in the order in which they were added.
#[derive(Clone, Debug)]
pub struct WordList {
    text: Vec<u8>,
    /// Where each word starts, then where the last one ends.
    bounds: Vec<usize>,
}

impl Default for WordList {
    fn default() -> Self {
        Self::with_capacity(0)
    }
}

impl WordList {
    /// Room for about `bytes` of text.
    pub fn with_capacity(bytes: usize) -> Self {
        Self::with_room(bytes, bytes / 4)
    }

    /// Room for so many `bytes`, in so many `words`.
    pub fn with_room(bytes: usize, words: usize) -> Self {
        let mut bounds = Vec::with_capacity(words + 4);
        bounds.push(0);
        Self { text: Vec::with_capacity(bytes + 24), bounds }
    }

    /// Adds a word.
    #[inline(always)]
    pub fn push(&mut self, word: &str) {
        append_bytes(&mut self.text, word.as_bytes());
        self.bounds.push(self.text.len());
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

    /// The length of all words together, in bytes.
    pub fn text_len(&self) -> usize {
        self.text.len()
    }

    /// The UTF-8 bytes of the word at `place`.
    #[inline(always)]
    pub fn bytes(&self, place: usize) -> &[u8] {
        &self.text[self.bounds[place]..self.bounds[place + 1]]
    }

    /// The word at `place`.
    #[inline]
    pub fn word(&self, place: usize) -> &str {
        // SAFETY: these are the bytes of one `str` that `push` was given.
        unsafe { str::from_utf8_unchecked(self.bytes(place)) }
    }

    /// All words in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        (0..self.len()).map(|place| self.word(place))
    }

    /// The words in code point order, and the place that each had.
    pub fn sorted(self) -> (Self, Vec<u32>) {
        let mut order: Vec<(u64, u32)> = (0..self.len() as u32).map(|place| (0, place)).collect();
        self.sort(&mut order, 0);
        let places: Vec<u32> = order.iter().map(|entry| entry.1).collect();
        drop(order);
        let mut sorted = Self::default();
        sorted.text.reserve(self.text.len() + 16);
        sorted.bounds.reserve(self.len());
        for (at, &place) in places.iter().enumerate() {
            let ahead = |steps: usize| places.get(at + steps).map_or(0, |&place| place as usize);
            prefetch(&self.bounds, ahead(16));
            prefetch(&self.text, self.bounds[ahead(8)]);
            sorted.push(self.word(place as usize));
        }
        (sorted, places)
    }

    /// Sorts words that agree before `offset`, eight bytes at a time.
    fn sort(&self, order: &mut [(u64, u32)], offset: usize) {
        if offset >= 64 {
            return order.sort_unstable_by_key(|entry| self.bytes(entry.1 as usize));
        }
        for (key, place) in &mut *order {
            let rest = self.bytes(*place as usize).get(offset..).unwrap_or_default();
            *key = u64::from_be_bytes(padded(rest, 0));
        }
        order.sort_unstable_by_key(|entry| entry.0);
        for ties in order.chunk_by_mut(|a, b| a.0 == b.0).filter(|ties| ties.len() > 1) {
            self.sort(ties, offset + 8);
        }
    }

    /// Forgets the words.
    pub fn clear(&mut self) {
        self.text.clear();
        self.bounds.truncate(1);
    }
}
