//! Remembers what short pieces of text stood for when they last occurred.

use std::ops::Range;

use crate::hardware::{mix, padded, prefetch};
use crate::parallel::Job;

/// A key is a piece of fewer bytes than this, and its length in the last byte.
const KEY_BYTES: usize = 24;
const MAX_ENTRIES: usize = 1 << 17;

type Key = [u64; 3];

#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Entry {
    key: Key,
    value: [u32; 2],
}

/// A piece, and the one entry that may hold it.
#[derive(Clone, Copy)]
pub struct Place {
    key: Key,
    slot: usize,
}

/// Two numbers for each of the latest pieces.
#[derive(Default)]
pub struct Cache {
    entries: Vec<Entry>,
    bytes_seen: usize,
}

impl Cache {
    /// Prepares for `bytes` more text. The cache grows with the text, so a short one is cheap.
    pub fn expect(&mut self, bytes: usize, job: &Job<'_>) {
        self.bytes_seen += bytes;
        let len = job.grain((self.bytes_seen / 32 + 1).min(MAX_ENTRIES)).next_power_of_two();
        if len > self.entries.len() {
            self.entries = vec![Entry::default(); len];
        }
    }

    /// The place of a `piece` of `text`, which starts loading.
    #[inline(always)]
    pub fn locate(&self, text: &str, piece: Range<usize>) -> Place {
        let key = key(text.as_bytes(), piece);
        let slot = hash(key) as usize & (self.entries.len() - 1);
        prefetch(&self.entries, slot);
        Place { key, slot }
    }

    /// What was stored for a piece, if it is still there.
    #[inline(always)]
    pub fn get(&self, Place { key, slot }: Place) -> Option<[u32; 2]> {
        let entry = &self.entries[slot];
        ((0..3).fold(0, |bits, at| bits | entry.key[at] ^ key[at]) == 0).then_some(entry.value)
    }

    /// Stores a piece's value, unless the piece is too long.
    #[inline]
    pub fn set(&mut self, Place { key, slot }: Place, value: [u32; 2]) {
        if key[2] >> 56 <= KEY_BYTES as u64 {
            self.entries[slot] = Entry { key, value };
        }
    }
}

/// A key that only this piece has. Longer pieces share keys, which are never stored.
#[inline]
fn key(text: &[u8], piece: Range<usize>) -> Key {
    const KEEP: [[u8; KEY_BYTES]; 2] = [[0xFF; KEY_BYTES], [0; KEY_BYTES]];
    let (rest, len) = (&text[piece.start..], piece.len().min(KEY_BYTES));
    let bytes: [u8; KEY_BYTES] = padded(rest, 0);
    let keep = &KEEP.as_flattened()[KEY_BYTES - len..][..KEY_BYTES];
    let limb =
        |bytes: &[u8], at: usize| u64::from_le_bytes(bytes[8 * at..][..8].try_into().unwrap());
    let [a, b, c] = [0, 1, 2].map(|at| limb(&bytes, at) & limb(keep, at));
    [a, b, c & (u64::MAX >> 8) | (len as u64 + 1) << 56]
}

#[inline]
fn hash([a, b, c]: Key) -> u64 {
    mix(a ^ c.rotate_left(5) ^ 0x243F_6A88_85A3_08D3, b ^ 0x9E37_79B9_7F4A_7C15)
}
