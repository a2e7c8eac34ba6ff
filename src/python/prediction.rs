//! `Prediction`, which behaves as a named tuple but is several times quicker to make.

use pyo3::prelude::*;
use pyo3::pyclass::CompareOp;
use pyo3::types::{PyIterator, PyString, PyTuple};

/// A suggested word. It unpacks, indexes and compares as the tuple (word, score, order).
#[pyclass(frozen, sequence, name = "Prediction", module = "ngramfast")]
pub struct PyPrediction {
    /// The word.
    #[pyo3(get)]
    pub word: Py<PyString>,
    /// The count of the n-gram that ends in the word.
    #[pyo3(get)]
    pub score: Py<PyAny>,
    /// The length of that n-gram.
    #[pyo3(get)]
    pub order: usize,
}

#[pymethods]
impl PyPrediction {
    #[new]
    fn new(word: Py<PyString>, score: Py<PyAny>, order: usize) -> Self {
        Self { word, score, order }
    }

    #[classattr]
    #[pyo3(name = "__match_args__")]
    const MATCH_ARGS: (&'static str, &'static str, &'static str) = ("word", "score", "order");

    #[pyo3(name = "__getnewargs__")]
    fn tuple<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        (&self.word, &self.score, self.order).into_pyobject(py)
    }

    #[expect(clippy::unused_self, reason = "Python's protocol")]
    fn __len__(&self) -> usize {
        3
    }

    fn __getitem__<'py>(&self, index: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        self.tuple(index.py())?.as_any().get_item(index)
    }

    fn __iter__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyIterator>> {
        self.tuple(py)?.try_iter()
    }

    fn __richcmp__<'py>(
        &self,
        other: &Bound<'py, PyAny>,
        op: CompareOp,
    ) -> PyResult<Bound<'py, PyAny>> {
        self.tuple(other.py())?.rich_compare(other, op)
    }

    fn __hash__(&self, py: Python<'_>) -> PyResult<isize> {
        self.tuple(py)?.hash()
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        Ok(format!(
            "Prediction(word={}, score={}, order={})",
            self.word.bind(py).repr()?,
            self.score,
            self.order
        ))
    }
}
