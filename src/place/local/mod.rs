//! The resolver for this machine.

#[cfg(feature = "git")]
mod git;
#[cfg(feature = "git")]
mod index;
mod settings;

use std::ffi::OsString;
use std::fs;
use std::io::{ErrorKind, Read};
use std::path::Path;
use std::time::SystemTime;

pub(super) use settings::git_settings;

use super::{Entry, Resolver};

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
        let found = fs::metadata(file).ok().filter(|it| it.is_file() && it.len() <= MAX_BYTES)?;
        // The size may be out of date, or made up, as in /proc.
        let mut bounded = fs::File::open(file).ok()?.take(MAX_BYTES + 1);
        let mut text = String::with_capacity(found.len() as usize);
        (bounded.read_to_string(&mut text).ok()? as u64 <= MAX_BYTES).then_some(text)
    }

    fn list(&self, directory: &Path) -> Option<Vec<OsString>> {
        fs::read_dir(directory).ok()?.map(|entry| Some(entry.ok()?.file_name())).collect()
    }

    fn listing(&self, directory: &Path, limit: usize) -> Option<Vec<(OsString, Entry)>> {
        let Ok(entries) = fs::read_dir(directory) else { return Some(Vec::new()) };
        let describe = |entry: fs::DirEntry| match entry.file_type() {
            Ok(kind) if kind.is_dir() => (entry.file_name(), Entry::Directory),
            Ok(kind) if !kind.is_symlink() => (entry.file_name(), Entry::File),
            _ => (entry.file_name(), Entry::Unknown),
        };
        entries.take(limit.saturating_add(1)).map(|entry| entry.ok().map(describe)).collect()
    }

    /// See openat2(2). Asking for a directory spares a file the opening and the closing.
    #[cfg(target_os = "linux")]
    fn linkless_entry(&self, path: &Path) -> Option<Entry> {
        use rustix::fs::{CWD, Mode, OFlags, ResolveFlags, openat2};
        use rustix::io::Errno;

        let flags = OFlags::PATH | OFlags::DIRECTORY | OFlags::CLOEXEC;
        match openat2(CWD, path, flags, Mode::empty(), ResolveFlags::NO_SYMLINKS) {
            Ok(_) => Some(Entry::Directory),
            Err(Errno::NOENT) => Some(Entry::Missing),
            // A file, or a name below one.
            Err(Errno::NOTDIR) => Some(Entry::Unknown),
            Err(_) => None,
        }
    }

    fn dates_from(&self, path: &Path) -> Option<SystemTime> {
        let found = fs::symlink_metadata(path).ok()?;
        // Where births are not recorded, a file may be of any age.
        Some(found.created().unwrap_or(SystemTime::UNIX_EPOCH).min(found.modified().ok()?))
    }

    #[cfg(feature = "git")]
    fn checkout(&self, top: &Path) -> Option<super::Checkout> {
        Some(super::Checkout(Box::new(git::LocalGit::open(top)?)))
    }

    fn variable(&self, name: &str) -> Option<String> {
        std::env::var_os(name).unwrap_or_default().into_string().ok()
    }
}
