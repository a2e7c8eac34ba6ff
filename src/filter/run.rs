//! Streams records from files, through the rules, to the two outputs.

use std::path::{Path, PathBuf};

use super::format::opens_array;
use super::{Format, Rules, Summary};
use crate::error::choose;
use crate::io::{Compression, Decoding, Input, Output, check_inputs};
use crate::parallel::Job;
use crate::{Error, Result};

/// If this many records at the start are all faulty, the options are more likely to be at fault.
const FAULTY_START: u64 = 1000;

/// What is written of a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// Its bytes.
    Unchanged,
    /// All of it, with the language, the confidence and any perplexity.
    Annotated,
    /// Only the text of one that is kept, and the bytes of any other.
    Text,
}

impl Shape {
    /// The shape that the command line calls `name`.
    pub fn named(name: &str) -> Result<Self> {
        let all =
            [("unchanged", Self::Unchanged), ("annotated", Self::Annotated), ("text", Self::Text)];
        choose("shape", name, &all)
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
    /// What is written of a record.
    pub shape: Shape,
    /// How the files are read.
    pub decoding: Decoding,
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
                if is_json.is_none() && guess && opens_array(&chunk) {
                    let problem = "this is not JSON Lines; turn a JSON array into one object a \
                                   line, as `jq -c '.[]'` does";
                    return Err(Error::file(&name, problem));
                }
                is_json = is_json.or((!chunk.trim_ascii_start().is_empty()).then_some(guess));
                Ok(Lines(chunk, guess))
            });
            let work = |Lines(bytes, is_json)| {
                let mut sorted = self.sort(&bytes, is_json, decoding, compressions.len());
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
