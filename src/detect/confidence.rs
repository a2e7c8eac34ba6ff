//! Turns scores into probabilities.

use super::detector::EXCLUDED;
use super::model::CLIP;
use super::rows::Row;
use super::score::Evidence;
use super::spelling::UNIT;
use super::{Detector, Language};

impl Detector {
    /// The `k` likeliest languages of a text, which may be overwritten, with their probabilities.
    ///
    /// A text without language, or below the minimum confidence, has only `und`, at 0.
    pub fn rank(&self, text: &mut [u32], k: usize) -> Vec<(Language, f64)> {
        let ranked = self.examine(text, |evidence| {
            self.language(evidence.group, evidence.best)?;
            Some(self.probabilities(evidence)).filter(|ranked| ranked[0].1 >= self.min_confidence)
        });
        let mut ranked = ranked.unwrap_or_else(|| vec![(None, 0.0)]);
        ranked.truncate(k);
        ranked
    }

    pub(super) fn probabilities(&self, evidence: &Evidence<'_>) -> Vec<(Language, f64)> {
        vec![(self.language(evidence.group, evidence.best), 1.0)]
    }

    /// Temporary.
    pub fn features(&self, text: &mut [u32]) -> Option<(Language, Vec<i16>, Vec<i16>, f32, u8)> {
        self.examine(text, |e| {
            let mut s: Vec<i16> = e.scores[..e.group.width].iter().copied().filter(|&s| s > EXCLUDED / 2).collect();
            s.sort_unstable_by(|a, b| b.cmp(a));
            s.truncate(24);
            let r = e.rows.iter().map(|row| match row {
                None => -1,
                Some(r @ Row::Dense(_)) => CLIP - r.weight(e.best),
                Some(r @ Row::Sparse(p)) => i16::from(p[0][1]) - r.weight(e.best) + if r.weight(e.best) == 0 { 1000 } else { 0 },
            }).collect();
            Some((self.language(e.group, e.best), s, r, e.share, self.model.classes[e.group.classes.start + e.best].unlisted))
        })
    }
}
