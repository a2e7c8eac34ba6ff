//! Everything besides the text that decides what a word model holds.

use crate::error::choose;
use crate::io::Packed;
use crate::ngram::Counting;
use crate::text::{Splitter, Tokenizer};
use crate::{Error, Result};

/// How a model ranks and scores words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Smoothing {
    /// By raw count, the longest context first.
    Backoff,
    /// By interpolated modified Kneser-Ney probabilities.
    KneserNey,
    /// By the probabilities of an ARPA file, however they were made.
    Arpa,
}

impl Smoothing {
    /// Every smoothing by name. Model files store a position in this list.
    pub const ALL: [(&str, Self); 3] =
        [("backoff", Self::Backoff), ("kneser-ney", Self::KneserNey), ("arpa", Self::Arpa)];

    /// The smoothing that users call `name`, among those that training can do.
    pub fn named(name: &str) -> Result<Self> {
        choose("smoothing", name, &Self::ALL[..2])
    }

    /// What users call this smoothing.
    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].0
    }
}

/// Which words become `<unk>`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rare {
    /// Those seen fewer times than this.
    pub min_count: u64,
    /// Those beyond this many commonest.
    pub max_words: Option<usize>,
}

impl Default for Rare {
    fn default() -> Self {
        Self { min_count: 1, max_words: None }
    }
}

impl Rare {
    /// The words seen under `min_count` times, and those beyond the `max_words` commonest.
    pub fn new(min_count: u64, max_words: Option<usize>) -> Result<Self> {
        if max_words == Some(0) {
            return Err(Error::Argument("the vocabulary size must be at least 1".into()));
        }
        Ok(Self { min_count: min_count.max(1), max_words })
    }

    /// Whether any word can be rare.
    pub(super) fn is_any(self) -> bool {
        self != Self::default()
    }
}

/// How a model is made.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Settings {
    /// How text becomes words.
    pub tokenizer: Tokenizer,
    /// The order and the pruning thresholds.
    pub counting: Counting,
    /// How words are ranked and scored.
    pub smoothing: Smoothing,
    /// Which words become `<unk>`.
    pub rare: Rare,
}

impl Settings {
    /// What counting keeps. Kneser-Ney needs everything, and prunes afterwards.
    pub(super) fn counted(&self) -> Counting {
        match self.smoothing {
            Smoothing::Backoff => self.counting.clone(),
            _ => self.counting.unpruned(),
        }
    }

    /// The settings as a model file stores them.
    pub fn encode(&self) -> Packed {
        let Self { tokenizer, counting, smoothing, rare } = self;
        let fixed = [
            tokenizer.splitter as u64,
            tokenizer.paragraphs.into(),
            *smoothing as u64,
            rare.min_count,
            rare.max_words.unwrap_or(0) as u64,
        ];
        Packed::of([&fixed, counting.prune()].concat().into_iter())
    }

    /// The reverse, unless the numbers are not settings.
    pub fn decode(numbers: &Packed) -> Option<Self> {
        let numbers: Vec<u64> = numbers.iter().collect();
        let (&[splitter, paragraphs, smoothing, min_count, max_words], prune) =
            numbers.split_first_chunk()?;
        Some(Self {
            tokenizer: Tokenizer {
                splitter: Splitter::ALL.get(splitter as usize)?.1,
                paragraphs: paragraphs != 0,
            },
            counting: Counting::new(prune.len(), prune).ok()?,
            smoothing: Smoothing::ALL.get(smoothing as usize)?.1,
            rare: Rare::new(min_count, (max_words > 0).then_some(max_words as usize)).ok()?,
        })
    }
}
