//! The grants on disk: one JSON object a line, so that a damaged row costs no other.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::locations::{Locations, no_home, read_bytes};
use crate::{Decision, Grant, Grants, PolicyError, ScopeKind};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Stored<G> {
    version: u32,
    grant: G,
}

/// A line of the store. One that we do not understand is kept as it is.
pub(crate) struct Row {
    pub line: Vec<u8>,
    /// Or why the row is invalid.
    pub grant: Result<Grant, String>,
}

impl Row {
    pub fn new(grant: Grant) -> Result<Self, PolicyError> {
        let line = serde_json::to_vec(&Stored { version: VERSION, grant: &grant });
        Ok(Self { line: line.map_err(PolicyError::new)?, grant: Ok(grant) })
    }

    /// Whether its project's directory is gone.
    pub fn is_stale(&self) -> bool {
        let project = self.grant.as_ref().ok().and_then(Grant::project);
        project.is_some_and(|project| !Path::new(project).is_dir())
    }
}

fn parse(line: &[u8]) -> Result<Grant, String> {
    let stored: Stored<Grant> = serde_json::from_slice(line).map_err(|error| error.to_string())?;
    let grant = stored.grant;
    if stored.version != VERSION {
        Err(format!("version {} is not supported", stored.version))
    } else if grant.session().is_some() == grant.project().is_some() {
        Err("it must name either a session or a project".to_owned())
    } else if grant.kind() == ScopeKind::None || grant.decision() == Decision::Ask {
        Err("no grant has this kind or decision".to_owned())
    } else {
        Ok(grant)
    }
}

fn lines(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    bytes.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii).filter(|line| !line.is_empty())
}

impl Locations {
    fn grant_file(&self) -> Option<PathBuf> {
        Some(self.state_directory()?.join("grants.jsonl"))
    }

    fn grant_bytes(&self) -> Result<Vec<u8>, PolicyError> {
        Ok(self.grant_file().map_or(Ok(None), |file| read_bytes(&file))?.unwrap_or_default())
    }

    /// The valid grants, of every session and project.
    pub fn grants(&self) -> Result<Grants, PolicyError> {
        Ok(lines(&self.grant_bytes()?).filter_map(|line| parse(line).ok()).collect())
    }

    pub fn grant_rows(&self) -> Result<Vec<Row>, PolicyError> {
        let row = |line: &[u8]| Row { line: line.to_vec(), grant: parse(line) };
        Ok(lines(&self.grant_bytes()?).map(row).collect())
    }

    /// Changes the rows, with other writers kept out.
    pub fn edit_grants<T>(
        &self,
        edit: impl FnOnce(&mut Vec<Row>) -> Result<T, PolicyError>,
    ) -> Result<T, PolicyError> {
        let lock = self.lock()?;
        let mut rows = self.grant_rows()?;
        let result = edit(&mut rows)?;
        let text: Vec<u8> =
            rows.iter().flat_map(|row| row.line.iter().chain(b"\n")).copied().collect();
        lock.write(&self.grant_file().ok_or_else(no_home)?, &text)?;
        Ok(result)
    }
}
