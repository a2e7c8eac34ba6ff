//! Decides about texts.

use super::Reason;
use crate::detect::{Detector, Language, read_excerpt};
use crate::words::{Ends, Scorer};
use crate::{Error, Result};

/// What a text must be like to be kept, and the models that tell.
#[derive(Clone, Debug)]
pub struct Rules<'a> {
    detector: &'a Detector,
    keep: Option<Vec<Language>>,
    min_confidence: f64,
    scorer: Option<Scorer<'a>>,
    max_perplexity: Option<f64>,
}

/// What is known of a text.
#[derive(Clone, Copy, Debug, Default)]
pub struct Verdict<'a> {
    pub rejection: Option<Reason>,
    /// Its language, with the confidence if that was needed.
    pub language: Option<(&'a str, f64)>,
    /// Its perplexity, if that was needed: NaN for a text without words.
    pub perplexity: Option<f64>,
}

impl<'a> Rules<'a> {
    /// Keeps the texts in the languages `keep`, or any, if they pass the two thresholds.
    pub fn new(
        detector: &'a Detector,
        keep: Option<&[String]>,
        min_confidence: f64,
        scorer: Option<Scorer<'a>>,
        max_perplexity: Option<f64>,
    ) -> Result<Self> {
        Detector::check_confidence(min_confidence)?;
        if let Some(limit) = max_perplexity.filter(|limit| limit.is_nan() || *limit < 1.0) {
            let problem = format!("the maximum perplexity must be 1 or more, not {limit}");
            return Err(Error::Argument(problem));
        }
        let keep = keep.map(|codes| detector.find_all(codes)).transpose()?;
        Ok(Self { detector, keep, min_confidence, scorer, max_perplexity })
    }

    /// What the user should know about these rules.
    pub fn notes(&self) -> Vec<String> {
        let note = "the model was trained with <unk>, so a text of unknown words has a low \
                    perplexity; for filtering, leave out rare words with --prune 1 instead";
        self.scorer
            .filter(|it| it.expects_unknown_words())
            .map(|_| note.into())
            .into_iter()
            .collect()
    }

    /// Judges `texts`. Unless they are to be described `fully`, only what decides is found out.
    pub(super) fn judge(&self, texts: &[&str], fully: bool) -> Vec<Verdict<'a>> {
        let mut room = Vec::new();
        let mut verdicts: Vec<_> =
            texts.iter().map(|it| self.by_language(it, fully, &mut room)).collect();
        let Some(scorer) = self.scorer else { return verdicts };
        let open = texts.iter().zip(&mut verdicts).filter(|it| fully || it.1.rejection.is_none());
        let (texts, open): (Vec<&str>, Vec<_>) = open.unzip();
        for (verdict, totals) in
            open.into_iter().zip(scorer.start().totals(texts.into_iter(), Ends::BOTH))
        {
            let perplexity = if totals.has_words() { totals.perplexity(true) } else { f64::NAN };
            let rejection = self.max_perplexity.and_then(|limit| match perplexity {
                _ if perplexity.is_nan() => Some(Reason::NoWords),
                _ => (perplexity > limit).then_some(Reason::Perplexity),
            });
            (verdict.rejection, verdict.perplexity) =
                (verdict.rejection.or(rejection), Some(perplexity));
        }
        verdicts
    }

    fn by_language(&self, text: &str, fully: bool, room: &mut Vec<u32>) -> Verdict<'a> {
        let with_confidence = fully || self.min_confidence > 0.0;
        let detector = self.detector;
        if !with_confidence && self.keep.is_none() {
            return Verdict::default();
        }
        let codes = read_excerpt(text.as_bytes(), room);
        let (language, confidence) = if with_confidence {
            detector.rank(codes, 1)[0]
        } else {
            (detector.detect(codes), 0.0)
        };
        let rejection = if self.keep.as_ref().is_some_and(|keep| !keep.contains(&language)) {
            Some(Reason::Language)
        } else {
            (confidence < self.min_confidence).then_some(Reason::Confidence)
        };
        Verdict {
            rejection,
            language: Some((detector.code(language), confidence)),
            perplexity: None,
        }
    }
}
