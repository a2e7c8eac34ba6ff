//! How our objects look in a notebook. The HTML is written by `ngramfast._notebook`.

use pyo3::prelude::*;

/// The body of every `_repr_html_`.
pub fn html(this: &Bound<'_, PyAny>) -> PyResult<String> {
    this.py().import("ngramfast._notebook")?.call_method1("html", (this,))?.extract()
}
