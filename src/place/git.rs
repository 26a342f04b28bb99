//! What git would find in a directory, read from its files (see gitrepository-layout(5)).

use std::path::{Path, PathBuf};

use super::disk::{Disk, below, child};
use super::{Place, local};

/// Includes nest at most this deep, and are at most this many.
const MAX_CONFIG_FILES: usize = 16;

/// The repository around a directory.
pub(crate) struct Repository<'a> {
    disk: &'a Disk<'a>,
    /// The top of the working tree, or the bare repository itself.
    pub top: PathBuf,
    /// Found by its contents and not by a `.git`, so it may have come with a checkout.
    pub bare: bool,
}

/// A repository's settings and its user's, with keys such as `branch.main.remote`.
pub(super) struct Settings(Vec<(String, Option<String>)>);

impl Settings {
    /// The outer `None`: a file that is only included on some condition sets it.
    pub fn get(&self, key: &str) -> Option<Option<&str>> {
        match self.0.iter().rfind(|(known, _)| known == key) {
            Some((_, value)) => value.as_deref().map(Some),
            None => Some(None),
        }
    }
}

impl Place<'_> {
    /// Searches upwards from a real directory, as git does.
    pub fn repository(&self, directory: &Path) -> Option<Repository<'_>> {
        let disk = &self.disk;
        let tops = self.workspace.tops(disk);
        disk.existing_part(directory).ancestors().find_map(|top| {
            let has = |name| disk.has(top, name);
            let bare = has("HEAD") && !top.ends_with(".git") && (has("refs") || has("commondir"));
            let is_top =
                bare || tops.iter().any(|it| it.as_os_str() == top.as_os_str()) || has(".git");
            is_top.then(|| Repository { disk, top: top.into(), bare })
        })
    }

    /// Whether a workspace's repository may have a working tree outside the workspace.
    pub(super) fn has_further_worktrees(&self) -> bool {
        let (workspace, disk) = (self.workspace, &self.disk);
        let mut pairs = workspace.roots.iter().zip(workspace.identities(disk));
        pairs.any(|(root, main)| {
            root.as_os_str() != main.as_os_str() || disk.has(root, ".git/worktrees")
        })
    }

    /// Whether a real path lies where a workspace's repository keeps its data under another name
    /// than `.git`.
    pub(super) fn is_git_data(&self, real: &Path) -> bool {
        self.workspace.tops(&self.disk).iter().any(|top| {
            let data = Repository::at(&self.disk, top).pointer(top, ".git", "gitdir:");
            data.is_some_and(|data| below(real, &data).is_some())
        })
    }
}

impl<'a> Repository<'a> {
    pub(super) fn at(disk: &'a Disk<'a>, top: &Path) -> Self {
        Self { disk, top: top.into(), bare: false }
    }

    /// The path that a file such as `commondir` holds, as seen from `directory`.
    fn pointer(&self, directory: &Path, file: &str, prefix: &str) -> Option<PathBuf> {
        let text = self.disk.read(&child(directory, file))?;
        self.disk.real(directory, Path::new(text.strip_prefix(prefix)?.trim()))
    }

    /// The directory that holds this working tree's `HEAD`.
    fn own_directory(&self) -> PathBuf {
        self.pointer(&self.top, ".git", "gitdir:").unwrap_or_else(|| child(&self.top, ".git"))
    }

    /// The directory that all worktrees share, if this is a linked worktree. The repository must
    /// know of it, or any directory could claim to be one.
    fn linked_to(&self) -> Option<PathBuf> {
        let own = self.pointer(&self.top, ".git", "gitdir:")?;
        let common = self.pointer(&own, "commondir", "")?;
        let known = self.pointer(&own, "gitdir", "")? == self.top.join(".git");
        (known && own.parent()? == common.join("worktrees")).then_some(common)
    }

    /// The same for all worktrees of a repository: the top of the main one.
    pub fn identity(&self) -> PathBuf {
        match self.linked_to() {
            Some(common) if common.ends_with(".git") => common.parent().unwrap_or(&common).into(),
            Some(common) => common,
            None => self.top.clone(),
        }
    }

    /// The tops of its linked worktrees.
    pub(super) fn worktrees(&self) -> Option<Vec<PathBuf>> {
        let all = self.linked_to().unwrap_or_else(|| self.own_directory()).join("worktrees");
        let top = |name| Some(self.pointer(&all.join(name), "gitdir", "")?.parent()?.to_path_buf());
        Some(self.disk.list(&all)?.iter().filter_map(|(name, _)| top(name)).collect())
    }

    /// The branches that its remotes call their default.
    pub(super) fn default_branches(&self) -> Vec<String> {
        let remotes = self.linked_to().unwrap_or_else(|| self.own_directory()).join("refs/remotes");
        let default = |(remote, _): &(std::ffi::OsString, _)| {
            let head = self.disk.read(&remotes.join(remote).join("HEAD"))?;
            Some(head.trim().strip_prefix("ref: refs/remotes/")?.split_once('/')?.1.to_owned())
        };
        self.disk.list(&remotes).unwrap_or_default().iter().filter_map(default).collect()
    }

    /// The branch that is checked out, or the commit if there is none.
    pub fn branch(&self) -> Option<String> {
        let head = self.disk.read(&child(&self.own_directory(), "HEAD"))?;
        let name = head.trim().trim_start_matches("ref: refs/heads/");
        // The reftable format leaves this in `HEAD` for older versions to trip over.
        (name != ".invalid").then(|| name.to_owned())
    }

    /// `None` if a file of them cannot be read as git reads it.
    pub(super) fn settings(&self, home: &Path) -> Option<Settings> {
        let own = self.own_directory();
        let common = self.linked_to().unwrap_or_else(|| own.clone());
        let of_user = [".config/git/config", ".gitconfig"].map(|name| child(home, name));
        let files = of_user.into_iter().chain([common.join("config"), own.join("config.worktree")]);
        let (mut settings, mut files_left) = (Settings(Vec::new()), MAX_CONFIG_FILES);
        for file in files {
            self.include(&file, home, true, &mut settings, &mut files_left)?;
        }
        Some(settings)
    }

    fn include(
        &self,
        file: &Path,
        home: &Path,
        is_certain: bool,
        settings: &mut Settings,
        files_left: &mut usize,
    ) -> Option<()> {
        let Some(text) = self.disk.read(file) else { return Some(()) };
        *files_left = files_left.checked_sub(1)?;
        for (key, value) in local::git_settings(&text)? {
            if key == "include.path" || (key.starts_with("includeif.") && key.ends_with(".path")) {
                let in_home = value.strip_prefix("~/").map(|rest| home.join(rest));
                let included = in_home.unwrap_or(file.parent()?.join(&value));
                let is_certain = is_certain && key == "include.path";
                self.include(&included, home, is_certain, settings, files_left)?;
            } else {
                settings.0.push((key, is_certain.then_some(value)));
            }
        }
        Some(())
    }
}
