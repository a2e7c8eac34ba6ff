//! Cuts a stream of text into chunks that can be processed apart.

use crate::Result;
use crate::text::is_space;

/// Where a chunk may end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cut {
    /// After a line end.
    Line,
    /// Before a run of white space, so that neither a piece nor a gap is split.
    Gap,
    /// The same, or else between two Han characters, since Chinese may have no spaces at all.
    GapOrHan,
}

/// A stretch of a text. The last one ends with a line end, whether or not the text did.
#[derive(Clone, Debug)]
pub struct Chunk {
    /// The stretch itself.
    pub text: String,
    /// Whether it begins the text.
    pub first: bool,
}

/// Appends some text to a string, and returns whether more may follow.
type Fill<'a> = Box<dyn FnMut(&mut String) -> Result<bool> + 'a>;

/// The chunks of a text, in order.
pub struct Chunks<'a> {
    fill: Option<Fill<'a>>,
    cut: Cut,
    size: usize,
    pending: String,
    first: bool,
}

impl<'a> Chunks<'a> {
    /// Chunks of about `size` bytes of the text that `fill` appends, call by call.
    pub fn new(fill: impl FnMut(&mut String) -> Result<bool> + 'a, cut: Cut, size: usize) -> Self {
        Self { fill: Some(Box::new(fill)), cut, size, pending: String::new(), first: true }
    }

    /// The last place after `from` where a chunk may end.
    fn last_cut(&self, from: usize) -> Option<usize> {
        let bytes = &self.pending.as_bytes()[from..];
        let last = |ends: fn(&[u8]) -> bool, len| bytes.windows(len).rposition(ends);
        let gap = || last(|it| !is_space(it[0]) && is_space(it[1]), 2).map(|at| at + 1);
        let han = || last(|it| matches!(it, [0xE5..=0xE9, _, _, 0xE5..=0xE9]), 4).map(|at| at + 3);
        let at = match self.cut {
            Cut::Line => memchr::memrchr(b'\n', bytes).map(|at| at + 1),
            Cut::Gap => gap(),
            Cut::GapOrHan => gap().or_else(han),
        };
        at.map(|at| from + at)
    }

    fn take(&mut self, end: usize) -> Chunk {
        let mut rest = String::with_capacity(self.pending.capacity().min(4 * self.size));
        rest.push_str(&self.pending[end..]);
        self.pending.truncate(end);
        let text = std::mem::replace(&mut self.pending, rest);
        Chunk { text, first: std::mem::take(&mut self.first) }
    }
}

impl Iterator for Chunks<'_> {
    type Item = Result<Chunk>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut searched = 0;
        loop {
            let more = self.fill.as_mut()?(&mut self.pending);
            if !matches!(more, Ok(true)) {
                self.fill = None;
                if let Err(error) = more {
                    return Some(Err(error));
                }
                let ended = self.pending.is_empty() && self.cut == Cut::Line;
                if !ended && !self.pending.ends_with('\n') {
                    self.pending.push('\n');
                }
                return (!ended).then(|| Ok(self.take(self.pending.len())));
            }
            if self.pending.len() >= self.size {
                if let Some(end) = self.last_cut(searched) {
                    return Some(Ok(self.take(end)));
                }
                searched = self.pending.len().saturating_sub(3);
            }
        }
    }
}
