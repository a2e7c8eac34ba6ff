//! Compares and copies short strings without a branch on their length.

use std::hint::select_unpredictable;

/// The most bytes that [`quarters`] tells apart.
const SHORT: usize = 16;

/// Where four groups of four bytes start that cover a word of 4 to [`SHORT`] bytes.
#[inline(always)]
fn quarter_starts(len: usize) -> [usize; 4] {
    let last = len.clamp(4, SHORT) - 4;
    [0, last.min(4), last.min(8), last]
}

/// A short word's bytes, some repeated, read without a branch on its length: words follow no
/// pattern, so any such branch costs more than the rest of the work.
#[inline(always)]
fn quarters(word: &[u8]) -> [u32; 4] {
    let (len, spare) = (word.len(), &[0; SHORT][..]);
    let tiny = select_unpredictable(len == 0, spare, word);
    let long = select_unpredictable(len < 4, spare, word);
    // SAFETY: `tiny` has at least one byte, and `long` at least `len.clamp(4, SHORT)`.
    unsafe {
        let byte = |at: usize| u32::from(*tiny.get_unchecked(at.min(tiny.len() - 1))) << (8 * at);
        let few = select_unpredictable(len < 4, byte(0) | byte(1) | byte(2), 0);
        let load = |at| u32::from_le_bytes(long.as_ptr().add(at).cast::<[u8; 4]>().read());
        quarter_starts(len).map(|at| load(at) | few)
    }
}

/// Equality, quicker for words than `==`.
#[inline(always)]
pub fn same_bytes(a: &[u8], b: &[u8]) -> bool {
    let [first, second] = [quarters(a), quarters(b)];
    let differences =
        (0..4).fold(a.len() ^ b.len(), |bits, at| bits | (first[at] ^ second[at]) as usize);
    differences == 0 && (a.len() <= SHORT || a == b)
}

/// Appends `word` to `text`, quicker for words than `extend_from_slice`.
#[inline(always)]
pub fn append_bytes(text: &mut Vec<u8>, word: &[u8]) {
    if word.len() > SHORT {
        return text.extend_from_slice(word);
    }
    text.reserve(SHORT);
    let end = text.spare_capacity_mut().as_mut_ptr();
    // SAFETY: there is room for `SHORT` bytes, and the quarters cover the word.
    unsafe {
        for (at, quarter) in quarter_starts(word.len()).into_iter().zip(quarters(word)) {
            end.add(at).cast::<[u8; 4]>().write(quarter.to_le_bytes());
        }
        text.set_len(text.len() + word.len());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_of_every_length_are_copied_and_told_apart() {
        for len in 0..40 {
            let (word, mut text) = ((1..=len).collect::<Vec<u8>>(), vec![99]);
            append_bytes(&mut text, &word);
            assert_eq!(text, [&[99], &word[..]].concat());
            assert!(same_bytes(&word, &text[1..]) && !same_bytes(&word, &text));
            for at in 1..text.len() {
                text[at] ^= 64;
                assert!(!same_bytes(&word, &text[1..]));
                text[at] ^= 64;
            }
        }
    }
}
