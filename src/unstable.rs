//! Internals for this project's tests and benchmarks. Anything here may change in any release.

pub use crate::syntax::baselines::{fast_parse, token_scan, tree_sitter_parser};
pub use crate::syntax::outline::Outline;
pub use crate::syntax::{MAX_DEPTH, MAX_INPUT_BYTES, ast, parse};
