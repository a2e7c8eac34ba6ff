//! Reads an ARPA file, in the forms that the common toolkits write.

use super::entries::{Section, Tally, Weights};
use super::levels::{Grams, NextLevel, adopt, duplicate, place};
use super::sections::{Block, Sections};
use crate::hardware::same_bytes;
use crate::io::{Input, Packed};
use crate::ngram::{Level, MAX_ORDER, Trie, Vocab, WordList};
use crate::parallel::Job;
use crate::text::{BOS, EOS, UNK};
use crate::{Error, Result};

const OTHER_UNK: &str = "<UNK>";
/// The log10 probability of unknown words in a model that gives none, as in KenLM.
const MISSING_UNK: f32 = -100.0;

/// The words and n-grams of an ARPA file, and what had to be put right in it.
pub fn read(input: Input<'_>, job: &Job<'_>) -> Result<(Vocab, Trie, Vec<String>)> {
    let mut sections = Sections::new(input);
    let (file, declared) = (sections.name.clone(), header(&mut sections)?);
    let (mut total, mut notes, mut orphans) = (Tally::default(), Vec::new(), Vec::new());
    let section = |order| Section { file: &file, order, is_last: order == declared.len() };
    let heading = |order: usize| {
        if order > declared.len() { "\\end\\".into() } else { format!("\\{order}-grams:") }
    };
    let mut close = |sections: &mut Sections<'_>, order: usize, tally: Tally| {
        total += tally;
        sections.expect(&heading(order + 1))?;
        let (declared, found) = (declared[order - 1], tally.entries);
        let problem = format!(
            "the header declares {declared} {order}-grams, but there are {found}; correct it"
        );
        if declared == found { Ok(()) } else { Err(Error::file(&file, problem)) }
    };

    sections.expect(&heading(1))?;
    let (mut unigrams, mut tally) = (Vec::new(), Tally::default());
    for block in sections.blocks() {
        tally += section(1)
            .parse(&block?, |words, weights| unigrams.push((words[0].to_owned(), weights)))?;
    }
    close(&mut sections, 1, tally)?;
    let (vocab, first) = first_level(unigrams, section(1), &mut notes)?;
    let mut trie = Trie::new(vec![first], job)?;
    for order in 2..=declared.len() {
        let (mut next, mut tally) = (NextLevel::below(&trie), Tally::default());
        job.stage("reading", declared[order - 1]);
        job.pipeline(
            sections.blocks(),
            |_| (),
            |(), block| {
                let (grams, tally) = grams(&block, section(order), &vocab)?;
                Ok((place(&trie, &grams), tally))
            },
            |((entries, lost), part)| {
                job.advance(part.entries);
                next.add(entries);
                orphans.extend(lost);
                tally += part;
                Ok(())
            },
        )?;
        close(&mut sections, order, tally)?;
        trie = next.finish(trie, section(order).is_last, &file, job)?;
    }
    // Reading on to the end lets a compressed file's checksum be checked.
    while sections.heading()?.is_some() {}
    if !orphans.is_empty() {
        trie = adopt(&trie, &orphans, &file, job)?;
    }

    let repairs = [
        (total.positive, "log probabilities were above 0, and are read as 0"),
        (total.needless_backoffs, "back-off weights on the highest order are ignored"),
        (orphans.len() as u64, "n-grams lack their context, whose back-off weight is taken as 0"),
    ];
    notes.extend(
        repairs.iter().filter(|it| it.0 > 0).map(|(count, what)| format!("{count} {what}")),
    );
    Ok((vocab, trie, notes.into_iter().map(|note| format!("{file}: {note}")).collect()))
}

/// The n-grams of a block, as ids.
fn grams(block: &Block, section: Section<'_>, vocab: &Vocab) -> Result<(Grams, Tally)> {
    let (mut words, mut weights) = (WordList::with_capacity(block.text.len()), Vec::new());
    // For each place in the n-grams, where each one's word is in `words`.
    let (mut columns, mut above) = (vec![Vec::new(); section.order], vec![("", 0); section.order]);
    let tally = section.parse(block, |ngram, own| {
        // Files are sorted one way or another, so a word often repeats the one above it.
        for ((&word, above), column) in ngram.iter().zip(&mut above).zip(&mut columns) {
            if !same_bytes(word.as_bytes(), above.0.as_bytes()) {
                *above = (word, words.len() as u32);
                words.push(word);
            }
            column.push(above.1);
        }
        weights.push(own);
    })?;
    let ids = vocab.ids(&words, u32::MAX);
    for column in &mut columns {
        for (entry, weights) in column.iter_mut().zip(&weights) {
            let word = || words.word(*entry as usize);
            let id = Some(ids[*entry as usize]).filter(|&id| id != u32::MAX);
            *entry =
                id.or_else(|| vocab.id(UNK).filter(|_| word() == OTHER_UNK)).ok_or_else(|| {
                    let problem = format!("the word {:?} is not among the 1-grams; add it", word());
                    Error::line(section.file, weights.line.into(), problem)
                })?;
        }
    }
    Ok((Grams { columns, weights }, tally))
}

/// The number of n-grams that the file declares for each order.
fn header(sections: &mut Sections<'_>) -> Result<Vec<u64>> {
    let file = sections.name.clone();
    loop {
        match sections.heading()? {
            Some(heading) if heading == "\\data\\" => break,
            Some(_) => {}
            None => {
                return Err(Error::file(
                    &file,
                    "this is not an ARPA model: it has no \\data\\ line",
                ));
            }
        }
    }
    let mut declared = Vec::new();
    for block in sections.blocks() {
        for (number, line) in block?.lines() {
            let order = declared.len() + 1;
            let count = line.strip_prefix("ngram").and_then(|rest| rest.split_once('='));
            let count = count
                .filter(|it| it.0.trim().parse() == Ok(order))
                .and_then(|it| it.1.trim().parse().ok());
            declared.push(count.ok_or_else(|| {
                Error::line(&file, number, format!("expected `ngram {order}=COUNT`"))
            })?);
            if order > MAX_ORDER {
                return Err(Error::line(
                    &file,
                    number,
                    format!("orders above {MAX_ORDER} are not supported"),
                ));
            }
        }
    }
    if declared.is_empty() {
        return Err(Error::file(&file, "expected `ngram 1=COUNT` after \\data\\"));
    }
    Ok(declared)
}

fn first_level(
    mut unigrams: Vec<(String, Weights)>,
    section: Section<'_>,
    notes: &mut Vec<String>,
) -> Result<(Vocab, Level)> {
    let find = |word: &str| unigrams.iter().position(|unigram| unigram.0 == word);
    if let Some(marker) = [BOS, EOS].into_iter().find(|marker| find(marker).is_none()) {
        return Err(Error::file(
            section.file,
            format!("the 1-grams lack the sentence marker {marker}; add it"),
        ));
    }
    match (find(UNK), find(OTHER_UNK)) {
        (Some(_), None) => {}
        (Some(_), Some(_)) => {
            notes.push(format!("both {UNK} and {OTHER_UNK} are listed; unknown words use {UNK}"));
        }
        (None, Some(at)) => unigrams[at].0 = UNK.into(),
        (None, None) => {
            notes.push(format!(
                "{UNK} is not listed, so unknown words get a log probability of {MISSING_UNK}"
            ));
            unigrams.push((UNK.into(), Weights { prob: MISSING_UNK, backoff: 0.0, line: 0 }));
        }
    }
    unigrams.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    if let Some(pair) = unigrams.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        return Err(duplicate(section.file, [pair[0].1, pair[1].1]));
    }
    let column = |value: fn(&Weights) -> f32| {
        Packed::of(unigrams.iter().map(|it| value(&it.1).to_bits().into()))
    };
    let backoffs =
        if section.is_last { Packed::default() } else { column(|weights| weights.backoff) };
    let level = Level { probs: column(|weights| weights.prob), backoffs, ..Level::default() };
    Ok((Vocab::new(unigrams.iter().map(|unigram| &*unigram.0)), level))
}
