//! From a path in an analysis to the real paths that it may name.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use smallvec::{SmallVec, smallvec};

use super::disk::{below, child, descend};
use super::{Entry, Glob, Place};
use crate::analysis::{FRESH, HOLE, PathMarks, TEMPORARY, TOP, WordMarks};
use crate::{PathUse, scan};

const MAX_PATH_BYTES: usize = 4096;
/// Stands for whatever name a new temporary file is given.
const FRESH_NAME: &str = "tmp.XXXXXXXXXX";
/// Directories that no search enters: a repository's own data, and what a tool makes again.
const UNSEARCHED: &[&str] = &[".git", ".venv", "__pycache__", "node_modules", "target"];

pub(crate) type Reals = SmallVec<[PathBuf; 1]>;

/// Why it is not known what a path names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unknown {
    /// That is settled only when the command runs.
    UntilRun,
    /// There are too many names to look through.
    PastBound,
}

impl<'a> Place<'a> {
    /// Every real path that a use may name: first itself as written, then each match of its globs.
    pub fn reach(&self, path: PathUse) -> Result<Reals, Unknown> {
        let mut reals = Reals::new();
        for candidate in path.candidates() {
            reals.extend(self.reach_from(&candidate, path)?);
        }
        Ok(reals)
    }

    /// The same, for one of its [candidates](PathUse::candidates).
    pub(super) fn reach_from(&self, candidate: &str, path: PathUse) -> Result<Reals, Unknown> {
        let is_numbered = path.marks().contains(WordMarks::DIGITS)
            && !candidate.starts_with(HOLE)
            && candidate.find(HOLE) > candidate.rfind('/');
        // `${TMPDIR:-/tmp}`, where the variable is not set.
        let is_defaulted =
            path.marks().contains(WordMarks::FILLED) && self.workspace.temporary.is_none();
        if let Some(rest) = candidate
            .strip_prefix(TEMPORARY)
            .filter(|_| is_defaulted && path.written().starts_with(TEMPORARY))
        {
            self.expand(&["/tmp", rest].concat())
        } else if is_numbered {
            self.expand(&candidate.replace(HOLE, "0"))
        } else if !path.kind().intersects(PathMarks::PATHSPEC | PathMarks::FILTER) {
            self.expand(candidate)
        } else if path.access() == crate::Access::Read {
            // What a search selects is told from its pattern, since reads are many.
            self.real(candidate).map(|real| smallvec![real]).ok_or(Unknown::UntilRun)
        } else {
            self.select(candidate, path.kind().contains(PathMarks::FILTER))
        }
    }

    /// The real path for one in an analysis, with globs left alone.
    pub fn real(&self, path: &str) -> Option<PathBuf> {
        let (base, rest) = self.split(path)?;
        self.disk.real(&base, Path::new(rest))
    }

    /// The path with no link followed, since a name that matters may be a link's.
    pub fn written(&self, path: &str) -> Option<PathBuf> {
        let (base, rest) = self.split(path)?;
        descend(&base, Path::new(rest))
    }

    pub fn exists(&self, path: &str) -> bool {
        self.real(path).is_some_and(|real| self.disk.entry(&real) != Entry::Missing)
    }

    /// Whether two paths are one file, and neither is a link to it.
    pub fn are_same(&self, first: &str, second: &str) -> bool {
        let written = self.written(first);
        written.is_some() && written == self.written(second) && written == self.real(first)
    }

    /// The directory that a path of an analysis starts from, and the rest of it.
    fn split<'p>(&self, path: &'p str) -> Option<(Cow<'a, Path>, &'p str)> {
        let workspace = self.workspace;
        if path.len() > MAX_PATH_BYTES || scan::any(path.as_bytes(), |block| block.is(HOLE as u8)) {
            return None;
        }
        if !path.starts_with('~') {
            return Some((Cow::Borrowed(&workspace.cwd), path));
        }
        let (start, rest) = path.split_once('/').unwrap_or((path, ""));
        let base = match start {
            "~" => Cow::Borrowed(&*workspace.home),
            TOP => self.top_level()?.into(),
            TEMPORARY => self.disk.real(&workspace.cwd, workspace.temporary.as_deref()?)?.into(),
            FRESH => workspace.scratch(&self.disk).first()?.join(FRESH_NAME).into(),
            _ => return None,
        };
        Some((base, rest.trim_start_matches('/')))
    }

    /// Where the workspace is not on this disk, it is taken for a repository's top, as by default.
    fn top_level(&self) -> Option<PathBuf> {
        let cwd = &self.workspace.cwd;
        let is_absent = |root: &&PathBuf| self.disk.entry(root) == Entry::Missing;
        let root = || self.workspace.roots.iter().find(|root| below(cwd, root).is_some());
        let found = self.repository(cwd).filter(|found| !found.bare).map(|found| found.top);
        found.or_else(|| root().filter(is_absent).cloned())
    }

    /// As the shell expands it.
    pub fn expand(&self, path: &str) -> Result<Reals, Unknown> {
        let (base, rest) = self.split(path).ok_or(Unknown::UntilRun)?;
        let real = |base: &Path, path: &Path| self.disk.real(base, path).ok_or(Unknown::UntilRun);
        let (plain, patterns) = split_at_pattern(rest);
        let mut found: Reals = smallvec![real(&base, Path::new(plain))?];
        for name in patterns.split_terminator('/').filter(|name| !name.is_empty()) {
            let glob = Glob::of_command(name);
            let hidden_too = name.starts_with('.');
            if hidden_too && glob.as_ref().is_some_and(|glob| glob.matches("..")) {
                return Err(Unknown::UntilRun);
            }
            for directory in std::mem::take(&mut found) {
                found.push(real(&directory, Path::new(name))?);
                let Some(glob) = &glob else { continue };
                for (entry, kind) in &*self.disk.list(&directory).ok_or(Unknown::PastBound)? {
                    let text = entry.to_string_lossy();
                    if (hidden_too || !text.starts_with('.')) && glob.matches(&text) {
                        found.push(match kind {
                            Entry::File | Entry::Directory => child(&directory, entry),
                            _ => real(&directory, Path::new(entry))?,
                        });
                    }
                }
            }
        }
        Ok(found)
    }

    /// As git matches a pathspec or, `by_name`, as a search applies a filter: at any depth.
    fn select(&self, path: &str, by_name: bool) -> Result<Reals, Unknown> {
        let (plain, pattern) = match by_name {
            true => path.rsplit_once('/').unwrap_or((".", path)),
            false => split_at_pattern(path),
        };
        let mut found: Reals = smallvec![self.real(path).ok_or(Unknown::UntilRun)?];
        if pattern.is_empty() {
            return Ok(found);
        }
        let glob = Glob::of_command(pattern).unwrap_or_else(|| Glob::plain(pattern));
        for top in self.expand(plain)? {
            let is_selected = |real: &PathBuf| {
                let name = real.file_name().map(Path::new).filter(|_| by_name);
                name.or(below(real, &top)).is_some_and(|rest| glob.matches(&rest.to_string_lossy()))
            };
            found.extend(self.tree(&top)?.into_iter().filter(is_selected));
        }
        Ok(found)
    }

    /// All that lies below a real directory. Links are not followed.
    pub fn tree(&self, top: &Path) -> Result<Vec<PathBuf>, Unknown> {
        let (mut found, mut pending) = (Vec::new(), vec![top.to_path_buf()]);
        while let Some(directory) = pending.pop() {
            for (name, kind) in &*self.disk.list(&directory).ok_or(Unknown::PastBound)? {
                let path = child(&directory, name);
                let is_searched = !UNSEARCHED.iter().any(|unsearched| name == unsearched);
                if is_searched && self.disk.listed_entry(&path, kind) == Entry::Directory {
                    pending.push(path.clone());
                }
                found.push(path);
            }
        }
        Ok(found)
    }
}

/// The directories before the first name with a wildcard, and the rest.
fn split_at_pattern(path: &str) -> (&str, &str) {
    let wildcard = memchr::memchr3(b'*', b'?', b'[', path.as_bytes());
    let start = wildcard.map(|at| path[..at].rfind('/').map_or(0, |slash| slash + 1));
    path.split_at(start.unwrap_or(path.len()))
}

/// `path` as seen from one of a command's directories.
pub(crate) fn join<'a>(directory: &str, path: &'a str) -> Cow<'a, str> {
    if directory.is_empty() || path.starts_with(['/', '~']) {
        path.into()
    } else {
        format!("{directory}/{path}").into()
    }
}
