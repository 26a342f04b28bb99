//! Where the user's files are, and how they are read and written.

use std::fs::{self, DirBuilder, File, OpenOptions, Permissions};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use crate::{Context, PolicyError};

/// The user's directories, as the environment gives them.
#[derive(Clone, Debug)]
pub(crate) struct Locations {
    pub home: Option<PathBuf>,
    /// Stands in for the user's `config.toml`, and must exist.
    pub config: Option<PathBuf>,
}

/// The directory in a variable. A relative one does not count, since it would be the project's.
fn directory_in(variable: &str) -> Option<PathBuf> {
    std::env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute())
}

impl Locations {
    pub fn from_env() -> Self {
        Self { home: std::env::home_dir().filter(|path| path.is_absolute()), config: None }
    }

    /// The directory in `variable`, or else `default` below the home directory.
    pub fn directory(&self, variable: &str, default: &str) -> Option<PathBuf> {
        directory_in(variable).or_else(|| Some(self.home.as_ref()?.join(default)))
    }

    pub fn config_directory(&self) -> Option<PathBuf> {
        Some(self.directory("XDG_CONFIG_HOME", ".config")?.join("classify"))
    }

    pub fn config_file(&self) -> Option<PathBuf> {
        self.config.clone().or_else(|| Some(self.config_directory()?.join("config.toml")))
    }

    pub fn state_directory(&self) -> Option<PathBuf> {
        Some(self.directory("XDG_STATE_HOME", ".local/state")?.join("classify"))
    }

    /// Tells a context of the home and temporary directories, and of rule files that have moved.
    pub fn describe(&self, context: Context) -> Context {
        let moved = [
            ("XDG_CONFIG_HOME", "classify"),
            ("XDG_STATE_HOME", "classify"),
            ("CLAUDE_CONFIG_DIR", "settings.json"),
            ("KIMI_CODE_HOME", "config.toml"),
        ];
        let moved = moved
            .into_iter()
            .filter_map(|(variable, name)| Some(directory_in(variable)?.join(name)));
        let context = moved.chain(self.config.clone()).fold(context, Context::with_policy_file);
        let context = directory_in("TMPDIR").into_iter().fold(context, Context::with_temporary);
        self.home.iter().fold(context, Context::with_home)
    }

    /// Waits until no other process of ours is editing, and keeps them out until it is dropped.
    /// The system releases the lock of a process that is killed.
    pub fn lock(&self) -> Result<Lock, PolicyError> {
        let directory = self.state_directory().ok_or_else(no_home)?;
        let open = || {
            create_private_directory(&directory)?;
            let file = private_options().truncate(false).open(directory.join("lock"))?;
            file.lock().map(|()| Lock { _file: file })
        };
        open().map_err(failure_at(&directory))
    }
}

pub(crate) struct Lock {
    _file: File,
}

impl Lock {
    /// Replaces a file of ours with a private one.
    pub fn write(&self, file: &Path, text: &[u8]) -> Result<(), PolicyError> {
        self.replace(file, text, None)
    }

    /// Replaces a file that others may share, keeping its permissions. A new one is private.
    pub fn rewrite(&self, file: &Path, text: &[u8]) -> Result<(), PolicyError> {
        self.replace(file, text, fs::metadata(file).ok().map(|old| old.permissions()))
    }

    /// It takes one step, so that readers need no lock, and follows a link to the file.
    fn replace(
        &self,
        file: &Path,
        text: &[u8],
        permissions: Option<Permissions>,
    ) -> Result<(), PolicyError> {
        let write = || {
            let file = fs::canonicalize(file).unwrap_or_else(|_| file.to_path_buf());
            create_private_directory(file.parent().unwrap_or(&file))?;
            // Under the lock one name will do, and a killed writer leaves no more than that behind.
            let draft = file.with_added_extension("new");
            let _ = fs::remove_file(&draft);
            let mut output = private_options().create_new(true).open(&draft)?;
            output.write_all(text)?;
            if let Some(permissions) = permissions {
                output.set_permissions(permissions)?;
            }
            output.sync_all()?;
            fs::rename(draft, file)
        };
        write().map_err(failure_at(file))
    }
}

pub(crate) fn private_options() -> OpenOptions {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create(true);
    options
}

pub(crate) fn create_private_directory(directory: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(directory)
}

pub(crate) fn no_home() -> PolicyError {
    PolicyError::new("there is no home directory: set HOME")
}

pub(super) fn failure_at(path: &Path) -> impl Fn(io::Error) -> PolicyError {
    move |error| PolicyError::new(error).at(path.display())
}

pub(super) fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

/// `None` if there is no such file. One that is there and cannot be read is an error, since it may
/// hold deny rules.
pub(super) fn read_bytes(file: &Path) -> Result<Option<Vec<u8>>, PolicyError> {
    const MAX_BYTES: u64 = 16 << 20;
    let read = || {
        let mut found = match fs::symlink_metadata(file) {
            Err(error) if is_absent(&error) => return Ok(None),
            found => found?,
        };
        if found.is_symlink() {
            found = fs::metadata(file)?;
        }
        // A project could make it a named pipe, or a link to a device.
        if !found.is_file() || found.len() > MAX_BYTES {
            return Err(io::Error::other("not a regular file of at most 16 MiB"));
        }
        let mut bytes = Vec::with_capacity(found.len() as usize + 1);
        File::open(file)?.take(MAX_BYTES).read_to_end(&mut bytes)?;
        Ok(Some(bytes))
    };
    read().map_err(failure_at(file))
}

/// A text file and where it came from.
#[derive(Clone, Debug)]
pub(crate) struct Source {
    pub path: PathBuf,
    pub text: String,
}

impl Source {
    pub fn read(path: Option<PathBuf>) -> Result<Option<Self>, PolicyError> {
        let Some(path) = path else { return Ok(None) };
        let Some(bytes) = read_bytes(&path)? else { return Ok(None) };
        let not_text = |_| PolicyError::new("not UTF-8 text: save it as UTF-8").at(path.display());
        let mut text = String::from_utf8(bytes).map_err(not_text)?;
        if text.starts_with('\u{feff}') {
            text.remove(0);
        }
        Ok(Some(Self { path, text }))
    }

    pub fn name(&self) -> std::borrow::Cow<'_, str> {
        self.path.to_string_lossy()
    }
}
