//! Compressed files in independent parts, which lets threads share the work of writing one.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use flate2::bufread::GzDecoder;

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

/// Reads all the members of a gzip file. Like `gzip`, it skips the zeros that pad a block.
pub struct Members<R>(Option<GzDecoder<BufReader<R>>>);

impl<R: Read> Members<R> {
    pub fn new(source: R) -> Self {
        Self(Some(GzDecoder::new(BufReader::with_capacity(32 << 10, source))))
    }
}

impl<R: Read> Read for Members<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.0 {
            let len = member.read(buffer)?;
            if len > 0 || buffer.is_empty() {
                return Ok(len);
            }
            match member.get_mut().fill_buf()?.first() {
                None => self.0 = None,
                Some(0) => member.get_mut().consume(1),
                Some(_) => self.0 = self.0.take().map(|it| GzDecoder::new(it.into_inner())),
            }
        }
        Ok(0)
    }
}
