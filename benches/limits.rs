//! How long huge, deep and hostile input takes: `cargo bench --bench limits`.
//!
//! Below the limits, ten times the input should cost about ten times the time. Past them, the
//! answer should come within 100 ms.

#[path = "../tests/support/shapes.rs"]
mod shapes;

use std::env;
use std::hint::black_box;
use std::io::{self, Write};
use std::process::{Command, Stdio};
use std::time::Instant;

use shell_classify::Classifier;
use shell_classify::unstable::MAX_INPUT_BYTES;

const CHILD: &str = "--time-standard-input";

/// The least of a few timings, in milliseconds. Each is in a new process, as a hook is. In one
/// process the allocator would hand small inputs memory that is mapped already, and large ones not.
fn time(text: &str) -> f64 {
    let once = |_| {
        let mut command = Command::new(env::current_exe().unwrap());
        let mut child =
            command.arg(CHILD).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
        String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap().parse().unwrap()
    };
    (0..3).map(once).fold(f64::INFINITY, f64::min)
}

fn time_standard_input() {
    let text = io::read_to_string(io::stdin()).unwrap();
    let start = Instant::now();
    black_box(Classifier::new().analyze(&text));
    print!("{}", start.elapsed().as_secs_f64() * 1000.0);
}

fn row(name: &str, text_of: impl Fn(usize) -> String) {
    let [small, tenth, full] =
        [100, 10, 1].map(|divisor| time(&text_of(MAX_INPUT_BYTES / divisor)));
    println!("{name:28}{small:10.2}{tenth:10.2}{full:10.2}{:10.1}", full / tenth);
}

fn main() {
    if env::args().any(|argument| argument == CHILD) {
        return time_standard_input();
    }
    println!(
        "{:28}{:>10}{:>10}{:>10}{:>10}",
        "milliseconds", "20 KiB", "205 KiB", "2 MiB", "growth"
    );
    for (title, group) in [("long", shapes::LONG), ("hostile", shapes::HOSTILE)] {
        println!("\n{title}");
        for &shape in group {
            row(shape.0, |bytes| shapes::flat(shape, bytes));
        }
    }
    println!("\npast a limit");
    for &shape in shapes::DEEP {
        row(shape.0, |bytes| shapes::nested_within(shape, bytes));
    }
    println!("\n64 MiB of text: {:.2} ms", time(&"ls;".repeat((64 << 20) / 3)));
}
