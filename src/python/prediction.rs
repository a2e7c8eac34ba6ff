//! `Prediction`, which is like a named tuple but several times quicker to make.

use std::sync::OnceLock;

use pyo3::prelude::*;
use pyo3::pyclass::CompareOp;
use pyo3::types::{PyDict, PyFloat, PyInt, PyIterator, PyList, PyString, PyTuple};
use smallvec::SmallVec;

use crate::hardware::prefetch_address;
use crate::ngram::Vocab;
use crate::words::{Model, Prediction, Score};

const PAGE: usize = 256;
type Page = [OnceLock<Py<PyString>>; PAGE];

/// The Python strings of a vocabulary, each made when it is first suggested.
pub struct Strings(Vec<OnceLock<Box<Page>>>);

impl Strings {
    pub fn new(vocab: &Vocab) -> Self {
        Self((0..vocab.len().div_ceil(PAGE)).map(|_| OnceLock::new()).collect())
    }

    #[inline]
    fn get(&self, py: Python<'_>, model: &Model, id: u32) -> &Py<PyString> {
        // A damaged file may hold any id.
        let id = id.min(model.vocab().len() as u32 - 1);
        let page =
            self.0[id as usize / PAGE].get_or_init(|| Box::new([const { OnceLock::new() }; PAGE]));
        page[id as usize % PAGE].get_or_init(|| PyString::new(py, model.spelling(id)).unbind())
    }

    /// `predictions` as Python objects.
    #[inline]
    pub fn list<'py>(
        &self,
        py: Python<'py>,
        model: &Model,
        predictions: &[Prediction],
    ) -> PyResult<Bound<'py, PyList>> {
        // Finding all the strings first lets their cache misses overlap.
        let mut words = SmallVec::<[_; 8]>::new();
        for prediction in predictions {
            let word = self.get(py, model, prediction.id);
            prefetch_address(word.as_ptr());
            words.push(word);
        }
        let objects = predictions.iter().zip(&words).map(|(prediction, word)| {
            let score = match prediction.score {
                Score::Count(count) => PyInt::new(py, count).into_any(),
                Score::Log10(log10) => {
                    PyFloat::new(py, (log10 * std::f64::consts::LN_10).exp()).into_any()
                }
            };
            PyPrediction {
                word: word.clone_ref(py),
                score: score.unbind(),
                order: prediction.order,
            }
        });
        PyList::new(py, objects)
    }
}

/// A suggested word. It unpacks, indexes and compares as the tuple (word, score, order).
#[pyclass(frozen, sequence, name = "Prediction", module = "ngramfast")]
pub struct PyPrediction {
    /// The word.
    #[pyo3(get)]
    word: Py<PyString>,
    /// Its probability; for a backoff model, the count of the n-gram that ends in it.
    #[pyo3(get)]
    score: Py<PyAny>,
    /// The length of the n-gram that answered.
    #[pyo3(get)]
    order: usize,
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

    /// The fields by name, as for JSON.
    #[pyo3(name = "_asdict")]
    fn dict<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let (fields, (word, score, order)) = (PyDict::new(py), Self::MATCH_ARGS);
        fields.set_item(word, &self.word)?;
        fields.set_item(score, &self.score)?;
        fields.set_item(order, self.order).map(|()| fields)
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
