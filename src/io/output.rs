//! Writes a file so that it is either whole or untouched: to a temporary file, then renamed.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use same_file::Handle;

use super::staged::{Staged, target};
use super::{STANDARD_STREAM, display_name};
use crate::parallel::Job;
use crate::{Error, Result};

/// Whole, aligned blocks of this size let Linux cache a file in huge pages.
const WRITE_BYTES: usize = 2 << 20;

/// Fails now if `output` could not be written later, or would replace one of `inputs`.
pub fn check_output(output: &Path, inputs: &[impl AsRef<Path>]) -> Result<()> {
    let written = identity(output, Handle::stdout);
    let is_written = |input: &Path| written.is_some() && identity(input, Handle::stdin) == written;
    if inputs.iter().map(AsRef::as_ref).any(is_written) {
        let problem = "this is also an input, which would be lost; choose another output file";
        return Err(Error::file(&name_of(output), problem));
    }
    if output == STANDARD_STREAM || is_device(output) {
        return Ok(());
    }
    Output::create(output, &Job::single()).map(drop)
}

/// Fails if two outputs are one file, whether or not that exists yet.
pub fn check_apart(first: &Path, second: &Path) -> Result<()> {
    let [one, other] = [first, second].map(|path| identity(path, Handle::stdout));
    let same_place = !is_device(first) && target(first).ok() == target(second).ok();
    if same_place || one.is_some() && one == other {
        return Err(Error::file(
            &name_of(second),
            "this is named for both outputs; choose two files",
        ));
    }
    Ok(())
}

/// What tells a regular file from all others, under any name or as a standard `stream`.
fn identity(path: &Path, stream: fn() -> io::Result<Handle>) -> Option<Handle> {
    // A handle opens the file, which must not happen to a named pipe.
    let handle = match path {
        _ if path == STANDARD_STREAM => stream(),
        _ if path.is_file() => Handle::from_path(path),
        _ => return None,
    };
    handle.ok().filter(|it| it.as_file().metadata().is_ok_and(|metadata| metadata.is_file()))
}

fn name_of(output: &Path) -> String {
    if output == STANDARD_STREAM { "standard output".into() } else { display_name(output) }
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
        let name = name_of(path);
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
        self.flush()?;
        let written = self.writer.write_all(bytes).and_then(|()| self.writer.flush());
        written.map_err(|source| Error::io(&self.name, source))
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
