//! Opens, reads and writes pipes and terminals so that Ctrl-C ends the wait.
//!
//! The standard library repeats a system call that a signal interrupts, before anyone can look.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use crate::parallel::Job;

/// Repeats `call` for as long as signals interrupt it and the job goes on.
fn patiently<T>(job: &Job<'_>, mut call: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    loop {
        match call() {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {
                job.check_now().map_err(io::Error::other)?;
            }
            result => return result,
        }
    }
}

/// Which way the bytes of a file go.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
}

/// Opens a file that exists. A named pipe waits for its other end.
pub fn open_waiting(path: &Path, access: Access, job: &Job<'_>) -> io::Result<File> {
    let writes = access == Access::Write;
    #[cfg(unix)]
    let open = || {
        use rustix::fs::{Mode, OFlags};
        let flags = OFlags::CLOEXEC | if writes { OFlags::WRONLY } else { OFlags::RDONLY };
        Ok(rustix::fs::open(path, flags, Mode::empty())?.into())
    };
    #[cfg(not(unix))]
    let open = || File::options().read(!writes).write(writes).open(path);
    patiently(job, open)
}

/// Standard output, without the buffer whose flushing would not stop.
#[cfg_attr(not(unix), expect(clippy::unnecessary_wraps, reason = "it can fail on Unix"))]
pub fn stdout() -> io::Result<impl Write> {
    #[cfg(unix)]
    return std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned().map(File::from);
    #[cfg(not(unix))]
    Ok(io::stdout())
}

/// Writes all of `bytes`, and flushes them.
pub fn write_waiting(writer: &mut dyn Write, mut bytes: &[u8], job: &Job<'_>) -> io::Result<()> {
    while !bytes.is_empty() {
        match patiently(job, || writer.write(bytes))? {
            0 => return Err(io::ErrorKind::WriteZero.into()),
            written => bytes = &bytes[written..],
        }
        // A signal also shows as a write that ends early.
        if !bytes.is_empty() {
            job.check_now().map_err(io::Error::other)?;
        }
    }
    writer.flush()
}

/// Reports the bytes read to the job, and lets it stop a read that `blocks`.
pub struct Watched<'a, R> {
    pub source: R,
    pub blocks: bool,
    pub job: &'a Job<'a>,
}

impl<R: Read> Read for Watched<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.blocks {
            self.job.check_now().map_err(io::Error::other)?;
        }
        patiently(self.job, || self.source.read(buffer)).inspect(|&it| self.job.advance(it as u64))
    }
}
