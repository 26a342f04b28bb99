//! The vocabulary of an analysis.

use std::fmt;

use serde::Serialize;

/// What a whole command amounts to. Later variants are graver and win.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Class {
    /// Proven to only read, whatever its shape.
    Read,
    /// Has a known effect: a write, running code, the network, showing a secret.
    Change,
    /// Something could not be analysed.
    #[default]
    Unknown,
    /// Destroys data, history or a running system beyond easy repair, or runs a download.
    Dangerous,
}

impl Class {
    /// The name used in JSON.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Change => "change",
            Self::Unknown => "unknown",
            Self::Dangerous => "dangerous",
        }
    }
}

/// What a finding is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum FindingKind {
    /// Command or process substitution.
    Substitution,
    /// A redirection, here-document or here-string.
    Redirection,
    /// A variable is set.
    Assignment,
    /// More than one simple command.
    Compound,
    /// A variable or arithmetic is expanded.
    Expansion,
    /// The text holds a control or invisible character.
    ControlCharacter,
    /// The text does not parse, or shells read it differently.
    SyntaxError,
    /// The text is too large or too deeply nested.
    Limit,
    /// A program or subcommand that the catalog does not list.
    UnknownCommand,
    /// An option or argument whose meaning is not known.
    UnknownOption,
    /// A command name or shell text that is not known until run time.
    Dynamic,
    /// Writes a file.
    Write,
    /// Deletes a file.
    Delete,
    /// Runs code.
    Execute,
    /// Contacts a host.
    Network,
    /// Changes something on another host.
    Publish,
    /// Changes processes, settings or software outside the project.
    System,
    /// Shows a credential.
    Secret,
    /// See [`Class::Dangerous`].
    Dangerous,
}

impl FindingKind {
    /// The name used in JSON.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Substitution => "substitution",
            Self::Redirection => "redirection",
            Self::Assignment => "assignment",
            Self::Compound => "compound",
            Self::Expansion => "expansion",
            Self::ControlCharacter => "control-character",
            Self::SyntaxError => "syntax-error",
            Self::Limit => "limit",
            Self::UnknownCommand => "unknown-command",
            Self::UnknownOption => "unknown-option",
            Self::Dynamic => "dynamic",
            Self::Write => "write",
            Self::Delete => "delete",
            Self::Execute => "execute",
            Self::Network => "network",
            Self::Publish => "publish",
            Self::System => "system",
            Self::Secret => "secret",
            Self::Dangerous => "dangerous",
        }
    }

    /// The least class of a command with such a finding.
    pub(crate) fn class(self) -> Class {
        match self {
            Self::Substitution
            | Self::Redirection
            | Self::Assignment
            | Self::Compound
            | Self::Expansion => Class::Read,
            Self::Write
            | Self::Delete
            | Self::Execute
            | Self::Network
            | Self::Publish
            | Self::System
            | Self::Secret => Class::Change,
            Self::ControlCharacter
            | Self::SyntaxError
            | Self::Limit
            | Self::UnknownCommand
            | Self::UnknownOption
            | Self::Dynamic => Class::Unknown,
            Self::Dangerous => Class::Dangerous,
        }
    }
}

/// How a command touches a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Access {
    /// Reads its content, name or metadata.
    Read,
    /// Creates or changes it.
    Write,
    /// Removes it.
    Delete,
}

impl Access {
    /// The name used in JSON.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Write => "write",
            Self::Delete => "delete",
        }
    }
}

macro_rules! display_as_str {
    ($($name:ty),*) => {$(
        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.pad(self.as_str())
            }
        }
    )*};
}
display_as_str!(Class, FindingKind, Access);
