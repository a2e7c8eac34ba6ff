//! The probability and the perplexity of text.

use std::ops::AddAssign;

use smallvec::SmallVec;

use super::Model;
use crate::ngram::{Followers, Scored, State, WordList};
use crate::text::{BOS, EOS, Token, pieces, trim_end};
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

impl Scorer<'_> {
    /// Adds the tokens of `text` to `words`. A text without words is one empty sentence.
    #[inline]
    fn tokens(self, text: &str, ends: Ends, words: &mut WordList) {
        let (mut open, mut ended) = (false, false);
        if ends.bos {
            words.push(BOS);
        }
        self.0.settings.tokenizer.scan(
            trim_end(text),
            #[inline(always)]
            |token| match token {
                Token::Word(word) => {
                    if std::mem::take(&mut ended) {
                        words.push(EOS);
                        words.push(BOS);
                    }
                    words.push(word);
                    open = true;
                }
                Token::Marker(_) => {}
                Token::End => ended |= open,
            },
        );
        if ends.eos {
            words.push(EOS);
        }
    }

    /// The id and score of each of `words`. No n-gram reaches back across the id `restart`.
    fn each(
        self,
        words: &WordList,
        restart: u32,
    ) -> impl Iterator<Item = (u32, TokenScore)> + use<> {
        let unk = self.0.special.unk;
        let ids = self.0.vocab.ids(words, unk);
        let scores = self.0.trie.score_ids(&ids, restart);
        ids.into_iter()
            .zip(scores)
            .map(move |(id, scored)| (id, TokenScore { scored, unknown: id == unk }))
    }

    /// The totals of each of `texts`. Many short texts are quicker together than one by one.
    pub fn totals<'t>(self, texts: impl Iterator<Item = &'t str>, ends: Ends) -> Vec<Totals> {
        let (mut words, mut lens, mut all) =
            (WordList::with_capacity(200), SmallVec::<[usize; 4]>::new(), Vec::new());
        let (mut texts, bos) = (texts.peekable(), self.0.special.bos);
        while let Some(text) = texts.next() {
            let start = words.len();
            self.tokens(text, ends, &mut words);
            lens.push(words.len() - start);
            // Only `<s>` keeps a text from seeing the one before it.
            if ends.bos && words.len() < 1 << 10 && texts.peek().is_some() {
                continue;
            }
            let mut scores = self.each(&words, bos);
            all.extend(lens.drain(..).map(|len| {
                let mut totals = Totals::default();
                for _ in 0..len {
                    let (id, TokenScore { scored, unknown }) =
                        scores.next().expect("one for each word");
                    let counted = |counts: bool| {
                        f64::from(f32::from_bits(scored.log10_prob.to_bits() * u32::from(counts)))
                    };
                    totals += Totals {
                        log10_prob: counted(id != bos),
                        log10_prob_known: counted((id != bos) & !unknown),
                        tokens: (id != bos).into(),
                        unknown: unknown.into(),
                    };
                }
                totals
            }));
            words.clear();
        }
        all
    }

    /// Each token of `text` with its score.
    pub fn by_word(self, text: &str, ends: Ends) -> Vec<(String, TokenScore)> {
        let (mut words, bos) = (WordList::with_capacity(text.len()), self.0.special.bos);
        self.tokens(text, ends, &mut words);
        let scores = self.each(&words, bos).enumerate().filter(|(_, (id, _))| *id != bos);
        scores.map(|(place, (_, score))| (words.word(place).to_owned(), score)).collect()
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
        self.each(&words, u32::MAX).skip(ends.bos.into()).map(|it| it.1)
    }

    /// Scores `word`, exactly as spelled, after `state`, and returns the state that follows.
    #[inline]
    pub fn advance(self, state: &[Followers], word: &str) -> (TokenScore, State) {
        let id = self.0.id(word);
        let (scored, next) = self.0.trie.advance(state, id);
        (TokenScore { scored, unknown: id == self.0.special.unk }, next)
    }
}
