//! Parts of text files that can be read apart, and together give the sentences of the whole.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::input::regular_size;
use super::{Cut, Decoding, Input, STANDARD_STREAM, display_name};
use crate::parallel::Job;
use crate::{Error, Result};

const UTF_8_MARK: &[u8] = b"\xEF\xBB\xBF";

/// A file, or some whole sentences of one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Span {
    /// The file.
    pub path: PathBuf,
    /// The bytes of it, unless they are all.
    pub bytes: Option<Range<u64>>,
    /// The size that the file had when it was cut, perhaps on another machine.
    pub file_size: Option<u64>,
}

impl Span {
    /// All of a file.
    pub fn whole(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), bytes: None, file_size: None }
    }

    /// Cuts a file into spans of about `size` bytes, each with its size. They end with a line,
    /// or with a blank one for `paragraphs`. Compressed and UTF-16 files stay whole.
    pub fn cut(
        path: &Path,
        size: u64,
        paragraphs: bool,
        decoding: Decoding,
        job: &Job<'_>,
    ) -> Result<Vec<(Self, u64)>> {
        let name = display_name(path);
        let len = (path != STANDARD_STREAM).then(|| regular_size(path)).transpose()?.flatten();
        let len = len.ok_or_else(|| {
            Error::file(
                &name,
                "a cluster cannot read a pipe; name a file that its workers can open",
            )
        })?;
        let mut starts = vec![0];
        if len > size && Input::open(path, decoding, job)?.expect_text()?.has_plain_lines() {
            let mut file = BufReader::new(File::open(path).map_err(|it| Error::io(&name, it))?);
            while let Some(from) = starts.last().map(|last| last + size).filter(|&it| it < len) {
                job.check()?;
                let end = sentence_end(&mut file, from, paragraphs);
                starts.push(end.map_err(|source| Error::io(&name, source))?);
            }
        }
        starts.retain(|&start| start == 0 || start < len);
        starts.push(len);
        let span = |pair: &[u64]| {
            let bytes = (starts.len() > 2).then_some(pair[0]..pair[1]);
            (Self { path: path.into(), bytes, file_size: Some(len) }, pair[1] - pair[0])
        };
        Ok(starts.windows(2).map(span).collect())
    }

    /// Opens the span.
    pub fn open<'a>(&self, decoding: Decoding, job: &'a Job<'a>) -> Result<Input<'a>> {
        let name = display_name(&self.path);
        if self.file_size.is_some() && regular_size(&self.path)? != self.file_size {
            let problem = "a worker finds this file with another size; \
                           let it finish being written or copied, and train again";
            return Err(Error::file(&name, problem));
        }
        let Some(bytes) = &self.bytes else { return Input::open(&self.path, decoding, job) };
        let open = || {
            let (mut file, mut opening) = (File::open(&self.path)?, Vec::new());
            // The file's mark still holds, and a line end keeps the span from being judged by
            // how it begins.
            if bytes.start > 0 {
                file.by_ref().take(3).read_to_end(&mut opening)?;
                opening.truncate(if opening == UTF_8_MARK { 3 } else { 0 });
                opening.push(b'\n');
            }
            file.seek(SeekFrom::Start(bytes.start))?;
            Ok(Cursor::new(opening).chain(file.take(bytes.end - bytes.start)))
        };
        let source = open().map_err(|source| Error::io(&name, source))?;
        Input::new(name, source, true, decoding, job)
    }

    /// An error from reading the span, with its line counted from the start of the file.
    pub fn locate(&self, error: Error, decoding: Decoding, job: &Job<'_>) -> Error {
        if self.bytes.is_none() || !matches!(error, Error::Line { .. }) {
            return error;
        }
        let whole = Input::open(&self.path, decoding, job).ok();
        whole.and_then(|it| it.chunks(Cut::GapOrHan, 1).find_map(Result::err)).unwrap_or(error)
    }
}

/// The first place after `from` where a sentence is sure to begin, or the end of the file.
fn sentence_end(file: &mut BufReader<File>, from: u64, paragraphs: bool) -> io::Result<u64> {
    file.seek(SeekFrom::Start(from))?;
    while file.skip_until(b'\n')? > 0 && paragraphs {
        if matches!(file.fill_buf()?, [b'\n', ..] | [b'\r', b'\n', ..]) {
            file.skip_until(b'\n')?;
            break;
        }
    }
    file.stream_position()
}
