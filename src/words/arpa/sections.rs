//! Cuts an ARPA file at its headings: the lines that begin with a backslash.

use crate::io::{Chunks, Cut, Input};
use crate::text::count_lines;
use crate::{Error, Result};

/// Whole lines of one section.
pub struct Block {
    pub text: String,
    /// The number of the first.
    pub line: u64,
}

impl Block {
    /// The lines that are not blank, with their numbers.
    pub fn lines(&self) -> impl Iterator<Item = (u64, &str)> {
        (self.line..)
            .zip(self.text.split('\n'))
            .map(|(number, line)| (number, line.trim_ascii()))
            .filter(|it| !it.1.is_empty())
    }
}

/// A file being read, section by section.
pub struct Sections<'a> {
    pub name: String,
    chunks: Chunks<'a>,
    /// Text that has been read but not handed out.
    pending: String,
    line: u64,
}

impl<'a> Sections<'a> {
    pub fn new(input: Input<'a>) -> Self {
        let name = input.name.clone();
        Self { name, chunks: input.chunks(Cut::Line, 1), pending: String::new(), line: 1 }
    }

    /// The rest of the current section.
    pub fn blocks(&mut self) -> impl Iterator<Item = Result<Block>> {
        std::iter::from_fn(|| self.block().transpose())
    }

    fn block(&mut self) -> Result<Option<Block>> {
        if self.pending.is_empty() {
            self.pending =
                self.chunks.next().transpose()?.map(|chunk| chunk.text).unwrap_or_default();
        }
        let heading = memchr::memchr_iter(b'\\', self.pending.as_bytes()).find_map(|at| {
            let before = self.pending[..at].trim_end_matches([' ', '\t']);
            (before.is_empty() || before.ends_with('\n')).then_some(before.len())
        });
        let block = self.take(heading.unwrap_or(self.pending.len()));
        Ok((!block.text.is_empty()).then_some(block))
    }

    fn take(&mut self, len: usize) -> Block {
        let rest = self.pending.split_off(len);
        let block = Block { text: std::mem::replace(&mut self.pending, rest), line: self.line };
        self.line += count_lines(&block.text);
        block
    }

    /// Skips to the next heading and returns it; `None` at the end of the file.
    pub fn heading(&mut self) -> Result<Option<String>> {
        while self.block()?.is_some() {}
        Ok(self.pending.find('\n').map(|end| self.take(end + 1).text.trim().to_ascii_lowercase()))
    }

    /// Reads the next heading, which must be `wanted`.
    pub fn expect(&mut self, wanted: &str) -> Result<()> {
        match self.heading()? {
            Some(found) if found == wanted => Ok(()),
            Some(_) => {
                Err(Error::line(&self.name, self.line - 1, format!("expected {wanted} here")))
            }
            None => Err(Error::file(
                &self.name,
                format!("the file is cut short before {wanted}; copy it again"),
            )),
        }
    }
}
