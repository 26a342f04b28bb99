//! From an analysis, a place, a mode, rules and grants to a verdict.

mod context;
mod error;
mod mode;
mod verdict;

pub use context::Context;
pub use error::PolicyError;
pub use mode::{Decision, Mode};
pub use verdict::{DecidedBy, DeciderKind, Scope, ScopeKind, Verdict};

use crate::analysis::FindingMarks;
use crate::{Analysis, Class};

/// Remembered answers.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Grants {}

impl Grants {
    /// No grants.
    pub fn new() -> Self {
        Self::default()
    }
}

/// A mode, settings and rules.
#[derive(Clone, Debug, Default)]
pub struct Policy {
    mode: Mode,
}

impl Policy {
    /// A mode with no rules.
    pub fn new(mode: Mode) -> Self {
        Self { mode }
    }

    /// The mode.
    pub fn mode(&self) -> Mode {
        self.mode
    }

    /// Changes the mode.
    pub fn set_mode(&mut self, mode: Mode) {
        self.mode = mode;
    }

    /// Decides.
    pub fn judge(&self, analysis: Analysis, context: &Context, _grants: &Grants) -> Verdict {
        let mode = if context.is_planning() { Mode::Plan } else { self.mode };
        let read = analysis.class() == Class::Read;
        let joined = analysis.findings().all(|found| found.marks().contains(FindingMarks::JOINT));
        let decision = match mode {
            Mode::Plan => Decision::Deny,
            Mode::Strict if read && joined => Decision::Allow,
            Mode::Reads | Mode::Auto | Mode::Guarded if read => Decision::Allow,
            Mode::Full => Decision::Allow,
            _ => Decision::Ask,
        };
        Verdict { analysis, decision, mode }
    }
}
