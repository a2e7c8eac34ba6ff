//! Python strings as code points, which is how the detector reads them.
//!
//! Python stores a string as an array of code points, so copying them out is several times
//! quicker than encoding UTF-8, and lone surrogates need no care.

use std::cell::Cell;
use std::mem::MaybeUninit;

use pyo3::prelude::*;
use pyo3::types::PyString;

use super::column::{Batch, Column, Copies, join};
use super::convert::Threads;
use crate::detect::{excerpt, read_excerpt_of};

/// The most code points that are copied to the stack rather than to the heap.
const ON_STACK: usize = 768;

/// Writes the code points of `text` to `room`, which has a place for each.
#[inline]
fn write(text: &Bound<'_, PyString>, room: &mut [MaybeUninit<u32>]) -> PyResult<()> {
    let (start, len) = (room.as_mut_ptr().cast(), room.len() as isize);
    // SAFETY: there is room for `len` code points, and Python fails rather than write more.
    if unsafe { pyo3::ffi::PyUnicode_AsUCS4(text.as_ptr(), start, len, 0) }.is_null() {
        return Err(PyErr::fetch(text.py()));
    }
    Ok(())
}

/// Appends the code points of `text`, which has `len` of them.
#[inline]
fn append(text: &Bound<'_, PyString>, len: usize, codes: &mut Vec<u32>) -> PyResult<()> {
    codes.reserve(len + 1);
    write(text, &mut codes.spare_capacity_mut()[..len])?;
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
        // SAFETY: this returns a new string or null. Slicing would ask a subclass's `__getitem__`.
        let part = unsafe {
            let (start, end) = (part.start as isize, part.end as isize);
            let part = pyo3::ffi::PyUnicode_Substring(text.as_ptr(), start, end);
            Bound::from_owned_ptr_or_err(text.py(), part)?.cast_into_unchecked()
        };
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
    let (len, mut room) = (length(text), [const { MaybeUninit::uninit() }; ON_STACK]);
    let Some(room) = room.get_mut(..len) else {
        thread_local!(static HEAP: Cell<Vec<u32>> = const { Cell::new(Vec::new()) });
        let mut codes = HEAP.take();
        codes.clear();
        let result = append_excerpt(text, &mut codes).map(|()| work(&mut codes));
        HEAP.set(codes);
        return result;
    };
    write(text, room)?;
    // SAFETY: the room is as long as the string, so all of it was written.
    Ok(work(unsafe { std::slice::from_raw_parts_mut(room.as_mut_ptr().cast(), len) }))
}

/// The excerpts of several texts, end to end.
struct Excerpts {
    codes: Vec<u32>,
    lengths: Vec<usize>,
}

impl Copies for Excerpts {
    fn new() -> Self {
        Self { codes: Vec::with_capacity(1 << 15), lengths: Vec::new() }
    }

    #[inline]
    fn add(&mut self, text: &Bound<'_, PyString>) -> PyResult<()> {
        let start = self.codes.len();
        append_excerpt(text, &mut self.codes)?;
        self.lengths.push(self.codes.len() - start);
        Ok(())
    }

    fn size(&self) -> usize {
        size_of_val(&self.codes[..])
    }
}

/// Calls `work` with the excerpt of each of `texts` that is present, on many threads.
pub fn map_excerpts<R: Send>(
    texts: &Bound<'_, PyAny>,
    threads: Option<Threads>,
    work: impl Fn(&mut [u32]) -> R + Sync,
) -> PyResult<Vec<Option<R>>> {
    let answer = |room: &mut Vec<u32>, batch| match batch {
        Batch::Copied(Excerpts { mut codes, lengths }, present) => {
            let mut codes = &mut codes[..];
            let mut texts = lengths.into_iter().filter_map(|len| codes.split_off_mut(..len));
            present.iter().map(|it| it.then(|| texts.next()).flatten().map(&work)).collect()
        }
        Batch::Arrow(chunk, values) => {
            let answer = |at| chunk.with_rest(at).map(|it| work(read_excerpt_of(it.0, it.1, room)));
            values.map(answer).collect()
        }
    };
    let mut answers = Vec::new();
    Column::map(texts, threads, Vec::new, answer, |some| join(&mut answers, some))?;
    Ok(answers)
}
