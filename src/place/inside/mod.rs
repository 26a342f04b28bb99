//! The texts behind a command's tasks and scripts, each analysed in turn. See `docs/inside.md`.

mod just;
mod make;
mod mise;
mod package;
mod reading;
mod report;
mod script;
mod taskfile;
mod writes;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use reading::{Call, Piece, Reading};
pub use report::{Inside, InsideFinding};
use writes::Writes;

use super::{Place, below};
use crate::analysis::{CommandMarks, FindingMarks, Start, Subject};
use crate::catalog::Tasks;
use crate::{Access, Analysis, Command, Finding, FindingKind};

/// A larger file is not read.
const MAX_FILE_BYTES: usize = 256 << 10;
/// Scripts within scripts, and tasks within tasks.
const MAX_DEPTH: usize = 8;
/// For one verdict: the scripts, package scripts and lines of recipes that are analysed.
const MAX_TEXTS: usize = 512;
/// For one verdict: the bytes that are read, and again those that are analysed.
const MAX_BYTES: usize = 2 << 20;

/// What one command runs.
#[derive(Clone, Debug)]
pub(crate) struct Run {
    pub command: u32,
    pub bodies: Vec<Body>,
    /// The bodies are all that it runs, they lie in the workspace, and nothing changes them.
    pub is_whole: bool,
    /// The command line itself writes the file, so its name says nothing.
    pub is_rewritten: bool,
    is_task: bool,
}

/// A script, a package script or a line of a recipe.
#[derive(Clone, Debug)]
pub(crate) struct Body {
    /// Relative to the workspace, where it lies in that.
    pub file: String,
    /// The task's.
    pub name: Option<String>,
    pub analysis: Analysis,
    pub runs: Vec<Run>,
    first_line: usize,
    /// Where each later line starts in the text.
    line_starts: Vec<usize>,
}

impl Run {
    /// Whether a finding says only that the task or script is run, or what its name suggests.
    pub fn is_told_by(&self, finding: Finding) -> bool {
        use FindingKind::{Execute, Publish, System};
        let marks = finding.marks();
        finding.owner().is_some_and(|owner| owner.id() == self.command)
            && !marks.contains(FindingMarks::AROUND)
            && marks.contains(FindingMarks::WEIGHED) == self.is_task
            && (finding.kind() == Execute
                || self.is_task && matches!(finding.kind(), Publish | System))
    }
}

impl Body {
    /// The line of the file for an offset in the text.
    pub fn line(&self, offset: usize) -> usize {
        self.first_line + self.line_starts.partition_point(|&start| start <= offset)
    }
}

impl Place<'_> {
    /// In the order of the commands. It is empty, with no look at the disk, if none runs anything.
    #[inline]
    pub fn runs(&self) -> Vec<Run> {
        let kinds = self.analysis.kinds();
        let writes = || self.analysis.every_path().any(|path| path.access() == Access::Write);
        let is_fed = self.analysis.marks().contains(CommandMarks::INLINE);
        if !(kinds.has(FindingKind::Execute) || is_fed)
            || !(self.is_known() || writes())
            || !self.analysis.every_command().any(may_run_text)
        {
            return Vec::new();
        }
        let mut explorer = Explorer {
            place: self,
            writes: Writes::default(),
            open: Vec::new(),
            texts_left: MAX_TEXTS,
            bytes_left: MAX_BYTES,
        };
        explorer.runs(self.analysis)
    }

    /// A real path as people name it.
    fn shown(&self, real: &Path) -> String {
        self.below_roots(real).unwrap_or(real).to_string_lossy().into_owned()
    }
}

fn may_run_text(command: Command) -> bool {
    !command.marks().contains(CommandMarks::ELSEWHERE)
        && (command.tasks() != Tasks::None
            || command.targets().any(|target| target.subject() == Subject::Script))
}

/// Goes through commands in the order in which they run, into each text and out again.
struct Explorer<'p> {
    place: &'p Place<'p>,
    writes: Writes,
    /// The files and tasks that are being gone through.
    open: Vec<(PathBuf, Option<String>)>,
    texts_left: usize,
    bytes_left: usize,
}

impl Explorer<'_> {
    fn runs(&mut self, analysis: &Analysis) -> Vec<Run> {
        let mut executions: BTreeMap<u32, Vec<Finding>> = BTreeMap::new();
        for finding in analysis.every_finding().filter(|it| it.kind() == FindingKind::Execute) {
            if let Some(owner) =
                finding.owner().filter(|_| !finding.marks().contains(FindingMarks::AROUND))
            {
                executions.entry(owner.id()).or_default().push(finding);
            }
        }
        let mut pending = writes::Pending::of(analysis);
        let mut runs = Vec::new();
        for command in analysis.every_command().filter(|&command| may_run_text(command)) {
            let findings = executions.remove(&command.id()).unwrap_or_default();
            // A runner that only lists its tasks runs none.
            if !findings.is_empty() || command.tasks() == Tasks::None {
                self.writes.catch_up(self.place, &mut pending, command.id());
                let before = self.writes.mark();
                let run = self.run(analysis, command, &findings);
                runs.push((run, before, self.writes.mark()));
            }
        }
        self.writes.catch_up(self.place, &mut pending, u32::MAX);
        // In a loop, a function or a background job, what is written later may come first.
        let is_unordered = analysis.every_finding().any(|it| match it.kind() {
            FindingKind::Compound => !it.marks().contains(FindingMarks::JOINT),
            kind => kind == FindingKind::Substitution,
        });
        let settle = |(mut run, before, after): (Run, _, _)| {
            run.is_whole &= !self.writes.changes_what_was_read(before, after, before);
            run.is_rewritten |=
                is_unordered && self.writes.changes_what_was_read(before, after, after);
            run
        };
        runs.into_iter()
            .map(settle)
            .filter(|run| run.is_rewritten || !run.bodies.is_empty())
            .collect()
    }

    fn run(&mut self, analysis: &Analysis, command: Command, executions: &[Finding]) -> Run {
        let mut reading = Reading::new(self.place, analysis, &mut self.writes);
        let is_task = !command.targets().any(|target| target.subject() == Subject::Script)
            || command.tasks() != Tasks::None && command.marks().contains(CommandMarks::BY_PATH);
        if is_task {
            read_tasks(&mut reading, &Call::of(analysis, command), command);
        } else {
            script::read(&mut reading, command, executions);
        }
        let Reading { mut pieces, mut is_whole, is_rewritten, .. } = reading;
        let count = pieces.len();
        pieces.truncate(self.texts_left);
        let bodies: Vec<_> =
            pieces.into_iter().filter_map(|piece| self.body(analysis, command, piece)).collect();
        is_whole &= bodies.len() == count && count != 0;
        Run { command: command.id(), bodies, is_whole, is_rewritten, is_task }
    }

    fn body(&mut self, outer: &Analysis, command: Command, piece: Piece) -> Option<Body> {
        let Piece { file, name, line, has_lines, text, directory, language, is_posix, script } =
            piece;
        let key = (file, name);
        if self.open.len() >= MAX_DEPTH || self.open.contains(&key) {
            return None;
        }
        self.texts_left = self.texts_left.checked_sub(1)?;
        self.bytes_left = self.bytes_left.checked_sub(text.len())?;
        let directory = match below(&directory, &self.place.workspace.cwd) {
            Some(rest) if rest.to_str()?.starts_with('~') => &directory,
            rest => rest.unwrap_or(&directory),
        };
        let script = script.as_ref().map(|script| script.as_run_by(command, &key.0));
        let start = Start { directory: directory.to_str()?, is_posix, script };
        let analysis = outer.analyze_code(language, &text, &start);
        self.open.push(key);
        let runs = self.runs(&analysis);
        let (file, name) = self.open.pop()?;
        let breaks = text.match_indices('\n').filter(|_| has_lines);
        let line_starts = breaks.map(|(at, _)| at + 1).collect();
        Some(Body {
            file: self.place.shown(&file),
            name,
            analysis,
            runs,
            first_line: line,
            line_starts,
        })
    }
}

fn read_tasks(reading: &mut Reading, call: &Call, command: Command) {
    reading.is_whole &= call.is_plain;
    for directory in reading.directories(command) {
        match command.tasks() {
            Tasks::None => {}
            Tasks::Install => package::read_install(reading, &directory),
            Tasks::PackageOrInstall if call.tasks.is_empty() && call.tool.is_none() => {
                package::read_install(reading, &directory);
            }
            Tasks::Package | Tasks::PackageOrInstall => package::read(reading, call, &directory),
            Tasks::Packages => package::read_in_members(reading, call, &directory),
            Tasks::Make => make::read(reading, call, &directory),
            _ if call.is_dry_run => {}
            Tasks::Just => just::read(reading, call, &directory),
            Tasks::Taskfile => taskfile::read(reading, call, &directory),
            Tasks::Mise => mise::read(reading, call, &directory),
        }
    }
}
