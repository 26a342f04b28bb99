//! The keys of a rule beside `command`, and whether a command's targets meet them.

use std::path::{Path, PathBuf};

use super::path_pattern::{PathPattern, Reading, needle};
use super::{Match, Request};
use crate::analysis::{CommandMarks, Kinds, PathMarks, Subject};
use crate::place::{Glob, Values, steers};
use crate::sensitive::is_windows_path;
use crate::{Access, Command, FindingKind, PathUse, PolicyError};

/// What a rule can be about, beside the command's words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Key {
    Write,
    Read,
    Delete,
    Host,
    Branch,
    Environment,
    Effect,
}

impl Key {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Write => "write",
            Self::Read => "read",
            Self::Delete => "delete",
            Self::Host => "host",
            Self::Branch => "branch",
            Self::Environment => "environment",
            Self::Effect => "effect",
        }
    }

    pub fn is_for(self, path: PathUse) -> bool {
        match path.access() {
            Access::Read => self == Self::Read,
            Access::Write => self == Self::Write,
            Access::Delete => matches!(self, Self::Write | Self::Delete),
        }
    }

    pub fn subject(self) -> Option<Subject> {
        match self {
            Self::Host => Some(Subject::Host),
            Self::Branch => Some(Subject::Branch),
            Self::Environment => Some(Subject::Environment),
            _ => None,
        }
    }
}

/// One key of a rule, with its patterns and their exceptions.
#[derive(Clone, Debug)]
pub(crate) struct Condition {
    pub key: Key,
    pub written: Vec<String>,
    /// That of the patterns. Their exceptions have the other.
    reading: Reading,
    pub(super) paths: Vec<PathPattern>,
    names: Vec<Glob>,
    pub(super) effects: Kinds,
    excepted_paths: Vec<PathPattern>,
    excepted_names: Vec<Glob>,
}

const EFFECTS: &[FindingKind] = {
    use FindingKind::*;
    &[
        Write,
        Delete,
        Execute,
        Network,
        Publish,
        System,
        Secret,
        Dangerous,
        UnknownCommand,
        UnknownOption,
        Dynamic,
        Substitution,
        Redirection,
        Assignment,
        Compound,
        Expansion,
        ControlCharacter,
        SyntaxError,
        Limit,
    ]
};

impl Condition {
    pub fn new(key: Key, reading: Reading) -> Self {
        let (paths, names) = (Vec::new(), Vec::new());
        let (excepted_paths, excepted_names) = (Vec::new(), Vec::new());
        let (written, effects) = (Vec::new(), Kinds::default());
        Self { key, written, reading, paths, names, effects, excepted_paths, excepted_names }
    }

    pub fn add(&mut self, text: &str) -> Result<(), PolicyError> {
        match self.key {
            Key::Effect => {
                let kind = EFFECTS.iter().find(|it| it.as_str().eq_ignore_ascii_case(text.trim()));
                let known = EFFECTS.iter().map(|kind| kind.as_str());
                self.effects.add(*kind.ok_or_else(|| PolicyError::unknown("effect", text, known))?);
            }
            key if key.subject().is_some() => self.names.push(self.name(text)?),
            _ => self.paths.push(PathPattern::parse(text, self.reading)?),
        }
        self.written.push(text.to_owned());
        Ok(())
    }

    pub fn except(&mut self, text: &str) -> Result<(), PolicyError> {
        let other = if self.reading == Reading::Wide { Reading::Narrow } else { Reading::Wide };
        match self.key.subject() {
            Some(_) => self.excepted_names.push(self.name(text)?),
            None => self.excepted_paths.push(PathPattern::parse(text, other)?),
        }
        Ok(())
    }

    fn name(&self, text: &str) -> Result<Glob, PolicyError> {
        let text = match self.key {
            Key::Branch => text.trim().trim_start_matches("refs/heads/"),
            Key::Host => text.trim().trim_end_matches('.'),
            _ => text.trim(),
        };
        let empty = || PolicyError::new(format_args!("a `{}` pattern is empty", self.key.as_str()));
        (!text.is_empty()).then(|| Glob::new(text)).ok_or_else(empty)
    }

    /// For each pattern, text that all its matches hold.
    pub(super) fn needles(&self) -> Vec<&str> {
        let names = self.written.iter().filter(|_| self.key.subject().is_some());
        let names = names
            .map(|it| needle(it.trim().trim_start_matches("refs/heads/").trim_end_matches('.')));
        self.paths.iter().map(PathPattern::needle).chain(names).collect()
    }

    /// For an ask or deny rule: any one target is enough, and one that is not known may be.
    pub(super) fn catches(
        &self,
        request: &Request,
        command: Option<Command>,
        is_named: bool,
    ) -> Match {
        if self.key == Key::Effect {
            return Match::certain(request.kinds_of(command).meets(self.effects));
        }
        if self.key.subject().is_none() {
            let paths = request.paths_of(command).filter(|&path| self.key.is_for(path));
            return paths.map(|path| self.catches_path(request, path)).max().unwrap_or(Match::No);
        }
        let Some(command) = command else { return Match::No };
        let values = request.values(command, self.key, is_named).into_iter();
        let named = values.map(|value| match value {
            None => Match::Maybe,
            // An environment may be a directory, or a resource's long name.
            Some(name) if self.key == Key::Environment && !self.is_excepted(&name) => {
                Match::certain(self.has_name(&name) || name.split('/').any(|it| self.has_name(it)))
            }
            Some(name) => Match::certain(self.has_name(&name)),
        });
        // Any word of an unlisted program may be a host that it contacts.
        let is_unlisted = self.key == Key::Host && command.marks().contains(CommandMarks::UNLISTED);
        let is_mentioned = is_unlisted && mentioned_hosts(command).any(|it| self.has_name(it));
        named.chain(is_mentioned.then_some(Match::Maybe)).max().unwrap_or(Match::No)
    }

    fn is_excepted(&self, name: &str) -> bool {
        self.excepted_names.iter().any(|glob| glob.matches(name))
    }

    fn has_name(&self, name: &str) -> bool {
        let name = name.trim_end_matches('.');
        self.names.iter().any(|glob| glob.matches(name)) && !self.is_excepted(name)
    }

    fn has_path(&self, request: &Request, real: &Path) -> bool {
        let matches = |pattern: &PathPattern| pattern.matches(real, &request.place);
        self.paths.iter().any(matches) && !self.excepted_paths.iter().any(matches)
    }

    fn catches_path(&self, request: &Request, path: PathUse) -> Match {
        let place = &request.place;
        let Some(reals) = request.spellings(path) else {
            // A revision that is not known is not taken for a file.
            let is_revision = path.kind().contains(PathMarks::REVISION);
            return if is_revision && path.access() == Access::Read {
                Match::No
            } else {
                Match::Maybe
            };
        };
        if reals.iter().any(|real| self.has_path(request, real)) {
            return Match::certain(place.is_meant(path));
        }
        let is_selected = |filter| self.paths.iter().any(|pattern| pattern.is_selected_by(filter));
        let holds_match = |real: &PathBuf| {
            let is_excepted = |pattern: &PathPattern| pattern.matches(real, place);
            let is_named = self.paths.iter().any(|pattern| pattern.lies_below(real, place));
            let has_wildcard = |it: &PathPattern| it.is_name() || it.text().contains('*');
            // What is unpacked or merged into a directory leaves the rest of it alone.
            let is_searched = self.paths.iter().any(has_wildcard) && sweeps(path);
            let is_found = || {
                place.tree(real).map_or(true, |all| all.iter().any(|it| self.has_path(request, it)))
            };
            (is_named || is_searched && is_found()) && !self.excepted_paths.iter().any(is_excepted)
        };
        let may = filter_of(path).is_some_and(is_selected)
            || changes_tree(path) && place.is_meant(path) && reals.iter().any(holds_match);
        if may { Match::Maybe } else { Match::No }
    }

    /// For an allow rule: there is a target, and every one is known and matches.
    pub(super) fn covers(&self, request: &Request, command: Command, is_named: bool) -> bool {
        if self.key == Key::Effect {
            let effects = request.parts.of(command).joint_effects;
            return !effects.is_empty() && effects.is_within(self.effects);
        }
        if self.key.subject().is_some() {
            return self.covers_names(&request.values(command, self.key, is_named));
        }
        let mut paths =
            request.paths_of(Some(command)).filter(|&it| self.key.is_for(it)).peekable();
        paths.peek().is_some() && paths.all(|path| self.covers_path(request, path))
    }

    fn covers_names(&self, values: &Values) -> bool {
        let is_covered = |name: &str| {
            let last = name.rsplit('/').next().filter(|_| self.key == Key::Environment);
            self.has_name(name) || last.is_some_and(|last| self.has_name(last))
        };
        !values.is_empty() && values.iter().all(|value| value.as_deref().is_some_and(is_covered))
    }

    pub(super) fn covers_path(&self, request: &Request, path: PathUse) -> bool {
        let place = &request.place;
        let is_on_drive = path.candidates().any(|it| place.is_on_other_drive(&it));
        let is_covered = |real: &PathBuf| {
            let inside = place.zone(real).in_workspace();
            // A rule for a directory is not one for the steering files in it.
            let is_guarded = path.access() != Access::Read && steers(inside.unwrap_or(real));
            let holds = |pattern: &PathPattern| {
                pattern.matches(real, place)
                    && (inside.is_some() || !pattern.is_name())
                    && (!is_on_drive || is_windows_path(pattern.text()))
                    && (!is_guarded || steers(Path::new(pattern.text())))
            };
            let is_excepted = |pattern: &PathPattern| {
                pattern.matches(real, place)
                    || changes_tree(path) && pattern.lies_below(real, place)
            };
            self.paths.iter().any(holds) && !self.excepted_paths.iter().any(is_excepted)
        };
        self.key.is_for(path) && place.reach(path).is_ok_and(|reals| reals.iter().all(is_covered))
    }
}

/// Whether anything below the path may change too.
pub(super) fn changes_tree(path: PathUse) -> bool {
    path.access() == Access::Delete
        || path.access() == Access::Write
            && path.kind().intersects(PathMarks::TREE | PathMarks::MERGES)
}

/// Whether all that is below the path now is changed.
pub(super) fn sweeps(path: PathUse) -> bool {
    path.kind().contains(PathMarks::TREE) && !path.kind().contains(PathMarks::UNPACKS)
}

/// The name pattern by which a search, or git, selects files to read.
pub(crate) fn filter_of(path: PathUse<'_>) -> Option<&str> {
    let name = path.written().rsplit('/').next()?;
    let is_pattern = path.kind().contains(PathMarks::PATHSPEC) && name.contains(['*', '?', '[']);
    (is_pattern || path.kind().contains(PathMarks::FILTER)).then_some(name)
}

/// The stretches of a command's words that could be a host's name.
pub(super) fn mentioned_hosts(command: Command<'_>) -> impl Iterator<Item = &str> {
    let is_part = |character: char| character.is_alphanumeric() || matches!(character, '.' | '-');
    let words = command.words().skip(1).filter(|word| !word.text.contains(' '));
    words
        .flat_map(move |word| word.text.split(move |it| !is_part(it)))
        .filter(|it| it.contains('.'))
}
