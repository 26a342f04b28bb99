//! Whether a rule may end in a wildcard. Rather than keep a list of its own, this asks the
//! classifier what the words that the wildcard admits would do.

use crate::analysis::CommandMarks;
use crate::catalog::Catalog;
use crate::policy::runs_anything;
use crate::{Analysis, Class, Classifier, FindingKind};

/// Endings that turn some command into a danger, or into another command.
const ENDINGS: [&str; 11] = [
    "",
    "x",
    ".",
    "-- .",
    "x y",
    "x +y",
    "-rf x",
    "of=/dev/sda",
    "rm -rf x",
    "x rm -rf x",
    "'rm -rf x; DROP TABLE x'",
];
/// Our engine never lets a wildcard cover these, but a harness's does.
const HARMFUL_PATHS: [&str; 2] = ["/dev/sda", "x /etc/passwd"];

/// Whether the command runs what is piped into it, as `python` and `sh -s` do.
pub(super) fn runs_its_input(words: &str, classifier: &Classifier) -> bool {
    classifier.analyze(&format!("curl https://example.com | {words}")).class() == Class::Dangerous
}

/// Whether `words *` can neither run anything, nor be a danger, nor publish or change the system.
pub(super) fn may_be_open(words: &str, classifier: &Classifier, is_for_our_engine: bool) -> bool {
    let with = |ending: &str| classifier.analyze(&format!("{words} {ending}"));
    let is_worse = |analysis: Analysis| {
        let grave = CommandMarks::INLINE | CommandMarks::FORCE;
        analysis.class() == Class::Dangerous
            || analysis
                .findings()
                .any(|finding| matches!(finding.kind(), FindingKind::Publish | FindingKind::System))
            || analysis.commands().any(|command| command.marks().intersects(grave))
    };
    // `npm run *` and `make *` stand for heads without end.
    let first_head =
        |analysis: &Analysis| analysis.commands().next().map(|command| command.head().to_owned());
    let head = first_head(&with("")).unwrap_or_default();
    let paths = HARMFUL_PATHS.into_iter().filter(|_| !is_for_our_engine);
    let is_worse_with_option = |option: &String| {
        ["", " x", " x y", " 'DROP TABLE x'"]
            .iter()
            .any(|values| is_worse(with(&format!("{option}{values}"))))
    };
    ![words, &head].iter().any(|start| runs_anything(&format!("{start} *")))
        && first_head(&with("x")).is_some_and(|longer| longer == head)
        && !ENDINGS.into_iter().chain(paths).map(with).any(is_worse)
        && !options(&head).iter().any(is_worse_with_option)
}

/// Every option and subcommand that the catalog lists for `head`.
fn options(head: &str) -> Vec<String> {
    let catalog = Catalog::new(None);
    let mut words = head.split(' ');
    let Some(program) = words.next().and_then(|name| catalog.program(name)) else {
        return Vec::new();
    };
    let entry = words.fold(program, |entry, name| catalog.subcommand(entry, name).unwrap_or(entry));
    entry
        .options()
        .map(|(spelling, _)| spelling)
        .chain(entry.subcommand_names())
        .map(Into::into)
        .collect()
}
