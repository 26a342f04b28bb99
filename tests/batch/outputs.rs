//! The summary, JSON, CSV, labels and `--fail-on`.

use serde_json::json;

use crate::{Home, assert_has};

const COMMANDS: &str =
    "ls\nls -l | wc -l\nsort -o a b\nsort -o c d\nfrobnicate\nrm -rf build\nrm -rf /\ncat .env\n";

#[test]
fn the_summary_counts_and_places() {
    let home = Home::with("a.txt", COMMANDS);
    let totals = home.run("batch --summary-json a.txt").json();
    assert_eq!(totals["decisions"], json!({"allow": 2, "ask": 6, "deny": 0}));
    assert_eq!(totals["classes"], json!({"read": 2, "change": 3, "unknown": 1, "dangerous": 2}));
    assert_eq!([&totals["secrets"], &totals["catastrophic"]], [1, 1]);
    assert_eq!(totals["heads"][0], json!({"name": "ls", "count": 2}));
    assert_eq!(totals["reasons"][1], json!({"name": "write: sort", "count": 2}));
    let summary = home.run("batch a.txt").stdout;
    assert_has(&summary, "  allow     2  25.0%");
    assert_has(&summary, "Dangers: 2, 1 catastrophic\n  a.txt:7  rm -rf /\n");
    assert_has(&summary, "  a.txt:6  rm -rf build\n");
}

#[test]
fn a_verdict_is_that_of_check_with_the_rows_fields() {
    let row = "{\n\"id\": 1e400,\n\"command\": \"sort -o a b\",\n\"decision\": {\n\"a\": 1},\n\"error\": null}";
    let home = Home::with("a.json", row);
    let output = home.run("batch --json a.json").stdout;
    let verdict = home.run("check --json 'sort -o a b'").stdout;
    let verdict = verdict.trim_end().strip_prefix('{').unwrap().strip_suffix('}').unwrap();
    let kept = r#""id":1e400,"input_decision":{"a": 1},"input_error":null"#;
    assert_eq!(output, format!("{{\"command\":\"sort -o a b\",{verdict},{kept}}}\n"));
}

#[test]
fn csv_keeps_fields_and_bad_rows() {
    let late = json!({"command": "pwd", "late": [1]});
    let home = Home::with(
        "a.jsonl",
        "{\"command\": \"echo \\\"a,\\nb\\\"\", \"id\": -1, \"class\": \"x\"}\n7\n",
    )
    .and("b.jsonl", late.to_string());
    let run = home.run("batch --csv a.jsonl b.jsonl");
    let mut reader = csv::Reader::from_reader(run.stdout.as_bytes());
    let rows: Vec<std::collections::HashMap<String, String>> =
        reader.deserialize().map(Result::unwrap).collect();
    let cells = |row: usize, names: &[&str]| {
        names.iter().map(|&name| &*rows[row][name]).collect::<Vec<_>>()
    };
    assert_eq!(
        cells(0, &["command", "decision", "class", "id", "input_class"]),
        ["echo \"a,\nb\"", "allow", "read", "-1", "x"]
    );
    assert_eq!(cells(1, &["decision", "file", "line"]), ["", "a.jsonl", "2"]);
    assert_has(&rows[1]["error"], "a number");
    assert_eq!((cells(2, &["other_fields"]), run.status), (vec![r#"{"late":[1]}"#], 2));
}

#[test]
fn no_cell_is_a_formula() {
    let rows = ["=1+1", "+cmd|x", "-2+3", "@SUM(A1)", " =1", "\t=1"]
        .map(|text| json!({"command": text, "=note": text}));
    let output = Home::with("a.json", json!(rows).to_string()).run("batch --csv a.json").stdout;
    let records =
        csv::ReaderBuilder::new().has_headers(false).from_reader(output.as_bytes()).into_records();
    let records: Vec<_> = records.map(Result::unwrap).collect();
    assert_eq!(&records[1][0], "'=1+1");
    assert!(
        records.iter().flatten().all(|cell| !cell.trim_start().starts_with(['=', '+', '-', '@']))
    );
}

#[test]
fn nothing_steers_the_terminal() {
    let hidden = ['\u{1b}', '\u{9b}', '\u{7f}', '\u{202e}', '\r'];
    let text = String::from_iter(hidden);
    let row = json!({"command": format!("rm -rf /; x{text} y"), "expected": text, &text: 1});
    let name = format!("d/{text}.jsonl");
    let home = Home::with(&name, format!("{row}\n{}\n", json!({&text: 1})));
    let calls = [
        "batch --mode full --expected expected",
        "batch --json --locations",
        "batch --csv",
        "batch --summary-json",
        "diff --to full",
    ];
    for call in calls {
        // With colours on, as on a terminal, nothing is stripped on the way out.
        let output =
            home.command(&format!("{call} d")).env("CLICOLOR_FORCE", "1").output().unwrap();
        let shown = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_has(&shown, "202e");
        assert!(!shown.replace("\u{1b}[", "").contains(hidden), "{call}: {shown:?}");
    }
    assert_eq!(home.run("batch --json d").rows()[0]["command"], row["command"]);
}

#[test]
fn fail_on_is_a_gate() {
    let home = Home::with("a.txt", COMMANDS).and("safe.txt", "ls\n").and("bad.jsonl", "7\n");
    for (conditions, status) in [
        ("dangerous", 1),
        ("ask", 1),
        ("deny", 0),
        ("publish", 0),
        ("publish,secret", 1),
        ("typo", 2),
    ] {
        assert_eq!(
            home.run(&format!("batch --fail-on {conditions} a.txt")).status,
            status,
            "{conditions}"
        );
    }
    assert_has(&home.run("batch --fail-on dangerous a.txt").stderr, "2 commands, first at a.txt:6");
    assert_eq!(home.run("batch --fail-on ask safe.txt").status, 0);
    assert_eq!(home.run("batch --fail-on ask --planning safe.txt").status, 1);
    assert_eq!(home.run("batch --fail-on ask a.txt bad.jsonl").status, 2);
}

#[test]
fn labels_give_a_matrix_and_each_false_allow() {
    let table = "command,truth\nls,Allow\nfrobnicate,allow\npwd,deny\nrm -rf /,deny\nid,odd\nls,\n";
    let home = Home::with("a.csv", table).and("b.csv", table.replace("truth", "Expected"));
    let run = home.run("batch --expected truth --fail-on false-allow a.csv");
    assert_eq!(run.status, 1);
    assert_has(
        &run.stdout,
        "  allow             1          1          0\n  deny              1          1          0\n",
    );
    assert_has(&run.stdout, "unknown labels, taken as not to be allowed: `odd`");
    assert_has(&run.stdout, "False allows\n  a.csv:4  [deny]  pwd\n  a.csv:6  [odd]  id\n");

    let labels = &home.run("batch --summary-json b.csv").json()["labels"];
    assert_eq!(
        [&labels["false_allows"], &labels["needless_prompts"], &labels["unlabelled"]],
        [1, 1, 2]
    );
    for call in ["batch --expected nope a.csv", "batch --fail-on false-allow a.csv"] {
        let run = home.run(call);
        assert_eq!(run.status, 2);
        assert_has(&run.stderr, "The other columns are `truth`");
    }
}
