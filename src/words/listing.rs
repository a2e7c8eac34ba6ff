//! What a model holds: counts, the commonest n-grams, and vocabulary coverage.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::Write;

use super::Model;
use super::ranking::best_of;
use crate::io::{Output, json_string};
use crate::ngram::WordList;
use crate::parallel::Job;
use crate::text::{EOS, Token, trim_end};
use crate::{Error, Result};

/// N-grams in one piece of work.
const BATCH: usize = 1 << 13;

/// Which n-grams are to be listed.
#[derive(Clone, Copy, Debug)]
pub struct Listing {
    /// Their length.
    pub order: usize,
    /// How many.
    pub top: usize,
    /// Whether they may hold markers and classes.
    pub special: bool,
}

impl Model {
    /// How often the n-gram that `text` spells was seen; 0 if it was pruned.
    pub fn count(&self, text: &str) -> Result<u64> {
        self.expect_counts()?;
        let (mut ngram, mut ended, mut crosses) = (Vec::new(), false, false);
        self.settings.tokenizer.scan(trim_end(text), |token| match token {
            Token::Word(word) | Token::Marker(word) => {
                crosses |= ended && word != EOS;
                ngram.push(self.id(word));
            }
            Token::End => ended = !ngram.is_empty(),
        });
        // No n-gram reaches across the end of a sentence.
        if ngram.is_empty() || crosses {
            return Ok(0);
        }
        let depth = self.depth(ngram.len())?;
        Ok(self.trie.find(&ngram).map_or(0, |node| self.trie.levels[depth].counts.get(node)))
    }

    fn expect_counts(&self) -> Result<()> {
        if self.trie.levels[0].counts.is_empty() {
            return Err(Error::Argument(
                "a model from an ARPA file has no counts; train one from the text".into(),
            ));
        }
        Ok(())
    }

    fn depth(&self, order: usize) -> Result<usize> {
        if !(1..=self.order()).contains(&order) {
            let most = self.order();
            return Err(Error::Argument(format!(
                "this model has n-grams of 1 to {most} words, not {order}"
            )));
        }
        Ok(order - 1)
    }

    /// The number of n-grams of each order. `<s>`, `</s>` and `<unk>` are always unigrams.
    pub fn sizes(&self) -> Vec<usize> {
        (0..self.order()).map(|depth| self.trie.len(depth)).collect()
    }

    /// Passes the `top` commonest n-grams of an order to `work`, many at a time and with their
    /// counts, and its results in order to `sink`. Those that hold non-words need `special`.
    pub fn ngrams<R: Send>(
        &self,
        Listing { order, top, special }: Listing,
        work: impl Fn(&WordList, &[u64]) -> R + Sync,
        sink: impl FnMut(R) -> Result<()>,
        job: &Job<'_>,
    ) -> Result<()> {
        self.expect_counts()?;
        let (trie, depth) = (&self.trie, self.depth(order)?);
        let count = move |node| trie.levels[depth].counts.get(node);
        let is_word = |id: &u32| !self.special.all.contains(id);
        let mut nodes: Vec<usize> = if top < trie.len(depth) / 64 {
            let accept =
                |it| count(it) > 0 && (special || trie.ngram(depth, it).iter().all(is_word));
            best_of(0..trie.len(depth), top, count, accept).into_vec()
        } else {
            // A counting sort, by way of one list for each count.
            let mut by_count = BTreeMap::<Reverse<u64>, Vec<usize>>::new();
            for nodes in job.ranges(trie.len(depth), BATCH) {
                job.check()?;
                let ids =
                    if special { Vec::new() } else { trie.ngrams(depth, nodes.clone().collect()) };
                for (_, node) in
                    nodes.enumerate().filter(|it| ids.iter().all(|ids| is_word(&ids[it.0])))
                {
                    by_count.entry(Reverse(count(node))).or_default().push(node);
                }
            }
            by_count.remove(&Reverse(0));
            by_count.into_values().flatten().collect()
        };
        nodes.truncate(top);
        let spell = |(): &mut (), nodes: &[usize]| {
            let (mut ngrams, mut text) = (WordList::default(), String::new());
            for run in nodes.chunk_by(|&a, &b| (a..a + 32).contains(&b)) {
                let columns = trie.ngrams(depth, run.to_vec());
                for at in 0..run.len() {
                    text.clear();
                    text.extend(columns.iter().flat_map(|ids| [" ", self.vocab.word(ids[at])]));
                    ngrams.push(&text[1..]);
                }
            }
            Ok(work(&ngrams, &nodes.iter().map(|&node| count(node)).collect::<Vec<_>>()))
        };
        job.pipeline(nodes.chunks(job.grain(BATCH)).map(Ok), |_| (), spell, sink).map(drop)
    }

    /// Writes the n-grams with their counts, as tab-separated lines or `json`.
    pub fn write_ngrams(
        &self,
        listing: Listing,
        json: bool,
        output: &mut Output<'_>,
        job: &Job<'_>,
    ) -> Result<()> {
        let lines = |ngrams: &WordList, counts: &[u64]| {
            let mut lines = Vec::new();
            for (ngram, count) in ngrams.iter().zip(counts) {
                let written = if json {
                    writeln!(lines, r#"{{"ngram": {}, "count": {count}}}"#, json_string(ngram))
                } else {
                    writeln!(lines, "{ngram}\t{count}")
                };
                written.expect("writing to memory cannot fail");
            }
            lines
        };
        self.ngrams(listing, lines, |lines| output.write_now(&lines), job)
    }

    /// The number of sentences trained on.
    pub fn sentences(&self) -> u64 {
        self.trie.levels[0].counts.get(self.special.bos as usize)
    }

    /// The number of words trained on, less any whose unigrams were pruned.
    pub fn tokens(&self) -> u64 {
        self.word_counts().fold(0, u64::saturating_add)
    }

    fn word_counts(&self) -> impl Iterator<Item = u64> {
        let is_word = |entry: &(u32, u64)| ![self.special.bos, self.special.eos].contains(&entry.0);
        (0..).zip(self.trie.levels[0].counts.iter()).filter(is_word).map(|entry| entry.1)
    }

    /// For each share of the running text, how many of the commonest words cover it.
    pub fn coverage(&self, shares: &[f64]) -> Result<Vec<usize>> {
        self.expect_counts()?;
        let mut covered: Vec<u64> = self.word_counts().collect();
        covered.sort_unstable_by(|a, b| b.cmp(a));
        let mut total = 0_u64;
        for count in &mut covered {
            total = total.saturating_add(std::mem::replace(count, total));
        }
        let words = |&share: &f64| match share {
            0.0..=1.0 => {
                Ok(covered.partition_point(|&before| (before as f64 / total as f64) < share))
            }
            _ => Err(Error::Argument(format!("a share must be from 0 to 1, not {share}"))),
        };
        shares.iter().map(words).collect()
    }
}
