//! `classify serve`.

use std::io::{BufRead, BufReader, Write};

use serde_json::{Value, json};

use crate::home::{Home, rule};

fn replies(home: &Home, input: &[u8]) -> Vec<Value> {
    let output = home.run(&["serve"], input);
    assert!(output.status.success());
    output.stdout.lines().map(|line| serde_json::from_str(&line.unwrap()).unwrap()).collect()
}

/// Sends the requests at once. Each reply must hold the value at its pointer.
fn converse(home: &Home, script: &[(Value, &str, Value)]) {
    let input: String = script.iter().map(|(request, ..)| format!("{request}\n")).collect();
    let replies = replies(home, input.as_bytes());
    assert_eq!(replies.len(), script.len());
    for ((request, pointer, expected), reply) in script.iter().zip(replies) {
        assert_eq!(reply.pointer(pointer), Some(expected), "{request}: {reply}");
    }
}

fn check(request: Value, decision: &str) -> (Value, &str, Value) {
    (request, "/decision", json!(decision))
}

#[test]
fn a_reply_is_the_verdict_with_the_requests_id() {
    let home = Home::new();
    let mut verdict: Value =
        serde_json::from_str(&home.expect(1, &["check", "--json", "sort -o b a"])).unwrap();
    verdict["id"] = json!({"call": [7]});
    assert_eq!(replies(&home, br#"{"id": {"call": [7]}, "command": "sort -o b a"}"#), [verdict]);
}

#[test]
fn a_request_sets_its_own_options() {
    let home = Home::new();
    let (project, outside) = (home.path("project"), home.path("elsewhere"));
    converse(
        &home,
        &[
            check(json!({"argv": ["echo", "$(rm x)"]}), "allow"),
            check(json!({"command": "touch a"}), "ask"),
            check(json!({"command": "touch a", "mode": "auto"}), "allow"),
            check(
                json!({"command": "touch a", "mode": "auto", "cwd": "/usr", "workspace": project}),
                "ask",
            ),
            check(json!({"command": "touch a", "mode": "auto", "cwd": outside}), "allow"),
            check(json!({"command": "ls", "planning": true}), "deny"),
            check(json!({"command": "ls", "planning": null}), "allow"),
            check(
                json!({"command": "touch ../elsewhere/a", "mode": "auto", "workspace": [project, outside]}),
                "allow",
            ),
            check(json!({"command": "git push", "mode": "full", "no_publish": true}), "deny"),
            check(json!({"command": "git push", "mode": "full", "profile": "fermata"}), "deny"),
            check(json!({"command": "git push", "mode": "full"}), "allow"),
        ],
    );
}

#[test]
fn grants_last_for_their_session_and_are_not_stored() {
    let home = Home::new();
    let test = |session, decision| {
        check(json!({"command": "npm test -- a", "session": session}), decision)
    };
    let grant = |request| (request, "/grants/0/key", json!("npm test"));
    converse(
        &home,
        &[
            test("a", "ask"),
            grant(json!({"op": "grant", "command": "npm test", "session": "a"})),
            test("a", "allow"),
            test("b", "ask"),
            grant(json!({"op": "grants"})),
            (json!({"op": "revoke", "key": "npm test"}), "/removed", json!(1)),
            test("a", "ask"),
            grant(json!({"op": "grant", "command": "npm test | tail", "cover": "suggestions"})),
            check(json!({"command": "npm test"}), "allow"),
            (json!({"op": "clear", "session": "b"}), "/removed", json!(0)),
            (json!({"op": "clear"}), "/removed", json!(1)),
            grant(json!({"op": "grant", "command": "npm test", "lifetime": "once"})),
            check(json!({"command": "npm test"}), "allow"),
            check(json!({"command": "npm test"}), "ask"),
            grant(json!({"op": "deny", "command": "npm test", "note": "too slow"})),
            check(json!({"command": "npm test"}), "deny"),
        ],
    );
    assert!(!home.path(".local").exists());
}

#[test]
fn a_bad_line_gets_an_error_and_the_server_goes_on() {
    let long = vec![b'x'; 17 << 20];
    let lines: [(&[u8], Value); 9] = [
        (b"ls", json!(null)),
        (b"[1, \"check\", \"ls\"]", json!(null)),
        (b"{\"id\": 1, \xff}", json!(null)),
        (&long, json!(null)),
        (br#"{"id": 2}"#, json!(2)),
        (br#"{"command": 5, "id": 3}"#, json!(3)),
        (br#"{"id": 4, "op": "run", "command": "ls"}"#, json!(4)),
        (br#"{"id": 5, "command": "ls", "mode": "gaurded"}"#, json!(5)),
        (br#"{"id": 6, "op": "grant", "command": "git push --force"}"#, json!(6)),
    ];
    let mut input = lines.iter().map(|(line, _)| *line).collect::<Vec<_>>().join(&b"\r\n\n"[..]);
    input.extend(b"\n{\"command\": \"ls\"}");
    let replies = replies(&Home::new(), &input);
    for ((_, id), reply) in lines.iter().zip(&replies) {
        assert_eq!(reply, &json!({"id": id, "error": reply["error"].as_str().unwrap()}));
    }
    assert_eq!(replies[lines.len()]["decision"], "allow");
}

#[test]
fn each_reply_comes_at_once_and_follows_the_configuration() {
    let home = Home::new();
    let mut server = home.command(&["serve"]).spawn().unwrap();
    let mut output = BufReader::new(server.stdout.take().unwrap()).lines();
    let mut ask = || {
        server.stdin.as_ref().unwrap().write_all(b"{\"command\": \"ls\"}\n").unwrap();
        serde_json::from_str::<Value>(&output.next().unwrap().unwrap()).unwrap()
    };
    assert_eq!(ask()["decision"], "allow");
    home.write(".config/classify/config.toml", &format!("version = 1\n{}", rule("deny", "ls")));
    assert_eq!(ask()["decision"], "deny");
    home.write(".config/classify/config.toml", "[[rules");
    assert!(ask()["error"].as_str().unwrap().contains("config.toml"));
    assert!(server.wait().unwrap().success());
}
