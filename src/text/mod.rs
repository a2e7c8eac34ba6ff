//! Text to tokens.

mod pieces;
mod tokenizer;
mod words;

use std::borrow::Cow;

use icu_normalizer::ComposingNormalizerBorrowed;

pub use pieces::{Gap, is_space, pieces, trim_end, trim_start};
pub use tokenizer::{Splitter, Token, Tokenizer};

/// Starts every sentence.
pub const BOS: &str = "<s>";
/// Ends every sentence.
pub const EOS: &str = "</s>";
/// Stands for every word outside the vocabulary.
pub const UNK: &str = "<unk>";
/// The tokens that are not words: the markers above, and the classes of the `words` tokenizer.
pub const SPECIAL: [&str; 7] = [BOS, EOS, UNK, words::DATE, words::NUM, words::COMBO, words::URL];

/// `text` in Unicode's composed form, NFC.
pub fn compose(text: &str) -> Cow<'_, str> {
    // Nothing below U+0300, whose first byte is 0xCC, composes or decomposes.
    if text.bytes().fold(0, u8::max) < 0xCC {
        return Cow::Borrowed(text);
    }
    ComposingNormalizerBorrowed::new_nfc().normalize(text)
}
