//! Unicode composition (NFC), skipped where a quick look shows that it would change nothing.

use std::borrow::Cow;

use icu_normalizer::ComposingNormalizerBorrowed;

use crate::hardware::{BLOCK, mask, ones, within};

/// `text` in Unicode's composed form, NFC.
pub fn compose(text: &str) -> Cow<'_, str> {
    let nfc = ComposingNormalizerBorrowed::new_nfc();
    let mut rest = if text.is_ascii() { "" } else { text };
    while let Some(doubt) = first_doubt(rest) {
        // Composition reaches back to one inert character at most, and never across ASCII.
        let start = rest.floor_char_boundary(doubt.saturating_sub(1));
        let end = rest.bytes().enumerate().skip(doubt + 256).find(|it| it.1.is_ascii());
        let (checked, after) = rest.split_at(end.map_or(rest.len(), |it| it.0));
        if !nfc.is_normalized(&checked[start..]) {
            return nfc.normalize(text);
        }
        rest = after;
    }
    Cow::Borrowed(text)
}

/// Where the first character that may not be inert starts.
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
        ones(doubtful).map(|at| start + at).find(|&at| !text[at..].starts_with(is_inert))
    })
}

/// Some common characters that stay as they are and never join the one before.
#[inline]
fn is_inert(c: char) -> bool {
    matches!(c as u32, 0x0388..=0x0482 | 0x048A..=0x058F | 0x05D0..=0x060F | 0x061B..=0x064A
        | 0x0671..=0x06D5 | 0x1E00..=0x1F70 | 0x2002..=0x20CF | 0x2100..=0x2125 | 0x212C..=0x2328
        | 0x232B..=0x2ADB | 0x3000..=0x3029 | 0x3030..=0x3098 | 0x309B..=0x4DFF | 0xAC00..=0xD7A3
        | 0xFE30..=0xFFFF | 0x1F000..=0x1FFFF)
}

#[cfg(test)]
mod tests {
    use icu_normalizer::properties::{
        CanonicalCombiningClassMapBorrowed, CanonicalDecompositionBorrowed, Decomposed,
    };

    use super::*;

    #[test]
    fn whatever_is_skipped_is_inert() {
        let skipped = |c: char| {
            let first = c.encode_utf8(&mut [0; 4]).as_bytes()[0];
            is_inert(c) || matches!(first, 0..0xCC | 0xD0 | 0xD1 | 0xE4..=0xE9)
        };
        let nfc = ComposingNormalizerBorrowed::new_nfc();
        for c in '\0'..=char::MAX {
            let composed = nfc.is_normalized(c.encode_utf8(&mut [0; 4]));
            let starter = CanonicalCombiningClassMapBorrowed::new().get_u8(c) == 0;
            assert!(!skipped(c) || composed && starter, "{c:?}");
            if let Decomposed::Expansion(_, second) =
                CanonicalDecompositionBorrowed::new().decompose(c)
            {
                assert!(!(composed && skipped(second)), "{second:?}");
            }
        }
    }
}
