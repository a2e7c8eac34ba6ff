//! The results of measuring a word model on text.

use pyo3::prelude::*;

use crate::words::{Evaluation, Totals};

/// How well a model predicted held-out text. Shares run from 0 to 1.
#[pyclass(frozen, name = "Evaluation", module = "ngramfast")]
pub struct PyEvaluation(pub Evaluation);

#[pymethods]
impl PyEvaluation {
    #[new]
    fn new(counts: [u64; 6]) -> Self {
        let [words, unknown, top1, top3, keys_unaided, keys_aided] = counts;
        Self(Evaluation { words, unknown, top1, top3, keys_unaided, keys_aided })
    }

    fn __getnewargs__(&self) -> ([u64; 6],) {
        let Evaluation { words, unknown, top1, top3, keys_unaided, keys_aided } = self.0;
        ([words, unknown, top1, top3, keys_unaided, keys_aided],)
    }

    /// The number of words predicted.
    #[getter]
    fn words(&self) -> u64 {
        self.0.words
    }

    /// The share of them that the model does not know.
    #[getter]
    fn unknown(&self) -> f64 {
        self.0.share(self.0.unknown)
    }

    /// The share that were the first suggestion.
    #[getter]
    fn top1(&self) -> f64 {
        self.0.share(self.0.top1)
    }

    /// The share that were among the first three suggestions.
    #[getter]
    fn top3(&self) -> f64 {
        self.0.share(self.0.top3)
    }

    /// The share of keystrokes saved by taking a word as soon as it is among three suggestions.
    #[getter]
    fn keystrokes_saved(&self) -> f64 {
        self.0.keystrokes_saved()
    }

    fn __repr__(&self) -> String {
        let (words, unknown, top1, top3) = (self.words(), self.unknown(), self.top1(), self.top3());
        let saved = self.keystrokes_saved();
        format!(
            "Evaluation(words={words}, unknown={unknown:.4}, top1={top1:.4}, \
             top3={top3:.4}, keystrokes_saved={saved:.4})"
        )
    }
}

/// How probable a model finds some text.
#[pyclass(frozen, name = "Measurement", module = "ngramfast")]
pub struct PyMeasurement(pub Totals);

#[pymethods]
impl PyMeasurement {
    #[new]
    fn new(log10_prob: f64, log10_prob_known: f64, tokens: u64, unknown: u64) -> Self {
        Self(Totals { log10_prob, log10_prob_known, tokens, unknown })
    }

    fn __getnewargs__(&self) -> (f64, f64, u64, u64) {
        (self.0.log10_prob, self.0.log10_prob_known, self.0.tokens, self.0.unknown)
    }

    /// The log10 probability of all of it.
    #[getter]
    fn score(&self) -> f64 {
        self.0.log10_prob
    }

    /// The number of tokens scored: the words, and one end for each sentence.
    #[getter]
    fn tokens(&self) -> u64 {
        self.0.tokens
    }

    /// How many of them the model does not know.
    #[getter]
    fn unknown(&self) -> u64 {
        self.0.unknown
    }

    /// The perplexity over all tokens.
    #[getter]
    fn perplexity(&self) -> f64 {
        self.0.perplexity(true)
    }

    /// The perplexity over the tokens that the model knows.
    #[getter]
    fn perplexity_known(&self) -> f64 {
        self.0.perplexity(false)
    }

    fn __repr__(&self) -> String {
        let (all, known, Totals { tokens, unknown, .. }) =
            (self.perplexity(), self.perplexity_known(), self.0);
        format!(
            "Measurement(perplexity={all:.4}, perplexity_known={known:.4}, \
             tokens={tokens}, unknown={unknown})"
        )
    }
}
