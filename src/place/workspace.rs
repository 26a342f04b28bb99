//! The directories of a context, with their links followed once.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, OnceLock, RwLock};

use super::disk::{Disk, below};
use super::policy_files::PolicyFiles;
use super::{Entry, Repository, Resolver};

pub(crate) struct Workspace {
    pub(super) resolver: Arc<dyn Resolver>,
    pub cwd: PathBuf,
    pub home: PathBuf,
    pub roots: Vec<PathBuf>,
    /// What `$TMPDIR` holds, as it was given.
    pub(super) temporary: Option<PathBuf>,
    /// The temporary directories, real.
    scratch: OnceLock<Vec<PathBuf>>,
    /// For each root, what its worktrees have in common.
    identities: OnceLock<Vec<PathBuf>>,
    /// The roots that are the top of a repository.
    tops: OnceLock<Vec<PathBuf>>,
    pub(super) policy_files: OnceLock<PolicyFiles>,
    /// See [`Self::once`].
    followed: RwLock<Vec<(u64, Arc<[u32]>)>>,
}

/// No path that a command names can lead to these.
const UNKNOWN_HOME: &str = "/\0home/\0";
const UNKNOWN_DIRECTORY: &str = "/\0somewhere/\0";

impl Workspace {
    pub fn new(
        resolver: Arc<dyn Resolver>,
        cwd: &Path,
        roots: &[PathBuf],
        home: Option<&Path>,
        temporary: Option<&Path>,
    ) -> Self {
        let disk = Disk::new(&*resolver);
        let real = |path: &Path| disk.real(Path::new(UNKNOWN_DIRECTORY), path);
        let cwd = real(cwd).unwrap_or_else(|| UNKNOWN_DIRECTORY.into());
        let home = home.and_then(real).unwrap_or_else(|| UNKNOWN_HOME.into());
        let is_narrow = |root: &Path| below(&home, root).is_none();
        let mut roots: Vec<_> =
            roots.iter().filter_map(|root| real(root)).filter(|root| is_narrow(root)).collect();
        if roots.is_empty() {
            let mut candidates = cwd.ancestors().take_while(|top| is_narrow(top));
            let top = candidates.clone().find(|top| disk.has(top, ".git"));
            roots.extend(top.or(candidates.next()).map(Into::into));
        }
        drop(disk);
        Self {
            resolver,
            cwd,
            home,
            roots,
            temporary: temporary.map(Into::into),
            scratch: OnceLock::new(),
            identities: OnceLock::new(),
            tops: OnceLock::new(),
            policy_files: OnceLock::new(),
            followed: RwLock::default(),
        }
    }

    /// A project on an empty disk, for judging paths by their text alone.
    pub fn nowhere() -> &'static Self {
        static NOWHERE: LazyLock<Workspace> = LazyLock::new(|| {
            Workspace::new(Arc::new(EmptyDisk), Path::new(UNKNOWN_DIRECTORY), &[], None, None)
        });
        &NOWHERE
    }

    /// `path` as seen from the real directory `base`.
    pub fn real_from(&self, base: &Path, path: &Path) -> Option<PathBuf> {
        Disk::new(&*self.resolver).real(base, path)
    }

    /// What names the project, the same in each of its worktrees.
    pub fn project(&self) -> &Path {
        self.identities(&Disk::new(&*self.resolver)).first().unwrap_or(&self.cwd)
    }

    pub(super) fn identities(&self, disk: &Disk) -> &[PathBuf] {
        self.identities.get_or_init(|| {
            self.roots.iter().map(|root| Repository::at(disk, root).identity()).collect()
        })
    }

    pub(super) fn tops(&self, disk: &Disk) -> &[PathBuf] {
        let is_top = |root: &&PathBuf| disk.has(root, ".git");
        self.tops.get_or_init(|| self.roots.iter().filter(is_top).cloned().collect())
    }

    pub(super) fn scratch(&self, disk: &Disk) -> &[PathBuf] {
        self.scratch.get_or_init(|| {
            let all = self.temporary.as_deref().into_iter();
            let all = all.chain(["/tmp", "/private/tmp"].map(Path::new));
            let real = all.filter_map(|root| disk.real(&self.cwd, root));
            real.filter(|root| root.parent().is_some() && *root != self.home).collect()
        })
    }

    /// Remembers, under `key`, which of many configured directories hold links.
    pub fn once(&self, key: u64, follow: impl FnOnce() -> Arc<[u32]>) -> Arc<[u32]> {
        const MAX_KEPT: usize = 8;
        let find =
            |known: &[(u64, Arc<[u32]>)]| Some(known.iter().find(|it| it.0 == key)?.1.clone());
        self.followed.read().ok().and_then(|known| find(&known)).unwrap_or_else(|| {
            let found = follow();
            if let Ok(mut known) = self.followed.write() {
                known.insert(0, (key, found.clone()));
                known.truncate(MAX_KEPT);
            }
            found
        })
    }
}

struct EmptyDisk;

impl Resolver for EmptyDisk {
    fn entry(&self, _: &Path) -> Entry {
        Entry::Missing
    }

    fn read(&self, _: &Path) -> Option<String> {
        None
    }

    fn list(&self, _: &Path) -> Option<Vec<OsString>> {
        None
    }

    fn linkless_entry(&self, _: &Path) -> Option<Entry> {
        Some(Entry::Missing)
    }
}
