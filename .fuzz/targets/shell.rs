//! The shell parser with the whole analysis, on any bytes.
#![no_main]

#[path = "../../tests/properties/invariants.rs"]
mod invariants;

use shell_classify::{Class, Classifier};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let classifier = Classifier::new();
    let analysis = classifier.analyze_bytes(bytes);
    invariants::check(&analysis);
    // Only a here-document can be left open in a read. Otherwise the next line is a command.
    let has_document = analysis.text().replace("\\\n", "").contains("<<");
    if analysis.class() == Class::Read && !has_document {
        let extended = classifier.analyze(&format!("{}\n\ntouch marker", analysis.text()));
        assert_ne!(extended.class(), Class::Read);
    }
});
