//! The classes of `ngramfast.kenlm`, with the names and arguments of the `kenlm` module.

use std::ffi::OsString;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::sync::OnceLock;

use pyo3::exceptions::{PyOSError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyIterator, PyList, PyTuple};

use super::convert::{Text, warn};
use super::job::Call;
use super::words::PyWordModel;
use crate::io::{Decoding, Trust};
use crate::ngram::State;
use crate::text::{BOS, UNK};
use crate::words::{Ends, Model, Scorer, Totals};

/// A `str`, or UTF-8 `bytes`.
pub struct Words<'a>(Text<'a>);

impl<'a> FromPyObject<'a, '_> for Words<'a> {
    type Error = PyErr;

    #[inline]
    fn extract(object: Borrowed<'a, '_, PyAny>) -> PyResult<Self> {
        if object.is_exact_instance_of::<PyBytes>() {
            return Ok(Self(Text(String::from_utf8_lossy(object.extract()?))));
        }
        object.extract().map(Self)
    }
}

/// What a model remembers of the words so far.
#[pyclass(name = "State", module = "ngramfast.kenlm")]
#[derive(Clone, Default)]
pub struct PyState(State);

impl PyState {
    /// The longest suffix, which decides the others.
    fn key(&self) -> (usize, Option<usize>) {
        (self.0.len(), self.0.last().map(|last| last.context))
    }
}

#[pymethods]
impl PyState {
    #[new]
    fn new() -> Self {
        Self::default()
    }

    fn __richcmp__(&self, other: &Self, op: pyo3::pyclass::CompareOp) -> bool {
        op.matches(self.key().cmp(&other.key()))
    }

    fn __hash__(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.key().hash(&mut hasher);
        hasher.finish()
    }

    fn __copy__(&self) -> Self {
        self.clone()
    }

    #[pyo3(signature = (_memo = None, /))]
    fn __deepcopy__(&self, _memo: Option<&Bound<'_, PyAny>>) -> Self {
        self.clone()
    }
}

/// The result of `BaseFullScore`.
#[pyclass(frozen, get_all, name = "FullScoreReturn", module = "ngramfast.kenlm")]
pub struct PyFullScore {
    log_prob: f32,
    ngram_length: u32,
    oov: bool,
}

#[pymethods]
impl PyFullScore {
    #[new]
    fn new(log_prob: f32, ngram_length: u32, oov: bool) -> Self {
        Self { log_prob, ngram_length, oov }
    }

    fn __repr__(&self) -> String {
        let oov = if self.oov { "True" } else { "False" };
        format!("FullScoreReturn({:?}, {}, {oov})", f64::from(self.log_prob), self.ngram_length)
    }
}

/// A language model, from an ARPA file or an ngramfast Kneser-Ney model.
#[pyclass(frozen, subclass, name = "Model", module = "ngramfast.kenlm")]
pub struct PyKenlmModel(OnceLock<Loaded>);

/// A model that has probabilities, and the absolute path of its file.
struct Loaded {
    model: Model,
    path: Py<PyBytes>,
}

impl PyKenlmModel {
    #[inline]
    fn loaded(&self) -> PyResult<&Loaded> {
        self.0.get().ok_or_else(|| PyValueError::new_err("call Model.__init__ with a path first"))
    }

    #[inline]
    fn scorer(&self) -> PyResult<Scorer<'_>> {
        Ok(self.loaded()?.model.scorer()?)
    }
}

#[pymethods]
#[expect(non_snake_case, reason = "KenLM's names")]
impl PyKenlmModel {
    /// A subclass may have any arguments, and a pickle brings the path and the model itself.
    #[new]
    #[pyo3(signature = (*args, **_kwargs), text_signature = "(path, config=None)")]
    fn new(args: &Bound<'_, PyTuple>, _kwargs: Option<&Bound<'_, PyDict>>) -> Self {
        let pickled = args.extract::<(Py<PyBytes>, Py<PyWordModel>)>().ok();
        let loaded = pickled.map(|(path, model)| Loaded { model: model.get().model.clone(), path });
        Self(loaded.map(OnceLock::from).unwrap_or_default())
    }

    #[pyo3(signature = (path, config = None))]
    fn __init__(&self, path: &Bound<'_, PyAny>, config: Option<&Bound<'_, PyAny>>) -> PyResult<()> {
        let (py, _) = (path.py(), config);
        let os = py.import("os")?;
        let path = os
            .getattr("path")?
            .call_method1("abspath", (os.call_method1("fsdecode", (path,))?,))?;
        let file = PathBuf::from(path.extract::<OsString>()?);
        let loaded = Call::default().run(py, |job| {
            let loaded = Model::load(&file, Decoding::default(), Trust::Verify, job);
            Ok(loaded.and_then(|(model, notes)| model.scorer().map(drop).map(|()| (model, notes))))
        })?;
        // Programs written for KenLM catch OSError, whatever is wrong with the file.
        let (model, notes) = loaded.map_err(|error| PyOSError::new_err(error.to_string()))?;
        warn(py, notes)?;
        let path = os.call_method1("fsencode", (path,))?.cast_into()?.unbind();
        let again = |_| PyValueError::new_err("a Model never changes; make a new one");
        self.0.set(Loaded { model, path }).map_err(again)
    }

    /// The absolute path of its file.
    #[getter]
    fn path(&self) -> PyResult<&Py<PyBytes>> {
        Ok(&self.loaded()?.path)
    }

    /// The length of the longest n-grams.
    #[getter]
    fn order(&self) -> PyResult<usize> {
        Ok(self.loaded()?.model.order())
    }

    /// The log10 probability of a sentence of words separated by white space.
    #[pyo3(signature = (sentence, bos = true, eos = true))]
    fn score(&self, sentence: Words<'_>, bos: bool, eos: bool) -> PyResult<f64> {
        Ok(self.scorer()?.verbatim(&sentence.0, Ends { bos, eos }).sum::<Totals>().log10_prob)
    }

    /// The perplexity of a sentence, whose end counts as one more word.
    fn perplexity(&self, sentence: Words<'_>) -> PyResult<f64> {
        Ok(self.scorer()?.verbatim(&sentence.0, Ends::BOTH).sum::<Totals>().perplexity(true))
    }

    /// Yield (log10 probability, n-gram length, is unknown) for each word.
    #[pyo3(signature = (sentence, bos = true, eos = true))]
    fn full_scores<'py>(
        &self,
        py: Python<'py>,
        sentence: Words<'_>,
        bos: bool,
        eos: bool,
    ) -> PyResult<Bound<'py, PyIterator>> {
        let scores = self.scorer()?.verbatim(&sentence.0, Ends { bos, eos });
        let scores: Vec<_> =
            scores.map(|it| (it.scored.log10_prob, it.scored.order, it.unknown)).collect();
        PyList::new(py, scores)?.try_iter()
    }

    /// Make `state` the start of a sentence.
    fn BeginSentenceWrite(&self, state: &mut PyState) -> PyResult<()> {
        state.0 = self.scorer()?.advance(&[], BOS).1;
        Ok(())
    }

    /// Make `state` the empty context.
    #[expect(clippy::unused_self, reason = "KenLM's interface")]
    fn NullContextWrite(&self, state: &mut PyState) {
        state.0.clear();
    }

    /// The log10 probability of `word` after `in_state`. Writes what follows to `out_state`.
    fn BaseScore(
        &self,
        in_state: &Bound<'_, PyState>,
        word: Words<'_>,
        out_state: &Bound<'_, PyState>,
    ) -> PyResult<f32> {
        Ok(self.BaseFullScore(in_state, word, out_state)?.log_prob)
    }

    /// Like `BaseScore`, with the n-gram length and whether the word is unknown.
    #[inline]
    fn BaseFullScore(
        &self,
        in_state: &Bound<'_, PyState>,
        word: Words<'_>,
        out_state: &Bound<'_, PyState>,
    ) -> PyResult<PyFullScore> {
        let (score, next) = self.scorer()?.advance(&in_state.try_borrow()?.0, &word.0);
        out_state.try_borrow_mut()?.0 = next;
        Ok(PyFullScore {
            log_prob: score.scored.log10_prob,
            ngram_length: score.scored.order,
            oov: score.unknown,
        })
    }

    fn __contains__(&self, word: Words<'_>) -> PyResult<bool> {
        Ok(*word.0 != *UNK && self.loaded()?.model.vocab().id(&word.0).is_some())
    }

    fn __getnewargs__(&self) -> PyResult<(&Py<PyBytes>, PyWordModel)> {
        self.loaded().map(|it| (&it.path, it.model.clone().into()))
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        Ok(format!(
            "<Model from {}>",
            py.import("os")?.getattr("path")?.call_method1("basename", (self.path()?,))?.repr()?
        ))
    }
}
