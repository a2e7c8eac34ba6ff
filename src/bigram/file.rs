//! The bigrams of text files, where blank lines and spaces at a line's end count for nothing.

use std::ops::Range;
use std::path::Path;

use super::count::Counter;
use super::{Table, stored};
use crate::hardware::{BLOCK, mask, ones, u8x16};
use crate::io::{Chunk, Chunks, Content, Cut, Decoding, Input};
use crate::parallel::Job;
use crate::text::{spaces, trim_end, trim_start};
use crate::{Error, Result};

impl Table {
    /// Counts the bigrams of a text file, or loads a saved table.
    pub fn from_file(path: &Path, decoding: Decoding, job: &Job<'_>) -> Result<Self> {
        Self::from_input(Input::open(path, decoding, job)?)
    }

    /// The same, for a file that is already open.
    pub(super) fn from_input(input: Input<'_>) -> Result<Self> {
        if input.content == Content::BigramTable {
            return stored::read(input);
        }
        let name = input.name.clone();
        count(&name, chunks(input)?, drop)
    }
}

/// The chunks of a text file, small enough to stay in the cache between passes.
pub fn chunks(input: Input<'_>) -> Result<Chunks<'_>> {
    Ok(input.expect_text()?.chunks(Cut::GapOrHan, 64 << 10))
}

/// Counts the file called `name`, passing each chunk on to `keep`.
pub fn count(name: &str, chunks: Chunks<'_>, mut keep: impl FnMut(Chunk)) -> Result<Table> {
    let mut counter = Counter::new();
    for chunk in chunks {
        let chunk = chunk?;
        for_each_stretch(&chunk, |stretch| counter.add(&chunk.text[stretch]));
        keep(chunk);
    }
    let table = counter.finish();
    if table.total() == 0 {
        return Err(Error::file(name, "the file is empty; name one with some text in it"));
    }
    Ok(table)
}

/// Visits the parts of a chunk that count.
///
/// A gap that holds line ends shrinks to the last of them and the indentation after it.
pub fn for_each_stretch(chunk: &Chunk, mut visit: impl FnMut(Range<usize>)) {
    let text = &chunk.text;
    let opening = if chunk.first { text.len() - trim_start(text).len() } else { 0 };
    let start = text[..opening].rfind('\n').map_or(0, |newline| newline + 1);
    let mut from = start;
    for block in (start + 1..text.len()).step_by(BLOCK) {
        let newlines = mask(&text.as_bytes()[block..], 0, |it| it.simd_eq(u8x16::splat(b'\n')));
        for newline in ones(newlines & spaces(&text.as_bytes()[block - 1..])).map(|at| block + at) {
            let len = trim_end(&text[from..newline]).len();
            if len > 0 {
                visit(from..from + len);
            }
            from = newline;
        }
    }
    visit(from..text.len());
}
