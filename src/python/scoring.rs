//! The methods of `WordModel` that measure text.

use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::types::{PyList, PyString};

use super::column::{Batch, Column, join};
use super::convert::{Paths, Text, Threads, warn};
use super::job::Call;
use super::results::{PyEvaluation, PyMeasurement};
use super::words::PyWordModel;
use crate::io::{Decoding, Output};
use crate::ngram::WordList;
use crate::words::{Ends, Report, Scoring, Texts, Totals};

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
        Report { scorer: model.get().model.scorer()?, by_word, json },
        Decoding::new(encoding, errors)?,
    );
    let totals = Call::new(threads, false).run(model.py(), |job| {
        let mut output = Output::create("-".as_ref(), job)?;
        let totals = report.lines(&files, decoding, Some(&mut output).filter(|_| !summary), job)?;
        if summary { totals.expect_words() } else { Ok(totals) }
    });
    totals.map(PyMeasurement)
}

impl PyWordModel {
    /// Passes what `figure` makes of the totals of each of `texts` to `keep`, a batch at a time.
    fn totals<R: Send>(
        &self,
        texts: &Bound<'_, PyAny>,
        threads: Option<Threads>,
        ends: Ends,
        figure: impl Fn(Totals) -> Option<R> + Sync,
        keep: impl FnMut(Vec<Option<R>>) + Send,
    ) -> PyResult<()> {
        let scorer = self.model.scorer()?;
        let score = |scoring: &mut Scoring<'_>, batch: Batch<WordList>| {
            let texts = batch.texts();
            let mut totals =
                scoring.totals(texts.iter().flatten().map(|it| &**it), ends).into_iter();
            texts.iter().map(|text| text.as_ref().and_then(|_| figure(totals.next()?))).collect()
        };
        Column::map(texts, threads, || scorer.start(), score, keep)
    }

    /// All those figures.
    fn figures(
        &self,
        texts: &Bound<'_, PyAny>,
        threads: Option<Threads>,
        ends: Ends,
        figure: impl Fn(Totals) -> Option<f64> + Sync,
    ) -> PyResult<Vec<Option<f64>>> {
        let mut all = Vec::new();
        self.totals(texts, threads, ends, figure, |some| join(&mut all, some)).map(|()| all)
    }
}

#[pymethods]
impl PyWordModel {
    /// The log10 probability of `text`, with `bos` before it and `eos` after it.
    #[pyo3(signature = (text, *, bos = true, eos = true))]
    fn score(&self, text: Text<'_>, bos: bool, eos: bool) -> PyResult<f64> {
        Ok(self.model.scorer()?.start().totals(std::iter::once(&*text), Ends { bos, eos })[0]
            .log10_prob)
    }

    /// `score` for each of `texts`, on all cores unless `threads` says otherwise.
    ///
    /// `texts` is any iterable or column of strings. A missing value gives `None`.
    #[pyo3(signature = (texts, threads = None, *, bos = true, eos = true))]
    fn score_many(
        &self,
        texts: &Bound<'_, PyAny>,
        threads: Option<Threads>,
        bos: bool,
        eos: bool,
    ) -> PyResult<Vec<Option<f64>>> {
        self.figures(texts, threads, Ends { bos, eos }, |totals| Some(totals.log10_prob))
    }

    /// The perplexity of each of `texts`; `None` for one that is missing or has no words.
    #[pyo3(signature = (texts, threads = None, *, include_unknown = true))]
    fn perplexity_many(
        &self,
        texts: &Bound<'_, PyAny>,
        threads: Option<Threads>,
        include_unknown: bool,
    ) -> PyResult<Vec<Option<f64>>> {
        self.figures(texts, threads, Ends::BOTH, |totals| {
            totals.has_words().then(|| totals.perplexity(include_unknown))
        })
    }

    /// (token, log10 probability, n-gram order, is unknown) for each word and sentence end.
    #[pyo3(signature = (text, *, bos = true, eos = true))]
    fn word_scores(
        &self,
        text: Text<'_>,
        bos: bool,
        eos: bool,
    ) -> PyResult<Vec<(String, f32, u32, bool)>> {
        let scores = self.model.scorer()?.by_word(&text, Ends { bos, eos }).into_iter();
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
        self.totals(&texts, threads, Ends::BOTH, Some, |totals| {
            sum = Totals::of_words([sum].into_iter().chain(totals.into_iter().flatten()));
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
            .run(py, |job| self.model.evaluate(Texts::Files(&paths.spans(), decoding), job))?;
        warn(py, notes).map(|()| PyEvaluation(totals))
    }

    /// Like `evaluate`, on any iterable of strings.
    #[pyo3(signature = (texts, *, threads = None))]
    fn evaluate_texts(
        &self,
        texts: &Bound<'_, PyAny>,
        threads: Option<Threads>,
    ) -> PyResult<PyEvaluation> {
        let (py, texts, call) = (texts.py(), Column::new(texts)?, Call::new(threads, false));
        let (totals, notes) = call
            .run(py, |job| self.model.evaluate(Texts::Strings(&mut texts.strings(&call)), job))?;
        warn(py, notes).map(|()| PyEvaluation(totals))
    }
}
