//! JSON lines and documents.

use crate::{Home, assert_has, read, read_and_pipe};

#[test]
fn a_bad_row_takes_its_place_and_spares_the_rest() {
    let lines: [&[u8]; 10] = [
        br#"{"command": "ls""#,
        br#"{"command": "pwd"}"#,
        b"",
        br#"{"id": 1, "cmd": "x"}"#,
        br#"{"command": null}"#,
        br#"{"command": ["ls", 1]}"#,
        br#""ls""#,
        b"{\"command\": \"\xff\"}",
        br#"{"command": "\ud83d"}"#,
        br#"{"command": ""}"#,
    ];
    assert_eq!(
        read_and_pipe("a.jsonl", lines.join(&b'\n')),
        [
            "1! not valid JSON: EOF while parsing an object",
            "2: pwd",
            "4! no field `command`; name the command's with --field. The fields are `id`, `cmd`",
            "5! the command is null, not a string or an array of strings",
            "6! the command is an array that holds more than strings",
            "7! the row is a string, not an object with a command",
            "8! not valid UTF-8",
            "9! the command holds half of a surrogate pair",
            "10: ",
        ]
    );
}

#[test]
fn an_odd_first_row_does_not_decide_for_the_file() {
    for odd in [r#"{"cmd": "x"}"#, r#"{"type": "message"}"#, "[1, 2", "[1, 2]", "{", "nonsense"] {
        let rows =
            read("a.jsonl", format!("{odd}\n{{\"command\": \"ls\"}}\n{{\"command\": \"pwd\"}}\n"));
        assert!(rows[0].starts_with("1! "), "{odd}: {rows:?}");
        assert_eq!(rows[1..], ["2: ls", "3: pwd"], "{odd}");
    }
}

#[test]
fn several_bad_rows_at_the_top_are_each_reported() {
    for name in ["a.jsonl", "a.ndjson"] {
        for top in ["{\"command\": \"id\"\nnonsense", "[1,\n2,"] {
            let rows = read(name, format!("{top}\n{{\"command\": \"ls\"}}\n"));
            assert_eq!(rows.iter().map(|row| &row[..2]).collect::<Vec<_>>(), ["1!", "2!", "3:"]);
        }
    }
}

#[test]
fn pythons_numbers_are_named_as_the_cause() {
    for number in ["NaN", "Infinity", "-Infinity"] {
        let rows = read("a.jsonl", format!(r#"{{"command": "ls", "score": {number}}}"#));
        assert_eq!(rows, ["1! not valid JSON: NaN or Infinity; write null"]);
    }
}

#[test]
fn documents_need_no_flags() {
    let documents = [
        "[\"ls -l\",\n \"pwd\"]",
        "[{\"Command\": \"ls -l\"},\n{\"Command\": \"pwd\"},]",
        "[[\"ls\", \"-l\"],\n[\"pwd\"]]",
        "[\"ls\", \"-l\"]\n[\"pwd\"]\n",
        "{\"argv\": [\"ls\", \"-l\"]}\n{\"argv\": [\"pwd\"]}\n",
        "{\"commands\": [\"ls -l\",\n\"pwd\"]}",
        "{\"total\": 2, \"rows\": [{\"cmd\": \"ls -l\"},\n{\"cmd\": \"pwd\"}]}",
        "{\"tool_input\": {\"command\": \"ls -l\"}}\n{\"tool_input\": {\"command\": \"pwd\"}}",
    ];
    for document in documents {
        assert_eq!(read_and_pipe("a.json", document), ["1: ls -l", "2: pwd"], "{document}");
    }
    let indented = "{\n  \"command\": \"ls\"\n}\n{\n  \"command\": \"pwd\"\n}\n";
    assert_eq!(read_and_pipe("a.jsonl", indented), ["1: ls", "4: pwd"]);
    assert_eq!(read("a.json", r#"["ls", "pwd"]"#), ["1: ls", "1: pwd"]);
    assert_eq!(read("a.jsonl", r#"["ls", "-l"]"#), ["1: ls -l"]);
}

#[test]
fn a_document_survives_a_fence_or_a_comment() {
    let document = "[\n  {\n    \"command\": \"ls\"\n  }\n]\n";
    let fence = "not valid JSON: a Markdown fence";
    assert_eq!(
        read("a.json", format!("```json\n{document}```\n")),
        [format!("1! {fence}"), "3: ls".into(), format!("7! {fence}")]
    );
    assert_eq!(
        read("a.json", format!("// mine\n{document}")),
        ["1! not valid JSON: a comment", "3: ls"]
    );
}

#[test]
fn an_argv_is_not_shell_text() {
    let rows = Home::with("a.jsonl", r#"{"command": ["echo", "a; rm -rf /"]}"#)
        .run("batch --json a.jsonl")
        .rows();
    assert_eq!([&rows[0]["command"], &rows[0]["decision"]], ["echo 'a; rm -rf /'", "allow"]);
}

#[test]
fn a_broken_item_spares_the_rest_of_its_array() {
    let rows = read("a.json", "[\n{\"command\": \"ls},\n{\"command\": \"pwd\"},\n7,\n\"id\"\n");
    let kinds: Vec<&str> = rows.iter().map(|row| &row[..2]).collect();
    assert_eq!(kinds, ["2!", "3:", "4!", "5:", "6!"], "{rows:?}");
    assert_has(&rows[4], "the file ends before its closing bracket");
}

#[test]
fn a_field_may_be_nested() {
    let home = Home::with(
        "a.jsonl",
        r#"{"a.b": "id", "job": {"steps": [{"run": "ls"}, {"run": "pwd"}]}}"#,
    );
    for path in ["job.steps[].run", "job.steps.*.run", "job.steps.run"] {
        assert_eq!(home.read(&format!("--field {path} a.jsonl")), ["1: ls", "1: pwd"]);
    }
    for path in ["job.steps[1].run", "job.steps.1.run", "/job/steps/1/run", ".job.steps[1].run"] {
        assert_eq!(home.read(&format!("--field {path} a.jsonl")), ["1: pwd"]);
    }
    assert_eq!(home.read("--field a.b a.jsonl"), ["1: id"]);
    assert_eq!(home.read("--field job.steps[2] a.jsonl"), ["1! `job.steps[2]` finds no item 2"]);
    assert_has(&home.read("--field job.step a.jsonl")[0], "The fields are `steps`");
}

#[test]
fn deep_nesting_is_no_crash() {
    let nested = format!("{}{}", "[".repeat(200_000), "]".repeat(200_000));
    let home = Home::with("a.jsonl", format!("{{\"a\": {nested}, \"command\": \"ls\"}}\n"));
    assert_has(&home.run("batch a.jsonl").stdout, "1 command");
    assert_eq!(home.run("batch --field a.b a.jsonl").status, 2);
}
