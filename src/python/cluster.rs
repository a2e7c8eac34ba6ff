//! The steps of training on a cluster, as tasks that take and give what can be pickled.

use std::path::PathBuf;

use bytes::Bytes;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::{PyBytes, PyIterator};

use super::convert::{Paths, warn};
use super::daemon::{self, Items};
use super::job::Call;
use super::words::PyWordModel;
use crate::io::{Decoding, Packed, Span};
use crate::ngram::Run;
use crate::words::{Plan, Review, Settings};

/// A file, the bytes of it if not all, and its size.
type PySpan = (PathBuf, Option<(u64, u64)>, Option<u64>);
/// The names of the files without words, and the number of markers dropped.
type PyReview = (Vec<String>, u64);
type Pair<T> = (T, T);

fn packed(bytes: PyBackedBytes) -> PyResult<Packed> {
    Packed::from_bytes(Bytes::from_owner(bytes)).ok_or_else(|| PyValueError::new_err("bad array"))
}

/// Lets the workers of `client` count, and makes the model of their counts here.
pub fn train(
    client: &Bound<'_, PyAny>,
    plan: Plan,
    paths: Paths,
    call: &Call,
) -> PyResult<PyWordModel> {
    let py = client.py();
    let counting = py.import("ngramfast._cluster")?.getattr("Counting")?;
    let counting = counting.call1((client, PyPlan(plan.clone()), paths.0))?;
    let model = || {
        let (words, ranges): (Py<PyWordModel>, Py<PyIterator>) =
            daemon::call(&counting.getattr("run")?)?.extract()?;
        let next = |py: Python<'_>| {
            let Some(range) = Items(ranges.bind(py).clone()).next() else { return Ok(None) };
            let arrays: Vec<PyBackedBytes> = range?.extract()?;
            arrays.into_iter().map(packed).collect::<PyResult<_>>().map(Some)
        };
        PyWordModel::made(py, call, |job| {
            let ranges = std::iter::from_fn(|| call.attach(next).transpose());
            plan.finish(ranges, &words.get().model, job)
        })
    };
    let model = model();
    // A cluster that has gone has nothing left to cancel.
    drop(counting.call_method0("cancel"));
    model
}

/// A training job, as every worker knows it.
#[pyclass(frozen, name = "Plan", module = "ngramfast._core")]
pub struct PyPlan(Plan);

#[pymethods]
impl PyPlan {
    #[new]
    fn new(settings: PyBackedBytes, encoding: &str, errors: &str) -> PyResult<Self> {
        let settings = Settings::decode(&packed(settings)?);
        Ok(Self(Plan {
            settings: settings.ok_or_else(|| PyValueError::new_err("bad settings"))?,
            decoding: Decoding::new(encoding, errors)?,
        }))
    }

    fn __getnewargs__(&self) -> (Vec<u8>, &str, &str) {
        let (encoding, errors) = self.0.decoding.names();
        (self.0.settings.encode().bytes().into(), encoding, errors)
    }

    /// Group the text into shares of about `size` bytes.
    fn shares(&self, py: Python<'_>, paths: Paths, size: u64) -> PyResult<Vec<Vec<PySpan>>> {
        let (shares, notes) = Call::default().run(py, |job| self.0.shares(&paths.0, size, job))?;
        let span =
            |it: Span| (it.path, it.bytes.map(|bytes| (bytes.start, bytes.end)), it.file_size);
        warn(py, notes)?;
        Ok(shares.into_iter().map(|share| share.into_iter().map(span).collect()).collect())
    }

    /// The counts of a share, unless it has no words, and what was passed over.
    fn count(
        &self,
        py: Python<'_>,
        share: Vec<PySpan>,
    ) -> PyResult<(Option<PyWordModel>, PyReview)> {
        let span = |(path, bytes, file_size): PySpan| Span {
            path,
            bytes: bytes.map(|it| it.0..it.1),
            file_size,
        };
        let share: Vec<Span> = share.into_iter().map(span).collect();
        let (model, review) = Call::single().run(py, |job| self.0.count(&share, job))?;
        Ok((model.map(Into::into), (review.empty, review.markers)))
    }

    /// Warn of what all shares passed over, or raise if none `has_words`.
    #[staticmethod]
    fn review(py: Python<'_>, reviews: Vec<PyReview>, has_words: bool) -> PyResult<()> {
        let reviews = reviews.into_iter().map(|(empty, markers)| Review { empty, markers });
        warn(py, reviews.sum::<Review>().notes(has_words)?)
    }

    /// The words of `models` as a model of order 1; the final ones if these are `all` the shares.
    fn words(
        &self,
        py: Python<'_>,
        models: Vec<Py<PyWordModel>>,
        all: bool,
    ) -> PyResult<PyWordModel> {
        let models = models.iter().map(|it| it.get().model.clone()).collect();
        Call::single().run(py, |job| self.0.words(models, all, job)).map(Into::into)
    }

    /// The counts of a share, cut into `ranges` of first words.
    fn split<'py>(
        &self,
        py: Python<'py>,
        share: &PyWordModel,
        words: &PyWordModel,
        ranges: usize,
    ) -> PyResult<Vec<Vec<Pair<Bound<'py, PyBytes>>>>> {
        let ranges =
            Call::single().run(py, |job| self.0.split(&share.model, &words.model, ranges, job))?;
        let pair = |run: &Run| (PyBytes::new(py, &run.starts.bytes()), PyBytes::new(py, &run.keys));
        Ok(ranges.iter().map(|runs| runs.iter().map(pair).collect()).collect())
    }

    /// Add up one range from its runs of every share.
    fn add<'py>(
        &self,
        py: Python<'py>,
        runs: Vec<Pair<PyBackedBytes>>,
        words: &PyWordModel,
    ) -> PyResult<Vec<Bound<'py, PyBytes>>> {
        let run =
            |(starts, keys)| Ok(Run { starts: packed(starts)?, keys: Bytes::from_owner(keys) });
        let runs: Vec<Run> = runs.into_iter().map(run).collect::<PyResult<_>>()?;
        let arrays = Call::single().run(py, |job| self.0.add(&runs, &words.model, job))?;
        Ok(arrays.iter().map(|array| PyBytes::new(py, &array.bytes())).collect())
    }
}
