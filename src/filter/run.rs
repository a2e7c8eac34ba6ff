//! Streams records from files, through the rules, to the two outputs.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::judge::Verdict;
use super::{Reason, Rules, Summary, json};
use crate::detect::shown_confidence;
use crate::error::choose;
use crate::io::{
    Compression, Decoding, Input, MAX_RECORD, Output, check_inputs, json_string, split_lines,
};
use crate::parallel::Job;
use crate::text::is_space;
use crate::{Error, Result};

/// If this many records at the start are all faulty, the options are more likely to be at fault.
const FAULTY_START: u64 = 1000;

/// What a line of the input is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// JSON if the file is named so or begins as an object does, and otherwise text.
    Auto,
    /// A JSON object.
    Json,
    /// The text itself.
    Lines,
}

impl Format {
    /// The format that users call `name`.
    pub fn named(name: &str) -> Result<Self> {
        choose(
            "format",
            name,
            &[("auto", Self::Auto), ("jsonl", Self::Json), ("lines", Self::Lines)],
        )
    }

    fn is_json(self, path: &Path, head: &[u8]) -> bool {
        let extension = Compression::strip(path).extension().map(OsStr::to_ascii_lowercase);
        let is_named = extension.is_some_and(|it| it == "jsonl" || it == "json" || it == "ndjson");
        let start: Vec<u8> = head.iter().copied().filter(|&it| !is_space(it)).take(3).collect();
        let begins_so = matches!(start[..], [b'{', b'"' | b'}', ..] | [b'[', b'{', b'"']);
        self == Self::Json || self == Self::Auto && (is_named || begins_so)
    }
}

/// A run of the `filter` command.
#[derive(Clone, Debug)]
pub struct Filter<'a> {
    /// Which records are kept.
    pub rules: Rules<'a>,
    /// What a record is.
    pub format: Format,
    /// The field of a JSON record that holds its text.
    pub field: &'a str,
    /// Whether the language, the confidence and any perplexity are added to each record.
    pub annotate: bool,
    /// How the files are read.
    pub decoding: Decoding,
}

/// What a run of lines gave.
#[derive(Default)]
struct Sorted {
    /// The records that were kept, then the others.
    outputs: [Vec<u8>; 2],
    /// For each of those: whether it ends in mid-line.
    unended: [bool; 2],
    summary: Summary,
    /// What is wrong with some lines, counted from 1.
    faults: Vec<(u64, String)>,
    /// The line that ends the whole job, and what is wrong with it.
    fatal: Option<(u64, String)>,
}

impl Filter<'_> {
    /// Writes the records of `inputs` that pass to `kept`, and any others to `rejected`.
    ///
    /// Each faulty record is passed to `report` as a message.
    pub fn run(
        &self,
        inputs: &[PathBuf],
        (kept, rejected): (&Path, Option<&Path>),
        mut report: impl FnMut(Vec<String>) -> Result<()>,
        job: &Job<'_>,
    ) -> Result<Summary> {
        job.stage("filtering", check_inputs(inputs)?);
        let paths: Vec<&Path> = std::iter::once(kept).chain(rejected).collect();
        let compressions: Vec<_> = paths.iter().map(|path| Compression::of(path)).collect();
        let mut outputs =
            paths.iter().map(|it| Output::create(it, job)).collect::<Result<Vec<_>>>()?;
        let (mut total, mut unended, mut faults) = (Summary::default(), [false; 2], Vec::new());
        for path in inputs {
            let input = Input::open(path, self.decoding, job)?.expect_text()?;
            let (name, supply, mut own) = (input.name.clone(), input.supply, Summary::default());
            let (chunks, decoding) = input.records()?;
            // The first line that is not blank decides the format.
            let mut is_json = None;
            let chunks = chunks.map(|chunk| {
                let chunk = chunk?;
                let guess = is_json.unwrap_or_else(|| self.format.is_json(path, &chunk));
                is_json = is_json.or((!chunk.trim_ascii_start().is_empty()).then_some(guess));
                Ok(Lines(chunk, guess))
            });
            let work = |lines: Lines| {
                let mut sorted = self.sort(&lines, decoding, compressions.len());
                for (output, compression) in sorted.outputs.iter_mut().zip(&compressions) {
                    if !output.is_empty() {
                        *output = compression.apply(std::mem::take(output));
                    }
                }
                Ok(sorted)
            };
            supply.map(chunks, job, work, |sorted| {
                let locate = |line, problem| Error::line(&name, own.lines() + line, problem);
                if let Some((line, problem)) = sorted.fatal {
                    return Err(locate(line, problem));
                }
                faults.extend(sorted.faults.into_iter().map(|it| locate(it.0, it.1).to_string()));
                own += sorted.summary;
                total += sorted.summary;
                // Faults are held back for as long as the options may be to blame.
                if total.is_all_faulty() && total.faulty() >= FAULTY_START {
                    return Err(hopeless(&faults[0]));
                } else if !total.is_all_faulty() && !faults.is_empty() {
                    report(std::mem::take(&mut faults))?;
                }
                for (at, output) in outputs.iter_mut().enumerate() {
                    if !sorted.outputs[at].is_empty() {
                        // The last line of one file must not run into the first of the next.
                        if std::mem::replace(&mut unended[at], sorted.unended[at]) {
                            output.write(&compressions[at].apply(b"\n".into()))?;
                        }
                        output.write_now(&sorted.outputs[at])?;
                    }
                }
                Ok(())
            })?;
        }
        if let Some(last) = faults.pop() {
            report(faults)?;
            return Err(hopeless(&last));
        }
        let mut ends = outputs.iter_mut().zip(compressions);
        ends.try_for_each(|(output, compression)| output.write(&compression.apply(Vec::new())))?;
        Output::finish_all(outputs).map(|()| total)
    }

    /// Sorts `lines` into the first `outputs` outputs.
    fn sort(&self, Lines(bytes, is_json): &Lines, decoding: Decoding, outputs: usize) -> Sorted {
        let mut sorted = Sorted::default();
        let lines: Vec<_> = split_lines(bytes).collect();
        let mut records = Vec::with_capacity(lines.len());
        for (number, (line, _)) in (1..).zip(&lines) {
            let problem = if line.len() > MAX_RECORD {
                let limit = MAX_RECORD >> 20;
                format!("the record is longer than {limit} MiB; put each on a line of its own")
            } else if let Some(record) = decoding.decode(line) {
                records.push(record);
                continue;
            } else {
                decoding.complaint()
            };
            return Sorted { fatal: Some((number, problem)), ..sorted };
        }
        let text = |record| match is_json {
            false => Ok(Cow::Borrowed(record)),
            true if str::trim_ascii_start(record).is_empty() => Err((Reason::Blank, String::new())),
            true => json::text(record, self.field),
        };
        let texts: Vec<_> = records.iter().map(|record| text(record)).collect();
        let present: Vec<&str> = texts.iter().flatten().map(|text| &**text).collect();
        let mut verdicts = self.rules.judge(&present, self.annotate).into_iter();
        for (number, ((text, record), (line, ending))) in
            (1..).zip(texts.iter().zip(&records).zip(lines))
        {
            let verdict = match text {
                Ok(_) => verdicts.next().expect("one for each text"),
                Err((reason, problem)) => {
                    sorted
                        .faults
                        .extend((*reason != Reason::Blank).then(|| (number, problem.clone())));
                    Verdict { rejection: Some(*reason), ..Verdict::default() }
                }
            };
            *verdict.rejection.map_or(&mut sorted.summary.kept, |it| {
                &mut sorted.summary.rejected[it as usize]
            }) += 1;
            let at = usize::from(verdict.rejection.is_some());
            let Some(output) = sorted.outputs[..outputs].get_mut(at) else { continue };
            output.reserve(if output.is_empty() { bytes.len() } else { 0 });
            if self.annotate {
                sorted.summary.overwritten +=
                    u64::from(annotate(record, *is_json, verdict, output));
            } else {
                output.extend_from_slice(line);
            }
            output.extend_from_slice(ending);
            sorted.unended[at] = ending.is_empty();
        }
        sorted
    }
}

/// Whole lines, and whether they are JSON.
struct Lines(Vec<u8>, bool);

impl AsRef<[u8]> for Lines {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

/// The error for an input of which no record can be judged.
fn hopeless(example: &str) -> Error {
    Error::Argument(format!(
        "{example}; no record so far has a text, so name its field with --field, turn a JSON array \
         into one object a line, or read plain text with --format lines"
    ))
}

/// Appends a record with what is known of it. Returns whether that replaced any of its fields.
fn annotate(record: &str, is_json: bool, verdict: Verdict<'_>, output: &mut Vec<u8>) -> bool {
    let Some((language, confidence)) = verdict.language else {
        output.extend_from_slice(record.as_bytes());
        return false;
    };
    let language = if is_json { json_string(language) } else { language.into() };
    let confidence = String::from_utf8_lossy(&shown_confidence(confidence)).into_owned();
    let perplexity = verdict.perplexity.map(|perplexity| match perplexity {
        _ if perplexity.is_finite() => format!("{perplexity:.2}"),
        _ => if is_json { "null" } else { "nan" }.into(),
    });
    let mut fields = vec![("language", language), ("confidence", confidence)];
    fields.extend(perplexity.map(|perplexity| ("perplexity", perplexity)));
    if is_json {
        return json::annotate(record, &fields, output);
    }
    output.extend(fields.iter().flat_map(|field| field.1.bytes().chain(*b"\t")));
    output.extend_from_slice(record.as_bytes());
    false
}
