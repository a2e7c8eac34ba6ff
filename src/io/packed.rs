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

#[inline]
fn load(bytes: &[u8], width: usize, index: usize) -> u64 {
    let at = index.wrapping_mul(width).wrapping_add(HEADER);
    let word = bytes.get(at..at.wrapping_add(8)).map_or([0; 8], |word| word.try_into().unwrap());
    u64::from_le_bytes(word) & (u64::MAX >> (64 - 8 * width))
}

/// An immutable array, in memory or in a mapped file.
#[derive(Clone, Debug)]
pub struct Packed {
    bytes: Bytes,
    width: usize,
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

    /// The value at `index`. Indices come from files, so one out of range gives 0, not a panic.
    #[inline]
    pub fn get(&self, index: usize) -> u64 {
        load(&self.bytes, self.width, index)
    }

    /// The values at `index` and after it, as a range that lies within `0..limit`.
    #[inline]
    pub fn span(&self, index: usize, limit: usize) -> Range<usize> {
        let end = limit.min(self.get(index.wrapping_add(1)) as usize);
        end.min(self.get(index) as usize)..end
    }

    /// Starts loading the value at `index`.
    #[inline]
    pub fn prefetch(&self, index: usize) {
        prefetch(&self.bytes, index.wrapping_mul(self.width).wrapping_add(HEADER));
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

    /// A function that finds the index of a value among a range of sorted, distinct ones.
    ///
    /// The last few candidates are compared all at once, byte by byte.
    #[inline(always)]
    pub fn finder(&self) -> impl Fn(Range<usize>, u32) -> Option<usize> {
        const WINDOW: usize = 32;
        let (bytes, width) = (&self.bytes[..], self.width);
        // Bits at the first byte of each value, and a multiplier that divides by the width.
        let (starts, inverse) =
            [(!0, 256), (0x5555_5555, 128), (0x4924_9249, 86), (0x1111_1111, 64)][width.min(4) - 1];
        let few = WINDOW * inverse / 256;
        #[inline(always)]
        move |range, value| {
            let (mut start, mut len) = (range.start, range.len());
            while len > few {
                let middle = start + len / 2;
                start =
                    select_unpredictable(load(bytes, width, middle) <= value.into(), middle, start);
                len -= len / 2;
            }
            let window =
                bytes.get(HEADER + start * width..).and_then(|rest| rest.first_chunk::<WINDOW>());
            let Some(window) = window.filter(|_| width <= 4 && width_of(value.into()) <= width)
            else {
                return (start..start + len)
                    .find(|&index| load(bytes, width, index) == u64::from(value));
            };
            let halves: [u8x16; 2] = bytemuck::cast(*window);
            let equal = |place: usize| {
                let [low, high] = halves.map(|half| {
                    half.simd_eq(u8x16::splat(value.to_le_bytes()[place])).to_bitmask()
                });
                if place < width { (low | high << 16) >> place } else { u32::MAX }
            };
            let found = equal(0)
                & equal(1)
                & equal(2)
                & equal(3)
                & starts
                & !(u64::MAX << (len * width)) as u32;
            select_unpredictable(
                found == 0,
                None,
                Some(start + found.trailing_zeros() as usize * inverse / 256),
            )
        }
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
            self.extend(
                (0..other.len).map(|index| load(&other.bytes, other.width, index) + offset),
            );
        }
    }

    /// The finished array, narrowed to the width that its values need.
    pub fn finish(mut self) -> Packed {
        let (width, len) = (width_of(self.bits), self.len);
        self.bytes.extend([0; PADDING]);
        if width < self.width {
            // A store of eight bytes must not reach values that are still to be read.
            let mut head = [0; 8];
            for (index, value) in head.iter_mut().enumerate() {
                *value = load(&self.bytes, self.width, index);
            }
            for index in 0..len {
                let value = head
                    .get(index)
                    .copied()
                    .unwrap_or_else(|| load(&self.bytes, self.width, index));
                self.bytes[HEADER + index * width..][..8].copy_from_slice(&value.to_le_bytes());
            }
            self.bytes.truncate(HEADER + len * width);
            self.bytes.extend([0; PADDING]);
        }
        self.bytes[0] = width as u8;
        self.bytes.shrink_to_fit();
        Packed { bytes: self.bytes.into(), width, len }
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
                    assert_eq!(packed.finder()(start..start + len, value), expected);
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
