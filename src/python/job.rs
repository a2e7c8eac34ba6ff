//! Runs long calls without the GIL, with Ctrl-C and a progress bar.

use std::num::NonZero;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use pyo3::prelude::*;

use super::convert::{Paths, Threads};
use crate::io::{Cut, Decoding, Input};
use crate::memory::{Memory, Size};
use crate::parallel::{Job, Progress};
use crate::{Error, Result, io};

static GRAIN: AtomicUsize = AtomicUsize::new(0);

/// For tests: cap the size of every chunk and batch at `grain`, or lift the cap with 0.
#[pyfunction]
pub fn set_grain(grain: usize) {
    GRAIN.store(grain, Relaxed);
}

/// Raise now if `output` cannot be written, or is one of `inputs` or the `other` output.
#[pyfunction]
#[pyo3(signature = (output, inputs, other = None))]
pub fn check_output(output: PathBuf, inputs: Paths, other: Option<PathBuf>) -> PyResult<()> {
    io::check_output(&output, &inputs.0)?;
    Ok(other.map_or(Ok(()), |other| io::check_apart(&other, &output))?)
}

/// Write `content` to a file, replacing an earlier one only once the new one is whole.
#[pyfunction]
pub fn write_file(py: Python<'_>, path: PathBuf, content: &[u8]) -> PyResult<()> {
    Call::default().run(py, |job| {
        let mut output = io::Output::create(&path, job)?;
        output.write(content)?;
        output.finish()
    })
}

/// Call `visit` with the lines of a text file, as many at a time as are ready.
#[pyfunction]
#[pyo3(signature = (path, visit, *, encoding, errors))]
pub fn for_each_batch(
    py: Python<'_>,
    path: PathBuf,
    visit: Py<PyAny>,
    encoding: &str,
    errors: &str,
) -> PyResult<()> {
    let (decoding, call) = (Decoding::new(encoding, errors)?, Call::default());
    call.run(py, |job| {
        Input::open(&path, decoding, job)?.expect_text()?.chunks(Cut::Line, 1).try_for_each(
            |chunk| {
                let text = chunk?.text;
                call.attach(|py| {
                    visit.call1(py, (text.split_terminator('\n').collect::<Vec<_>>(),)).map(drop)
                })
            },
        )
    })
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
        Python::attach(code).map_err(|error| self.raise(error))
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
