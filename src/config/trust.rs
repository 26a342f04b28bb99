//! Which of a project's files may loosen policy.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::locations::{Locations, Lock, Source, no_home, read_bytes};
use crate::PolicyError;

const VERSION: u32 = 1;

/// The text of each file as the user trusted it. Any change ends the trust in that file.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Trust {
    version: u32,
    project: String,
    /// By path below the project, so that its worktrees share them.
    files: BTreeMap<String, String>,
}

fn record_path(locations: &Locations, project: &str) -> Option<PathBuf> {
    // FNV-1a. The record names its project, so a collision only loses trust.
    let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
    let hash = project.bytes().fold(0xcbf2_9ce4_8422_2325, step);
    Some(locations.state_directory()?.join(format!("trusted/{hash:016x}.json")))
}

impl Trust {
    /// A record that is missing, damaged or of another version trusts nothing.
    pub fn load(locations: &Locations, project: &Path) -> Self {
        let project = project.to_string_lossy().into_owned();
        let stored = || {
            let bytes = read_bytes(&record_path(locations, &project)?).ok()??;
            let trust: Self = serde_json::from_slice(&bytes).ok()?;
            (trust.version == VERSION && trust.project == project).then_some(trust)
        };
        stored().unwrap_or(Self { version: VERSION, project, files: BTreeMap::new() })
    }

    pub fn covers(&self, name: &str, source: &Source) -> bool {
        self.files.get(name) == Some(&source.text)
    }

    pub fn insert(&mut self, name: &str, text: String) {
        self.files.insert(name.to_owned(), text);
    }

    pub fn clear(&mut self) {
        self.files.clear();
    }

    pub fn save(&self, locations: &Locations, lock: &Lock) -> Result<(), PolicyError> {
        let text = serde_json::to_vec(self).map_err(PolicyError::new)?;
        lock.write(&record_path(locations, &self.project).ok_or_else(no_home)?, &text)
    }
}
