//! From a syntax tree and the catalog to findings, commands and paths. No I/O.

mod input;
mod kinds;
mod message;
mod place;
mod program;
mod recorder;
mod records;
mod recycling;
mod serialize;
mod shell;
mod value;
mod views;
mod walker;

pub(crate) use input::{analyze, analyze_bytes};
pub(crate) use kinds::Kinds;
pub use kinds::{Access, Class, FindingKind};
pub(crate) use records::{CommandMarks, FindingMarks, HOLE, Usage, WordMarks};
pub use recycling::Analysis;
pub(crate) use views::Word;
pub use views::{Command, Finding, PathUse};
