//! Where, and for whom, a command would run.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::resolve::Resolver;

/// Where, and for whom, a command would run. Paths must be absolute.
///
/// Without a working directory or a workspace there are no checks of place and no disk is read.
#[derive(Clone, Default)]
pub struct Context {
    cwd: Option<PathBuf>,
    workspaces: Vec<PathBuf>,
    home: Option<PathBuf>,
    temporary: Option<PathBuf>,
    session: Option<String>,
    planning: bool,
    resolver: Option<Arc<dyn Resolver>>,
}

impl Context {
    /// No place, no session, not planning.
    pub fn new() -> Self {
        Self::default()
    }

    /// The directory in which the command starts. Unless one is added, the workspace is the git
    /// top level around it, or else this directory.
    #[must_use]
    pub fn with_cwd(mut self, directory: impl Into<PathBuf>) -> Self {
        self.cwd = Some(directory.into());
        self
    }

    /// Adds a directory to the workspace. The first one names the project. The home directory and
    /// those above it never count.
    #[must_use]
    pub fn with_workspace(mut self, directory: impl Into<PathBuf>) -> Self {
        self.workspaces.push(directory.into());
        self
    }

    /// What `~` stands for. Without it, such paths lie outside the workspace.
    #[must_use]
    pub fn with_home(mut self, directory: impl Into<PathBuf>) -> Self {
        self.home = Some(directory.into());
        self
    }

    /// A temporary directory beside `/tmp`, such as `$TMPDIR`.
    #[must_use]
    pub fn with_temporary(mut self, directory: impl Into<PathBuf>) -> Self {
        self.temporary = Some(directory.into());
        self
    }

    /// Whose session grants apply.
    #[must_use]
    pub fn with_session(mut self, id: impl Into<String>) -> Self {
        self.session = Some(id.into());
        self
    }

    /// While planning, everything is denied, whatever the mode, rules and grants.
    #[must_use]
    pub fn with_planning(mut self, planning: bool) -> Self {
        self.planning = planning;
        self
    }

    /// The file system to look at, in place of [`LocalDisk`](crate::LocalDisk).
    #[must_use]
    pub fn with_resolver(mut self, resolver: Arc<dyn Resolver>) -> Self {
        self.resolver = Some(resolver);
        self
    }

    /// The directory in which the command starts: the one given, or else the first workspace.
    pub fn cwd(&self) -> Option<&Path> {
        self.cwd.as_ref().or(self.workspaces.first()).map(PathBuf::as_path)
    }

    /// The session's id.
    pub fn session(&self) -> Option<&str> {
        self.session.as_deref()
    }

    /// Whether the harness is planning.
    pub fn is_planning(&self) -> bool {
        self.planning
    }
}

impl fmt::Debug for Context {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Context")
            .field("cwd", &self.cwd)
            .field("workspaces", &self.workspaces)
            .field("session", &self.session)
            .field("planning", &self.planning)
            .finish_non_exhaustive()
    }
}
