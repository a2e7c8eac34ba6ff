//! Counts n-grams of every order with one sort.
//!
//! Each position of the text is scattered to the bucket of its first id, as a key that holds the
//! ids after it. Sorting a bucket lines up equal n-grams of all orders at once, and
//! [`scan`](super::scan) reads the trie off the sorted keys.

use super::gather::Gathering;
use super::key::{Layout, with_limbs};
use super::{Ids, Level, Run, Source, Stream};
use crate::io::{Columns, Packed};
use crate::parallel::Job;
use crate::{Error, Result};

/// The longest n-grams that can be counted.
pub const MAX_ORDER: usize = 32;

/// What to count and what to keep.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Counting {
    prune: Vec<u64>,
}

impl Counting {
    /// Orders 1 to `order`, without the n-grams seen at most `prune[n - 1]` times.
    ///
    /// The last threshold repeats.
    pub fn new(order: usize, prune: &[u64]) -> Result<Self> {
        if !(1..=MAX_ORDER).contains(&order) {
            return Err(Error::Argument(format!(
                "order must be from 1 to {MAX_ORDER}, not {order}"
            )));
        }
        let last = std::iter::repeat(prune.last().unwrap_or(&0));
        let prune: Vec<u64> = prune.iter().chain(last).take(order).copied().collect();
        if !prune.is_sorted() {
            return Err(Error::Argument(format!(
                "prune must not fall as the order rises, as {prune:?} does: \
                 an n-gram needs its context"
            )));
        }
        Ok(Self { prune })
    }

    /// The length of the longest n-grams.
    pub fn order(&self) -> usize {
        self.prune.len()
    }

    /// The threshold of each order.
    pub fn prune(&self) -> &[u64] {
        &self.prune
    }

    /// The same orders, with nothing dropped.
    #[must_use]
    pub fn unpruned(&self) -> Self {
        Self { prune: vec![0; self.order()] }
    }

    /// Counts a text. The first level keeps every id, whatever its count.
    pub fn count(&self, stream: Stream, job: &Job<'_>) -> Result<Vec<Level>> {
        let (ids, runs) = (stream.ids, self.scatter(&stream, stream.ids, job)?);
        drop(stream);
        self.count_runs(runs, ids, Stream::WEIGHTED, job)
    }

    /// Counts what [`scatter`](Self::scatter) made of a source that was `weighted` or not.
    pub fn count_runs(
        &self,
        runs: Vec<Run>,
        ids: Ids,
        weighted: bool,
        job: &Job<'_>,
    ) -> Result<Vec<Level>> {
        let mut tally = self.tally(ids, job)?;
        self.gather(&runs, ids, weighted, &mut tally.columns, job)?;
        drop(runs);
        tally.finish(job)
    }

    /// The first step of counting: the keys of `source`, by bucket.
    pub fn scatter<S: Source>(&self, source: &S, ids: Ids, job: &Job<'_>) -> Result<Vec<Run>> {
        job.stage("sorting", 2 * source.places() as u64);
        Run::scatter(source, ids.len, Layout::new(self.order() - 1, ids.len, S::WEIGHTED), job)
    }

    /// The second step: appends the n-grams of all the buckets of `runs` to `columns`.
    pub fn gather(
        &self,
        runs: &[Run],
        ids: Ids,
        weighted: bool,
        columns: &mut Columns,
        job: &Job<'_>,
    ) -> Result<()> {
        let (layout, prune) = (Layout::new(self.order() - 1, ids.len, weighted), &self.prune);
        let buckets = runs.first().map_or(0, |run| run.starts.len().saturating_sub(1));
        with_limbs!(layout, LIMBS => {
            Gathering::<LIMBS> { runs, layout, prune, job }.count(buckets, columns)
        })
    }

    /// Empty arrays for some buckets: for each level its ids, counts, and the ends of followers.
    pub fn columns(&self, job: &Job<'_>) -> Columns {
        let level = |n| [None, None, (n < self.order()).then_some(3 * n)];
        Columns::new(&(1..=self.order()).flat_map(level).collect::<Vec<_>>(), job)
    }

    /// Empty arrays for all buckets.
    pub fn tally(&self, ids: Ids, job: &Job<'_>) -> Result<Tally> {
        let (mut columns, [none, zero]) =
            (self.columns(job), [0, 1].map(|len| Packed::of(std::iter::repeat_n(0, len))));
        let starts = (1..self.order()).flat_map(|_| [none.clone(), none.clone(), zero.clone()]);
        columns.append(&starts.collect::<Vec<_>>(), job)?;
        Ok(Tally { columns, ids })
    }
}

/// The levels of a trie, growing bucket by bucket.
pub struct Tally {
    /// The arrays, as [`Counting::columns`] describes them.
    pub columns: Columns,
    ids: Ids,
}

impl Tally {
    /// The levels, once every bucket has been appended.
    pub fn finish(self, job: &Job<'_>) -> Result<Vec<Level>> {
        let level = |[ids, counts, children]: [Packed; 3]| Level {
            ids,
            counts: counts.into(),
            children,
            ..Level::default()
        };
        let columns = self.columns.finish(job)?;
        let mut levels: Vec<Level> = columns.as_chunks().0.iter().cloned().map(level).collect();
        // No n-gram begins with the end of a sentence, but there is one for every start.
        let (Ids { len, bos, eos }, counts) = (self.ids, &levels[0].counts);
        let count = |id| counts.get(if id == eos as usize { bos as usize } else { id });
        levels[0].counts = Packed::of((0..len).map(count)).into();
        Ok(levels)
    }
}
