//! Compresses output in independent parts, so that threads can share the work.

use std::io::Write;
use std::path::{Path, PathBuf};

/// How a file is to be compressed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compression {
    /// Not at all.
    None,
    /// As gzip members.
    Gzip,
    /// As zstd frames.
    Zstd,
}

impl Compression {
    /// What the name of a file asks for.
    pub fn of(path: &Path) -> Self {
        match path.extension().map(std::ffi::OsStr::to_ascii_lowercase) {
            Some(extension) if extension == "gz" => Self::Gzip,
            Some(extension) if extension == "zst" => Self::Zstd,
            _ => Self::None,
        }
    }

    /// A name without the ending that asks for compression.
    pub fn strip(path: &Path) -> PathBuf {
        if Self::of(path) == Self::None { path.into() } else { path.with_extension("") }
    }

    /// One part of the file. Parts in a row make a valid file.
    pub fn apply(self, bytes: Vec<u8>) -> Vec<u8> {
        let compressed = match self {
            Self::None => return bytes,
            Self::Gzip => {
                let mut encoder =
                    flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::new(3));
                encoder.write_all(&bytes).and_then(|()| encoder.finish())
            }
            Self::Zstd => zstd::bulk::Compressor::new(3).and_then(|mut compressor| {
                compressor.include_checksum(true)?;
                compressor.compress(&bytes)
            }),
        };
        compressed.expect("writing to memory cannot fail")
    }
}
