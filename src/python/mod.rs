//! The Python bindings: convert arguments, release the GIL, call the core, convert results.

#![allow(
    clippy::needless_pass_by_value,
    clippy::too_many_arguments,
    clippy::doc_markdown,
    reason = "signatures and docstrings here are Python's"
)]

mod arrow;
mod bigram;
mod cluster;
mod codes;
mod column;
mod convert;
mod daemon;
mod detect;
mod files;
mod filter;
mod job;
mod kenlm;
mod notebook;
mod pickle;
mod prediction;
mod results;
mod scoring;
mod training;
mod words;

use pyo3::prelude::*;

#[global_allocator]
static ALLOCATOR: crate::hardware::HugePages = crate::hardware::HugePages;

#[pymodule(name = "_core", gil_used = false)]
mod core {
    #[pymodule_export]
    use super::bigram::{PyBigramModel, PyGuess, guess, guess_texts};
    #[pymodule_export]
    use super::cluster::PyPlan;
    #[pymodule_export]
    use super::detect::{PyDetector, detect_language, training_files, write_detections};
    #[pymodule_export]
    use super::files::{
        check_model_output, check_output, for_each_batch, is_arpa_name, is_json_name, write_file,
    };
    #[pymodule_export]
    use super::filter::filter_files;
    #[pymodule_export]
    use super::job::set_grain;
    #[pymodule_export]
    use super::kenlm::{PyFullScore, PyKenlmModel, PyState};
    #[pymodule_export]
    use super::prediction::PyPrediction;
    #[pymodule_export]
    use super::results::{PyEvaluation, PyMeasurement};
    #[pymodule_export]
    use super::scoring::score_files;
    #[pymodule_export]
    use super::words::{PyWordModel, predict, tokenize, write_ngrams};

    #[pymodule_export]
    #[allow(non_upper_case_globals, reason = "Python's name for it")]
    const __version__: &str = env!("CARGO_PKG_VERSION");
}
