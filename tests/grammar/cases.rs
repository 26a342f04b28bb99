//! The cases in `grammar-tests/`: one a line, after the word for how it must be read.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use bumpalo::Bump;
use shell_classify::unstable::ast::ProblemKind;
use shell_classify::unstable::{Outline, parse};

use crate::{assert_no_faults, shells};

fn directory() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("grammar-tests")
}

fn files() -> Vec<PathBuf> {
    let paths = fs::read_dir(directory()).unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> =
        paths.filter(|path| path.extension().is_some_and(|it| it == "cases")).collect();
    files.sort();
    files
}

/// The expected reading and the command of a line.
fn split(line: &str) -> (String, String) {
    let (expected, command) = line.split_once(' ').unwrap();
    (expected.to_owned(), command.replace('␤', "\n").replace('␉', "\t"))
}

pub fn all() -> Vec<(String, String)> {
    let read = |path| fs::read_to_string(path).unwrap().lines().map(split).collect::<Vec<_>>();
    files().into_iter().flat_map(read).collect()
}

fn reading(command: &str) -> &'static str {
    let arena = Bump::new();
    let script = parse(command, &arena, 0);
    match script.problem.map(|problem| problem.kind) {
        Some(ProblemKind::Invalid) => "invalid",
        Some(ProblemKind::Declined) => "declined",
        Some(ProblemKind::Limit) => "limit",
        None if script.zsh_hazard.is_some() => "zsh",
        None => "ok",
    }
}

#[test]
fn each_case_is_read_as_labelled() {
    let wrong = all().into_iter().filter(|(expected, command)| reading(command) != expected);
    assert_no_faults(
        wrong
            .map(|(expected, command)| {
                format!("not {expected} but {}: {command:?}", reading(&command))
            })
            .collect(),
    );
}

#[test]
fn bash_rejects_just_the_invalid_cases() {
    if !shells::available("bash_rejects_just_the_invalid_cases") {
        return;
    }
    let (labels, commands): (Vec<_>, Vec<_>) = all().into_iter().unzip();
    let wrong = (labels.iter().zip(&commands).zip(shells::bash_accepts(&commands)))
        .filter(|((label, _), accepted)| *accepted == (*label == "invalid"))
        .map(|((label, command), _)| format!("{label}: {command:?}"));
    assert_no_faults(wrong.collect());
}

#[test]
fn trees_match_their_snapshots() {
    for path in files() {
        let mut trees = String::new();
        for line in fs::read_to_string(&path).unwrap().lines() {
            writeln!(trees, "{line}\n{}", Outline::of(&split(line).1)).unwrap();
        }
        insta::with_settings!({
            snapshot_path => directory().join("snapshots"),
            prepend_module_to_snapshot => false,
            omit_expression => true,
        }, {
            insta::assert_snapshot!(path.file_stem().unwrap().to_str().unwrap(), trees);
        });
    }
}
