//! Turns text into ids, remembering what short pieces stood for when they last occurred.
//!
//! Most pieces have occurred shortly before, so the tokenizer and the vocabulary are needed only
//! for the rest. That makes every tokenizer nearly as fast as the simplest.

use std::ops::Range;

use crate::hardware::{mix, padded, prefetch};
use crate::text::{Gap, Token, Tokenizer, pieces};

/// A key is a piece of fewer bytes than this, and its length in the last byte.
const KEY_BYTES: usize = 24;
/// The most entries that are worth having.
pub const MAX_ENTRIES: usize = 1 << 17;
/// Pieces whose entries are requested from memory together.
const BATCH: usize = 64;
/// The second id of a piece that has only one.
const NO_ID: u32 = u32::MAX;

/// A short piece, as the cache knows it.
pub type Key = [u64; 3];

#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Entry {
    key: Key,
    ids: [u32; 2],
}

/// A piece, and the one entry that may hold it.
#[derive(Clone, Copy)]
struct Place {
    key: Key,
    slot: usize,
}

/// Gives ids to the tokens that the cache lacks.
pub trait Numbering {
    /// The id of a token, unless it is dropped.
    fn id(&mut self, token: Token<'_>) -> Option<u32>;

    /// Notes that the cache now has these ids under this key.
    fn cached(&mut self, _key: Key, _ids: [u32; 2]) {}
}

/// The ids of the latest pieces that have one or two.
#[derive(Default)]
pub struct Cache {
    entries: Vec<Entry>,
    bytes_seen: usize,
    batch: Vec<(Gap, Range<usize>, Place)>,
}

impl Cache {
    /// Prepares for `bytes` more text. The cache grows with the text, so a short one is cheap.
    #[inline]
    pub fn expect(&mut self, bytes: usize, most_entries: usize) {
        self.bytes_seen += bytes;
        let wanted = (self.bytes_seen / 32 + 1).min(most_entries);
        if wanted > self.entries.len() {
            // Moving the entries costs more than clearing new ones, so it grows in large steps.
            let len = wanted.max(8 * self.entries.len()).min(most_entries).next_power_of_two();
            let old = std::mem::replace(&mut self.entries, vec![Entry::default(); len]);
            for entry in old.into_iter().filter(|entry| entry.key != [0; 3]) {
                self.store(entry.key, entry.ids);
            }
        }
    }

    /// Appends the ids of `text`. A gap at its end closes a sentence.
    #[inline]
    pub fn translate(
        &mut self,
        tokenizer: Tokenizer,
        text: &str,
        numbering: &mut impl Numbering,
        ids: &mut Vec<u32>,
    ) {
        let pieces =
            pieces(text).map(|(gap, it)| (if it.is_empty() { Gap::Paragraph } else { gap }, it));
        let split =
            |piece: &str, emit: &mut dyn FnMut(Token<'_>)| tokenizer.split(piece, &mut { emit });
        self.translate_pieces::<false>(
            text,
            pieces,
            |gap| tokenizer.separator(gap),
            split,
            numbering,
            ids,
        );
    }

    /// Appends the ids of some `pieces` of `text`, and those of the gap before each.
    ///
    /// `SINGLE` promises one id for every piece, so that no store has to wait for an entry.
    #[inline(always)]
    pub fn translate_pieces<const SINGLE: bool>(
        &mut self,
        text: &str,
        mut pieces: impl Iterator<Item = (Gap, Range<usize>)>,
        separator: impl Fn(Gap) -> Option<Token<'static>>,
        split: impl Fn(&str, &mut dyn FnMut(Token<'_>)),
        numbering: &mut impl Numbering,
        ids: &mut Vec<u32>,
    ) {
        let (mut batch, silent_space) =
            (std::mem::take(&mut self.batch), separator(Gap::Space).is_none());
        batch.resize(BATCH, (Gap::None, 0..0, Place { key: [0; 3], slot: 0 }));
        loop {
            let mut len = 0;
            for (item, (gap, piece)) in batch.iter_mut().zip(pieces.by_ref()) {
                let key = key(text.as_bytes(), piece.clone());
                let slot = self.slot(key);
                prefetch(&self.entries, slot);
                *item = (gap, piece, Place { key, slot });
                len += 1;
            }
            for (gap, piece, place) in &batch[..len] {
                if !(*gap == Gap::Space && silent_space) {
                    ids.extend(separator(*gap).and_then(|token| numbering.id(token)));
                }
                let Entry { key, ids: [first, second] } = self.entries[place.slot];
                if (0..3).fold(0, |bits, at| bits | key[at] ^ place.key[at]) != 0 {
                    self.miss(&text[piece.clone()], place, &split, numbering, ids);
                } else if SINGLE {
                    ids.push(first);
                } else {
                    ids.extend_from_slice(&[first, second]);
                    ids.truncate(ids.len() - usize::from(second == NO_ID));
                }
            }
            if len < BATCH {
                break;
            }
        }
        self.batch = batch;
    }

    #[inline(never)]
    fn miss(
        &mut self,
        piece: &str,
        place: &Place,
        split: impl Fn(&str, &mut dyn FnMut(Token<'_>)),
        numbering: &mut impl Numbering,
        ids: &mut Vec<u32>,
    ) {
        let (start, mut dropped) = (ids.len(), false);
        split(piece, &mut |token| match numbering.id(token) {
            Some(id) => ids.push(id),
            None => dropped = true,
        });
        let ids = match ids[start..] {
            _ if dropped || piece.len() >= KEY_BYTES => return,
            [only] => [only, NO_ID],
            [first, second] => [first, second],
            _ => return,
        };
        self.entries[place.slot] = Entry { key: place.key, ids };
        numbering.cached(place.key, ids);
    }

    /// Stores the ids of a piece.
    #[inline]
    pub fn store(&mut self, key: Key, ids: [u32; 2]) {
        let slot = self.slot(key);
        self.entries[slot] = Entry { key, ids };
    }

    #[inline(always)]
    fn slot(&self, key: Key) -> usize {
        hash(key) as usize & (self.entries.len() - 1)
    }
}

/// A key that only this piece has. Longer pieces share keys, which are never stored.
#[inline(always)]
fn key(text: &[u8], piece: Range<usize>) -> Key {
    const KEEP: [[u8; KEY_BYTES]; 2] = [[0xFF; KEY_BYTES], [0; KEY_BYTES]];
    let (rest, len) = (&text[piece.start..], piece.len().min(KEY_BYTES));
    let bytes: [u8; KEY_BYTES] = padded(rest, 0);
    let keep = &KEEP.as_flattened()[KEY_BYTES - len..][..KEY_BYTES];
    let (bytes, keep): (Key, Key) = (bytemuck::cast(bytes), bytemuck::pod_read_unaligned(keep));
    let last = u64::from_le(bytes[2] & keep[2]) & (u64::MAX >> 8);
    [bytes[0] & keep[0], bytes[1] & keep[1], last | (len as u64 + 1) << 56]
}

#[inline]
fn hash([a, b, c]: Key) -> u64 {
    mix(a ^ c.rotate_left(5) ^ 0x243F_6A88_85A3_08D3, b ^ 0x9E37_79B9_7F4A_7C15)
}
