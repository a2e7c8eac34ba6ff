//! Parses the lines of one order: a log probability, the words, and perhaps a back-off weight.

use std::ops::{AddAssign, Range};

use super::sections::Block;
use crate::text::{Gap, count_lines, pieces};
use crate::{Error, Result};

/// The numbers of one n-gram.
#[derive(Clone, Copy, Debug)]
pub struct Weights {
    pub prob: f32,
    pub backoff: f32,
    /// Its line, for messages.
    pub line: u32,
}

/// How many entries were read, and how many of them had to be put right.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub entries: u64,
    pub positive: u64,
    pub needless_backoffs: u64,
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.entries += other.entries;
        self.positive += other.positive;
        self.needless_backoffs += other.needless_backoffs;
    }
}

/// The entries of a block.
#[derive(Default)]
pub struct Lines {
    /// Where the words of each entry lie in the block, one entry after another.
    pub words: Vec<Range<usize>>,
    pub weights: Vec<Weights>,
    pub tally: Tally,
}

/// The section that is being parsed.
#[derive(Clone, Copy)]
pub struct Section<'a> {
    pub file: &'a str,
    pub order: usize,
    pub is_last: bool,
}

impl Section<'_> {
    /// Parses the lines of `block`.
    pub fn parse(self, block: &mut Block) -> Result<Lines> {
        // `lmplz` lets these into words, though no query can: they get their visible signs.
        if memchr::memchr2(b'\x0B', b'\x0C', block.text.as_bytes()).is_some() {
            block.text = block.text.replace('\x0B', "\u{240B}").replace('\x0C', "\u{240C}");
        }
        let (text, mut lines) = (&*block.text, Lines::default());
        lines.words.reserve(text.len() / 8);
        lines.weights.reserve(text.len() / 24);
        // The fields of the current line: its first, and the rest at the end of `words`.
        let (mut first, mut line, mut end) = (None, block.line, 0);
        for (gap, piece) in pieces(text) {
            if matches!(gap, Gap::Line | Gap::Paragraph) {
                if let Some(prob) = first.take() {
                    let closed = self.close(text, prob, line, &mut lines);
                    closed.map_err(|problem| Error::line(self.file, line, problem))?;
                }
                line += if gap == Gap::Line { 1 } else { count_lines(&text[end..piece.start]) };
            }
            end = piece.end;
            match first {
                None => first = Some(piece),
                Some(_) => lines.words.push(piece),
            }
        }
        Ok(lines)
    }

    /// Ends a line whose first field is `prob`.
    #[inline(always)]
    fn close(
        self,
        text: &str,
        prob: Range<usize>,
        line: u64,
        Lines { words, weights, tally }: &mut Lines,
    ) -> std::result::Result<(), String> {
        let number = |field: Range<usize>| {
            let number = fast_float2::parse::<f64, _>(&text.as_bytes()[field.clone()]).ok();
            let number = number.map(|number| number as f32).filter(|&it| it < f32::INFINITY);
            number.ok_or_else(|| format!("expected a number, not {:?}", &text[field]))
        };
        let (prob, backoff) = match words.len().checked_sub((weights.len() + 1) * self.order) {
            Some(0) => (number(prob)?, 0.0),
            Some(1) => (number(prob)?, words.pop().map_or(Ok(0.0), number)?),
            _ => {
                return Err(format!(
                    "expected a log probability, {} words and at most a back-off weight",
                    self.order
                ));
            }
        };
        *tally += Tally {
            entries: 1,
            positive: (prob > 0.0).into(),
            needless_backoffs: (self.is_last && backoff != 0.0).into(),
        };
        // Adding zero turns -0 into 0.
        weights.push(Weights {
            prob: prob.min(0.0) + 0.0,
            backoff: backoff + 0.0,
            line: line as u32,
        });
        Ok(())
    }
}
