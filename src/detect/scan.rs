//! Finds and hashes the words of a text in one pass, with one table look-up a character.
//!
//! A first loop hashes a block of characters. Masks over their traits then tell where the words
//! are.

use std::ops::Range;

use wide::i16x8;

use super::alphabet::{Alphabet, ENDS, HAN, HASH, JOINS, NO_SCRIPT, SYMBOL};
use crate::hardware::{BLOCK, ones, u8x16};

/// Where a key has its script.
const SCRIPT_SHIFT: u32 = 56;

/// The key of the word with this script and hash.
#[inline(always)]
pub fn key(script: u8, hash: u64) -> u64 {
    u64::from(script) << SCRIPT_SHIFT | hash
}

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
        (self.key >> SCRIPT_SHIFT) as u8
    }

    #[inline(always)]
    pub fn span(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// A bit for each character of a block.
#[derive(Default)]
struct Masks {
    /// It is no part of any word.
    gaps: u64,
    marks: u64,
    /// It is a word by itself.
    alone: u64,
    /// It has the script of the character before.
    continues: u64,
    /// Nothing about it and the character before hints at noise.
    plain: u64,
}

impl Masks {
    /// Place 0 of `traits` has the character before the block.
    #[inline(always)]
    fn of(traits: &[u16; BLOCK + 1], len: usize) -> Self {
        let mut masks = Self::default();
        masks.add(traits, 0);
        if len > 16 {
            masks.add(traits, 16);
            masks.add(traits, 32);
            masks.add(traits, 48);
        }
        let beyond = u64::MAX.unbounded_shl(len as u32);
        Self {
            gaps: masks.gaps | beyond,
            marks: masks.marks & !beyond,
            plain: masks.plain | beyond,
            ..masks
        }
    }

    /// Sets the bits of 16 characters from `at` on.
    #[inline(always)]
    fn add(&mut self, traits: &[u16; BLOCK + 1], at: usize) {
        let ([before, earlier], [noise, scripts]) =
            (split(&traits[at..]), split(&traits[at + 1..]));
        let bits = |test: u8x16| u64::from(test.to_bitmask()) << at;
        self.gaps |= bits(scripts.simd_eq(u8x16::splat(NO_SCRIPT)));
        self.marks |= bits(scripts.simd_eq(u8x16::splat(JOINS)));
        self.alone |= bits(scripts.simd_eq(u8x16::splat(HAN)));
        self.continues |= bits(scripts.simd_eq(earlier));
        let suspect = ((before + before) | u8x16::splat(SYMBOL)) & u8x16::splat(ENDS);
        self.plain |= bits((noise & suspect).simd_eq(u8x16::ZERO));
    }
}

/// The low bytes, and the high bytes, of the first 16 of `traits`.
#[inline(always)]
fn split(traits: &[u16]) -> [u8x16; 2] {
    let [a, b]: [i16x8; 2] = bytemuck::pod_read_unaligned(bytemuck::cast_slice(&traits[..16]));
    let low = i16x8::splat(0xFF);
    [u8x16::narrow_i16x8(a & low, b & low), u8x16::narrow_i16x8(a >> 8 & low, b >> 8 & low)]
}

/// The words of the last text, and the room to find them in.
#[derive(Clone, Debug)]
pub struct Scanner {
    pub words: Vec<Word>,
    /// Whether they are in more than one script.
    pub mixed: bool,
    hashes: [u64; BLOCK + 1],
    traits: [u16; BLOCK + 1],
}

impl Scanner {
    pub const fn new() -> Self {
        Self { words: Vec::new(), mixed: false, hashes: [0; BLOCK + 1], traits: [0; BLOCK + 1] }
    }

    /// Finds the words of `text`. Returns where it may hold links, markup or ids.
    #[inline(always)]
    pub fn scan(&mut self, text: &[u32], alphabet: &Alphabet) -> Option<Range<usize>> {
        let Self { words, hashes, traits, .. } = self;
        words.clear();
        // Place 0, and these bits, are of the last character of the block before.
        (hashes[0], traits[0]) = (0, 0);
        let (mut inside_before, mut mark_before, mut gap_before) = (0, 0, 1);
        let (mut noisy, mut unclean) = (None::<Range<usize>>, 0);
        let (mut in_any, mut in_all, mut offset) = (0, u64::MAX, 0);
        loop {
            let block = &text[offset..text.len().min(offset + BLOCK)];
            alphabet.read(block, hashes, traits);
            let Masks { gaps, marks, alone, continues, plain } = Masks::of(traits, block.len());
            if let Some(last) = (!plain).checked_ilog2() {
                let first = noisy.map_or(offset + plain.trailing_ones() as usize, |it| it.start);
                noisy = Some(first..offset + last as usize + 1);
            }
            let letters = !gaps & !marks;
            // The carry of an addition runs through the marks that follow a letter.
            let inside =
                letters | marks & !marks.wrapping_add(marks & (letters << 1 | inside_before));
            let after_word = inside << 1 | inside_before;
            let starts = letters & (!after_word | !(continues | marks << 1 | mark_before) | alone);
            let mut ends = after_word & (!inside | starts);
            // A word that touches another, or a stray mark, did not start from a clean hash.
            unclean |= starts & !alone & !(gaps << 1 | gap_before);

            // A word that has not ended is taken as far as the block goes.
            let mut finish = |script: u64, start: u32| {
                let end = ends.trailing_zeros() as usize;
                ends &= ends.wrapping_sub(1);
                Word { key: script | hashes[end] & HASH, start, end: (offset + end) as u32 }
            };
            if let Some(word) = words.last_mut().filter(|_| inside_before != 0) {
                *word = finish(word.key & !HASH, word.start);
            }
            words.reserve(BLOCK);
            for (word, at) in words.spare_capacity_mut().iter_mut().zip(ones(starts)) {
                let script = u64::from(traits[at + 1] >> 8) << SCRIPT_SHIFT;
                (in_any, in_all) = (in_any | script, in_all & script);
                word.write(finish(script, (offset + at) as u32));
            }
            // SAFETY: a word was written for each start. (`extend` would not be inlined.)
            unsafe { words.set_len(words.len() + starts.count_ones() as usize) };

            offset += BLOCK;
            if offset >= text.len() {
                break;
            }
            (hashes[0], traits[0]) = (hashes[BLOCK], traits[BLOCK]);
            (inside_before, mark_before, gap_before) =
                (inside >> (BLOCK - 1), marks >> (BLOCK - 1), gaps >> (BLOCK - 1));
        }
        if unclean != 0 {
            for word in words {
                word.key = key(word.script(), alphabet.hash(&text[word.span()]));
            }
        }
        self.mixed = in_any & !in_all != 0;
        noisy
    }
}
