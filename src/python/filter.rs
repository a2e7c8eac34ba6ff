//! The work of the `filter` command.

use std::path::PathBuf;

use pyo3::prelude::*;

use super::convert::{Threads, warn};
use super::detect::PyDetector;
use super::job::Call;
use super::words::PyWordModel;
use crate::filter::{Filter, Format, Reason, Rules, Shape};
use crate::io::Decoding;

/// The records kept, those whose fields were replaced, and for each reason to reject one: its
/// name, its wording and its count.
type Counts = (u64, u64, Vec<(&'static str, &'static str, u64)>);

/// Write the records of `files` that pass to `output`, and call `report` with any faults.
#[pyfunction]
#[pyo3(signature = (
    files, output, rejected, report, *, detector, keep, min_confidence, model, max_perplexity,
    format, field, shape, encoding, errors, threads, progress,
))]
pub fn filter_files(
    py: Python<'_>,
    files: Vec<PathBuf>,
    output: PathBuf,
    rejected: Option<PathBuf>,
    report: Py<PyAny>,
    detector: &PyDetector,
    keep: Option<Vec<String>>,
    min_confidence: f64,
    model: Option<&PyWordModel>,
    max_perplexity: Option<f64>,
    format: &str,
    field: &str,
    shape: &str,
    encoding: &str,
    errors: &str,
    threads: Option<Threads>,
    progress: bool,
) -> PyResult<Counts> {
    let scorer = model.map(|model| model.model.scorer()).transpose()?;
    let rules =
        Rules::new(&detector.detector, keep.as_deref(), min_confidence, scorer, max_perplexity)?;
    warn(py, rules.notes())?;
    let (format, decoding) = (Format::named(format)?, Decoding::new(encoding, errors)?);
    let (filter, call) = (
        Filter { rules, format, field, shape: Shape::named(shape)?, decoding },
        Call::new(threads, progress),
    );
    let report = |faults| call.attach(|py| report.call1(py, (faults,)).map(drop));
    let summary =
        call.run(py, |job| filter.run(&files, (&output, rejected.as_deref()), report, job))?;
    let rejected = Reason::ALL.iter().zip(summary.rejected).map(|(it, count)| (it.0, it.1, count));
    Ok((summary.kept, summary.overwritten, rejected.collect()))
}
