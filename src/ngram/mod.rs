//! The n-gram engine. It works on ids, whether they stand for words or for characters.

mod count;
mod key;
mod scan;
mod side_table;
mod trie;
mod vocab;

pub use count::{Counting, MAX_ORDER, Stream};
pub use side_table::SideTable;
pub use trie::{Level, Trie};
pub use vocab::{Interner, Vocab};
