//! A table of character bigram counts.

use super::START;
use super::count::Counter;
use crate::hardware::ones;
use crate::text::compose;

/// Two characters in a row.
pub type Bigram = [char; 2];

/// How often each bigram occurs in a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Table {
    /// Sorted by bigram, each with a positive count.
    counts: Vec<(Bigram, u64)>,
    /// Sorted by character: how often anything follows it.
    contexts: Vec<(char, u64)>,
    total: u64,
}

impl Table {
    /// Takes distinct bigrams with positive counts.
    pub(super) fn from_counts(mut counts: Vec<(Bigram, u64)>) -> Self {
        counts.sort_unstable_by_key(|entry| rank(entry.0));
        let rows = counts.chunk_by(|a, b| a.0[0] == b.0[0]);
        let contexts: Vec<(char, u64)> =
            rows.map(|row| (row[0].0[0], row.iter().map(|entry| entry.1).sum())).collect();
        Self { total: contexts.iter().map(|context| context.1).sum(), counts, contexts }
    }

    /// Counts the bigrams of `text`, whose first character follows a space.
    pub fn from_text(text: &str) -> Self {
        let mut counter = Counter::new();
        counter.add(text);
        counter.finish()
    }

    /// The bigram that `text` spells, if it is two characters, composed or not.
    pub fn bigram(text: &str) -> Option<Bigram> {
        let pair = |text: &str| text.chars().collect::<Vec<_>>().try_into().ok();
        pair(&compose(text)).or_else(|| pair(text))
    }

    /// Every bigram with its count, in code point order.
    pub fn counts(&self) -> &[(Bigram, u64)] {
        &self.counts
    }

    /// Every bigram with its count, commonest first.
    pub fn most_common(&self) -> Vec<(Bigram, u64)> {
        let mut counts = self.counts.clone();
        counts.sort_by_key(|entry| std::cmp::Reverse(entry.1));
        counts
    }

    /// The number of bigrams counted.
    pub fn total(&self) -> u64 {
        self.total
    }

    /// How often `bigram` occurs.
    pub fn count(&self, bigram: Bigram) -> u64 {
        self.counts
            .binary_search_by_key(&rank(bigram), |entry| rank(entry.0))
            .map_or(0, |at| self.counts[at].1)
    }

    /// How often `first` is followed by anything.
    pub fn context_count(&self, first: char) -> u64 {
        self.contexts
            .binary_search_by_key(&first, |entry| entry.0)
            .map_or(0, |at| self.contexts[at].1)
    }

    /// The bigrams that begin with `first`.
    pub(super) fn row(&self, first: char) -> &[(Bigram, u64)] {
        let rest = &self.counts[self.counts.partition_point(|entry| entry.0[0] < first)..];
        &rest[..rest.partition_point(|entry| entry.0[0] == first)]
    }

    /// The characters of the text, and the space before it.
    pub fn alphabet(&self) -> Vec<char> {
        let firsts = self.contexts.iter().map(|context| context.0).chain([START]);
        distinct(firsts.chain(self.counts.iter().map(|it| it.0[1])))
    }

    /// The bigrams of `other` that this table lacks.
    pub(super) fn missing(&self, other: &Self) -> impl Iterator<Item = Bigram> {
        let mut own = self.counts.iter().map(|entry| entry.0).peekable();
        other.counts.iter().map(|entry| entry.0).filter(move |&bigram| {
            while own.next_if(|&own| rank(own) < rank(bigram)).is_some() {}
            own.peek() != Some(&bigram)
        })
    }

    /// The distinct bigrams of `text` that the table lacks, in order of appearance.
    pub fn unseen(&self, text: &str) -> Vec<Bigram> {
        let (mut previous, mut met) = (START, hashbrown::HashSet::new());
        let bigrams = |c| [std::mem::replace(&mut previous, c), c];
        compose(text)
            .chars()
            .map(bigrams)
            .filter(|&b| met.insert(b) && self.count(b) == 0)
            .collect()
    }
}

/// Each of `characters` once, in order.
pub(super) fn distinct(characters: impl Iterator<Item = char>) -> Vec<char> {
    let mut bits = Vec::<u64>::new();
    characters.map(|c| c as usize).for_each(|code| {
        if bits.len() <= code / 64 {
            bits.resize(code / 64 + 1, 0);
        }
        bits[code / 64] |= 1 << (code % 64);
    });
    let codes =
        bits.into_iter().enumerate().flat_map(|(at, it)| ones(it).map(move |bit| 64 * at + bit));
    codes.filter_map(|code| char::from_u32(code as u32)).collect()
}

/// A number that sorts as the bigram does, in one comparison.
fn rank([first, second]: Bigram) -> u64 {
    u64::from(first) << 32 | u64::from(second)
}
