//! Reads and searches a [`Packed`](super::Packed) array in a tight loop.

use std::hint::select_unpredictable;
use std::ops::Range;

use crate::hardware::{prefetch, prefetch_far, u8x16};

/// By width: the values in a vector, a factor that repeats a value, a bit for the first
/// byte of each, and a factor that divides by the width.
const SHAPES: [(usize, u128, u64, usize); 4] = [
    (16, u128::MAX / 0xFF, 0xFFFF, 256),
    (8, u128::MAX / 0xFFFF, 0x5555, 128),
    (5, (u128::MAX >> 8) / 0xFF_FFFF + (1 << 120), 0x1249, 86),
    (4, u128::MAX / 0xFFFF_FFFF, 0x1111, 64),
];

/// An array's bytes with all that reading them takes, in a form that stays in registers.
#[derive(Clone, Copy, Debug)]
pub struct View<'a> {
    /// The values and the padding.
    bytes: &'a [u8],
    width: usize,
    mask: u64,
    len: usize,
    in_bursts: bool,
}

impl<'a> View<'a> {
    /// # Safety
    ///
    /// `bytes` must hold `len` values of `width` bytes, and eight bytes more.
    #[inline(always)]
    pub(super) unsafe fn new(bytes: &'a [u8], width: usize, mask: u64, len: usize) -> Self {
        Self { bytes, width, mask, len, in_bursts: false }
    }

    /// The same, for a loop that prefetches many values before it reads any.
    #[inline(always)]
    #[must_use]
    pub fn in_bursts(self) -> Self {
        Self { in_bursts: true, ..self }
    }

    #[inline(always)]
    fn request(self, byte: usize) {
        if self.in_bursts { prefetch_far(self.bytes, byte) } else { prefetch(self.bytes, byte) }
    }

    /// The eight bytes at `index`, or the padding if that is out of range.
    #[inline(always)]
    fn word(self, index: usize) -> u64 {
        let at = index.min(self.len) * self.width;
        // SAFETY: `new` demands that eight bytes follow the last value.
        u64::from_le_bytes(unsafe { self.bytes.as_ptr().add(at).cast::<[u8; 8]>().read() })
    }

    /// The value at `index`.
    #[inline(always)]
    pub fn get(self, index: usize) -> u64 {
        self.word(index) & self.mask
    }

    /// The values at `index` and after it, as a range that lies within `0..limit`.
    #[inline(always)]
    pub fn span(self, index: usize, limit: usize) -> Range<usize> {
        let end = limit.min(self.get(index.wrapping_add(1)) as usize);
        end.min(self.get(index) as usize)..end
    }

    /// Starts loading the value at `index`.
    #[inline(always)]
    pub fn prefetch(self, index: usize) {
        self.request(index.wrapping_mul(self.width));
    }

    /// Starts loading what [`find`](Self::find) reads of a short range.
    #[inline(always)]
    pub fn prefetch_range(self, start: usize, len: usize) {
        let first = start.wrapping_mul(self.width);
        self.request(first);
        self.request(first.wrapping_add((len * self.width % 64) | 15));
    }

    /// Calls `work` with this view, compiled apart for the usual widths of ids.
    #[inline(always)]
    pub fn specialised<R>(self, work: impl FnOnce(Self) -> R) -> R {
        match self.width {
            2 => work(Self { width: 2, mask: 0xFFFF, ..self }),
            3 => work(Self { width: 3, mask: 0xFF_FFFF, ..self }),
            _ => work(self),
        }
    }

    /// How many values [`find`](Self::find) compares at once.
    #[inline(always)]
    pub fn at_once(self) -> usize {
        4 * SHAPES[(self.width - 1) % 4].0
    }

    /// The start and length of the half of a sorted range that may hold `value`.
    #[inline(always)]
    pub fn halve(self, start: usize, len: usize, value: u32) -> (usize, usize) {
        let middle = start + len / 2;
        (select_unpredictable(self.get(middle) <= value.into(), middle, start), len - len / 2)
    }

    /// The index of `value` among a range of sorted, distinct ones.
    ///
    /// The last candidates are compared all at once, in four vectors that overlap if they are few.
    #[inline(always)]
    pub fn find(self, range: Range<usize>, value: u32) -> Option<usize> {
        let (width, (lanes, repeat, firsts, inverse)) = (self.width, SHAPES[(self.width - 1) % 4]);
        let (mut start, mut len) = (range.start, range.len());
        while len > self.at_once() {
            (start, len) = self.halve(start, len, value);
        }
        let window = self.bytes.get(start * width..).and_then(|rest| rest.first_chunk::<64>());
        let Some(window) = window.filter(|_| width <= 4 && u64::from(value) <= self.mask) else {
            return (start..start + len).find(|&index| self.get(index) == u64::from(value));
        };
        let wanted = u8x16::from_array(u128::from(value).wrapping_mul(repeat).to_le_bytes());
        let (step, last) = (lanes * width, len.saturating_sub(lanes) * width);
        let (mut equal, mut starts) = (0, 0);
        for vector in 0..4 {
            let at = (vector * step).min(last).min(48);
            let bytes: u8x16 = bytemuck::pod_read_unaligned(&window[at..at + 16]);
            equal |= u64::from(bytes.simd_eq(wanted).to_bitmask()) << at;
            starts |= firsts << (vector * step);
        }
        // Adding one to the bits of a value carries into its last only if all before it are set.
        let lasts = starts << (width - 1);
        let found = ((equal & !lasts) + starts) & equal & lasts;
        let index = found.trailing_zeros() as usize * inverse / 256;
        select_unpredictable((found != 0) & (index < len), Some(start + index), None)
    }
}
