//! Unicode composition (NFC), skipped where a quick look shows that it would change nothing.

use std::borrow::Cow;
use std::hint::select_unpredictable;
use std::ops::RangeInclusive;

use icu_normalizer::ComposingNormalizerBorrowed;
use icu_normalizer::properties::CanonicalCombiningClassMapBorrowed;
use once_cell::race::OnceBox;

use crate::hardware::{BLOCK, mask, ones, padded, u8x16, with_wide_vectors, within};

const DOUBTFUL: u8 = u8::MAX;
/// The characters from U+0370 to U+10FF that can join the one before.
const JOINING: &str = "\u{653}\u{654}\u{655}\u{93C}\u{9BE}\u{9D7}\u{B3E}\u{B56}\u{B57}\u{BBE}\u{BD7}\
    \u{C56}\u{CC2}\u{CD5}\u{CD6}\u{D3E}\u{D57}\u{DCA}\u{DCF}\u{DDF}\u{102E}";

/// Ranges of first bytes. The others begin only inert characters: Latin, Cyrillic and Han.
const DOUBTFUL_BYTES: [[u8; 2]; 3] = [[0xCC, 0xCF], [0xD2, 0xE3], [0xEA, 0xFF]];

/// Characters beyond the alphabets from Greek to Georgian that pass the quick check as starters.
const INERT: [RangeInclusive<usize>; 11] = [
    0..=0x2FF,
    0x1E00..=0x1F70,
    0x2002..=0x20CF,
    0x2100..=0x2125,
    0x212C..=0x2328,
    0x232B..=0x2ADB,
    0x3000..=0x3029,
    0x3030..=0x3098,
    0x309B..=0x9FFF,
    0xAC00..=0xD7A3,
    0xFE30..=0xFFFF,
];

/// The [`quick_class`] of each character of up to three bytes.
#[inline]
fn classes() -> &'static [u8; 1 << 16] {
    static CLASSES: OnceBox<[u8; 1 << 16]> = OnceBox::new();
    CLASSES.get_or_init(|| {
        let mut classes = vec![DOUBTFUL; 1 << 16];
        for codes in INERT {
            classes[codes].fill(0);
        }
        let nfc = ComposingNormalizerBorrowed::new_nfc();
        for c in '\u{370}'..'\u{1100}' {
            if nfc.is_normalized(c.encode_utf8(&mut [0; 4])) && !JOINING.contains(c) {
                classes[c as usize] = CanonicalCombiningClassMapBorrowed::new().get_u8(c);
            }
        }
        classes.try_into().expect("it has this length")
    })
}

/// `text` in Unicode's composed form, NFC.
pub fn compose(text: &str) -> Cow<'_, str> {
    let nfc = ComposingNormalizerBorrowed::new_nfc();
    let is_plain = text.is_ascii() || text.len() < BLOCK && !text.bytes().any(is_doubtful);
    if is_plain {
        return Cow::Borrowed(text);
    }
    let mut rest = text;
    while let Some(doubt) = with_wide_vectors(
        #[inline(always)]
        || first_doubt(rest),
    ) {
        // Composition reaches back to the last starter, and never across ASCII.
        let starter = rest[..doubt].char_indices().rfind(|it| quick_class(it.1) == 0);
        let start = starter.map_or(0, |it| it.0);
        let end = rest.bytes().enumerate().skip(doubt).find(|it| it.1.is_ascii());
        let (checked, after) = rest.split_at(end.map_or(rest.len(), |it| it.0));
        if !nfc.is_normalized(&checked[start..]) {
            return nfc.normalize(text);
        }
        rest = after;
    }
    Cow::Borrowed(text)
}

/// Where the first character starts that fails Unicode's quick check, or is not known to pass.
#[inline(always)]
fn first_doubt(text: &str) -> Option<usize> {
    for start in (0..text.len()).step_by(BLOCK) {
        let bytes = &text.as_bytes()[start..];
        if bytes.first_chunk::<BLOCK>().is_some_and(|it| it.iter().fold(0, |a, &b| b.max(a)) < 0xCC)
        {
            continue;
        }
        let doubtful = mask(bytes, 0, |bytes| {
            DOUBTFUL_BYTES.iter().fold(u8x16::ZERO, |any, it| any | within(bytes, it[0], it[1]))
        });
        if doubtful == 0 {
            continue;
        }
        // Marks are too common in some scripts for a branch at each character.
        let spare;
        let bytes = if let Some(bytes) = bytes.first_chunk::<{ BLOCK + 2 }>() {
            bytes
        } else {
            spare = padded(bytes, 0);
            &spare
        };
        let table = classes();
        let beyond = mask(bytes, 0, |bytes| within(bytes, 0xF0, 0xFF));
        let (mut marks, mut unsure) = (0_u64, doubtful & beyond);
        for at in ones(doubtful & !beyond) {
            let [a, b, c]: [usize; 3] =
                [bytes[at].into(), bytes[at + 1].into(), bytes[at + 2].into()];
            let two = (a & 0x1F) << 6 | b & 0x3F;
            let code = select_unpredictable(a < 0xE0, two, two << 6 | c & 0x3F);
            let class = table[code % table.len()];
            marks |= u64::from(class != 0) << at;
            unsure |= u64::from(class == DOUBTFUL) << at;
        }
        // A mark can be out of order only after another, which may lie in the block before.
        let suspects = unsure | marks & (marks << 2 | marks << 3 | 0b1111);
        for at in ones(suspects).map(|at| start + at) {
            let class = |c: Option<char>| c.map_or(0, quick_class);
            let own = class(text[at..].chars().next());
            if own == DOUBTFUL || own != 0 && own < class(text[..at].chars().next_back()) {
                return Some(at);
            }
        }
    }
    None
}

#[inline]
fn is_doubtful(byte: u8) -> bool {
    DOUBTFUL_BYTES.iter().any(|it| (it[0]..=it[1]).contains(&byte))
}

/// A character's combining class if it stays as it is and never joins another, else [`DOUBTFUL`].
#[inline]
fn quick_class(c: char) -> u8 {
    match c as usize {
        code @ ..=0xFFFF => classes()[code],
        0x1F000..=0x1FFFF => 0,
        _ => DOUBTFUL,
    }
}

#[cfg(test)]
mod tests {
    use icu_normalizer::properties::{CanonicalDecompositionBorrowed, Decomposed};

    use super::*;

    #[test]
    fn whatever_is_skipped_passes_the_quick_check() {
        let nfc = ComposingNormalizerBorrowed::new_nfc();
        for c in '\0'..=char::MAX {
            let (text, class) = (c.to_string(), quick_class(c));
            let stays = nfc.is_normalized(&text);
            let true_class = CanonicalCombiningClassMapBorrowed::new().get_u8(c);
            assert!(class == DOUBTFUL || stays && class == true_class, "{c:?}");
            assert!(class == 0 || is_doubtful(text.as_bytes()[0]));
            if let Decomposed::Expansion(_, second) =
                CanonicalDecompositionBorrowed::new().decompose(c)
            {
                assert!(!stays || quick_class(second) == DOUBTFUL, "{second:?}");
            }
        }
    }

    #[test]
    fn every_short_run_of_marks_is_composed_as_the_library_does() {
        let letters =
            "a \u{301}اآ\u{64E}\u{651}\u{654}न\u{93C}\u{94D}\u{9C7}\u{9BE}\u{1100}\u{1161}";
        let mut texts = vec![String::new()];
        for _ in 0..4 {
            texts = texts
                .iter()
                .flat_map(|it| letters.chars().map(move |c| format!("{it}{c}")))
                .collect();
        }
        // The run also stands at every place around the end of a block.
        for text in texts
            .iter()
            .zip((0..12).cycle())
            .flat_map(|(it, n)| [it.clone(), "x".repeat(BLOCK - n) + it])
        {
            assert_eq!(compose(&text), ComposingNormalizerBorrowed::new_nfc().normalize(&text));
        }
    }
}
