//! Measures `classify batch` on the commands in `CLASSIFY_CORPUS`: against the library's own loop,
//! on one thread and two, and as the rows grow tenfold.

#[path = "../tests/support/corpus.rs"]
mod corpus;

use std::hint::black_box;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;
use std::{fs, iter};

use shell_classify::{Classifier, Context, Grants, Mode, Policy};

/// The corpus is repeated until it has this many rows.
const ROWS: usize = 1_000_000;
const ROUNDS: usize = 3;

fn batch(home: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_classify"));
    command.env_clear().env("HOME", home).current_dir(home).stdout(Stdio::null());
    command.arg("batch").args(arguments.split(' '));
    command
}

fn seconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64()
}

fn library_loop(commands: &[String], repeats: usize) {
    let (classifier, policy) = (Classifier::new(), Policy::new(Mode::Strict));
    let (context, grants) = (Context::new(), Grants::new());
    for command in iter::repeat_n(commands, repeats).flatten() {
        let verdict = policy.judge(classifier.analyze(command), &context, &grants);
        black_box((verdict.decision(), verdict.scope()));
    }
}

/// Pipes the rows in, and returns the time and, on Linux, the peak memory.
fn stream(home: &Path, rows: &str, repeats: usize) -> (f64, String) {
    let mut peak = String::new();
    let time = seconds(|| {
        let mut child = batch(home, "--json").stdin(Stdio::piped()).spawn().unwrap();
        let mut input = child.stdin.take().unwrap();
        (0..repeats).for_each(|_| input.write_all(rows.as_bytes()).unwrap());
        let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
        peak = line.map_or("unknown", str::trim).into();
        drop(input);
        assert!(child.wait().unwrap().success());
    });
    (time, peak)
}

fn main() {
    let commands: Vec<String> =
        corpus::from_environment().into_iter().flat_map(|file| file.1).collect();
    if commands.is_empty() {
        return println!("Set CLASSIFY_CORPUS to a .jsonl or .txt file of commands.");
    }
    let repeats = ROWS.div_ceil(commands.len());
    let count = repeats * commands.len();
    let row = |command| format!("{}\n", serde_json::json!({"command": command}));
    let rows: String = commands.iter().map(row).collect();
    let directory = tempfile::tempdir().unwrap();
    let home = directory.path();
    fs::write(home.join("rows.jsonl"), rows.repeat(repeats)).unwrap();

    let calls = ["--json -j1", "--json -j2", "-j1", "-j2"];
    let (mut library, mut best) = (f64::MAX, calls.map(|_| f64::MAX));
    for _ in 0..ROUNDS {
        library = library.min(seconds(|| library_loop(&commands, repeats)));
        for (call, best) in calls.iter().zip(&mut best) {
            let mut command = batch(home, &format!("{call} rows.jsonl"));
            *best = best.min(seconds(|| assert!(command.status().unwrap().success())));
        }
    }
    println!("{count} rows, best of {ROUNDS}");
    for (name, time) in iter::once(("library loop", library)).chain(calls.into_iter().zip(best)) {
        let each = time * 1e9 / count as f64;
        println!("{name:14}{each:7.0} ns a row, {:.2} times the library loop", time / library);
    }
    println!(
        "two threads against one: {:.2} with --json, {:.2} without",
        best[0] / best[1],
        best[2] / best[3]
    );

    let (small, small_peak) = stream(home, &rows, repeats);
    let (large, large_peak) = stream(home, &rows, 10 * repeats);
    println!("{count} rows piped: {small:.1} s, peak {small_peak}");
    println!(
        "{} rows piped: {large:.1} s ({:.1} times), peak {large_peak}",
        10 * count,
        large / small
    );
}
