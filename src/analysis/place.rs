//! Paths as text, before any look at a disk.

use std::borrow::Cow;

use super::records::HOLE;

/// Whether a path does not depend on the working directory, or is not known to.
pub(super) fn is_anchored(path: &str) -> bool {
    path.starts_with(['/', '~', HOLE])
}

/// `path` as seen from `directory`.
pub(super) fn join<'a>(directory: &'a str, path: &'a str) -> Cow<'a, str> {
    if directory.is_empty() || is_anchored(path) {
        Cow::Borrowed(path)
    } else if path == "." {
        Cow::Borrowed(directory)
    } else {
        Cow::Owned(format!("{}/{path}", directory.trim_end_matches('/')))
    }
}

/// What follows the last slash, trailing ones aside.
pub(super) fn file_name(path: &str) -> &str {
    path.trim_end_matches('/').rsplit('/').next().unwrap_or_default()
}
