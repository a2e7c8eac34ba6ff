//! Finds and hashes the words of a text in one pass, with one table look-up a character.
//!
//! A word's hash is a polynomial over its letters once they are decomposed (NFKD) and their case
//! is folded. The table holds each character's own part of that polynomial, so every Unicode
//! form of a word, in any case, hashes alike and no text is ever normalised.

use std::hint::select_unpredictable;
use std::ops::Range;

use bytes::Bytes;
use hashbrown::HashSet;
use icu_normalizer::DecomposingNormalizerBorrowed;
use icu_normalizer::properties::{CanonicalDecompositionBorrowed, Decomposed};
use icu_properties::props::{DefaultIgnorableCodePoint, GeneralCategory, GeneralCategoryGroup, Script};
use icu_properties::{CodePointMapData, CodePointSetData};

use crate::hardware::mix;
use crate::text::is_ideograph;

/// Code points in the table. Those beyond it, rare Han for the most part, separate words.
const SIZE: usize = 0x2_0000;
const BASE: u64 = 0x9E37_79B9_7F4A_7C15;
const POWERS: [u64; 32] = {
    let mut powers = [1_u64; 32];
    let mut at = 1;
    while at < 32 {
        powers[at] = powers[at - 1].wrapping_mul(BASE);
        at += 1;
    }
    powers
};

// An entry holds, from its lowest bit: the hash (40 bits), the number of letters hashed (5), the
// flags below, the kinds of noise that it can end (4) and begin (4), and the script (8).
const HASH: u64 = (1 << 40) - 1;
const LETTERS: u32 = 40;
/// A mark, or something invisible, that belongs to whatever comes before it.
const JOINS: u64 = 1 << 45;
/// A word by itself.
const ALONE: u64 = 1 << 46;
const ENDS_NOISE: u32 = 48;
const BEGINS_NOISE: u32 = 52;
const SCRIPT: u32 = 56;

/// The script of whatever is not a letter.
pub const NO_SCRIPT: u8 = 0;
/// The Latin script. Other scripts are numbered in order of their first letter.
pub const LATIN: u8 = 1;

/// A word of a text.
#[derive(Clone, Copy, Debug, Default)]
pub struct Word {
    /// The hash, under the script in the top byte.
    pub key: u64,
    pub start: u32,
    pub end: u32,
}

impl Word {
    #[inline]
    pub fn script(self) -> u8 {
        (self.key >> SCRIPT) as u8
    }

    #[inline]
    pub fn span(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// What every character adds to a word. Each model stores its own, whatever Unicode adds later.
#[derive(Clone, Debug)]
pub struct Alphabet(Bytes);

impl Alphabet {
    pub fn new() -> Self {
        let decompose = |c| CanonicalDecompositionBorrowed::new().decompose(c);
        let characters = || (0..SIZE as u32).map(|code| char::from_u32(code).unwrap_or(' '));
        let second = |c| if let Decomposed::Expansion(_, second) = decompose(c) { Some(second) } else { None };
        let seconds: HashSet<char> = characters().filter_map(second).collect();
        let mut scripts = vec![Script::Common, Script::Latin];
        Self(characters().flat_map(|c| (entry(c, &seconds, &mut scripts) | noise(c)).to_le_bytes()).collect())
    }

    pub fn from_bytes(bytes: Bytes) -> Option<Self> {
        (bytes.len() == 8 * SIZE).then_some(Self(bytes))
    }

    pub fn bytes(&self) -> Bytes {
        self.0.clone()
    }

    #[inline]
    fn lookup(&self) -> impl Fn(u32) -> u64 {
        let table: &[[u8; 8]; SIZE] = self.0.as_chunks().0.try_into().expect("checked when made");
        |code| u64::from_le_bytes(table[(code as usize).min(SIZE - 1)])
    }

    /// The script of a character, or [`NO_SCRIPT`].
    #[inline]
    pub fn script(&self, code: u32) -> u8 {
        (self.lookup()(code) >> SCRIPT) as u8
    }

    /// Whether a character can be part of a word.
    #[inline]
    pub fn is_letter(&self, code: u32) -> bool {
        self.script(code) != NO_SCRIPT || self.lookup()(code) & JOINS != 0
    }

    /// Whether a character is a word by itself.
    #[inline]
    pub fn stands_alone(&self, code: u32) -> bool {
        self.lookup()(code) & ALONE != 0
    }

    /// The words of `text`, kept in `room`, and whether the text may hold links, markup or ids.
    ///
    /// Where words end is unpredictable, so the loop writes one for every character and moves on
    /// only when it is real.
    #[inline]
    pub fn scan<'a>(&self, text: &[u32], room: &'a mut Vec<Word>) -> (&'a mut [Word], bool) {
        if room.len() <= text.len() {
            room.resize(text.len() + 1, Word::default());
        }
        let (words, lookup) = (&mut room[..=text.len()], self.lookup());
        let (mut hash, mut script, mut start, mut len) = (0_u64, 0, 0, 0);
        let (mut previous, mut noise) = (lookup(' '.into()), 0);
        for (end, &code) in (0..).zip(text) {
            let entry = lookup(code);
            let next = select_unpredictable(entry & JOINS == 0, entry & 0xFF << SCRIPT, script);
            let ends = (next ^ script) | (entry & ALONE) != 0;
            words[len] = Word { key: hash & HASH | script, start, end };
            len += usize::from(ends & (script != 0));
            (hash, start) = (select_unpredictable(ends, 0, hash), select_unpredictable(ends, end, start));
            hash = extend(hash, entry);
            noise |= previous >> (BEGINS_NOISE - ENDS_NOISE) & entry;
            (previous, script) = (entry, next);
        }
        words[len] = Word { key: hash & HASH | script, start, end: text.len() as u32 };
        (&mut words[..len + usize::from(script != 0)], noise >> ENDS_NOISE & 0xF != 0)
    }

    /// The hash of each letter of a word, with its marks.
    #[inline]
    pub fn letters(&self, word: &[u32]) -> impl Iterator<Item = u64> {
        let mut entries = word.iter().copied().map(self.lookup()).peekable();
        std::iter::from_fn(move || {
            let mut hash = entries.next()?;
            while let Some(mark) = entries.next_if(|entry| entry & JOINS != 0) {
                hash = extend(hash, mark);
            }
            Some(hash & HASH)
        })
    }
}

#[inline]
fn extend(hash: u64, entry: u64) -> u64 {
    hash.wrapping_mul(POWERS[(entry >> LETTERS) as usize % 32]).wrapping_add(entry)
}

fn is_in(group: GeneralCategoryGroup, c: char) -> bool {
    group.contains(CodePointMapData::<GeneralCategory>::new().get(c))
}

fn is_letter(c: char) -> bool {
    is_in(GeneralCategoryGroup::Letter.union(GeneralCategoryGroup::Mark), c)
}

/// Whether writers put `c` in or leave it out at will: vowel points, stretching, invisible hints.
fn is_optional(c: char) -> bool {
    matches!(c as u32, 0x0591..=0x05BD | 0x05BF | 0x05C1 | 0x05C2 | 0x05C7 | 0x0640 | 0x064B..=0x0652 | 0x0670)
        || c != '\u{200B}' && CodePointSetData::new::<DefaultIgnorableCodePoint>().contains(c)
}

/// The letters that stand for `c` in a hash.
fn fold(c: char) -> Vec<char> {
    let nfkd = DecomposingNormalizerBorrowed::new_nfkd();
    // Capitals do not tell the Turkish i from the dotless one.
    let plain = nfkd.normalize_iter([if c == 'İ' { 'i' } else { c }].into_iter());
    let lower = plain.flat_map(char::to_lowercase).flat_map(char::to_uppercase).flat_map(char::to_lowercase);
    // Romanian is typed with a comma or a cedilla under its s and t.
    let letters = nfkd.normalize_iter(lower).map(|c| if c == '\u{326}' { '\u{327}' } else { c });
    letters.filter(|&c| is_letter(c) && !is_optional(c)).take(POWERS.len() - 1).collect()
}

fn entry(c: char, seconds: &HashSet<char>, scripts: &mut Vec<Script>) -> u64 {
    if !is_letter(c) && !is_optional(c) {
        return 0;
    }
    let letters = fold(c);
    let Some(&first) = letters.first() else { return JOINS };
    let step = |hash: u64, &c: &char| hash.wrapping_mul(BASE).wrapping_add(mix(u64::from(c) ^ BASE, !BASE));
    let hashed = letters.iter().fold(0, step) & HASH | (letters.len() as u64) << LETTERS;
    let mut script = CodePointMapData::<Script>::new().get(first);
    if script == Script::Inherited || seconds.contains(&first) {
        return hashed | JOINS;
    }
    if is_ideograph(first) {
        script = Script::Han;
    }
    let number = scripts.iter().position(|&known| known == script).unwrap_or_else(|| {
        scripts.push(script);
        scripts.len() - 1
    });
    hashed | (if script == Script::Han { ALONE } else { 0 }) | (number as u64) << SCRIPT
}

/// The bits by which two characters in a row raise the suspicion of noise.
fn noise(c: char) -> u64 {
    const SYMBOL: u64 = 1;
    const LETTER_DIGIT: u64 = 2;
    const THEN_LETTER: u64 = 4;
    let (begins, ends) = match c {
        '<' | '>' | '@' | '#' | '/' | '_' | '&' | '=' | '\\' | '{' => (0, SYMBOL),
        'a'..='z' | 'A'..='Z' => (LETTER_DIGIT, THEN_LETTER),
        '0'..='9' => (THEN_LETTER, LETTER_DIGIT),
        '.' => (THEN_LETTER, 0),
        _ => (0, 0),
    };
    (begins | SYMBOL) << BEGINS_NOISE | ends << ENDS_NOISE
}
