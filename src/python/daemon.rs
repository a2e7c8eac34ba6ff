//! Runs Python code that may take long, and so may still be running when the interpreter exits.
//!
//! Before Python 3.14, an interpreter that exits ends its daemon threads by unwinding them, which
//! aborts the process on reaching a Rust frame. These calls park the thread instead, as 3.14 does.

use std::hint::black_box;

use pyo3::ffi::{self, PyObject};
use pyo3::prelude::*;
use pyo3::types::PyIterator;

type Declared = unsafe extern "C" fn(*mut PyObject) -> *mut PyObject;
type Unwinding = unsafe extern "C-unwind" fn(*mut PyObject) -> *mut PyObject;

/// The items of a Python iterator.
pub struct Items<'py>(pub Bound<'py, PyIterator>);

impl<'py> Iterator for Items<'py> {
    type Item = PyResult<Bound<'py, PyAny>>;

    fn next(&mut self) -> Option<Self::Item> {
        // SAFETY: the object is an iterator, and `PyIter_Next` gives a new reference or null.
        let item = unsafe { guarded(ffi::PyIter_Next, &self.0) };
        item.map(Ok).or_else(|| PyErr::take(self.0.py()).map(Err))
    }
}

/// The result of calling `function` without arguments.
pub fn call<'py>(function: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
    // SAFETY: `PyObject_CallNoArgs` takes any object, and gives a new reference or null.
    unsafe { guarded(ffi::PyObject_CallNoArgs, function) }
        .ok_or_else(|| PyErr::fetch(function.py()))
}

/// # Safety
///
/// `function` must accept `object`, and return a new reference or null.
unsafe fn guarded<'py>(
    function: Declared,
    object: &Bound<'py, PyAny>,
) -> Option<Bound<'py, PyAny>> {
    let guard = Park;
    // SAFETY: a "C" function may be called as "C-unwind", and the caller vouches for the rest.
    let result = unsafe {
        // If the compiler saw the declaration, which rules out unwinding, it would drop the guard.
        let function = black_box(std::mem::transmute::<Declared, Unwinding>(function));
        Bound::from_owned_ptr_or_opt(object.py(), function(object.as_ptr()))
    };
    std::mem::forget(guard);
    result
}

struct Park;

impl Drop for Park {
    fn drop(&mut self) {
        loop {
            std::thread::park();
        }
    }
}
