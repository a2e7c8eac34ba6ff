//! Parses the lines of one order: a log probability, the words, and perhaps a back-off weight.

use std::ops::{AddAssign, Range};

use super::fields::Fields;
use super::sections::Block;
use crate::text::trim_start;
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
            let visible = |line: &str| match trim_start(line) {
                "" => line.to_owned(),
                _ => line.replace('\x0B', "\u{240B}").replace('\x0C', "\u{240C}"),
            };
            block.text = block.text.split_inclusive('\n').map(visible).collect();
        }
        let (text, mut lines) = (&*block.text, Lines::default());
        let Fields { edges, firsts } = Fields::of(text);
        let fields: &[[usize; 2]] = edges.as_chunks().0;
        lines.words.reserve(fields.len());
        lines.weights.reserve(firsts.len());
        for (&(first, number), &(end, _)) in firsts.iter().zip(&firsts[1..]) {
            let line = block.line + number;
            let added = self.add(text, &fields[first..end], line, &mut lines);
            added.map_err(|problem| Error::line(self.file, line, problem))?;
        }
        Ok(lines)
    }

    /// Adds the entry of a line with these `fields`.
    #[inline(always)]
    fn add(
        self,
        text: &str,
        fields: &[[usize; 2]],
        line: u64,
        Lines { words, weights, tally }: &mut Lines,
    ) -> std::result::Result<(), String> {
        let number = |[start, end]: [usize; 2]| {
            let number = fast_float2::parse::<f64, _>(&text.as_bytes()[start..end]).ok();
            let number = number.map(|number| number as f32).filter(|&it| it < f32::INFINITY);
            number.ok_or_else(|| format!("expected a number, not {:?}", &text[start..end]))
        };
        let (prob, backoff) = match fields.get(1 + self.order..) {
            Some([]) => (number(fields[0])?, 0.0),
            Some(&[backoff]) => (number(fields[0])?, number(backoff)?),
            _ => {
                return Err(format!(
                    "expected a log probability, {} words and at most a back-off weight",
                    self.order
                ));
            }
        };
        words.extend(fields[1..=self.order].iter().map(|&[start, end]| start..end));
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
