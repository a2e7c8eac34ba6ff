//! Arrays of unsigned integers in as few whole bytes as the largest one needs.
//!
//! The stored form is one byte for the width, the little-endian values, and padding that lets
//! every value be read with a single eight-byte load.

use std::hint::select_unpredictable;
use std::ops::Range;

use bytes::Bytes;

use crate::hardware::{prefetch, u8x16};

const HEADER: usize = 8;
const PADDING: usize = 8;

fn width_of(max: u64) -> usize {
    (max | 1).ilog2() as usize / 8 + 1
}

/// By width: the values in a vector, a factor that repeats a value, a bit for the first
/// byte of each, and a factor that divides by the width.
const SHAPES: [(usize, u128, u64, usize); 4] = [
    (16, u128::MAX / 0xFF, 0xFFFF, 256),
    (8, u128::MAX / 0xFFFF, 0x5555, 128),
    (5, (u128::MAX >> 8) / 0xFF_FFFF, 0x1249, 86),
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
}

impl<'a> View<'a> {
    #[inline(always)]
    fn new(stored: &'a [u8], width: usize, len: usize) -> Self {
        let bytes = &stored[HEADER..][..len * width + PADDING];
        Self { bytes, width, mask: u64::MAX >> (64 - 8 * width), len }
    }

    /// The eight bytes at `index`, or the padding if that is out of range.
    #[inline(always)]
    fn word(self, index: usize) -> u64 {
        let at = index.min(self.len) * self.width;
        // SAFETY: `new` checked that eight bytes follow the last value.
        u64::from_le_bytes(unsafe { self.bytes.as_ptr().add(at).cast::<[u8; 8]>().read() })
    }

    /// See [`Packed::get`].
    #[inline(always)]
    pub fn get(self, index: usize) -> u64 {
        self.word(index) & self.mask
    }

    /// See [`Packed::span`].
    #[inline(always)]
    pub fn span(self, index: usize, limit: usize) -> Range<usize> {
        let end = limit.min(self.get(index.wrapping_add(1)) as usize);
        end.min(self.get(index) as usize)..end
    }

    /// See [`Packed::prefetch`].
    #[inline(always)]
    pub fn prefetch(self, index: usize) {
        prefetch(self.bytes, index.wrapping_mul(self.width));
    }

    /// Starts loading what [`find`](Self::find) reads of a short range.
    #[inline(always)]
    pub fn prefetch_range(self, start: usize, len: usize) {
        let first = start.wrapping_mul(self.width);
        prefetch(self.bytes, first);
        prefetch(self.bytes, first.wrapping_add((len * self.width).clamp(15, 64)));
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

/// An immutable array, in memory or in a mapped file.
#[derive(Clone, Debug)]
pub struct Packed {
    bytes: Bytes,
    width: usize,
    mask: u64,
    len: usize,
}

impl Default for Packed {
    fn default() -> Self {
        PackedBuilder::new(0).finish()
    }
}

impl Packed {
    /// Packs `values`.
    pub fn of(values: impl ExactSizeIterator<Item = u64> + Clone) -> Self {
        let mut builder = PackedBuilder::new(values.clone().max().unwrap_or(0));
        builder.extend(values);
        builder.finish()
    }

    /// Wraps the stored form, if `bytes` is one.
    pub fn from_bytes(bytes: Bytes) -> Option<Self> {
        let width = usize::from(*bytes.first()?);
        let size = bytes.len().checked_sub(HEADER + PADDING)?;
        ((1..=8).contains(&width) && size % width == 0).then(|| Self {
            bytes,
            width,
            mask: u64::MAX >> (64 - 8 * width),
            len: size / width,
        })
    }

    /// The stored form.
    pub fn bytes(&self) -> Bytes {
        self.bytes.clone()
    }

    /// The number of values.
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no values.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The array in the form for tight loops.
    #[inline(always)]
    pub fn view(&self) -> View<'_> {
        let Self { ref bytes, width, mask, len } = *self;
        // SAFETY: both constructors make sure of the header, the values and the padding.
        View { bytes: unsafe { bytes.get_unchecked(HEADER..) }, width, mask, len }
    }

    /// The value at `index`. Indices come from files, so one out of range reads the padding.
    #[inline]
    pub fn get(&self, index: usize) -> u64 {
        self.view().get(index)
    }

    /// The values at `index` and after it, as a range that lies within `0..limit`.
    #[inline]
    pub fn span(&self, index: usize, limit: usize) -> Range<usize> {
        self.view().span(index, limit)
    }

    /// Starts loading the value at `index`.
    #[inline]
    pub fn prefetch(&self, index: usize) {
        self.view().prefetch(index);
    }

    /// The first index in `range`, whose values are sorted, with a value of at least `value`.
    #[inline]
    pub fn lower_bound(&self, range: Range<usize>, value: u64) -> usize {
        let (mut start, mut len) = (range.start, range.len());
        let mut halve = || {
            let middle = start + len / 2;
            start = select_unpredictable(self.get(middle) < value, middle, start);
            len -= len / 2;
            len
        };
        // Most ranges are short. Halving them too often does no harm, and saves a branch.
        if range.len() > 8 {
            while halve() > 8 {}
        }
        for _ in 0..3 {
            halve();
        }
        start + usize::from((len == 1) & (self.get(start) < value))
    }

    /// All values in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = u64> + Clone + '_ {
        (0..self.len).map(|index| self.get(index))
    }
}

/// A [`Packed`] array that is still growing.
#[derive(Debug)]
pub struct PackedBuilder {
    /// The header and the values, without padding.
    bytes: Vec<u8>,
    width: usize,
    len: usize,
    /// Every bit that is set in any value.
    bits: u64,
}

impl PackedBuilder {
    /// An empty array for values up to `max`.
    pub fn new(max: u64) -> Self {
        Self { bytes: vec![0; HEADER], width: width_of(max), len: 0, bits: 0 }
    }

    /// The number of values so far.
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no values yet.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Appends one value.
    #[inline]
    pub fn push(&mut self, value: u64) {
        self.extend([value].into_iter());
    }

    /// Appends `values`.
    #[inline]
    pub fn extend(&mut self, values: impl ExactSizeIterator<Item = u64>) {
        let (width, count) = (self.width, values.len());
        self.bytes.reserve(count * width + PADDING);
        let (mut end, mut bits, start) = (self.bytes.len(), self.bits, self.bytes.as_mut_ptr());
        for value in values.take(count) {
            // SAFETY: room was reserved for `count` values and eight bytes more.
            unsafe { start.add(end).cast::<[u8; 8]>().write(value.to_le_bytes()) };
            end += width;
            bits |= value;
        }
        assert!(width_of(bits) <= width, "a value exceeds the stated maximum");
        // SAFETY: the loop wrote every byte up to `end`.
        unsafe { self.bytes.set_len(end) };
        self.len += count;
        self.bits = bits;
    }

    /// Appends the values of `other`, each increased by `offset`.
    pub fn append(&mut self, mut other: Self, offset: u64) {
        if offset == 0 && other.width == self.width {
            self.bytes.extend_from_slice(&other.bytes[HEADER..]);
            self.len += other.len;
            self.bits |= other.bits;
        } else {
            other.bytes.extend([0; PADDING]);
            let values = View::new(&other.bytes, other.width, other.len);
            self.extend((0..other.len).map(|index| values.get(index) + offset));
        }
    }

    /// The finished array, narrowed to the width that its values need.
    pub fn finish(mut self) -> Packed {
        let (width, len) = (width_of(self.bits), self.len);
        self.bytes.extend([0; PADDING]);
        if width < self.width {
            // A block is read whole before it is written, at an earlier place.
            let mut block = Self::new(self.bits);
            for start in (0..len).step_by(1 << 10) {
                let values = View::new(&self.bytes, self.width, len);
                block.bytes.clear();
                block.extend((start..len.min(start + (1 << 10))).map(|index| values.get(index)));
                self.bytes[HEADER + start * width..][..block.bytes.len()]
                    .copy_from_slice(&block.bytes);
            }
            self.bytes.truncate(HEADER + len * width);
            self.bytes.extend([0; PADDING]);
        }
        self.bytes[0] = width as u8;
        self.bytes.shrink_to_fit();
        Packed::from_bytes(self.bytes.into()).expect("this is the stored form")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn narrowing_keeps_every_value() {
        for (wide, narrow) in (1..=8).flat_map(|wide| (1..=wide).map(move |narrow| (wide, narrow)))
        {
            for len in [0, 1, 7, 8, 9, 100] {
                let values =
                    (0..len).map(|index: u32| (u64::MAX >> (64 - 8 * narrow)) - u64::from(index));
                let mut builder = PackedBuilder::new(u64::MAX >> (64 - 8 * wide));
                builder.extend(values.clone());
                let packed = builder.finish();
                assert!(packed.iter().eq(values.clone()));
                assert_eq!(packed.bytes(), Packed::of(values).bytes());
            }
        }
    }

    #[test]
    fn finding_agrees_with_a_scan_at_every_width() {
        for step in [2, 0x101, 0x1_0101, 0x100_0001] {
            let packed = Packed::of((0..100_u32).map(|index| u64::from(index * step)));
            for (start, len) in
                (0..100).flat_map(|start| (0..=100 - start).map(move |len| (start, len)))
            {
                for value in [0, 1, step, 40 * step, 40 * step + 1, 99 * step, u32::MAX] {
                    let expected =
                        (start..start + len).find(|&index| packed.get(index) == u64::from(value));
                    assert_eq!(packed.view().find(start..start + len, value), expected);
                }
            }
        }
    }

    #[test]
    fn indices_out_of_range_read_as_zero() {
        let packed = Packed::of([7, 1 << 40].into_iter());
        assert_eq!([1, 2, 3, usize::MAX / 7].map(|index| packed.get(index)), [1 << 40, 0, 0, 0]);
    }
}
