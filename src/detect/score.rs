//! Scores a text: by the dictionary, then by spelling for as long as the answer is in doubt.

use std::cell::RefCell;

use smallvec::SmallVec;
use wide::i16x16;

use super::detector::{EXCLUDED, Group};
use super::model::CLIP;
use super::rows::{BATCH, LANES, Row, Scores, Slot};
use super::sample::{self, WINDOW};
use super::scan::{Scanner, Word};
use super::{Detector, Language, noise, spelling};
use crate::hardware::{ones, with_wide_vectors};

/// Windows read from a long text: at first, and when those leave doubt.
const WINDOWS: [usize; 2] = [6, 30];
/// The lead, in score units, beyond which the unlisted words are not spelled out.
const DECISIVE: i16 = 48;
/// The lead from a part of the words, spread over the text, beyond which the rest are skipped.
const DECISIVE_FROM_PART: i16 = 64;
/// The fewest words in such a part.
const FIRST_WORDS: usize = 5;

thread_local! {
    static SCRATCH: RefCell<Scratch> = const {
        RefCell::new(Scratch { scores: [0; 256], scanner: Scanner::new(), sample: Vec::new() })
    };
}

/// What a thread keeps from one text to the next. No vector of scores straddles a cache line.
#[repr(C, align(64))]
struct Scratch {
    scores: Scores,
    scanner: Scanner,
    sample: Vec<u32>,
}

/// What a text's words say about the classes of its main script.
pub struct Evidence<'a> {
    pub group: &'a Group,
    pub scores: &'a mut Scores,
    pub best: usize,
    /// How far the best class is ahead of the next.
    pub lead: i16,
    /// The text, or the sample of it that was read.
    pub text: &'a [u32],
    /// Its words in the script.
    pub words: &'a [Word],
    /// How many of them the scores come from.
    pub counted: usize,
    /// The script's share of the text.
    pub share: f32,
}

/// Whether reading `text` in so many windows saves anything.
fn is_long(text: &[u32], windows: usize) -> bool {
    text.len() > (windows + 2) * WINDOW
}

/// The highest score.
#[inline(always)]
pub fn highest(scores: &[i16]) -> i16 {
    scores.iter().fold(i16::MIN, |high, &score| high.max(score))
}

impl Evidence<'_> {
    #[inline(always)]
    fn find_best(&mut self) {
        // Each lane keeps its best and second best, and the vector that its best came from.
        let (mut high, mut next, mut from) = (i16x16::MIN, i16x16::MIN, i16x16::ZERO);
        for (at, &scores) in (0..).zip(self.scores[..self.group.width].as_chunks::<LANES>().0) {
            let scores = i16x16::from_array(scores);
            from = scores.simd_gt(high).select(i16x16::splat(at), from);
            (high, next) = (high.max(scores), next.max(high.min(scores)));
        }
        let top = high.reduce_max();
        let lanes = i16x16::from_array(std::array::from_fn(|lane| lane as i16));
        let classes =
            high.simd_eq(i16x16::splat(top)).select(from * LANES as i16 + lanes, i16x16::MAX);
        let best = classes.reduce_min();
        self.best = best as usize;
        self.lead = top
            .saturating_sub(classes.simd_eq(i16x16::splat(best)).select(next, high).reduce_max());
    }
}

impl Detector {
    /// The language of a text given as code points, which may be overwritten.
    #[inline]
    pub fn detect(&self, text: &mut [u32]) -> Language {
        if self.min_confidence > 0.0 {
            return self.rank(text, 1)[0].0;
        }
        self.of_lone_word(text).unwrap_or_else(|| {
            self.examine(text, |evidence| self.language(evidence.group, evidence.best))
        })
    }

    /// Passes the evidence of `text` to `conclude`, unless it has no word in a known script.
    #[inline]
    pub(super) fn examine<R>(
        &self,
        text: &mut [u32],
        conclude: impl Fn(&Evidence<'_>) -> Option<R>,
    ) -> Option<R> {
        let ([few, many], alphabet) = (WINDOWS, &self.model.alphabet);
        SCRATCH.with_borrow_mut(|Scratch { scores, scanner, sample }| {
            if !is_long(text, few) {
                return conclude(&self.weigh(text, scanner, scores)?);
            }
            // The conclusion from `text`, if its evidence is `enough`.
            let mut attempt = |text: &mut [u32], enough: &dyn Fn(&Evidence<'_>) -> bool| {
                self.weigh(text, scanner, scores).filter(enough).map(|it| conclude(&it))
            };
            let mut text = sample::without_markup(text, alphabet);
            if is_long(text, few) {
                sample::windows(text, few, sample);
                // A clear answer from every part of the text leaves little for the rest to change.
                let clear = |it: &Evidence<'_>| {
                    it.share > 0.8
                        && it.words.len() >= 5 * few
                        && it.lead as usize >= 10 * it.counted
                };
                if let Some(conclusion) = attempt(sample, &clear) {
                    return conclusion;
                }
            }
            if is_long(text, many) {
                sample::windows(text, many, sample);
                if let Some(conclusion) = attempt(sample, &|it| it.words.len() >= 2 * many) {
                    return conclusion;
                }
                // The windows fell on numbers, links or blanks, so look for the words.
                text = sample::only_words(text, alphabet);
            }
            if is_long(text, many) {
                sample::windows(text, many, sample);
                text = sample;
            }
            attempt(text, &|_| true)?
        })
    }

    fn weigh<'a>(
        &'a self,
        text: &'a mut [u32],
        scanner: &'a mut Scanner,
        scores: &'a mut Scores,
    ) -> Option<Evidence<'a>> {
        with_wide_vectors(
            #[inline(always)]
            move || self.add_up(text, scanner, scores),
        )
    }

    /// Scores as many words of the text's main script as it takes to be sure.
    #[inline(always)]
    fn add_up<'a>(
        &'a self,
        text: &'a mut [u32],
        scanner: &'a mut Scanner,
        scores: &'a mut Scores,
    ) -> Option<Evidence<'a>> {
        let words = noise::words(text, &self.model.alphabet, scanner);
        if noise::is_emoticon(text, words) {
            return None;
        }
        let (script, share) = self.keep_main_script(text, scanner)?;
        let words = &scanner.words;
        // The words are looked up in `step` interleaved parts.
        let (group, step) = (self.group(script)?, (words.len() / FIRST_WORDS).clamp(1, 3));
        *scores = group.start;
        let mut evidence =
            Evidence { group, scores, best: 0, lead: 0, text, words, counted: 0, share };
        // A class that is alone in its script has no rival.
        if group.classes.len() == 1 {
            return Some(Evidence { lead: i16::MAX, ..evidence });
        }
        let mut unlisted = SmallVec::<[&Word; 32]>::new();
        for first in 0..step {
            self.add_listed(&mut evidence, &words[first..], step, &mut unlisted);
            if evidence.lead >= DECISIVE_FROM_PART + 8 * unlisted.len() as i16 {
                break;
            }
        }
        while evidence.lead < DECISIVE + 8 * unlisted.len() as i16 {
            let Some(word) = unlisted.pop() else { break };
            self.add_spelled(group, &text[word.span()], evidence.scores, 0);
            evidence.find_best();
        }
        Some(evidence)
    }

    /// Adds the dictionary's rows for every `step`th of `words`, and notes those that have none.
    #[inline(always)]
    fn add_listed<'a>(
        &self,
        evidence: &mut Evidence<'_>,
        words: &'a [Word],
        step: usize,
        unlisted: &mut SmallVec<[&'a Word; 32]>,
    ) {
        let (group, len) = (evidence.group, words.len().div_ceil(step));
        for start in (0..len).step_by(BATCH) {
            let keys = (start..len.min(start + BATCH)).map(|at| words[at * step].key);
            let mut missing = self.model.words.add_each(keys.clone(), group.width, evidence.scores);
            if self.restricted {
                missing = keys
                    .rfold(0, |bits, key| bits << 1 | u32::from(self.listed(group, key).is_none()));
            }
            for at in ones(missing.into()) {
                unlisted.push(&words[(start + at) * step]);
            }
        }
        evidence.counted += len;
        evidence.find_best();
    }

    /// The dictionary's row for a word, unless it says nothing of the languages to choose among.
    #[inline(always)]
    pub(super) fn listed(&self, group: &Group, key: u64) -> Option<Row<'_>> {
        self.useful(group, self.model.words.find(key)?)
    }

    /// The same for a word that has been found.
    #[inline(always)]
    pub(super) fn useful<'a>(&'a self, group: &Group, slot: Slot<'a>) -> Option<Row<'a>> {
        let row = self.model.words.row(slot, group.width);
        match row {
            Row::Sparse(pairs) if self.restricted => {
                let allowed =
                    |pair: &[u8; 2]| pair[1] > 0 && group.start[usize::from(pair[0])] != EXCLUDED;
                pairs.iter().any(allowed).then_some(row)
            }
            _ => Some(row),
        }
    }

    /// Adds what an unlisted word counts for each class, from 0 to [`CLIP`], to `scores`.
    ///
    /// Returns the word's log probability in `class`, in score units.
    #[inline(always)]
    pub(super) fn add_spelled(
        &self,
        group: &Group,
        word: &[u32],
        scores: &mut Scores,
        class: usize,
    ) -> i32 {
        let (letters, mut spelled) = (self.model.alphabet.letters(word), [0; 256]);
        let shift =
            spelling::score(&self.model.grams, group.script, group.width, letters, &mut spelled);
        let log_probability = shift + i32::from(spelled[class]);
        for (score, &start) in spelled[..group.width].iter_mut().zip(&group.start) {
            *score = if start == EXCLUDED { EXCLUDED } else { *score };
        }
        let floor = highest(&spelled[..group.width]).saturating_sub(CLIP);
        for (score, spelled) in scores[..group.width].iter_mut().zip(&spelled) {
            *score = score.saturating_add(spelled.saturating_sub(floor).max(0));
        }
        log_probability
    }
}
