//! Model files with some bytes replaced, opened as if their checksum were right.
#![no_main]

use std::sync::LazyLock;

use ngramfast::detect::{self, Detector, Recipe};
use ngramfast::io::{Container, Decoding, Kind, Span, Trust};
use ngramfast::ngram::Counting;
use ngramfast::parallel::Job;
use ngramfast::words::{self, Rare, Settings, Smoothing, Texts};
use ngramfast_fuzz::{TEXT, ask_detector, ask_words, example};

static FILES: LazyLock<[(Kind, Vec<u8>); 3]> = LazyLock::new(|| {
    let job = &Job::single();
    let words = |smoothing| {
        let counting = Counting::new(3, &[0]).unwrap();
        let settings =
            Settings { tokenizer: Default::default(), counting, smoothing, rare: Rare::default() };
        let files = [Span::whole(example("examples/messages.txt"))];
        let model = words::Model::train(Texts::Files(&files, Decoding::default()), settings, job);
        (Kind::Words, model.unwrap().0.sections())
    };
    let detector = detect::Model::train(&example("examples"), &Recipe::default(), job).unwrap();
    [
        words(Smoothing::Backoff),
        words(Smoothing::KneserNey),
        (Kind::Detector, detector.0.sections()),
    ]
    .map(|(kind, sections)| (kind, sections.parts(kind, job).unwrap().concat()))
});

libfuzzer_sys::fuzz_target!(|input: (u8, Vec<(u16, u8)>)| {
    let (kind, mut file) = FILES[usize::from(input.0) % FILES.len()].clone();
    // Most of a detector is its alphabet, so odd places count from the end of the file.
    let len = file.len();
    for (place, byte) in input.1 {
        let at = usize::from(place / 2) % len;
        file[if place % 2 == 0 { at } else { len - 1 - at }] = byte;
    }
    let opened = Container::new(String::new(), file.into(), kind, Trust::Bundled, &Job::single());
    let Ok(file) = opened else { return };
    if kind == Kind::Words {
        words::Model::read(&file).iter().for_each(ask_words);
    } else if let Ok(detector) =
        detect::Model::read(&file).and_then(|it| Detector::new(it, None, 0.0))
    {
        ask_detector(&detector, TEXT.as_bytes());
    }
});
