//! The entry point: text in, analysis out.

use crate::Analysis;

/// Analyses commands. It is cheap to make and to clone, and can be shared between threads.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Classifier {}

impl Classifier {
    /// A classifier with the built-in catalog.
    pub fn new() -> Self {
        Self::default()
    }

    /// Analyses a command string. It never runs it, and never fails: what cannot be analysed is a
    /// finding.
    pub fn analyze(&self, _command: &str) -> Analysis {
        Analysis::default()
    }

    /// Like [`analyze`](Self::analyze), for text that may not be UTF-8.
    pub fn analyze_bytes(&self, _command: &[u8]) -> Analysis {
        Analysis::default()
    }

    /// Analyses an argument vector, as the command string that quotes each word.
    pub fn analyze_argv<S: AsRef<str>>(&self, _argv: &[S]) -> Analysis {
        Analysis::default()
    }
}
