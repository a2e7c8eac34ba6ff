//! Cleans a corpus: keeps the records in the wanted languages and of low perplexity.

mod json;
mod judge;
mod run;
mod summary;

pub use judge::Rules;
pub use run::{Filter, Format};
pub use summary::{Reason, Summary};
