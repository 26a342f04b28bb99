//! What the readers of all formats share: the call that they answer, and the texts that they find.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::script::Script;
use super::writes::{Content, Writes};
use super::{MAX_TEXTS, Place};
use crate::analysis::{CommandMarks, Language, Subject, UNKNOWN_TEXT, Usage, Word, WordMarks};
use crate::{Analysis, Command};

/// What a task runner is asked to do.
pub(super) struct Call<'a> {
    /// None stands for the default one.
    pub tasks: Vec<&'a str>,
    /// The operands after the first task.
    pub arguments: Vec<Word<'a>>,
    /// Operands of the form `NAME=value`.
    pub variables: Vec<(&'a str, String)>,
    /// The task files that options name.
    pub files: Vec<Option<&'a str>>,
    /// The packages that options select. `None` is all of them.
    pub members: Vec<Option<&'a str>>,
    /// A program that a task of the same name would take the place of.
    pub tool: Option<&'a str>,
    pub is_dry_run: bool,
    /// Nothing among its words is unknown, or changes what the tasks mean.
    pub is_plain: bool,
}

impl<'a> Call<'a> {
    pub fn of(analysis: &'a Analysis, command: Command<'a>) -> Self {
        let values = |subject| {
            let targets = command.targets().filter(move |target| target.subject() == subject);
            targets.map(|target| target.value()).collect::<Vec<_>>()
        };
        let tasks = values(Subject::Task);
        let operands: Vec<_> = (command.words().skip(command.name_length()))
            .filter(|word| matches!(word.usage, Usage::Head | Usage::Operand) && word.text != "--")
            .collect();
        let first = operands.iter().position(|word| tasks.first() == Some(&word.value()));
        // The task of `npm test` is no operand.
        let first = first.filter(|&at| operands[at].usage == Usage::Head).map_or(0, |at| at + 1);
        let variables: Vec<_> = (operands.iter().filter_map(|word| word.text.split_once('=')))
            .filter(|(name, _)| is_name(name))
            .map(|(name, value)| (name, value.replace('\0', UNKNOWN_TEXT)))
            .collect();
        let next = analysis.every_command().nth(command.id() as usize + 1);
        let tool = next.filter(|it| it.parent().is_some_and(|it| it.id() == command.id()));
        let (files, is_dry_run) =
            (values(Subject::TaskFile), command.marks().contains(CommandMarks::DRY_RUN));
        Self {
            is_plain: variables.is_empty()
                && files.is_empty()
                && tool.is_none()
                && !is_dry_run
                && command.words().all(|word| word.value().is_some()),
            // No task has an empty name, so one that is not known is not found.
            tasks: tasks.into_iter().map(Option::unwrap_or_default).collect(),
            arguments: operands[first..].to_vec(),
            members: values(Subject::Member),
            tool: tool.map(|it| it.program()),
            variables,
            files,
            is_dry_run,
        }
    }

    /// The arguments as shell text, each after a blank.
    pub fn quoted_arguments(&self) -> String {
        let quoted = |word: &Word| match word.value() {
            Some(text) => crate::quote::join(&["", text])[2..].to_owned(),
            None if word.marks.contains(WordMarks::HOLES)
                || word.text.contains(|c: char| !c.is_alphanumeric() && !"~*?/.-_".contains(c)) =>
            {
                format!(" {UNKNOWN_TEXT}")
            }
            None => format!(" {}", word.text),
        };
        self.arguments.iter().map(quoted).collect()
    }
}

pub(super) fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c))
}

/// A text that is run.
pub(super) struct Piece {
    pub file: PathBuf,
    pub name: Option<String>,
    pub line: usize,
    /// Its line breaks are the file's.
    pub has_lines: bool,
    pub text: String,
    pub directory: PathBuf,
    pub language: Language,
    pub is_posix: bool,
    pub script: Option<Script>,
}

impl Piece {
    /// Shell text of a task.
    pub fn new(file: &Path, name: &str, line: usize, text: String, directory: &Path) -> Self {
        Self {
            file: file.into(),
            name: Some(name.to_owned()),
            line,
            has_lines: true,
            text,
            directory: directory.into(),
            language: Language::Shell,
            is_posix: true,
            script: None,
        }
    }
}

/// Its directory, its real path and its text.
type TaskFile = (PathBuf, PathBuf, Rc<str>);

/// The search for what one command runs.
pub(super) struct Reading<'r> {
    pub place: &'r Place<'r>,
    pub analysis: &'r Analysis,
    pub writes: &'r mut Writes,
    pub pieces: Vec<Piece>,
    /// Whoever meets something that it cannot follow clears this.
    pub is_whole: bool,
    pub is_rewritten: bool,
}

impl<'r> Reading<'r> {
    pub fn new(place: &'r Place<'r>, analysis: &'r Analysis, writes: &'r mut Writes) -> Self {
        Self { place, analysis, writes, pieces: Vec::new(), is_whole: true, is_rewritten: false }
    }

    pub fn add(&mut self, piece: Piece) {
        self.is_whole &= self.has_room();
        if self.has_room() {
            self.pieces.push(piece);
        }
    }

    pub fn has_room(&self) -> bool {
        self.pieces.len() < MAX_TEXTS
    }

    /// The real directories that a command may run in.
    pub fn directories(&mut self, command: Command) -> Vec<PathBuf> {
        let mut reals = Vec::new();
        for directory in command.directories() {
            let real = self.place.real(directory);
            self.is_whole &= real.is_some();
            reals.extend(real.filter(|real| !reals.contains(real)));
        }
        reals
    }

    /// `path` as seen from a real directory.
    pub fn real(&mut self, directory: &Path, path: &str) -> Option<PathBuf> {
        let real = self.place.disk.real(directory, Path::new(path));
        self.is_whole &= real.is_some();
        real
    }

    /// What a file holds by the time the command runs.
    pub fn content(&mut self, real: &Path) -> Content {
        let content = self.writes.content(self.place, real);
        let is_ours = || self.place.zone(real).in_workspace().is_some();
        self.is_whole &= content.is_exact && (content.is_missing || is_ours());
        self.is_rewritten |= content.is_written;
        content
    }

    /// The text of a task file, or `None` if there is no such file. An unknown one is empty.
    pub fn text(&mut self, directory: &Path, name: &str) -> Option<(PathBuf, Rc<str>)> {
        self.place.disk.rule_out(directory, name);
        let real = self.real(directory, name)?;
        let content = self.content(&real);
        let text = content.text.unwrap_or_default();
        let text = text.strip_prefix('\u{feff}').map_or_else(|| text.clone(), Rc::from);
        (!content.is_missing).then_some((real, text))
    }

    /// The file that the call names, or else the [nearest](Self::nearest).
    pub fn task_file(&mut self, call: &Call, start: &Path, names: &[&str]) -> Option<TaskFile> {
        let Some(named) = call.files.last() else { return self.nearest(start, names) };
        let (file, text) = self.text(start, (*named)?)?;
        Some((file.parent()?.to_path_buf(), file, text))
    }

    /// The first of these files in the directory or, within the workspace, in the nearest above it.
    pub fn nearest(&mut self, start: &Path, names: &[&str]) -> Option<TaskFile> {
        let place = self.place;
        let is_near = |it: &&Path| *it == start || place.zone(it).in_workspace().is_some();
        let found = start.ancestors().take_while(is_near).find_map(|directory| {
            let (file, text) = names.iter().find_map(|name| self.text(directory, name))?;
            Some((directory.to_path_buf(), file, text))
        });
        self.is_whole &= found.is_some();
        found
    }
}

/// The line on which the last of these pieces starts, each being looked for after the one before.
pub(super) fn line_of(text: &str, pieces: &[&str]) -> usize {
    let find = |from: usize, piece: &&str| from + text[from..].find(piece).unwrap_or_default();
    1 + memchr::memchr_iter(b'\n', &text.as_bytes()[..pieces.iter().fold(0, find)]).count()
}

/// The text with each `{{…}}` replaced, and whether every one was known.
pub(super) fn fill_in(text: &str, mut value: impl FnMut(&str) -> Option<String>) -> (String, bool) {
    let (mut filled, mut is_known, mut rest) = (String::new(), true, text);
    while let Some((before, after)) = rest.split_once("{{") {
        let (expression, after) = after.split_once("}}").unwrap_or(("", after));
        let value = value(expression.trim()).filter(|_| filled.len() < super::MAX_FILE_BYTES);
        is_known &= value.is_some();
        filled.extend([before, value.as_deref().unwrap_or(UNKNOWN_TEXT)]);
        rest = after;
    }
    (filled + rest, is_known)
}
