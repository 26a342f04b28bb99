//! The only way to a disk.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::Checkout;

/// What is at a path, without following a symbolic link there.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Entry {
    /// Nothing.
    Missing,
    /// A file of any other kind than those below.
    File,
    /// A directory.
    Directory,
    /// A symbolic link, with its target as stored.
    Link(PathBuf),
    /// It could not be found out.
    Unknown,
}

pub(super) type Listing = Vec<(OsString, Entry)>;

/// The file system on which commands would run. A harness that runs them in a container or on
/// another machine supplies its own. All paths are absolute.
pub trait Resolver: Send + Sync {
    /// What is at the path.
    fn entry(&self, path: &Path) -> Entry;

    /// The text of a small regular file, such as a repository's `HEAD`.
    fn read(&self, file: &Path) -> Option<String>;

    /// The names in a directory.
    fn list(&self, directory: &Path) -> Option<Vec<OsString>>;

    /// The names in a directory with what each is, stopping after more than `limit`. A link may be
    /// given as [`Entry::Unknown`]. By default [`list`](Self::list) is used in its place.
    fn listing(&self, _directory: &Path, _limit: usize) -> Option<Vec<(OsString, Entry)>> {
        None
    }

    /// What is at the path, if it is known in one step that no part of it is a symbolic link. That
    /// may be all that is known, which is [`Entry::Unknown`].
    fn linkless_entry(&self, _path: &Path) -> Option<Entry> {
        None
    }

    /// A variable in the environment that commands inherit, such as `AWS_PROFILE`. It is empty if it
    /// is not set, and `None` if that is not known.
    fn variable(&self, _name: &str) -> Option<String> {
        None
    }

    /// How far back what is at a path may date: the earlier of its birth and its last change.
    /// Without it, no command is shown to lose nothing, and none to lose work.
    fn dates_from(&self, _path: &Path) -> Option<SystemTime> {
        None
    }

    /// What git holds of the working tree with this top. Only [`LocalDisk`](crate::LocalDisk) can
    /// tell, so a resolver that wraps it passes its answer on.
    fn checkout(&self, _top: &Path) -> Option<Checkout> {
        None
    }
}
