//! Bytes that stay in memory while the job's limit allows, and otherwise go to a temporary file.
//!
//! The file has no name, so it vanishes however the process ends.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use bytes::Bytes;
use memmap2::Mmap;

use super::display_name;
use crate::memory::Lease;
use crate::parallel::Job;
use crate::{Error, Result};

/// The least that is worth a write, and the most in one. Linux caches a file in pieces as large
/// as its writes, and makes a whole piece resident at a touch.
const WRITE_BYTES: [usize; 2] = [32 << 10, 256 << 10];

/// Looks after a growing buffer.
#[derive(Debug)]
pub struct Spool {
    /// Absent if the job has no limit.
    lease: Option<Lease>,
    file: Option<File>,
}

/// A buffer that stayed in memory.
struct Held {
    buffer: Vec<u8>,
    _lease: Lease,
}

impl AsRef<[u8]> for Held {
    fn as_ref(&self) -> &[u8] {
        &self.buffer
    }
}

/// A mapping that a memory limit can reach too.
struct Shared(Arc<Mmap>);

impl AsRef<[u8]> for Shared {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

/// The bytes of a mapping, whose pages count towards the job's limit.
pub(super) fn adopt(mapping: Mmap, job: &Job<'_>) -> Bytes {
    let mapping = Arc::new(mapping);
    job.memory().inspect(|memory| memory.adopt(&mapping));
    Bytes::from_owner(Shared(mapping))
}

impl Spool {
    /// A spool under the job's limit.
    pub fn new(job: &Job<'_>) -> Self {
        Self { lease: job.memory().map(Lease::new), file: None }
    }

    /// Call this when `buffer` has grown. It may move what the buffer holds to the file.
    pub fn settle(&mut self, buffer: &mut Vec<u8>, job: &Job<'_>) -> Result<()> {
        self.drain(buffer, WRITE_BYTES[0], job)
    }

    fn drain(&mut self, buffer: &mut Vec<u8>, least: usize, job: &Job<'_>) -> Result<()> {
        let Some(lease) = &mut self.lease else { return Ok(()) };
        if self.file.is_none() && !buffer.is_empty() && !lease.resize(buffer.len(), job.shelf()) {
            let file = tempfile::tempfile_in(lease.memory().folder());
            self.file = Some(file.map_err(|source| failure(lease.memory().folder(), source))?);
        }
        if let Some(file) = self.file.as_mut().filter(|_| buffer.len() >= least) {
            for part in buffer.chunks(WRITE_BYTES[1]) {
                job.check()?;
                file.write_all(part).map_err(|source| failure(lease.memory().folder(), source))?;
            }
            *buffer = Vec::new();
        }
        Ok(())
    }

    /// Everything that `buffer` has held.
    pub fn finish(mut self, mut buffer: Vec<u8>, job: &Job<'_>) -> Result<Bytes> {
        self.drain(&mut buffer, 0, job)?;
        buffer.shrink_to_fit();
        match (self.lease, self.file) {
            (Some(lease), Some(file)) => {
                // SAFETY: the file has no name, so nothing else can change it.
                let mapping = unsafe { Mmap::map(&file) };
                Ok(adopt(mapping.map_err(|source| failure(lease.memory().folder(), source))?, job))
            }
            (Some(lease), None) => Ok(Bytes::from_owner(Held { buffer, _lease: lease })),
            (None, _) => Ok(buffer.into()),
        }
    }
}

/// Fails now if temporary files could not be made in `folder` later.
pub fn check_temporary_folder(folder: &Path) -> Result<()> {
    tempfile::tempfile_in(folder).map(drop).map_err(|source| failure(folder, source))
}

fn failure(folder: &Path, source: io::Error) -> Error {
    Error::io(
        &format!("{}, the folder for temporary files (--temp-dir)", display_name(folder)),
        source,
    )
}
