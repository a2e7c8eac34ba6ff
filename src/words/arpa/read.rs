//! Reads an ARPA file, in the forms that the common toolkits write.

use std::sync::Mutex;

use super::entries::{Lines, Section, Tally, Weights};
use super::levels::{Grams, NextLevel, adopt, duplicate, place};
use super::sections::Sections;
use crate::io::{Input, Packed};
use crate::ngram::{Level, MAX_ORDER, Trie, Vocab, WordList};
use crate::parallel::Job;
use crate::text::{BOS, EOS, UNK};
use crate::words::resolver::Resolver;
use crate::{Error, Result};

const OTHER_UNK: &str = "<UNK>";
/// Stands for a word that is not among the 1-grams.
const UNLISTED: u32 = u32::MAX;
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
    let (mut words, mut weights, mut tally) = (WordList::default(), Vec::new(), Tally::default());
    job.pipeline(
        sections.blocks(),
        |_| (),
        |(), mut block| Ok((section(1).parse(&mut block)?, block)),
        |(lines, block)| {
            lines.words.into_iter().for_each(|word| words.push(&block.text[word]));
            weights.extend(lines.weights);
            tally += lines.tally;
            Ok(())
        },
    )?;
    close(&mut sections, 1, tally)?;
    let (vocab, first) = first_level(words, weights, section(1), &mut notes)?;
    let mut trie = Trie::new(vec![first], job)?;
    // Every order has the same words, so the threads' caches are handed on.
    let idle = Mutex::new(Vec::new());
    for order in 2..=declared.len() {
        let (mut next, mut tally) = (NextLevel::below(&trie), Tally::default());
        job.stage("reading", declared[order - 1]);
        let resolvers = job.pipeline(
            sections.blocks(),
            |_| idle.lock().unwrap().pop().unwrap_or_else(|| Resolver::new(&vocab)),
            |resolver, mut block| {
                let Lines { words, weights, tally } = section(order).parse(&mut block)?;
                let mut ids = resolver.add_words(&block.text, &words);
                let unk = |word: &str| vocab.id(UNK).filter(|_| word == OTHER_UNK);
                resolver.resolve(&mut ids, |word| unk(word).unwrap_or(UNLISTED));
                if ids.contains(&UNLISTED) {
                    let at = ids.iter().take_while(|&&id| id != UNLISTED).count();
                    let word = &block.text[words[at].clone()];
                    let problem = format!("the word {word:?} is not among the 1-grams; add it");
                    return Err(Error::line(&file, weights[at / order].line.into(), problem));
                }
                let column = |place: usize| {
                    ids.chunks_exact(order).map(|gram: &[u32]| gram[place]).collect()
                };
                let grams = Grams { columns: (0..order).map(column).collect(), weights };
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
        idle.lock().unwrap().extend(resolvers);
        close(&mut sections, order, tally)?;
        trie = next.finish(trie, section(order).is_last, &file, job)?;
    }
    drop(idle);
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

/// The number of n-grams that the file declares for each order.
fn header(sections: &mut Sections<'_>) -> Result<Vec<u64>> {
    let file = sections.name.clone();
    let preamble = sections.blocks().next().transpose()?;
    let first = preamble.as_ref().and_then(|block| block.lines().next());
    if let Some((_, format @ ("iARPA" | "qARPA"))) = first {
        let problem = format!(
            "this is IRSTLM's {format}, whose numbers are not probabilities; \
             convert it with `compile-lm --text=yes`"
        );
        return Err(Error::file(&file, problem));
    }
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
    mut words: WordList,
    mut weights: Vec<Weights>,
    section: Section<'_>,
    notes: &mut Vec<String>,
) -> Result<(Vocab, Level)> {
    let find = |word: &str| words.iter().position(|own| own == word);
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
        (None, Some(_)) => {
            let old = std::mem::take(&mut words);
            old.iter().for_each(|word| words.push(if word == OTHER_UNK { UNK } else { word }));
        }
        (None, None) => {
            notes.push(format!(
                "{UNK} is not listed, so unknown words get a log probability of {MISSING_UNK}"
            ));
            words.push(UNK);
            weights.push(Weights { prob: MISSING_UNK, backoff: 0.0, line: 0 });
        }
    }
    let (words, places) = words.sorted();
    let weights: Vec<Weights> = places.iter().map(|&at| weights[at as usize]).collect();
    if let Some(id) = (1..words.len()).find(|&id| words.bytes(id) == words.bytes(id - 1)) {
        return Err(duplicate(section.file, [weights[id - 1], weights[id]]));
    }
    let column = |value: fn(&Weights) -> f32| {
        Packed::of(weights.iter().map(|it| value(it).to_bits().into()))
    };
    let backoffs =
        if section.is_last { Packed::default() } else { column(|weights| weights.backoff) };
    let level = Level { probs: column(|weights| weights.prob), backoffs, ..Level::default() };
    Ok((Vocab::new(words.iter()), level))
}
