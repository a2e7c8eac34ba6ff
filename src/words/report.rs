//! The output of the `score` command: one line for each line of its input.

use std::io::Write;
use std::path::PathBuf;

use serde_json::json;

use super::{Ends, Scorer, Totals};
use crate::Result;
use crate::io::{Decoding, Output, check_inputs, json_string, map_lines};
use crate::parallel::Job;

/// A model, and how its scores are written.
#[derive(Clone, Copy, Debug)]
pub struct Report<'a> {
    /// The model.
    pub scorer: Scorer<'a>,
    /// Whether each token's score is added.
    pub by_word: bool,
    /// JSON Lines, rather than tab-separated fields.
    pub json: bool,
}

impl Report<'_> {
    /// Scores every line of `paths`, writing to `output` if there is one, and returns the sum.
    pub fn lines(
        &self,
        paths: &[PathBuf],
        decoding: Decoding,
        mut output: Option<&mut Output<'_>>,
        job: &Job<'_>,
    ) -> Result<Totals> {
        check_inputs(paths)?;
        let (mut sum, written) = (Totals::default(), output.is_some());
        let work = |text: &str| {
            let (totals, mut lines) =
                (self.scorer.start().totals(text.split_terminator('\n'), Ends::BOTH), Vec::new());
            for (line, totals) in text.split_terminator('\n').zip(&totals).filter(|_| written) {
                self.write(line, totals, &mut lines).expect("writing to memory cannot fail");
            }
            Ok((totals, lines))
        };
        for path in paths {
            map_lines(path, decoding, job, work, |(totals, lines)| {
                // Added line by line, so that the sum does not depend on where the chunks end.
                sum = Totals::of_words([sum].into_iter().chain(totals));
                output.as_mut().map_or(Ok(()), |output| output.write_now(&lines))
            })?;
        }
        Ok(sum)
    }

    fn write(&self, text: &str, totals: &Totals, line: &mut Vec<u8>) -> std::io::Result<()> {
        let Totals { log10_prob, tokens, unknown, .. } = *totals;
        let (score, perplexity) = (log10_prob as f32, totals.perplexity(true));
        let words = if self.by_word { self.scorer.by_word(text, Ends::BOTH) } else { Vec::new() };
        let words = words
            .iter()
            .map(|(word, it)| (word, it.scored.log10_prob, it.scored.order, it.unknown));
        if self.json {
            let (score, perplexity) = (serde_json::to_string(&score)?, json!(perplexity));
            write!(
                line,
                r#"{{"score": {score}, "perplexity": {perplexity}, "tokens": {tokens}, "unknown": {unknown}"#
            )?;
            if self.by_word {
                let word = |(word, log10_prob, order, unknown): (&String, f32, u32, bool)| {
                    let log10_prob = serde_json::to_string(&log10_prob)?;
                    Ok(format!("[{},{log10_prob},{order},{unknown}]", json_string(word)))
                };
                let words = words.map(word).collect::<std::io::Result<Vec<_>>>()?;
                write!(line, r#", "words": [{}]"#, words.join(","))?;
            }
            return writeln!(line, "}}");
        }
        write!(line, "{score}\t{perplexity:.4}\t{tokens}\t{unknown}")?;
        for (word, log10_prob, order, _) in words {
            write!(line, "\t{word} {log10_prob} {order}")?;
        }
        writeln!(line)
    }
}
