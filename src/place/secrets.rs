//! Secrets that only the disk reveals.

use std::path::Path;

use super::disk::below;
use super::{Place, Unknown};
use crate::PathUse;
use crate::analysis::{PathMarks, WordMarks};
use crate::sensitive::{is_plain_source, is_secret_path};

impl Place<'_> {
    /// Whether links or the working directory make a secret of a path whose text shows none.
    ///
    /// # Errors
    /// If a glob has too many names to look through.
    pub fn leads_to_secret(&self, path: PathUse) -> Result<bool, Unknown> {
        // Git shows a link and not its target, and a search passes over links.
        if !self.is_known() || path.kind().intersects(PathMarks::REVISION | PathMarks::FILTER) {
            return Ok(false);
        }
        let is_glob = path.marks().contains(WordMarks::GLOB);
        for text in path.candidates() {
            // A glob that merely passes over a secret does not aim at it, unless by a link.
            if is_glob && (text.starts_with(['/', '~']) || text.contains("..")) {
                continue;
            }
            let reals = match self.expand(&text) {
                Err(Unknown::UntilRun) => continue,
                found => found?,
            };
            let mut aimed = reals.iter().filter(|it| !is_glob || self.below_roots(it).is_none());
            if aimed.any(|real| self.is_secret(real)) && !is_secret_path(&text, is_glob) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub(super) fn is_secret(&self, real: &Path) -> bool {
        let in_home = below(real, &self.workspace.home);
        let path = in_home.unwrap_or(real);
        let text = path.to_str().map_or_else(|| path.to_string_lossy(), Into::into);
        match in_home {
            _ if is_plain_source(&text) => false,
            Some(_) => is_secret_path(&["~/", &text].concat(), false),
            None => is_secret_path(&text, false),
        }
    }
}
