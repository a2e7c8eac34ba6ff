//! Python strings as code points, which is how the detector reads them.
//!
//! Python stores a string as an array of code points, so copying them out is several times
//! quicker than encoding UTF-8, and lone surrogates need no care.

use std::cell::Cell;

use pyo3::prelude::*;
use pyo3::types::{PySlice, PyString};

use super::convert::{Threads, iterate};
use super::job::Call;
use crate::detect::excerpt;

/// The code points, and the texts, after which a batch is full.
const BATCH: [usize; 2] = [1 << 14, 1 << 9];

/// Appends the code points of `text`.
#[inline]
fn append(text: &Bound<'_, PyString>, len: usize, codes: &mut Vec<u32>) -> PyResult<()> {
    codes.reserve(len + 1);
    let end = codes.spare_capacity_mut().as_mut_ptr().cast();
    // SAFETY: there is room for `len` code points, and Python fails rather than write more.
    if unsafe { pyo3::ffi::PyUnicode_AsUCS4(text.as_ptr(), end, len as isize, 0) }.is_null() {
        return Err(PyErr::fetch(text.py()));
    }
    // SAFETY: `len` is the string's own length, so that many were written.
    unsafe { codes.set_len(codes.len() + len) };
    Ok(())
}

/// The number of code points, whatever a subclass makes of `len`.
#[inline]
fn length(text: &Bound<'_, PyString>) -> usize {
    // SAFETY: `text` is a live string, for which this cannot fail.
    unsafe { pyo3::ffi::PyUnicode_GetLength(text.as_ptr()) as usize }
}

/// Appends the code points of the parts of `text` that detection may look at.
#[inline]
fn append_excerpt(text: &Bound<'_, PyString>, codes: &mut Vec<u32>) -> PyResult<()> {
    let len = length(text);
    for part in excerpt(len) {
        if part.len() == len {
            return append(text, len, codes);
        }
        let part = text
            .get_item(PySlice::new(text.py(), part.start as isize, part.end as isize, 1))?
            .cast_into()?;
        append(&part, length(&part), codes)?;
        codes.push(' '.into());
    }
    Ok(())
}

/// All the code points of `text`.
pub fn whole(text: &Bound<'_, PyString>) -> PyResult<Vec<u32>> {
    let mut codes = Vec::new();
    append(text, length(text), &mut codes).map(|()| codes)
}

/// Calls `work` with the excerpt of `text`.
#[inline]
pub fn with_excerpt<R>(
    text: &Bound<'_, PyString>,
    work: impl FnOnce(&mut [u32]) -> R,
) -> PyResult<R> {
    thread_local!(static ROOM: Cell<Vec<u32>> = Cell::default());
    ROOM.with(|room| {
        let mut codes = room.take();
        codes.clear();
        append_excerpt(text, &mut codes)?;
        let result = work(&mut codes);
        room.set(codes);
        Ok(result)
    })
}

/// The excerpts of several texts, end to end.
#[derive(Default)]
pub struct Batch {
    codes: Vec<u32>,
    lengths: Vec<usize>,
}

impl Batch {
    /// Calls `work` with the excerpt of each of `texts`, without the GIL.
    pub fn map<R: Send>(
        texts: &Bound<'_, PyAny>,
        threads: Option<Threads>,
        work: impl Fn(&mut [u32]) -> R + Sync,
    ) -> PyResult<Vec<R>> {
        let (py, texts, call) =
            (texts.py(), iterate("texts", texts)?.unbind(), Call::new(threads, false));
        let next = |py: Python<'_>| {
            let (mut batch, mut texts) = (Self::default(), texts.bind(py).clone());
            batch.codes.reserve(2 * BATCH[0]);
            while batch.codes.len() < BATCH[0] && batch.lengths.len() < BATCH[1] {
                let (Some(text), start) = (texts.next(), batch.codes.len()) else { break };
                append_excerpt(text?.cast()?, &mut batch.codes)?;
                batch.lengths.push(batch.codes.len() - start);
            }
            Ok((!batch.lengths.is_empty()).then_some(batch))
        };
        call.run(py, |job| {
            let batches = std::iter::from_fn(|| call.attach(next).transpose());
            let answers = job.try_map(batches, |mut batch| {
                let mut rest = &mut batch.codes[..];
                Ok(batch
                    .lengths
                    .iter()
                    .filter_map(|&len| rest.split_off_mut(..len))
                    .map(&work)
                    .collect::<Vec<R>>())
            })?;
            Ok(answers.into_iter().flatten().collect())
        })
    }
}
