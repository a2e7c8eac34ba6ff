//! What a model holds: counts, the commonest n-grams, and vocabulary coverage.

use super::Model;
use super::ranking::best_of;
use crate::parallel::Job;
use crate::text::{Token, trim_end};
use crate::{Error, Result};

impl Model {
    /// How often the n-gram that `text` spells was seen; 0 if it was pruned.
    pub fn count(&self, text: &str) -> Result<u64> {
        self.expect_counts()?;
        let mut ngram = Vec::new();
        self.settings.tokenizer.scan(trim_end(text), |token| {
            if let Token::Word(word) | Token::Marker(word) = token {
                ngram.push(self.id(word));
            }
        });
        if ngram.is_empty() {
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

    /// The `top` commonest n-grams of an order, with those that hold non-words if `special`.
    pub fn ngrams(
        &self,
        order: usize,
        top: usize,
        special: bool,
        job: &Job<'_>,
    ) -> Result<Vec<(String, u64)>> {
        self.expect_counts()?;
        let depth = self.depth(order)?;
        let count = move |node| self.trie.levels[depth].counts.get(node);
        let only_words =
            |node| self.trie.ngram(depth, node).iter().all(|id| !self.special.all.contains(id));
        let nodes = best_of(0..self.trie.len(depth), top, count, |it| {
            count(it) > 0 && (special || only_words(it))
        });
        let entry = |&node: &usize| {
            let words: Vec<&str> =
                self.trie.ngram(depth, node).iter().map(|&id| self.vocab.word(id)).collect();
            (words.join(" "), count(node))
        };
        let parts = job
            .map(nodes.chunks(1 << 14), |nodes| Ok(nodes.iter().map(entry).collect::<Vec<_>>()))?;
        Ok(parts.into_iter().flatten().collect())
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
