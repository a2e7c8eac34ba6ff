//! Unicode composition (NFC), skipped where a quick look shows that it would change nothing.

use std::borrow::Cow;
use std::sync::LazyLock;

use icu_normalizer::ComposingNormalizerBorrowed;
use icu_normalizer::properties::CanonicalCombiningClassMapBorrowed;

use crate::hardware::{BLOCK, mask, ones, within};

const DOUBTFUL: u8 = u8::MAX;
/// The characters from U+0370 to U+10FF that can join the one before.
const JOINING: &str = "\u{653}\u{654}\u{655}\u{93C}\u{9BE}\u{9D7}\u{B3E}\u{B56}\u{B57}\u{BBE}\u{BD7}\
    \u{C56}\u{CC2}\u{CD5}\u{CD6}\u{D3E}\u{D57}\u{DCA}\u{DCF}\u{DDF}\u{102E}";

/// `text` in Unicode's composed form, NFC.
pub fn compose(text: &str) -> Cow<'_, str> {
    let nfc = ComposingNormalizerBorrowed::new_nfc();
    let mut rest = if text.is_ascii() { "" } else { text };
    while let Some(doubt) = first_doubt(rest) {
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
#[inline]
fn first_doubt(text: &str) -> Option<usize> {
    (0..text.len()).step_by(BLOCK).find_map(|start| {
        let bytes = &text.as_bytes()[start..];
        if bytes.first_chunk::<BLOCK>().is_some_and(|it| it.iter().fold(0, |a, &b| b.max(a)) < 0xCC)
        {
            return None;
        }
        // The other first bytes begin only inert characters: Latin, Cyrillic and Han.
        let doubtful = mask(bytes, 0, |bytes| {
            within(bytes, 0xCC, 0xFF) & !within(bytes, 0xD0, 0xD1) & !within(bytes, 0xE4, 0xE9)
        });
        ones(doubtful).map(|at| start + at).find(|&at| {
            let class = |c: Option<char>| c.map_or(0, quick_class);
            let own = class(text[at..].chars().next());
            own == DOUBTFUL || own != 0 && own < class(text[..at].chars().next_back())
        })
    })
}

/// A character's combining class if it stays as it is and never joins another, else [`DOUBTFUL`].
#[inline]
fn quick_class(c: char) -> u8 {
    static CLASSES: LazyLock<[u8; 0x1100 - 0x370]> = LazyLock::new(|| {
        std::array::from_fn(|at| {
            let c = char::from_u32(0x370 + at as u32).expect("these are not surrogates");
            let nfc = ComposingNormalizerBorrowed::new_nfc();
            let stays = nfc.is_normalized(c.encode_utf8(&mut [0; 4])) && !JOINING.contains(c);
            if stays { CanonicalCombiningClassMapBorrowed::new().get_u8(c) } else { DOUBTFUL }
        })
    });
    match c as usize {
        code @ 0x370..0x1100 => CLASSES[code - 0x370],
        0..0x300
        | 0x1E00..=0x1F70
        | 0x2002..=0x20CF
        | 0x2100..=0x2125
        | 0x212C..=0x2328
        | 0x232B..=0x2ADB
        | 0x3000..=0x3029
        | 0x3030..=0x3098
        | 0x309B..=0x9FFF
        | 0xAC00..=0xD7A3
        | 0xFE30..=0xFFFF
        | 0x1F000..=0x1FFFF => 0,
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
            assert!(
                class == 0 || !matches!(text.as_bytes()[0], 0..0xCC | 0xD0 | 0xD1 | 0xE4..=0xE9)
            );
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
        for text in texts {
            assert_eq!(compose(&text), ComposingNormalizerBorrowed::new_nfc().normalize(&text));
        }
    }
}
