//! How probable each class of a group finds a word's spelling.
//!
//! A back-off model's log probability is a sum over the n-grams of the word: each adds what it
//! gains over its suffix, and its own back-off weight. So all the classes' character models are
//! one table of such terms. A sparse row holds the terms of the classes that have the n-gram. A
//! dense row already includes the rows of all its suffixes.

use smallvec::SmallVec;

use super::rows::{Row, Rows, Scores};
use crate::hardware::mix;

/// The longest character n-gram.
pub const ORDER: usize = 5;
/// Letters of a word that are looked at, which keeps a score within 16 bits.
pub const LONGEST: usize = 40;
/// Scores count in these parts of a nat.
pub const UNIT: f32 = 8.0;
/// The log probability, in nats, of a letter that a class has never seen.
pub const UNSEEN: f32 = -13.0;
/// What is added to each weight of a dense row to make it positive.
pub const DENSE_OFFSET: i16 = 100;
/// The letters before and after every word.
pub const MARGINS: [u64; 2] = [1 << 60, 2 << 60];

/// The key of the empty n-gram of a script.
pub fn root(script: u8) -> u64 {
    u64::from(script) + 1
}

/// The key of an n-gram, from that of its context and its last letter.
#[inline(always)]
pub fn extend(context: u64, letter: u64) -> u64 {
    mix(context ^ 0x2545_F491_4F6C_DD1D, letter ^ 0x9FB2_1C65_1E98_DF25)
}

/// Sets `scores` to each class's log probability of a word, less an amount that is returned.
#[inline(always)]
pub fn score(
    table: &Rows,
    script: u8,
    width: usize,
    letters: impl Iterator<Item = u64>,
    scores: &mut Scores,
) -> i32 {
    let mut keys = SmallVec::<[[u64; ORDER]; LONGEST + 2]>::new();
    let mut ending = [root(script); ORDER];
    for letter in [MARGINS[0]].into_iter().chain(letters.take(LONGEST)).chain([MARGINS[1]]) {
        ending = std::array::from_fn(|at| {
            extend(if at == 0 { root(script) } else { ending[at - 1] }, letter)
        });
        for &key in &ending[1..ORDER.min(keys.len() + 1)] {
            table.prefetch(key);
        }
        keys.push(ending);
    }
    let mut rows = SmallVec::<[Row<'_>; 64]>::new();
    let mut shift = (UNSEEN * UNIT) as i32 * (keys.len() as i32 - 1);
    for (position, ending) in keys.iter().enumerate() {
        for slot in
            ending[..ORDER.min(position + 1)].iter().rev().filter_map(|&key| table.find(key))
        {
            let row = table.row(slot, width);
            rows.push(row);
            if let Row::Dense(_) = row {
                shift -= i32::from(DENSE_OFFSET);
                break;
            }
        }
    }
    scores[..width].fill(0);
    for row in rows {
        row.add_to(scores);
    }
    shift
}
