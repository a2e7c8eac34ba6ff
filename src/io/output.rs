//! Writes a file so that it is either whole or untouched: to a temporary file, then renamed.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use super::{STANDARD_STREAM, display_name};
use crate::parallel::Job;
use crate::{Error, Result};

/// Whole, aligned blocks of this size let Linux cache a file in huge pages.
const WRITE_BYTES: usize = 2 << 20;

/// Fails now if `output` could not be written later, or would replace one of `inputs`.
pub fn check_output(output: &Path, inputs: &[impl AsRef<Path>]) -> Result<()> {
    // Comparing opens the files, which must not happen to a pipe.
    let same =
        |input: &Path| input.is_file() && same_file::is_same_file(input, output).unwrap_or(false);
    if output.is_file() && inputs.iter().map(AsRef::as_ref).any(same) {
        let problem = "this is also an input, which would be lost; choose another output file";
        return Err(Error::file(&display_name(output), problem));
    }
    if output == STANDARD_STREAM || is_device(output) {
        return Ok(());
    }
    Output::create(output, &Job::single()).map(drop)
}

fn is_device(path: &Path) -> bool {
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

struct Staged {
    file: File,
    temporary: TempPath,
    target: PathBuf,
}

impl Staged {
    fn beside(path: &Path) -> io::Result<Self> {
        if path.is_dir() {
            return Err(io::ErrorKind::IsADirectory.into());
        }
        // Write through a symbolic link, as other programs do.
        let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let create = |path: &Path| File::options().write(true).create_new(true).open(path);
        let (file, temporary) = tempfile::Builder::new()
            .prefix(".ngramfast-")
            .suffix(".tmp")
            .make_in(target.parent().unwrap_or(&target), create)?
            .into_parts();
        if let Ok(earlier) = fs::metadata(&target) {
            file.set_permissions(earlier.permissions())?;
        }
        Ok(Self { file, temporary, target })
    }
}

impl<'a> Output<'a> {
    /// Begins a file; `-` is standard output.
    pub fn create(path: &Path, job: &'a Job<'a>) -> Result<Self> {
        let open = || -> io::Result<(Box<dyn Write>, _)> {
            if path == STANDARD_STREAM {
                Ok((Box::new(io::stdout()), None))
            } else if is_device(path) {
                Ok((Box::new(File::create(path)?), None))
            } else {
                let staged = Staged::beside(path)?;
                Ok((Box::new(staged.file.try_clone()?), Some(staged)))
            }
        };
        let name =
            if path == STANDARD_STREAM { "standard output".into() } else { display_name(path) };
        let (writer, staged) = open().map_err(|source| Error::io(&name, source))?;
        Ok(Self { name, writer, pending: Vec::new(), staged, job })
    }

    /// Appends `bytes`.
    pub fn write(&mut self, mut bytes: &[u8]) -> Result<()> {
        while !bytes.is_empty() {
            self.job.check()?;
            let room = WRITE_BYTES - self.pending.len();
            let part = bytes.split_off(..room.min(bytes.len())).expect("it is no longer than all");
            if part.len() == WRITE_BYTES {
                self.writer.write_all(part).map_err(|source| Error::io(&self.name, source))?;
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
        let written = self.writer.write_all(&self.pending).and_then(|()| self.writer.flush());
        self.pending.clear();
        written.map_err(|source| Error::io(&self.name, source))
    }

    /// Appends `bytes`, and lets whoever is reading have them at once.
    pub fn write_now(&mut self, bytes: &[u8]) -> Result<()> {
        self.write(bytes)?;
        self.flush()
    }

    /// Puts the finished file in place.
    pub fn finish(mut self) -> Result<()> {
        self.flush()?;
        let fail = |source| Error::io(&self.name, source);
        drop(self.writer);
        let Some(Staged { file, temporary, target }) = self.staged else { return Ok(()) };
        // Wait for the disk only when a power cut could otherwise cost the earlier file.
        if target.exists() {
            file.sync_data().map_err(fail)?;
        }
        drop(file);
        self.job.check_now()?;
        temporary.persist(target).map_err(|error| fail(error.error))
    }
}
