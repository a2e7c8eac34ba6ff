//! Decides which script carries a text that has several.

use smallvec::SmallVec;

use super::Detector;
use super::alphabet::{HAN, LATIN};
use super::rows::Slot;
use super::scan::{Scanner, Word};

/// Words scored at most, which keeps a score within 16 bits.
const MAX_WORDS: usize = 320;

impl Detector {
    /// Keeps up to [`MAX_WORDS`] words of the main script, and returns it with its share.
    #[inline(always)]
    pub(super) fn keep_main_script(
        &self,
        text: &[u32],
        Scanner { words, mixed, .. }: &mut Scanner,
    ) -> Option<(u8, f32)> {
        let (mut script, mut share) = (words.first()?.script(), 1.0);
        if *mixed {
            let mut weights = SmallVec::<[(u8, f32); 4]>::new();
            for &word in &*words {
                let weight = self.weight_in_script(text, word);
                match weights.iter_mut().find(|entry| entry.0 == word.script()) {
                    Some(entry) => entry.1 += weight,
                    None => weights.push((word.script(), weight)),
                }
            }
            let candidates =
                weights.iter().filter(|entry| !self.restricted || self.group(entry.0).is_some());
            let main = candidates.max_by(|a, b| a.1.total_cmp(&b.1))?;
            (script, share) = (main.0, main.1 / weights.iter().map(|entry| entry.1).sum::<f32>());
            words.retain(|word| word.script() == script);
        }
        let len = words.len();
        if len > MAX_WORDS {
            (0..MAX_WORDS).for_each(|at| words[at] = words[at * len / MAX_WORDS]);
            words.truncate(MAX_WORDS);
        }
        Some((script, share))
    }

    /// How much a word says that its script is the text's own.
    ///
    /// Every script borrows names and terms in Latin letters, so those say little; Latin text
    /// shows itself by its function words. A lone letter of any script is often just a symbol.
    pub(super) fn weight_in_script(&self, text: &[u32], word: Word) -> f32 {
        let is_capital =
            |at: usize| char::from_u32(text[word.span()][at]).is_some_and(char::is_uppercase);
        match (word.script(), word.span().len()) {
            (HAN, _) => 0.7,
            (_, 1) => 0.2,
            (LATIN, _) if !self.model.words.find(word.key).is_some_and(Slot::is_flagged) => {
                if is_capital(0) {
                    0.15
                } else {
                    0.3
                }
            }
            (LATIN, _) if word.start > 1 && is_capital(0) && !is_capital(1) => 0.4,
            (LATIN, _) => 1.2,
            // A script without spaces has several words in each run of letters.
            (_, letters) => (letters as f32 / 7.0).max(1.0),
        }
    }
}
