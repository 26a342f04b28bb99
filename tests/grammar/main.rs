//! The parser against its recorded cases, tree-sitter-bash, and real shells.

mod agreement;
mod argv;
mod cases;
#[path = "../support/corpus.rs"]
mod corpus;
mod generate;
#[path = "../support/sandbox.rs"]
mod sandbox;
mod shells;
mod spans;

/// Fails with the first few of the faults, shortest first.
fn assert_no_faults(mut faults: Vec<String>) {
    faults.sort_by_key(String::len);
    let count = faults.len();
    faults.truncate(40);
    assert!(count == 0, "{count} faults:\n{}", faults.join("\n"));
}
