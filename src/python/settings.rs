//! The options of training a word model.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::convert::Count;
use crate::ngram::Counting;
use crate::text::{Splitter, Tokenizer};
use crate::words::{Settings, Smoothing};

/// One threshold for all orders, or one for each.
pub struct Prune(Vec<u64>);

impl Default for Prune {
    fn default() -> Self {
        Self(vec![0, 0, 1, 1])
    }
}

impl FromPyObject<'_, '_> for Prune {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let counts: Vec<Count> =
            if object.hasattr("__len__")? { object.extract()? } else { vec![object.extract()?] };
        Ok(Self(counts.iter().map(|count| count.0 as u64).collect()))
    }
}

pub fn settings(
    order: Count,
    prune: Prune,
    smoothing: &str,
    tokenizer: &str,
    paragraphs: bool,
    min_count: Count,
    vocab_size: Option<Count>,
) -> PyResult<Settings> {
    if vocab_size.is_some_and(|size| size.0 == 0) {
        return Err(PyValueError::new_err("the vocabulary size must be at least 1"));
    }
    Ok(Settings {
        tokenizer: Tokenizer { splitter: Splitter::named(tokenizer)?, paragraphs },
        counting: Counting::new(order.0, &prune.0)?,
        smoothing: Smoothing::named(smoothing)?,
        min_count: min_count.0.max(1) as u64,
        max_words: vocab_size.map(|size| size.0),
    })
}
