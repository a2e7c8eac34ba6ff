//! What the fuzz targets share: asking a model everything.

use std::path::PathBuf;

use ngramfast::detect::{Detector, read_excerpt};
use ngramfast::parallel::Job;
use ngramfast::words::{Ends, Listing, Merging, Model, Query, Rare, Sampling, Smoothing, Texts};

pub const TEXT: &str = "Thanks for the tea. See you at the station, où est la gare? a b 東京";

/// A file or folder of the repository.
pub fn example(name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "..", name].iter().collect()
}

/// Errors are fine. Panics, hangs and runaway allocations are not.
pub fn ask_words(model: &Model) {
    let job = &Job::single();
    for (text, prefix) in [("", ""), ("thanks for the", ""), ("a", "b"), ("see you", "a")] {
        for it in model.predict(text, Query { k: Some(20), prefix, ..Query::default() }) {
            model.spelling(it.id);
        }
        let _ = model.count(text);
    }
    if let Ok(scorer) = model.scorer() {
        scorer.by_word(TEXT, Ends::BOTH);
        TEXT.split(' ').fold(Default::default(), |state: ngramfast::ngram::State, word| {
            scorer.advance(&state, word).1
        });
        let _ = model.write_arpa("/dev/null".as_ref(), job);
    }
    for (order, top) in (1..=model.order()).zip([3, usize::MAX].into_iter().cycle()) {
        let _ = model.ngrams(Listing { order, top, special: top > 3 }, |_, _| (), Ok, job);
    }
    let _ = (model.coverage(&[0.5]), model.tokens());
    let _ = model.generate("", Sampling { seed: 0, temperature: 1.0, max_words: 8 }, job);
    let _ = model.evaluate(Texts::Strings(&mut [Ok("see you at the".into())].into_iter()), job);
    for smoothing in [Smoothing::Backoff, Smoothing::KneserNey] {
        let merging = Merging { order: None, prune: vec![0, 1], smoothing, rare: Rare::default() };
        let _ = Model::merge(vec![(String::new(), model.clone())], &merging, job);
    }
}

/// The same for a detector.
pub fn ask_detector(detector: &Detector, text: &[u8]) {
    let codes = read_excerpt(text, &mut Vec::new()).to_vec();
    detector.code(detector.detect(&mut codes.clone()));
    detector.rank(&mut codes.clone(), 3);
    let _ = detector.spans(&mut codes.clone(), &Job::single());
}
