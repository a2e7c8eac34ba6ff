//! The n-gram engine. It works on ids, whether they stand for words or for characters.

mod count;
mod discounts;
mod key;
mod kneser_ney;
mod lookup;
mod scan;
mod side_table;
mod subset;
mod trie;
mod vocab;

pub use count::{Counting, MAX_ORDER, Stream};
pub use discounts::Discounts;
pub use kneser_ney::{KneserNey, Smoothed};
pub use lookup::ABSENT;
pub use side_table::SideTable;
pub use trie::{Level, Trie};
pub use vocab::{Interner, Vocab};
