//! Whether a command stays where it belongs.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use super::disk::below;
use super::{Context, Glob, Place, Unknown, Zone, join};
use crate::analysis::{FRESH, HOLE, PathMarks, TEMPORARY, TOP, WordMarks};
use crate::{Access, Analysis, Command, PathUse, sensitive};

/// Where dependencies' sources and the system's headers are kept.
const LIBRARIES: &[&str] = &[
    "~/.bun/install/cache",
    "~/.cache/go-build",
    "~/.cache/pip",
    "~/.cache/uv",
    "~/.cargo/git",
    "~/.cargo/registry",
    "~/.gradle/caches",
    "~/.local/share/pnpm",
    "~/.m2/repository",
    "~/.npm/_cacache",
    "~/.nuget/packages",
    "~/.nvm/versions",
    "~/.pub-cache",
    "~/.pyenv/versions",
    "~/.rustup/toolchains",
    "~/go/pkg/mod",
    "/Library/Developer",
    "/nix/store",
    "/opt/homebrew/Cellar",
    "/opt/homebrew/include",
    "/usr/include",
    "/usr/lib",
    "/usr/local/go",
    "/usr/local/include",
    "/usr/local/lib",
    "/usr/share",
];

/// Devices that hold nobody's data.
const STREAMS: &[&str] = &["/dev/null", "/dev/random", "/dev/stdin", "/dev/urandom", "/dev/zero"];

/// What is wrong with a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Problem {
    Outside,
    Unknown(Unknown),
    /// It decides what runs later.
    Steering,
    BareRepository,
    /// The command line writes the script or task file that it runs.
    Rewritten,
    /// A module there may take the place of the one that inline code names.
    Shadowed,
}

impl From<Unknown> for Problem {
    fn from(cause: Unknown) -> Self {
        Self::Unknown(cause)
    }
}

pub(super) type Check = Result<(), Problem>;

pub(super) fn unless(condition: bool, problem: Problem) -> Check {
    if condition { Err(problem) } else { Ok(()) }
}

/// Whether a path, which may be a glob, is or may be one that decides what runs later.
pub(crate) fn steers(path: &Path) -> bool {
    sensitive::is_steering(&path.to_string_lossy(), |name, known| {
        Glob::of_command(name).is_some_and(|glob| glob.matches(known))
    })
}

impl Place<'_> {
    /// Passes a write or deletion of ordinary files in the workspace or the temporary directory.
    pub fn check_change(&self, path: PathUse) -> Check {
        let kind = path.kind();
        let spares = PathMarks::UNPACKS | PathMarks::EDITS | PathMarks::CREATES;
        let is_deleted = path.access() == Access::Delete;
        let sweeps = kind.contains(PathMarks::TREE) && !kind.intersects(spares) && !is_deleted;
        let replaces_all = sweeps || is_deleted || kind.contains(PathMarks::MERGES);
        for candidate in path.candidates() {
            unless(self.is_on_other_drive(&candidate), Problem::Outside)?;
            // A path that strays there by `..` or a link was not meant as scratch.
            let means_scratch = ["/", FRESH, TEMPORARY].iter().any(|it| candidate.starts_with(it));
            for real in self.reach_from(&candidate, path)? {
                let rest = match self.zone(&real) {
                    Zone::Workspace(rest) => rest,
                    Zone::Temporary(rest) if means_scratch => rest,
                    _ => return Err(Problem::Outside),
                };
                unless(replaces_all && rest.as_os_str().is_empty(), Problem::Steering)?;
                self.check_ordinary(&real, rest)?;
                unless(self.is_git_data(&real), Problem::Steering)?;
                if sweeps && !kind.contains(PathMarks::EMPTIED) {
                    let is_steering = |file: &PathBuf| below(file, &real).is_some_and(steers);
                    unless(self.tree(&real)?.iter().any(is_steering), Problem::Steering)?;
                }
            }
            // `mkdir -p` also makes the directories that a path passes through and leaves again.
            for (end, _) in
                candidate.match_indices("/..").filter(|_| kind.contains(PathMarks::CREATES))
            {
                let passed = &candidate[..end];
                unless(
                    !passed.ends_with('.')
                        && !passed.is_empty()
                        && !self.exists(passed)
                        && self.real(passed).is_none_or(|real| self.zone(&real) == Zone::Elsewhere),
                    Problem::Outside,
                )?;
            }
            // A steering name may be a link to an ordinary one.
            let written = candidate.rsplit("/worktrees/").next().unwrap_or_default();
            let is_relative = !candidate.starts_with(['/', '~']);
            unless(is_relative && steers(Path::new(written)), Problem::Steering)?;
        }
        let is_obeyed = kind.contains(PathMarks::GIT_DIRECTORY);
        unless(is_obeyed || path.marks().contains(WordMarks::SECRET), Problem::Steering)
    }

    /// Whether a path is an ordinary file in the temporary directory.
    pub fn is_scratch(&self, path: PathUse) -> bool {
        let is_temporary = |real: &PathBuf| matches!(self.zone(real), Zone::Temporary(_));
        self.reach(path).is_ok_and(|reals| reals.iter().all(is_temporary))
            && self.check_change(path).is_ok()
    }

    /// Checks each real path that a path of an analysis names. No other drive passes.
    fn check_each(&self, path: &str, check: impl FnMut(&PathBuf) -> Check) -> Check {
        self.expand(path)?.iter().try_for_each(check)?;
        unless(self.is_on_other_drive(path), Problem::Outside)
    }

    fn check_ordinary(&self, real: &Path, rest: &Path) -> Check {
        // The workspace itself may be a directory such as `~/.ssh`.
        let rest = below(real, &self.workspace.home).unwrap_or(rest);
        // Some harnesses keep worktrees below their own settings directory.
        unless(steers(rest) && self.below_worktree(real).is_none_or(steers), Problem::Steering)
    }

    /// Passes a path that a command uses, unless that makes a link through which a later write
    /// could leave the workspace.
    pub fn check_link(&self, path: PathUse) -> Check {
        if path.kind().contains(PathMarks::LINKED) {
            // A relative target is seen from the link's directory, not the command's.
            let climbs = path.written().split('/').any(|name| name == "..");
            unless(climbs, Unknown::UntilRun.into())?;
            unless(steers(Path::new(path.written())), Problem::Steering)?;
            path.candidates().try_for_each(|candidate| self.check_inside(&candidate))
        } else if path.kind().contains(PathMarks::KEEPS_LINKS) && !is_outward(path.written()) {
            let leads_out = |text: Cow<str>| self.check_inside(&text) == Err(Problem::Outside);
            unless(path.candidates().any(leads_out), Problem::Outside)
        } else {
            Ok(())
        }
    }

    /// Passes a path of an analysis that lies in the workspace.
    pub fn check_inside(&self, path: &str) -> Check {
        self.check_each(path, |real| {
            unless(self.zone(real).in_workspace().is_none(), Problem::Outside)
        })
    }

    /// Passes a directory in which a command may do the project's work.
    pub fn check_directory(&self, directory: &str) -> Check {
        if !self.is_known() {
            return Ok(());
        }
        self.check_each(directory, |real| {
            self.check_ordinary(real, self.zone(real).in_workspace().ok_or(Problem::Outside)?)
        })
    }

    /// Passes a directory whose git configuration is the project's own.
    pub fn check_repository(&self, directory: &str) -> Check {
        self.check_each(directory, |real| {
            let inside = match self.repository(real) {
                Some(found) if found.bare => return Err(Problem::BareRepository),
                Some(_) => self.zone(real).in_workspace(),
                None => self.below_roots(real),
            };
            unless(inside.is_none(), Problem::Outside)
        })
    }

    /// Passes a file that code is given: one in the workspace or, if it is only named to a test
    /// runner or the like, one that may be read.
    pub fn check_code(&self, path: PathUse) -> Check {
        let is_operand = path.kind().contains(PathMarks::CODE) && !path.is_shown();
        path.candidates().try_for_each(|text| match is_operand {
            true => self.check_read(&text),
            false => self.check_inside(&text),
        })
    }

    /// Passes a read in the workspace, the temporary directory or a store of dependencies.
    pub fn check_read(&self, path: &str) -> Check {
        if STREAMS.contains(&path) {
            return Ok(());
        }
        let is_expected = |real: &PathBuf| {
            let mut libraries = LIBRARIES.iter().filter_map(|library| self.real(library));
            self.zone(real) != Zone::Elsewhere || libraries.any(|it| below(real, &it).is_some())
        };
        self.check_each(path, |real| unless(!is_expected(real), Problem::Outside))
    }

    /// Passes a command unless it works in, or has the shell list, a place that it may not read.
    pub fn check_visits(&self, command: Command) -> Check {
        let moved = command.directories().filter(|directory| !directory.is_empty());
        moved.map(Into::into).chain(globs(command)).try_for_each(|path| self.check_read(&path))
    }

    /// Whether a word that may be a revision is a file's name, and so means that.
    pub fn is_meant(&self, path: PathUse) -> bool {
        let may_exist = |text: Cow<str>| text.contains([HOLE, '*', '?', '[']) || self.exists(&text);
        !path.kind().contains(PathMarks::REVISION) || path.candidates().any(may_exist)
    }
}

impl Context {
    /// Whether a command reads or works outside the workspace, or at a place that is not known.
    pub fn reads_outside(&self, analysis: &Analysis) -> bool {
        self.strays(analysis, |_| false)
    }

    /// The same, where `is_own` takes in paths below the temporary directory.
    pub(crate) fn strays(&self, analysis: &Analysis, is_own: impl Fn(&Path) -> bool) -> bool {
        let place = Place::new(analysis, self);
        let directories = analysis.every_command().flat_map(|command| command.directories());
        let named = analysis.every_path().filter(|&path| may_stray(path));
        let listed = analysis.every_command().flat_map(globs);
        let paths = named.flat_map(|path| path.candidates());
        let mut all = directories.map(Into::into).chain(paths).chain(listed);
        let is_inside = |real: &PathBuf| match place.zone(real) {
            Zone::Workspace(_) => true,
            Zone::Temporary(rest) => is_own(rest),
            Zone::Elsewhere => false,
        };
        let stays = |path: &str| {
            place.check_each(path, |real| unless(!is_inside(real), Problem::Outside)).is_ok()
        };
        all.any(|path| !STREAMS.contains(&&*path) && !stays(&path))
    }
}

/// The shell lists a directory for each glob, whatever the program takes the word for.
fn globs(command: Command<'_>) -> impl Iterator<Item = Cow<'_, str>> {
    let words = command.words().filter(|word| word.marks.contains(WordMarks::GLOB));
    words.flat_map(move |word| {
        // In `"$file: $size"`, what follows the glob lists nothing.
        let rest = word.text.rfind(['*', '?', ']']).unwrap_or_default();
        let end = word.text[rest..].find(HOLE).map_or(word.text.len(), |hole| rest + hole);
        command.directories().map(move |directory| join(directory, &word.text[..end]))
    })
}

/// Whether a path may lie anywhere, as a revision or a name filter cannot.
pub(crate) fn may_stray(path: PathUse) -> bool {
    let is_bound =
        path.kind().intersects(PathMarks::REVISION | PathMarks::FILTER | PathMarks::PATHSPEC);
    !is_bound || (is_outward(path.written()) && !path.written().starts_with(TOP))
}

/// Whether a path says itself that it may leave the directory.
fn is_outward(path: &str) -> bool {
    path.starts_with(['/', '~']) || path.contains("../") || path == ".."
}
