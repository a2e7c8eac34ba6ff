//! A model is pickled as the bytes of its file, so it needs no file where it is unpickled.

use bytes::Bytes;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyBytes;

use super::job::Call;
use crate::io::{Container, Kind, Sections, Trust};

/// The file that `sections` make.
pub fn pack<'py>(
    py: Python<'py>,
    sections: &Sections,
    kind: Kind,
) -> PyResult<Bound<'py, PyBytes>> {
    let parts = Call::default().run(py, |job| sections.parts(kind, job))?;
    PyBytes::new_with(py, parts.iter().map(Bytes::len).sum(), |mut file| {
        Ok(parts.iter().try_for_each(|part| std::io::Write::write_all(&mut file, part))?)
    })
}

/// Opens such a file in place.
pub fn unpack(py: Python<'_>, file: PyBackedBytes, kind: Kind) -> PyResult<Container> {
    let (name, file) = ("the pickle".into(), Bytes::from_owner(file));
    Call::default().run(py, |job| Container::new(name, file, kind, Trust::Verify, job))
}

/// Lets `copy` and `deepcopy` return an object that never changes, as they do for a string.
macro_rules! copies_are_itself {
    ($class:ty) => {
        #[pymethods]
        impl $class {
            fn __copy__(this: Py<Self>) -> Py<Self> {
                this
            }

            #[pyo3(signature = (_memo, /))]
            fn __deepcopy__(this: Py<Self>, _memo: &Bound<'_, PyAny>) -> Py<Self> {
                this
            }
        }
    };
}
pub(super) use copies_are_itself;
