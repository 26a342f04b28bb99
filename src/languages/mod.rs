//! Parsers for the small languages that commands carry in their arguments.
//!
//! Each reports what a program may do beyond transforming its input. Whatever a parser does not
//! fully understand, or two implementations read differently, is [`Effect::Unparsed`].

pub mod awk;
pub mod jq;
pub mod printf;
pub mod sed;
pub mod split_string;
pub mod sql;

use std::borrow::Cow;

/// Something a program may do. `None` stands for text that is computed at run time.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Effect<'a> {
    /// Reads a file.
    Read(Option<Cow<'a, str>>),
    /// Writes a file.
    Write(Option<Cow<'a, str>>),
    /// Runs shell text.
    Shell(Option<Cow<'a, str>>),
    /// Loads code that is not in the text.
    Load,
    /// Contacts a host.
    Network,
    /// Reads one environment variable, or with `None` any of them.
    Environment(Option<Cow<'a, str>>),
    /// Changes stored data or settings.
    Change,
    /// Drops or flushes stored data, with a phrase such as "drops a table".
    Destroy(&'static str),
    /// Could not be understood.
    Unparsed,
}
