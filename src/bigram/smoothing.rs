//! Turns a table's counts into the probability of a character given the one before.

use super::good_turing::GoodTuring;
use super::table::distinct;
use super::{Bigram, Table};
use crate::Result;
use crate::error::choose;

/// How probability is shared with bigrams that were never seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Smoothing {
    /// Maximum likelihood: they get none.
    Mle,
    /// Every count is raised by one.
    AddOne,
    /// Simple Good-Turing over all bigrams, then each context normalised.
    GoodTuring,
}

impl Smoothing {
    /// The smoothing that users call `name`.
    pub fn named(name: &str) -> Result<Self> {
        let all =
            [("mle", Self::Mle), ("add-one", Self::AddOne), ("good-turing", Self::GoodTuring)];
        choose("smoothing", name, &all)
    }
}

/// P(second | first) over an alphabet.
#[derive(Debug)]
pub struct Distribution<'a> {
    table: &'a Table,
    alphabet: u64,
    estimate: Estimate,
}

#[derive(Debug)]
enum Estimate {
    /// This much is added to every count.
    Additive(u64),
    GoodTuring(GoodTuring),
}

impl<'a> Distribution<'a> {
    /// Smooths `table` over its own characters and `others`.
    pub fn new(
        table: &'a Table,
        smoothing: Smoothing,
        others: impl IntoIterator<Item = char>,
    ) -> Self {
        let alphabet = distinct(table.alphabet().into_iter().chain(others)).len() as u64;
        let estimate = match smoothing {
            Smoothing::Mle => Estimate::Additive(0),
            Smoothing::AddOne => Estimate::Additive(1),
            Smoothing::GoodTuring => {
                let counts = table.counts().iter().map(|entry| entry.1);
                Estimate::GoodTuring(GoodTuring::new(counts, alphabet * alphabet))
            }
        };
        Self { table, alphabet, estimate }
    }

    /// The probability as a ratio of whole numbers, where the smoothing gives one.
    pub(super) fn fraction(&self, bigram: Bigram) -> Option<[u128; 2]> {
        let Estimate::Additive(added) = self.estimate else { return None };
        let context = u128::from(self.table.context_count(bigram[0]));
        let count = u128::from(self.table.count(bigram));
        Some([count + u128::from(added), context + u128::from(added * self.alphabet)])
    }

    fn weight(&self, count: u64) -> f64 {
        match &self.estimate {
            Estimate::Additive(added) => count as f64 + *added as f64,
            Estimate::GoodTuring(estimate) => estimate.probability(count),
        }
    }

    /// The probability of each character after `first`.
    pub fn after(&self, first: char) -> impl Fn(char) -> f64 {
        let row = self.table.row(first);
        let unseen = (self.alphabet - row.len() as u64) as f64 * self.weight(0);
        let sum = unseen + row.iter().map(|entry| self.weight(entry.1)).sum::<f64>();
        move |second| {
            let count =
                row.binary_search_by_key(&second, |entry| entry.0[1]).map_or(0, |at| row[at].1);
            if sum > 0.0 { self.weight(count) / sum } else { 0.0 }
        }
    }

    /// What each bigram of `text`, with all its occurrences, adds to the log probability.
    pub fn terms(&self, text: &Table) -> impl Iterator<Item = f64> {
        text.counts().chunk_by(|a, b| a.0[0] == b.0[0]).flat_map(|row| {
            let probability = self.after(row[0].0[0]);
            row.iter().map(move |&(bigram, count)| count as f64 * probability(bigram[1]).ln())
        })
    }
}

impl Table {
    /// The probability of a bigram, smoothed over its characters and `others` as well as ours.
    pub fn probability(&self, [first, second]: Bigram, smoothing: Smoothing, others: &str) -> f64 {
        Distribution::new(self, smoothing, others.chars().chain([first, second])).after(first)(
            second,
        )
    }

    /// The natural log of the probability of a text, smoothed likewise.
    pub fn log_probability(&self, text: &str, smoothing: Smoothing, others: &str) -> f64 {
        let text = Self::from_text(text);
        let model = Distribution::new(self, smoothing, others.chars().chain(text.alphabet()));
        model.terms(&text).fold(0.0, |sum, term| sum + term)
    }
}
