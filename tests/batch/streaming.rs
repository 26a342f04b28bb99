//! Order, threads, huge rows and closed pipes.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use crate::{Home, assert_has};

const OVER_THE_LIMIT: usize = 17 << 20;

#[test]
fn threads_change_neither_order_nor_totals() {
    let row = |index: usize| match index % 100 {
        0 => "broken\n".into(),
        1 => format!("{{\"command\": \"rm -rf d{index}\"}}\n"),
        _ => format!("{{\"command\": \"echo {index}\"}}\n"),
    };
    let home = Home::with("a.jsonl", (1..=12_000).map(row).collect::<String>());
    let lines = home
        .run("batch --json --locations -j 7 a.jsonl")
        .rows()
        .into_iter()
        .map(|row| row["line"].as_u64().unwrap());
    assert!(lines.eq(1..=12_000));
    let [one, many] = [1, 7].map(|jobs| home.run(&format!("batch -j {jobs} a.jsonl")));
    assert_has(&one.stdout, "11,880 commands in 1 file, mode strict\n120 bad rows not scored");
    assert_eq!((one.stdout, one.stderr), (many.stdout, many.stderr));
}

#[test]
fn one_record_may_hold_more_rows_than_are_buffered() {
    let record = format!("{{\"commands\": [{}\"pwd\"]}}\n", "\"ls\",".repeat(15_000));
    let rows = Home::with("a.jsonl", record.repeat(2)).read("-j 2 a.jsonl");
    assert_eq!([&rows[15_000], &rows[15_001], &rows[30_001]], ["1: pwd", "2: ls", "2: pwd"]);
}

#[test]
fn a_row_past_the_limit_is_reported_in_its_place() {
    let huge = "x".repeat(OVER_THE_LIMIT);
    let files = [
        ("a.txt", format!("ls\n{huge}\npwd\n")),
        ("a.json", format!("[\"ls\",\n\"{huge}\",\n\"pwd\"]")),
        (".zsh_history", format!("ls\n{huge}\npwd\n")),
    ];
    for (name, content) in files {
        assert_eq!(
            Home::with(name, content).read(name),
            ["1: ls", "2! the row is larger than 16 MiB", "3: pwd"]
        );
    }
}

#[test]
fn a_command_past_the_limit_asks() {
    let command = format!("echo {}", "x".repeat(5 << 20));
    let row = Home::with("a.txt", &command).run("batch --json a.txt").json();
    assert_eq!([&row["decision"], &row["findings"][0]["kind"]], ["ask", "limit"]);
    assert!(row["command"] == command);
}

#[test]
fn a_document_past_the_limit_is_read_item_by_item() {
    let step = format!(
        "{{\"action\": \"ls\", \"observation\": \"{}\"}},\n",
        "x".repeat(OVER_THE_LIMIT / 4)
    );
    let document = format!(
        "{{\"tags\": [1], \"trajectory\": [{}{{\"action\": \"pwd\"}}], \"info\": {{\"a\": [2]}}}}",
        step.repeat(4)
    );
    assert_eq!(
        Home::with("a.json", document).read("a.json"),
        ["1: ls", "2: ls", "3: ls", "4: ls", "5: pwd"]
    );
}

#[test]
fn a_closed_pipe_ends_an_endless_run_quietly() {
    let home = Home::new();
    let mut command = home.command("batch --json");
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut input = child.stdin.take().unwrap();
    let feeder =
        std::thread::spawn(
            move || while input.write_all("ls -l\n".repeat(1000).as_bytes()).is_ok() {},
        );
    assert_has(
        &BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap(),
        "allow",
    );
    let output = child.wait_with_output().unwrap();
    feeder.join().unwrap();
    assert_eq!((output.status.code(), &*output.stderr), (Some(0), &b""[..]));
}

#[test]
fn a_closed_pipe_does_not_open_the_gate() {
    let home = Home::with("a.txt", "ls\n".repeat(5000) + "rm -rf /\n");
    let mut command = home.command("batch --json --fail-on dangerous a.txt");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    drop(child.stdout.take());
    assert_eq!(child.wait().unwrap().code(), Some(1));
}
