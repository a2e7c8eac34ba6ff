//! Decides which of two languages a test text is in, and collects the evidence.

use std::borrow::Cow;
use std::path::Path;

use hashbrown::HashSet;

use super::{Bigram, Distribution, START, Smoothing, Table, file};
use crate::Result;
use crate::error::choose;
use crate::io::{Chunk, Decoding, Input, check_inputs};
use crate::parallel::Job;
use crate::text::{compose, count_lines};

/// How many of the weightiest bigrams a guess reports.
const WEIGHTS: usize = 10;

/// Where a language's table comes from.
#[derive(Clone, Copy, Debug)]
pub enum Source<'a> {
    /// A text or a saved table.
    File(&'a Path),
    /// A table in memory.
    Table(&'a Table),
}

/// Which language makes the test text more probable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// The first.
    Language1,
    /// The second.
    Language2,
    /// Neither: the probabilities are equal, or both zero.
    Undecided,
}

impl Verdict {
    /// The verdict that is printed as `name`.
    pub fn named(name: &str) -> Result<Self> {
        let all = [Self::Language1, Self::Language2, Self::Undecided];
        choose("verdict", name, &all.map(|verdict| (verdict.as_str(), verdict)))
    }

    /// The verdict as it is printed.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Language1 => "Guess LANGUAGE1",
            Self::Language2 => "Guess LANGUAGE2",
            Self::Undecided => "UNDECIDED",
        }
    }
}

/// A bigram of the test text, and how far it tips the balance.
#[derive(Clone, Copy, Debug)]
pub struct Weight {
    /// The bigram.
    pub bigram: Bigram,
    /// How often the test text has it.
    pub count: u64,
    /// What it adds to the first log probability, less what it adds to the second.
    pub log_ratio: f64,
}

/// A bigram of the test text that a language's table lacks.
#[derive(Clone, Copy, Debug)]
pub struct Unseen {
    /// The bigram.
    pub bigram: Bigram,
    /// The line of the test file on which it first ends.
    pub line: u64,
}

/// A verdict with its evidence. Pairs hold the first language, then the second.
#[derive(Clone, Debug)]
pub struct Guess {
    /// The verdict.
    pub verdict: Verdict,
    /// Natural log probabilities of the test text.
    pub log_probabilities: [f64; 2],
    /// The bigrams that weigh most, of those that both languages allow.
    pub weights: Vec<Weight>,
    /// The first unseen bigrams, in order of appearance.
    pub unseen: [Vec<Unseen>; 2],
}

/// A guess between texts in memory, with what is needed to show it.
#[derive(Clone, Debug)]
pub struct Comparison {
    /// The verdict and its evidence.
    pub guess: Guess,
    /// The table of each language.
    pub tables: [Table; 2],
    /// The start of the test text as it was counted: composed, and without blank lines.
    pub opening: String,
}

/// Guesses the language of the file `test`, locating up to `max_unseen` unseen bigrams for each.
pub fn guess(
    languages: [Source<'_>; 2],
    test: &Path,
    smoothing: Smoothing,
    max_unseen: usize,
    decoding: Decoding,
    job: &Job<'_>,
) -> Result<Guess> {
    let path = |source| if let Source::File(path) = source { Some(path) } else { None };
    let paths: Vec<&Path> = languages.into_iter().filter_map(path).chain([test]).collect();
    job.stage("reading", check_inputs(&paths)?);
    let table = |source| match source {
        Source::File(path) => Table::from_file(path, decoding, job).map(Cow::Owned),
        Source::Table(table) => Ok(Cow::Borrowed(table)),
    };
    let tables = [table(languages[0])?, table(languages[1])?];
    weigh([&tables[0], &tables[1]], || Input::open(test, decoding, job), smoothing, max_unseen)
}

/// Guesses as [`guess`] does for files that hold the texts. Messages call them by `names`.
///
/// The first `shown` characters of the test text are returned, and as many unseen bigrams are
/// located, so that all those of that opening are among them.
pub fn guess_texts(
    texts: [&str; 3],
    names: [&str; 3],
    smoothing: Smoothing,
    shown: usize,
    job: &Job<'_>,
) -> Result<Comparison> {
    let open = |at: usize| {
        Input::new(names[at].into(), texts[at].as_bytes(), true, Decoding::default(), job)
    };
    let tables = [Table::from_input(open(0)?)?, Table::from_input(open(1)?)?];
    let guess = weigh(tables.each_ref(), || open(2), smoothing, shown)?;
    Ok(Comparison { guess, tables, opening: opening(open(2)?, shown)? })
}

/// The first `len` characters of a text, as they are counted.
fn opening(input: Input<'_>, len: usize) -> Result<String> {
    let mut characters = Vec::new();
    let mut chunks = file::chunks(input)?;
    while characters.len() < len {
        let Some(chunk) = chunks.next().transpose()? else { break };
        file::for_each_stretch(&chunk, |stretch| {
            characters.extend(compose(&chunk.text[stretch]).chars().take(len - characters.len()));
        });
    }
    Ok(String::from_iter(characters))
}

/// Judges the test text, which `open` is asked for again if it can be read twice.
fn weigh<'a>(
    tables: [&Table; 2],
    open: impl Fn() -> Result<Input<'a>>,
    smoothing: Smoothing,
    max_unseen: usize,
) -> Result<Guess> {
    let input = open()?;
    let (name, rereadable, mut kept) = (input.name.clone(), input.rereadable, Vec::new());
    let text = file::count(&name, file::chunks(input)?, |chunk| {
        kept.extend((!rereadable).then_some(chunk));
    })?;

    let alphabet = [tables[0], tables[1], &text].map(Table::alphabet).concat();
    let models = tables.map(|table| Distribution::new(table, smoothing, alphabet.iter().copied()));
    let terms = models.each_ref().map(|model| model.terms(&text).collect::<Vec<f64>>());
    let log_probabilities =
        terms.each_ref().map(|terms| terms.iter().fold(0.0, |sum, term| sum + term));

    let missing =
        tables.map(|table| table.missing(&text).collect::<Vec<_>>()).map(HashSet::from_iter);
    let unseen = if rereadable {
        locate(file::chunks(open()?)?, missing, max_unseen)?
    } else {
        locate(kept.into_iter().map(Ok), missing, max_unseen)?
    };
    let verdict = decide(&models, &text, log_probabilities);
    Ok(Guess { verdict, log_probabilities, weights: weightiest(&text, &terms), unseen })
}

fn decide(models: &[Distribution<'_>; 2], text: &Table, [first, second]: [f64; 2]) -> Verdict {
    let close = |tolerance: f64| (first - second).abs() < tolerance * first.abs().max(1.0);
    if close(1e-9) && is_exact_tie(models, text).unwrap_or_else(|| close(1e-12)) {
        Verdict::Undecided
    } else if first > second {
        Verdict::Language1
    } else if second > first {
        Verdict::Language2
    } else {
        Verdict::Undecided
    }
}

/// Whether two products of fractions are equal, or `None` if the models have no fractions.
///
/// Rounding would break such a tie, and the products can have billions of digits, so they are
/// cross-multiplied modulo a prime of 61 bits.
fn is_exact_tie(models: &[Distribution<'_>; 2], text: &Table) -> Option<bool> {
    const PRIME: u128 = (1 << 61) - 1;
    let times = |a: u128, b: u128| (a % PRIME) * (b % PRIME) % PRIME;
    let power = |base, exponent: u64| {
        (0..=exponent.ilog2()).rev().fold(1, |result, bit| {
            times(times(result, result), if exponent >> bit & 1 == 1 { base } else { 1 })
        })
    };
    let (mut left, mut right) = (1, 1);
    for &(bigram, count) in text.counts() {
        let (first, second) = (models[0].fraction(bigram)?, models[1].fraction(bigram)?);
        if first != second {
            left = times(left, power(times(first[0], second[1]), count));
            right = times(right, power(times(second[0], first[1]), count));
        }
    }
    Some(left == right)
}

fn weightiest(text: &Table, terms: &[Vec<f64>; 2]) -> Vec<Weight> {
    let mut weights: Vec<Weight> = Vec::new();
    for (index, &(bigram, count)) in text.counts().iter().enumerate() {
        let log_ratio = terms[0][index] - terms[1][index];
        let place = weights.partition_point(|weight| weight.log_ratio.abs() >= log_ratio.abs());
        if log_ratio.is_normal() && place < WEIGHTS {
            weights.insert(place, Weight { bigram, count, log_ratio });
            weights.truncate(WEIGHTS);
        }
    }
    weights
}

/// Finds the lines of the first `limit` of each language's `missing` bigrams.
fn locate(
    mut chunks: impl Iterator<Item = Result<Chunk>>,
    mut missing: [HashSet<Bigram>; 2],
    limit: usize,
) -> Result<[Vec<Unseen>; 2]> {
    let wanted = missing.each_ref().map(|missing| missing.len().min(limit));
    let mut found = [Vec::new(), Vec::new()];
    let (mut previous, mut line) = (START, 1);
    while found.each_ref().map(Vec::len) != wanted {
        let Some(chunk) = chunks.next().transpose()? else { break };
        let mut counted = 0;
        file::for_each_stretch(&chunk, |stretch| {
            // A stretch that follows dropped blank lines begins with the line end of the last.
            let mut skipped = count_lines(&chunk.text[counted..stretch.start]);
            counted = stretch.end;
            for c in compose(&chunk.text[stretch]).chars() {
                let bigram = [std::mem::replace(&mut previous, c), c];
                line += if c == '\n' { 0 } else { std::mem::take(&mut skipped) };
                for language in 0..2 {
                    if found[language].len() < wanted[language] && missing[language].remove(&bigram)
                    {
                        found[language].push(Unseen { bigram, line });
                    }
                }
                line += u64::from(c == '\n');
                if [found[0].len(), found[1].len()] == wanted {
                    return;
                }
            }
            line += skipped;
        });
    }
    Ok(found)
}
