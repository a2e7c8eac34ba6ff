//! The words of one label, with their frequencies mixed from all its files.

use std::ops::Range;

use hashbrown::HashMap;

use super::folder::{Label, Source};
use crate::detect::alphabet::Alphabet;
use crate::detect::noise;
use crate::detect::scan::{Scanner, Word};
use crate::io::{Cut, Decoding, Input, display_name};
use crate::parallel::Job;
use crate::{Error, Result};

/// The share of a label's words that makes a script one of its own.
const OWN_SCRIPT: f64 = 0.2;

/// One word of a lexicon.
#[derive(Clone, Debug)]
pub struct Entry {
    pub key: u64,
    /// Its share of the running words.
    pub frequency: f32,
    /// How often the running texts have it, as opposed to the lists.
    in_texts: f32,
    in_lists: bool,
    spelling: Range<u32>,
}

/// The words of one label in one script, commonest first.
#[derive(Debug)]
pub struct Lexicon {
    pub script: u8,
    pub entries: Vec<Entry>,
    characters: Vec<u32>,
}

impl Lexicon {
    /// The code points of a word, as first seen.
    pub fn spelling(&self, entry: &Entry) -> &[u32] {
        &self.characters[entry.spelling.start as usize..entry.spelling.end as usize]
    }

    pub fn forget_words(&mut self) {
        self.entries.clear();
    }

    /// The share of the words of a new text that will not be `listed`.
    ///
    /// Words met only once stand for the new ones (Good-Turing). Lists alone cannot tell.
    pub fn unlisted(&self, listed: impl Fn(u64) -> bool) -> f32 {
        let sum = |value: &dyn Fn(&Entry) -> f32| {
            self.entries.iter().map(|entry| f64::from(value(entry))).sum::<f64>()
        };
        let words = sum(&|entry| entry.in_texts);
        if words == 0.0 {
            return 1.0
                - 0.8 * sum(&|entry| if listed(entry.key) { entry.frequency } else { 0.0 }) as f32;
        }
        let known = |entry: &Entry| (entry.in_lists || entry.in_texts > 1.0) && listed(entry.key);
        1.0 - (sum(&|entry| if known(entry) { entry.in_texts } else { 0.0 }) / words) as f32
    }
}

/// A label's words while its files are being read.
struct Collector<'a> {
    alphabet: &'a Alphabet,
    places: HashMap<u64, usize>,
    entries: Vec<Entry>,
    characters: Vec<u32>,
    /// The count of each entry in the current file.
    counts: Vec<f64>,
    scanner: Scanner,
    line: Vec<u32>,
}

/// The lexicons of a label: one for each script that it is written in.
pub fn read(
    label: &Label,
    alphabet: &Alphabet,
    decoding: Decoding,
    job: &Job<'_>,
) -> Result<Vec<Lexicon>> {
    let mut all = Collector {
        alphabet,
        places: HashMap::new(),
        entries: Vec::new(),
        characters: Vec::new(),
        counts: Vec::new(),
        scanner: Scanner::new(),
        line: Vec::new(),
    };
    for source in &label.sources {
        all.read(source, decoding, job)?;
    }
    let script = |entry: &Entry| Word { key: entry.key, ..Word::default() }.script();
    let mut shares = [0.0; 256];
    for entry in &all.entries {
        shares[usize::from(script(entry))] += f64::from(entry.frequency);
    }
    let least =
        (OWN_SCRIPT * shares.iter().sum::<f64>()).min(shares.iter().copied().fold(0.0, f64::max));
    let lexicon = |own: u8| {
        let mut entries: Vec<Entry> =
            all.entries.iter().filter(|entry| script(entry) == own).cloned().collect();
        for entry in &mut entries {
            entry.frequency /= shares[usize::from(own)] as f32;
        }
        entries
            .sort_unstable_by(|a, b| b.frequency.total_cmp(&a.frequency).then(a.key.cmp(&b.key)));
        Lexicon { script: own, entries, characters: all.characters.clone() }
    };
    Ok((0..=u8::MAX).filter(|&script| shares[usize::from(script)] >= least).map(lexicon).collect())
}

impl Collector<'_> {
    /// Adds one file. Counts of different files are not comparable, so each is normalised.
    fn read(&mut self, source: &Source, decoding: Decoding, job: &Job<'_>) -> Result<()> {
        let input = Input::open(&source.path, decoding, job)?.expect_text()?;
        let mut number = 0;
        for chunk in input.chunks(if source.is_list { Cut::Line } else { Cut::GapOrHan }, 1 << 18) {
            let text = chunk?.text;
            if !source.is_list {
                self.add(&text, 1.0);
                continue;
            }
            for line in text.lines() {
                number += 1;
                match parse(line) {
                    Some((word, count)) => self.add(word, count),
                    None if line.trim().is_empty() => {}
                    None => {
                        let problem = "expected a word, a tab and a count; name running text .txt";
                        return Err(Error::line(&display_name(&source.path), number, problem));
                    }
                }
            }
        }
        let total: f64 = self.counts.iter().sum();
        if total == 0.0 {
            return Err(Error::file(
                &display_name(&source.path),
                "the file is empty or has no words; fill it or remove it",
            ));
        }
        // A file with more distinct words has seen more of the language.
        let types = self.counts.iter().filter(|&&count| count > 0.0).count();
        let scale = source.weight * (types as f64).powf(0.8) / total;
        for (entry, count) in self.entries.iter_mut().zip(&mut self.counts).filter(|it| *it.1 > 0.0)
        {
            let count = std::mem::take(count);
            entry.in_lists |= source.is_list;
            entry.in_texts += if source.is_list { 0.0 } else { count as f32 };
            // A text overstates the rare words that it happens to have.
            entry.frequency += (scale * if source.is_list { count } else { count - 0.6 }) as f32;
        }
        Ok(())
    }

    fn add(&mut self, text: &str, count: f64) {
        self.line.clear();
        self.line.extend(text.chars().map(u32::from));
        for &word in noise::words(&mut self.line, self.alphabet, &mut self.scanner) {
            let place = *self.places.entry(word.key).or_insert_with(|| {
                let start = self.characters.len() as u32;
                self.characters.extend(
                    self.line[word.span()].iter().take(4 * crate::detect::spelling::LONGEST),
                );
                let spelling = start..self.characters.len() as u32;
                self.entries.push(Entry {
                    key: word.key,
                    frequency: 0.0,
                    in_texts: 0.0,
                    in_lists: false,
                    spelling,
                });
                self.counts.push(0.0);
                self.entries.len() - 1
            });
            self.counts[place] += count;
        }
    }
}

/// The word and the count on a line of a list.
fn parse(line: &str) -> Option<(&str, f64)> {
    let (word, count) = line.trim_end().rsplit_once(['\t', ' '])?;
    let count = count.trim_matches('"');
    Some((word, count.parse().ok().filter(|count: &f64| (0.0..1e30).contains(count))?))
}
