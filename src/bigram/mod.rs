//! Character bigram tables, and the guess between two languages that they support.

mod count;
mod file;
mod good_turing;
mod guess;
mod pairs;
mod smoothing;
mod stored;
mod table;

pub use guess::{Comparison, Guess, Source, Unseen, Verdict, Weight, guess, guess_texts};
use smoothing::Distribution;
pub use smoothing::Smoothing;
pub use table::{Bigram, Table};

/// The character that the first character of a text is taken to follow.
const START: char = ' ';
