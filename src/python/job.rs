//! Runs long calls without the GIL, with Ctrl-C and a progress bar.

use std::num::NonZero;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use pyo3::prelude::*;

use super::convert::Threads;
use crate::memory::{Memory, Size};
use crate::parallel::{Job, Progress};
use crate::{Error, Result, io};

static GRAIN: AtomicUsize = AtomicUsize::new(0);

/// For tests: cap the size of every chunk and batch at `grain`, or lift the cap with 0.
#[pyfunction]
pub fn set_grain(grain: usize) {
    GRAIN.store(grain, Relaxed);
}

/// One long call.
#[derive(Default)]
pub struct Call {
    threads: Option<Threads>,
    progress: bool,
    memory: Option<Arc<Memory>>,
    /// The Python exception that stopped the job.
    raised: Mutex<Option<PyErr>>,
}

impl Call {
    pub fn new(threads: Option<Threads>, progress: bool) -> Self {
        Self { threads, progress, ..Self::default() }
    }

    /// A call on one thread, for when something else shares out the cores.
    pub fn single() -> Self {
        Self::new(Some(Threads(NonZero::<usize>::MIN)), false)
    }

    /// The same call under a new memory limit: `limit`, or what is available.
    pub fn limited(self, limit: Option<Size>, folder: Option<PathBuf>) -> PyResult<Self> {
        folder.as_deref().map(io::check_temporary_folder).transpose()?;
        let threads = Job::new(self.threads.map(|threads| threads.0), &|_| true).threads();
        Ok(self.within(Some(Arc::new(Memory::new(limit, folder, threads)))))
    }

    /// The same call under the limit of an earlier one.
    pub fn within(self, memory: Option<Arc<Memory>>) -> Self {
        Self { memory, ..self }
    }

    /// The call's memory limit.
    pub fn memory(&self) -> Option<Arc<Memory>> {
        self.memory.clone()
    }

    /// Runs `work` without the GIL.
    pub fn run<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&Job<'_>) -> Result<T> + Send,
    ) -> PyResult<T> {
        let outcome = py.detach(|| {
            let bar = self
                .progress
                .then(|| ProgressBar::no_length().with_finish(ProgressFinish::AndClear));
            let watcher = |progress| {
                if let Some(bar) = &bar {
                    draw(bar, progress);
                }
                #[expect(
                    clippy::redundant_closure_for_method_calls,
                    reason = "it must suit any lifetime"
                )]
                self.attach(|py| py.check_signals()).is_ok()
            };
            let job = Job::new(self.threads.map(|threads| threads.0), &watcher);
            let job = self.memory().into_iter().fold(job, Job::within);
            work(&job.with_grain(NonZero::new(GRAIN.load(Relaxed))))
        });
        self.raised.lock().unwrap().take().map_or_else(|| Ok(outcome?), Err)
    }

    /// Runs Python code from inside the job, keeping any exception for `run` to raise.
    pub fn attach<T>(&self, code: impl for<'py> FnOnce(Python<'py>) -> PyResult<T>) -> Result<T> {
        // A daemon thread may outlive the interpreter.
        Python::try_attach(code).ok_or(Error::Interrupted)?.map_err(|error| self.raise(error))
    }

    /// Keeps `error` for `run` to raise, and returns the error that ends the job.
    pub fn raise(&self, error: PyErr) -> Error {
        self.raised.lock().unwrap().get_or_insert(error);
        Error::Interrupted
    }
}

fn draw(bar: &ProgressBar, Progress { stage, done, total }: Progress) {
    if bar.is_hidden() {
        return;
    }
    if bar.message() != stage {
        let shape = if total > 0 { "{wide_bar} {percent:>3}%" } else { "{spinner} {bytes}" };
        let template = format!("{{msg:10}} {shape} {{elapsed}}");
        bar.set_style(ProgressStyle::with_template(&template).expect("the template is valid"));
        bar.set_length(total);
        bar.set_message(stage);
    }
    bar.set_position(done);
}
