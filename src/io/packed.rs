//! Arrays of unsigned integers in as few whole bytes as the largest one needs.
//!
//! The stored form is one byte for the width, the little-endian values, and padding that lets
//! every value be read with a single eight-byte load.

use std::hint::select_unpredictable;
use std::ops::Range;

use bytes::Bytes;

use super::View;

pub(super) const HEADER: usize = 8;
pub(super) const PADDING: usize = 8;

pub(super) fn width_of(max: u64) -> usize {
    (max | 1).ilog2() as usize / 8 + 1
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
        PackedBuilder::default().finish()
    }
}

impl Packed {
    /// Packs `values`.
    pub fn of(values: impl ExactSizeIterator<Item = u64>) -> Self {
        let mut builder = PackedBuilder::default();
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

    /// The bytes that each value takes.
    pub(super) fn width(&self) -> usize {
        self.width
    }

    /// Whether there are no values.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The array in the form for tight loops.
    #[inline(always)]
    pub fn view(&self) -> View<'_> {
        let Self { ref bytes, width, mask, len } = *self;
        // SAFETY: `from_bytes` made sure of the header, the values and the padding.
        unsafe { View::new(bytes.get_unchecked(HEADER..), width, mask, len) }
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
        self.slice(0..self.len)
    }

    /// The values at `indices`.
    #[inline]
    pub fn slice(&self, indices: Range<usize>) -> impl ExactSizeIterator<Item = u64> + Clone + '_ {
        let view = self.view();
        indices.map(move |index| view.get(index))
    }
}

/// A [`Packed`] array that is still growing, in length and in width.
#[derive(Clone, Debug)]
pub struct PackedBuilder {
    /// The header and the values, without padding.
    pub(super) bytes: Vec<u8>,
    pub(super) width: usize,
    pub(super) len: usize,
}

impl Default for PackedBuilder {
    fn default() -> Self {
        Self::with_width(1)
    }
}

impl PackedBuilder {
    pub(super) fn with_width(width: usize) -> Self {
        Self { bytes: (width as u64).to_le_bytes().into(), width, len: 0 }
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
    pub fn extend(&mut self, mut values: impl ExactSizeIterator<Item = u64>) {
        let mut next = values.next();
        while let Some(first) = next {
            if width_of(first) > self.width {
                self.widen(width_of(first));
            }
            let (width, room) = (self.width, values.len() + 1);
            self.bytes.reserve(room * width + PADDING);
            let (end, mut count) = (self.bytes.spare_capacity_mut().as_mut_ptr(), 0);
            let largest = u64::MAX >> (64 - 8 * width);
            while let Some(value) = next.filter(|&value| value <= largest && count < room) {
                // SAFETY: `room` values and eight bytes more were reserved.
                unsafe { end.add(count * width).cast::<[u8; 8]>().write(value.to_le_bytes()) };
                (next, count) = (values.next(), count + 1);
            }
            // SAFETY: the loop wrote every byte of `count` values.
            unsafe { self.bytes.set_len(self.bytes.len() + count * width) };
            self.len += count;
        }
    }

    #[cold]
    fn widen(&mut self, width: usize) {
        let narrow = std::mem::replace(self, Self::with_width(width));
        if !narrow.is_empty() {
            self.extend(narrow.finish().iter());
        }
    }

    /// The finished array.
    pub fn finish(mut self) -> Packed {
        self.bytes.extend([0; PADDING]);
        Packed::from_bytes(self.bytes.into()).expect("this is the stored form")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn widening_keeps_every_value() {
        for bits in 0..64 {
            let values = || (0..100_u32).map(move |index| 1 << (index % (bits + 1)));
            let packed = Packed::of(values());
            assert!(packed.iter().eq(values()));
            assert_eq!(packed.width(), bits as usize / 8 + 1);
        }
    }

    #[test]
    fn finding_agrees_with_a_scan_at_every_width() {
        for step in [2, 0x100, 0x101, 0x1_0000, 0x1_0100, 0x1_0101, 0x100_0000, 0x100_0001] {
            let packed = Packed::of((0..100_u32).map(|index| u64::from(index * step)));
            for (start, len) in
                (0..100).flat_map(|start| (0..=100 - start).map(move |len| (start, len)))
            {
                let near = [0, 1, 0x100, 0x1_0000].map(|offset| 40 * step + offset);
                for value in [0, 1, step, 99 * step, u32::MAX].into_iter().chain(near) {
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
