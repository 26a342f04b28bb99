//! Code in general-purpose languages.
//!
//! Python and JavaScript are parsed, reduced to one [graph], and followed by [flow] with the help
//! of each language's table of names. That shows whether a program stays within a subset that only
//! computes, prints and uses known paths, and what the guards should hear of if it does not.
//! Other code, and code that does not parse, is only [searched](search).

// Without the parsers, nothing makes a reading.
#![cfg_attr(not(feature = "inline"), allow(dead_code))]

#[cfg(feature = "inline")]
mod parsed;
pub mod search;
mod shadowing;

pub use shadowing::{Shadow, shadows};

use crate::span::Span;

/// A language that is parsed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Python,
    JavaScript,
}

/// What a program was found to do.
pub struct Reading {
    /// It does nothing but compute, print, and use the paths among its actions.
    pub is_contained: bool,
    /// In the order of the text, each with the span of its call.
    pub actions: Vec<(Span, Action)>,
}

impl Reading {
    /// Whether a call that the tables do not know, as after `from os import *`, may be worth a search.
    pub fn is_inconclusive(&self) -> bool {
        let is_plain =
            |action: &Action| matches!(action, Action::Path(how, _) if *how != Use::DeleteTree);
        !self.is_contained && self.actions.iter().all(|(_, action)| is_plain(action))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Action {
    Path(Use, Path),
    /// Runs this shell text.
    Shell(String),
    /// Prints a secret, or writes it to a file.
    Show(Secret),
    /// Ends with a secret as its value, which `node -p` prints.
    Give(Secret),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Use {
    /// Looks at its name or metadata, or lists it.
    List,
    ListTree,
    Read,
    /// Loads it as JSON, or else as code if it turns out to be something else.
    Require,
    Write,
    Append,
    /// Truncates it and writes nothing.
    Empty,
    Create,
    Delete,
    DeleteTree,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Path {
    /// With a NUL for each stretch that is not known.
    pub text: String,
    /// It starts with a `~` that stands for the home directory.
    pub is_home: bool,
    pub is_glob: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Secret {
    Environment,
    Variable(String),
    File(Path),
}

/// Whether an interpreter's name says that it reads code otherwise than Python 3 does.
pub fn is_python_2(program: &str) -> bool {
    program.to_ascii_lowercase().starts_with("python2")
}

#[cfg(feature = "inline")]
pub use parsed::read;

/// Without the parsers, no code is read.
#[cfg(not(feature = "inline"))]
pub fn read(_: Dialect, _: &str, _: Option<&[Option<&str>]>) -> Option<Reading> {
    None
}
