//! Huge, deep and hostile input gets the right answer in 1 GiB of memory and 512 KiB of stack.
//! `benches/limits.rs` measures how long it takes.

#[path = "../support/shapes.rs"]
mod shapes;

use std::process::Command;
use std::{env, thread};

use shell_classify::unstable::{MAX_DEPTH, MAX_INPUT_BYTES};
use shell_classify::{Analysis, Class, Classifier, FindingKind};

/// Runs the calling test again in a process with capped memory, and there on a small stack.
fn confined(test: fn()) {
    const MARK: &str = "CLASSIFY_TEST_CONFINED";
    // Only Linux enforces `ulimit -v`.
    if env::var_os(MARK).is_some() || !cfg!(target_os = "linux") {
        return thread::Builder::new().stack_size(512 << 10).spawn(test).unwrap().join().unwrap();
    }
    let status = Command::new("sh")
        .args(["-c", r#"ulimit -v 1048576 && exec "$@""#, "sh"])
        .arg(env::current_exe().unwrap())
        .args(["--exact", thread::current().name().unwrap(), "--nocapture"])
        .env(MARK, "1")
        .output()
        .unwrap();
    let report = String::from_utf8_lossy(&status.stdout) + String::from_utf8_lossy(&status.stderr);
    assert!(status.status.success() && report.contains("1 passed"), "{report}");
}

fn analyze(text: &str) -> Analysis {
    Classifier::new().analyze(text)
}

fn has(analysis: &Analysis, kind: FindingKind) -> bool {
    analysis.findings().any(|finding| finding.kind() == kind)
}

#[test]
fn text_past_the_size_limit_is_refused() {
    confined(|| {
        let longest = format!("echo {}", "a".repeat(MAX_INPUT_BYTES - 5));
        assert_eq!(analyze(&longest).class(), Class::Read);
        for text in [longest.clone() + "a", longest.repeat(32)] {
            let analysis = analyze(&text);
            assert!(has(&analysis, FindingKind::Limit) && analysis.class() == Class::Unknown);
        }
    });
}

#[test]
fn long_reads_are_reads() {
    confined(|| {
        for &shape in shapes::LONG {
            let analysis = analyze(&shapes::flat(shape, MAX_INPUT_BYTES));
            assert_eq!(analysis.class(), Class::Read, "{}", shape.0);
        }
    });
}

#[test]
fn a_danger_is_found_after_a_long_read() {
    confined(|| {
        for &shape in shapes::LONG {
            let analysis = analyze(&(shapes::flat(shape, 100_000) + "\nrm -rf /"));
            assert_eq!(analysis.class(), Class::Dangerous, "{}", shape.0);
        }
    });
}

#[test]
fn thousands_of_here_documents_may_share_a_line() {
    confined(|| {
        let text = format!("cat{}\n{}rm -rf /", " <<A".repeat(5000), "b\nA\n".repeat(5000));
        let analysis = analyze(&text);
        assert_eq!((analysis.class(), analysis.commands().len()), (Class::Dangerous, 2));
    });
}

#[test]
fn here_documents_nest_up_to_the_limit() {
    confined(|| {
        let nested = |levels| {
            (0..levels).fold("rm -rf /".to_owned(), |inner, level| {
                format!("cat <<A{level}_\n$({inner}\n)\nA{level}_")
            })
        };
        assert_eq!(analyze(&nested(MAX_DEPTH / 2)).class(), Class::Dangerous);
        assert!(has(&analyze(&nested(MAX_DEPTH + 1)), FindingKind::Limit));
    });
}

#[test]
fn hostile_text_is_no_read_and_hides_no_danger_before_it() {
    confined(|| {
        for &shape in shapes::HOSTILE {
            for bytes in [500, 5000, MAX_INPUT_BYTES] {
                assert_ne!(
                    analyze(&shapes::flat(shape, bytes)).class(),
                    Class::Read,
                    "{}",
                    shape.0
                );
            }
            let text = format!("rm -rf /\n{}", shapes::flat(shape, 50_000));
            assert_eq!(analyze(&text).class(), Class::Dangerous, "{}", shape.0);
        }
    });
}

#[test]
fn nesting_past_the_limit_is_refused() {
    confined(|| {
        for &shape in shapes::DEEP {
            let just_past = shapes::nested(shape, MAX_DEPTH as usize + 2);
            for text in [
                just_past,
                shapes::nested(shape, 1000),
                shapes::nested_within(shape, MAX_INPUT_BYTES),
            ] {
                let analysis = analyze(&text);
                assert!(has(&analysis, FindingKind::Limit), "{}, {} bytes", shape.0, text.len());
                assert_ne!(analysis.class(), Class::Read, "{}", shape.0);
            }
        }
    });
}

#[test]
fn nesting_within_the_limit_is_followed() {
    confined(|| {
        for &(name, before, open, core, close) in shapes::DEEP {
            let core = if core == "ls" { "rm -rf /" } else { "$(rm -rf /)" };
            for levels in 1..=MAX_DEPTH as usize {
                let analysis = analyze(&shapes::nested((name, before, open, core, close), levels));
                let refused = levels > 8 && has(&analysis, FindingKind::Limit);
                assert!(refused || analysis.class() == Class::Dangerous, "{name}, {levels} levels");
            }
        }
    });
}
