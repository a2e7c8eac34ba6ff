//! Reads texts into one stream of ids, on all threads.

use std::cell::RefCell;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::encode::{BOUNDARY, Encoder};
use super::{Rare, lexicon};
use crate::error::first_of;
use crate::io::{Chunk, Chunks, Cut, Decoding, Input, Span, Spool, check_inputs};
use crate::ngram::{Source, Stream, Vocab};
use crate::parallel::Job;
use crate::text::{BOS, EOS, Splitter, Tokenizer, trim_end, trim_start};
use crate::{Error, Result};

const CHUNK_BYTES: usize = 512 << 10;

/// Where running text comes from.
pub enum Texts<'a> {
    /// Text files, or parts of them.
    Files(&'a [Span], Decoding),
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

impl Corpus {
    /// Reads `texts`, which must have a word in them.
    pub(super) fn read(
        texts: Texts<'_>,
        tokenizer: Tokenizer,
        rare: Rare,
        job: &Job<'_>,
    ) -> Result<Self> {
        let (vocab, stream, review) = encode(texts, tokenizer, rare, job)?;
        Ok(Self { notes: review.notes(stream.places() > 0)?, vocab, stream })
    }
}

/// The words and sentences of `texts`, and what was passed over.
pub(super) fn encode(
    texts: Texts<'_>,
    tokenizer: Tokenizer,
    rare: Rare,
    job: &Job<'_>,
) -> Result<(Vocab, Stream, Review)> {
    // Each file's name, and whether it has yielded a word.
    let (files, mut file) = (RefCell::new(Vec::new()), 0);
    let (mut spool, mut codes) = (Spool::new(job), Vec::from(BOUNDARY.to_ne_bytes()));
    let (mut segments, mut len, mut last) = (Vec::new(), 1, BOUNDARY);
    // What each encoder's vocabulary takes, and whether together they have outgrown the limit.
    let (mut footprints, overflowed) = (vec![0; job.threads()], AtomicBool::new(false));
    let cut = if tokenizer.splitter == Splitter::Whitespace { Cut::Gap } else { Cut::GapOrHan };
    let encoders = job.pipeline(
        chunks(texts, cut, &files, job)?,
        |number| (number, Encoder::new(tokenizer)),
        |(number, encoder), chunk| {
            let fresh = encoder.encode(&chunk, job)?;
            if overflowed.load(Relaxed) {
                encoder.forget();
            }
            Ok((*number, encoder.footprint(), chunk.first, fresh))
        },
        |(encoder, footprint, first, fresh)| {
            footprints[encoder] = footprint;
            let fits = job.memory().is_none_or(|it| it.reserve(footprints.iter().sum()));
            // Reading goes on even so, to learn how much memory would do.
            if overflowed.fetch_or(!fits, Relaxed) || !fits {
                return Ok(());
            }
            let fresh = &fresh[usize::from(last == BOUNDARY && fresh.first() == Some(&BOUNDARY))..];
            file += usize::from(first);
            if let Some((_, has_words)) = files.borrow_mut().get_mut(file - 1) {
                *has_words |= !fresh.is_empty();
            }
            (len, last) = (len + fresh.len(), fresh.last().copied().unwrap_or(last));
            segments.push((len, encoder));
            codes.extend_from_slice(bytemuck::cast_slice(fresh));
            spool.settle(&mut codes, job)
        },
    )?;
    let encoders: Vec<Encoder> = encoders.into_iter().map(|state| state.1).collect();
    if let Some(memory) = job.memory().filter(|_| overflowed.into_inner()) {
        return Err(memory.refusal(encoders.into_iter().map(Encoder::into_estimate).sum()));
    }
    if last != BOUNDARY {
        codes.extend(BOUNDARY.to_ne_bytes());
    }
    let codes = spool.finish(codes, job)?;
    segments.push((codes.len() / 4, 0));

    let review = Review {
        empty: files.take().into_iter().filter(|file| !file.1).map(|file| file.0).collect(),
        markers: encoders.iter().map(|encoder| encoder.markers).sum(),
    };
    job.release();
    let (vocab, maps) = unite_encoders(encoders, rare, job)?;
    let stream = Stream { ids: lexicon::ids(&vocab), codes, segments, maps };
    Ok((vocab, stream, review))
}

/// The chunks of all texts. Each file is added to `files` as it is opened.
fn chunks<'a, 'b: 'a>(
    texts: Texts<'b>,
    cut: Cut,
    files: &'a RefCell<Vec<(String, bool)>>,
    job: &'a Job<'a>,
) -> Result<Box<dyn Iterator<Item = Result<Chunk>> + 'a>> {
    match texts {
        Texts::Files(spans, decoding) => {
            job.stage(
                "reading",
                check_inputs(&spans.iter().map(|it| &it.path).collect::<Vec<_>>())?,
            );
            Ok(Box::new(spans.iter().flat_map(move |span| {
                let opened = span.open(decoding, job).and_then(Input::expect_text);
                // A part may well be empty when the file is not.
                let file = |input: &Input<'_>| (input.name.clone(), span.bytes.is_some());
                files.borrow_mut().extend(opened.iter().map(file));
                let (chunks, error) = match opened {
                    Ok(input) => (Some(input.chunks(cut, CHUNK_BYTES)), None),
                    Err(error) => (None, Some(Err(error))),
                };
                let chunks = chunks.into_iter().flatten().chain(error);
                chunks.map(move |chunk| chunk.map_err(|error| span.locate(error, decoding, job)))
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

/// What was passed over in reading.
#[derive(Clone, Debug, Default)]
pub struct Review {
    /// The names of the files without words.
    pub empty: Vec<String>,
    /// How many literal `<s>` and `</s>` were dropped.
    pub markers: u64,
}

impl std::iter::Sum for Review {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |mut all, part| {
            all.empty.extend(part.empty);
            Self { markers: all.markers + part.markers, ..all }
        })
    }
}

impl Review {
    /// Refuses a corpus without words, and tells the user about any other.
    pub fn notes(&self, has_words: bool) -> Result<Vec<String>> {
        let names = first_of(self.empty.iter().cloned());
        if !has_words {
            return Err(match names {
                Some(names) => Error::file(
                    &names,
                    "the file is empty or has no words; name one with text in it",
                ),
                None => Error::Argument(
                    "the corpus is empty; give at least one text with a word in it".into(),
                ),
            });
        }
        let skipped = names
            .map(|names| format!("{names}: the file is empty or has no words, so it adds nothing"));
        let dropped = format!(
            "dropped {} literal {BOS} and {EOS}; sentence markers are added for you",
            self.markers
        );
        Ok(skipped.into_iter().chain((self.markers > 0).then_some(dropped)).collect())
    }
}

/// One vocabulary for all encoders, and for each encoder the new id of each of its ids.
fn unite_encoders(
    encoders: Vec<Encoder>,
    rare: Rare,
    job: &Job<'_>,
) -> Result<(Vocab, Vec<Vec<u32>>)> {
    let lists = job.map(encoders, |encoder| Ok(encoder.into_sorted()))?;
    let entries = lists.iter().map(|list| list.words.iter().zip(list.counts.iter())).collect();
    let (vocab, by_rank) = lexicon::unite(entries, rare, job)?;
    let maps = job.map(lists.into_iter().zip(by_rank), |(list, by_rank)| {
        let mut map = vec![0; by_rank.len()];
        for (old, new) in list.ids.into_iter().zip(by_rank) {
            map[old as usize] = new;
        }
        Ok(map)
    })?;
    Ok((vocab, maps))
}
