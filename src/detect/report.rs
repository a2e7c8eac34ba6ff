//! The output of the `detect` command: one line for each text, file, or line of a file.

use std::path::PathBuf;

use super::sample::{read_excerpt, read_file_excerpt};
use super::{Detector, Language};
use crate::Result;
use crate::io::{
    Decoding, Input, Output, check_inputs, display_name, json_string, map_lines, split_lines,
};
use crate::parallel::Job;

/// A detector, and how its answers are written.
#[derive(Clone, Copy, Debug)]
pub struct Report<'a> {
    /// The detector.
    pub detector: &'a Detector,
    /// How many languages each answer has.
    pub top: usize,
    /// JSON Lines, rather than tab-separated fields.
    pub json: bool,
}

impl Report<'_> {
    /// Answers a text as a whole, or each of its `lines`.
    pub fn text(&self, text: &str, lines: bool) -> Vec<u8> {
        if lines && !text.is_empty() {
            self.texts(split_lines(text.as_bytes()).map(|line| line.0))
        } else {
            self.texts([text.as_bytes()].into_iter())
        }
    }

    fn texts<'t>(&self, texts: impl Iterator<Item = &'t [u8]>) -> Vec<u8> {
        let (mut codes, mut lines) = (Vec::new(), Vec::new());
        for text in texts {
            let codes = read_excerpt(text, &mut codes);
            self.write(&self.detector.rank(codes, self.top), None, &mut lines);
        }
        lines
    }

    /// Answers every line of `paths`.
    pub fn lines(
        &self,
        paths: &[PathBuf],
        decoding: Decoding,
        output: &mut Output<'_>,
        job: &Job<'_>,
    ) -> Result<()> {
        check_inputs(paths)?;
        let work = |text: &str| Ok(self.texts(text.split_terminator('\n').map(str::as_bytes)));
        paths.iter().try_for_each(|path| {
            map_lines(path, decoding, job, work, |lines| output.write_now(&lines))
        })
    }

    /// Answers each of `paths` as a whole, naming the file if there are several.
    pub fn files(
        &self,
        paths: &[PathBuf],
        decoding: Decoding,
        output: &mut Output<'_>,
        job: &Job<'_>,
    ) -> Result<()> {
        check_inputs(paths)?;
        let answer = |(): &mut (), path: &PathBuf| {
            let mut codes = job.nested(|job| {
                read_file_excerpt(Input::open(path, decoding, job)?.expect_text()?)
            })?;
            let (name, mut line) = ((paths.len() > 1).then(|| display_name(path)), Vec::new());
            self.write(&self.detector.rank(&mut codes, self.top), name.as_deref(), &mut line);
            Ok(line)
        };
        job.pipeline(paths.iter().map(Ok), |_| (), answer, |line| output.write_now(&line)).map(drop)
    }

    fn write(&self, ranked: &[(Language, f64)], file: Option<&str>, line: &mut Vec<u8>) {
        let string = |text: &str, line: &mut Vec<u8>| {
            if self.json {
                line.extend(json_string(text).bytes());
            } else {
                line.extend(text.bytes());
            }
        };
        let pair = |&(language, confidence): &(Language, f64), line: &mut Vec<u8>| {
            line.extend(if self.json { "\"language\": " } else { "" }.bytes());
            string(self.detector.code(language), line);
            line.extend(if self.json { ", \"confidence\": " } else { "\t" }.bytes());
            line.extend(shown_confidence(confidence));
        };
        let [open, more, between, after, named, close] = if self.json {
            ["{", ", \"others\": [{", "}, {", "}]", ", \"file\": ", "}\n"]
        } else {
            ["", "\t", "\t", "", "\t", "\n"]
        };
        for (at, entry) in ranked.iter().enumerate() {
            line.extend([open, more, between][at.min(2)].bytes());
            pair(entry, line);
        }
        line.extend(if ranked.len() > 1 { after } else { "" }.bytes());
        if let Some(file) = file {
            line.extend(named.bytes());
            string(file, line);
        }
        line.extend(close.bytes());
    }
}

/// A confidence to three places. It is rounded down, so as to pass the same thresholds.
pub fn shown_confidence(confidence: f64) -> [u8; 5] {
    let thousandths = (confidence * 1000.0) as u16;
    let [units, a, b, c] = [1000, 100, 10, 1].map(|place| b'0' + (thousandths / place % 10) as u8);
    [units, b'.', a, b, c]
}
