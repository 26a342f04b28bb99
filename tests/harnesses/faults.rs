//! The hook answers whatever happens, and then allows nothing.

use std::io::Write;

use serde_json::{Value, json};

use crate::home::{HARNESSES, Home, decision};

#[test]
fn bad_input_allows_nothing_and_says_why() {
    let home = Home::new();
    let deep = "[".repeat(100_000);
    let inputs: [&[u8]; 9] = [
        b"",
        b"ls",
        b"[]",
        b"{}",
        b"{\"tool_name\": 7}",
        b"{\"tool_name\": \"Bash\", \"tool_in",
        b"{\"command\": \"ls \xff\"}",
        b"{\"command\": [\"ls\"]}",
        deep.as_bytes(),
    ];
    for harness in HARNESSES {
        for input in inputs {
            let answer = home.answer(&format!("{harness} --mode full"), input);
            assert!(matches!(decision(&answer), "ask" | "-"), "{harness}: {answer}");
            assert!(answer.to_string().contains("cannot judge"), "{harness}: {answer}");
        }
    }
}

#[test]
fn huge_input_allows_nothing() {
    let home = Home::new();
    assert_eq!(decision(&home.ask("claude-code", &format!("echo {}", "a".repeat(4 << 20)))), "-");
    let answer = home.answer("claude-code", vec![b' '; 65 << 20]);
    assert!(answer["systemMessage"].as_str().unwrap().contains("larger than 64 MiB"));
}

#[test]
fn odd_but_valid_events_are_still_judged() {
    let home = Home::new();
    let event = home.event("kimi", "rm -rf / # HERE").to_string();
    let nested = format!("{{\"new\": {}{},", "[".repeat(500), "]".repeat(500));
    for input in [
        event.replace("HERE", r"\ud83d"),
        format!("\u{feff}{event}\r\n"),
        event.replacen('{', &nested, 1),
    ] {
        let answer = home.answer("kimi", &input);
        assert!(decision(&answer) == "deny" && answer.get("systemMessage").is_none(), "{answer}");
    }
}

#[test]
fn bad_options_and_configuration_hold_all_but_reads() {
    let (sound, broken) = (Home::new(), Home::configured("[[rules"));
    for (home, options, cause) in [
        (&sound, "--frobnicate", "--frobnicate"),
        (&sound, "--mode gaurded", "gaurded"),
        (&sound, "--mode", "--mode"),
        (&broken, "", "config.toml"),
    ] {
        for (harness, read, write) in [("claude-code", "ask", "ask"), ("gemini", "-", "deny")] {
            for (command, expected) in [("ls", read), ("git push", write)] {
                let answer = home.ask(&format!("{harness} {options}"), command);
                assert_eq!(decision(&answer), expected, "{harness} {options} {command}");
                assert!(answer["systemMessage"].as_str().unwrap().contains(cause), "{answer}");
            }
        }
    }
}

#[test]
fn a_missing_or_unknown_harness_gets_only_a_message() {
    let home = Home::new();
    for call in ["", "claude", "--mode full"] {
        let answer = home.answer(call, home.event("claude-code", "ls").to_string());
        assert_eq!(answer, json!({"systemMessage": answer["systemMessage"].as_str().unwrap()}));
    }
}

#[test]
fn an_option_before_the_subcommand_does_not_fail() {
    let home = Home::new();
    let event = home.event("claude-code", "ls").to_string();
    let output = home.run(&["--mode", "ask", "hook", "claude-code"], event.as_bytes());
    assert!(output.status.success());
    assert_eq!(decision(&serde_json::from_slice::<Value>(&output.stdout).unwrap()), "ask");
}

#[test]
fn closed_outputs_do_not_change_the_exit_status() {
    let mut child = Home::new().command(&["hook", "gemini"]).spawn().unwrap();
    drop((child.stdout.take(), child.stderr.take()));
    child.stdin.take().unwrap().write_all(b"not JSON").unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(0));
}
