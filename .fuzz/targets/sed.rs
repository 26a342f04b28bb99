//! No script can hide a command that follows it.
#![no_main]

use shell_classify::unstable::languages::{Effect, effects, sed};

libfuzzer_sys::fuzz_target!(|script: &str| {
    // The empty line ends any text that the script leaves open.
    let extended = format!("{script}\n\nw marker");
    let found = effects(sed::scan, &extended);
    assert!(
        found.contains(&Effect::Write(Some("marker".into()))) || found.contains(&Effect::Unparsed)
    );
    for effect in effects(sed::scan, script) {
        if let Effect::Read(Some(name)) | Effect::Write(Some(name)) = effect {
            assert!(!name.is_empty() && !name.contains('\n'));
        }
    }
});
