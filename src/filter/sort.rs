//! Sorts a run of lines into the kept and the rejected.

use std::borrow::Cow;

use super::judge::Verdict;
use super::{Filter, Reason, Shape, Summary, json};
use crate::detect::shown_confidence;
use crate::io::{Decoding, MAX_RECORD, json_string, split_lines};

/// What a run of lines gave.
#[derive(Default)]
pub struct Sorted {
    /// The records that were kept, then the others.
    pub outputs: [Vec<u8>; 2],
    /// For each of those: whether it ends in mid-line.
    pub unended: [bool; 2],
    pub summary: Summary,
    /// What is wrong with some lines, counted from 1.
    pub faults: Vec<(u64, String)>,
    /// The line that ends the whole job, and what is wrong with it.
    pub fatal: Option<(u64, String)>,
}

impl Filter<'_> {
    /// Sorts the lines of `bytes`, writing only the first `outputs` outputs.
    pub(super) fn sort(
        &self,
        bytes: &[u8],
        is_json: bool,
        decoding: Decoding,
        outputs: usize,
    ) -> Sorted {
        let (mut sorted, lines) = (Sorted::default(), split_lines(bytes).collect::<Vec<_>>());
        let decoded =
            (1..).zip(&lines).map(|(number, it)| decode(it.0, decoding).map_err(|it| (number, it)));
        let records: Vec<Cow<'_, str>> = match decoded.collect() {
            Ok(records) => records,
            Err(fatal) => return Sorted { fatal: Some(fatal), ..sorted },
        };
        let texts: Vec<_> = records.iter().map(|record| self.text(record, is_json)).collect();
        let present: Vec<&str> = texts.iter().flatten().map(|text| &**text).collect();
        let mut verdicts = self.rules.judge(&present, self.shape == Shape::Annotated).into_iter();
        for (at, (line, ending)) in lines.into_iter().enumerate() {
            let verdict = match &texts[at] {
                Ok(_) => verdicts.next().expect("one for each text"),
                Err((reason, problem)) => {
                    if *reason != Reason::Blank {
                        sorted.faults.push((at as u64 + 1, problem.clone()));
                    }
                    Verdict { rejection: Some(*reason), ..Verdict::default() }
                }
            };
            match verdict.rejection {
                None => sorted.summary.kept += 1,
                Some(reason) => sorted.summary.rejected[reason as usize] += 1,
            }
            let side = usize::from(verdict.rejection.is_some());
            let Some(output) = sorted.outputs[..outputs].get_mut(side) else { continue };
            output.reserve(if output.is_empty() { bytes.len() } else { 0 });
            match (self.shape, &texts[at]) {
                (Shape::Annotated, _) => {
                    sorted.summary.overwritten +=
                        u64::from(annotate(&records[at], is_json, verdict, output));
                }
                (Shape::Text, Ok(text)) if side == 0 => output.extend_from_slice(text.as_bytes()),
                _ => output.extend_from_slice(line),
            }
            output.extend_from_slice(ending);
            sorted.unended[side] = ending.is_empty();
        }
        sorted
    }

    fn text<'a>(&self, record: &'a str, is_json: bool) -> Result<Cow<'a, str>, json::Fault> {
        if !is_json {
            Ok(record.into())
        } else if record.trim_ascii_start().is_empty() {
            Err((Reason::Blank, String::new()))
        } else {
            json::text(record, self.field)
        }
    }
}

fn decode(line: &[u8], decoding: Decoding) -> Result<Cow<'_, str>, String> {
    if line.len() > MAX_RECORD {
        let limit = MAX_RECORD >> 20;
        return Err(format!(
            "the record is longer than {limit} MiB; put each on a line of its own"
        ));
    }
    decoding.decode(line).ok_or_else(|| decoding.complaint())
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
