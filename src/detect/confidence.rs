//! Turns scores into probabilities.
//!
//! A confidence is the class's share of the tempered scores, times the probability that the text
//! is in any language of the model. The second comes from a logistic model of how well the words
//! [fit](super::fit) the best class, whose weights `benches/calibrate_detector.py` estimates.

use std::array::from_fn;
use std::f32::consts::{LN_2, LOG2_E};

use wide::f32x8;

use super::detector::{EXCLUDED, Group};
use super::fit::{RELATIONS, relation};
use super::rows::Scores;
use super::score::{Evidence, highest};
use super::spelling::{LONGEST, UNIT};
use super::{Detector, Language};
use crate::hardware::with_wide_vectors;

const FEATURES: usize = 2 * (RELATIONS + 1) + 8;
#[rustfmt::skip]
const WEIGHTS: [f32; FEATURES] = [
    7.83, -0.08, -1.83, -6.53, -4.64, -0.97, 0.91, -3.96, 0.78, -0.74,
    0.93, 3.06, -0.56, 2.55, 1.74, 0.75, -0.23, -0.18, -0.35, 5.51,
];

/// What all the words of a text say, about every class and about the fit of the best.
struct Review {
    /// Each language's share of the tempered scores, at its first class; 0 where negligible.
    shares: [f32; 256],
    features: [f32; FEATURES],
}

fn logistic(x: f32) -> f32 {
    1.0 / (1.0 + (-x).exp())
}

impl Detector {
    /// The `k` likeliest languages of a text, which may be overwritten, with their probabilities.
    ///
    /// A text without language, or below the minimum confidence, has only `und`, at 0.
    pub fn rank(&self, text: &mut [u32], k: usize) -> Vec<(Language, f64)> {
        let mut ranked = self
            .examine(text, |evidence| self.ranking(evidence, k.max(1)))
            .unwrap_or_else(|| vec![(None, 0.0)]);
        ranked.truncate(k);
        ranked
    }

    /// For calibration: the best language, its share of the scores, and the features of its fit.
    pub fn features(&self, text: &mut [u32]) -> Option<(usize, f32, [f32; FEATURES])> {
        self.examine(text, |evidence| {
            let (language, review) =
                (self.language(evidence.group, evidence.best)?, self.review(evidence));
            Some((
                language,
                review.shares[evidence.group.first_class(evidence.best)],
                review.features,
            ))
        })
    }

    /// The first `k` languages, unless the answer is `und`.
    pub(super) fn ranking(
        &self,
        evidence: &Evidence<'_>,
        k: usize,
    ) -> Option<Vec<(Language, f64)>> {
        let (group, best) = (evidence.group, evidence.group.first_class(evidence.best));
        let language = self.language(group, best)?;
        let review = self.review(evidence);
        let fit: f32 =
            review.features.iter().zip(WEIGHTS).map(|(feature, weight)| feature * weight).sum();
        // A poor fit may still be odd text in the language, or else a close relative: about even
        // odds. Only a very poor one rules the language out.
        let known = 0.55 * logistic(fit + 3.0) + 0.45 * logistic(4.0 * (fit - 1.55));
        let script = 1.0 / (1.0 + (1.0 / evidence.share - 1.0).powi(3));

        let top = review.shares[best];
        let confidence = |share: f32| f64::from(share.min(top) * known * script);
        let mut ranked = vec![(Some(language), confidence(top))];
        if k > 1 {
            let is_rival = |&class: &usize| class != best && review.shares[class] > 0.0;
            // The bits of a positive float sort as it does.
            let key = |class: usize| u64::from(!review.shares[class].to_bits()) << 8 | class as u64;
            let mut rivals: Vec<u64> = (0..group.classes.len()).filter(is_rival).map(key).collect();
            if k - 1 < rivals.len() {
                rivals.select_nth_unstable(k - 1);
                rivals.truncate(k - 1);
            }
            rivals.sort_unstable();
            let classes = rivals.into_iter().map(|key| usize::from(key as u8));
            ranked.extend(
                classes.map(|it| (self.language(group, it), confidence(review.shares[it]))),
            );
            let is_new = |language: &&usize| ranked.iter().all(|it| it.0 != Some(**language));
            let rest = self.chosen.iter().filter(is_new).take(k - ranked.len());
            ranked.extend(rest.map(|&language| (Some(language), 0.0)).collect::<Vec<_>>());
        }
        Some(ranked).filter(|ranked| ranked[0].1 >= self.min_confidence)
    }

    fn review(&self, evidence: &Evidence<'_>) -> Review {
        let Evidence { group, best, words, .. } = *evidence;
        let profile = self.model.classes[group.classes.start + best].profile;
        let (mut scores, mut counts, mut excess, mut letters): (Scores, _, _, _) =
            (group.start, [0.0_f32; RELATIONS + 1], 0, 0);
        let alone = group.classes.len() == 1;
        with_wide_vectors(
            #[inline(always)]
            || {
                for word in words {
                    self.model.words.prefetch(word.key);
                }
                for word in words {
                    let slot = self.model.words.find(word.key);
                    let relation =
                        slot.map(|it| relation(&self.model.words, it, best, group.width));
                    counts[relation.map_or(RELATIONS, |relation| relation as usize)] += 1.0;
                    if let Some(row) = slot.and_then(|slot| self.useful(group, slot)) {
                        row.add_to(&mut scores);
                    } else if !alone {
                        let spelling = &evidence.text[word.span()];
                        let log_probability = self.add_spelled(group, spelling, &mut scores, best);
                        if relation.is_none() {
                            let len = self.model.alphabet.letters(spelling).take(LONGEST).count()
                                as i32
                                + 1;
                            excess += (-log_probability - len * i32::from(profile.surprise) / 4)
                                .clamp(-40, 160);
                            letters += len;
                        }
                    }
                }
            },
        );
        let (n, top) = (words.len() as f32, f32::from(scores[best]));
        let temperature = UNIT * 1.2 * n.sqrt().sqrt();
        let by_class = with_wide_vectors(
            #[inline(always)]
            || shares(group, &scores, top, temperature),
        );
        // What is left of the scores is those of the other languages.
        for class in group.classes_of(best) {
            scores[class] = 0;
        }
        let lead = top - f32::from(highest(&scores[..group.width]).max(0));

        let unlisted = (f32::from(profile.unlisted) + 8.0) / 272.0;
        let expected = |at: usize| {
            profile
                .relations
                .get(at)
                .map_or(unlisted, |&share| (f32::from(share) + 4.0) / 276.0 * (1.0 - unlisted))
        };
        let (damped, excess, alone) = (n + 4.0, excess as f32 / UNIT, f32::from(u8::from(alone)));
        let shares = counts.map(|count| count / damped);
        let mut features = [0.0; FEATURES];
        let (by_relation, rest) = features.split_at_mut(2 * shares.len());
        let weighted = from_fn(|at| shares[at] * expected(at).ln());
        by_relation.copy_from_slice([shares, weighted].as_flattened());
        rest.copy_from_slice(&[
            excess / damped,
            n / damped * unlisted.ln(),
            ((lead / UNIT / n).clamp(0.0, 10.0) + 1.0).ln() * (1.0 - alone),
            alone,
            alone * shares[RELATIONS],
            excess / (letters as f32 + 5.0),
            n.min(60.0).ln(),
            1.0,
        ]);
        Review { shares: by_class, features }
    }
}

/// See [`Review::shares`]. The `temperature` allows for words not being independent.
#[inline(always)]
fn shares(group: &Group, scores: &Scores, top: f32, temperature: f32) -> [f32; 256] {
    let (mut shares, rate) = ([0.0; 256], LOG2_E / temperature);
    for ((share, &score), &start) in shares[..group.width].iter_mut().zip(scores).zip(&group.start)
    {
        let score = if start == EXCLUDED { EXCLUDED } else { score };
        *share = small_power_of_two((f32::from(score) - top) * rate);
    }
    let vectors = shares[..group.width].as_chunks().0.iter().map(|&it| f32x8::from_array(it));
    let total = vectors.sum::<f32x8>().to_array().iter().sum::<f32>();
    shares[..group.width].iter_mut().for_each(|share| *share /= total);
    for &(class, first) in &group.aliases {
        let share = std::mem::take(&mut shares[class]);
        if let Some(first) = first {
            shares[first] += share;
        }
    }
    shares
}

/// 2^x, but at most 1, and 0 where negligible. Unlike `exp2`, it compiles to vector instructions.
#[inline(always)]
fn small_power_of_two(x: f32) -> f32 {
    // Adding this leaves the nearest whole number in a float's last bits.
    const ROUNDER: f32 = 12_582_912.0;
    let x = if x < 0.0 { x } else { 0.0 };
    let rounded = x + ROUNDER;
    let rest = (x - (rounded - ROUNDER)) * LN_2;
    let terms = [120.0, 24.0, 6.0, 2.0, 1.0, 1.0_f32];
    let series = terms.iter().fold(1.0 / 720.0, |sum, factorial| sum * rest + factorial.recip());
    let power = f32::from_bits(f32::to_bits(series).wrapping_add(rounded.to_bits() << 23));
    if x > -20.0 * LOG2_E { power } else { 0.0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_powers_of_two_agree_with_the_library() {
        for x in (0..2880_u16).map(|step| f32::from(step) / -100.0) {
            assert!((small_power_of_two(x) / x.exp2() - 1.0).abs() < 1e-6, "{x}");
        }
        let beyond = [5.0, -29.0, -1e4].map(|x| small_power_of_two(x).to_bits());
        assert_eq!(beyond, [1.0, 0.0, 0.0].map(f32::to_bits));
    }
}
