//! Decides whether a shell command that a coding agent proposes is safe to run.

mod analysis;
mod catalog;
mod classifier;
#[cfg(feature = "cli")]
mod config;
#[cfg(any(feature = "cli", test))]
mod examples;
mod languages;
mod policy;
mod quote;
mod resolve;
mod scan;
mod sensitive;
mod span;
mod syntax;
mod visible;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "unstable")]
#[doc(hidden)]
pub mod unstable;

pub use analysis::{Access, Analysis, Class, Command, Finding, FindingKind, PathUse};
pub use catalog::CatalogError;
pub use classifier::Classifier;
pub use policy::{
    Context, DecidedBy, DeciderKind, Decision, Grant, Grants, Lifetime, Mode, Policy, PolicyError,
    Scope, ScopeKind, Verdict,
};
pub use resolve::{Entry, LocalDisk, Resolver};
pub use visible::visible;
