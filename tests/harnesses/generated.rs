//! Completions, the manual and the schemas.

use serde_json::Value;

use crate::home::{Home, rule};

#[test]
fn completions_and_the_manual_follow_the_command_line() {
    let home = Home::new();
    for shell in ["bash", "zsh", "fish"] {
        let script = home.expect(0, &["completions", shell]);
        assert!(script.contains("uninstall") && script.contains("dry-run"), "{shell}");
    }
    assert!(home.expect(0, &["man"]).contains(".TH classify 1"));
    home.expect(0, &["man", "pages"]);
    assert!(home.read("project/pages/classify-install.1").contains(r"\-\-dry\-run"));
}

/// Checks the keys and enumerated values, which is where a schema drifts from its subject.
fn assert_described(value: &Value, schema: &Value) {
    if let Some(choices) = schema["oneOf"].as_array() {
        assert!(choices.iter().any(|choice| choice["const"] == *value), "{value} is not listed");
    }
    for key in schema["required"].as_array().into_iter().flatten() {
        assert!(value.get(key.as_str().unwrap()).is_some(), "{value} lacks {key}");
    }
    for (key, field) in value.as_object().into_iter().flatten() {
        let described = schema["properties"].get(key);
        assert_described(field, described.unwrap_or_else(|| panic!("`{key}` is not described")));
    }
    for item in value.as_array().into_iter().flatten() {
        assert_described(item, &schema["items"]);
    }
}

#[test]
fn the_schema_describes_real_verdicts() {
    let home = Home::configured(&rule("deny", "make *"));
    let schema = serde_json::from_str(&home.expect(0, &["schema", "verdict"])).unwrap();
    for command in ["ls", "sort -o b a | $x", "rm -rf /", "git push origin main", "make", "a 'b"] {
        let output = home.run(&["check", "--json", command], b"");
        assert_described(&serde_json::from_slice(&output.stdout).unwrap(), &schema);
    }
}
