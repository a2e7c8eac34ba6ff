//! Turns scores into probabilities.
//!
//! A confidence is the class's share of the tempered scores, times the probability that the text
//! is in any language of the model. The second comes from a logistic model of how well the words
//! [fit](super::fit) the best class, whose weights `scripts/calibrate_detector.py` estimates.

use std::array::from_fn;

use super::detector::EXCLUDED;
use super::fit::{RELATIONS, relation};
use super::rows::Scores;
use super::score::Evidence;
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
    /// How many nats each class lies below the best, allowing for words not being independent.
    behind: [f32; 256],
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
            Some((language, self.shares(evidence, &review)[0].1, review.features))
        })
    }

    /// The first `k` languages, unless the answer is `und`.
    pub(super) fn ranking(
        &self,
        evidence: &Evidence<'_>,
        k: usize,
    ) -> Option<Vec<(Language, f64)>> {
        self.language(evidence.group, evidence.best)?;
        let review = self.review(evidence);
        let fit: f32 =
            review.features.iter().zip(WEIGHTS).map(|(feature, weight)| feature * weight).sum();
        // A poor fit may still be odd text in the language, or else a close relative: about even
        // odds. Only a very poor one rules the language out.
        let known = 0.55 * logistic(fit + 3.0) + 0.45 * logistic(4.0 * (fit - 1.55));
        let script = 1.0 / (1.0 + (1.0 / evidence.share - 1.0).powi(3));

        let mut shares = self.shares(evidence, &review);
        if k > 1 {
            shares[1..].sort_by(|a, b| b.1.total_cmp(&a.1));
            let rest = self
                .chosen
                .iter()
                .filter(|&&language| shares.iter().all(|share| share.0 != language));
            let rest: Vec<_> = rest
                .take(k.saturating_sub(shares.len()))
                .map(|&language| (language, 0.0))
                .collect();
            shares.extend(rest);
        }
        let top = shares[0].1;
        let confidence = |&(language, share): &(usize, f32)| {
            (Some(language), f64::from(share.min(top) * known * script))
        };
        Some(shares.iter().take(k).map(confidence).collect::<Vec<_>>())
            .filter(|it| it[0].1 >= self.min_confidence)
    }

    /// Each language's share of the tempered scores, unless it is negligible. The best is first.
    fn shares(&self, evidence: &Evidence<'_>, review: &Review) -> Vec<(usize, f32)> {
        let group = evidence.group;
        let others = (0..group.classes.len())
            .filter(|&class| class != evidence.best && review.behind[class] < 20.0);
        let (mut shares, mut total) = (Vec::<(usize, f32)>::new(), 0.0);
        for class in std::iter::once(evidence.best).chain(others) {
            let weight = (-review.behind[class]).exp();
            total += weight;
            let Some(language) = self.language(group, class) else { continue };
            match shares.iter_mut().find(|share| share.0 == language) {
                Some(share) => share.1 += weight,
                None => shares.push((language, weight)),
            }
        }
        shares.into_iter().map(|(language, weight)| (language, weight / total)).collect()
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
                    let relation = relation(&self.model.words, word.key, best, group.width);
                    counts[relation.map_or(RELATIONS, |relation| relation as usize)] += 1.0;
                    if let Some(row) = self.listed(group, word.key) {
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
        let temperature = UNIT * 1.2 * n.powf(0.25);
        let behind = from_fn(|class| {
            if group.start[class] == EXCLUDED {
                f32::INFINITY
            } else {
                (top - f32::from(scores[class])).max(0.0) / temperature
            }
        });
        let rivals = (0..group.classes.len()).filter(|&class| {
            self.language(group, class) != self.language(group, best) && scores[class] > 0
        });
        let lead = top - f32::from(rivals.map(|class| scores[class]).max().unwrap_or(0));

        let unlisted = (f32::from(profile.unlisted) + 8.0) / 272.0;
        let expected = |at: usize| {
            profile
                .relations
                .get(at)
                .map_or(unlisted, |&share| (f32::from(share) + 4.0) / 276.0 * (1.0 - unlisted))
        };
        let (damped, excess, alone) = (n + 4.0, excess as f32 / UNIT, f32::from(u8::from(alone)));
        let shares = counts.map(|count| count / damped);
        let features = [
            &shares[..],
            &from_fn::<_, { RELATIONS + 1 }, _>(|at| shares[at] * expected(at).ln()),
            &[
                excess / damped,
                n / damped * unlisted.ln(),
                (lead / UNIT / n).clamp(0.0, 10.0).ln_1p() * (1.0 - alone),
            ],
            &[
                alone,
                alone * shares[RELATIONS],
                excess / (letters as f32 + 5.0),
                n.min(60.0).ln(),
                1.0,
            ],
        ];
        Review {
            behind,
            features: features.concat().try_into().expect("they are as many as the weights"),
        }
    }
}
