//! From texts to a model.

use super::{Corpus, Model, Texts};
use crate::Result;
use crate::error::choose;
use crate::ngram::{Counting, KneserNey, Vocab};
use crate::parallel::Job;
use crate::text::{BOS, EOS, Tokenizer, UNK};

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

/// Everything besides the text that decides what a model holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Settings {
    /// How text becomes words.
    pub tokenizer: Tokenizer,
    /// The order and the pruning thresholds.
    pub counting: Counting,
    /// How words are ranked and scored.
    pub smoothing: Smoothing,
    /// Words seen fewer times than this become `<unk>`.
    pub min_count: u64,
    /// Words beyond this many commonest become `<unk>`.
    pub max_words: Option<usize>,
}

impl Model {
    /// Trains a model. Also returns what the user should know about how it went.
    pub fn train(
        texts: Texts<'_>,
        settings: Settings,
        job: &Job<'_>,
    ) -> Result<(Self, Vec<String>)> {
        let Corpus { mut vocab, stream, mut notes } =
            Corpus::read(texts, settings.tokenizer, settings.min_count, settings.max_words, job)?;
        let protected =
            [BOS, EOS, UNK].map(|marker| vocab.id(marker).expect("markers are always kept"));
        let mut trie = if settings.smoothing == Smoothing::Backoff {
            settings.counting.count(stream, job)?
        } else {
            let rules = KneserNey {
                prune: settings.counting.prune(),
                bos: stream.bos,
                protected: &protected,
            };
            let smoothed = rules
                .smooth(Counting::new(settings.counting.order(), &[0])?.count(stream, job)?, job)?;
            let orders: Vec<String> = smoothed.fallbacks.iter().map(usize::to_string).collect();
            notes.extend((!orders.is_empty()).then(|| {
                format!(
                    "too few rare n-grams to estimate the discounts of order {}; \
                     using 0.5, 1 and 1.5",
                    orders.join(", ")
                )
            }));
            smoothed.trie
        };
        let threshold = settings.counting.prune()[0];
        if threshold > 0 {
            let keep = |&id: &usize| {
                trie.levels[0].counts.get(id) > threshold || protected.contains(&(id as u32))
            };
            let kept: Vec<usize> = (0..vocab.len()).filter(keep).collect();
            vocab = Vocab::new(kept.iter().map(|&id| vocab.word(id as u32)));
            trie = trie.renumbered(&kept, job)?;
        }
        Ok((Self::new(settings, vocab, trie, job)?, notes))
    }
}
