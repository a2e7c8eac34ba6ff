//! Counts the bigrams of a stream of text.
//!
//! Mostly-ASCII text is counted as pairs of bytes in flat tables, and only its few other
//! characters are decoded. Everything else is decoded in full and counted in a hash table.

use super::{Bigram, START, Table};
use crate::hardware::{BLOCK, mask, mix, ones, prefetch, u8x16, within};
use crate::text::compose;

/// Bytes counted at a time, so that their keys stay in the first-level cache.
const STRETCH: usize = 2048;
/// Counting less text than this does not repay clearing and reading the byte tables.
const BYTE_TABLES_AFTER: usize = 16 << 10;
/// Copies of the byte table. A repeated pair would otherwise wait for its own last store.
const COPIES: usize = 2;

type ByteTables = [[u32; 1 << 16]; COPIES];

/// Accumulates the bigrams of consecutive parts of one text.
pub struct Counter {
    previous: char,
    byte_pairs: Option<Box<ByteTables>>,
    /// Bytes seen since the byte tables were last emptied, which bounds their counts.
    pending: usize,
    others: PairMap,
    keys: Vec<u64>,
}

impl Counter {
    pub fn new() -> Self {
        Self {
            previous: START,
            byte_pairs: None,
            pending: 0,
            others: PairMap::new(256),
            keys: Vec::new(),
        }
    }

    /// Counts the next part of the text, which must not begin inside a composed character.
    pub fn add(&mut self, text: &str) {
        let mut rest = &*compose(text);
        self.keys.resize(self.keys.len().max(2 * rest.len().min(STRETCH + 4)), 0);
        while !rest.is_empty() {
            let stretch;
            (stretch, rest) = rest.split_at(rest.ceil_char_boundary(STRETCH));
            self.pending += stretch.len();
            let wide_bytes: u16 = stretch.bytes().map(|byte| u16::from(byte >> 7)).sum();
            let keys = if usize::from(wide_bytes) > stretch.len() / 3
                || self.pending < BYTE_TABLES_AFTER
            {
                self.all_keys(stretch.as_bytes())
            } else {
                self.count_byte_pairs(stretch.as_bytes());
                if wide_bytes == 0 { self.first_key(stretch) } else { self.wide_keys(stretch) }
            };
            self.others.add_each(&self.keys[..keys]);
            self.previous = stretch.chars().next_back().expect("stretches are not empty");
            if self.pending > 1 << 31 {
                self.empty_byte_tables();
            }
        }
    }

    pub fn finish(mut self) -> Table {
        self.empty_byte_tables();
        let character = |code| char::from_u32(code).expect("keys come from valid UTF-8");
        let entries = self.others.slots.iter().filter(|slot| slot.count > 0).map(|slot| {
            let bigram: Bigram = [(slot.key >> 32) as u32, slot.key as u32].map(character);
            (bigram, slot.count)
        });
        Table::from_counts(entries.collect())
    }

    fn count_byte_pairs(&mut self, bytes: &[u8]) {
        let tables = self.byte_pairs.get_or_insert_with(bytemuck::zeroed_box);
        let mut count = |window: &[u8], at: usize| {
            tables[at % COPIES][usize::from(u16::from_le_bytes([window[at], window[at + 1]]))] += 1;
        };
        let mut rest = bytes;
        while let Some(window) = rest.first_chunk::<17>() {
            (0..16).for_each(|at| count(window, at));
            rest = &rest[16..];
        }
        (0..rest.len() - 1).for_each(|at| count(rest, at));
    }

    /// Moves the pairs of ASCII bytes to the hash table. The other byte pairs mean nothing.
    fn empty_byte_tables(&mut self) {
        self.pending = 0;
        let Some(tables) = self.byte_pairs.take() else { return };
        for (first, second) in
            (0..128).flat_map(|second| (0..128).map(move |first| (first, second)))
        {
            let count =
                tables.iter().map(|table| u64::from(table[(second << 8 | first) as usize])).sum();
            if count > 0 {
                self.others.reserve(1);
                self.others.add(key(first, second), count);
            }
        }
    }

    /// Lists the key of every bigram, and returns their number.
    fn all_keys(&mut self, bytes: &[u8]) -> usize {
        let (mut previous, mut len, keys) = (u32::from(self.previous), 0, &mut self.keys[..]);
        for start in (0..bytes.len()).step_by(BLOCK) {
            for offset in ones(!mask(&bytes[start..], 0x80, |bytes| within(bytes, 0x80, 0xBF))) {
                let (code, _) = decode(bytes, start + offset);
                keys[len] = key(previous, code);
                (previous, len) = (code, len + 1);
            }
        }
        len
    }

    /// Lists the bigram that joins `text` to what came before.
    fn first_key(&mut self, text: &str) -> usize {
        self.keys[0] = key(self.previous.into(), decode(text.as_bytes(), 0).0);
        1
    }

    /// Lists the bigrams that are not two ASCII bytes of `text`, and returns their number.
    fn wide_keys(&mut self, text: &str) -> usize {
        let (bytes, mut len) = (text.as_bytes(), self.first_key(text));
        let mut starts = [0; STRETCH / 2];
        let mut found = 0;
        for start in (0..bytes.len()).step_by(BLOCK) {
            let mut leads = mask(&bytes[start..], 0, |bytes: u8x16| bytes & (bytes + bytes));
            // Four at a time without asking, since how many a block holds is unpredictable.
            loop {
                for _ in 0..4 {
                    starts[found] = (start + leads.trailing_zeros() as usize) as u16;
                    found += usize::from(leads != 0);
                    leads &= leads.wrapping_sub(1);
                }
                if leads == 0 {
                    break;
                }
            }
        }
        for at in starts[..found].iter().map(|&at| usize::from(at)) {
            let (code, width) = decode(bytes, at);
            if let Some(&before) = bytes.get(at.wrapping_sub(1)).filter(|byte| byte.is_ascii()) {
                self.keys[len] = key(before.into(), code);
                len += 1;
            }
            if at + width < bytes.len() {
                self.keys[len] = key(code, decode(bytes, at + width).0);
                len += 1;
            }
        }
        len
    }
}

#[inline]
fn key(first: u32, second: u32) -> u64 {
    u64::from(first) << 32 | u64::from(second)
}

/// The code point that starts at `at`, and its width in bytes.
///
/// It does not branch on the width, which in most scripts changes at every space.
#[inline]
fn decode(bytes: &[u8], at: usize) -> (u32, usize) {
    const WIDTH: [u8; 16] = [1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 3, 4];
    const PAYLOAD: [u32; 5] = [0, 0x7F00_0000, 0x1F3F_0000, 0x0F3F_3F00, 0x073F_3F3F];
    let window = bytes[at..].first_chunk().copied().unwrap_or_else(|| {
        std::array::from_fn(|offset| bytes.get(at + offset).copied().unwrap_or(0))
    });
    let word = u32::from_be_bytes(window);
    let width = usize::from(WIDTH[(word >> 28) as usize]);
    let payload = (word & PAYLOAD[width]) >> (32 - 8 * width);
    let halves = payload & 0x00FF_00FF | (payload & 0xFF00_FF00) >> 2;
    (halves & 0xFFFF | (halves >> 16) << 12, width)
}

#[derive(Clone, Copy)]
struct Slot {
    key: u64,
    count: u64,
}

/// Counts by key, with linear probing. Unlike a library map, it can prefetch.
struct PairMap {
    slots: Vec<Slot>,
    len: usize,
}

impl PairMap {
    const EMPTY: u64 = u64::MAX;
    /// Up to this many slots stay in the cache, so they are kept sparse and are not prefetched.
    const CACHED: usize = 1 << 16;

    fn new(slots: usize) -> Self {
        Self { slots: vec![Slot { key: Self::EMPTY, count: 0 }; slots], len: 0 }
    }

    #[inline]
    fn home(&self, key: u64) -> usize {
        mix(key, 0x9E37_79B9_7F4A_7C15) as usize & (self.slots.len() - 1)
    }

    fn reserve(&mut self, more: usize) {
        let sparse = (8 * self.len).min(Self::CACHED);
        let wanted = (2 * (self.len + more)).max(sparse);
        if wanted > self.slots.len() {
            let mut old = std::mem::replace(self, Self::new(wanted.next_power_of_two())).slots;
            old.retain(|slot| slot.count > 0);
            // The commonest keys go first, so that they get their home slots.
            old.sort_unstable_by_key(|slot| slot.count.leading_zeros());
            for slot in old {
                self.add(slot.key, slot.count);
            }
        }
    }

    #[inline]
    fn add(&mut self, key: u64, count: u64) {
        let mut at = self.home(key);
        while self.slots[at].key != key {
            if self.slots[at].key == Self::EMPTY {
                self.slots[at].key = key;
                self.len += 1;
                break;
            }
            at = (at + 1) & (self.slots.len() - 1);
        }
        self.slots[at].count += count;
    }

    fn add_each(&mut self, keys: &[u64]) {
        self.reserve(keys.len());
        if self.slots.len() > Self::CACHED {
            for &key in keys {
                prefetch(&self.slots, self.home(key));
            }
        }
        for &key in keys {
            self.add(key, 1);
        }
    }
}
