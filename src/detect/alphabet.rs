//! What each character is to the detector: its script, and what it adds to a word's hash.
//!
//! A word's hash is a polynomial over its letters once they are decomposed (NFKD) and their case
//! is folded. The table holds each character's own part of that polynomial, so every Unicode
//! form of a word, in any case, hashes alike and no text is ever normalised.

use bytes::Bytes;
use hashbrown::HashSet;
use icu_normalizer::DecomposingNormalizerBorrowed;
use icu_normalizer::properties::{CanonicalDecompositionBorrowed, Decomposed};
use icu_properties::props::{
    DefaultIgnorableCodePoint, GeneralCategory, GeneralCategoryGroup, Script,
};
use icu_properties::{CodePointMapData, CodePointSetData};
use once_cell::race::OnceBox;

use crate::hardware::{BLOCK, mix, opaque};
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
// The last two are its *traits*.
pub const HASH: u64 = (1 << 40) - 1;
const FACTOR: usize = 5;
const NOISE: usize = 6;
const SCRIPT: usize = 7;
type Entry = [u8; 8];

// The noise bits. A symbol always raises suspicion; a letter or a digit does so after a character
// that has the next lower bit.
pub const SYMBOL: u8 = 1;
const LETTER: u8 = 8;
const DIGIT: u8 = 64;
pub const ENDS: u8 = SYMBOL | LETTER | DIGIT;

/// The script of whatever is not a letter.
pub const NO_SCRIPT: u8 = 0;
/// The Latin script.
pub const LATIN: u8 = 1;
/// Han and kana, whose characters are each a word. Further scripts are numbered as they come.
pub const HAN: u8 = 2;
/// In place of a script: a mark, or something invisible, that belongs to what comes before it.
pub const JOINS: u8 = u8::MAX;

/// What every character adds to a word. Each model stores its own, whatever Unicode adds later.
#[derive(Clone, Debug)]
pub struct Alphabet(Bytes);

impl Alphabet {
    /// The alphabet of the Unicode version that this was built with.
    pub fn current() -> Self {
        static CURRENT: OnceBox<Alphabet> = OnceBox::new();
        CURRENT.get_or_init(|| Box::new(Self::new())).clone()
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

    /// Whether a character is no part of a word, and has none of these `noise` bits.
    #[inline(always)]
    pub fn is_idle(&self, code: u32, noise: u8) -> bool {
        !self.is_letter(code) && self.entry(code)[NOISE] & noise == 0
    }

    /// The hash of a word on its own.
    pub fn hash(&self, word: &[u32]) -> u64 {
        word.iter().fold(0, |hash, &code| extend(hash, self.entry(code))) & HASH
    }

    /// The same, unless a character of `word` is neither a letter of `script` nor a mark.
    #[inline(always)]
    pub fn hash_in(&self, script: u8, word: &[u32]) -> Option<u64> {
        let mut hash = 0;
        for entry in word.iter().map(|&code| self.entry(code)) {
            if entry[SCRIPT] != script && entry[SCRIPT] != JOINS {
                return None;
            }
            hash = extend(hash, entry);
        }
        Some(hash & HASH)
    }

    /// Writes the hash so far, and the traits, of each of `codes` from place 1 of the arrays on.
    ///
    /// It goes on from the hash in place 0, and never branches on a character.
    #[inline(never)]
    pub fn read(
        &self,
        codes: &[u32],
        hashes: &mut [u64; BLOCK + 1],
        traits: &mut [u16; BLOCK + 1],
    ) {
        if self.read_within_table(codes, hashes, traits).is_none() {
            let clamped: Vec<u32> = codes.iter().map(|&code| code.min(SIZE as u32 - 1)).collect();
            self.read(&clamped, hashes, traits);
        }
    }

    /// Gives up at a code point beyond the table, which is cheaper than clamping every one.
    #[inline(always)]
    fn read_within_table(
        &self,
        codes: &[u32],
        hashes: &mut [u64; BLOCK + 1],
        traits: &mut [u16; BLOCK + 1],
    ) -> Option<()> {
        let (table, codes) = (self.table(), &codes[..codes.len().min(BLOCK)]);
        let mut note = |at: usize| {
            let entry = table.get(codes[at] as usize)?;
            traits[at + 1] = u16::from_le_bytes([entry[NOISE], entry[SCRIPT]]);
            Some((FACTORS[usize::from(entry[FACTOR])], u64::from_le_bytes(*entry)))
        };
        let (mut hash, mut at) = (hashes[0], 0);
        // Two characters a step, so that each step waits for only one multiplication.
        while at + 1 < codes.len() {
            let ((a, b), (c, d)) = (note(at)?, note(at + 1)?);
            hashes[at + 1] = hash.wrapping_mul(a).wrapping_add(b);
            hash = hash
                .wrapping_mul(opaque(a.wrapping_mul(c)))
                .wrapping_add(opaque(b.wrapping_mul(c).wrapping_add(d)));
            (hashes[at + 2], at) = (hash, at + 2);
        }
        // Doing the last one again is cheaper than asking whether it was left over.
        if let Some(last) = codes.len().checked_sub(1) {
            let (a, b) = note(last)?;
            hashes[last + 1] = hashes[last].wrapping_mul(a).wrapping_add(b);
        }
        Some(())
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
