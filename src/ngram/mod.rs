//! The n-gram engine. It works on ids, whether they stand for words or for characters.

mod count;
mod discounts;
mod gather;
mod interner;
mod key;
mod kneser_ney;
mod level;
mod links;
mod lookup;
mod picks;
mod runs;
mod scan;
mod score;
mod shortcuts;
mod side_table;
mod source;
mod subset;
mod trie;
mod vocab;
mod windows;
mod word_list;

pub use count::{Counting, MAX_ORDER, Tally};
pub use discounts::Discounts;
pub use interner::Interner;
pub use kneser_ney::{KneserNey, Smoothed};
pub use level::{Counts, Level};
pub use lookup::ABSENT;
pub use runs::Run;
pub use score::{Scored, State};
pub use side_table::SideTable;
pub use source::{Ids, Leaves, Source, Stream};
pub use trie::{Followers, Trie};
pub use vocab::Vocab;
pub use word_list::WordList;
