//! `Detector` and `detect`.

use std::collections::HashMap;
use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyList, PyString, PyTuple};

use super::codes::{map_excerpts, whole, with_excerpt};
use super::convert::{Count, Threads, bundled, iterate, once, owned, warn};
use super::job::Call;
use super::pickle::{self, copies_are_itself};
use crate::detect::{self, Detector, Language, Model, Recipe, Report, UNDETERMINED};
use crate::io::{Decoding, Kind, Output, Trust};
use crate::parallel::Job;

fn bundled_model(py: Python<'_>) -> PyResult<Model> {
    static MODEL: PyOnceLock<Model> = PyOnceLock::new();
    let load = || Ok(Model::load(&bundled(py, "languages.ngf")?, Trust::Bundled, &Job::single())?);
    once(py, &MODEL, load).cloned()
}

/// Return the code of the language of `text`, or "und" if it has none.
///
/// Codes are ISO 639-1 where one exists, else ISO 639-3.
#[pyfunction(name = "detect")]
pub fn detect_language(text: &Bound<'_, PyString>) -> PyResult<Py<PyString>> {
    static DETECTOR: PyOnceLock<PyDetector> = PyOnceLock::new();
    once(text.py(), &DETECTOR, || PyDetector::new(text.py(), None, 0.0))?.detect(text)
}

/// The training files below `folder`.
#[pyfunction]
pub fn training_files(folder: PathBuf) -> PyResult<Vec<PathBuf>> {
    Ok(detect::training_files(&folder)?.0)
}

/// Write the answer for `text` and each of `files`, or for each of their `lines`, to stdout.
#[pyfunction]
#[pyo3(signature = (detector, text, files, *, lines, top, json, encoding, errors, threads))]
pub fn write_detections(
    detector: &Bound<'_, PyDetector>,
    text: Option<&str>,
    files: Vec<PathBuf>,
    lines: bool,
    top: Count,
    json: bool,
    encoding: &str,
    errors: &str,
    threads: Option<Threads>,
) -> PyResult<()> {
    let (report, decoding) = (
        Report { detector: &detector.get().detector, top: top.0, json },
        Decoding::new(encoding, errors)?,
    );
    Call::new(threads, false).run(detector.py(), |job| {
        let mut output = Output::create("-".as_ref(), job)?;
        output.write(&text.map(|text| report.text(text, lines)).unwrap_or_default())?;
        let answer = if lines { Report::lines } else { Report::files };
        answer(&report, &files, decoding, &mut output, job)?;
        output.finish()
    })
}

/// Identifies languages, by default with the bundled model. Threads may share it.
///
/// It chooses among `languages`, or all. Below `min_confidence` it answers "und".
#[pyclass(frozen, name = "Detector", module = "ngramfast")]
pub struct PyDetector {
    pub detector: Detector,
    is_bundled: bool,
    /// The code of each language, then "und".
    codes: Vec<Py<PyString>>,
}

impl PyDetector {
    fn of(
        py: Python<'_>,
        model: Model,
        languages: Option<&Bound<'_, PyAny>>,
        min_confidence: f64,
    ) -> PyResult<Self> {
        let languages = languages
            .map(|it| iterate("languages", it)?.map(owned).collect::<PyResult<Vec<_>>>())
            .transpose()?;
        let detector = Detector::new(model, languages.as_deref(), min_confidence)?;
        let codes = detector.codes().iter().map(String::as_str).chain([UNDETERMINED]);
        let codes = codes.map(|code| PyString::new(py, code).unbind()).collect();
        Ok(Self { detector, is_bundled: false, codes })
    }

    #[inline]
    fn code(&self, language: Language) -> &Py<PyString> {
        &self.codes[language.unwrap_or(self.codes.len() - 1)]
    }

    fn ranking<'py>(
        &self,
        py: Python<'py>,
        ranked: &[(Language, f64)],
    ) -> PyResult<Bound<'py, PyList>> {
        PyList::new(
            py,
            ranked.iter().map(|&(language, confidence)| (self.code(language), confidence)),
        )
    }
}

#[pymethods]
impl PyDetector {
    #[new]
    #[pyo3(signature = (languages = None, *, min_confidence = 0.0))]
    fn new(
        py: Python<'_>,
        languages: Option<&Bound<'_, PyAny>>,
        min_confidence: f64,
    ) -> PyResult<Self> {
        Ok(Self {
            is_bundled: true,
            ..Self::of(py, bundled_model(py)?, languages, min_confidence)?
        })
    }

    /// Map a detector file into memory, after checking that it is whole.
    #[staticmethod]
    #[pyo3(signature = (path, languages = None, *, min_confidence = 0.0))]
    fn load(
        py: Python<'_>,
        path: PathBuf,
        languages: Option<&Bound<'_, PyAny>>,
        min_confidence: f64,
    ) -> PyResult<Self> {
        let model = Call::default().run(py, |job| Model::load(&path, Trust::Verify, job))?;
        Self::of(py, model, languages, min_confidence)
    }

    /// Train on the files below `folder`, each named by its label: en.txt, fra.tsv.gz.
    ///
    /// A .txt file is running text, and a .tsv file has a word and its count on each line.
    /// `priors` says how often each label is expected, and `weights` how much the files of each
    /// subfolder count; both are relative, and 1 where not given.
    #[staticmethod]
    #[pyo3(signature = (
        folder, *, priors = None, weights = None, encoding = "utf-8", errors = "strict",
        threads = None, progress = false,
    ))]
    fn train(
        py: Python<'_>,
        folder: PathBuf,
        priors: Option<HashMap<String, f64>>,
        weights: Option<HashMap<String, f64>>,
        encoding: &str,
        errors: &str,
        threads: Option<Threads>,
        progress: bool,
    ) -> PyResult<Self> {
        let decoding = Decoding::new(encoding, errors)?;
        let recipe = Recipe {
            priors: priors.unwrap_or_default(),
            weights: weights.unwrap_or_default(),
            decoding,
        };
        let (model, notes) =
            Call::new(threads, progress).run(py, |job| Model::train(&folder, &recipe, job))?;
        warn(py, notes)?;
        Self::of(py, model, None, 0.0)
    }

    /// Write the model, with all its languages.
    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        Call::default().run(py, |job| self.detector.model().save(&path, job))
    }

    /// The codes of the languages that it chooses among.
    #[getter]
    fn languages(&self) -> Vec<&str> {
        self.detector.languages()
    }

    /// The confidence below which it answers "und".
    #[getter]
    fn min_confidence(&self) -> f64 {
        self.detector.min_confidence()
    }

    /// Return the code of the language of `text`, or "und".
    fn detect(&self, text: &Bound<'_, PyString>) -> PyResult<Py<PyString>> {
        let language = with_excerpt(text, |codes| self.detector.detect(codes))?;
        Ok(self.code(language).clone_ref(text.py()))
    }

    /// `detect` for each of `texts`, on all cores unless `threads` says otherwise.
    ///
    /// `texts` is any iterable or column of strings. A missing value gives `None`.
    #[pyo3(signature = (texts, threads = None))]
    fn detect_many<'py>(
        &self,
        texts: &Bound<'py, PyAny>,
        threads: Option<Threads>,
    ) -> PyResult<Bound<'py, PyList>> {
        let languages = map_excerpts(texts, threads, |codes| self.detector.detect(codes))?;
        PyList::new(
            texts.py(),
            languages.into_iter().map(|it| it.map(|language| self.code(language))),
        )
    }

    /// The `k` likeliest languages of `text`, each with the probability that it is right.
    ///
    /// Where `detect` answers "und", the list is [("und", 0.0)].
    #[pyo3(signature = (text, k = Count(3)), text_signature = "($self, text, k=3)")]
    fn rank<'py>(&self, text: &Bound<'py, PyString>, k: Count) -> PyResult<Bound<'py, PyList>> {
        self.ranking(text.py(), &with_excerpt(text, |codes| self.detector.rank(codes, k.0))?)
    }

    /// `rank` for each of `texts`, on all cores unless `threads` says otherwise.
    ///
    /// `texts` is any iterable or column of strings. A missing value gives `None`.
    #[pyo3(signature = (texts, k = Count(1), threads = None))]
    #[pyo3(text_signature = "($self, texts, k=1, threads=None)")]
    fn rank_many<'py>(
        &self,
        texts: &Bound<'py, PyAny>,
        k: Count,
        threads: Option<Threads>,
    ) -> PyResult<Vec<Option<Bound<'py, PyList>>>> {
        let rankings = map_excerpts(texts, threads, |codes| self.detector.rank(codes, k.0))?;
        let ranking = |ranked: Vec<_>| self.ranking(texts.py(), &ranked);
        rankings.into_iter().map(|ranked| ranked.map(ranking).transpose()).collect()
    }

    /// Cut `text` where its language changes: [(start, end, language), ...], covering all of it.
    fn spans(&self, text: &Bound<'_, PyString>) -> PyResult<Vec<(usize, usize, &Py<PyString>)>> {
        let mut codes = whole(text)?;
        let spans = Call::default().run(text.py(), |job| self.detector.spans(&mut codes, job))?;
        Ok(spans
            .into_iter()
            .map(|(span, language)| (span.start, span.end, self.code(language)))
            .collect())
    }

    /// For calibration: the best language, its share of the scores, and the features of its fit.
    #[pyo3(name = "_features")]
    fn features(&self, text: &Bound<'_, PyString>) -> PyResult<Option<(&str, f32, Vec<f32>)>> {
        let found = with_excerpt(text, |codes| self.detector.features(codes))?;
        Ok(found.map(|(language, share, fit)| {
            (self.detector.code(Some(language)), share, fit.to_vec())
        }))
    }

    fn __reduce__<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, PyTuple>> {
        let (py, Self { detector, is_bundled, .. }) = (this.py(), this.get());
        let pack = || pickle::pack(py, &detector.model().sections(), Kind::Detector);
        let bytes = (!is_bundled).then(pack).transpose()?;
        let languages = detector.is_restricted().then(|| detector.languages());
        (this.getattr("_unpickle")?, (bytes, languages, detector.min_confidence()))
            .into_pyobject(py)
    }

    #[staticmethod]
    #[pyo3(name = "_unpickle")]
    fn unpickle(
        py: Python<'_>,
        bytes: Option<PyBackedBytes>,
        languages: Option<&Bound<'_, PyAny>>,
        min_confidence: f64,
    ) -> PyResult<Self> {
        let Some(bytes) = bytes else { return Self::new(py, languages, min_confidence) };
        let model = Model::read(&pickle::unpack(py, bytes, Kind::Detector)?)?;
        Self::of(py, model, languages, min_confidence)
    }

    fn __repr__(&self) -> String {
        format!("<Detector: {} languages>", self.detector.languages().len())
    }
}

copies_are_itself!(PyDetector);
