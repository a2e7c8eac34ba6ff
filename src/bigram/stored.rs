//! Saved bigram tables: readable text with a version line, described in `docs/formats.md`.

use std::fmt::Write;
use std::path::Path;

use hashbrown::HashMap;

use super::{Bigram, Table};
use crate::io::{Compression, Content, Cut, Decoding, Input, Output, TABLE_HEADER};
use crate::parallel::Job;
use crate::text::compose;
use crate::{Error, Result};

const VERSION: u32 = 1;
const ESCAPES: [(char, char); 4] = [('\n', 'n'), ('\t', 't'), ('"', '"'), ('\\', '\\')];

impl Table {
    /// Loads a saved table.
    pub fn load(path: &Path, job: &Job<'_>) -> Result<Self> {
        let input = Input::open(path, Decoding::default(), job)?;
        if input.content != Content::BigramTable {
            let problem = "this is not a saved bigram table; make one with `ngramfast bigrams -o`";
            return Err(Error::file(&input.name, problem));
        }
        read(input)
    }

    /// Saves the table, compressed if the name says so.
    pub fn save(&self, path: &Path, job: &Job<'_>) -> Result<()> {
        let mut output = Output::create(path, job)?;
        output.write(&Compression::of(path).apply(self.to_text().into()))?;
        output.finish()
    }

    /// The table as it is saved, commonest bigram first.
    pub fn to_text(&self) -> String {
        let mut text = format!("{TABLE_HEADER} {VERSION}\ntotal\t{}\n", self.total());
        let _ = writeln!(text, "checksum\t{}", self.checksum());
        for (bigram, count) in self.most_common() {
            let _ = writeln!(text, "{}\t{count}", Self::quote(bigram));
        }
        text
    }

    /// A digest of the counts themselves, so that saving the file in another way leaves it right.
    fn checksum(&self) -> String {
        let entry = |&([first, second], count): &(Bigram, u64)| {
            (u128::from(count) << 64 | u128::from(second) << 32 | u128::from(first)).to_le_bytes()
        };
        let entries: Vec<_> = self.counts().iter().map(entry).collect();
        format!("{:08x}", crc32fast::hash(entries.as_flattened()))
    }

    /// Reads the text of a saved table, which messages call `name`.
    pub fn parse(name: &str, text: &str) -> Result<Self> {
        let mut lines =
            (1..).zip(text.split('\n').map(str::trim)).filter(|line| !line.1.is_empty()).peekable();
        let damaged = |line, expected| {
            Error::line(
                name,
                line,
                format!("the table is damaged (expected {expected}); save it again"),
            )
        };

        let (number, header) = lines.next().unwrap_or((1, ""));
        match header.strip_prefix(TABLE_HEADER).and_then(|version| version.trim().parse().ok()) {
            Some(VERSION) => {}
            Some(version) if version > VERSION => {
                let problem =
                    format!("this uses format {version}, newer than {VERSION}; upgrade ngramfast");
                return Err(Error::file(name, problem));
            }
            _ => return Err(damaged(number, "a version number")),
        }
        let (number, line) = lines.next().unwrap_or((number + 1, ""));
        let total = line.strip_prefix("total").and_then(|total| total.trim().parse::<u64>().ok());
        let total = total.ok_or_else(|| damaged(number, "the total"))?;

        let checksum = lines.next_if(|line| line.1.starts_with("checksum"));

        let mut counts = HashMap::new();
        for (number, line) in lines {
            let (bigram, count) = parse_entry(&compose(line))
                .ok_or_else(|| damaged(number, "a quoted bigram and a positive count"))?;
            if counts.insert(bigram, count).is_some() {
                return Err(damaged(number, "each bigram once"));
            }
        }
        let sum: u128 = counts.values().map(|&count| u128::from(count)).sum();
        if sum != u128::from(total) {
            return Err(damaged(number, &format!("a total of {sum}, which the counts add up to")));
        }
        let table = Self::from_counts(counts.into_iter().collect());
        match checksum.filter(|line| line.1["checksum".len()..].trim() != table.checksum()) {
            Some((number, _)) => Err(damaged(number, "counts that match the checksum")),
            None => Ok(table),
        }
    }

    /// A bigram in quotes, with whatever would be invisible or merge with a neighbour escaped.
    pub fn quote(bigram: Bigram) -> String {
        let render = |escape_all: bool| {
            let one = |c: char| match ESCAPES.iter().find(|escape| escape.0 == c) {
                Some((_, letter)) => format!("\\{letter}"),
                None if matches!(c, ' '..='~') => c.to_string(),
                None if escape_all || c.escape_debug().len() > 1 => c.escape_unicode().to_string(),
                None => c.to_string(),
            };
            format!("\"{}{}\"", one(bigram[0]), one(bigram[1]))
        };
        Some(render(false))
            .filter(|quoted| compose(quoted) == *quoted)
            .unwrap_or_else(|| render(true))
    }
}

/// Reads an input that begins with the table header.
pub fn read(input: Input<'_>) -> Result<Table> {
    let name = input.name.clone();
    let text = input
        .chunks(Cut::Line, 1 << 20)
        .map(|chunk| Ok(chunk?.text))
        .collect::<Result<String>>()?;
    Table::parse(&name, &text)
}

fn parse_entry(line: &str) -> Option<(Bigram, u64)> {
    let mut rest = line.strip_prefix('"')?.chars();
    let mut character = || match rest.next()? {
        '\\' => match rest.next()? {
            'u' => {
                let (hex, after) = rest.as_str().strip_prefix('{')?.split_once('}')?;
                rest = after.chars();
                char::from_u32(u32::from_str_radix(hex, 16).ok()?)
            }
            letter => ESCAPES.iter().find(|escape| escape.1 == letter).map(|escape| escape.0),
        },
        c => Some(c),
    };
    let bigram = [character()?, character()?];
    let count = rest.as_str().strip_prefix('"')?.trim().parse().ok()?;
    (count > 0).then_some((bigram, count))
}
