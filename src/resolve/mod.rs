//! Facts about places. [`Resolver`] is the only way to a disk; the rest is built on it.

mod git;
mod real;
mod workspace;

use std::ffi::OsString;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

pub(crate) use git::Repository;
pub(crate) use real::name_pattern;
pub(crate) use workspace::{Place, Workspace};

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

/// The file system on which commands would run. A harness that runs them in a container or on
/// another machine supplies its own. All paths are absolute.
pub trait Resolver: Send + Sync {
    /// What is at the path.
    fn entry(&self, path: &Path) -> Entry;

    /// The text of a small regular file, such as a repository's `HEAD`.
    fn read(&self, file: &Path) -> Option<String>;

    /// The names in a directory.
    fn list(&self, directory: &Path) -> Option<Vec<OsString>>;
}

/// This machine's file system.
#[derive(Clone, Copy, Debug, Default)]
pub struct LocalDisk;

impl Resolver for LocalDisk {
    fn entry(&self, path: &Path) -> Entry {
        match fs::symlink_metadata(path) {
            Ok(found) if found.is_dir() => Entry::Directory,
            Ok(found) if found.is_symlink() => {
                fs::read_link(path).map_or(Entry::Unknown, Entry::Link)
            }
            Ok(_) => Entry::File,
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                Entry::Missing
            }
            Err(_) => Entry::Unknown,
        }
    }

    fn read(&self, file: &Path) -> Option<String> {
        const MAX_BYTES: u64 = 1 << 20;
        // Opening a named pipe would hang.
        fs::metadata(file).ok().filter(|found| found.is_file() && found.len() <= MAX_BYTES)?;
        fs::read_to_string(file).ok()
    }

    fn list(&self, directory: &Path) -> Option<Vec<OsString>> {
        fs::read_dir(directory).ok()?.map(|entry| Some(entry.ok()?.file_name())).collect()
    }
}
