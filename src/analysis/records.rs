//! What an analysis stores. Records are flat and refer to one text buffer, so that an analysis
//! costs a handful of allocations however many words it has.

use bitflags::bitflags;

use super::{Access, FindingKind, Kinds};
use crate::span::Span;

/// Stands, in a word or path, for text that is not known until run time. Input cannot hold it.
pub(crate) const HOLE: char = '\0';

#[derive(Clone)]
pub(super) struct Records {
    /// The input, followed by text derived from it. Every [`Text`] points in here.
    pub buffer: String,
    pub input_length: u32,
    /// The kinds of all findings.
    pub kinds: Kinds,
    /// The marks of all commands.
    pub marks: CommandMarks,
    pub findings: Vec<FindingRecord>,
    pub commands: Vec<CommandRecord>,
    pub words: Vec<WordRecord>,
    pub paths: Vec<PathRecord>,
    pub directories: Vec<Text>,
    /// The commands to show, in source order. Empty when that is all of them, as stored.
    pub listing: Vec<u32>,
}

impl Records {
    pub const fn new() -> Self {
        Self {
            buffer: String::new(),
            input_length: 0,
            kinds: Kinds::of(&[]),
            marks: CommandMarks::empty(),
            findings: Vec::new(),
            commands: Vec::new(),
            words: Vec::new(),
            paths: Vec::new(),
            directories: Vec::new(),
            listing: Vec::new(),
        }
    }

    /// Empties it, and keeps its room.
    #[inline]
    pub fn clear(&mut self) {
        let Self {
            buffer,
            input_length,
            kinds,
            marks,
            findings,
            commands,
            words,
            paths,
            directories,
            listing,
        } = self;
        (*input_length, *kinds, *marks) = Default::default();
        buffer.clear();
        findings.clear();
        commands.clear();
        words.clear();
        paths.clear();
        directories.clear();
        listing.clear();
    }
}

/// A range of the buffer.
pub(super) type Text = Span;

/// A range of `directories`. An empty one means the directory that the command starts in.
pub(super) type Directories = Span;

#[derive(Clone, Copy)]
pub(super) struct FindingRecord {
    pub span: Span,
    pub kind: FindingKind,
    pub marks: FindingMarks,
    /// A sentence in which `{0}` stands for the command's head, and `{1}` and `{2}` for `details`.
    pub template: &'static &'static str,
    pub details: [Text; 2],
    pub command: Option<u32>,
    pub path: Option<u32>,
}

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct FindingMarks: u16 {
        const CATASTROPHIC = 1;
        /// Routine project work. A write or deletion with a path is judged by its place instead.
        const ROUTINE = 1 << 1;
        /// A network read through a known client.
        const VIEW = 1 << 2;
        /// A compound that only joins commands with `|`, `&&`, `||`, `;` or newlines.
        const JOINT = 1 << 3;
        /// A redirection that only duplicates or closes a descriptor, or names `/dev/null`.
        const PLUMBING = 1 << 4;
        /// Comes from a redirection or an assignment around the command, not from its words.
        const AROUND = 1 << 5;
        /// The same as an earlier finding, met again in a later turn of a loop.
        const REPEAT = 1 << 6;
        /// About a path that the command only implies. It is judged, but not shown.
        const IMPLIED = 1 << 7;
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct CommandRecord {
    pub span: Span,
    /// A range of `words`.
    pub words: Span,
    pub head: Text,
    pub program: Text,
    pub directories: Directories,
    pub parent: Option<u32>,
    /// The index among the commands that are shown.
    pub position: u32,
    pub marks: CommandMarks,
}

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct CommandMarks: u16 {
        /// Runs the commands whose parent it is. It is transparent if it has no finding of its own.
        const WRAPPER = 1;
        /// Carries code in its text: `python -c`, `bash -c`, `eval`.
        const INLINE = 1 << 1;
        /// A force push.
        const FORCE = 1 << 2;
        /// Takes a git scope.
        const REMOTE = 1 << 3;
        /// Obeys the configuration of the git repository that it runs in.
        const REPOSITORY = 1 << 4;
        /// Runs on another machine or in a container. Only dangers and secrets are reported.
        const ELSEWHERE = 1 << 5;
        /// Named by a path outside the system directories, so `program` may be anything.
        const BY_PATH = 1 << 6;
        /// Not in the catalog, so its words are not understood.
        const UNLISTED = 1 << 7;
        /// Met in a later turn of a loop.
        const REPEAT = 1 << 8;
    }
}

#[derive(Clone, Copy)]
pub(super) struct WordRecord {
    pub text: Text,
    pub marks: WordMarks,
    pub usage: Usage,
}

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct WordMarks: u32 {
        /// Holds a [`HOLE`].
        const HOLES = 1;
        /// Is a pattern for file names.
        const GLOB = 1 << 1;
        /// Starts with `~`, which stands for a home directory (`$HOME` is written so too).
        const HOME = 1 << 2;
        /// Came from a variable or substitution, even if its value is known.
        const EXPANDED = 1 << 3;
        /// May be followed by any further words.
        const SPLITS = 1 << 4;
        /// May be several words of this pattern.
        const REPEATS = 1 << 5;
        /// May be no word at all.
        const VANISHES = 1 << 6;
        /// A leading hole or glob may start with a dash.
        const DASH = 1 << 7;
        /// Every hole is digits.
        const DIGITS = 1 << 8;
        /// No hole holds a blank or a glob character.
        const SOLID = 1 << 9;
        /// May name a secret file.
        const SECRET = 1 << 10;
        /// Came from the network.
        const DOWNLOAD = 1 << 11;
        /// A leading hole is an absolute path, of the machine's own making (`$PWD`, `$(which x)`).
        const ABSOLUTE = 1 << 12;
        /// May name the root, a home, a system directory, `.git` or a disk.
        const VITAL = 1 << 13;
        /// Stands in turn for every file that a search finds.
        const TREE = 1 << 14;
        /// The pipe of a process substitution.
        const PIPE = 1 << 15;
        /// Some hole is known not to be empty.
        const FILLED = 1 << 16;
        /// A hole may be several lines, none of which starts with a dash.
        const LINES = 1 << 17;
        /// Came from an unfiltered listing of containers, images, processes or keys.
        const EVERYTHING = 1 << 18;
    }
}

/// What a word is to its command.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Usage {
    /// The program, a subcommand, or the task or script that a runner runs.
    Head,
    Option,
    /// The separate value of the option before it.
    Value,
    /// An operand, or a word of a command that is not understood.
    #[default]
    Operand,
}

#[derive(Clone, Copy)]
pub(super) struct PathRecord {
    pub text: Text,
    pub marks: WordMarks,
    pub access: Access,
    /// Not written in the command, but implied: `dir/a` in `cp a dir`.
    pub implied: bool,
    /// Its content may be shown, not only its name or metadata.
    pub shown: bool,
    pub directories: Directories,
    pub command: Option<u32>,
}
