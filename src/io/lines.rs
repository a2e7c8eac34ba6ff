//! Answers a file line by line, on all threads and in order.

use std::path::Path;
use std::time::Duration;

use super::{Cut, Decoding, Input};
use crate::Result;
use crate::parallel::Job;

/// A chunk this large shows that the writer of a pipe is ahead of us, and worth a short wait.
const BUSY: (usize, Duration) = (32 << 10, Duration::from_millis(5));

/// Passes runs of whole lines to `work`, and its results in order to `sink`.
pub fn map_lines<R: Send>(
    path: &Path,
    decoding: Decoding,
    job: &Job<'_>,
    work: impl Fn(&str) -> Result<R> + Sync,
    sink: impl FnMut(R) -> Result<()>,
) -> Result<()> {
    let input = Input::open(path, decoding, job)?.expect_text()?;
    let (supply, chunks) = (input.supply, input.chunks(Cut::Line, 1));
    supply.map(chunks.map(|chunk| Ok(chunk?.text)), job, |text| work(&text), sink)
}

/// Whether reading may have to wait.
#[derive(Clone, Copy, Debug)]
pub enum Supply {
    /// Never: it is a file.
    File,
    /// It may: it is a pipe or a terminal, with this descriptor where that is known.
    Pipe(Option<i32>),
}

impl Supply {
    /// The supply of an open pipe or terminal.
    #[cfg(unix)]
    pub(super) fn of(pipe: &impl std::os::fd::AsRawFd) -> Self {
        Self::Pipe(Some(pipe.as_raw_fd()))
    }

    /// The supply of an open pipe or terminal.
    #[cfg(not(unix))]
    pub(super) fn of<T>(_: &T) -> Self {
        Self::Pipe(None)
    }

    fn is_ready(self, patience: Duration) -> bool {
        match self {
            Self::File => true,
            #[cfg(unix)]
            Self::Pipe(Some(fd)) => {
                let mut request = libc::pollfd { fd, events: libc::POLLIN, revents: 0 };
                // SAFETY: there is one request, and it outlives the call.
                unsafe { libc::poll(&raw mut request, 1, patience.as_millis() as i32) > 0 }
            }
            Self::Pipe(_) => !patience.is_zero(),
        }
    }

    /// Passes `chunks` to `work`, and its results in order to `sink`.
    ///
    /// What has come through a pipe is answered before any more is waited for, so another program
    /// can hold a conversation with us.
    pub fn map<T: AsRef<[u8]> + Send, R: Send>(
        self,
        mut chunks: impl Iterator<Item = Result<T>>,
        job: &Job<'_>,
        work: impl Fn(T) -> Result<R> + Sync,
        mut sink: impl FnMut(R) -> Result<()>,
    ) -> Result<()> {
        while let Some(first) = chunks.next().transpose()? {
            let mut size = first.as_ref().len();
            let ready = std::iter::from_fn(|| {
                let patience = if size >= BUSY.0 { BUSY.1 } else { Duration::ZERO };
                let chunk = self.is_ready(patience).then(|| chunks.next())??;
                Some(chunk.inspect(|chunk| size = chunk.as_ref().len()))
            });
            let burst = std::iter::once(Ok(first)).chain(ready);
            job.pipeline(burst, |_| (), |(), chunk| work(chunk), &mut sink)?;
        }
        Ok(())
    }
}
