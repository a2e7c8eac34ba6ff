//! Measures prediction on held-out text.

use std::ops::AddAssign;

use super::{Corpus, Model, Rare, Texts};
use crate::Result;
use crate::ngram::Source;
use crate::parallel::Job;
use crate::text::SPECIAL;

/// Suggestions on offer at a time.
const SHOWN: usize = 3;

/// Totals over every word of a held-out text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Evaluation {
    /// Words predicted.
    pub words: u64,
    /// Words that the model does not know.
    pub unknown: u64,
    /// Words that were the first suggestion.
    pub top1: u64,
    /// Words that were among the first three.
    pub top3: u64,
    /// Keys needed to type every word and the space after it.
    pub keys_unaided: u64,
    /// Keys needed when one key takes any of three suggestions, and adds the space.
    pub keys_aided: u64,
}

impl Evaluation {
    /// `words` as a share of all words.
    pub fn share(&self, words: u64) -> f64 {
        words as f64 / self.words as f64
    }

    /// The share of keystrokes that suggestions save.
    pub fn keystrokes_saved(&self) -> f64 {
        (self.keys_unaided - self.keys_aided) as f64 / self.keys_unaided.max(1) as f64
    }
}

impl AddAssign for Evaluation {
    fn add_assign(&mut self, other: Self) {
        self.words += other.words;
        self.unknown += other.unknown;
        self.top1 += other.top1;
        self.top3 += other.top3;
        self.keys_unaided += other.keys_unaided;
        self.keys_aided += other.keys_aided;
    }
}

impl Model {
    /// Predicts every word of `texts` from those before it. Also returns notes on the reading.
    pub fn evaluate(&self, texts: Texts<'_>, job: &Job<'_>) -> Result<(Evaluation, Vec<String>)> {
        let Corpus { vocab, stream, notes } =
            Corpus::read(texts, self.settings.tokenizer, Rare::default(), job)?;
        let own_ids: Vec<u32> = vocab.words().map(|word| self.id(word)).collect();
        job.stage("predicting", stream.places() as u64);
        let mut total = Evaluation::default();
        let parts = job.map(job.ranges(stream.places(), 1 << 12), |positions| {
            job.advance(positions.len() as u64);
            let (mut part, mut sentence) = (Evaluation::default(), Vec::new());
            let start = positions.start.saturating_sub(self.order());
            for (at, id) in (start..).zip(stream.read(start..positions.end)) {
                if id == stream.ids.eos {
                    sentence.clear();
                    continue;
                }
                if at >= positions.start {
                    part += self.type_word(&sentence, vocab.word(id), own_ids[id as usize]);
                }
                sentence.push(own_ids[id as usize]);
            }
            Ok(part)
        })?;
        for part in parts {
            total += part;
        }
        Ok((total, notes))
    }

    fn type_word(&self, sentence: &[u32], word: &str, id: u32) -> Evaluation {
        let unknown = id == self.special.unk;
        // A class stands for text of unknown length, which no suggestion would save.
        let keys = if SPECIAL.contains(&word) { 0 } else { word.chars().count() as u64 + 1 };
        let missed = Evaluation {
            words: 1,
            unknown: unknown.into(),
            keys_unaided: keys,
            keys_aided: keys,
            ..Evaluation::default()
        };
        if self.special.all.contains(&id) {
            return missed;
        }
        let followers = self.followers(sentence);
        for (typed, (end, _)) in (0..).zip(word.char_indices()) {
            let ids = self.vocab.with_prefix(&word[..end]);
            let shown = self.choose(&followers, ids, SHOWN, |id| !self.special.all.contains(&id));
            if let Some(place) = shown.iter().position(|prediction| prediction.id == id) {
                let (top1, top3) = ((typed == 0 && place == 0).into(), (typed == 0).into());
                return Evaluation { top1, top3, keys_aided: typed + 1, ..missed };
            }
        }
        missed
    }
}
