//! The work that the benchmarks time, each as a function of one command.

use std::hint::black_box;
use std::path::PathBuf;

use shell_classify::{Classifier, Context, Decision, Grants, Mode, Policy, unstable};

#[path = "../../tests/support/corpus.rs"]
mod corpus;

/// Returns whether the command is allowed, where that applies.
pub type Workload = Box<dyn FnMut(&str) -> bool>;

pub const VERDICT: &str = "whole verdict";
pub const VERDICT_WITH_RULES: &str = "whole verdict, 1,000 rules";
pub const TOKEN_SCAN: &str = "logos token scan";
pub const TREE_SITTER: &str = "tree-sitter-bash parse";

/// The corpora named by `CLASSIFY_CORPUS`, or else the project's own cases.
pub fn corpora() -> Vec<(PathBuf, Vec<String>)> {
    let given = corpus::from_environment();
    if !given.is_empty() {
        return given;
    }
    let command = |line| {
        serde_json::from_str::<serde_json::Value>(line).unwrap()["command"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    vec![(
        "cases.jsonl".into(),
        include_str!("../../corpus/cases.jsonl").lines().map(command).collect(),
    )]
}

/// Parse, findings, scope and decision.
fn verdict(policy: Policy) -> Workload {
    let (classifier, context, grants) = (Classifier::new(), Context::new(), Grants::new());
    Box::new(move |command| {
        let verdict = policy.judge(classifier.analyze(command), &context, &grants);
        black_box(verdict.scope());
        verdict.decision() == Decision::Allow
    })
}

/// A tenth each for the programs that agents use most, so that the rules are really consulted.
fn thousand_rules() -> Policy {
    let programs =
        ["git", "npm run", "go", "gh pr", "find", "grep", "make", "docker", "cargo", "tool"];
    let mut policy = Policy::new(Mode::Reads);
    for index in 0..1000 {
        let decision = [Decision::Allow, Decision::Ask, Decision::Deny][index % 3];
        policy
            .add_rule(
                decision,
                &format!("Bash({} task{index}:*)", programs[index % programs.len()]),
            )
            .unwrap();
    }
    policy
}

pub fn workloads() -> Vec<(&'static str, Workload)> {
    let mut arena = bumpalo::Bump::new();
    let mut tree_sitter = unstable::tree_sitter_parser();
    let parse = move |command: &str| {
        arena.reset();
        black_box(unstable::fast_parse(command, &arena));
        false
    };
    vec![
        (TOKEN_SCAN, Box::new(|command| black_box(unstable::token_scan(command)) == 0)),
        ("fast parse", Box::new(parse)),
        (VERDICT, verdict(Policy::new(Mode::Reads))),
        (VERDICT_WITH_RULES, verdict(thousand_rules())),
        (
            TREE_SITTER,
            Box::new(move |command| black_box(tree_sitter.parse(command, None)).is_none()),
        ),
    ]
}
