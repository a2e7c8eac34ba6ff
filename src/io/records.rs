//! The lines of a file exactly as they are stored, line ends and all.

use std::io::Read;

use super::input::read_error;
use crate::Result;
use crate::parallel::Job;

/// The longest record, in bytes.
pub const MAX_RECORD: usize = 256 << 20;
const READ_BYTES: usize = 256 << 10;

/// Runs of whole lines, in order. Reading ends within a line that is longer than [`MAX_RECORD`].
pub struct Records<'a> {
    pub(super) name: String,
    pub(super) bytes: Option<Box<dyn Read + 'a>>,
    pub(super) pending: Vec<u8>,
    pub(super) job: &'a Job<'a>,
}

impl Records<'_> {
    fn read(&mut self) -> Result<Option<Vec<u8>>> {
        let size = self.job.grain(READ_BYTES);
        while let Some(source) = &mut self.bytes {
            self.job.check()?;
            let start = self.pending.len();
            self.pending.resize(start + size, 0);
            let read = source.read(&mut self.pending[start..]);
            let len = read.map_err(|source| read_error(&self.name, source, self.job))?;
            self.pending.truncate(start + len);
            // A carriage return at the very end may yet be followed by its line feed.
            let (from, end) = (start.saturating_sub(1), start + len);
            let fresh = &self.pending[from..end - usize::from(self.pending.ends_with(b"\r"))];
            if let Some(last) = memchr::memrchr2(b'\n', b'\r', fresh) {
                let mut rest = Vec::with_capacity(end - from - last + size);
                rest.extend(self.pending.drain(from + last + 1..));
                return Ok(Some(std::mem::replace(&mut self.pending, rest)));
            }
            self.bytes.take_if(|_| len == 0 || end > MAX_RECORD);
        }
        Ok(Some(std::mem::take(&mut self.pending)).filter(|last| !last.is_empty()))
    }
}

impl Iterator for Records<'_> {
    type Item = Result<Vec<u8>>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read().transpose()
    }
}

/// Each line of `bytes`, and its ending: LF, CRLF, CR, or none for the last.
pub fn split_lines(mut bytes: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> {
    std::iter::from_fn(move || {
        let end =
            memchr::memchr2(b'\n', b'\r', bytes).or((!bytes.is_empty()).then_some(bytes.len()))?;
        let line = bytes.split_off(..end)?;
        let ending = if bytes.starts_with(b"\r\n") { 2 } else { bytes.len().min(1) };
        Some((line, bytes.split_off(..ending)?))
    })
}
