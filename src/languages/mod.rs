//! Parsers for the small languages that commands carry in their arguments.
//!
//! Each reports what a program may do beyond transforming its input. Whatever a parser does not
//! fully understand, or two implementations read differently, is [`Effect::Unparsed`].

pub mod awk;
mod cursor;
pub mod jq;
pub mod printf;
pub mod script;
pub mod sed;
pub mod split_string;
pub mod sql;
mod words;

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
    /// Shows a field of its input that is named like a secret.
    SecretField(Cow<'a, str>),
    /// Changes stored data or settings.
    Change,
    /// Drops or flushes stored data, with a phrase such as "drops a table".
    Destroy(&'static str),
    /// Could not be understood.
    Unparsed,
}

impl Effect<'_> {
    /// Whether it only uses the program's own streams, each in its usual direction.
    fn is_on_standard_stream(&self) -> bool {
        match self {
            Self::Read(Some(name)) => matches!(&**name, "/dev/stdin" | "/dev/null"),
            Self::Write(Some(name)) => {
                matches!(&**name, "/dev/stdout" | "/dev/stderr" | "/dev/null")
            }
            _ => false,
        }
    }
}

/// Asserts each program's effects, written like `read .env, shell ?`.
#[cfg(test)]
#[track_caller]
fn check(scan: for<'a> fn(&'a str, &mut dyn FnMut(Effect<'a>)), cases: &[(&str, &str)]) {
    for (program, expected) in cases {
        let mut found = Vec::new();
        scan(program, &mut |effect| {
            let debug = format!("{effect:?}").to_lowercase();
            let kind = debug.split('(').next().unwrap();
            found.push(match effect {
                Effect::Read(text)
                | Effect::Write(text)
                | Effect::Shell(text)
                | Effect::Environment(text) => format!("{kind} {}", text.as_deref().unwrap_or("?")),
                _ => kind.to_owned(),
            });
        });
        assert_eq!(found.join(", "), *expected, "{program:?}");
    }
}
