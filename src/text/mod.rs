//! Text to tokens.

mod code_points;
mod compose;
mod pieces;
mod tokenizer;
mod words;

pub use code_points::code_points;
pub use compose::compose;
pub use pieces::{Gap, count_lines, is_space, last_pieces, pieces, spaces, trim_end, trim_start};
pub use tokenizer::{Splitter, Token, Tokenizer};
pub use words::is_ideograph;

/// Starts every sentence.
pub const BOS: &str = "<s>";
/// Ends every sentence.
pub const EOS: &str = "</s>";
/// Stands for every word outside the vocabulary.
pub const UNK: &str = "<unk>";
/// The tokens that are not words: the markers above, and the classes of the `words` tokenizer.
pub const SPECIAL: [&str; 7] = [BOS, EOS, UNK, words::DATE, words::NUM, words::COMBO, words::URL];
