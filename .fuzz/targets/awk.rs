//! No program can hide a rule that follows it.
#![no_main]

use shell_classify::unstable::languages::{Effect, awk, effects};

libfuzzer_sys::fuzz_target!(|program: &str| {
    let extended = format!("{program}\n\n{{ print > \"marker\" }}");
    let found = effects(awk::scan, &extended);
    assert!(
        found.contains(&Effect::Write(Some("marker".into()))) || found.contains(&Effect::Unparsed)
    );
});
