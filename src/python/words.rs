//! `WordModel` and `tokenize`.

use std::path::PathBuf;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyList;

use super::convert::{Count, Paths, Text, Threads, iterate, owned, warn};
use super::job::Call;
use super::prediction::Strings;
use crate::io::Decoding;
use crate::ngram::Counting;
use crate::text::{Splitter, Tokenizer};
use crate::words::{Evaluation, Model, Query, Settings, Smoothing, Texts};

/// Split `text` into sentences of tokens, as training does.
#[pyfunction]
#[pyo3(signature = (text, tokenizer = "words", *, paragraphs = false))]
pub fn tokenize(
    py: Python<'_>,
    text: Text<'_>,
    tokenizer: &str,
    paragraphs: bool,
) -> PyResult<Vec<Vec<String>>> {
    let tokenizer = Tokenizer { splitter: Splitter::named(tokenizer)?, paragraphs };
    Ok(py.detach(|| tokenizer.sentences(&text)))
}

/// One threshold for all orders, or one for each.
pub struct Prune(Vec<u64>);

impl Default for Prune {
    fn default() -> Self {
        Self(vec![0, 0, 1, 1])
    }
}

impl FromPyObject<'_, '_> for Prune {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let counts: Vec<Count> =
            if object.hasattr("__len__")? { object.extract()? } else { vec![object.extract()?] };
        Ok(Self(counts.iter().map(|count| count.0 as u64).collect()))
    }
}

fn settings(
    order: Count,
    prune: Prune,
    smoothing: &str,
    tokenizer: &str,
    paragraphs: bool,
    min_count: Count,
    vocab_size: Option<Count>,
) -> PyResult<Settings> {
    if vocab_size.is_some_and(|size| size.0 == 0) {
        return Err(PyValueError::new_err("the vocabulary size must be at least 1"));
    }
    Ok(Settings {
        tokenizer: Tokenizer { splitter: Splitter::named(tokenizer)?, paragraphs },
        counting: Counting::new(order.0, &prune.0)?,
        smoothing: Smoothing::named(smoothing)?,
        min_count: min_count.0.max(1) as u64,
        max_words: vocab_size.map(|size| size.0),
    })
}

/// An n-gram model of words. It never changes, and threads may share it.
#[pyclass(frozen, name = "WordModel", module = "ngramfast")]
pub struct PyWordModel(Model, Strings);

impl From<Model> for PyWordModel {
    fn from(model: Model) -> Self {
        let strings = Strings::new(model.vocab());
        Self(model, strings)
    }
}

#[pymethods]
impl PyWordModel {
    /// Train on one text file or several, plain or compressed.
    ///
    /// `prune` drops the n-grams seen at most that often, order by order; its last value repeats.
    /// `tokenizer` is "words", "whitespace" or "chars". With `paragraphs`, a blank line rather
    /// than each line's end closes a sentence. Words seen under `min_count` times, or beyond the
    /// `vocab_size` commonest, become "<unk>". `progress` shows a bar if stderr is a terminal.
    #[staticmethod]
    #[pyo3(signature = (
        paths, order = Count(4), prune = Prune::default(), smoothing = "backoff", tokenizer = "words", *,
        paragraphs = false, min_count = Count(1), vocab_size = None, encoding = "utf-8", errors = "strict",
        threads = None, progress = false,
    ))]
    #[pyo3(
        text_signature = "(paths, order=4, prune=(0, 0, 1, 1), smoothing='backoff', tokenizer='words', *, \
        paragraphs=False, min_count=1, vocab_size=None, encoding='utf-8', errors='strict', \
        threads=None, progress=False)"
    )]
    fn train(
        py: Python<'_>,
        paths: Paths,
        order: Count,
        prune: Prune,
        smoothing: &str,
        tokenizer: &str,
        paragraphs: bool,
        min_count: Count,
        vocab_size: Option<Count>,
        encoding: &str,
        errors: &str,
        threads: Option<Threads>,
        progress: bool,
    ) -> PyResult<Self> {
        let settings =
            settings(order, prune, smoothing, tokenizer, paragraphs, min_count, vocab_size)?;
        let decoding = Decoding::new(encoding, errors)?;
        let (model, notes) = Call::new(threads, progress)
            .run(py, |job| Model::train(Texts::Files(&paths.0, decoding), settings, job))?;
        warn(py, notes).map(|()| model.into())
    }

    /// Train on any iterable of strings, read once as a stream. The options are those of `train`.
    #[staticmethod]
    #[pyo3(signature = (
        texts, order = Count(4), prune = Prune::default(), smoothing = "backoff", tokenizer = "words", *,
        paragraphs = false, min_count = Count(1), vocab_size = None, threads = None, progress = false,
    ))]
    #[pyo3(
        text_signature = "(texts, order=4, prune=(0, 0, 1, 1), smoothing='backoff', tokenizer='words', *, \
        paragraphs=False, min_count=1, vocab_size=None, threads=None, progress=False)"
    )]
    fn train_texts(
        texts: &Bound<'_, PyAny>,
        order: Count,
        prune: Prune,
        smoothing: &str,
        tokenizer: &str,
        paragraphs: bool,
        min_count: Count,
        vocab_size: Option<Count>,
        threads: Option<Threads>,
        progress: bool,
    ) -> PyResult<Self> {
        let settings =
            settings(order, prune, smoothing, tokenizer, paragraphs, min_count, vocab_size)?;
        let (py, texts, call) =
            (texts.py(), iterate("texts", texts)?.unbind(), Call::new(threads, progress));
        let (model, notes) = call.run(py, |job| {
            Model::train(Texts::Strings(&mut call.strings(&texts)), settings, job)
        })?;
        warn(py, notes).map(|()| model.into())
    }

    /// Map a model file into memory, after checking that it is whole.
    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        Call::default().run(py, |job| Model::load(&path, job)).map(Self::from)
    }

    /// Write the model. An earlier file at `path` is replaced only once the new one is whole.
    #[pyo3(signature = (path, *, threads = None, progress = false))]
    fn save(
        &self,
        py: Python<'_>,
        path: PathBuf,
        threads: Option<Threads>,
        progress: bool,
    ) -> PyResult<()> {
        Call::new(threads, progress).run(py, |job| self.0.save(&path, job))
    }

    /// Return up to `k` next words, likeliest first: 5 by default, or 50 at a sentence's start.
    ///
    /// Unseen contexts back off to shorter ones, and ties sort by word. `prefix` is what has
    /// been typed of the word. "</s>", "<unk>" and classes such as "<num>" need `special`.
    #[pyo3(signature = (text = Text::default(), k = None, prefix = Text::default(), *, exclude = None, special = false))]
    #[pyo3(text_signature = "($self, text='', k=None, prefix='', *, exclude=None, special=False)")]
    fn predict<'py>(
        &self,
        py: Python<'py>,
        text: Text<'_>,
        k: Option<Count>,
        prefix: Text<'_>,
        exclude: Option<&Bound<'_, PyAny>>,
        special: bool,
    ) -> PyResult<Bound<'py, PyList>> {
        let exclude: Vec<String> = match exclude {
            Some(words) => iterate("exclude", words)?.map(owned).collect::<PyResult<_>>()?,
            None => Vec::new(),
        };
        let query = Query { k: k.map(|k| k.0), prefix: &prefix, exclude: &exclude, special };
        self.1.list(py, self.0.vocab(), &self.0.predict(&text, query))
    }

    /// How often an n-gram such as "of the" or "<s> the" was seen; 0 if it was pruned.
    fn count(&self, ngram: Text<'_>) -> PyResult<u64> {
        Ok(self.0.count(&ngram)?)
    }

    /// The `top` commonest n-grams of an order with their counts; `top=None` lists them all.
    ///
    /// `special=False` leaves out those with a sentence marker, "<unk>" or a class.
    #[pyo3(signature = (order = Count(1), top = Some(Count(20)), *, special = true))]
    #[pyo3(text_signature = "($self, order=1, top=20, *, special=True)")]
    fn ngrams(
        &self,
        py: Python<'_>,
        order: Count,
        top: Option<Count>,
        special: bool,
    ) -> PyResult<Vec<(String, u64)>> {
        let top = top.map_or(usize::MAX, |top| top.0);
        Call::default().run(py, |job| self.0.ngrams(order.0, top, special, job))
    }

    /// For each share of the training text, how many of the commonest words cover it.
    #[pyo3(signature = (shares = vec![0.5, 0.8, 0.9, 0.95, 0.99]))]
    #[pyo3(text_signature = "($self, shares=(0.5, 0.8, 0.9, 0.95, 0.99))")]
    fn coverage(&self, py: Python<'_>, shares: Vec<f64>) -> PyResult<Vec<(f64, usize)>> {
        let words = py.detach(|| self.0.coverage(&shares))?;
        Ok(shares.into_iter().zip(words).collect())
    }

    /// Predict every word of held-out text files from the words before it.
    #[pyo3(signature = (paths, *, encoding = "utf-8", errors = "strict", threads = None, progress = false))]
    fn evaluate(
        &self,
        py: Python<'_>,
        paths: Paths,
        encoding: &str,
        errors: &str,
        threads: Option<Threads>,
        progress: bool,
    ) -> PyResult<PyEvaluation> {
        let decoding = Decoding::new(encoding, errors)?;
        let (totals, notes) = Call::new(threads, progress)
            .run(py, |job| self.0.evaluate(Texts::Files(&paths.0, decoding), job))?;
        warn(py, notes).map(|()| PyEvaluation(totals))
    }

    /// Like `evaluate`, on any iterable of strings.
    #[pyo3(signature = (texts, *, threads = None))]
    fn evaluate_texts(
        &self,
        texts: &Bound<'_, PyAny>,
        threads: Option<Threads>,
    ) -> PyResult<PyEvaluation> {
        let (py, texts, call) =
            (texts.py(), iterate("texts", texts)?.unbind(), Call::new(threads, false));
        let (totals, notes) =
            call.run(py, |job| self.0.evaluate(Texts::Strings(&mut call.strings(&texts)), job))?;
        warn(py, notes).map(|()| PyEvaluation(totals))
    }

    /// The length of the longest n-grams.
    #[getter]
    fn order(&self) -> usize {
        self.0.order()
    }

    /// The pruning threshold of each order.
    #[getter]
    fn prune(&self) -> Vec<u64> {
        self.0.settings().counting.prune().to_vec()
    }

    /// How the model ranks words.
    #[getter]
    fn smoothing(&self) -> &'static str {
        self.0.settings().smoothing.name()
    }

    /// The tokenizer that training used, and that queries use.
    #[getter]
    fn tokenizer(&self) -> &'static str {
        self.0.settings().tokenizer.splitter.name()
    }

    /// Whether only a blank line, rather than each line's end, closes a sentence.
    #[getter]
    fn paragraphs(&self) -> bool {
        self.0.settings().tokenizer.paragraphs
    }

    /// The number of n-grams of each order. "<s>", "</s>" and "<unk>" are always unigrams.
    #[getter]
    fn sizes(&self) -> Vec<usize> {
        self.0.sizes()
    }

    /// The number of sentences trained on.
    #[getter]
    fn sentences(&self) -> u64 {
        self.0.sentences()
    }

    /// The number of words trained on.
    #[getter]
    fn tokens(&self) -> u64 {
        self.0.tokens()
    }

    fn __contains__(&self, word: Text<'_>) -> bool {
        self.0.knows(&word)
    }

    fn __repr__(&self) -> String {
        let (sizes, order, smoothing) = (self.0.sizes(), self.0.order(), self.smoothing());
        format!(
            "<WordModel: order {order}, {smoothing}, {} words, {} n-grams>",
            sizes[0],
            sizes.iter().sum::<usize>()
        )
    }
}

/// How well a model predicted held-out text. Shares run from 0 to 1.
#[pyclass(frozen, name = "Evaluation", module = "ngramfast")]
pub struct PyEvaluation(Evaluation);

#[pymethods]
impl PyEvaluation {
    /// The number of words predicted.
    #[getter]
    fn words(&self) -> u64 {
        self.0.words
    }

    /// The share of them that the model does not know.
    #[getter]
    fn unknown(&self) -> f64 {
        self.0.share(self.0.unknown)
    }

    /// The share that were the first suggestion.
    #[getter]
    fn top1(&self) -> f64 {
        self.0.share(self.0.top1)
    }

    /// The share that were among the first three suggestions.
    #[getter]
    fn top3(&self) -> f64 {
        self.0.share(self.0.top3)
    }

    /// The share of keystrokes saved by taking a word as soon as it is among three suggestions.
    #[getter]
    fn keystrokes_saved(&self) -> f64 {
        self.0.keystrokes_saved()
    }

    fn __repr__(&self) -> String {
        let (words, unknown, top1, top3) = (self.words(), self.unknown(), self.top1(), self.top3());
        let saved = self.keystrokes_saved();
        format!(
            "Evaluation(words={words}, unknown={unknown:.4}, top1={top1:.4}, top3={top3:.4}, keystrokes_saved={saved:.4})"
        )
    }
}
