//! The fast parser against tree-sitter-bash, with bash as the judge.

use std::collections::BTreeMap;

use bumpalo::Bump;
use shell_classify::unstable::ast::{Problem, ProblemKind};
use shell_classify::unstable::{Outline, fast_parse, tree_sitter_parser};

use crate::{assert_no_faults, corpus, generate, shells};

fn problem(text: &str) -> Option<Problem> {
    fast_parse(text, &Bump::new()).problem
}

/// Where the names of the simple commands start, according to the fast parser.
fn our_names(node: &Outline, names: &mut Vec<usize>) {
    if node.label.starts_with("command") {
        let name = node.children.iter().find(|child| child.label == "word");
        names.extend(name.and_then(|name| name.span).map(|span| span.range().start));
    }
    node.children.iter().for_each(|child| our_names(child, names));
}

/// The same according to tree-sitter, which has nodes of their own for a few builtins.
fn their_names(node: tree_sitter::Node, text: &str, names: &mut Vec<usize>) {
    let is_name = match node.kind() {
        "command_name" => &text[node.byte_range()] != "time",
        "declaration_command" | "unset_command" => true,
        "test_command" => node.child(0).is_some_and(|first| first.kind() == "["),
        _ => false,
    };
    if is_name {
        names.push(node.start_byte());
    }
    node.children(&mut node.walk()).for_each(|child| their_names(child, text, names));
}

/// Compares the parsers, and returns the share of valid commands that the fast parser takes.
fn compare(name: &str, commands: &[String]) -> f64 {
    let mut tree_sitter = tree_sitter_parser();
    let mut counts = BTreeMap::<&str, usize>::new();
    let (mut faults, mut valid_count, mut taken) = (Vec::new(), 0, 0);
    for (text, valid) in commands.iter().zip(shells::bash_accepts(commands)) {
        let problem = problem(text);
        valid_count += usize::from(valid);
        taken += usize::from(problem.is_none());
        let tree = tree_sitter.parse(text.replace(|it: char| !it.is_ascii(), "x"), None).unwrap();
        let outcome = match (problem.map(|problem| problem.kind), valid) {
            (None, false) | (Some(ProblemKind::Invalid), true) => {
                faults.push(format!(
                    "bash accepts: {valid}; {:?}: {text:?}",
                    problem.map(|it| it.cause)
                ));
                "the fast parser is wrong"
            }
            (Some(_), true) => {
                if std::env::var_os("SHOW").is_some() {
                    println!("DECL {:?} {text:?}", problem.unwrap().cause);
                }
                "declined"
            }
            _ if tree.root_node().has_error() == valid => "bash sides against tree-sitter",
            (Some(_), false) => "all reject",
            (None, true) => "all accept",
        };
        *counts.entry(outcome).or_default() += 1;
    }
    println!("{name}: {} commands, {valid_count} valid, {taken} taken: {counts:?}", commands.len());
    assert_no_faults(faults);
    taken as f64 / valid_count as f64
}

#[test]
fn generated_commands_are_valid_just_when_bash_says_so() {
    if shells::available("generated_commands_are_valid_just_when_bash_says_so") {
        assert!(compare("scripts", &generate::scripts(generate::scaled(200))) > 0.99);
        assert!(compare("mutants", &generate::mutants(generate::scaled(1500))) > 0.5);
    }
}

#[test]
fn the_fast_parser_takes_nearly_all_of_a_corpus() {
    for (path, commands) in corpus::from_environment() {
        if shells::available("the_fast_parser_takes_nearly_all_of_a_corpus") {
            assert!(compare(&path.to_string_lossy(), &commands) >= 0.99);
        }
    }
}
