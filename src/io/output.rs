//! Writes a file so that it is either whole or untouched: to a temporary file, then renamed.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use super::staged::Staged;
use super::waiting::{self, Access, open_waiting, write_waiting};
use super::{STANDARD_STREAM, display_name};
use crate::parallel::Job;
use crate::{Error, Result};

/// Whole, aligned blocks of this size let Linux cache a file in huge pages.
const WRITE_BYTES: usize = 2 << 20;
/// The endings of compressed files that we do not write.
const OTHER_PACKERS: [&str; 10] =
    ["7z", "br", "bz2", "gzip", "lz4", "lzma", "tgz", "xz", "zip", "zstd"];

fn failure(name: &str, source: io::Error, job: &Job<'_>) -> Error {
    job.check().err().unwrap_or_else(|| Error::io(name, source))
}

pub(super) fn name_of(output: &Path) -> String {
    if output == STANDARD_STREAM { "standard output".into() } else { display_name(output) }
}

pub(super) fn is_device(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir())
}

/// A file being written. Dropping it before [`finish`](Self::finish) leaves no trace.
pub struct Output<'a> {
    name: String,
    writer: Box<dyn Write>,
    /// What has been written since the last whole block.
    pending: Vec<u8>,
    /// Absent for pipes and devices, which are written directly.
    staged: Option<Staged>,
    job: &'a Job<'a>,
}

impl<'a> Output<'a> {
    /// Begins a file; `-` is standard output.
    pub fn create(path: &Path, job: &'a Job<'a>) -> Result<Self> {
        let open = || -> io::Result<(Box<dyn Write>, _)> {
            if path == STANDARD_STREAM {
                Ok((Box::new(waiting::stdout()?), None))
            } else if is_device(path) {
                Ok((Box::new(open_waiting(path, Access::Write, job)?), None))
            } else {
                let staged = Staged::beside(path)?;
                Ok((Box::new(staged.file.try_clone()?), Some(staged)))
            }
        };
        let name = name_of(path);
        let ending = path.extension().unwrap_or_default();
        if let Some(ending) = OTHER_PACKERS.iter().find(|it| ending.eq_ignore_ascii_case(it)) {
            let problem = format!(".{ending} files cannot be written; use .gz or .zst, or neither");
            return Err(Error::file(&name, problem));
        }
        let (writer, staged) = open().map_err(|source| failure(&name, source, job))?;
        Ok(Self { name, writer, pending: Vec::new(), staged, job })
    }

    /// Appends `bytes`.
    pub fn write(&mut self, mut bytes: &[u8]) -> Result<()> {
        while !bytes.is_empty() {
            self.job.check()?;
            let room = WRITE_BYTES - self.pending.len();
            let part = bytes.split_off(..room.min(bytes.len())).expect("it is no longer than all");
            if part.len() == WRITE_BYTES {
                self.write_now(part)?;
            } else {
                self.pending.extend_from_slice(part);
            }
            if self.pending.len() == WRITE_BYTES {
                self.flush()?;
            }
        }
        Ok(())
    }

    fn flush(&mut self) -> Result<()> {
        let written = write_waiting(&mut self.writer, &self.pending, self.job);
        self.pending.clear();
        written.map_err(|source| failure(&self.name, source, self.job))
    }

    /// Appends `bytes`, and lets whoever is reading have them at once.
    pub fn write_now(&mut self, bytes: &[u8]) -> Result<()> {
        self.flush()?;
        write_waiting(&mut self.writer, bytes, self.job)
            .map_err(|source| failure(&self.name, source, self.job))
    }

    /// Puts the finished file in place.
    pub fn finish(self) -> Result<()> {
        Self::finish_all(vec![self])
    }

    /// Puts files in place, once all of them are whole.
    pub fn finish_all(mut outputs: Vec<Self>) -> Result<()> {
        for output in &mut outputs {
            output.flush()?;
            // Wait for the disk only when a power cut could otherwise cost the earlier file.
            if let Some(staged) = output.staged.as_ref().filter(|staged| staged.target.exists()) {
                staged.file.sync_data().map_err(|source| Error::io(&output.name, source))?;
            }
            output.job.check_now()?;
        }
        for Self { name, writer, staged, .. } in outputs {
            drop(writer);
            staged.map_or(Ok(()), Staged::publish).map_err(|source| Error::io(&name, source))?;
        }
        Ok(())
    }
}
