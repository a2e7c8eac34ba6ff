//! Cleans a corpus: keeps the records in the wanted languages and of low perplexity.

mod format;
mod json;
mod judge;
mod run;
mod sort;
mod summary;

pub use format::{Format, is_json_name};
pub use judge::Rules;
pub use run::{Filter, Shape};
pub use summary::{Reason, Summary};
