//! Splits text at ASCII white space, 64 bytes at a time.
//!
//! Every tokenizer treats the resulting pieces one by one, with no memory between them. That
//! is what lets a corpus be cut before any gap, and a piece's tokens be cached.

use std::ops::Range;

use crate::hardware::{BLOCK, mask, u8x16, within};

/// Whether `byte` is ASCII white space: a space, or tab to carriage return.
#[inline]
pub fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

/// A bit for each byte of the block that starts `bytes`: set for white space and past the end.
#[inline]
pub fn spaces(bytes: &[u8]) -> u64 {
    mask(bytes, b' ', |bytes| within(bytes, b'\t', b'\r') | bytes.simd_eq(u8x16::splat(b' ')))
}

/// `text` without the ASCII white space at its start.
#[inline]
pub fn trim_start(text: &str) -> &str {
    &text[text.bytes().take_while(|&byte| is_space(byte)).count()..]
}

/// `text` without the ASCII white space at its end.
#[inline]
pub fn trim_end(text: &str) -> &str {
    &text[..text.bytes().rposition(|byte| !is_space(byte)).map_or(0, |last| last + 1)]
}

/// The number of line feeds in `text`.
#[inline]
pub fn count_lines(text: &str) -> u64 {
    memchr::memchr_iter(b'\n', text.as_bytes()).count() as u64
}

/// The white space before a piece.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gap {
    /// None: the piece begins the text.
    None,
    /// Spaces within a line.
    Space,
    /// One line end.
    Line,
    /// At least one blank line.
    Paragraph,
}

impl Gap {
    /// Classifies a run of white space.
    #[inline]
    pub fn of(spaces: &[u8]) -> Self {
        if spaces == b" " {
            return Self::Space;
        }
        let ends_line = |at: &usize| match spaces[*at] {
            b'\r' => spaces.get(at + 1) != Some(&b'\n'),
            byte => byte == b'\n',
        };
        match (0..spaces.len()).filter(ends_line).count() {
            0 if spaces.is_empty() => Self::None,
            0 => Self::Space,
            1 => Self::Line,
            _ => Self::Paragraph,
        }
    }
}

/// The pieces of `text`, each with the gap before it. A final gap comes with an empty piece.
#[inline]
pub fn pieces(text: &str) -> impl Iterator<Item = (Gap, Range<usize>)> {
    let bytes = text.as_bytes();
    let mut edges = Edges { bytes, next_block: 0, bits: 0, after_space: 1 };
    let mut end = 0;
    std::iter::from_fn(
        #[inline(always)]
        move || {
            (end < bytes.len()).then(
                #[inline(always)]
                || {
                    let start = edges.next();
                    let gap = Gap::of(&bytes[end..start]);
                    end = edges.next();
                    (gap, start..end)
                },
            )
        },
    )
}

/// Where the last `count` pieces of `text` start; 0 if it has fewer.
#[inline]
pub fn last_pieces(text: &str, mut count: usize) -> usize {
    let mut end = text.len();
    while end > 1 {
        let start = end.saturating_sub(BLOCK);
        let spaces = spaces(&text.as_bytes()[start..end]);
        let mut starts = spaces << 1 & !spaces;
        while let Some(last) = starts.checked_ilog2() {
            count -= 1;
            if count == 0 {
                return start + last as usize;
            }
            starts ^= 1 << last;
        }
        end = start + 1;
    }
    0
}

/// The places where white space gives way to other text, or the reverse.
struct Edges<'a> {
    bytes: &'a [u8],
    next_block: usize,
    bits: u64,
    after_space: u64,
}

impl Edges<'_> {
    /// The next edge, or the length of the text once there are no more.
    #[inline]
    fn next(&mut self) -> usize {
        while self.bits == 0 {
            if self.next_block >= self.bytes.len() {
                return self.bytes.len();
            }
            // Reading some bytes again is quicker than padding the last block.
            let start = self.next_block.min(self.bytes.len().saturating_sub(BLOCK));
            let spaces = !(!spaces(&self.bytes[start..]) >> (self.next_block - start));
            self.bits = spaces ^ (spaces << 1 | self.after_space);
            self.after_space = spaces >> (BLOCK - 1);
            self.next_block += BLOCK;
        }
        let edge = self.next_block - BLOCK + self.bits.trailing_zeros() as usize;
        self.bits &= self.bits - 1;
        edge
    }
}
