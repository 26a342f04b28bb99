//! The shell parser with the whole analysis, on any bytes.
#![no_main]

#[path = "../../tests/properties/invariants.rs"]
mod invariants;

use shell_classify::{Class, Classifier};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let classifier = Classifier::new();
    let analysis = classifier.analyze_bytes(bytes);
    invariants::check(&analysis);
    if analysis.class() == Class::Read {
        // A read is complete, so the line after it is a command of its own.
        let extended = classifier.analyze(&format!("{}\n\ntouch marker", analysis.text()));
        assert_ne!(extended.class(), Class::Read);
    }
});
