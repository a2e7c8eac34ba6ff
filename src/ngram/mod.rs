//! The n-gram engine. It works on ids, whether they stand for words or for characters.

mod count;
mod discounts;
mod interner;
mod key;
mod kneser_ney;
mod lookup;
mod scan;
mod score;
mod shortcuts;
mod side_table;
mod subset;
mod trie;
mod vocab;
mod word_list;

pub use count::{Counting, MAX_ORDER, Stream};
pub use discounts::Discounts;
pub use interner::Interner;
pub use kneser_ney::{KneserNey, Smoothed};
pub use lookup::ABSENT;
pub use score::{Scored, State};
pub use side_table::SideTable;
pub use trie::{Followers, Level, Trie};
pub use vocab::Vocab;
pub use word_list::WordList;
