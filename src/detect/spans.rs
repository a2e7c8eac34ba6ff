//! Cuts a text where its language changes.
//!
//! The Viterbi algorithm finds the best run of classes over the words, given a price for each
//! change. The price is the same for all classes, so a word only needs to remember where the best
//! run through it began.

use std::ops::Range;

use super::alphabet::{LATIN, Word};
use super::detector::{EXCLUDED, Group};
use super::model::CLIP;
use super::{Detector, Language, excerpt, noise};
use crate::parallel::Job;
use crate::{Error, Result};

/// The price of a change of language, in score units: after a stop or a line end, and elsewhere.
const CHANGE: [i64; 2] = [130, 220];
const STOPS: &str = "\n\r.!?:;\"“”„«»()|。！？।؟";

impl Detector {
    /// Consecutive ranges that cover a text, which may be overwritten, each in one language.
    pub fn spans(&self, text: &mut [u32], job: &Job<'_>) -> Result<Vec<(Range<usize>, Language)>> {
        if u32::try_from(text.len()).is_err() {
            return Err(Error::Argument("spans takes texts of fewer than 2^32 characters".into()));
        }
        let original = text.to_vec();
        let mut room = Vec::new();
        let words = noise::words(text, &self.model.alphabet, &mut room);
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
        // For each class: the best total of a run that ends in it, and that run's first word.
        let mut runs = vec![(i64::MIN / 2, 0); self.model.classes.len()];
        let mut best = (0, 0);
        let mut firsts = Vec::with_capacity(words.len());
        for (at, &word) in words.iter().enumerate() {
            if at % 1024 == 0 {
                job.check()?;
            }
            let gap = &text
                [at.checked_sub(1).map_or(0, |at| words[at].end as usize)..word.start as usize];
            let after_stop = gap.iter().any(|&code| {
                code != u32::from(' ') && STOPS.chars().any(|stop| code == u32::from(stop))
            });
            let entry = best.0 - if at == 0 { 0 } else { CHANGE[usize::from(!after_stop)] };
            let own = self.group(word.script());
            let scores = own.map_or([0; 256], |group| self.word_scores(group, text, word));
            // Another script can absorb a word at a cost, which is small for borrowed Latin terms.
            let weight = self.weight_in_script(text, word).min(2.0);
            let absorbed = i64::from(CLIP)
                - (f32::from(CLIP) * weight * if word.script() == LATIN { 1.6 } else { 1.2 })
                    as i64;
            best = (i64::MIN, 0);
            for group in &self.groups {
                for (class, run) in runs[group.classes.clone()].iter_mut().enumerate() {
                    if group.start[class] != EXCLUDED {
                        let entry = entry + i64::from(group.start[class]);
                        *run = if entry > run.0 { (entry, at) } else { *run };
                        run.0 += if group.script == word.script() {
                            scores[class].into()
                        } else {
                            absorbed
                        };
                        best = if run.0 > best.0 { *run } else { best };
                    }
                }
            }
            firsts.push(best.1);
        }
        let earlier = |&first: &usize| firsts.get(first.checked_sub(1)?).copied();
        Ok(std::iter::successors(firsts.last().copied(), earlier)
            .filter(|&first| first > 0)
            .collect())
    }

    /// What a word counts for each class of its group, the best having [`CLIP`].
    fn word_scores(&self, group: &Group, text: &[u32], word: Word) -> [i16; 256] {
        let mut scores = [0; 256];
        match self.listed(group, word.key) {
            Some(row) => row.add_to(&mut scores),
            None => _ = self.add_spelled(group, &text[word.span()], &mut scores, 0),
        }
        let lift = CLIP - super::score::highest(&scores[..group.width]);
        scores.map(|score| score + lift)
    }
}
