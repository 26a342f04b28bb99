//! The tasks of mise: those in its configuration, and those that are files.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use toml::{Table, Value};

use super::reading::{Call, Piece, Reading, fill_in, line_of};
use super::script::Interpreter;
use crate::analysis::Language;
use crate::place::Glob;

/// Those of one directory, the one that wins first.
const NAMES: [&str; 7] = [
    "mise.local.toml",
    ".mise.local.toml",
    "mise.toml",
    ".mise.toml",
    "mise/config.toml",
    ".mise/config.toml",
    ".config/mise.toml",
];
const DIRECTORIES: [&str; 5] =
    ["mise-tasks", ".mise-tasks", "mise/tasks", ".mise/tasks", ".config/mise/tasks"];
/// The keys of a task whose bearing on what is run is followed or is none.
const UNDERSTOOD: [&str; 9] =
    ["run", "depends", "depends_post", "dir", "alias", "description", "hide", "sources", "outputs"];
/// A longer chain of tasks is not followed.
const MAX_CHAIN: usize = 32;

struct Project<'p, 'r> {
    reading: &'p mut Reading<'r>,
    directory: &'p Path,
    files: &'p [(PathBuf, Rc<str>, Table)],
    done: BTreeSet<String>,
}

pub(super) fn read(reading: &mut Reading, call: &Call, start: &Path) {
    let (directory, names) = match reading.nearest(start, &NAMES) {
        Some((directory, ..)) => (directory, &NAMES[..]),
        None => (start.to_path_buf(), &[][..]),
    };
    let texts = names.iter().filter_map(|name| reading.text(&directory, name));
    let files: Vec<(_, _, Table)> =
        texts.map(|(file, text)| (file, text.clone(), text.parse().unwrap_or_default())).collect();
    let mut keys = files.iter().flat_map(|file| file.2.keys());
    reading.is_whole &= files.len() == 1 && keys.all(|key| key == "tasks" || key == "tools");
    let mut project =
        Project { reading, directory: &directory, files: &files, done: BTreeSet::new() };
    let first = call.tasks.first().copied().unwrap_or("default");
    if call.arguments.iter().any(|word| word.text == ":::") {
        let further = call.arguments.windows(2).filter(|pair| pair[0].text == ":::");
        [first]
            .into_iter()
            .chain(further.map(|pair| pair[1].text))
            .for_each(|it| project.run(it, "", 0));
        project.reading.is_whole = false;
    } else {
        project.run(first, &call.quoted_arguments(), 0);
    }
}

fn list(value: Option<&Value>) -> &[Value] {
    match value {
        Some(Value::Array(items)) => items,
        one => one.map(std::slice::from_ref).unwrap_or_default(),
    }
}

impl Project<'_, '_> {
    fn run(&mut self, wanted: &str, arguments: &str, depth: usize) {
        if depth >= MAX_CHAIN || self.done.len() >= super::MAX_TEXTS {
            return self.reading.is_whole = false;
        }
        if !self.done.insert(wanted.to_owned()) {
            return;
        }
        let (glob, mut is_found) = (Glob::plain(wanted), false);
        for (file, text, top) in self.files {
            for (name, task) in top.get("tasks").and_then(Value::as_table).into_iter().flatten() {
                let has_alias =
                    list(task.get("alias")).iter().any(|it| it.as_str() == Some(wanted));
                if has_alias || glob.matches(name) {
                    is_found = true;
                    self.add((file, text), name, task, arguments, depth);
                }
            }
        }
        self.reading.is_whole &= is_found && !wanted.contains('*');
        for directory in DIRECTORIES {
            let path = format!("{directory}/{}", wanted.replace(':', "/"));
            if let Some((file, text)) = self.reading.text(self.directory, &path) {
                self.reading.is_whole = false;
                self.add_text(Piece::new(&file, wanted, 1, text.to_string(), self.directory));
            }
        }
    }

    fn add(
        &mut self,
        source: (&Path, &str),
        name: &str,
        task: &Value,
        arguments: &str,
        depth: usize,
    ) {
        let mut keys = task.as_table().into_iter().flat_map(|it| it.keys());
        self.reading.is_whole &= keys.all(|key| UNDERSTOOD.contains(&key.as_str()));
        for dependency in ["depends", "depends_post"].iter().flat_map(|key| list(task.get(key))) {
            let text = dependency.as_str().unwrap_or_default();
            self.reading.is_whole &= !text.contains(' ');
            self.run(text.split(' ').next().unwrap_or_default(), "", depth + 1);
        }
        let below = task.get("dir").and_then(Value::as_str).unwrap_or(".");
        let (below, is_known) = fill_in(below, |it| (it == "config_root").then(|| ".".to_owned()));
        let is_plain = is_known && !below.starts_with('~');
        let Some(directory) = self.reading.real(self.directory, &below).filter(|_| is_plain) else {
            return self.reading.is_whole = false;
        };
        let steps = list(if task.is_table() { task.get("run") } else { Some(task) });
        for (position, step) in (1..).zip(steps).take(super::MAX_TEXTS + 1) {
            let Some(command) = step.as_str() else {
                self.reading.is_whole = false;
                self.run(
                    step.get("task").and_then(Value::as_str).unwrap_or_default(),
                    "",
                    depth + 1,
                );
                continue;
            };
            let (text, is_known) = fill_in(command, |_| None);
            let takes_arguments = position == steps.len() && !text.starts_with("#!");
            self.reading.is_whole &= is_known && !text.contains("{%") && !text.contains("{#");
            self.reading.is_whole &= arguments.is_empty() || !text.contains('\n');
            let text =
                format!("{}{}", text.trim_end(), if takes_arguments { arguments } else { "" });
            let line =
                line_of(source.1, &["tasks", name, command.lines().next().unwrap_or_default()]);
            self.add_text(Piece::new(source.0, name, line, text, &directory));
        }
    }

    fn add_text(&mut self, piece: Piece) {
        let interpreter = Interpreter::of(self.reading.analysis, &piece.text);
        self.reading.is_whole &=
            interpreter.as_ref().is_some_and(|it| it.is_plain && it.language == Language::Shell);
        if let Some(Interpreter { language, is_posix, .. }) = interpreter {
            self.reading.add(Piece { language, is_posix, ..piece });
        }
    }
}
