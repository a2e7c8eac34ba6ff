//! From texts to a model.

use super::{Corpus, Model, Texts};
use crate::Result;
use crate::error::choose;
use crate::ngram::{Counting, Vocab};
use crate::parallel::Job;
use crate::text::{BOS, EOS, Tokenizer, UNK};

/// How a model ranks and scores words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Smoothing {
    /// By raw count, the longest context first.
    Backoff,
}

impl Smoothing {
    /// Every smoothing by name. Model files store a position in this list.
    pub const ALL: [(&str, Self); 1] = [("backoff", Self::Backoff)];

    /// The smoothing that users call `name`.
    pub fn named(name: &str) -> Result<Self> {
        choose("smoothing", name, &Self::ALL)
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
        let Corpus { mut vocab, stream, notes } =
            Corpus::read(texts, settings.tokenizer, settings.min_count, settings.max_words, job)?;
        let mut trie = settings.counting.count(stream, job)?;
        let threshold = settings.counting.prune()[0];
        if threshold > 0 {
            let is_marker = |id| [BOS, EOS, UNK].contains(&vocab.word(id as u32));
            let keep = |&id: &usize| trie.levels[0].counts.get(id) > threshold || is_marker(id);
            let kept: Vec<usize> = (0..vocab.len()).filter(keep).collect();
            vocab = Vocab::new(kept.iter().map(|&id| vocab.word(id as u32)));
            trie = trie.renumbered(&kept, job)?;
        }
        Ok((Self::new(settings, vocab, trie, job)?, notes))
    }
}
