//! Finds and hashes the words of a text in one pass, with one table look-up a character.
//!
//! A word's hash is a polynomial over its letters once they are decomposed (NFKD) and their case
//! is folded. The table holds each character's own part of that polynomial, so every Unicode
//! form of a word, in any case, hashes alike and no text is ever normalised.

use std::ops::Range;
use std::sync::LazyLock;

use bytes::Bytes;
use hashbrown::HashSet;
use icu_normalizer::DecomposingNormalizerBorrowed;
use icu_normalizer::properties::{CanonicalDecompositionBorrowed, Decomposed};
use icu_properties::props::{
    DefaultIgnorableCodePoint, GeneralCategory, GeneralCategoryGroup, Script,
};
use icu_properties::{CodePointMapData, CodePointSetData};

use crate::hardware::{BLOCK, mask, mask_pairs, mix, ones, u8x16};
use crate::text::is_ideograph;

/// Code points in the table. Those beyond it, rare Han for the most part, separate words.
const SIZE: usize = 0x2_0000;
const BASE: u64 = 0x9E37_79B9_7F4A_7C15;
/// What a character multiplies the hash by: 0 to start a new word, then the powers of [`BASE`].
const FACTORS: [u64; 256] = {
    let (mut factors, mut at) = ([0_u64; 256], 2);
    factors[1] = 1;
    while at < 256 {
        factors[at] = factors[at - 1].wrapping_mul(BASE);
        at += 1;
    }
    factors
};

// The bytes of an entry: five of hash, its place in `FACTORS`, its noise bits, and its script.
const HASH: u64 = (1 << 40) - 1;
const FACTOR: usize = 5;
const NOISE: usize = 6;
const SCRIPT: usize = 7;
type Entry = [u8; 8];

// The noise bits. A symbol always raises suspicion; a letter or a digit does so after a character
// that has the next lower bit.
const SYMBOL: u8 = 1;
const LETTER: u8 = 8;
const DIGIT: u8 = 64;
const ENDS: u8 = SYMBOL | LETTER | DIGIT;

/// The script of whatever is not a letter.
pub const NO_SCRIPT: u8 = 0;
/// The Latin script.
pub const LATIN: u8 = 1;
/// Han and kana, whose characters are each a word. Further scripts are numbered as they come.
pub const HAN: u8 = 2;
/// In place of a script: a mark, or something invisible, that belongs to what comes before it.
const JOINS: u8 = u8::MAX;

/// A word of a text.
#[derive(Clone, Copy, Debug, Default)]
pub struct Word {
    /// The hash, under the script in the top byte.
    pub key: u64,
    pub start: u32,
    pub end: u32,
}

impl Word {
    #[inline(always)]
    pub fn script(self) -> u8 {
        self.key.to_le_bytes()[SCRIPT]
    }

    #[inline(always)]
    pub fn span(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// What every character adds to a word. Each model stores its own, whatever Unicode adds later.
#[derive(Clone, Debug)]
pub struct Alphabet(Bytes);

impl Alphabet {
    /// The alphabet of the Unicode version that this was built with.
    pub fn current() -> Self {
        static CURRENT: LazyLock<Alphabet> = LazyLock::new(Alphabet::new);
        CURRENT.clone()
    }

    fn new() -> Self {
        let decompose = |c| CanonicalDecompositionBorrowed::new().decompose(c);
        let characters = || (0..SIZE as u32).map(|code| char::from_u32(code).unwrap_or(' '));
        let second = |c| {
            if let Decomposed::Expansion(_, second) = decompose(c) { Some(second) } else { None }
        };
        let seconds: HashSet<char> = characters().filter_map(second).collect();
        let mut scripts = vec![Script::Common, Script::Latin, Script::Han];
        Self(characters().flat_map(|c| entry(c, &seconds, &mut scripts)).collect())
    }

    pub fn from_bytes(bytes: Bytes) -> Option<Self> {
        (bytes.len() == 8 * SIZE).then_some(Self(bytes))
    }

    pub fn bytes(&self) -> Bytes {
        self.0.clone()
    }

    #[inline(always)]
    fn table(&self) -> &[Entry; SIZE] {
        self.0.as_chunks().0.try_into().expect("checked when made")
    }

    #[inline(always)]
    fn entry(&self, code: u32) -> &Entry {
        &self.table()[(code as usize).min(SIZE - 1)]
    }

    /// The script of a letter. For a mark it is none of the real ones.
    #[inline(always)]
    pub fn script(&self, code: u32) -> u8 {
        self.entry(code)[SCRIPT]
    }

    /// Whether a character can be part of a word.
    #[inline(always)]
    pub fn is_letter(&self, code: u32) -> bool {
        self.script(code) != NO_SCRIPT
    }

    /// Whether a character belongs to the letter before it.
    #[inline(always)]
    pub fn is_mark(&self, code: u32) -> bool {
        self.script(code) == JOINS
    }

    /// Replaces `words` by those of `text`. Returns where it may hold links, markup or ids.
    ///
    /// A first loop, which never branches, hashes a block of characters. Masks over their
    /// scripts then tell where the words are.
    #[inline(always)]
    pub fn scan(&self, text: &[u32], words: &mut Vec<Word>) -> Option<Range<usize>> {
        words.clear();
        // Place 0 holds the last character of the block before.
        let (mut hashes, mut scripts, mut noise) =
            ([0_u64; BLOCK + 1], [0; BLOCK + 1], [0; BLOCK + 1]);
        let (table, mut inside_before, mut open) = (self.table(), 0, 0);
        let (mut noisy, mut unclean) = (None::<Range<usize>>, 0);
        for offset in (0..=text.len()).step_by(BLOCK) {
            let block = &text[offset..text.len().min(offset + BLOCK)];
            let mut hash = hashes[BLOCK];
            (hashes[0], scripts[0], noise[0]) = (hash, scripts[BLOCK], noise[BLOCK]);
            let mut note = |at: usize, code: u32| {
                let entry = &table[(code as usize).min(SIZE - 1)];
                (scripts[at + 1], noise[at + 1]) = (entry[SCRIPT], entry[NOISE]);
                (FACTORS[usize::from(entry[FACTOR])], u64::from_le_bytes(*entry))
            };
            // Two characters a step, so that each step waits for only one multiplication.
            let (pairs, odd) = block.as_chunks();
            for (at, &[first, second]) in (0..BLOCK / 2).map(|pair| 2 * pair).zip(pairs) {
                let ((a, b), (c, d)) = (note(at, first), note(at + 1, second));
                hashes[at + 1] = hash.wrapping_mul(a).wrapping_add(b);
                hash = hash
                    .wrapping_mul(a.wrapping_mul(c))
                    .wrapping_add(b.wrapping_mul(c).wrapping_add(d));
                hashes[at + 2] = hash;
            }
            if let &[last] = odd {
                let (a, b) = note(block.len() - 1, last);
                hashes[block.len()] = hash.wrapping_mul(a).wrapping_add(b);
            }
            let real = !u64::MAX.unbounded_shl(block.len() as u32);
            let is = |script| mask(&scripts[1..], 0, |it| it.simd_eq(u8x16::splat(script))) & real;
            let (marks, alone) = (is(JOINS), is(HAN));
            let letters = real & !is(NO_SCRIPT) & !marks;
            let continues = mask_pairs(&scripts, |before, now| {
                before.simd_eq(now) | before.simd_eq(u8x16::splat(JOINS))
            });
            let suspects = real
                & !mask_pairs(&noise, |before, now| {
                    (now & ((before + before) | u8x16::splat(SYMBOL)) & u8x16::splat(ENDS))
                        .simd_eq(u8x16::ZERO)
                });
            if let Some(last) = suspects.checked_ilog2() {
                let first =
                    noisy.map_or(offset + suspects.trailing_zeros() as usize, |it| it.start);
                noisy = Some(first..offset + last as usize + 1);
            }
            // The carry of an addition runs through the marks that follow a letter.
            let inside =
                letters | marks & !marks.wrapping_add(marks & (letters << 1 | inside_before));
            let after_word = inside << 1 | inside_before;
            let starts = letters & (!after_word | !continues | alone);
            let ends = after_word & (!inside | starts);
            inside_before = inside >> (BLOCK - 1);

            let script = |at: usize| u64::from(scripts[at + 1]) << (8 * SCRIPT);
            words.extend(ones(starts).map(|at| Word {
                key: script(at),
                start: (offset + at) as u32,
                end: 0,
            }));
            for (word, at) in words[open..].iter_mut().zip(ones(ends)) {
                (word.key, word.end) = (word.key | hashes[at] & HASH, (offset + at) as u32);
                open += 1;
            }
            // A word that touches another, or a stray mark, did not start from a clean hash.
            unclean |= starts & !alone & !mask(&scripts, 0, |it| it.simd_eq(u8x16::ZERO));
        }
        if unclean != 0 {
            for word in words {
                let hash =
                    text[word.span()].iter().fold(0, |hash, &code| extend(hash, self.entry(code)));
                word.key = word.key & !HASH | hash & HASH;
            }
        }
        noisy
    }

    /// The hash of each letter of a word, with its marks.
    #[inline(always)]
    pub fn letters(&self, word: &[u32]) -> impl Iterator<Item = u64> {
        let mut entries = word.iter().map(|&code| self.entry(code)).peekable();
        std::iter::from_fn(move || {
            let mut hash = extend(0, entries.next()?);
            while let Some(mark) = entries.next_if(|entry| entry[SCRIPT] == JOINS) {
                hash = extend(hash, mark);
            }
            Some(hash & HASH)
        })
    }
}

#[inline(always)]
fn extend(hash: u64, entry: &Entry) -> u64 {
    hash.wrapping_mul(FACTORS[usize::from(entry[FACTOR])]).wrapping_add(u64::from_le_bytes(*entry))
}

fn is_in(group: GeneralCategoryGroup, c: char) -> bool {
    group.contains(CodePointMapData::<GeneralCategory>::new().get(c))
}

fn is_letter(c: char) -> bool {
    is_in(GeneralCategoryGroup::Letter.union(GeneralCategoryGroup::Mark), c)
}

/// Whether writers put `c` in or leave it out at will: vowel points, stretching, invisible hints.
fn is_optional(c: char) -> bool {
    matches!(c as u32, 0x0591..=0x05BD | 0x05BF | 0x05C1 | 0x05C2 | 0x05C7
        | 0x0640 | 0x064B..=0x0652 | 0x0670)
        || c != '\u{200B}' && CodePointSetData::new::<DefaultIgnorableCodePoint>().contains(c)
}

/// The letters that stand for `c` in a hash.
fn fold(c: char) -> Vec<char> {
    let nfkd = DecomposingNormalizerBorrowed::new_nfkd();
    // Capitals do not tell the Turkish i from the dotless one.
    let plain = nfkd.normalize_iter([if c == 'İ' { 'i' } else { c }].into_iter());
    let lower = plain
        .flat_map(char::to_lowercase)
        .flat_map(char::to_uppercase)
        .flat_map(char::to_lowercase);
    // Romanian is typed with a comma or a cedilla under its s and t.
    let letters = nfkd.normalize_iter(lower).map(|c| if c == '\u{326}' { '\u{327}' } else { c });
    letters.filter(|&c| is_letter(c) && !is_optional(c)).collect()
}

fn entry(c: char, seconds: &HashSet<char>, scripts: &mut Vec<Script>) -> Entry {
    let letters = if is_letter(c) { fold(c) } else { Vec::new() };
    let script = match letters
        .first()
        .map(|&first| (first, CodePointMapData::<Script>::new().get(first)))
    {
        None if is_letter(c) || is_optional(c) => JOINS,
        None => NO_SCRIPT,
        Some((first, script)) if script == Script::Inherited || seconds.contains(&first) => JOINS,
        Some((first, _)) if is_ideograph(first) => HAN,
        Some((_, script)) => {
            scripts.iter().position(|&known| known == script).unwrap_or_else(|| {
                scripts.push(script);
                scripts.len() - 1
            }) as u8
        }
    };
    let step = |hash: u64, &c: &char| {
        hash.wrapping_mul(BASE).wrapping_add(mix(u64::from(c) ^ BASE, !BASE))
    };
    let mut entry =
        if script == NO_SCRIPT { [0; 8] } else { letters.iter().fold(0, step).to_le_bytes() };
    entry[FACTOR] = if matches!(script, NO_SCRIPT | HAN) { 0 } else { letters.len() as u8 + 1 };
    entry[NOISE] = match c {
        '<' | '>' | '@' | '#' | '/' | '_' | '&' | '=' | '\\' | '{' => SYMBOL,
        'a'..='z' | 'A'..='Z' => LETTER | DIGIT >> 1,
        '0'..='9' => DIGIT | LETTER >> 1,
        '.' => LETTER >> 1,
        _ => 0,
    };
    entry[SCRIPT] = script;
    entry
}
