//! Cuts a text where its language changes.
//!
//! The Viterbi algorithm finds the best run of classes over the words, given a price for each
//! change. The price is the same for all classes, so a word only needs to remember where the best
//! run through it began.

use std::ops::Range;

use super::alphabet::LATIN;
use super::detector::{EXCLUDED, Group};
use super::model::CLIP;
use super::scan::{Scanner, Word};
use super::score::highest;
use super::{Detector, Language, excerpt, noise};
use crate::hardware::with_wide_vectors;
use crate::parallel::Job;
use crate::{Error, Result};

/// Words read between two looks at whether to stop.
const BATCH: usize = 1024;
/// The price of a change of language, in score units: after a stop or a line end, and elsewhere.
const CHANGE: [i16; 2] = [130, 220];
const STOPS: &str = "\n\r.!?:;\"“”„«»()|。！？।؟";

impl Detector {
    /// Consecutive ranges that cover a text, which may be overwritten, each in one language.
    pub fn spans(&self, text: &mut [u32], job: &Job<'_>) -> Result<Vec<(Range<usize>, Language)>> {
        if u32::try_from(text.len()).is_err() {
            return Err(Error::Argument("spans takes texts of fewer than 2^32 characters".into()));
        }
        let original = text.to_vec();
        let mut scanner = Scanner::new();
        let words = noise::words(text, &self.model.alphabet, &mut scanner);
        let mut cuts = vec![text.len()];
        for first in self.changes(text, words, job)? {
            // Opening quotes and the like belong to the word after them.
            let gap = words[first - 1].end as usize..words[first].start as usize;
            let space = original[gap.clone()].iter().rposition(|&code| code <= u32::from(' '));
            cuts.push(space.map_or(gap.end, |at| gap.start + at + 1));
        }
        let (mut spans, mut start): (Vec<(Range<usize>, Language)>, _) = (Vec::new(), 0);
        for end in cuts.into_iter().rev().filter(|&end| end > 0) {
            let parts: Vec<&[u32]> =
                excerpt(end - start).map(|part| &text[start..end][part]).collect();
            let language = self.detect(&mut parts.join(&u32::from(' ')));
            match spans.last_mut() {
                Some(last) if last.1 == language => last.0.end = end,
                _ => spans.push((start..end, language)),
            }
            start = end;
        }
        Ok(spans)
    }

    /// The words at which the language changes, last first.
    fn changes(&self, text: &[u32], words: &[Word], job: &Job<'_>) -> Result<Vec<usize>> {
        let (mut runs, mut firsts) = (Runs::new(self), Vec::with_capacity(words.len()));
        for (batch, some) in words.chunks(BATCH).enumerate() {
            job.check()?;
            with_wide_vectors(
                #[inline(always)]
                || {
                    for at in BATCH * batch..BATCH * batch + some.len() {
                        self.model.words.prefetch(words[(at + 4).min(words.len() - 1)].key);
                        let price = at.checked_sub(1).map_or(0, |before| {
                            price_of_change(
                                &text[words[before].end as usize..words[at].start as usize],
                            )
                        });
                        self.write_gains(text, words[at], &mut runs.gains);
                        firsts.push(runs.extend(at as u32, price) as usize);
                    }
                },
            );
        }
        let earlier = |&first: &usize| firsts.get(first.checked_sub(1)?).copied();
        Ok(std::iter::successors(firsts.last().copied(), earlier)
            .filter(|&first| first > 0)
            .collect())
    }

    /// Writes what a word counts for each class, the best of its own script having [`CLIP`].
    #[inline(always)]
    fn write_gains(&self, text: &[u32], word: Word, gains: &mut [i16]) {
        // Another script can absorb a word at a cost, which is small for borrowed Latin terms.
        let weight = self.weight_in_script(text, word).min(2.0);
        let cost = f32::from(CLIP) * weight * if word.script() == LATIN { 1.6 } else { 1.2 };
        gains.fill(CLIP - cost as i16);
        let Some(group) = self.group(word.script()) else { return };
        let mut scores = [0; 256];
        match self.listed(group, word.key) {
            Some(row) => row.add_to(&mut scores),
            None => _ = self.add_spelled(group, &text[word.span()], &mut scores, 0),
        }
        let lift = CLIP - highest(&scores[..group.width]);
        for (gain, score) in gains[group.classes.clone()].iter_mut().zip(scores) {
            *gain = score + lift;
        }
    }
}

fn price_of_change(gap: &[u32]) -> i16 {
    let is_stop = |&code: &u32| code != ' ' as u32 && STOPS.chars().any(|stop| code == stop as u32);
    CHANGE[usize::from(!gap.iter().any(is_stop))]
}

/// For each class, the best run that ends in it.
struct Runs {
    /// How far it lies from the best of all.
    scores: Vec<i16>,
    /// Its first word.
    firsts: Vec<u32>,
    /// The class's log prior, or [`EXCLUDED`].
    priors: Vec<i16>,
    /// What the next word counts for the class.
    gains: Vec<i16>,
}

impl Runs {
    fn new(detector: &Detector) -> Self {
        let len = detector.model.classes.len().next_multiple_of(32);
        let mut priors = vec![EXCLUDED; len];
        for Group { classes, start, .. } in &detector.groups {
            priors[classes.clone()].copy_from_slice(&start[..classes.len()]);
        }
        Self { scores: vec![EXCLUDED; len], firsts: vec![0; len], priors, gains: vec![0; len] }
    }

    /// Adds word `at`, before which a change has this `price`. Returns where the best run began.
    #[inline(always)]
    fn extend(&mut self, at: u32, price: i16) -> u32 {
        let Self { scores, firsts, priors, gains } = self;
        let (len, mut top) = (scores.len(), i16::MIN);
        let (firsts, priors, gains) = (&mut firsts[..len], &priors[..len], &gains[..len]);
        for class in 0..len {
            let entry = priors[class].saturating_sub(price);
            firsts[class] = if entry > scores[class] { at } else { firsts[class] };
            let score = scores[class].max(entry).saturating_add(gains[class]);
            scores[class] = if priors[class] == EXCLUDED { EXCLUDED } else { score };
            top = top.max(scores[class]);
        }
        let mut best = u32::MAX;
        for (class, score) in (0..).zip(scores) {
            best = best.min(if *score == top { class } else { u32::MAX });
            *score = score.saturating_sub(top);
        }
        firsts.get(best as usize).copied().unwrap_or(0)
    }
}
