//! How long huge, deep and hostile input takes: `cargo bench --bench limits`.
//!
//! Below the limits, ten times the input should cost about ten times the time. Past them, the
//! answer should come within 100 ms.

#[path = "../tests/support/shapes.rs"]
mod shapes;

use std::hint::black_box;
use std::time::Instant;

use shell_classify::Classifier;
use shell_classify::unstable::MAX_INPUT_BYTES;

/// The least of a few timings, in milliseconds.
fn time(text: &str) -> f64 {
    let classifier = Classifier::new();
    let once = |_| {
        let start = Instant::now();
        black_box(classifier.analyze(black_box(text)));
        start.elapsed().as_secs_f64() * 1000.0
    };
    (0..3).map(once).fold(f64::INFINITY, f64::min)
}

fn row(name: &str, text_of: impl Fn(usize) -> String) {
    let [small, tenth, full] =
        [100, 10, 1].map(|divisor| time(&text_of(MAX_INPUT_BYTES / divisor)));
    println!("{name:28}{small:10.2}{tenth:10.2}{full:10.2}{:10.1}", full / tenth);
}

fn main() {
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
