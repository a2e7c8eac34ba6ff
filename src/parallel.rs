//! Threads, progress and cancellation for long jobs.
//!
//! Threads are scoped to one call, so nothing survives to be broken by `fork`. Input is pulled
//! and results are delivered on the calling thread, in order: output never depends on the
//! number of threads, and a Python iterator runs on the thread that made it.

use std::collections::BTreeMap;
use std::num::NonZero;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use once_cell::race::OnceNonZeroUsize;

use crate::memory::Memory;
use crate::{Error, Result};

/// The most threads that a job accepts.
pub const MAX_THREADS: usize = 1024;
const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// How far a job has come.
#[derive(Clone, Copy, Debug, Default)]
pub struct Progress {
    /// What the job is doing.
    pub stage: &'static str,
    /// Units of work done in this stage.
    pub done: u64,
    /// Units of work in this stage; 0 if unknown.
    pub total: u64,
}

/// Sees a job's progress now and then, on the calling thread. Returns whether to go on.
pub type Watcher<'a> = &'a (dyn Fn(Progress) -> bool + Sync);

/// The resources of one long call.
pub struct Job<'a> {
    threads: usize,
    grain: Option<usize>,
    memory: Option<Arc<Memory>>,
    watcher: Watcher<'a>,
    owner: ThreadId,
    stopped: AtomicBool,
    progress: Mutex<Progress>,
    last_poll: Mutex<Instant>,
}

impl<'a> Job<'a> {
    /// A job on `threads` threads, or on all cores.
    pub fn new(threads: Option<NonZero<usize>>, watcher: Watcher<'a>) -> Self {
        // Asking takes tens of microseconds, since it reads the container's limits.
        static CORES: OnceNonZeroUsize = OnceNonZeroUsize::new();
        let cores = || {
            CORES.get_or_init(|| thread::available_parallelism().unwrap_or(NonZero::<usize>::MIN))
        };
        Self {
            threads: threads.unwrap_or_else(cores).get(),
            grain: None,
            memory: None,
            watcher,
            owner: thread::current().id(),
            stopped: AtomicBool::new(false),
            progress: Mutex::default(),
            last_poll: Mutex::new(Instant::now()),
        }
    }

    /// A job on the current thread alone, which nothing stops.
    pub fn single() -> Self {
        Self::new(NonZero::new(1), &|_| true)
    }

    /// Overrides every chunk and batch size, so that small inputs cross every boundary.
    #[must_use]
    pub fn with_grain(self, grain: Option<NonZero<usize>>) -> Self {
        Self { grain: grain.map(usize::from), ..self }
    }

    /// Keeps the job within `memory`, on fewer threads if need be.
    #[must_use]
    pub fn within(self, memory: Arc<Memory>) -> Self {
        Self { threads: self.threads.min(memory.threads()), memory: Some(memory), ..self }
    }

    /// The job's memory limit, if it has one.
    pub fn memory(&self) -> Option<&Arc<Memory>> {
        self.memory.as_ref()
    }

    /// The most bytes that finished arrays may hold in memory.
    pub fn shelf(&self) -> usize {
        match &self.memory {
            Some(memory) if memory.is_chosen() => self.grain(memory.shelf()),
            Some(memory) => memory.shelf(),
            None => usize::MAX,
        }
    }

    /// How many of `len` items to take at a time, if each needs `bytes` of the workspace.
    pub fn at_a_time(&self, len: usize, bytes: usize) -> usize {
        let workspace = self.memory.as_ref().map_or(usize::MAX, |memory| memory.workspace());
        self.grain(len).max(len / 16).min(workspace / bytes).max(1)
    }

    /// Gives back the memory that the work so far has left resident.
    pub fn release(&self) {
        self.memory.as_ref().inspect(|memory| memory.release());
    }

    /// How many threads the job may use.
    pub fn threads(&self) -> usize {
        self.threads
    }

    /// The size of one piece of work, given the size that is fastest.
    pub fn grain(&self, usual: usize) -> usize {
        self.grain.map_or(usual, |grain| grain.min(usual))
    }

    /// Begins a stage of `total` units of work.
    pub fn stage(&self, stage: &'static str, total: u64) {
        self.release();
        *self.progress.lock().unwrap() = Progress { stage, done: 0, total };
    }

    /// Records `units` of work as done.
    pub fn advance(&self, units: u64) {
        self.progress.lock().unwrap().done += units;
    }

    /// Fails if the job should stop. Cheap enough to call every few microseconds.
    pub fn check(&self) -> Result<()> {
        self.poll(POLL_INTERVAL)
    }

    /// Like [`check`](Self::check), but always asks the watcher: for use before blocking.
    pub fn check_now(&self) -> Result<()> {
        self.poll(Duration::ZERO)
    }

    fn poll(&self, interval: Duration) -> Result<()> {
        self.memory.as_ref().inspect(|memory| memory.watch());
        if thread::current().id() == self.owner && !self.stopped.load(Relaxed) {
            let mut last_poll = self.last_poll.lock().unwrap();
            if last_poll.elapsed() >= interval {
                let progress = *self.progress.lock().unwrap();
                self.stopped.fetch_or(!(self.watcher)(progress), Relaxed);
                *last_poll = Instant::now();
            }
        }
        if self.stopped.load(Relaxed) { Err(Error::Interrupted) } else { Ok(()) }
    }

    /// Runs `work` on every task and hands the results to `sink` in the order of the tasks.
    ///
    /// Each thread has a state made by `init` from the thread's number; the states are
    /// returned in that order. Only a few tasks a thread are in flight, so memory is bounded.
    pub fn pipeline<T: Send, S: Send, R: Send>(
        &self,
        tasks: impl IntoIterator<Item = Result<T>>,
        init: impl Fn(usize) -> S + Sync,
        work: impl Fn(&mut S, T) -> Result<R> + Sync,
        mut sink: impl FnMut(R) -> Result<()>,
    ) -> Result<Vec<S>> {
        let mut tasks = tasks.into_iter().fuse();
        let first = tasks.next().transpose()?;
        let second = (self.threads > 1).then(|| tasks.next()).flatten();
        let alone = second.is_none();
        let mut tasks = first.map(Ok).into_iter().chain(second).chain(tasks);
        if alone {
            let mut state = init(0);
            tasks
                .try_for_each(|task| self.check().and_then(|()| sink(work(&mut state, task?)?)))?;
            return Ok(vec![state]);
        }
        let (enqueue, queue) = crossbeam_channel::unbounded::<(usize, T)>();
        let (report, reports) = crossbeam_channel::unbounded();
        let help = |number| {
            let mut state = init(number);
            for (index, task) in &queue {
                let work = || self.check().and_then(|()| work(&mut state, task));
                let outcome = catch_unwind(AssertUnwindSafe(work));
                report.send((index, outcome)).expect("the receiver outlives the helpers");
            }
            state
        };
        thread::scope(|scope| {
            let (mut state, mut helpers) = (init(0), Vec::new());
            let (mut issued, mut delivered, mut ready) = (0, 0, BTreeMap::new());
            let mut lead = || loop {
                self.check()?;
                while queue.len() <= 8 * (self.threads - 1) && issued - delivered < 8 * self.threads
                {
                    let Some(task) = tasks.next() else { break };
                    enqueue.send((issued, task?)).expect("the queue outlives the job");
                    issued += 1;
                    // Helpers start only once there is more work than this thread is about to do.
                    let (help, number) = (&help, helpers.len() + 1);
                    if queue.len() > 1 && number < self.threads {
                        helpers.extend(
                            thread::Builder::new().spawn_scoped(scope, move || help(number)),
                        );
                    }
                }
                if delivered == issued {
                    return Ok(());
                }
                if let Ok((index, task)) = queue.try_recv() {
                    ready.insert(index, Ok(work(&mut state, task)));
                } else {
                    ready.extend(reports.recv_timeout(POLL_INTERVAL));
                }
                ready.extend(reports.try_iter());
                while let Some(outcome) = ready.remove(&delivered) {
                    sink(outcome.unwrap_or_else(|panic| resume_unwind(panic))?)?;
                    delivered += 1;
                }
            };
            let outcome = lead();
            queue.try_iter().for_each(drop);
            drop(enqueue);
            let helpers =
                helpers.into_iter().map(|helper| helper.join().expect("panics are caught"));
            outcome.map(|()| std::iter::once(state).chain(helpers).collect())
        })
    }

    /// Runs `work` on every item and returns the results in order.
    pub fn map<T: Send, R: Send>(
        &self,
        items: impl IntoIterator<Item = T>,
        work: impl Fn(T) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        self.try_map(items.into_iter().map(Ok), work)
    }

    /// Like [`map`](Self::map), for items whose making can fail.
    fn try_map<T: Send, R: Send>(
        &self,
        items: impl IntoIterator<Item = Result<T>>,
        work: impl Fn(T) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let mut results = Vec::new();
        let keep = |result| {
            results.push(result);
            Ok(())
        };
        self.pipeline(items, |_| (), |(), item| work(item), keep)?;
        Ok(results)
    }

    /// Runs one task of this job as a job of its own, on the current thread alone.
    pub fn nested<R>(&self, work: impl FnOnce(&Job<'_>) -> R) -> R {
        let watcher = |_| self.check().is_ok();
        work(&Job { grain: self.grain, ..Job::new(NonZero::new(1), &watcher) })
    }

    /// Splits `0..len` into pieces of work of about `usual` items.
    pub fn ranges(&self, len: usize, usual: usize) -> impl Iterator<Item = Range<usize>> + use<> {
        let step = self.grain(usual);
        (0..len).step_by(step).map(move |start| start..len.min(start + step))
    }
}
