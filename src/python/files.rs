//! What the command line and the plots ask of files.

use std::path::PathBuf;

use pyo3::prelude::*;

use super::convert::Paths;
use super::job::Call;
use crate::io::{self, Cut, Decoding, Input};
use crate::{filter, words};

/// Raise now if `output` cannot be written, or is one of `inputs` or the `other` output.
#[pyfunction]
#[pyo3(signature = (output, inputs, other = None))]
pub fn check_output(output: PathBuf, inputs: Paths, other: Option<PathBuf>) -> PyResult<()> {
    io::check_output(&output, &inputs.0)?;
    Ok(other.map_or(Ok(()), |other| io::check_apart(&other, &output))?)
}

/// Like `check_output`, for a model or a table, which may replace only another.
///
/// A `mapped` model cannot be compressed.
#[pyfunction]
#[pyo3(signature = (output, inputs, *, mapped))]
pub fn check_model_output(output: PathBuf, inputs: Paths, mapped: bool) -> PyResult<()> {
    io::check_model_output(&output, &inputs.0)?;
    Ok(if mapped { io::check_uncompressed(&output) } else { Ok(()) }?)
}

/// Whether `WordModel.save` writes ARPA to a file of this name.
#[pyfunction]
pub fn is_arpa_name(path: PathBuf) -> bool {
    words::is_arpa_name(&path)
}

/// Whether `filter` takes a file of this name for JSON.
#[pyfunction]
pub fn is_json_name(path: PathBuf) -> bool {
    filter::is_json_name(&path)
}

/// Write `content` to a file, replacing an earlier one only once the new one is whole.
#[pyfunction]
pub fn write_file(py: Python<'_>, path: PathBuf, content: &[u8]) -> PyResult<()> {
    Call::default().run(py, |job| {
        let mut output = io::Output::create(&path, job)?;
        output.write(content)?;
        output.finish()
    })
}

/// Call `visit` with the lines of a text file, as many at a time as are ready.
#[pyfunction]
#[pyo3(signature = (path, visit, *, encoding, errors))]
pub fn for_each_batch(
    py: Python<'_>,
    path: PathBuf,
    visit: Py<PyAny>,
    encoding: &str,
    errors: &str,
) -> PyResult<()> {
    let (decoding, call) = (Decoding::new(encoding, errors)?, Call::default());
    call.run(py, |job| {
        Input::open(&path, decoding, job)?.expect_text()?.chunks(Cut::Line, 1).try_for_each(
            |chunk| {
                let text = chunk?.text;
                call.attach(|py| {
                    visit.call1(py, (text.split_terminator('\n').collect::<Vec<_>>(),)).map(drop)
                })
            },
        )
    })
}
