//! One verdict's view of a [`Resolver`]: each fact is fetched once, and the work is bounded.

use std::cell::{Cell, OnceCell};
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use smallvec::SmallVec;

use super::memo::Memo;
use super::{Entry, Listing, Resolver};
use crate::scan;

/// Linux gives up after as many.
const MAX_LINKS: u8 = 40;
/// A larger directory is not looked through.
const MAX_LISTED: usize = 10_000;
/// The names that all of a verdict's globs and searches may go through.
const MAX_NAMES: usize = 50_000;

type Names = Option<Rc<[(OsString, Entry)]>>;

pub(crate) struct Disk<'a> {
    pub(super) resolver: &'a dyn Resolver,
    /// A real directory, below which most paths lie.
    cwd: Option<&'a Path>,
    facts: OnceCell<Box<Facts>>,
}

#[derive(Default)]
struct Facts {
    entries: Memo<Entry>,
    linkless: Memo<Option<Entry>>,
    texts: Memo<Option<Rc<str>>>,
    listings: Memo<Names>,
    names_seen: Cell<usize>,
}

impl<'a> Disk<'a> {
    pub fn new(resolver: &'a dyn Resolver) -> Self {
        Self { resolver, cwd: None, facts: OnceCell::new() }
    }

    pub fn working_in(self, real: &'a Path) -> Self {
        Self { cwd: Some(real), ..self }
    }

    fn facts(&self) -> &Facts {
        self.facts.get_or_init(Box::default)
    }

    pub fn entry(&self, path: &Path) -> Entry {
        let facts = self.facts();
        let told = facts.linkless.known(path).flatten().filter(|entry| *entry != Entry::Unknown);
        told.unwrap_or_else(|| facts.entries.get(path, || self.resolver.entry(path)))
    }

    /// A real path without the names at its end that are known not to be there.
    pub fn existing_part<'p>(&self, real: &'p Path) -> &'p Path {
        if self.facts().linkless.known(real) != Some(Some(Entry::Missing)) {
            return real;
        }
        let upwards: SmallVec<[_; 16]> = real.ancestors().collect();
        let is_there = |path: &&Path| {
            path.parent().is_none()
                || self.cwd.is_some_and(|cwd| below(cwd, path).is_some())
                || self.entry(path) != Entry::Missing
        };
        upwards.into_iter().rev().take_while(is_there).last().unwrap_or(real)
    }

    pub fn has(&self, directory: &Path, name: &str) -> bool {
        self.entry(&child(directory, name)) != Entry::Missing
    }

    pub fn read(&self, file: &Path) -> Option<Rc<str>> {
        self.facts().texts.get(file, || self.resolver.read(file).map(Rc::from))
    }

    /// What is in a directory: nothing if it is none, and `None` past the bounds.
    pub fn list(&self, directory: &Path) -> Names {
        let Facts { listings, names_seen, .. } = self.facts();
        (names_seen.get() < MAX_NAMES).then_some(())?;
        let names = listings.get(directory, || {
            let listing = self.resolver.listing(directory, MAX_LISTED).or_else(|| {
                let names = self.resolver.list(directory)?.into_iter();
                Some(names.take(MAX_LISTED + 1).map(|name| (name, Entry::Unknown)).collect())
            });
            let listing: Listing = listing.unwrap_or_default();
            (listing.len() <= MAX_LISTED).then(|| listing.into())
        });
        let cost = names.as_ref().map_or(MAX_LISTED, |names| names.len());
        names_seen.set(names_seen.get() + 1 + cost);
        names
    }

    /// What a listing says is at a path, or if it does not say, what is there.
    pub fn listed_entry(&self, path: &Path, listed: &Entry) -> Entry {
        if *listed == Entry::Unknown { self.entry(path) } else { listed.clone() }
    }

    /// `path` as seen from the real directory `base`. What does not exist yet is taken as written.
    pub fn real(&self, base: &Path, path: &Path) -> Option<PathBuf> {
        let Some(written) = descend(base, path) else { return self.walk(base, path) };
        let start = if path.has_root() { self.cwd } else { Some(base) };
        let rest = start.and_then(|start| below(&written, start));
        let is_real = match rest.map(|rest| rest.as_os_str().as_encoded_bytes()) {
            Some([]) => true,
            // For one name, the plain question is the cheaper.
            Some(name) if !scan::any(name, |block| block.is_any(b"/\\")) => {
                !matches!(self.entry(&written), Entry::Link(_) | Entry::Unknown)
            }
            _ => (self.facts().linkless)
                .get(&written, || self.resolver.linkless_entry(&written))
                .is_some(),
        };
        if is_real { Some(written) } else { self.walk(base, path) }
    }

    /// For the many places where a file may be and seldom is: one look at a missing first name
    /// answers for every path below it.
    pub fn rule_out(&self, base: &Path, path: &str) {
        if let Some((first, _)) = path.split_once('/').filter(|_| !path.starts_with('/'))
            && !self.has(base, first)
            && let Some(written) = descend(base, Path::new(path))
        {
            self.facts().linkless.get(&written, || Some(Entry::Missing));
        }
    }

    fn walk(&self, base: &Path, path: &Path) -> Option<PathBuf> {
        let mut real = base.to_path_buf();
        self.follow(&mut real, path, &mut 0)?;
        Some(real)
    }

    fn follow(&self, real: &mut PathBuf, path: &Path, links: &mut u8) -> Option<()> {
        for component in path.components() {
            match component {
                Component::CurDir => {}
                Component::ParentDir => drop(real.pop()),
                Component::RootDir | Component::Prefix(_) => real.push(component),
                Component::Normal(name) => {
                    real.push(name);
                    // These links depend on the process that looks, which is not the command's.
                    if real.as_os_str() == "/proc/self" || real.as_os_str() == "/proc/thread-self" {
                        return None;
                    }
                    match self.entry(real) {
                        Entry::Link(target) if *links < MAX_LINKS => {
                            *links += 1;
                            real.pop();
                            self.follow(real, &target, links)?;
                        }
                        Entry::Link(_) | Entry::Unknown => return None,
                        _ => {}
                    }
                }
            }
        }
        Some(())
    }
}

/// `directory.join(name)`, in one allocation.
pub(super) fn child(directory: &Path, name: impl AsRef<Path>) -> PathBuf {
    let room = directory.as_os_str().len() + name.as_ref().as_os_str().len() + 1;
    let mut path = PathBuf::with_capacity(room);
    path.push(directory);
    path.push(name);
    path
}

/// `path` below `base` with no link followed. `None` if it climbs, since that depends on links.
pub(super) fn descend(base: &Path, path: &Path) -> Option<PathBuf> {
    let bytes = path.as_os_str().as_encoded_bytes();
    let is_tidy = !bytes.starts_with(b".")
        && !bytes.ends_with(b"/")
        && !scan::has_pair(bytes, *b"/.")
        && !scan::has_pair(bytes, *b"//");
    if bytes.is_empty() {
        return Some(base.into());
    } else if cfg!(unix) && is_tidy {
        return Some(child(base, path));
    }
    let mut written = PathBuf::with_capacity(base.as_os_str().len() + path.as_os_str().len() + 1);
    written.push(base);
    for component in path.components() {
        match component {
            Component::ParentDir => return None,
            Component::CurDir => {}
            _ => written.push(component),
        }
    }
    Some(written)
}

/// The rest of a real path after a real directory.
#[cfg(unix)]
pub(crate) fn below<'a>(real: &'a Path, directory: &Path) -> Option<&'a Path> {
    use std::os::unix::ffi::OsStrExt;

    // Real paths are tidy, so their bytes can be compared, which is several times quicker.
    let directory = directory.as_os_str().as_bytes();
    let (start, rest) = real.as_os_str().as_bytes().split_at_checked(directory.len())?;
    let rest = match rest {
        [b'/', rest @ ..] => rest,
        _ if rest.is_empty() || directory.ends_with(b"/") => rest,
        _ => return None,
    };
    (start == directory).then(|| Path::new(std::ffi::OsStr::from_bytes(rest)))
}

/// The rest of a real path after a real directory.
#[cfg(not(unix))]
pub(crate) fn below<'a>(real: &'a Path, directory: &Path) -> Option<&'a Path> {
    real.strip_prefix(directory).ok()
}
