//! A short cut for a text that is one listed word, such as a tag, a query or a cell of a table.
//!
//! Nothing has to be added up or blanked out, so its row alone names the best class. The answer is
//! that of the general path, to which anything less plain is left.

use super::alphabet::{ENDS, HAN, JOINS, NO_SCRIPT};
use super::rows::Row;
use super::scan::key;
use super::{Detector, Language};
use crate::hardware::with_wide_vectors;

/// The longest text that is tried.
const LONGEST: usize = 24;
/// The most punctuation around the word. With more, it might be part of an emoticon.
const AROUND: usize = 2;

/// The starting scores of a group, each above a byte that favours the earlier class in a tie.
#[derive(Clone, Debug)]
pub struct Odds {
    by_class: [i32; 256],
    highest: i32,
}

impl Odds {
    pub fn new(start: &[i16; 256]) -> Self {
        let by_class = std::array::from_fn(|at| i32::from(start[at]) << 8 | i32::from(!(at as u8)));
        Self { by_class, highest: by_class.into_iter().fold(i32::MIN, i32::max) }
    }

    /// The best class once `row` is added, which has no negative weight.
    #[inline(always)]
    fn best(&self, row: Row<'_>) -> usize {
        let with = |odds: i32, weight: u8| odds + (i32::from(weight) << 8);
        let highest = match row {
            Row::Sparse(pairs) => {
                let mut highest = self.highest;
                for &[class, weight] in pairs {
                    // The weights only fall, so none from here on can win.
                    if with(self.highest, weight) < highest {
                        break;
                    }
                    highest = highest.max(with(self.by_class[usize::from(class)], weight));
                }
                highest
            }
            Row::Dense(weights) => with_wide_vectors(
                #[inline(always)]
                || {
                    let classes = self.by_class.iter().zip(weights);
                    classes.map(|(&odds, &weight)| with(odds, weight)).fold(self.highest, i32::max)
                },
            ),
        };
        usize::from(!(highest as u8))
    }
}

impl Detector {
    /// The language of `text`, if it is one listed word.
    #[inline(always)]
    pub(super) fn of_lone_word(&self, text: &[u32]) -> Option<Language> {
        let (alphabet, mut word) = (&self.model.alphabet, text);
        if text.len() > LONGEST {
            return None;
        }
        while let [rest @ .., last] = word
            && alphabet.is_idle(*last, ENDS)
        {
            word = rest;
        }
        while let [first, rest @ ..] = word
            && alphabet.is_idle(*first, u8::MAX)
        {
            word = rest;
        }
        let script = alphabet.script(*word.first()?);
        if matches!(script, NO_SCRIPT | HAN | JOINS) || word.len() + AROUND < text.len() {
            return None;
        }
        let group = self.group(script)?;
        let row = self.listed(group, key(script, alphabet.hash_in(script, word)?))?;
        Some(self.language(group, group.odds.best(row)))
    }
}
