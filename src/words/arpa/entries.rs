//! Parses the lines of one order: a log probability, the words, and perhaps a back-off weight.

use std::ops::AddAssign;

use smallvec::SmallVec;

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

/// The section that is being parsed.
#[derive(Clone, Copy)]
pub struct Section<'a> {
    pub file: &'a str,
    pub order: usize,
    pub is_last: bool,
}

impl Section<'_> {
    /// Passes the words and weights of each line to `visit`.
    pub fn parse<'b>(
        self,
        block: &'b Block,
        mut visit: impl FnMut(&[&'b str], Weights),
    ) -> Result<Tally> {
        let (mut fields, mut tally) = (SmallVec::<[&str; 16]>::new(), Tally::default());
        let (mut line, mut end) = (block.line, 0);
        for (gap, piece) in pieces(&block.text) {
            if matches!(gap, Gap::Line | Gap::Paragraph) {
                if !fields.is_empty() {
                    let weights = self
                        .weights(&fields, line, &mut tally)
                        .map_err(|problem| Error::line(self.file, line, problem))?;
                    visit(&fields[1..=self.order], weights);
                    fields.clear();
                }
                line +=
                    if gap == Gap::Line { 1 } else { count_lines(&block.text[end..piece.start]) };
            }
            end = piece.end;
            fields.push(&block.text[piece]);
        }
        Ok(tally)
    }

    #[inline(always)]
    fn weights(
        self,
        fields: &[&str],
        line: u64,
        tally: &mut Tally,
    ) -> std::result::Result<Weights, String> {
        if !(self.order + 1..=self.order + 2).contains(&fields.len()) {
            return Err(format!(
                "expected a log probability, {} words and at most a back-off weight",
                self.order
            ));
        }
        let number = |field: &str| {
            let number = fast_float2::parse::<f64, _>(field).ok().map(|number| number as f32);
            let number = number.filter(|&number| number < f32::INFINITY);
            number.ok_or_else(|| format!("expected a number, not {field:?}"))
        };
        let (prob, backoff) =
            (number(fields[0])?, fields.get(self.order + 1).map_or(Ok(0.0), |it| number(it))?);
        *tally += Tally {
            entries: 1,
            positive: (prob > 0.0).into(),
            needless_backoffs: (self.is_last && backoff != 0.0).into(),
        };
        // Adding zero turns -0 into 0.
        Ok(Weights { prob: prob.min(0.0) + 0.0, backoff: backoff + 0.0, line: line as u32 })
    }
}
