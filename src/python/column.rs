//! Many texts from Python: any iterable of strings, or an Arrow column. Some may be missing.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyFloat, PyIterator, PyList, PyString};

use super::arrow::{Chunk, Chunks};
use super::convert::{Text, iterate};
use super::job::Call;
use crate::Result;
use crate::ngram::WordList;

/// The bytes, and the texts, after which a batch is full.
const FULL: [usize; 2] = [1 << 16, 1 << 9];

/// Copies of Python strings, which threads can read without the GIL.
pub trait Copies: Default {
    /// Adds a copy, and returns the bytes that all of them take.
    fn add(&mut self, text: &Bound<'_, PyString>) -> PyResult<usize>;
}

impl Copies for WordList {
    fn add(&mut self, text: &Bound<'_, PyString>) -> PyResult<usize> {
        self.push(&text.extract::<Text<'_>>()?);
        Ok(self.text_len())
    }
}

/// One piece of work.
pub enum Batch<C> {
    /// The texts that are present, and for each value whether it is.
    Copied(C, Vec<bool>),
    /// Some values of an Arrow array.
    Arrow(Arc<Chunk>, Range<usize>),
}

impl Batch<WordList> {
    /// Each value, unless it is missing.
    pub fn texts(&self) -> Vec<Option<Cow<'_, str>>> {
        match self {
            Self::Copied(texts, present) => {
                let mut texts = texts.iter().map(Cow::Borrowed);
                present.iter().map(|present| present.then(|| texts.next()).flatten()).collect()
            }
            Self::Arrow(chunk, values) => {
                let decode = |bytes| encoding_rs::UTF_8.decode_without_bom_handling(bytes).0;
                values.clone().map(|at| chunk.get(at).map(decode)).collect()
            }
        }
    }
}

/// Texts that are still to be read.
pub enum Column {
    Objects(Py<PyIterator>),
    /// The arrays to come, the current one, and how much of it has been taken.
    Arrow(Chunks, Option<Arc<Chunk>>, usize),
}

impl Column {
    pub fn new(texts: &Bound<'_, PyAny>) -> PyResult<Self> {
        let chunks = if texts.is_instance_of::<PyList>() { None } else { Chunks::of(texts)? };
        if let Some(chunks) = chunks {
            return Ok(Self::Arrow(chunks, None, 0));
        }
        // Iterating over a table would yield the names of its columns.
        if !texts.is_instance_of::<PyList>() && texts.get_type().hasattr("columns")? {
            return Err(PyTypeError::new_err("texts is a table; pass one of its columns"));
        }
        Ok(Self::Objects(iterate("texts", texts)?.unbind()))
    }

    /// The texts, many at a time.
    pub fn batches<C: Copies>(mut self, call: &Call) -> impl Iterator<Item = Result<Batch<C>>> {
        std::iter::from_fn(move || self.next(call).transpose())
    }

    /// The texts that are present, one by one.
    pub fn strings(self, call: &Call) -> impl Iterator<Item = Result<String>> {
        self.batches(call).flat_map(|batch| match batch {
            Ok(batch) => {
                batch.texts().into_iter().flatten().map(|it| Ok(it.into_owned())).collect()
            }
            Err(error) => vec![Err(error)],
        })
    }

    fn next<C: Copies>(&mut self, call: &Call) -> Result<Option<Batch<C>>> {
        let (chunks, current, taken) = match self {
            Self::Objects(texts) => return call.attach(|py| copy(texts.bind(py).clone())),
            Self::Arrow(chunks, current, taken) => (chunks, current, taken),
        };
        while current.as_ref().is_none_or(|chunk| *taken == chunk.len()) {
            let Some(chunk) = chunks.next().map_err(|error| call.raise(error))? else {
                return Ok(None);
            };
            (*current, *taken) = (Some(Arc::new(chunk)), 0);
        }
        let (chunk, start, mut bytes) = (current.clone().expect("just found"), *taken, 0);
        while *taken < chunk.len().min(start + FULL[1]) && bytes < FULL[0] / 4 {
            // A sample tells well enough when a batch is full.
            bytes += 8 * chunk.get(*taken).map_or(0, <[u8]>::len);
            *taken = chunk.len().min(*taken + 8);
        }
        Ok(Some(Batch::Arrow(chunk, start..*taken)))
    }
}

fn copy<C: Copies>(mut texts: Bound<'_, PyIterator>) -> PyResult<Option<Batch<C>>> {
    let (mut copies, mut present, mut bytes) = (C::default(), Vec::with_capacity(FULL[1]), 0);
    while bytes < FULL[0] && present.len() < FULL[1] {
        let Some(value) = texts.next().transpose()? else { break };
        let text = value.cast::<PyString>();
        present.push(text.is_ok());
        match text {
            Ok(text) => bytes = copies.add(text)?,
            Err(_) if is_missing(&value)? => {}
            Err(error) => return Err(error.into()),
        }
    }
    Ok((!present.is_empty()).then_some(Batch::Copied(copies, present)))
}

/// Whether `value` is `None`, a NaN, or what pandas and NumPy put in place of a value.
fn is_missing(value: &Bound<'_, PyAny>) -> PyResult<bool> {
    Ok(value.is_none()
        || value.cast::<PyFloat>().is_ok_and(|number| number.value().is_nan())
        || ["NAType", "NaTType", "MaskedConstant"].contains(&value.get_type().name()?.to_str()?))
}
