//! Any bytes through every tokenizer, the chunked reader of training, and the detector.
#![no_main]

use std::sync::LazyLock;

use ngramfast::detect::{self, Detector};
use ngramfast::io::Trust;
use ngramfast::ngram::Counting;
use ngramfast::parallel::Job;
use ngramfast::text::{Splitter, Tokenizer};
use ngramfast::words::{Model, Query, Rare, Settings, Smoothing, Texts, sentences};
use ngramfast_fuzz::{ask_detector, example};

static DETECTOR: LazyLock<Detector> = LazyLock::new(|| {
    let path = example("python/ngramfast/models/languages.ngf");
    let model = detect::Model::load(&path, Trust::Bundled, &Job::single()).unwrap();
    Detector::new(model, None, 0.0).unwrap()
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    ask_detector(&DETECTOR, bytes);
    let text = String::from_utf8_lossy(bytes);
    let splitter = Splitter::ALL[bytes.len() % 3].1;
    let tokenizer = Tokenizer { splitter, paragraphs: bytes.len().is_multiple_of(2) };
    let (_, sentences) = sentences(tokenizer, &text, &Job::single()).unwrap();

    let (counting, smoothing) = (Counting::new(2, &[0]).unwrap(), Smoothing::KneserNey);
    let settings = Settings { tokenizer, counting, smoothing, rare: Rare::default() };
    let job = Job::single().with_grain(std::num::NonZero::new(8 + bytes.len() / 3));
    match Model::train(Texts::Strings(&mut [Ok(text.to_string())].into_iter()), settings, &job) {
        Ok((model, _)) => {
            let counted = (model.sentences() as usize, model.tokens() as usize);
            assert_eq!(counted, (sentences.len(), sentences.iter().map(Vec::len).sum()));
            model.predict(&text, Query::default());
        }
        Err(_) => assert!(sentences.is_empty()),
    }
});
