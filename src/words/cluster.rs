//! Training, cut into steps that different machines can take. Scheduling them is the caller's job.
//!
//! Each share of the text is counted by itself. Once the vocabulary of all is known, each share's
//! counts are split by ranges of first words, and each range is added up from all shares. The
//! ranges in a row are the counts of the whole text.

use std::path::PathBuf;

use super::corpus::{self, Review};
use super::{Merging, Model, Rare, Settings, Smoothing, Texts, lexicon};
use crate::Result;
use crate::io::{Decoding, Packed, Span, display_name};
use crate::ngram::{Leaves, Run, Source};
use crate::parallel::Job;

/// A training job, as every machine knows it.
#[derive(Clone, Debug)]
pub struct Plan {
    /// The model to be made.
    pub settings: Settings,
    /// How the files are read.
    pub decoding: Decoding,
}

impl Plan {
    /// Groups the text into shares of about `size` bytes. Also returns notes on the files.
    pub fn shares(
        &self,
        paths: &[PathBuf],
        size: u64,
        job: &Job<'_>,
    ) -> Result<(Vec<Vec<Span>>, Vec<String>)> {
        let (mut shares, mut filled, mut notes) = (Vec::<Vec<Span>>::new(), u64::MAX, Vec::new());
        for path in paths {
            let paragraphs = self.settings.tokenizer.paragraphs;
            for (span, bytes) in Span::cut(path, size.max(1), paragraphs, self.decoding, job)? {
                if filled.saturating_add(bytes) > size {
                    shares.push(Vec::new());
                    filled = 0;
                }
                shares.last_mut().expect("one was just added").push(span);
                filled += bytes;
                notes.extend((bytes > 4 * size.max(64 << 20)).then(|| {
                    format!(
                        "{}: this cannot be cut, so one worker counts it all; \
                         unpack it, or split it into smaller files",
                        display_name(path)
                    )
                }));
            }
        }
        Ok((shares, notes))
    }

    /// The unpruned counts of a share, unless it has no words.
    pub fn count(&self, share: &[Span], job: &Job<'_>) -> Result<(Option<Model>, Review)> {
        let Settings { tokenizer, ref counting, .. } = self.settings;
        let (counting, smoothing, rare) =
            (counting.unpruned(), Smoothing::Backoff, Rare::default());
        let (vocab, stream, review) =
            corpus::encode(Texts::Files(share, self.decoding), tokenizer, rare, job)?;
        if stream.places() == 0 {
            return Ok((None, review));
        }
        let levels = counting.count(stream, job)?;
        let settings = Settings { tokenizer, counting, smoothing, rare };
        Ok((Some(Model::estimate(settings, vocab, levels, Vec::new(), job)?.0), review))
    }

    /// The words of `models` with their counts, as a model of order 1. Rare words become `<unk>`
    /// if these are `all` the shares.
    pub fn words(&self, models: Vec<Model>, all: bool, job: &Job<'_>) -> Result<Model> {
        let rare = if all { self.settings.rare } else { Rare::default() };
        let merging =
            Merging { order: Some(1), prune: vec![0], smoothing: Smoothing::Backoff, rare };
        let inputs = models.into_iter().map(|model| (String::new(), model)).collect();
        Ok(Model::merge(inputs, &merging, job)?.0)
    }

    /// The counts of a share, cut into `ranges` of all the `words` that weigh about the same.
    pub fn split(
        &self,
        share: &Model,
        words: &Model,
        ranges: usize,
        job: &Job<'_>,
    ) -> Result<Vec<Vec<Run>>> {
        let (counting, ids) = (&self.settings.counting, lexicon::ids(&words.vocab));
        let (tries, maps) = ([&share.trie], [share.vocab.words().map(|it| words.id(it)).collect()]);
        let runs =
            counting.scatter(&Leaves::new(&tries, &maps, counting.order(), ids), ids, job)?;
        let mut sums: Vec<u64> = words.trie.levels[0].counts.iter().collect();
        let total = sums.iter_mut().fold(0, |sum, count| sum + std::mem::replace(count, sum));
        let start = |range: usize| {
            let is_before =
                |&sum: &u64| u128::from(sum) * (ranges as u128) < u128::from(total) * range as u128;
            if range == ranges { ids.len } else { sums.partition_point(is_before) }
        };
        let slices = |range| runs.iter().map(move |it| it.slice(start(range)..start(range + 1)));
        Ok((0..ranges).map(|range| slices(range).collect()).collect())
    }

    /// Adds up one range from the `runs` of all shares.
    pub fn add(&self, runs: &[Run], words: &Model, job: &Job<'_>) -> Result<Vec<Packed>> {
        let counting = self.settings.counted();
        let mut columns = counting.columns(job);
        counting.gather(runs, lexicon::ids(&words.vocab), Leaves::WEIGHTED, &mut columns, job)?;
        columns.finish(job)
    }

    /// The model of all `ranges`, which come in order.
    pub fn finish(
        &self,
        ranges: impl Iterator<Item = Result<Vec<Packed>>>,
        words: &Model,
        job: &Job<'_>,
    ) -> Result<(Model, Vec<String>)> {
        let vocab = words.vocab.clone();
        let bytes = vocab.words().map(|word| lexicon::footprint(1, word.len())).sum();
        job.memory().map_or(Ok(()), |memory| memory.demand(bytes))?;
        let mut tally = self.settings.counted().tally(lexicon::ids(&vocab), job)?;
        job.stage("counting", vocab.len() as u64);
        for range in ranges {
            let range = range?;
            job.advance(range.get(1).map_or(0, Packed::len) as u64);
            tally.columns.append(&range, job)?;
        }
        Model::estimate(self.settings.clone(), vocab, tally.finish(job)?, Vec::new(), job)
    }
}
