//! The option matcher and the argument parsers: each line of the input is one word of a command.
#![no_main]

#[path = "../../tests/properties/invariants.rs"]
mod invariants;

use shell_classify::{Class, Classifier};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let classifier = Classifier::new();
    let words: Vec<&str> = text.split('\n').collect();
    let analysis = classifier.analyze_argv(&words);
    invariants::check(&analysis);
    if analysis.class() == Class::Read {
        let command = analysis.commands().next().expect("a read has a command");
        assert!(command.argv().eq(words.iter().copied().map(Some)));
    }
    // Unquoted, the same words bring in globs, variables and substitutions.
    invariants::check(&classifier.analyze(&words.join(" ")));
});
