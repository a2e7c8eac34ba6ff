//! The probability and the perplexity of text.

use std::iter::Sum;
use std::ops::AddAssign;

use smallvec::SmallVec;

use super::Model;
use super::model::Special;
use super::resolver::{END, Resolver};
use crate::hardware::opaque;
use crate::ngram::{Followers, Scored, State, WordList};
use crate::text::{BOS, EOS, pieces, trim_end, trim_start};
use crate::{Error, Result};

/// Which ends of a text are sentence boundaries.
#[derive(Clone, Copy, Debug)]
pub struct Ends {
    /// Whether the first word follows `<s>`.
    pub bos: bool,
    /// Whether `</s>` is scored after the last.
    pub eos: bool,
}

impl Ends {
    /// A text of whole sentences.
    pub const BOTH: Self = Self { bos: true, eos: true };
}

/// Sums over the tokens of some text: its words, and the end of each sentence.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Totals {
    /// The log10 probability of them all.
    pub log10_prob: f64,
    /// The same for the tokens that the model knows.
    pub log10_prob_known: f64,
    /// The number of tokens.
    pub tokens: u64,
    /// How many of them are unknown words.
    pub unknown: u64,
}

impl Totals {
    /// Those of one token if it `counts`, and otherwise none, without a branch.
    #[inline(always)]
    fn of_token(log10_prob: f32, counts: bool, unknown: bool) -> Self {
        let bits = f64::from(log10_prob).to_bits();
        let only_if = |it: bool| f64::from_bits(bits & opaque(it.into()).wrapping_neg());
        Self {
            log10_prob: only_if(counts),
            log10_prob_known: only_if(counts & !unknown),
            tokens: counts.into(),
            unknown: unknown.into(),
        }
    }

    /// The perplexity, with the unknown words or without them.
    pub fn perplexity(&self, with_unknown: bool) -> f64 {
        let (log10_prob, tokens) = if with_unknown {
            (self.log10_prob, self.tokens)
        } else {
            (self.log10_prob_known, self.tokens - self.unknown)
        };
        10_f64.powf(-log10_prob / tokens as f64)
    }

    /// Whether more than a sentence's end was scored.
    pub fn has_words(&self) -> bool {
        self.tokens > 1
    }

    /// The sum of those `totals` that have any words.
    pub fn of_words(totals: impl IntoIterator<Item = Self>) -> Self {
        let mut sum = Self::default();
        totals.into_iter().filter(Self::has_words).for_each(|totals| sum += totals);
        sum
    }

    /// Fails if there was nothing to measure.
    pub fn expect_words(self) -> Result<Self> {
        let problem = "the text is empty or has no words, so it has no perplexity";
        if self.tokens > 0 { Ok(self) } else { Err(Error::Argument(problem.into())) }
    }
}

impl AddAssign for Totals {
    fn add_assign(&mut self, other: Self) {
        self.log10_prob += other.log10_prob;
        self.log10_prob_known += other.log10_prob_known;
        self.tokens += other.tokens;
        self.unknown += other.unknown;
    }
}

/// One token's probability.
#[derive(Clone, Copy, Debug)]
pub struct TokenScore {
    /// Its probability, and the order that gave it.
    pub scored: Scored,
    /// Whether it was scored as `<unk>`.
    pub unknown: bool,
}

impl Sum<TokenScore> for Totals {
    #[inline]
    fn sum<I: Iterator<Item = TokenScore>>(tokens: I) -> Self {
        let mut totals = Self::default();
        tokens.for_each(|it| totals += Self::of_token(it.scored.log10_prob, true, it.unknown));
        totals
    }
}

/// A model that has probabilities.
#[derive(Clone, Copy, Debug)]
pub struct Scorer<'a>(pub(super) &'a Model);

impl Model {
    /// The model as a source of probabilities, if it is one.
    #[inline]
    pub fn scorer(&self) -> Result<Scorer<'_>> {
        if self.has_probabilities() {
            return Ok(Scorer(self));
        }
        Err(Error::Argument(
            "a backoff model has counts but no probabilities; \
             train it again with --smoothing kneser-ney"
                .into(),
        ))
    }
}

/// A scorer at work on one thread. It gets quicker as it meets the same words again.
pub struct Scoring<'a> {
    model: &'a Model,
    resolver: Resolver<'a>,
    tokens: Vec<u32>,
}

impl Scoring<'_> {
    /// Appends the tokens of `text`, with markers. A text without words is one empty sentence.
    #[inline]
    fn add(&mut self, text: &str, ends: Ends, ids: &mut Vec<u32>) {
        let (Special { bos, eos, .. }, tokenizer) =
            (self.model.special, self.model.settings.tokenizer);
        ids.reserve(text.len() / 4 + 4);
        ids.extend(ends.bos.then_some(bos));
        let start = ids.len();
        self.resolver.add_text(tokenizer, trim_start(trim_end(text)), ids);
        if ids[start..].contains(&END) {
            self.tokens.clear();
            self.tokens.extend(ids.drain(start..));
            for words in self.tokens.split(|&id| id == END).filter(|it| !it.is_empty()) {
                if ids.len() > start {
                    ids.extend([eos, bos]);
                }
                ids.extend_from_slice(words);
            }
        }
        ids.extend(ends.eos.then_some(eos));
    }

    /// Resolves `ids`, and scores each.
    fn scores(&mut self, ids: &mut [u32]) -> Vec<Scored> {
        self.resolver.resolve(ids, |_| self.model.special.unk);
        self.model.trie.score_ids(ids, self.model.special.bos, self.model.special.unk)
    }

    /// The totals of each of `texts`. Many short texts are quicker together than one by one.
    pub fn totals<'t>(&mut self, texts: impl Iterator<Item = &'t str>, ends: Ends) -> Vec<Totals> {
        let (mut ids, mut all) = (Vec::with_capacity(250), Vec::new());
        let mut lens = SmallVec::<[usize; 16]>::new();
        let (mut texts, Special { bos, unk, .. }) = (texts.peekable(), self.model.special);
        while let Some(text) = texts.next() {
            let start = ids.len();
            self.add(text, ends, &mut ids);
            lens.push(ids.len() - start);
            // Only `<s>` keeps a text from seeing the one before it.
            if ends.bos && ids.len() < 1 << 11 && texts.peek().is_some() {
                continue;
            }
            let scores = self.scores(&mut ids);
            let mut start = 0;
            all.extend(lens.drain(..).map(|len| {
                let mut totals = Totals::default();
                for (&id, scored) in ids[start..][..len].iter().zip(&scores[start..]) {
                    totals += Totals::of_token(scored.log10_prob, id != bos, id == unk);
                }
                start += len;
                totals
            }));
            ids.clear();
        }
        all
    }
}

impl<'a> Scorer<'a> {
    /// Begins to score texts.
    pub fn start(self) -> Scoring<'a> {
        self.start_with(Resolver::new(&self.0.vocab).forgetting(self.0.special.unk))
    }

    fn start_with(self, resolver: Resolver<'a>) -> Scoring<'a> {
        Scoring { model: self.0, resolver, tokens: Vec::new() }
    }

    /// Whether the model learned `<unk>` as a word, and so finds unknown words likely.
    pub fn expects_unknown_words(self) -> bool {
        let Model { trie, special, settings, .. } = self.0;
        settings.rare.is_any()
            || trie.order() > 1 && !trie.children(0, special.unk as usize).is_empty()
    }

    /// Each token of `text` with its score.
    pub fn by_word(self, text: &str, ends: Ends) -> Vec<(String, TokenScore)> {
        let (mut scoring, mut ids, Special { bos, unk, .. }) =
            (self.start_with(Resolver::new(&self.0.vocab)), Vec::new(), self.0.special);
        scoring.add(text, ends, &mut ids);
        let words: Vec<String> = ids.iter().map(|&id| scoring.resolver.word(id).into()).collect();
        let scores = scoring.scores(&mut ids);
        let tokens = words.into_iter().zip(scores).zip(ids).filter(|it| it.1 != bos);
        tokens
            .map(|((word, scored), id)| (word, TokenScore { scored, unknown: id == unk }))
            .collect()
    }

    /// The score of whatever white space separates in `text`, line ends and markers included.
    ///
    /// This is how KenLM reads a sentence, whatever tokenizer the model was trained with.
    pub fn verbatim(self, text: &str, ends: Ends) -> impl Iterator<Item = TokenScore> + use<> {
        let mut words = WordList::with_capacity(text.len());
        let pieces = pieces(text).filter(|it| !it.1.is_empty()).map(|(_, piece)| &text[piece]);
        ends.bos
            .then_some(BOS)
            .into_iter()
            .chain(pieces)
            .chain(ends.eos.then_some(EOS))
            .for_each(|word| words.push(word));
        let (unk, trie) = (self.0.special.unk, &self.0.trie);
        let ids = self.0.vocab.ids(&words, unk);
        let scores = trie.score_ids(&ids, u32::MAX, unk).into_iter().zip(ids).skip(ends.bos.into());
        scores.map(move |(scored, id)| TokenScore { scored, unknown: id == unk })
    }

    /// Scores `word`, exactly as spelled, after `state`, and returns the state that follows.
    #[inline]
    pub fn advance(self, state: &[Followers], word: &str) -> (TokenScore, State) {
        let id = self.0.vocab.id_foreseen(word, |id| self.0.trie.prefetch_advance(state, id));
        let id = id.unwrap_or(self.0.special.unk);
        let (scored, next) = self.0.trie.advance(state, id);
        (TokenScore { scored, unknown: id == self.0.special.unk }, next)
    }
}
