//! The core of ngramfast: language identification and word models built on n-grams.
//!
//! Modules form layers, and each uses only those below it:
//!
//! ```text
//! python                  bindings
//! filter                  cleaning a corpus with both kinds of model
//! detect, words           the language detector; word models
//! bigram, ngram           character bigram tables; the n-gram engine over ids
//! io                      reading text, model files, arrays that spill to disk
//! parallel                threads and cancellation
//! text, memory            tokenizers; the memory limit
//! hardware, error         SIMD and pages; the error type
//! ```

pub mod bigram;
pub mod detect;
pub mod error;
pub mod filter;
pub mod hardware;
pub mod io;
pub mod memory;
pub mod ngram;
pub mod parallel;
#[cfg(feature = "python")]
mod python;
pub mod text;
pub mod words;

pub use error::{Error, Result};
