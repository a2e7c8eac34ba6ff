//! A hash table of bigram counts, keyed by the bigram's UTF-8 bytes so that nothing is decoded.

use std::ops::Range;

use hashbrown::HashMap;

use super::Bigram;
use crate::hardware::{padded, prefetch};

/// The key of the bigram that occupies `span` of `text`.
#[inline(always)]
pub fn key(text: &[u8], span: Range<usize>) -> u64 {
    const KEEP: [u64; 8] = [!0, 0xFF, 0xFFFF, !0 >> 40, !0 >> 32, !0 >> 24, !0 >> 16, !0 >> 8];
    let rest = &text[span.start..];
    let bytes = padded(rest, 0);
    u64::from_le_bytes(bytes) & KEEP[(span.end - span.start) % 8]
}

/// The key of any bigram.
pub fn key_of([first, second]: Bigram) -> u64 {
    let mut bytes = [0; 8];
    let len = first.encode_utf8(&mut bytes).len();
    second.encode_utf8(&mut bytes[len..]);
    u64::from_le_bytes(bytes)
}

/// The bits of a slot that hold its count. The key is above them.
const COUNT_BITS: u32 = 16;
const FULL: u64 = (1 << COUNT_BITS) - 1;
/// Up to this many slots stay in the cache, so they are kept sparse and are not prefetched.
const CACHED: usize = 1 << 15;

/// Counts by key.
pub struct Pairs {
    /// Linear probing over slots of eight bytes, since for Chinese the cache is the limit.
    slots: Vec<u64>,
    len: usize,
    /// What does not fit a slot: large counts, and keys of more than six bytes.
    spilled: HashMap<u64, u64>,
}

impl Pairs {
    pub fn new() -> Self {
        Self { slots: Vec::new(), len: 0, spilled: HashMap::new() }
    }

    /// Adds `count` to one key.
    #[cold]
    pub fn add(&mut self, key: u64, count: u64) {
        *self.spilled.entry(key).or_default() += count;
    }

    /// Adds one to each of `keys`.
    #[inline(always)]
    pub fn add_each(&mut self, keys: &[u64]) {
        self.reserve(keys.len());
        let mut slots = std::mem::take(&mut self.slots);
        if slots.len() > CACHED {
            for (at, &key) in keys.iter().enumerate() {
                prefetch(&slots, home(keys.get(at + 24).copied().unwrap_or(0), slots.len()));
                self.add_one(&mut slots, key);
            }
        } else {
            for &key in keys {
                self.add_one(&mut slots, key);
            }
        }
        self.slots = slots;
    }

    #[inline(always)]
    fn add_one(&mut self, slots: &mut [u64], key: u64) {
        let slot = find(slots, key);
        if (1..FULL).contains(&(*slot & FULL)) {
            *slot += 1;
        } else if key >> (64 - COUNT_BITS) != 0 {
            self.add(key, 1);
        } else if std::mem::replace(slot, key << COUNT_BITS | 1) == 0 {
            self.len += 1;
        } else {
            self.add(key, FULL);
        }
    }

    /// Every bigram with its count.
    pub fn into_counts(mut self) -> Vec<(Bigram, u64)> {
        let used = self.slots.iter().filter(|&&slot| slot != 0);
        let whole = |slot: &u64| {
            let key = slot >> COUNT_BITS;
            (key, (slot & FULL) + self.spilled.remove(&key).unwrap_or(0))
        };
        let counts: Vec<(u64, u64)> = used.map(whole).collect();
        let entry = |(key, count): (u64, u64)| {
            let bytes = key.to_le_bytes();
            let mut chars = str::from_utf8(&bytes).expect("keys are whole characters").chars();
            ([(); 2].map(|()| chars.next().expect("keys are two characters")), count)
        };
        counts.into_iter().chain(self.spilled).map(entry).collect()
    }

    #[inline(never)]
    fn reserve(&mut self, more: usize) {
        let wanted = (2 * (self.len + more)).max((8 * self.len).min(CACHED));
        if wanted > self.slots.len() {
            let mut old = std::mem::replace(&mut self.slots, vec![0; wanted.next_power_of_two()]);
            old.retain(|&slot| slot != 0);
            // The commonest keys go first, so that they get their home slots.
            old.sort_unstable_by_key(|slot| (slot & FULL).leading_zeros());
            for slot in old {
                *find(&mut self.slots, slot >> COUNT_BITS) = slot;
            }
        }
    }
}

#[inline(always)]
fn home(key: u64, slots: usize) -> usize {
    (key.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> slots.leading_zeros() >> 1) as usize & (slots - 1)
}

/// The slot that holds `key`, or the empty one where it belongs.
#[inline(always)]
fn find(slots: &mut [u64], key: u64) -> &mut u64 {
    let mut at = home(key, slots.len());
    while slots[at] >> COUNT_BITS != key && slots[at] != 0 {
        at = (at + 1) & (slots.len() - 1);
    }
    &mut slots[at]
}
