//! `BigramModel` and `guess`.

use std::path::PathBuf;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyList, PyString};

use super::convert::{Count, Text};
use super::job::Call;
use super::pickle::copies_are_itself;
use crate::bigram::{
    self, Bigram, Comparison, Guess, Smoothing, Source, Table, Unseen, Verdict, Weight,
};
use crate::io::Decoding;

fn spelled(bigram: Bigram) -> String {
    String::from_iter(bigram)
}

fn parse(text: &str) -> PyResult<Bigram> {
    Table::bigram(text)
        .ok_or_else(|| PyValueError::new_err(format!("a bigram is two characters, not {text:?}")))
}

/// A table of character bigram counts.
#[pyclass(frozen, eq, name = "BigramModel", module = "ngramfast")]
#[derive(PartialEq)]
pub struct PyBigramModel(Table);

#[pymethods]
impl PyBigramModel {
    /// Count the bigrams of `text`. Its first character follows a space.
    #[staticmethod]
    fn from_text(py: Python<'_>, text: Text<'_>) -> Self {
        Self(py.detach(|| Table::from_text(&text)))
    }

    /// Count the bigrams of a text file, or load a saved table.
    ///
    /// Blank lines and spaces at a line's end are not counted.
    #[staticmethod]
    #[pyo3(signature = (path, *, encoding = "utf-8", errors = "strict"))]
    fn from_file(py: Python<'_>, path: PathBuf, encoding: &str, errors: &str) -> PyResult<Self> {
        let decoding = Decoding::new(encoding, errors)?;
        Call::default().run(py, |job| Table::from_file(&path, decoding, job)).map(Self)
    }

    /// Load a table written by `save`.
    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        Call::default().run(py, |job| Table::load(&path, job)).map(Self)
    }

    /// Write the table as readable text.
    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        Call::default().run(py, |job| self.0.save(&path, job))
    }

    /// The number of bigrams counted.
    #[getter]
    fn total(&self) -> u64 {
        self.0.total()
    }

    /// The characters of the table, and the space, in code point order.
    #[getter]
    fn alphabet(&self) -> String {
        self.0.alphabet().into_iter().collect()
    }

    /// How often a string of two characters occurs.
    fn count(&self, bigram: Text<'_>) -> PyResult<u64> {
        Ok(self.0.count(parse(&bigram)?))
    }

    /// The `top` commonest bigrams with their counts, or all of them.
    #[pyo3(signature = (top = None))]
    fn most_common<'py>(
        &self,
        py: Python<'py>,
        top: Option<Count>,
    ) -> PyResult<Bound<'py, PyList>> {
        let (top, mut spelling) = (top.map_or(usize::MAX, |top| top.0), String::new());
        let entry = |(bigram, count): (Bigram, u64)| {
            spelling.clear();
            spelling.extend(bigram);
            (PyString::new(py, &spelling), count)
        };
        PyList::new(py, py.detach(|| self.0.most_common()).into_iter().take(top).map(entry))
    }

    /// The probability of the bigram's second character after its first.
    ///
    /// Smoothing spreads over the characters of the table, the bigram and `alphabet`.
    #[pyo3(signature = (bigram, smoothing = "mle", *, alphabet = Text::default()))]
    #[pyo3(text_signature = "($self, bigram, smoothing='mle', *, alphabet='')")]
    fn prob(&self, bigram: Text<'_>, smoothing: &str, alphabet: Text<'_>) -> PyResult<f64> {
        Ok(self.0.probability(parse(&bigram)?, Smoothing::named(smoothing)?, &alphabet))
    }

    /// The natural log of the probability of `text`; `-inf` if that is zero.
    ///
    /// Smoothing spreads over the characters of the table, the text and `alphabet`.
    #[pyo3(signature = (text, smoothing = "mle", *, alphabet = Text::default()))]
    #[pyo3(text_signature = "($self, text, smoothing='mle', *, alphabet='')")]
    fn logprob(
        &self,
        py: Python<'_>,
        text: Text<'_>,
        smoothing: &str,
        alphabet: Text<'_>,
    ) -> PyResult<f64> {
        let smoothing = Smoothing::named(smoothing)?;
        Ok(py.detach(|| self.0.log_probability(&text, smoothing, &alphabet)))
    }

    /// The distinct bigrams of `text` that the table lacks, in order of appearance.
    fn unseen(&self, py: Python<'_>, text: Text<'_>) -> Vec<String> {
        py.detach(|| self.0.unseen(&text).into_iter().map(spelled).collect())
    }

    /// A bigram as saved tables show it: in quotes, with invisible characters escaped.
    #[staticmethod]
    fn quote(bigram: Text<'_>) -> PyResult<String> {
        parse(&bigram).map(Table::quote)
    }

    fn __reduce__<'py>(this: &Bound<'py, Self>) -> PyResult<(Bound<'py, PyAny>, (String,))> {
        Ok((this.getattr("_unpickle")?, (this.get().0.to_text(),)))
    }

    #[staticmethod]
    #[pyo3(name = "_unpickle")]
    fn unpickle(text: &str) -> PyResult<Self> {
        Ok(Self(Table::parse("the pickle", text)?))
    }

    fn __len__(&self) -> usize {
        self.0.counts().len()
    }

    fn __repr__(&self) -> String {
        format!("<BigramModel: {} bigrams, {} distinct>", self.0.total(), self.0.counts().len())
    }
}

copies_are_itself!(PyBigramModel);

/// Bigrams, each with its count and its part of the difference between the languages.
type Weights = Vec<(String, u64, f64)>;
/// Bigrams, each with a line.
type Places = Vec<(String, u64)>;

/// The verdict of `guess`, with its evidence.
#[pyclass(frozen, name = "Guess", module = "ngramfast")]
pub struct PyGuess(Guess);

impl PyGuess {
    fn unseen(&self, language: usize) -> Places {
        self.0.unseen[language].iter().map(|unseen| (spelled(unseen.bigram), unseen.line)).collect()
    }
}

#[pymethods]
impl PyGuess {
    /// "Guess LANGUAGE1", "Guess LANGUAGE2" or "UNDECIDED".
    #[getter]
    fn verdict(&self) -> &'static str {
        self.0.verdict.as_str()
    }

    /// The natural log of the test text's probability in the first language.
    #[getter]
    fn logprob1(&self) -> f64 {
        self.0.log_probabilities[0]
    }

    /// The natural log of the test text's probability in the second language.
    #[getter]
    fn logprob2(&self) -> f64 {
        self.0.log_probabilities[1]
    }

    /// The ten bigrams that weigh most: (bigram, count, its part of logprob1 - logprob2).
    #[getter]
    fn weights(&self) -> Weights {
        self.0
            .weights
            .iter()
            .map(|weight| (spelled(weight.bigram), weight.count, weight.log_ratio))
            .collect()
    }

    /// The first bigrams of the test text that the first language lacks: (bigram, line).
    #[getter]
    fn unseen1(&self) -> Places {
        self.unseen(0)
    }

    /// The first bigrams of the test text that the second language lacks: (bigram, line).
    #[getter]
    fn unseen2(&self) -> Places {
        self.unseen(1)
    }

    #[new]
    fn new(
        verdict: &str,
        logprobs: [f64; 2],
        weights: Weights,
        unseen: [Places; 2],
    ) -> PyResult<Self> {
        let weight = |(bigram, count, log_ratio): (String, _, _)| {
            parse(&bigram).map(|bigram| Weight { bigram, count, log_ratio })
        };
        let place =
            |(bigram, line): (String, _)| parse(&bigram).map(|bigram| Unseen { bigram, line });
        let [first, second] = unseen.map(|it| it.into_iter().map(place).collect::<PyResult<_>>());
        Ok(Self(Guess {
            verdict: Verdict::named(verdict)?,
            log_probabilities: logprobs,
            weights: weights.into_iter().map(weight).collect::<PyResult<_>>()?,
            unseen: [first?, second?],
        }))
    }

    fn __getnewargs__(&self) -> (&str, [f64; 2], Weights, [Places; 2]) {
        (self.verdict(), self.0.log_probabilities, self.weights(), [self.unseen1(), self.unseen2()])
    }

    fn __str__(&self) -> &'static str {
        self.verdict()
    }

    fn __repr__(&self) -> String {
        let [first, second] = self.0.log_probabilities;
        format!("Guess(verdict='{}', logprob1={first:.3}, logprob2={second:.3})", self.verdict())
    }
}

#[derive(FromPyObject)]
pub enum Language {
    #[pyo3(annotation = "BigramModel")]
    Table(Py<PyBigramModel>),
    #[pyo3(annotation = "path")]
    File(PathBuf),
}

/// Guess which of two languages the text in `testfile` is in.
///
/// Each language is a text file, a saved table or a `BigramModel`. `smoothing` is "mle",
/// "add-one" or "good-turing". Up to `max_unseen` unseen bigrams are located for each language;
/// `None` locates them all.
#[pyfunction]
#[pyo3(signature = (
    infile1, infile2, testfile, smoothing = "mle", *, max_unseen = Some(Count(10)),
    encoding = "utf-8", errors = "strict",
))]
#[pyo3(text_signature = "(infile1, infile2, testfile, smoothing='mle', *, max_unseen=10, \
    encoding='utf-8', errors='strict')")]
pub fn guess(
    py: Python<'_>,
    infile1: Language,
    infile2: Language,
    testfile: PathBuf,
    smoothing: &str,
    max_unseen: Option<Count>,
    encoding: &str,
    errors: &str,
) -> PyResult<PyGuess> {
    let (smoothing, decoding) = (Smoothing::named(smoothing)?, Decoding::new(encoding, errors)?);
    let languages = [&infile1, &infile2].map(|language| match language {
        Language::Table(table) => Source::Table(&table.get().0),
        Language::File(path) => Source::File(path),
    });
    let max_unseen = max_unseen.map_or(usize::MAX, |max| max.0);
    Call::default()
        .run(py, |job| bigram::guess(languages, &testfile, smoothing, max_unseen, decoding, job))
        .map(PyGuess)
}

/// For the app: `guess` for files that hold these texts, both tables, and the test text's start.
///
/// That start is `shown` characters as they were counted; as many unseen bigrams are located.
#[pyfunction]
#[pyo3(signature = (text1, text2, test, smoothing, *, shown))]
pub fn guess_texts(
    py: Python<'_>,
    text1: Text<'_>,
    text2: Text<'_>,
    test: Text<'_>,
    smoothing: &str,
    shown: Count,
) -> PyResult<(PyGuess, [PyBigramModel; 2], String)> {
    let (texts, names) = ([&*text1, &*text2, &*test], ["text1", "text2", "test"]);
    let smoothing = Smoothing::named(smoothing)?;
    let Comparison { guess, tables, opening } = Call::default()
        .run(py, |job| bigram::guess_texts(texts, names, smoothing, shown.0, job))?;
    Ok((PyGuess(guess), tables.map(PyBigramModel), opening))
}
