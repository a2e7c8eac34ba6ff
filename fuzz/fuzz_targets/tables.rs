//! Any text as a saved bigram table.
#![no_main]

use ngramfast::bigram::{Smoothing, Table};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let counted = Table::from_text(text);
    assert_eq!(Table::parse("", &counted.to_text()).unwrap(), counted);
    let Ok(table) = Table::parse("", text) else { return };
    assert_eq!(Table::parse("", &table.to_text()).unwrap(), table);
    for name in ["mle", "add-one", "good-turing"] {
        let smoothing = Smoothing::named(name).unwrap();
        let log = table.log_probability(text, smoothing, "");
        assert!(log <= 1e-6, "{name} gives a log probability of {log}");
    }
});
