//! From texts to a model.

use super::model::Special;
use super::{Corpus, Model, Settings, Smoothing, Texts};
use crate::Result;
use crate::ngram::{KneserNey, Level, Trie, Vocab};
use crate::parallel::Job;

impl Model {
    /// Trains a model. Also returns what the user should know about how it went.
    pub fn train(
        texts: Texts<'_>,
        settings: Settings,
        job: &Job<'_>,
    ) -> Result<(Self, Vec<String>)> {
        let Corpus { vocab, stream, notes } =
            Corpus::read(texts, settings.tokenizer, settings.rare, job)?;
        let levels = settings.counted().count(stream, job)?;
        Self::estimate(settings, vocab, levels, notes, job)
    }

    /// Smooths and prunes `levels`, which were counted as [`Settings::counted`] says.
    pub(super) fn estimate(
        settings: Settings,
        mut vocab: Vocab,
        levels: Vec<Level>,
        mut notes: Vec<String>,
        job: &Job<'_>,
    ) -> Result<(Self, Vec<String>)> {
        let Special { bos, eos, unk, .. } = Special::of(&vocab);
        let protected = [bos, eos, unk];
        let mut trie = if settings.smoothing == Smoothing::Backoff {
            Trie::new(levels, job)?
        } else {
            let prune = settings.counting.prune();
            let smoothed = KneserNey { prune, bos, protected: &protected }.smooth(levels, job)?;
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
