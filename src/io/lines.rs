//! Answers a file line by line, on all threads and in order.

use std::path::Path;

use super::{Cut, Decoding, Input};
use crate::Result;
use crate::parallel::Job;

/// Passes runs of whole lines to `work`, and its results in order to `sink`.
///
/// Lines from a pipe or a terminal are answered before any more are waited for, so another
/// program can hold a conversation with us.
pub fn map_lines<R: Send>(
    path: &Path,
    decoding: Decoding,
    job: &Job<'_>,
    work: impl Fn(&str) -> Result<R> + Sync,
    mut sink: impl FnMut(R) -> Result<()>,
) -> Result<()> {
    let input = Input::open(path, decoding, job)?.expect_text()?;
    if input.rereadable {
        let chunks = input.chunks(Cut::Line, 1);
        return job.pipeline(chunks, |_| (), |(), chunk| work(&chunk.text), sink).map(drop);
    }
    for chunk in input.chunks(Cut::Line, 1) {
        let text = chunk?.text;
        let mut rest = &*text;
        let parts = std::iter::from_fn(|| {
            let from = rest.len().checked_sub(1)?.min(job.grain(8 << 10));
            let part;
            (part, rest) =
                rest.split_at(from + 1 + memchr::memchr(b'\n', &rest.as_bytes()[from..])?);
            Some(Ok(part))
        });
        job.pipeline(parts, |_| (), |(), part| work(part), &mut sink)?;
    }
    Ok(())
}
