//! From a syntax tree and the catalog to findings, commands and paths. No I/O.

mod kinds;
mod message;
mod place;
mod records;
mod serialize;
mod views;

pub use kinds::{Access, Class, FindingKind};
pub use records::Analysis;
pub(crate) use records::{CommandMarks, FindingMarks, HOLE, Usage, WordMarks};
pub(crate) use views::Word;
pub use views::{Command, Finding, PathUse};
