//! The one reader of text files: decompresses, decodes, and turns every line end into LF.

use std::fs;
use std::io::{self, Cursor, Read};
use std::path::Path;

use encoding_rs::DecoderResult::{InputEmpty, OutputFull};
use encoding_rs::{CoderResult, Decoder, Encoding};

use super::compression::Members;
use super::content::{HEAD_BYTES, unreadable};
use super::waiting::{Access, Watched, open_waiting};
use super::{Chunks, Content, Cut, Decoding, Records, STANDARD_STREAM, Supply, display_name};
use crate::parallel::Job;
use crate::text::count_lines;
use crate::{Error, Result};

const READ_BYTES: usize = 128 << 10;
/// The decoder touches every spare page of its string on each call, which would take quadratic time
/// on a huge line. So it is not given a string longer than this.
const LONG_BYTES: usize = 2 << 20;

/// Fails now if any of `paths` cannot be read later. Returns their size, or 0 if it is unknown.
pub fn check_inputs(paths: &[impl AsRef<Path>]) -> Result<u64> {
    let mut total = Some(0);
    for path in paths.iter().map(AsRef::as_ref) {
        let size = if path == STANDARD_STREAM { None } else { regular_size(path)? };
        total = total.zip(size).map(|(total, size)| total + size);
    }
    if paths.iter().filter(|path| path.as_ref() == STANDARD_STREAM).count() > 1 {
        return Err(Error::Argument("standard input (-) can be read only once".into()));
    }
    Ok(total.unwrap_or(0))
}

/// The size of a regular file, or `None` for a pipe or a device.
pub(super) fn regular_size(path: &Path) -> Result<Option<u64>> {
    let fail = |source| Error::io(&display_name(path), source);
    let metadata = fs::metadata(path).map_err(fail)?;
    if metadata.is_dir() {
        return Err(fail(io::ErrorKind::IsADirectory.into()));
    }
    Ok(metadata.is_file().then_some(metadata.len()))
}

/// An open text file.
pub struct Input<'a> {
    /// The file's name for messages.
    pub name: String,
    /// What the file holds.
    pub content: Content,
    /// Whether opening the path again gives the same text.
    pub rereadable: bool,
    /// Whether reading may have to wait.
    pub supply: Supply,
    compressed: bool,
    /// That of the byte-order mark, or else the one asked for.
    decoding: Decoding,
    /// The length of that mark.
    mark: usize,
    bytes: Box<dyn Read + 'a>,
    buffer: Vec<u8>,
    decoder: Decoder,
    line: u64,
    after_cr: bool,
    job: &'a Job<'a>,
}

impl<'a> Input<'a> {
    /// Opens a plain, gzip or zstd file; `-` is standard input.
    pub fn open(path: &Path, decoding: Decoding, job: &'a Job<'a>) -> Result<Self> {
        if path == STANDARD_STREAM {
            let input = Self::new("standard input".into(), io::stdin(), false, decoding, job)?;
            return Ok(Self { supply: Supply::of(&io::stdin()), ..input });
        }
        let (name, regular) = (display_name(path), regular_size(path)?.is_some());
        let file = open_waiting(path, Access::Read, job)
            .map_err(|source| read_error(&name, source, job))?;
        let supply = if regular { Supply::File } else { Supply::of(&file) };
        Ok(Self { supply, ..Self::new(name, file, regular, decoding, job)? })
    }

    /// Reads from `source`, which may block unless it is `rereadable`.
    pub fn new(
        name: String,
        source: impl Read + 'a,
        rereadable: bool,
        decoding: Decoding,
        job: &'a Job<'a>,
    ) -> Result<Self> {
        let fail = |source| read_error(&name, source, job);
        let (head, bytes) =
            peek(Watched { source, blocks: !rereadable, job }, false).map_err(fail)?;
        let mut compressed = true;
        let (head, bytes) = match *head {
            [0x1F, 0x8B, ..] => peek(Members::new(bytes), rereadable),
            // A frame, or the skippable frame with which parallel compressors begin.
            [0x28, 0xB5, 0x2F, 0xFD, ..] | [0x50..=0x5F, 0x2A, 0x4D, 0x18, ..] => {
                zstd::Decoder::new(bytes).and_then(|mut decoder| {
                    decoder.window_log_max(31)?;
                    peek(decoder, rereadable)
                })
            }
            _ => {
                compressed = false;
                Ok((head, bytes))
            }
        }
        .map_err(fail)?;
        if let Some(problem) = unreadable(&head) {
            return Err(Error::file(&name, problem));
        }
        let content = Content::of(&head);
        // Tables are UTF-8, whatever encoding is given for the texts beside them.
        let decoding = if content == Content::BigramTable { Decoding::default() } else { decoding };
        let (encoding, mark) = Encoding::for_bom(&head).unwrap_or((decoding.encoding, 0));
        Ok(Self {
            name,
            content,
            rereadable,
            supply: if rereadable { Supply::File } else { Supply::Pipe(None) },
            compressed,
            decoding: Decoding { encoding, ..decoding },
            mark,
            bytes,
            buffer: vec![0; job.grain(HEAD_BYTES)],
            decoder: decoding.encoding.new_decoder(),
            line: 1,
            after_cr: false,
            job,
        })
    }

    /// Refuses a model or a table where running text is wanted.
    pub fn expect_text(self) -> Result<Self> {
        if self.content == Content::Text {
            return Ok(self);
        }
        let problem = format!("this is {}, not a text; name a text file", self.content.noun());
        Err(Error::file(&self.name, problem))
    }

    /// Whether the file can be cut after any byte that is a line feed.
    pub(super) fn has_plain_lines(&self) -> bool {
        !self.compressed && self.decoding.encoding.is_ascii_compatible()
    }

    /// The text in chunks of about `size` bytes.
    pub fn chunks(mut self, cut: Cut, size: usize) -> Chunks<'a> {
        let job = self.job;
        Chunks::new(move |text| self.read_into(text), cut, job.grain(size))
    }

    /// The lines as they are stored, and their encoding. UTF-16, whose lines cannot be told by
    /// their bytes, comes as UTF-8.
    pub fn records(mut self) -> Result<(impl Iterator<Item = Result<Vec<u8>>> + 'a, Decoding)> {
        let Self { decoding, job, .. } = self;
        if !decoding.encoding.is_ascii_compatible() {
            let chunks = self.chunks(Cut::Line, 1).map(|chunk| Ok(chunk?.text.into_bytes()));
            return Ok((Box::new(chunks) as Box<dyn Iterator<Item = _>>, Decoding::default()));
        }
        let mark = self.bytes.read_exact(&mut [0; 3][..self.mark]);
        mark.map_err(|source| read_error(&self.name, source, job))?;
        let records =
            Records { name: self.name, bytes: Some(self.bytes), pending: Vec::new(), job };
        Ok((Box::new(records), decoding))
    }

    /// Appends some text, and returns whether more may follow.
    fn read_into(&mut self, text: &mut String) -> Result<bool> {
        self.job.check()?;
        let len =
            self.bytes.read(&mut self.buffer).map_err(|e| read_error(&self.name, e, self.job))?;
        let (last, start) = (len == 0, text.len());
        let valid = if start < LONG_BYTES {
            self.decode(len, text)
        } else {
            let mut fresh = String::new();
            let valid = self.decode(len, &mut fresh);
            text.push_str(&fresh);
            valid
        };
        // The buffer starts small, so that a short file does not pay for clearing it.
        if len == self.buffer.len() {
            self.buffer.resize(self.job.grain(READ_BYTES), 0);
        }
        self.unify_line_ends(text, start);
        self.line += count_lines(&text[start..]);
        if !valid {
            return Err(Error::line(&self.name, self.line, self.decoding.complaint()));
        }
        Ok(!last)
    }

    /// Appends the text of `len` bytes of the buffer, and returns whether they were valid.
    fn decode(&mut self, len: usize, text: &mut String) -> bool {
        let (mut bytes, last) = (&self.buffer[..len], len == 0);
        loop {
            text.reserve(bytes.len() + 16);
            let (result, read) = if self.decoding.replace {
                let (result, read, _) = self.decoder.decode_to_string(bytes, text, last);
                (if result == CoderResult::OutputFull { OutputFull } else { InputEmpty }, read)
            } else {
                self.decoder.decode_to_string_without_replacement(bytes, text, last)
            };
            if result != OutputFull {
                return result == InputEmpty;
            }
            bytes = &bytes[read..];
        }
    }

    fn unify_line_ends(&mut self, text: &mut String, start: usize) {
        let fresh = &text.as_bytes()[start..];
        if fresh.is_empty() || !self.after_cr && memchr::memchr(b'\r', fresh).is_none() {
            return;
        }
        let fresh = text.split_off(start);
        let after_lf = |at: usize| at + usize::from(fresh[at..].starts_with('\n'));
        let mut from = if self.after_cr { after_lf(0) } else { 0 };
        for cr in memchr::memchr_iter(b'\r', fresh.as_bytes()) {
            text.push_str(&fresh[from..cr]);
            text.push('\n');
            from = after_lf(cr + 1);
        }
        text.push_str(&fresh[from..]);
        self.after_cr = fresh.ends_with('\r');
    }
}

/// The first bytes of `source`, and a reader that still begins with them.
///
/// Unless they are wanted `in_full`, a read that ends a line is enough: someone may be typing.
fn peek<'a>(
    mut source: impl Read + 'a,
    in_full: bool,
) -> io::Result<(Vec<u8>, Box<dyn Read + 'a>)> {
    let mut head = vec![0; HEAD_BYTES];
    let mut len = 0;
    while len < head.len() && (in_full || !head[..len].ends_with(b"\n")) {
        match source.read(&mut head[len..])? {
            0 => return Ok((head[..len].to_vec(), Box::new(Cursor::new(head).take(len as u64)))),
            read => len += read,
        }
    }
    head.truncate(len);
    Ok((head.clone(), Box::new(Cursor::new(head).chain(source))))
}

pub(super) fn read_error(name: &str, source: io::Error, job: &Job<'_>) -> Error {
    if let Err(interrupted) = job.check() {
        interrupted
    } else if source.raw_os_error().is_some() {
        Error::io(name, source)
    } else {
        Error::file(
            name,
            format!("the compressed data is damaged or cut short ({source}); copy it again"),
        )
    }
}
