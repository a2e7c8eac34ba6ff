//! `WordModel` and `tokenize`.

use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyList, PyString, PyTuple};

use super::convert::{Count, Text, Threads, bundled, iterate, once, owned, warn};
use super::job::Call;
use super::pickle::{self, copies_are_itself};
use super::prediction::Strings;
use crate::Result;
use crate::io::{Decoding, Kind, Output, Trust};
use crate::memory::Memory;
use crate::ngram::WordList;
use crate::parallel::Job;
use crate::text::{Splitter, Tokenizer};
use crate::words::{Listing, Model, Query, Sampling, sentences};

/// Split `text` into sentences of tokens, as training does.
#[pyfunction]
#[pyo3(signature = (text, tokenizer = "words", *, paragraphs = false))]
pub fn tokenize<'py>(
    py: Python<'py>,
    text: Text<'_>,
    tokenizer: &str,
    paragraphs: bool,
) -> PyResult<Vec<Bound<'py, PyList>>> {
    let tokenizer = Tokenizer { splitter: Splitter::named(tokenizer)?, paragraphs };
    let (words, sentences) = Call::single().run(py, |job| sentences(tokenizer, &text, job))?;
    let words: Vec<_> = words.iter().map(|word| PyString::new(py, word)).collect();
    sentences.iter().map(|ids| PyList::new(py, ids.iter().map(|&id| &words[id as usize]))).collect()
}

/// An n-gram model of words. It never changes, and threads may share it.
#[pyclass(frozen, name = "WordModel", module = "ngramfast")]
pub struct PyWordModel {
    pub model: Model,
    strings: Strings,
    /// The limit that it was trained under, which holds for saving it too.
    memory: Option<Arc<Memory>>,
}

impl From<Model> for PyWordModel {
    fn from(model: Model) -> Self {
        Self { strings: Strings::new(model.vocab()), model, memory: None }
    }
}

impl PyWordModel {
    /// The model that `make` makes, after raising its notes as warnings.
    pub fn made(
        py: Python<'_>,
        call: &Call,
        make: impl FnOnce(&Job<'_>) -> Result<(Model, Vec<String>)> + Send,
    ) -> PyResult<Self> {
        let (model, notes) = call.run(py, make)?;
        warn(py, notes).map(|()| Self { memory: call.memory(), ..model.into() })
    }
}

static ENGLISH: PyOnceLock<Py<PyWordModel>> = PyOnceLock::new();

/// Suggest the next English word with the bundled model. See `WordModel.predict`.
#[pyfunction]
#[pyo3(signature = (text = Text::default(), k = None, prefix = Text::default(), *, exclude = None))]
#[pyo3(text_signature = "(text='', k=None, prefix='', *, exclude=None)")]
pub fn predict<'py>(
    py: Python<'py>,
    text: Text<'_>,
    k: Option<Count>,
    prefix: Text<'_>,
    exclude: Option<&Bound<'_, PyAny>>,
) -> PyResult<Bound<'py, PyList>> {
    PyWordModel::english(py)?.get().predict(py, text, k, prefix, exclude, false)
}

fn listing(order: Count, top: Option<Count>, special: bool) -> Listing {
    Listing { order: order.0, top: top.map_or(usize::MAX, |top| top.0), special }
}

/// Write what `WordModel.ngrams` returns to stdout.
#[pyfunction]
#[pyo3(signature = (model, order, top, *, special, json, threads))]
pub fn write_ngrams(
    py: Python<'_>,
    model: &PyWordModel,
    order: Count,
    top: Option<Count>,
    special: bool,
    json: bool,
    threads: Option<Threads>,
) -> PyResult<()> {
    Call::new(threads, false).run(py, |job| {
        let mut output = Output::create("-".as_ref(), job)?;
        model.model.write_ngrams(listing(order, top, special), json, &mut output, job)
    })
}

#[pymethods]
impl PyWordModel {
    /// Map a model file into memory after checking that it is whole, or read an ARPA file.
    ///
    /// Queries use the file's tokenizer, which for ARPA is "whitespace", unless one is named.
    #[staticmethod]
    #[pyo3(signature = (
        path, tokenizer = None, *, encoding = "utf-8", errors = "strict", threads = None,
        progress = false,
    ))]
    fn load(
        py: Python<'_>,
        path: PathBuf,
        tokenizer: Option<&str>,
        encoding: &str,
        errors: &str,
        threads: Option<Threads>,
        progress: bool,
    ) -> PyResult<Self> {
        let (splitter, decoding) =
            (tokenizer.map(Splitter::named).transpose()?, Decoding::new(encoding, errors)?);
        let (model, notes) = Call::new(threads, progress)
            .run(py, |job| Model::load(&path, decoding, Trust::Verify, job))?;
        warn(py, notes).map(|()| splitter.into_iter().fold(model, Model::with_splitter).into())
    }

    /// The bundled English model.
    #[staticmethod]
    pub fn english(py: Python<'_>) -> PyResult<&'static Py<Self>> {
        once(py, &ENGLISH, || {
            let path = bundled(py, "english.ngf")?;
            let (model, _) = Call::default()
                .run(py, |job| Model::load(&path, Decoding::default(), Trust::Bundled, job))?;
            Py::new(py, Self::from(model))
        })
    }

    /// A copy that suggests each of `words` as it is spelled here, such as "I" or "Paris".
    fn with_spellings(&self, words: &Bound<'_, PyAny>) -> PyResult<Self> {
        let words: Vec<String> = iterate("words", words)?.map(owned).collect::<PyResult<_>>()?;
        Ok(self.model.with_spellings(&words)?.into())
    }

    /// Write the model: as ARPA if the name ends in .arpa, .arpa.gz or .arpa.zst.
    ///
    /// An earlier file at `path` is replaced only once the new one is whole.
    #[pyo3(signature = (path, *, threads = None, progress = false))]
    fn save(
        &self,
        py: Python<'_>,
        path: PathBuf,
        threads: Option<Threads>,
        progress: bool,
    ) -> PyResult<()> {
        Call::new(threads, progress)
            .within(self.memory.clone())
            .run(py, |job| self.model.save(&path, job))
    }

    /// Return up to `k` next words, likeliest first: 5 by default, or 50 at a sentence's start.
    ///
    /// Unseen contexts back off to shorter ones, and ties sort by word. `prefix` is what has
    /// been typed of the word. "</s>", "<unk>" and classes such as "<num>" need `special`.
    #[pyo3(signature = (
        text = Text::default(), k = None, prefix = Text::default(), *, exclude = None,
        special = false,
    ))]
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
        self.strings.list(py, &self.model, &self.model.predict(&text, query))
    }

    /// `start`, continued at random to the end of its sentence or by `max_words` words.
    ///
    /// The same `seed` gives the same text. A `temperature` below 1 is more predictable, and 0
    /// always takes the likeliest word.
    #[pyo3(signature = (
        start = Text::default(), seed = Count(0), temperature = 1.0, *, max_words = Count(100),
    ))]
    #[pyo3(text_signature = "($self, start='', seed=0, temperature=1.0, *, max_words=100)")]
    fn generate(
        &self,
        py: Python<'_>,
        start: Text<'_>,
        seed: Count,
        temperature: f64,
        max_words: Count,
    ) -> PyResult<String> {
        let sampling = Sampling { seed: seed.0 as u64, temperature, max_words: max_words.0 };
        Call::default().run(py, |job| self.model.generate(&start, sampling, job))
    }

    /// How often an n-gram such as "of the" or "<s> the" was seen; 0 if it was pruned.
    fn count(&self, ngram: Text<'_>) -> PyResult<u64> {
        Ok(self.model.count(&ngram)?)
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
    ) -> PyResult<Py<PyList>> {
        let (list, call) = (PyList::empty(py).unbind(), Call::default());
        let copy = |ngrams: &WordList, counts: &[u64]| (ngrams.clone(), counts.to_vec());
        let append = |(ngrams, counts): (WordList, Vec<u64>)| {
            call.attach(|py| ngrams.iter().zip(counts).try_for_each(|it| list.bind(py).append(it)))
        };
        call.run(py, |job| self.model.ngrams(listing(order, top, special), copy, append, job))?;
        Ok(list)
    }

    /// For each share of the training text, how many of the commonest words cover it.
    #[pyo3(signature = (shares = vec![0.5, 0.8, 0.9, 0.95, 0.99]))]
    #[pyo3(text_signature = "($self, shares=(0.5, 0.8, 0.9, 0.95, 0.99))")]
    fn coverage(&self, py: Python<'_>, shares: Vec<f64>) -> PyResult<Vec<(f64, usize)>> {
        let words = py.detach(|| self.model.coverage(&shares))?;
        Ok(shares.into_iter().zip(words).collect())
    }

    /// The length of the longest n-grams.
    #[getter]
    fn order(&self) -> usize {
        self.model.order()
    }

    /// The pruning threshold of each order.
    #[getter]
    fn prune(&self) -> Vec<u64> {
        self.model.settings().counting.prune().to_vec()
    }

    /// Words seen fewer times than this became "<unk>".
    #[getter]
    fn min_count(&self) -> u64 {
        self.model.settings().rare.min_count
    }

    /// Words beyond this many commonest became "<unk>"; `None` if there was no such limit.
    #[getter]
    fn vocab_size(&self) -> Option<usize> {
        self.model.settings().rare.max_words
    }

    /// How the model ranks words.
    #[getter]
    fn smoothing(&self) -> &'static str {
        self.model.settings().smoothing.name()
    }

    /// The tokenizer that training used, and that queries use.
    #[getter]
    fn tokenizer(&self) -> &'static str {
        self.model.settings().tokenizer.splitter.name()
    }

    /// Whether only a blank line, rather than each line's end, closes a sentence.
    #[getter]
    fn paragraphs(&self) -> bool {
        self.model.settings().tokenizer.paragraphs
    }

    /// The number of n-grams of each order. "<s>", "</s>" and "<unk>" are always unigrams.
    #[getter]
    fn sizes(&self) -> Vec<usize> {
        self.model.sizes()
    }

    /// The number of sentences trained on.
    #[getter]
    fn sentences(&self) -> u64 {
        self.model.sentences()
    }

    /// The number of words trained on.
    #[getter]
    fn tokens(&self) -> u64 {
        self.model.tokens()
    }

    fn __contains__(&self, word: Text<'_>) -> bool {
        self.model.knows(&word)
    }

    /// Dask goes by this when it places results, and spills them.
    fn __sizeof__(&self) -> usize {
        self.model.sections().size()
    }

    fn __reduce__<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, PyTuple>> {
        let py = this.py();
        if ENGLISH.get(py).is_some_and(|english| english.is(this)) {
            return (this.getattr("english")?, ()).into_pyobject(py);
        }
        let bytes = pickle::pack(py, &this.get().model.sections(), Kind::Words)?;
        (this.getattr("_unpickle")?, (bytes,)).into_pyobject(py)
    }

    #[staticmethod]
    #[pyo3(name = "_unpickle")]
    fn unpickle(py: Python<'_>, bytes: PyBackedBytes) -> PyResult<Self> {
        Ok(Model::read(&pickle::unpack(py, bytes, Kind::Words)?)?.into())
    }

    fn __repr__(&self) -> String {
        let (sizes, order, smoothing) = (self.model.sizes(), self.model.order(), self.smoothing());
        format!(
            "<WordModel: order {order}, {smoothing}, {} words, {} n-grams>",
            sizes[0],
            sizes.iter().sum::<usize>()
        )
    }
}

copies_are_itself!(PyWordModel);
