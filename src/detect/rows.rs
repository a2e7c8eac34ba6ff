//! A hash table from keys to rows of small weights, one weight for each class of a group.
//!
//! A bucket is one cache line: eight 16-bit fingerprints, then eight slots of six bytes. A slot
//! holds three (class, weight) pairs, or points to a longer row. Keys are not stored, so about one
//! absent key in 8,000 finds another's row. A full bucket turns later keys away.

use std::hint::select_unpredictable;

use bytes::Bytes;
use wide::u16x8;

use crate::Result;
use crate::hardware::{mix, ones, prefetch};
use crate::io::{Container, Sections};

const SLOTS: usize = 8;
/// The pairs that fit in a slot.
pub const INLINE: usize = 3;
/// In place of a slot's first class: the row is elsewhere.
const POINTER: u8 = u8::MAX;
/// The bit of a pointer that is free for the table's user.
const FLAG: u32 = 1 << 31;
/// Dense rows are as long as a multiple of this, so that they are added in whole vectors.
pub const LANES: usize = 16;

/// The most keys that are looked up together.
pub const BATCH: usize = 16;

type Bucket = [u8; 64];

/// A score for each class of a group.
pub type Scores = [i16; 256];

/// The weights stored for one key.
#[derive(Clone, Copy, Debug)]
pub enum Row<'a> {
    /// Pairs of a class and a signed weight. The other classes have 0.
    Sparse(&'a [[u8; 2]]),
    /// An unsigned weight for every class.
    Dense(&'a [u8]),
}

impl Row<'_> {
    /// Adds the weights to `scores`.
    #[inline(always)]
    pub fn add_to(self, scores: &mut Scores) {
        match self {
            Self::Sparse(pairs) => {
                for &[class, weight] in pairs {
                    let score = &mut scores[usize::from(class)];
                    *score = score.wrapping_add((weight as i8).into());
                }
            }
            Self::Dense(weights) => {
                for (scores, &weights) in
                    scores.as_chunks_mut::<LANES>().0.iter_mut().zip(weights.as_chunks::<LANES>().0)
                {
                    *scores = std::array::from_fn(|at| scores[at].wrapping_add(weights[at].into()));
                }
            }
        }
    }

    /// The weight of one class.
    pub fn weight(self, class: usize) -> i16 {
        match self {
            Self::Sparse(pairs) => pairs
                .iter()
                .find(|pair| usize::from(pair[0]) == class)
                .map_or(0, |pair| (pair[1] as i8).into()),
            Self::Dense(weights) => weights.get(class).map_or(0, |&weight| weight.into()),
        }
    }

    /// Bytes needed beyond the slot.
    pub fn extra_bytes(self) -> usize {
        match self {
            Self::Sparse(pairs) => {
                if pairs.len() > INLINE {
                    2 * pairs.len()
                } else {
                    0
                }
            }
            Self::Dense(weights) => weights.len(),
        }
    }
}

/// What a key found.
#[derive(Clone, Copy, Debug)]
pub struct Slot<'a>(&'a [[u8; 2]; INLINE]);

impl Slot<'_> {
    /// The slot's last four bytes, which are a pointer if its row is elsewhere.
    #[inline(always)]
    fn pointer(self) -> u32 {
        u32::from_le_bytes(*self.0.as_flattened().last_chunk().expect("a slot has six bytes"))
    }

    #[inline(always)]
    fn offset(self) -> u32 {
        self.pointer() & !FLAG
    }

    /// Whether the row was stored with a flag.
    #[inline(always)]
    pub fn is_flagged(self) -> bool {
        self.0[0][0] == POINTER && self.pointer() & FLAG != 0
    }
}

/// The bucket and the fingerprint of a key. No fingerprint is 0, which marks a free slot.
#[inline(always)]
fn locate(key: u64, buckets: usize) -> (usize, u16) {
    let hash = mix(key, 0xD6E8_FEB8_6659_FD93);
    ((((hash >> 32) * buckets as u64) >> 32) as usize, (hash as u16).max(1))
}

/// A bit for each slot with this fingerprint.
#[inline(always)]
fn matches(bucket: &Bucket, fingerprint: u16) -> u32 {
    let stored: u16x8 = bytemuck::pod_read_unaligned(&bucket[..2 * SLOTS]);
    stored.simd_eq(u16x8::splat(fingerprint.to_le())).to_bitmask()
}

/// The first slot that `matches` names.
#[inline(always)]
fn slot(bucket: &Bucket, matches: u32) -> Slot<'_> {
    Slot(
        &bucket[2 * SLOTS..].as_chunks::<2>().0.as_chunks().0
            [matches.trailing_zeros() as usize % SLOTS],
    )
}

/// An immutable table.
#[derive(Clone, Debug)]
pub struct Rows {
    buckets: Bytes,
    long: Bytes,
}

impl Rows {
    pub fn read(file: &Container, name: &str) -> Result<Self> {
        Ok(Self {
            buckets: file.section(&format!("{name}.buckets"))?,
            long: file.section(&format!("{name}.rows"))?,
        })
    }

    pub fn write(&self, name: &str, sections: &mut Sections) {
        sections.add(format!("{name}.buckets"), self.buckets.clone());
        sections.add(format!("{name}.rows"), self.long.clone());
    }

    /// Starts loading the bucket of `key`.
    #[inline(always)]
    pub fn prefetch(&self, key: u64) {
        let buckets: &[Bucket] = self.buckets.as_chunks().0;
        prefetch(buckets, locate(key, buckets.len()).0);
    }

    /// The slot of `key`. Starts loading its row too.
    #[inline(always)]
    pub fn find(&self, key: u64) -> Option<Slot<'_>> {
        let buckets: &[Bucket] = self.buckets.as_chunks().0;
        let (bucket, fingerprint) = locate(key, buckets.len());
        let bucket = buckets.get(bucket)?;
        let slot =
            slot(bucket, Some(matches(bucket, fingerprint)).filter(|&matches| matches != 0)?);
        prefetch(
            &self.long,
            select_unpredictable(slot.0[0][0] == POINTER, slot.offset(), 0) as usize,
        );
        Some(slot)
    }

    /// Adds the rows of up to [`BATCH`] keys to `scores`. Returns a bit for each key with none.
    ///
    /// What kind of row a key has is unpredictable, so each kind is set aside without a branch.
    #[inline(always)]
    pub fn add_each(
        &self,
        keys: impl ExactSizeIterator<Item = u64>,
        width: usize,
        scores: &mut Scores,
    ) -> u32 {
        const NOTHING: Slot<'_> = Slot(&[[252, 0], [253, 0], [254, 0]]);
        let (len, mut places) = (keys.len().min(BATCH), [(0, 0); BATCH]);
        let buckets: &[Bucket] = self.buckets.as_chunks().0;
        for (place, key) in places.iter_mut().zip(keys) {
            let (bucket, fingerprint) = locate(key, buckets.len());
            prefetch(buckets, bucket);
            *place = (bucket as u32, u32::from(fingerprint));
        }
        let (mut missing, mut long, mut dense) = (0_u32, 0_u32, 0_u32);
        for place in places[..len].iter_mut().rev() {
            let bucket = buckets.get(place.0 as usize).unwrap_or(&[0; 64]);
            let matches = matches(bucket, place.1 as u16);
            let slot = select_unpredictable(matches == 0, NOTHING, slot(bucket, matches));
            let [class, pairs] = slot.0[0];
            Row::Sparse(select_unpredictable(class == POINTER, NOTHING, slot).0).add_to(scores);
            *place = (select_unpredictable(class == POINTER, slot.offset(), 0), pairs.into());
            prefetch(&self.long, place.0 as usize);
            missing = 2 * missing + u32::from(matches == 0);
            long = 2 * long + u32::from(class == POINTER);
            dense = 2 * dense + u32::from(pairs == 0);
        }
        for at in ones((long & dense).into()) {
            self.long_row(places[at % BATCH].0, 0, width).add_to(scores);
        }
        for at in ones((long & !dense).into()) {
            let (offset, pairs) = places[at % BATCH];
            self.long_row(offset, pairs as u8, width).add_to(scores);
        }
        missing
    }

    /// The row in `slot`, for a group whose dense rows have `width` weights.
    #[inline(always)]
    pub fn row<'a>(&'a self, slot: Slot<'a>, width: usize) -> Row<'a> {
        match slot.0[0] {
            [POINTER, pairs] => self.long_row(slot.offset(), pairs, width),
            _ => Row::Sparse(slot.0),
        }
    }

    /// The row of so many `pairs` at `offset`, or a dense one if they are 0.
    #[inline(always)]
    fn long_row(&self, offset: u32, pairs: u8, width: usize) -> Row<'_> {
        let bytes = |len| self.long.get(offset as usize..offset as usize + len).unwrap_or_default();
        match usize::from(pairs) {
            0 => Row::Dense(bytes(width)),
            pairs => Row::Sparse(bytes(2 * pairs).as_chunks().0),
        }
    }
}

/// A table being filled, most valuable key first.
pub struct RowsBuilder {
    buckets: Vec<Bucket>,
    long: Vec<u8>,
}

impl RowsBuilder {
    /// The bytes that a key takes in a table as full as it may be.
    pub const BYTES_PER_KEY: usize = 10;

    /// Room for `keys` keys. A small table is left sparse, so that it turns none away.
    pub fn new(keys: usize) -> Self {
        let buckets = (keys * Self::BYTES_PER_KEY / 64).max(keys.min(1 << 16)).max(1);
        Self { buckets: vec![[0; 64]; buckets], long: Vec::new() }
    }

    /// Stores a row, unless its bucket has no place for it.
    pub fn insert(&mut self, key: u64, row: Row<'_>, flagged: bool) {
        let (bucket, fingerprint) = locate(key, self.buckets.len());
        let bucket = &mut self.buckets[bucket];
        let free = matches(bucket, 0).trailing_zeros() as usize;
        if free >= SLOTS || matches(bucket, fingerprint) != 0 {
            return;
        }
        bucket[2 * free..][..2].copy_from_slice(&fingerprint.to_le_bytes());
        let slot = &mut bucket[2 * SLOTS + 2 * INLINE * free..][..2 * INLINE];
        let (pairs, bytes) = match row {
            Row::Sparse(pairs) => (pairs.len(), pairs.as_flattened()),
            Row::Dense(weights) => (0, weights),
        };
        if row.extra_bytes() == 0 && !flagged {
            return slot[..bytes.len()].copy_from_slice(bytes);
        }
        let pointer = self.long.len() as u32 | if flagged { FLAG } else { 0 };
        slot[..2].copy_from_slice(&[POINTER, pairs as u8]);
        slot[2..].copy_from_slice(&pointer.to_le_bytes());
        self.long.extend_from_slice(bytes);
    }

    pub fn finish(self) -> Rows {
        Rows { buckets: self.buckets.into_flattened().into(), long: self.long.into() }
    }
}
