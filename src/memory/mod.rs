//! Keeps a job within a memory limit.
//!
//! What is left of the limit after the interpreter, the threads and the vocabulary is the *room*.
//! Finished arrays may hold half of it, and go to temporary files beyond that. A stage may use
//! three eighths as its *workspace*. The files are read through mappings, whose pages are given
//! back whenever the process comes near its limit.

mod size;
mod system;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use memmap2::Mmap;
pub use size::Size;

use crate::{Error, Result};

const MIB: usize = 1 << 20;
/// The interpreter and this library.
const PROGRAM: usize = 16 * MIB;
/// One thread's caches, and its pieces of work in flight.
const THREAD: usize = 16 * MIB;
/// A job gets one thread for each time that its limit holds this.
const LIMIT_A_THREAD: usize = 6 * THREAD;
const LEAST_ROOM: usize = 16 * MIB;
const WATCH_INTERVAL: Duration = Duration::from_millis(1);

/// A memory limit, and what has been taken of it.
#[derive(Debug)]
pub struct Memory {
    limit: usize,
    /// Whether the user set the limit.
    chosen: bool,
    folder: PathBuf,
    threads: usize,
    vocabulary: AtomicUsize,
    held: AtomicUsize,
    spilled: AtomicBool,
    resident_at_start: usize,
    mappings: Mutex<(Vec<Weak<Mmap>>, Instant)>,
}

impl Memory {
    /// A `limit` for up to `threads` threads, with temporary files in `folder`.
    ///
    /// The limit is by default four fifths of the memory that is available now.
    pub fn new(limit: Option<Size>, folder: Option<PathBuf>, threads: usize) -> Self {
        // Even on a machine that is nearly full, a small job is worth trying.
        let usual = || (system::available() / 5 * 4).max(PROGRAM + THREAD + 2 * LEAST_ROOM);
        let (chosen, limit) = (limit.is_some(), limit.map_or_else(usual, |size| size.0));
        Self {
            limit,
            chosen,
            folder: folder.unwrap_or_else(system::temporary_folder),
            threads: threads.min(limit / LIMIT_A_THREAD).max(1),
            vocabulary: AtomicUsize::new(0),
            held: AtomicUsize::new(0),
            spilled: AtomicBool::new(false),
            resident_at_start: system::resident(),
            mappings: Mutex::new((Vec::new(), Instant::now())),
        }
    }

    /// How many threads fit.
    pub fn threads(&self) -> usize {
        self.threads
    }

    /// Whether the user set the limit.
    pub fn is_chosen(&self) -> bool {
        self.chosen
    }

    /// Where temporary files go.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    fn room(&self) -> usize {
        self.limit.saturating_sub(PROGRAM + self.threads * THREAD + self.vocabulary.load(Relaxed))
    }

    /// Sets `bytes` aside for the vocabulary, and returns whether enough is left.
    pub fn reserve(&self, bytes: usize) -> bool {
        self.vocabulary.store(bytes, Relaxed);
        self.room() >= LEAST_ROOM
    }

    /// Sets `bytes` aside for the vocabulary, or fails.
    pub fn demand(&self, bytes: usize) -> Result<()> {
        if self.reserve(bytes) { Ok(()) } else { Err(self.refusal(bytes)) }
    }

    /// The error for a vocabulary of `bytes`, which [`reserve`](Self::reserve) has refused.
    pub fn refusal(&self, bytes: usize) -> Error {
        // A higher limit lets more threads run, and they may take a sixth of it.
        let needed = Size((PROGRAM + THREAD + LEAST_ROOM + bytes) / 5 * 6);
        Error::Argument(if self.chosen {
            let limit = Size(self.limit);
            format!("{limit} of memory is too little for this vocabulary; use --memory {needed}")
        } else {
            format!(
                "this vocabulary needs {needed} of memory, which is more than is available; \
                 free some, or insist with --memory {needed}"
            )
        })
    }

    /// The most that finished arrays may hold.
    pub fn shelf(&self) -> usize {
        self.room().max(LEAST_ROOM) / 2
    }

    /// The most that one stage may use at a time, over all its threads.
    pub fn workspace(&self) -> usize {
        self.room().max(LEAST_ROOM) / 8 * 3
    }

    /// Whether any array has gone to a temporary file.
    pub fn has_spilled(&self) -> bool {
        self.spilled.load(Relaxed)
    }

    /// Puts the pages of `mapping` under this limit.
    pub fn adopt(&self, mapping: &Arc<Mmap>) {
        let mappings = &mut self.mappings.lock().unwrap().0;
        mappings.retain(|mapping| mapping.strong_count() > 0);
        mappings.push(Arc::downgrade(mapping));
    }

    /// Gives back all mapped pages and freed blocks, if anything has spilled.
    pub fn release(&self) {
        if self.has_spilled() {
            system::release(&self.mappings.lock().unwrap().0);
            system::trim();
        }
    }

    /// Gives back all mapped pages if the limit is near. Cheap enough to call all the time.
    pub fn watch(&self) {
        let Ok(mut guard) = self.mappings.try_lock() else { return };
        let (mappings, last) = &mut *guard;
        if !mappings.is_empty() && last.elapsed() >= WATCH_INTERVAL {
            let used = system::resident().saturating_sub(self.resident_at_start) + PROGRAM;
            if used > self.limit - self.limit / 16 {
                system::release(mappings);
            }
            *last = Instant::now();
        }
    }
}

/// The part of the shelf that one array holds.
#[derive(Debug)]
pub struct Lease {
    memory: Arc<Memory>,
    bytes: usize,
}

impl Lease {
    /// A lease on nothing yet.
    pub fn new(memory: &Arc<Memory>) -> Self {
        Self { memory: memory.clone(), bytes: 0 }
    }

    /// The limit that it is under.
    pub fn memory(&self) -> &Memory {
        &self.memory
    }

    /// Changes the lease to `bytes`. If all leases together then exceed `shelf`, this one ends
    /// instead, and its array must spill.
    pub fn resize(&mut self, bytes: usize, shelf: usize) -> bool {
        let change = bytes.wrapping_sub(std::mem::replace(&mut self.bytes, bytes));
        if self.memory.held.fetch_add(change, Relaxed).wrapping_add(change) <= shelf {
            return true;
        }
        self.memory.held.fetch_sub(std::mem::take(&mut self.bytes), Relaxed);
        self.memory.spilled.store(true, Relaxed);
        false
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.memory.held.fetch_sub(self.bytes, Relaxed);
    }
}
