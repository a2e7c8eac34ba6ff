//! Any bytes as an ARPA file.
#![no_main]

use ngramfast::io::{Decoding, Input};
use ngramfast::parallel::Job;
use ngramfast::words::Model;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let job = &Job::single().with_grain(std::num::NonZero::new(16 + bytes.len() % 64));
    let input = Input::new(String::new(), bytes, true, Decoding::default(), job);
    if let Ok((model, _)) = input.and_then(|input| Model::from_arpa(input, job)) {
        ngramfast_fuzz::ask_words(&model);
    }
});
