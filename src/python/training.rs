//! The methods of `WordModel` that make a model.

use std::path::PathBuf;

use pyo3::prelude::*;

use super::cluster;
use super::column::Column;
use super::convert::{Count, Paths, Threads, iterate};
use super::job::Call;
use super::words::PyWordModel;
use crate::io::{Decoding, Trust, display_name};
use crate::memory::Size;
use crate::ngram::Counting;
use crate::text::{Splitter, Tokenizer};
use crate::words::{Merging, Model, Plan, Rare, Settings, Smoothing, Texts};

/// One threshold for all orders, or one for each.
struct Prune(Vec<u64>);

impl Default for Prune {
    fn default() -> Self {
        Self(vec![0, 0, 1, 1])
    }
}

impl FromPyObject<'_, '_> for Prune {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        if object.is_instance_of::<pyo3::types::PyString>() {
            let problem = "prune takes a number or several, as in (0, 0, 1, 1), not a string";
            return Err(pyo3::exceptions::PyTypeError::new_err(problem));
        }
        let counts: Vec<Count> =
            if object.hasattr("__len__")? { object.extract()? } else { vec![object.extract()?] };
        Ok(Self(counts.iter().map(|count| count.0 as u64).collect()))
    }
}

fn rare(min_count: Count, vocab_size: Option<Count>) -> PyResult<Rare> {
    Ok(Rare::new(min_count.0 as u64, vocab_size.map(|size| size.0))?)
}

fn settings(
    order: Count,
    prune: Prune,
    smoothing: &str,
    tokenizer: &str,
    paragraphs: bool,
    rare: Rare,
) -> PyResult<Settings> {
    Ok(Settings {
        tokenizer: Tokenizer { splitter: Splitter::named(tokenizer)?, paragraphs },
        counting: Counting::new(order.0, &prune.0)?,
        smoothing: Smoothing::named(smoothing)?,
        rare,
    })
}

#[derive(FromPyObject)]
enum Counts {
    #[pyo3(annotation = "WordModel")]
    Model(Py<PyWordModel>),
    #[pyo3(annotation = "path")]
    File(PathBuf),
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
    ///
    /// What does not fit in `memory`, such as "2G", goes to files in `temp_dir`. With a Dask
    /// `client`, its workers do the counting.
    #[staticmethod]
    #[pyo3(signature = (
        paths, order = Count(4), prune = Prune::default(), smoothing = "backoff",
        tokenizer = "words", *, paragraphs = false, min_count = Count(1), vocab_size = None,
        encoding = "utf-8", errors = "strict", memory = None, temp_dir = None, client = None,
        threads = None, progress = false,
    ))]
    #[pyo3(text_signature = "(paths, order=4, prune=(0, 0, 1, 1), smoothing='backoff', \
        tokenizer='words', *, paragraphs=False, min_count=1, vocab_size=None, \
        encoding='utf-8', errors='strict', memory=None, temp_dir=None, client=None, \
        threads=None, progress=False)")]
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
        memory: Option<Size>,
        temp_dir: Option<PathBuf>,
        client: Option<&Bound<'_, PyAny>>,
        threads: Option<Threads>,
        progress: bool,
    ) -> PyResult<Self> {
        let rare = rare(min_count, vocab_size)?;
        let settings = settings(order, prune, smoothing, tokenizer, paragraphs, rare)?;
        let decoding = Decoding::new(encoding, errors)?;
        let call = Call::new(threads, progress).limited(memory, temp_dir)?;
        if let Some(client) = client {
            return cluster::train(client, Plan { settings, decoding }, paths, &call);
        }
        Self::made(py, &call, |job| {
            Model::train(Texts::Files(&paths.spans(), decoding), settings, job)
        })
    }

    /// Train on any iterable or column of strings, read once as a stream. Missing values add
    /// nothing. The options are those of `train`.
    #[staticmethod]
    #[pyo3(signature = (
        texts, order = Count(4), prune = Prune::default(), smoothing = "backoff",
        tokenizer = "words", *, paragraphs = false, min_count = Count(1), vocab_size = None,
        memory = None, temp_dir = None, threads = None, progress = false,
    ))]
    #[pyo3(text_signature = "(texts, order=4, prune=(0, 0, 1, 1), smoothing='backoff', \
        tokenizer='words', *, paragraphs=False, min_count=1, vocab_size=None, \
        memory=None, temp_dir=None, threads=None, progress=False)")]
    fn train_texts(
        texts: &Bound<'_, PyAny>,
        order: Count,
        prune: Prune,
        smoothing: &str,
        tokenizer: &str,
        paragraphs: bool,
        min_count: Count,
        vocab_size: Option<Count>,
        memory: Option<Size>,
        temp_dir: Option<PathBuf>,
        threads: Option<Threads>,
        progress: bool,
    ) -> PyResult<Self> {
        let rare = rare(min_count, vocab_size)?;
        let settings = settings(order, prune, smoothing, tokenizer, paragraphs, rare)?;
        let call = Call::new(threads, progress).limited(memory, temp_dir)?;
        let (py, texts) = (texts.py(), Column::new(texts)?);
        Self::made(py, &call, |job| {
            Model::train(Texts::Strings(&mut texts.strings(&call)), settings, job)
        })
    }

    /// The model that training on the texts of all `models` would give.
    ///
    /// Each is a `WordModel` or its file, trained with `prune=0` and the same order and tokenizer.
    /// The options are those of `train`; `order` may be lower than theirs.
    #[staticmethod]
    #[pyo3(signature = (
        models, order = None, prune = Prune::default(), smoothing = "backoff", *,
        min_count = Count(1), vocab_size = None, memory = None, temp_dir = None, threads = None,
        progress = false,
    ))]
    #[pyo3(text_signature = "(models, order=None, prune=(0, 0, 1, 1), smoothing='backoff', *, \
        min_count=1, vocab_size=None, memory=None, temp_dir=None, threads=None, progress=False)")]
    fn merge(
        models: &Bound<'_, PyAny>,
        order: Option<Count>,
        prune: Prune,
        smoothing: &str,
        min_count: Count,
        vocab_size: Option<Count>,
        memory: Option<Size>,
        temp_dir: Option<PathBuf>,
        threads: Option<Threads>,
        progress: bool,
    ) -> PyResult<Self> {
        let merging = Merging {
            order: order.map(|order| order.0),
            prune: prune.0,
            smoothing: Smoothing::named(smoothing)?,
            rare: rare(min_count, vocab_size)?,
        };
        let inputs: Vec<Counts> =
            iterate("models", models)?.map(|it| it?.extract()).collect::<PyResult<_>>()?;
        Self::made(models.py(), &Call::new(threads, progress).limited(memory, temp_dir)?, |job| {
            let open = |(number, input): (usize, &Counts)| match input {
                Counts::Model(model) => Ok((format!("model {number}"), model.get().model.clone())),
                Counts::File(path) => Model::load(path, Decoding::default(), Trust::Verify, job)
                    .map(|loaded| (display_name(path), loaded.0)),
            };
            Model::merge((1..).zip(&inputs).map(open).collect::<crate::Result<_>>()?, &merging, job)
        })
    }
}
