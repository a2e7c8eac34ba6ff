//! Arguments from Python, and errors and notes back to it.

use std::borrow::Cow;
use std::ffi::CString;
use std::num::NonZero;
use std::ops::Deref;
use std::path::PathBuf;

use pyo3::exceptions::{
    PyKeyboardInterrupt, PyOSError, PyOverflowError, PyTypeError, PyUserWarning, PyValueError,
};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBytes, PyString};

use super::daemon::Items;
use crate::Error;
use crate::io::Span;
use crate::memory::Size;
use crate::parallel::MAX_THREADS;

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        let message = error.to_string();
        match error {
            Error::Io { source, .. } => match source.raw_os_error() {
                // Python picks the subclass, such as FileNotFoundError, from the number.
                Some(errno) if cfg!(unix) => PyOSError::new_err((errno, message)),
                _ => std::io::Error::new(source.kind(), message).into(),
            },
            Error::Interrupted => PyKeyboardInterrupt::new_err(()),
            _ => PyValueError::new_err(message),
        }
    }
}

/// Raises each note as a `UserWarning`.
pub fn warn(py: Python<'_>, notes: Vec<String>) -> PyResult<()> {
    let category = py.get_type::<PyUserWarning>();
    notes.into_iter().try_for_each(|note| PyErr::warn(py, &category, &CString::new(note)?, 1))
}

/// Any `str`. Each lone surrogate becomes one U+FFFD, so indices keep their meaning.
#[derive(Default)]
pub struct Text<'a>(pub Cow<'a, str>);

impl Deref for Text<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl<'a> FromPyObject<'a, '_> for Text<'a> {
    type Error = PyErr;

    #[inline]
    fn extract(object: Borrowed<'a, '_, PyAny>) -> PyResult<Self> {
        match object.extract::<&'a str>() {
            Ok(text) => Ok(Self(text.into())),
            Err(_) => Ok(Self(without_surrogates(&*object.cast::<PyString>()?)?.into())),
        }
    }
}

#[cold]
fn without_surrogates(text: &Bound<'_, PyString>) -> PyResult<String> {
    let str_type = text.py().get_type::<PyString>();
    let encoded = str_type.call_method1("encode", (text, "utf-32-le", "surrogatepass"))?;
    let (codes, _) = encoded.cast::<PyBytes>()?.as_bytes().as_chunks();
    Ok(codes
        .iter()
        .map(|&code| char::from_u32(u32::from_le_bytes(code)).unwrap_or('\u{FFFD}'))
        .collect())
}

/// A whole number that is not negative.
#[derive(Clone, Copy)]
pub struct Count(pub usize);

impl FromPyObject<'_, '_> for Count {
    type Error = PyErr;

    #[inline]
    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        object.extract().map(Self).map_err(|error: PyErr| {
            if !error.is_instance_of::<PyOverflowError>(object.py()) {
                return error;
            }
            PyValueError::new_err(format!("expected a number from 0 to 2**64 - 1, not {}", *object))
        })
    }
}

/// A number of threads.
#[derive(Clone, Copy)]
pub struct Threads(pub NonZero<usize>);

impl FromPyObject<'_, '_> for Threads {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let Count(threads) = object.extract()?;
        NonZero::new(threads).filter(|_| threads <= MAX_THREADS).map(Self).ok_or_else(|| {
            PyValueError::new_err(format!("threads must be from 1 to {MAX_THREADS}, not {threads}"))
        })
    }
}

impl FromPyObject<'_, '_> for Size {
    type Error = PyErr;

    /// Takes a number of bytes, or a string such as "2G".
    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        if !object.is_instance_of::<PyString>() {
            object.extract::<f64>()?;
        }
        Ok(object.str()?.to_string_lossy().parse()?)
    }
}

/// One path, or an iterable of them.
pub struct Paths(pub Vec<PathBuf>);

impl Paths {
    /// The files, each whole.
    pub fn spans(&self) -> Vec<Span> {
        self.0.iter().map(Span::whole).collect()
    }
}

impl FromPyObject<'_, '_> for Paths {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        if let Ok(path) = object.extract() {
            return Ok(Self(vec![path]));
        }
        Items(object.try_iter()?).map(|path| path?.extract()).collect::<PyResult<_>>().map(Self)
    }
}

/// Iterates over strings. One bare string is refused: it would be read letter by letter.
pub fn iterate<'py>(name: &str, strings: &Bound<'py, PyAny>) -> PyResult<Items<'py>> {
    if strings.is_instance_of::<PyString>() || strings.is_instance_of::<PyBytes>() {
        return Err(PyTypeError::new_err(format!(
            "{name} must be an iterable, not one string; put that in a list"
        )));
    }
    strings.try_iter().map(Items)
}

/// Copies a `str` that an iterator yielded.
pub fn owned(item: PyResult<Bound<'_, PyAny>>) -> PyResult<String> {
    Ok(item?.extract::<Text<'_>>()?.0.into_owned())
}

/// The path of a model that ships in the package.
pub fn bundled(py: Python<'_>, name: &str) -> PyResult<PathBuf> {
    let package: PathBuf = py.import("ngramfast")?.getattr("__file__")?.extract()?;
    Ok(package.with_file_name("models").join(name))
}

/// The value of `cell`, made if need be. No lock is held meanwhile, which `fork` would copy.
#[inline]
pub fn once<'a, T>(
    py: Python<'_>,
    cell: &'a PyOnceLock<T>,
    make: impl FnOnce() -> PyResult<T>,
) -> PyResult<&'a T> {
    if cell.get(py).is_none() {
        drop(cell.set(py, make()?));
    }
    Ok(cell.get(py).expect("one thread or another has set it"))
}
