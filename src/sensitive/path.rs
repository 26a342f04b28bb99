//! Brings the spellings of a path to one form.

use std::path::PathBuf;

use smallvec::SmallVec;

use super::pattern::{HOLE, Name};

use crate::scan;

/// Where a path starts.
#[derive(Clone, Copy, PartialEq)]
pub enum Anchor {
    Root,
    /// A Windows drive.
    Drive,
    /// The directory that holds the home directories.
    Homes,
    Home,
    /// The working directory, one above it, or an unknown one.
    Elsewhere,
}

/// Calls `judge` with the path's anchor and its names below that, free of `.` and `..`.
pub fn with_names<T>(path: &str, glob: bool, judge: impl FnOnce(Anchor, &[Name]) -> T) -> T {
    // A leading backslash is far more often an escape, as in `\n`.
    let from_root_directory = path.starts_with('/');
    with_folded(path, |path| {
        let mut names = SmallVec::<[Name; 16]>::new();
        let mut from_home =
            path.starts_with('~') && !path.starts_with("~+") && !path.starts_with("~-");
        if from_home {
            names.push(Name::new("home", false));
        }
        let has_pattern = Name::new(path, glob).is_pattern;
        let (mut start, mut is_absolute) = (0, from_home || from_root_directory);
        while start < path.len() {
            let end = scan::position(path.as_bytes(), start, |block| block.is(b'/'));
            match &path[start..end] {
                "" | "." => {}
                ".." if matches!(&names[..], [drive] if drive.text.ends_with(':')) => {}
                ".." => _ = names.pop(),
                // The directories before `C:` are those that a `cd` entered.
                text if is_windows_drive(text) => {
                    (from_home, is_absolute) = (false, true);
                    names.clear();
                    names.push(Name { text, is_pattern: false });
                }
                text if has_pattern => names.push(Name::new(text, glob)),
                text => names.push(Name { text, is_pattern: false }),
            }
            start = end + 1;
        }
        let (anchor, names) = match names.as_slice() {
            // If the home is `/root`, then `~/../etc` is `/etc`.
            [_, top, ..]
                if from_home && matches!(top.text, "etc" | "usr" | "dev" | "proc" | "var") =>
            {
                (Anchor::Root, &names[1..])
            }
            names if is_absolute => from_root(names),
            names => (Anchor::Elsewhere, names),
        };
        judge(anchor, names)
    })
}

/// Calls `judge` with the path in lower case, and with Windows' separators as slashes.
fn with_folded<T>(path: &str, judge: impl FnOnce(&str) -> T) -> T {
    if !scan::any(path.as_bytes(), |block| block.is_in(b'A'..=b'\\')) {
        return judge(path);
    }
    let lower = path.to_ascii_lowercase();
    judge(&if lower.contains('\\') { lower.replace('\\', "/") } else { lower })
}

/// Whether the text is plainly a Windows path, such as `C:\a` or `.\a`, and no pattern with escapes.
pub fn is_windows_path(text: &str) -> bool {
    match text.as_bytes() {
        [letter, b':', b'\\' | b'/', ..] => letter.is_ascii_alphabetic(),
        bytes => matches!(bytes, [b'.' | b'~' | HOLE, b'\\', ..] | [b'.', b'.', b'\\', ..]),
    }
}

/// `c:`, or the `c` of Git Bash's `/c` and WSL's `/mnt/c`.
fn is_drive(name: &str) -> bool {
    matches!(name.as_bytes(), [b'c'..=b'z']) || is_windows_drive(name)
}

fn is_windows_drive(name: &str) -> bool {
    matches!(name.as_bytes(), [b'a'..=b'z', b':'])
}

/// The end of a path from its last Windows drive, if it has one, in one spelling.
pub fn from_drive(path: &str) -> Option<PathBuf> {
    if !scan::any(path.as_bytes(), |block| block.is(b':')) {
        return None;
    }
    with_folded(path, |path| {
        let names: Vec<_> = path.split('/').collect();
        let drive = names.iter().rposition(|name| is_windows_drive(name))?;
        Some(names[drive..].join("/").into())
    })
}

/// Whether some name in the path starts with a dot, a leading `./` aside.
pub fn has_hidden_name(path: &str) -> bool {
    let path = path.strip_prefix("./").unwrap_or(path).as_bytes();
    path.starts_with(b".") || scan::has_pair(path, *b"/.") || scan::has_pair(path, *b"\\.")
}

fn from_root<'n, 'a>(mut names: &'n [Name<'a>]) -> (Anchor, &'n [Name<'a>]) {
    loop {
        let text = |index: usize| names.get(index).map_or("", |name| name.text);
        let is_homes = |name: &Name| name.aims_at("home") || name.aims_at("users");
        names = match (text(0), text(1), text(2)) {
            ("private", "etc" | "var" | "tmp", _) => &names[1..],
            ("proc", _, "root") | ("system", "volumes", "data") => &names[3..],
            ("var", "home" | "root", _) => &names[1..],
            ("mnt" | "cygdrive" | "host_mnt", drive, _) if is_drive(drive) => &names[1..],
            (drive, ..) if is_drive(drive) => match names.get(1) {
                Some(name) if name.aims_at("users") => &names[1..],
                _ => return (Anchor::Drive, &names[1..]),
            },
            ("root", ..) => return (Anchor::Home, &names[1..]),
            _ if !names.first().is_some_and(is_homes) => return (Anchor::Root, names),
            (_, "", _) => return (Anchor::Homes, &[]),
            _ => return (Anchor::Home, &names[2..]),
        };
    }
}
