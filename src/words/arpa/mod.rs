//! The ARPA text format: read leniently, written strictly.

mod entries;
mod fields;
mod levels;
mod read;
mod sections;
mod write;

pub use read::read;
pub use write::{is_arpa_name, write};
