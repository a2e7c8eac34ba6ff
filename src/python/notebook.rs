//! How our objects look in a notebook. The HTML is written by `ngramfast._notebook`.

use pyo3::prelude::*;

use super::bigram::{PyBigramModel, PyGuess};
use super::detect::PyDetector;
use super::prediction::PyPrediction;
use super::results::{PyEvaluation, PyMeasurement};
use super::words::PyWordModel;

macro_rules! shown_as_html {
    ($($class:ty),*) => {$(
        #[pymethods]
        impl $class {
            fn _repr_html_(this: &Bound<'_, Self>) -> PyResult<String> {
                this.py().import("ngramfast._notebook")?.call_method1("html", (this,))?.extract()
            }
        }
    )*};
}

shown_as_html!(
    PyBigramModel,
    PyGuess,
    PyDetector,
    PyWordModel,
    PyPrediction,
    PyEvaluation,
    PyMeasurement
);
