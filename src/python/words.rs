//! `WordModel` and `tokenize`.

use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyList, PyString};

use super::convert::{Count, Paths, Text, Threads, bundled, iterate, owned, warn};
use super::job::Call;
use super::prediction::Strings;
use super::results::{PyEvaluation, PyMeasurement};
use super::settings::{Prune, settings};
use crate::io::{Decoding, Output, Trust};
use crate::text::{Splitter, Tokenizer};
use crate::words::{Ends, Model, Query, Report, Sampling, Texts, Totals};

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

/// An n-gram model of words. It never changes, and threads may share it.
#[pyclass(frozen, name = "WordModel", module = "ngramfast")]
pub struct PyWordModel(Model, Strings);

impl From<Model> for PyWordModel {
    fn from(model: Model) -> Self {
        let strings = Strings::new(model.vocab());
        Self(model, strings)
    }
}

impl PyWordModel {
    /// Passes the totals of `texts` to `keep`, in order and a batch at a time.
    fn totals(
        &self,
        texts: &Bound<'_, PyAny>,
        threads: Option<Threads>,
        ends: Ends,
        mut keep: impl FnMut(Vec<Totals>) + Send,
    ) -> PyResult<()> {
        let (py, scorer, call) = (texts.py(), self.0.scorer()?, Call::new(threads, false));
        let texts = iterate("texts", texts)?.unbind();
        call.run(py, |job| {
            let score = |(): &mut (), batch: Vec<String>| {
                Ok(scorer.totals(batch.iter().map(String::as_str), ends))
            };
            let keep = |totals| {
                keep(totals);
                Ok(())
            };
            job.pipeline(call.batches(&texts), |_| (), score, keep).map(drop)
        })
    }
}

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

/// Write the score of each line of `files` to stdout; or, for a `summary`, return their sum.
#[pyfunction]
#[pyo3(signature = (model, files, *, summary, by_word, json, encoding, errors, threads))]
pub fn score_files(
    model: &Bound<'_, PyWordModel>,
    files: Vec<PathBuf>,
    summary: bool,
    by_word: bool,
    json: bool,
    encoding: &str,
    errors: &str,
    threads: Option<Threads>,
) -> PyResult<PyMeasurement> {
    let (report, decoding) = (
        Report { scorer: model.get().0.scorer()?, by_word, json },
        Decoding::new(encoding, errors)?,
    );
    let totals = Call::new(threads, false).run(model.py(), |job| {
        let mut output = Output::create("-".as_ref(), job)?;
        let totals = report.lines(&files, decoding, Some(&mut output).filter(|_| !summary), job)?;
        if summary { totals.expect_words() } else { Ok(totals) }
    });
    totals.map(PyMeasurement)
}

/// Whether `WordModel.save` writes ARPA to a file of this name.
#[pyfunction]
pub fn is_arpa_name(path: PathBuf) -> bool {
    crate::words::is_arpa_name(&path)
}

#[pymethods]
impl PyWordModel {
    /// Train on one text file or several, plain or compressed.
    ///
    /// `prune` drops the n-grams seen at most that often, order by order; its last value repeats.
    /// `smoothing` is "backoff" for counts, or "kneser-ney" for probabilities.
    /// `tokenizer` is "words", "whitespace" or "chars". With `paragraphs`, a blank line rather
    /// than each line's end closes a sentence. Words seen under `min_count` times, or beyond the
    /// `vocab_size` commonest, become "<unk>". `progress` shows a bar if stderr is a terminal.
    #[staticmethod]
    #[pyo3(signature = (
        paths, order = Count(4), prune = Prune::default(), smoothing = "backoff",
        tokenizer = "words", *, paragraphs = false, min_count = Count(1), vocab_size = None,
        encoding = "utf-8", errors = "strict", threads = None, progress = false,
    ))]
    #[pyo3(text_signature = "(paths, order=4, prune=(0, 0, 1, 1), smoothing='backoff', \
        tokenizer='words', *, paragraphs=False, min_count=1, vocab_size=None, \
        encoding='utf-8', errors='strict', threads=None, progress=False)")]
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
        texts, order = Count(4), prune = Prune::default(), smoothing = "backoff",
        tokenizer = "words", *, paragraphs = false, min_count = Count(1), vocab_size = None,
        threads = None, progress = false,
    ))]
    #[pyo3(text_signature = "(texts, order=4, prune=(0, 0, 1, 1), smoothing='backoff', \
        tokenizer='words', *, paragraphs=False, min_count=1, vocab_size=None, \
        threads=None, progress=False)")]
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
        static MODEL: PyOnceLock<Py<PyWordModel>> = PyOnceLock::new();
        MODEL.get_or_try_init(py, || {
            let path = bundled(py, "english.ngf")?;
            let (model, _) = Call::default()
                .run(py, |job| Model::load(&path, Decoding::default(), Trust::Bundled, job))?;
            Py::new(py, Self::from(model))
        })
    }

    /// A copy that suggests each of `words` as it is spelled here, such as "I" or "Paris".
    fn with_spellings(&self, words: &Bound<'_, PyAny>) -> PyResult<Self> {
        let words: Vec<String> = iterate("words", words)?.map(owned).collect::<PyResult<_>>()?;
        Ok(self.0.with_spellings(&words)?.into())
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
        Call::new(threads, progress).run(py, |job| self.0.save(&path, job))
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
        self.1.list(py, &self.0, &self.0.predict(&text, query))
    }

    /// The log10 probability of `text`, with `bos` before it and `eos` after it.
    #[pyo3(signature = (text, *, bos = true, eos = true))]
    fn score(&self, text: Text<'_>, bos: bool, eos: bool) -> PyResult<f64> {
        Ok(self.0.scorer()?.totals(std::iter::once(&*text), Ends { bos, eos })[0].log10_prob)
    }

    /// `score` for each of `texts`, on all cores unless `threads` says otherwise.
    #[pyo3(signature = (texts, threads = None, *, bos = true, eos = true))]
    fn score_many(
        &self,
        texts: &Bound<'_, PyAny>,
        threads: Option<Threads>,
        bos: bool,
        eos: bool,
    ) -> PyResult<Vec<f64>> {
        let mut scores = Vec::new();
        self.totals(texts, threads, Ends { bos, eos }, |totals| {
            scores.extend(totals.iter().map(|it| it.log10_prob));
        })?;
        Ok(scores)
    }

    /// (token, log10 probability, n-gram order, is unknown) for each word and sentence end.
    #[pyo3(signature = (text, *, bos = true, eos = true))]
    fn word_scores(
        &self,
        text: Text<'_>,
        bos: bool,
        eos: bool,
    ) -> PyResult<Vec<(String, f32, u32, bool)>> {
        let scores = self.0.scorer()?.by_word(&text, Ends { bos, eos }).into_iter();
        Ok(scores
            .map(|(word, it)| (word, it.scored.log10_prob, it.scored.order, it.unknown))
            .collect())
    }

    /// Both perplexities of one text or many, with their tokens and unknown words.
    ///
    /// Texts without words add nothing.
    #[pyo3(signature = (texts, threads = None))]
    fn measure(
        &self,
        texts: &Bound<'_, PyAny>,
        threads: Option<Threads>,
    ) -> PyResult<PyMeasurement> {
        let texts = if texts.is_instance_of::<PyString>() {
            PyList::new(texts.py(), [texts])?.into_any()
        } else {
            texts.clone()
        };
        let mut sum = Totals::default();
        self.totals(&texts, threads, Ends::BOTH, |totals| {
            sum = Totals::of_words([sum].into_iter().chain(totals));
        })?;
        Ok(PyMeasurement(sum.expect_words()?))
    }

    /// The perplexity of one text or many; over the known words only if not `include_unknown`.
    #[pyo3(signature = (texts, threads = None, *, include_unknown = true))]
    fn perplexity(
        &self,
        texts: &Bound<'_, PyAny>,
        threads: Option<Threads>,
        include_unknown: bool,
    ) -> PyResult<f64> {
        Ok(self.measure(texts, threads)?.0.perplexity(include_unknown))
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
        Call::default().run(py, |job| self.0.generate(&start, sampling, job))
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
    #[pyo3(signature = (
        paths, *, encoding = "utf-8", errors = "strict", threads = None, progress = false,
    ))]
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
