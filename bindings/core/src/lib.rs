//! What the Python, Node and C bindings share: options, a session with grants, and verdicts whose
//! spans count in the caller's string units.

mod input;
mod options;
mod session;
mod verdict;

pub use input::{Input, NOT_TEXT, Units};
pub use options::Judge;
pub use session::Session;
pub use shell_classify::Decision;
pub use verdict::Verdict;

/// A sentence for the caller about a bad option, rule or grant.
pub type Error = Box<dyn std::error::Error + Send + Sync>;
