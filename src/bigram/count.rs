//! Counts the bigrams of a stream of text.
//!
//! Mostly-ASCII text is counted as pairs of bytes in a flat table, and only the bigrams around
//! its few other characters go to a hash table. In other text, all bigrams go there.

use super::pairs::{Pairs, key, key_of};
use super::{START, Table};
use crate::hardware::{BLOCK, mask, u8x16, with_wide_vectors, within};
use crate::text::compose;

/// Bytes counted at a time, so that their keys stay in the first-level cache.
const STRETCH: usize = 2048;
/// Room for a stretch, the rest of its last character, and one round of `positions`.
const ROOM: usize = STRETCH + 16;
/// Counting less text than this does not repay clearing and reading the flat table.
const FLAT_AFTER: usize = 16 << 10;
/// The length of a row of the flat table. A power of two would crowd a few cache sets.
const ROW: u16 = 144;
/// The row and column of all bytes beyond ASCII, whose pairs mean nothing.
const WIDE: u8 = 128;
/// Where the flat table's second copy starts. A repeated pair would wait for its own last store.
const COPY: u16 = ROW * (WIDE as u16 + 1);

/// Accumulates the bigrams of consecutive parts of one text.
pub struct Counter {
    previous: char,
    flat: Option<Box<[u32; 1 << 16]>>,
    /// Bytes seen since the flat table was last emptied, which bounds its counts.
    pending: usize,
    pairs: Pairs,
    positions: [u16; ROOM],
    keys: Vec<u64>,
}

impl Counter {
    pub fn new() -> Self {
        let pairs = Pairs::new();
        Self {
            previous: START,
            flat: None,
            pending: 0,
            pairs,
            positions: [0; ROOM],
            keys: Vec::new(),
        }
    }

    /// Counts the next part of the text, which must not begin inside a composed character.
    pub fn add(&mut self, text: &str) {
        let text = compose(text);
        with_wide_vectors(
            #[inline(always)]
            || self.add_composed(&text),
        );
    }

    #[inline(always)]
    fn add_composed(&mut self, mut rest: &str) {
        self.keys.resize(self.keys.len().max(ROOM.min(rest.len() + 2)), 0);
        while let Some(first) = rest.chars().next() {
            let stretch;
            (stretch, rest) = rest.split_at(rest.ceil_char_boundary(STRETCH));
            let bytes = stretch.as_bytes();
            self.pending += bytes.len();
            let sample: u16 = bytes.iter().take(256).map(|byte| u16::from(byte >> 7)).sum();
            let len = if usize::from(sample) > bytes.len().min(256) / 3 || self.pending < FLAT_AFTER
            {
                self.list_all(bytes)
            } else {
                self.count_ascii(bytes);
                self.list_wide(bytes)
            };
            self.keys[len] = key_of([self.previous, first]);
            self.pairs.add_each(&self.keys[..=len]);
            self.previous = stretch.chars().next_back().unwrap_or(first);
            if self.pending > 1 << 31 {
                self.empty_flat();
            }
        }
    }

    pub fn finish(mut self) -> Table {
        self.empty_flat();
        Table::from_counts(self.pairs.into_counts())
    }

    #[inline(always)]
    fn count_ascii(&mut self, bytes: &[u8]) {
        let flat = &mut **self.flat.get_or_insert_with(bytemuck::zeroed_box);
        let cells = &mut self.positions[..bytes.len() - 1];
        for (cell, (&first, &second)) in cells.iter_mut().zip(bytes.iter().zip(&bytes[1..])) {
            *cell = u16::from(first.min(WIDE)) * ROW + u16::from(second.min(WIDE));
        }
        let (groups, rest) = cells.as_chunks::<8>();
        for &group in groups {
            for (at, cell) in (0..).zip(group) {
                flat[usize::from(cell.wrapping_add(at % 2 * COPY))] += 1;
            }
        }
        for &cell in rest {
            flat[usize::from(cell)] += 1;
        }
    }

    fn empty_flat(&mut self) {
        self.pending = 0;
        let Some(flat) = self.flat.take() else { return };
        for (first, second) in
            (0..WIDE).flat_map(|first| (0..WIDE).map(move |second| (first, second)))
        {
            let cell = u16::from(first) * ROW + u16::from(second);
            let count =
                u64::from(flat[usize::from(cell)]) + u64::from(flat[usize::from(cell + COPY)]);
            if count > 0 {
                self.pairs.add(key_of([first.into(), second.into()]), count);
            }
        }
    }

    /// Lists the key of every bigram within `bytes`, and returns their number.
    #[inline(always)]
    fn list_all(&mut self, bytes: &[u8]) -> usize {
        let len = positions::<8>(bytes, &mut self.positions, |bytes| !within(bytes, 0x80, 0xBF));
        self.positions[len] = bytes.len() as u16;
        for (slot, starts) in self.keys.iter_mut().zip(self.positions[..=len].windows(3)) {
            *slot = key(bytes, starts[0].into()..starts[2].into());
        }
        len - 1
    }

    /// Like `list_all`, but without the bigrams of two ASCII characters.
    #[inline(always)]
    fn list_wide(&mut self, bytes: &[u8]) -> usize {
        const WIDTH: [u8; 16] = [1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 3, 4];
        if bytes.is_ascii() {
            return 0;
        }
        let (width, mut len) = (|lead: u8| usize::from(WIDTH[usize::from(lead >> 4)]), 0);
        let leads = positions::<4>(bytes, &mut self.positions, |bytes| bytes & (bytes + bytes));
        for start in self.positions[..leads].iter().map(|&start| usize::from(start)) {
            let end = start + width(bytes[start]);
            if let Some(before) = start.checked_sub(1) {
                self.keys[len] = key(bytes, before..end);
                len += usize::from(bytes[before].is_ascii());
            }
            if let Some(&next) = bytes.get(end) {
                self.keys[len] = key(bytes, start..end + width(next));
                len += 1;
            }
        }
        len
    }
}

/// Writes the positions of the bytes that pass `test` to `found`, and returns their number.
///
/// They are taken `ROUND` at a time without asking, since a block's share is unpredictable.
#[inline(always)]
fn positions<const ROUND: usize>(
    bytes: &[u8],
    found: &mut [u16; ROOM],
    test: impl Fn(u8x16) -> u8x16,
) -> usize {
    let mut len = 0;
    for start in (0..bytes.len()).step_by(BLOCK) {
        let mut bits = mask(&bytes[start..], 0x80, &test);
        let mut at = len;
        len += bits.count_ones() as usize;
        loop {
            for place in &mut found[at..at + ROUND] {
                *place = (start as u32 + bits.trailing_zeros()) as u16;
                bits &= bits.wrapping_sub(1);
            }
            at += ROUND;
            if bits == 0 {
                break;
            }
        }
    }
    len
}
