//! Decides whether a shell command that a coding agent proposes is safe to run.

mod analysis;
mod classifier;
mod span;
mod visible;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;

pub use analysis::{Access, Analysis, Class, Command, Finding, FindingKind, PathUse};
pub use classifier::Classifier;
pub use visible::visible;
