//! Shortcuts into large groups of siblings.
//!
//! All ids are divided evenly among a group's entries, and an entry tells where its share starts.
//! A search then takes two cache misses, however large the group.

use std::hint::select_unpredictable;
use std::ops::Range;

use super::SideTable;
use crate::io::View;

/// The fewest siblings that have shortcuts.
pub const SHORTCUTS_FROM: usize = 64;

/// The shortcuts of a level, as they are stored.
pub type Table = SideTable<8, SHORTCUTS_FROM>;

/// Which of `shares` equal parts of all ids holds `id`.
#[inline(always)]
fn share_of(id: u32, id_scale: u64, shares: usize) -> usize {
    ((u128::from(id_scale.wrapping_mul(id.into())) * shares as u128) >> 64) as usize
}

/// Writes the `entries` of the group with these `ids`.
pub fn fill(ids: impl Iterator<Item = u32>, id_scale: u64, entries: &mut [u32]) {
    for id in ids {
        entries[share_of(id, id_scale, entries.len())] += 1;
    }
    entries.iter_mut().fold(0, |start, entry| start + std::mem::replace(entry, start));
}

/// The shortcuts of a level, ready for use.
#[derive(Clone, Copy)]
pub struct Shortcuts<'a> {
    pub table: View<'a>,
    /// 2^64 over the number of ids.
    pub id_scale: u64,
}

impl Shortcuts<'_> {
    /// The entry for `id` in a large group.
    #[inline(always)]
    pub fn entry(self, siblings: &Range<usize>, id: u32) -> usize {
        let entries = Table::owned(siblings);
        entries.start + share_of(id, self.id_scale, entries.end - entries.start)
    }

    /// The part of a large group that `entry` stands for.
    #[inline(always)]
    pub fn share(self, siblings: Range<usize>, entry: usize) -> Range<usize> {
        let (len, is_last) = (siblings.len(), entry + 1 >= Table::owned(&siblings).end);
        let offset = |entry| len.min(self.table.get(entry) as usize);
        let end = select_unpredictable(is_last, len, offset(entry + 1));
        siblings.start + offset(entry)..siblings.start + end
    }

    /// The few of any `siblings` among which `id` is, or would be.
    #[inline(always)]
    pub fn narrow(self, siblings: Range<usize>, id: u32) -> Range<usize> {
        if siblings.len() < SHORTCUTS_FROM {
            return siblings;
        }
        self.share(siblings.clone(), self.entry(&siblings, id))
    }
}
