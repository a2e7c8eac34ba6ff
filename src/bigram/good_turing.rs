//! Simple Good-Turing estimation (Gale and Sampson, 1995).

use std::collections::BTreeMap;

/// The estimated probability of one event, by how often it was seen.
#[derive(Debug)]
pub struct GoodTuring(BTreeMap<u64, f64>);

impl GoodTuring {
    /// Estimates from the positive `counts` of the seen events among `events` possible ones.
    pub fn new(counts: impl Iterator<Item = u64>, events: u64) -> Self {
        let mut frequencies = BTreeMap::new();
        for count in counts {
            *frequencies.entry(count).or_insert(0_u64) += 1;
        }
        let unseen = events - frequencies.values().sum::<u64>();
        let rows: Vec<(f64, f64)> =
            frequencies.iter().map(|(&r, &n)| (r as f64, n as f64)).collect();
        let total: f64 = rows.iter().map(|(r, n)| r * n).sum();
        let singletons = frequencies.get(&1).map_or(0.0, |&n| n as f64);
        // With no singletons, or nothing else, Turing's estimate would be 0 or 1.
        let unseen_mass = if 0.0 < singletons && singletons < total {
            singletons / total
        } else {
            singletons.max(1.0) / (total + 1.0)
        };

        let adjusted = adjusted_counts(&rows);
        let seen_mass: f64 = rows.iter().zip(&adjusted).map(|((_, n), r)| n * r).sum();
        let seen = adjusted.iter().map(|r| (1.0 - unseen_mass) * r / seen_mass);
        let never = (0, unseen_mass / unseen.max(1) as f64);
        Self(frequencies.into_keys().zip(seen).chain([never]).collect())
    }

    /// The probability of one event seen `count` times: 0, or one of the counts given.
    pub fn probability(&self, count: u64) -> f64 {
        self.0[&count]
    }
}

/// The adjusted count r* for each row of a count r and its frequency.
///
/// Turing's estimate is used for as long as it differs significantly from the fitted one.
fn adjusted_counts(rows: &[(f64, f64)]) -> Vec<f64> {
    let (slope, mut fitting) = (slope(rows), false);
    let adjust = |(index, &(r, n)): (usize, &(f64, f64))| {
        let fitted = (r + 1.0) * ((r + 1.0) / r).powf(slope);
        let next = rows.get(index + 1).filter(|next| next.0 <= r + 1.0).map_or(0.0, |next| next.1);
        let turing = (r + 1.0) * next / n;
        let deviation = (r + 1.0) / n * (next * (1.0 + next / n)).sqrt();
        fitting |= next == 0.0 || (turing - fitted).abs() <= 1.96 * deviation;
        if fitting { fitted } else { turing }
    };
    rows.iter().enumerate().map(adjust).collect()
}

/// The slope of log frequency against log count, each frequency spread over the gap around it.
fn slope(rows: &[(f64, f64)]) -> f64 {
    let point = |(index, &(r, n)): (usize, &(f64, f64))| {
        let below = index.checked_sub(1).map_or(0.0, |index| rows[index].0);
        let above = rows.get(index + 1).map_or(2.0 * r - below, |row| row.0);
        (r.ln(), (2.0 * n / (above - below).max(1.0)).ln())
    };
    let points: Vec<(f64, f64)> = rows.iter().enumerate().map(point).collect();
    let mean_x = points.iter().map(|point| point.0).sum::<f64>() / points.len() as f64;
    let variance: f64 = points.iter().map(|(x, _)| (x - mean_x).powi(2)).sum();
    let covariance: f64 = points.iter().map(|(x, y)| (x - mean_x) * y).sum();
    if variance > 0.0 { covariance / variance } else { 0.0 }
}
