//! Reads Arrow strings in place, through the C data, C stream and PyCapsule interfaces.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::ops::Range;
use std::slice;

use pyo3::exceptions::{PyException, PyOSError, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

/// Declares a structure of the interface. It owns what it points to until it is released.
macro_rules! structure {
    ($name:ident, $capsule:literal, $($field:ident: $type:ty),*) => {
        #[repr(C)]
        pub struct $name {
            $($field: $type,)*
            release: Option<unsafe extern "C" fn(*mut Self)>,
            private_data: *mut c_void,
        }

        impl $name {
            fn released() -> Self {
                // SAFETY: every field is a number, a pointer or an optional function.
                unsafe { std::mem::zeroed() }
            }

            /// Moves the structure out of its capsule, which then has nothing to release.
            fn take(capsule: &Bound<'_, PyAny>) -> PyResult<Self> {
                let pointer = capsule.cast::<PyCapsule>()?.pointer_checked(Some($capsule))?;
                // SAFETY: a capsule of this name points to this structure.
                let taken = unsafe { pointer.cast::<Self>().replace(Self::released()) };
                let used = || PyTypeError::new_err("this Arrow data has been read already");
                taken.release.is_some().then_some(taken).ok_or_else(used)
            }
        }

        impl Drop for $name {
            fn drop(&mut self) {
                if let Some(release) = self.release {
                    // SAFETY: it has not been released, and is not used again.
                    unsafe { release(self) }
                }
            }
        }

        // SAFETY: the interface ties no structure to a thread.
        unsafe impl Send for $name {}
    };
}

structure!(
    Schema, c"arrow_schema",
    format: *const c_char, name: *const c_char, metadata: *const c_char, flags: i64,
    n_children: i64, children: *mut *mut Schema, dictionary: *mut Schema
);
structure!(
    Array, c"arrow_array",
    length: i64, null_count: i64, offset: i64, n_buffers: i64, n_children: i64,
    buffers: *const *const u8, children: *mut *mut Array, dictionary: *mut Array
);
structure!(
    Stream, c"arrow_array_stream",
    get_schema: Option<unsafe extern "C" fn(*mut Stream, *mut Schema) -> c_int>,
    get_next: Option<unsafe extern "C" fn(*mut Stream, *mut Array) -> c_int>,
    get_last_error: Option<unsafe extern "C" fn(*mut Stream) -> *const c_char>
);

// SAFETY: exported data is immutable, and only read through a shared reference.
unsafe impl Sync for Array {}

/// How strings are stored.
#[derive(Clone, Copy)]
enum Strings {
    /// Between offsets of this many bytes.
    Offsets(usize),
    Views,
}

/// How an array holds its strings.
#[derive(Clone, Copy)]
struct Layout {
    /// Absent for any other type, which will do only if all values are missing.
    strings: Option<Strings>,
    /// The bytes of an index, if the strings are in a dictionary.
    indices: Option<usize>,
    /// Whether the type has no values but missing ones.
    is_null: bool,
}

impl Schema {
    fn format(&self) -> &[u8] {
        // SAFETY: a schema that is not released has a format.
        unsafe { CStr::from_ptr(self.format) }.to_bytes()
    }

    fn layout(&self) -> PyResult<Layout> {
        if self.format() == b"+s" {
            return Err(PyTypeError::new_err("texts is a table; pass one of its columns"));
        }
        // SAFETY: the dictionary is null, or a schema that this one owns.
        let values = unsafe { self.dictionary.as_ref() };
        let strings = match values.unwrap_or(self).format() {
            b"u" => Some(Strings::Offsets(4)),
            b"U" => Some(Strings::Offsets(8)),
            b"vu" => Some(Strings::Views),
            _ => None,
        };
        let width = |_| match self.format() {
            b"c" | b"C" => 1,
            b"s" | b"S" => 2,
            b"i" | b"I" => 4,
            _ => 8,
        };
        Ok(Layout { strings, indices: values.map(width), is_null: self.format() == b"n" })
    }
}

impl Array {
    /// # Safety
    ///
    /// The array must have this buffer, and the buffer these `bytes`.
    unsafe fn bytes(&self, buffer: usize, bytes: Range<usize>) -> &[u8] {
        if bytes.is_empty() {
            return &[];
        }
        // SAFETY: the caller's promise.
        unsafe {
            slice::from_raw_parts(self.buffers.add(buffer).read().add(bytes.start), bytes.len())
        }
    }

    /// The `width` bytes of entry `at` in the second buffer.
    ///
    /// # Safety
    ///
    /// The array must have such an entry.
    unsafe fn entry(&self, at: usize, width: usize) -> &[u8] {
        let start = (self.offset as usize + at) * width;
        // SAFETY: the caller's promise.
        unsafe { self.bytes(1, start..start + width) }
    }

    /// The string at `at` with the rest of its buffer, and its own length, unless it is missing.
    #[inline]
    fn get(&self, at: usize, layout: Layout) -> Option<(&[u8], usize)> {
        let (strings, bit) =
            (layout.strings.filter(|_| at < self.length as usize)?, self.offset as usize + at);
        // SAFETY: `at` is in the array, whose schema gave the layout. Beyond that, the interface
        // has no sizes to check against, and makes the producer answer for its offsets.
        unsafe {
            let validity = self.buffers.read();
            if self.null_count != 0
                && !validity.is_null()
                && *validity.add(bit / 8) >> (bit % 8) & 1 == 0
            {
                return None;
            }
            if let Some(width) = layout.indices {
                let layout = Layout { indices: None, ..layout };
                return self.dictionary.as_ref()?.get(number(self.entry(at, width)), layout);
            }
            Some(match strings {
                Strings::Offsets(width) => {
                    let offset = |at| number(self.entry(at, width));
                    let (start, end) = (offset(at), offset(self.length as usize));
                    (self.bytes(2, start..end), offset(at + 1).min(end).saturating_sub(start))
                }
                Strings::Views => {
                    let view = self.entry(at, 16);
                    let [len, buffer, start] = [0, 8, 12].map(|at| number(&view[at..at + 4]));
                    if len <= 12 {
                        (&view[4..], len)
                    } else {
                        let sizes = self.n_buffers as usize - 1;
                        let end = number(self.bytes(sizes, 8 * buffer..8 * buffer + 8));
                        (self.bytes(2 + buffer, start..end.max(start + len)), len)
                    }
                }
            })
        }
    }
}

/// An offset, a length or an index.
#[inline]
fn number(bytes: &[u8]) -> usize {
    match *bytes {
        [a] => a.into(),
        [a, b] => u16::from_ne_bytes([a, b]).into(),
        [a, b, c, d] => u32::from_ne_bytes([a, b, c, d]) as usize,
        _ => u64::from_ne_bytes(bytes.try_into().unwrap_or_default()) as usize,
    }
}

/// One array of strings.
pub struct Chunk(Array, Layout);

impl Chunk {
    /// The number of values.
    pub fn len(&self) -> usize {
        self.0.length as usize
    }

    /// The UTF-8 bytes of the value at `at`, unless it is missing.
    #[inline]
    pub fn get(&self, at: usize) -> Option<&[u8]> {
        self.with_rest(at).map(|(bytes, len)| &bytes[..len])
    }

    /// The same with whatever follows them in their buffer, and their own length.
    #[inline]
    pub fn with_rest(&self, at: usize) -> Option<(&[u8], usize)> {
        self.0.get(at, self.1)
    }
}

/// The arrays of a column.
pub struct Chunks {
    only: Option<Array>,
    stream: Option<Stream>,
    layout: Layout,
}

impl Chunks {
    /// The Arrow data of `object`, if it offers any.
    pub fn of(object: &Bound<'_, PyAny>) -> PyResult<Option<Self>> {
        let export = |method| match object.getattr_opt(method)?.map(|method| method.call0()) {
            // pandas fails here without pyarrow, and on strings that are not valid UTF-8.
            Some(Err(error))
                if error.is_instance_of::<PyException>(object.py())
                    && object.hasattr("__iter__")? =>
            {
                Ok(None)
            }
            exported => exported.transpose(),
        };
        let (mut schema, mut only, mut stream) = (Schema::released(), None, None);
        if let Some(capsules) = export("__arrow_c_array__")? {
            schema = Schema::take(&capsules.get_item(0)?)?;
            only = Some(Array::take(&capsules.get_item(1)?)?);
        } else if let Some(capsule) = export("__arrow_c_stream__")? {
            let stream = stream.insert(Stream::take(&capsule)?);
            object.py().detach(|| stream.call(stream.get_schema, &mut schema))?;
        } else {
            return Ok(None);
        }
        Ok(Some(Self { only, stream, layout: schema.layout()? }))
    }

    /// The next array. Call it without the GIL, which the producer's own threads may need.
    pub fn next(&mut self) -> PyResult<Option<Chunk>> {
        let mut array = self.only.take().unwrap_or_else(Array::released);
        if let Some(stream) = &mut self.stream {
            stream.call(stream.get_next, &mut array)?;
        }
        if array.release.is_none() {
            self.stream = None;
            return Ok(None);
        }
        if self.layout.strings.is_none() && !self.layout.is_null && array.null_count != array.length
        {
            return Err(PyTypeError::new_err("texts must be a column of strings; cast it first"));
        }
        Ok(Some(Chunk(array, self.layout)))
    }
}

impl Stream {
    fn call<T>(
        &mut self,
        callback: Option<unsafe extern "C" fn(*mut Self, *mut T) -> c_int>,
        out: &mut T,
    ) -> PyResult<()> {
        // SAFETY: the stream is not released, `out` is, and a message lasts until the next call.
        unsafe {
            if callback.is_some_and(|callback| callback(self, out) == 0) {
                return Ok(());
            }
            let message = self.get_last_error.map(|get| get(self)).filter(|it| !it.is_null());
            let message = message.map_or(c"unknown error", |it| CStr::from_ptr(it));
            Err(PyOSError::new_err(format!(
                "the Arrow stream failed: {}",
                message.to_string_lossy()
            )))
        }
    }
}
