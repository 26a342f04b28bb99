//! Brings the spellings of a path to one form.

use smallvec::SmallVec;

use super::pattern::Name;
use super::with_lowercase;
use crate::scan;

/// Where a path starts.
#[derive(Clone, Copy, PartialEq)]
pub enum Anchor {
    Root,
    /// The directory that holds the home directories.
    Homes,
    Home,
    /// The working directory, one above it, or an unknown one.
    Elsewhere,
}

/// Calls `judge` with the path's anchor and its names below that, free of `.` and `..`.
pub fn with_names<T>(path: &str, glob: bool, judge: impl FnOnce(Anchor, &[Name]) -> T) -> T {
    with_lowercase(path, |path| {
        let mut names = SmallVec::<[Name; 16]>::new();
        let from_home = path.starts_with('~') && !path.starts_with("~+") && !path.starts_with("~-");
        if from_home {
            names.push(Name::new("home", false));
        }
        let has_pattern = Name::new(path, glob).is_pattern;
        let mut start = 0;
        while start < path.len() {
            let end = scan::position(path.as_bytes(), start, |block| block.is(b'/'));
            match &path[start..end] {
                "" | "." => {}
                ".." => _ = names.pop(),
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
            names if from_home || path.starts_with('/') => from_root(names),
            names => (Anchor::Elsewhere, names),
        };
        judge(anchor, names)
    })
}

/// Whether some name in the path starts with a dot, a leading `./` aside.
pub fn has_hidden_name(path: &str) -> bool {
    let path = path.strip_prefix("./").unwrap_or(path).as_bytes();
    path.starts_with(b".") || scan::has_pair(path, *b"/.")
}

fn from_root<'n, 'a>(mut names: &'n [Name<'a>]) -> (Anchor, &'n [Name<'a>]) {
    loop {
        let text = |index: usize| names.get(index).map_or("", |name| name.text);
        let is_homes = |name: &Name| name.aims_at("home") || name.aims_at("users");
        names = match (text(0), text(1), text(2)) {
            ("private", "etc" | "var" | "tmp", _) => &names[1..],
            ("proc", _, "root") | ("system", "volumes", "data") => &names[3..],
            ("var", "home" | "root", _) => &names[1..],
            ("root", ..) => return (Anchor::Home, &names[1..]),
            _ if !names.first().is_some_and(is_homes) => return (Anchor::Root, names),
            (_, "", _) => return (Anchor::Homes, &[]),
            _ => return (Anchor::Home, &names[2..]),
        };
    }
}
