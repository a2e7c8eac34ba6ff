//! Reads texts into one stream of ids, on all threads.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::path::PathBuf;

use super::encode::{BOUNDARY, Encoder};
use crate::io::{Chunk, Chunks, Cut, Decoding, Input, check_inputs};
use crate::ngram::{Stream, Vocab};
use crate::parallel::Job;
use crate::text::{BOS, EOS, Splitter, Tokenizer, UNK, trim_end, trim_start};
use crate::{Error, Result};

const CHUNK_BYTES: usize = 512 << 10;

/// Where running text comes from.
pub enum Texts<'a> {
    /// Text files.
    Files(&'a [PathBuf], Decoding),
    /// Strings, the end of each also ending a sentence.
    Strings(&'a mut dyn Iterator<Item = Result<String>>),
}

/// A text as ids.
#[derive(Debug)]
pub struct Corpus {
    /// The words, with `<s>`, `</s>` and `<unk>` always among them.
    pub vocab: Vocab,
    /// The sentences.
    pub stream: Stream,
    /// What the user should know about how the text was read.
    pub notes: Vec<String>,
}

/// A run of the stream that is still in the ids of one encoder.
struct Segment {
    encoder: usize,
    len: usize,
}

impl Corpus {
    /// Reads `texts`. Words seen under `min_count` times or beyond the `max_words` commonest
    /// become `<unk>`.
    pub fn read(
        texts: Texts<'_>,
        tokenizer: Tokenizer,
        min_count: u64,
        max_words: Option<usize>,
        job: &Job<'_>,
    ) -> Result<Self> {
        // Each file's name, and whether it has yielded a word.
        let files = RefCell::new(Vec::new());
        let (mut ids, mut segments, mut file) = (vec![BOUNDARY], Vec::new(), 0);
        let cut = if tokenizer.splitter == Splitter::Whitespace { Cut::Gap } else { Cut::GapOrHan };
        let encoders = job.pipeline(
            chunks(texts, cut, &files, job)?,
            |number| (number, Encoder::new(tokenizer)),
            |(number, encoder), chunk| Ok((*number, chunk.first, encoder.encode(&chunk, job)?)),
            |(encoder, first, fresh)| {
                let repeats = ids.last() == Some(&BOUNDARY) && fresh.first() == Some(&BOUNDARY);
                let fresh = &fresh[usize::from(repeats)..];
                file += usize::from(first);
                if let Some((_, has_words)) = files.borrow_mut().get_mut(file - 1) {
                    *has_words |= !fresh.is_empty();
                }
                ids.extend_from_slice(fresh);
                segments.push(Segment { encoder, len: fresh.len() });
                Ok(())
            },
        )?;
        if ids.last() != Some(&BOUNDARY) {
            ids.push(BOUNDARY);
        }

        let mut encoders: Vec<Encoder> = encoders.into_iter().map(|state| state.1).collect();
        let markers = encoders.iter().map(|encoder| encoder.markers).sum();
        let notes = review(&files.borrow(), ids.len() > 1, markers)?;
        let (vocab, maps) = unite(&mut encoders, min_count, max_words, job)?;
        drop(encoders);
        let mut rest = &mut ids[1..];
        let segments = segments
            .iter()
            .filter_map(|it| Some((&maps[it.encoder], rest.split_off_mut(..it.len)?)));
        job.map(segments, |(map, ids)| {
            for id in ids {
                *id = map[*id as usize];
            }
            Ok(())
        })?;

        let [bos, eos] =
            [BOS, EOS].map(|marker| vocab.id(marker).expect("markers are always kept"));
        rest.fill(eos);
        ids[0] = eos;
        Ok(Self { stream: Stream { ids, vocab_size: vocab.len(), bos, eos }, vocab, notes })
    }
}

/// The chunks of all texts. Each file is added to `files` as it is opened.
fn chunks<'a, 'b: 'a>(
    texts: Texts<'b>,
    cut: Cut,
    files: &'a RefCell<Vec<(String, bool)>>,
    job: &'a Job<'a>,
) -> Result<Box<dyn Iterator<Item = Result<Chunk>> + 'a>> {
    match texts {
        Texts::Files(paths, decoding) => {
            job.stage("reading", check_inputs(paths)?);
            Ok(Box::new(paths.iter().flat_map(move |path| {
                let opened = Input::open(path, decoding, job).and_then(Input::expect_text);
                files.borrow_mut().extend(opened.iter().map(|input| (input.name.clone(), false)));
                let (chunks, error) = match opened {
                    Ok(input) => (Some(input.chunks(cut, CHUNK_BYTES)), None),
                    Err(error) => (None, Some(Err(error))),
                };
                chunks.into_iter().flatten().chain(error)
            })))
        }
        Texts::Strings(strings) => {
            job.stage("reading", 0);
            let (size, mut current, mut taken) = (job.grain(CHUNK_BYTES), String::new(), 0);
            let fill = move |text: &mut String| {
                if taken == current.len() {
                    let Some(next) = strings.next() else { return Ok(false) };
                    (current, taken) = (next?, 0);
                    current.truncate(trim_end(&current).len());
                    current.push_str("\n\n");
                    taken += current.len() - trim_start(&current).len();
                }
                let end = current.ceil_char_boundary(taken + size);
                text.push_str(&current[std::mem::replace(&mut taken, end)..end]);
                job.check().map(|()| true)
            };
            Ok(Box::new(Chunks::new(fill, cut, size)))
        }
    }
}

/// Refuses a corpus without words, and notes what was passed over in any other.
fn review(files: &[(String, bool)], has_words: bool, markers: u64) -> Result<Vec<String>> {
    let empty: Vec<&str> = files.iter().filter(|file| !file.1).map(|file| &*file.0).collect();
    let names = match empty[..] {
        [] => None,
        [only] => Some(only.to_owned()),
        [first, ..] => Some(format!("{first} and {} more", empty.len() - 1)),
    };
    if !has_words {
        return Err(match names {
            Some(names) => {
                Error::file(&names, "the file is empty or has no words; name one with text in it")
            }
            None => Error::Argument(
                "the corpus is empty; give at least one text with a word in it".into(),
            ),
        });
    }
    let skipped = names
        .map(|names| format!("{names}: the file is empty or has no words, so it adds nothing"));
    let dropped =
        format!("dropped {markers} literal {BOS} and {EOS}; sentence markers are added for you");
    Ok(skipped.into_iter().chain((markers > 0).then_some(dropped)).collect())
}

/// One vocabulary for all encoders, and for each encoder the new id of each of its ids.
fn unite(
    encoders: &mut [Encoder],
    min_count: u64,
    max_words: Option<usize>,
    job: &Job<'_>,
) -> Result<(Vocab, Vec<Vec<u32>>)> {
    for marker in [BOS, UNK] {
        encoders[0].words.intern(marker);
    }
    encoders[0].counts.resize(encoders[0].words.len(), 0);
    let sorted = job.map(0..encoders.len(), |number| {
        let sorted = encoders[number].words.sorted().into_iter();
        Ok(sorted.map(|(start, id)| (start, number as u32, id)).collect::<Vec<_>>())
    })?;
    let word = |entry: &(u64, u32, u32)| encoders[entry.1 as usize].words.word(entry.2);
    let mut entries = sorted.concat();
    // A stable sort merges the runs that are already in order.
    entries.sort_by(|a, b| a.0.cmp(&b.0).then_with(|| word(a).cmp(word(b))));
    job.check()?;
    let groups: Vec<_> = entries.chunk_by(|a, b| a.0 == b.0 && word(a) == word(b)).collect();

    let mut keep = vec![true; groups.len()];
    if min_count > 1 || max_words.is_some() {
        let count = |entry: &(u64, u32, u32)| encoders[entry.1 as usize].counts[entry.2 as usize];
        let mut ranked: Vec<(Reverse<u64>, usize)> = (0..groups.len())
            .filter(|&at| ![BOS, EOS, UNK].contains(&word(&groups[at][0])))
            .map(|at| (Reverse(groups[at].iter().map(count).sum()), at))
            .collect();
        ranked.sort_unstable();
        for (rank, (Reverse(count), at)) in ranked.into_iter().enumerate() {
            keep[at] = count >= min_count && max_words.is_none_or(|max| rank < max);
        }
    }

    let kept = || groups.iter().zip(&keep).filter(|(_, keep)| **keep).map(|(group, _)| *group);
    let vocab = Vocab::new(kept().map(|group| word(&group[0])));
    let unk = vocab.id(UNK).expect("markers are always kept");
    let mut maps: Vec<Vec<u32>> =
        encoders.iter().map(|encoder| vec![unk; encoder.words.len()]).collect();
    for (new, group) in (0..).zip(kept()) {
        for &(_, encoder, id) in group {
            maps[encoder as usize][id as usize] = new;
        }
    }
    Ok((vocab, maps))
}
