//! Runs long calls without the GIL, with Ctrl-C and a progress bar.

use std::num::NonZero;
use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use pyo3::prelude::*;
use pyo3::types::PyIterator;

use super::convert::{Paths, Threads, owned};
use crate::io::{Cut, Decoding, Input};
use crate::parallel::{Job, Progress};
use crate::{Error, Result, io};

static GRAIN: AtomicUsize = AtomicUsize::new(0);

/// For tests: cap the size of every chunk and batch at `grain`, or lift the cap with 0.
#[pyfunction]
pub fn set_grain(grain: usize) {
    GRAIN.store(grain, Relaxed);
}

/// Raise now if `output` cannot be written, or is one of `inputs`.
#[pyfunction]
pub fn check_output(output: PathBuf, inputs: Paths) -> PyResult<()> {
    Ok(io::check_output(&output, &inputs.0)?)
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
    /// The Python exception that stopped the job.
    raised: Mutex<Option<PyErr>>,
}

impl Call {
    pub fn new(threads: Option<Threads>, progress: bool) -> Self {
        Self { threads, progress, ..Self::default() }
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
            work(&job.with_grain(NonZero::new(GRAIN.load(Relaxed))))
        });
        self.raised.lock().unwrap().take().map_or_else(|| Ok(outcome?), Err)
    }

    /// Runs Python code from inside the job, keeping any exception for `run` to raise.
    pub fn attach<T>(&self, code: impl for<'py> FnOnce(Python<'py>) -> PyResult<T>) -> Result<T> {
        Python::attach(code).map_err(|raised| {
            self.raised.lock().unwrap().get_or_insert(raised);
            Error::Interrupted
        })
    }

    /// The strings of a Python iterator, many at a time because taking them needs the GIL.
    pub fn batches(&self, iterator: &Py<PyIterator>) -> impl Iterator<Item = Result<Vec<String>>> {
        let next = |py: Python<'_>| {
            let (mut batch, mut bytes, mut iterator) = (Vec::new(), 0, iterator.bind(py).clone());
            while bytes < 1 << 16 {
                let Some(text) = iterator.next().map(owned).transpose()? else { break };
                bytes += size_of::<String>() + text.len();
                batch.push(text);
            }
            Ok((!batch.is_empty()).then_some(batch))
        };
        std::iter::from_fn(move || self.attach(next).transpose())
    }

    /// The same strings, one by one.
    pub fn strings(&self, iterator: &Py<PyIterator>) -> impl Iterator<Item = Result<String>> {
        self.batches(iterator).flat_map(|batch| match batch {
            Ok(batch) => batch.into_iter().map(Ok).collect(),
            Err(error) => vec![Err(error)],
        })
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
