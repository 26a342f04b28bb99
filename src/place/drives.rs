//! Paths on Windows drives. Here `D:/a` is a relative path, but the command may be meant for Git
//! Bash, so it must pass under both readings.

use super::confinement::{Check, unless};
use super::{Place, Problem};
use crate::Command;
use crate::sensitive::{from_drive, is_windows_path};

impl Place<'_> {
    /// Whether a path goes through a drive, and from there leads outside the workspace.
    pub fn is_on_other_drive(&self, path: &str) -> bool {
        let Some(path) = from_drive(path) else { return false };
        let roots = self.workspace.roots.iter();
        let mut roots = roots.filter_map(|root| from_drive(&root.to_string_lossy()));
        path.iter().any(|name| name == "..") || !roots.any(|root| path.starts_with(root))
    }

    /// Passes a command unless it works on another drive, or a word names one. The analysis takes
    /// such a word for a program or file of the project's.
    pub fn check_drives(&self, command: Command) -> Check {
        let values = command.words().flat_map(|word| {
            let attached = word.text.get(2..).filter(|_| word.text.starts_with('-'));
            word.text.split('=').chain(attached)
        });
        let directories = command.directories().filter(|_| self.is_known());
        let mut paths = values.filter(|it| is_windows_path(it)).chain(directories);
        unless(paths.any(|path| self.is_on_other_drive(path)), Problem::Outside)
    }
}
