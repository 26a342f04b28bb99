//! The remaining small languages: jq, SQL, `printf` formats and `env -S`.
#![no_main]

use shell_classify::unstable::languages::{Effect, effects, jq, printf, split_string, sql};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let extended = format!("{text}\n| $ENV");
    let found = effects(jq::scan, &extended);
    assert!(found.contains(&Effect::Environment(None)) || found.contains(&Effect::Unparsed));

    assert!(!effects(sql::scan, &format!("{text}\n; DROP TABLE t")).is_empty());

    let evaluates = printf::numeric_arguments(text, text.len()).next().is_some();
    assert_eq!(evaluates, printf::assigns_or_evaluates(text).numeric);

    if let Some(words) = split_string::split(text) {
        let quote =
            |word: &String| format!("'{}' ", word.replace('\\', r"\\").replace('\'', r"\'"));
        assert_eq!(split_string::split(&words.iter().map(quote).collect::<String>()), Some(words));
    }
});
