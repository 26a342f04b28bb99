//! The closed sets of words that catalog entries use. `docs/catalog.md` explains each.

use bitflags::bitflags;
use bytemuck::{Pod, Zeroable};

/// An enum that is written as a word in the catalog and stored as a byte in the tables.
macro_rules! words {
    ($name:ident, $what:literal: $($variant:ident $word:literal),* $(,)?) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[repr(u8)]
        #[doc(hidden)]
        pub enum $name { $($variant),* }

        impl $name {
            pub fn parse(word: &str) -> Result<Self, String> {
                match word {
                    $($word => Ok(Self::$variant),)*
                    _ => Err(unknown_word($what, word, &[$($word),*])),
                }
            }

            #[inline]
            pub fn from_byte(byte: u8) -> Self {
                // A chain of tests, which the compiler reduces to the byte itself.
$(if byte == Self::$variant as u8 { return Self::$variant; })*
[$(Self::$variant),*][0]
            }
        }
    };
}

fn unknown_word(what: &str, word: &str, known: &[&str]) -> String {
    let known: Vec<_> = known.iter().copied().filter(|word| !word.is_empty()).collect();
    format!("`{word}` is no {what}; use one of: {}", known.join(", "))
}

words!(Role, "role":
    Text "text", Number "number", Pattern "pattern", List "list", Read "read", Filter "filter",
    Revision "revision", Write "write", Output "output", Delete "delete", Into "into",
    Chdir "chdir", Url "url", Upload "upload", Assignment "assignment", Variable "variable",
    Config "config", Lookup "lookup", Command "command", RemoteCommand "remote-command",
    Shell "shell", Sed "sed", Awk "awk", Jq "jq", Sql "sql", Code "code", Script "script",
    Task "task",
);

words!(Style, "style":
    Gnu "gnu", Posix "posix", Words "words", WordsFirst "words-first", Pairs "pairs", None "none",
);

words!(Prints, "kind of output":
    Unknown "", Path "path", Number "number", Word "word", Name "name", Numbers "numbers",
    Plain "plain",
);

words!(Parser, "parser":
    None "", Find "find", Fd "fd", Xargs "xargs", Env "env", Tar "tar", Test "test",
    Printf "printf", Echo "echo", Eval "eval", Opaque "opaque", Cd "cd", Declare "declare",
    Set "set",
);

impl Role {
    /// Whether the word and all after it are a command.
    pub fn takes_rest(self) -> bool {
        matches!(self, Self::Command | Self::RemoteCommand)
    }

    /// Whether a word in this role can do no more than be read.
    pub fn is_passive(self) -> bool {
        use Role::*;
        matches!(self, Text | Number | Pattern | List | Read | Filter | Revision | Lookup | Chdir)
    }
}

/// Effects and marks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Does(u32);

bitflags! {
    impl Does: u32 {
        const WRITE = 1;
        const DELETE = 1 << 1;
        const EXECUTE = 1 << 2;
        const NETWORK = 1 << 3;
        const PUBLISH = 1 << 4;
        const SYSTEM = 1 << 5;
        const SECRET = 1 << 6;
        const DANGEROUS = 1 << 7;
        const CATASTROPHIC = 1 << 8;
        const UNKNOWN = 1 << 9;
        const ROUTINE = 1 << 10;
        const VIEW = 1 << 11;
        const FORCE = 1 << 12;
        const REMOTE = 1 << 13;
        const REPOSITORY = 1 << 14;
        const HOSTS = 1 << 15;
        const UNDASHED = 1 << 16;
    }
}

impl Does {
    /// The effects, without the marks.
    pub const EFFECTS: Self = Self((1 << 10) - 1);

    pub fn parse(words: &str) -> Result<Self, String> {
        words.split_whitespace().try_fold(Self::empty(), |does, word| {
            let flag = Self::from_name(&word.to_uppercase()).ok_or_else(|| {
                let names: Vec<_> = Self::all().iter_names().map(|(name, _)| name).collect();
                unknown_word("effect or mark", word, &[&names.join(", ").to_lowercase()])
            })?;
            Ok(does | flag)
        })
    }
}
