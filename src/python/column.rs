//! Many texts from Python: any iterable of strings, or an Arrow column. Some may be missing.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyFloat, PyIterator, PyList, PyString};
use smallvec::SmallVec;

use super::arrow::{Chunk, Chunks};
use super::convert::{Text, Threads, iterate};
use super::daemon::Items;
use super::job::Call;
use crate::Result;
use crate::ngram::WordList;

/// The bytes, and the texts, after which a batch is full.
const FULL: [usize; 2] = [1 << 16, 1 << 9];
/// A list of fewer bytes is done at once, since giving up the GIL would cost more than it frees.
const BRIEF: usize = 1 << 12;
/// The most batches that are copied ahead.
const MOST_READY: usize = 128;

/// Copies of Python strings, which threads can read without the GIL.
pub trait Copies {
    /// None yet, with room for a brief list.
    fn new() -> Self;

    /// Adds a copy.
    fn add(&mut self, text: &Bound<'_, PyString>) -> PyResult<()>;

    /// The bytes that all of them take.
    fn size(&self) -> usize;
}

impl Copies for WordList {
    fn new() -> Self {
        Self::with_room(BRIEF, 64)
    }

    fn add(&mut self, text: &Bound<'_, PyString>) -> PyResult<()> {
        // Borrowing the UTF-8 would leave a copy in each string, and so double a corpus in memory.
        match text.encode_utf8() {
            // SAFETY: these bytes come from Python's strict UTF-8 encoder.
            Ok(bytes) => self.push(unsafe { str::from_utf8_unchecked(bytes.as_bytes()) }),
            Err(_) => self.push(&text.extract::<Text<'_>>()?),
        }
        Ok(())
    }

    fn size(&self) -> usize {
        self.text_len()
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
    pub fn texts(&self) -> SmallVec<[Option<Cow<'_, str>>; 16]> {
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
    /// An iterator, until it ends.
    Objects(Option<Py<PyIterator>>),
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
        Ok(Self::Objects(Some(iterate("texts", texts)?.0.unbind())))
    }

    /// Passes each batch of `texts` through `work`, and on to `keep` in order.
    ///
    /// Each thread works with a state from `start`.
    pub fn map<C: Copies + Send, S: Send, R: Send>(
        texts: &Bound<'_, PyAny>,
        threads: Option<Threads>,
        start: impl Fn() -> S + Sync,
        work: impl Fn(&mut S, Batch<C>) -> R + Sync,
        mut keep: impl FnMut(R) + Send,
    ) -> PyResult<()> {
        let (mut rest, mut first) = (Self::new(texts)?, None);
        if let (Self::Objects(iterator), true) = (&mut rest, texts.is_exact_instance_of::<PyList>())
        {
            first = copy::<C>(texts.py(), iterator)?;
            let is_brief =
                |it: &mut _| matches!(it, Batch::<C>::Copied(it, _) if it.size() < BRIEF);
            if let Some(batch) = first.take_if(|batch| iterator.is_none() && is_brief(batch)) {
                keep(work(&mut start(), batch));
                return Ok(());
            }
        }
        let call = Call::new(threads, false);
        call.run(texts.py(), |job| {
            let batches = first.map(Ok).into_iter().chain(rest.batches(&call));
            let keep = |result| {
                keep(result);
                Ok(())
            };
            job.pipeline(batches, |_| start(), |state, it| Ok(work(state, it)), keep).map(drop)
        })
    }

    /// The texts, many at a time.
    fn batches<C: Copies>(mut self, call: &Call) -> impl Iterator<Item = Result<Batch<C>>> {
        let mut ready = VecDeque::new();
        std::iter::from_fn(move || {
            let filled = if ready.is_empty() { self.fill(&mut ready, call) } else { Ok(()) };
            filled.map(|()| ready.pop_front()).transpose()
        })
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

    /// Adds at least one batch to `ready`, unless no text is left.
    fn fill<C: Copies>(&mut self, ready: &mut VecDeque<Batch<C>>, call: &Call) -> Result<()> {
        let (chunks, current, taken) = match self {
            Self::Objects(None) => return Ok(()),
            Self::Objects(texts) => {
                let asked = Instant::now();
                return call.attach(|py| {
                    // Where other threads keep the GIL busy, hold it for as long as it took to get.
                    let until = asked + 2 * asked.elapsed();
                    while let Some(batch) = copy(py, texts)? {
                        ready.push_back(batch);
                        if ready.len() == MOST_READY || Instant::now() > until {
                            break;
                        }
                    }
                    Ok(())
                });
            }
            Self::Arrow(chunks, current, taken) => (chunks, current, taken),
        };
        while current.as_ref().is_none_or(|chunk| *taken == chunk.len()) {
            let Some(chunk) = chunks.next().map_err(|error| call.raise(error))? else {
                return Ok(());
            };
            (*current, *taken) = (Some(Arc::new(chunk)), 0);
        }
        let (chunk, start, mut bytes) = (current.clone().expect("just found"), *taken, 0);
        while *taken < chunk.len().min(start + FULL[1]) && bytes < FULL[0] / 4 {
            // A sample tells well enough when a batch is full.
            bytes += 8 * chunk.get(*taken).map_or(0, <[u8]>::len);
            *taken = chunk.len().min(*taken + 8);
        }
        ready.push_back(Batch::Arrow(chunk, start..*taken));
        Ok(())
    }
}

/// Adds the answers for a batch to `all`. The first batch is often the only one, so is not copied.
pub fn join<T>(all: &mut Vec<T>, some: Vec<T>) {
    if all.is_empty() { *all = some } else { all.extend(some) }
}

/// The next batch, if any text is left. An iterator that ends is taken away.
fn copy<C: Copies>(
    py: Python<'_>,
    iterator: &mut Option<Py<PyIterator>>,
) -> PyResult<Option<Batch<C>>> {
    let Some(mut texts) = iterator.take().map(|it| Items(it.into_bound(py))) else {
        return Ok(None);
    };
    let (mut copies, mut present) = (C::new(), Vec::with_capacity(FULL[1]));
    while let Some(value) = texts.next().transpose()? {
        let text = value.cast::<PyString>();
        present.push(text.is_ok());
        match text {
            Ok(text) => copies.add(text)?,
            Err(_) if is_missing(&value)? => {}
            Err(error) => return Err(error.into()),
        }
        if copies.size() >= FULL[0] || present.len() >= FULL[1] {
            *iterator = Some(texts.0.unbind());
            break;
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
