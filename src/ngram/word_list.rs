//! Many strings in one allocation.

use crate::hardware::append_bytes;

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
        let mut bounds = Vec::with_capacity(bytes / 4 + 4);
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

    /// Forgets the words.
    pub fn clear(&mut self) {
        self.text.clear();
        self.bounds.truncate(1);
    }
}
