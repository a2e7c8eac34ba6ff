//! The core of ngramfast: language identification and word models built on n-grams.
//!
//! Modules form layers, and each uses only those below it:
//!
//! ```text
//! python                  bindings
//! detect, words           the language detector; word models
//! bigram, ngram           character bigram tables; the n-gram engine over ids
//! io, parallel            reading text, model files; threads and cancellation
//! text, hardware, error   tokenizers; SIMD and memory; the error type
//! ```

pub mod bigram;
pub mod detect;
pub mod error;
pub mod hardware;
pub mod io;
pub mod ngram;
pub mod parallel;
#[cfg(feature = "python")]
mod python;
pub mod text;
pub mod words;

pub use error::{Error, Result};
