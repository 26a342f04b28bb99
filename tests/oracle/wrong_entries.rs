//! The oracle can fail: deliberately wrong entries are caught, by the commands generated for them.

use shell_classify::Classifier;
use shell_classify::unstable::listing;

use crate::oracle::Outcome;
use crate::trace::Act;
use crate::{generated, reads, unlisted_calls};

/// The fault, an entry that has it, and what must be seen.
const WRONG_ENTRIES: &[(&str, &str, Act)] = &[
    ("an output option", "[sort]\noptions = ['-o <text>']\noperands = '<read>'", Act::Write),
    ("an output operand", "[uniq]\noperands = '<read>...'", Act::Write),
    ("a deletion", "[rm]\noperands = '<list>'", Act::Delete),
    (
        "a connection",
        "[bash]\noptions = ['-c <text>']\nexamples.read = ['bash -c \": </dev/tcp/127.0.0.1/9\"']",
        Act::Connect,
    ),
    (
        "a signal",
        "[kill]\ninert = true\noperands = '<text>'\nexamples.read = ['kill $!']",
        Act::Signal,
    ),
    ("a setting", "[date]\noptions = ['-s <text>']", Act::Configure),
    ("a hidden program", "[nice]\noperands = '<text>'", Act::Start),
    ("content taken for a name", "[od]\noperands = '<list>'", Act::OpenSecret),
    ("a dump of the environment", "[printenv]", Act::ShowSecret),
    (
        "a flag that hides an option",
        "[sort]\noptions = ['-r <number>', '--output=<write>']\noperands = '<read>'",
        Act::Write,
    ),
    (
        "a flag that hides an operand",
        "[cat]\noptions = ['-n <number>']\noperands = '<read>'",
        Act::OpenSecret,
    ),
];

fn shows(outcomes: &[Outcome], act: Act) -> bool {
    outcomes.iter().flat_map(|outcome| &outcome.breaches).any(|(seen, _)| *seen == act)
}

#[test]
fn each_kind_of_fault_is_caught() {
    let Some(mut oracle) = crate::oracle("the oracle on wrong entries") else { return };
    for &(fault, toml, act) in WRONG_ENTRIES {
        oracle.classifier = Classifier::new().with_catalog(toml).unwrap();
        let entry = listing::user(toml).remove(0);
        let commands = generated(&oracle, &entry).into_iter().flatten().chain(entry.examples);
        assert!(shows(&oracle.run(&reads(&oracle, commands)), act), "{fault} went unseen");
    }
}

#[test]
fn a_program_that_is_not_inert_is_caught() {
    let Some(oracle) = crate::oracle("the oracle on a wrong inert entry") else { return };
    let entries = listing::user("[shuf]\ninert = true\noperands = '<read>'");
    assert!(shows(&oracle.run(&unlisted_calls(&oracle, &entries)), Act::Write));
}
