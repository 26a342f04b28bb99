//! How the tables of a language's names are written and looked up.

use std::cmp::Ordering;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::Use;
use crate::languages::words::Words;

/// What a builtin or a module's member is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// A harmless value, or a function that only computes and may be passed around.
    Plain,
    /// Only computes, but leads to more than that, so it is only ever called.
    Computes,
    /// Only computes if it is given one argument.
    Unary,
    /// Only ever printed, compared or asked for its listed members.
    Handle,
    /// Gives the handle of this name.
    Gives(&'static str),
    /// Gives a number, or names, and so shows nothing of its argument.
    Counts,
    /// Prints its arguments.
    Shows,
    /// Writes its arguments to a file that is open.
    Writes,
    /// Gives its argument as a string.
    Spells,
    /// Gives the items of its argument.
    Copies,
    /// Gives pairs of a position and an item.
    Enumerates,
    /// Gives pairs of a key and a value.
    Entries,
    /// Stores values under keys that may come from data.
    Assigns,
    /// Parses text, and stores what a further argument returns under keys from that text.
    Revives,
    /// Loads a module.
    Imports,
    /// The words that follow the program.
    Arguments,
    Environment,
    /// Gives one variable of the environment.
    Variable,
    /// Joins paths. With `true`, an absolute one starts anew.
    Joins(bool),
    /// Gives the same file in another spelling.
    Respells,
    /// Follows the links in a path.
    Resolves,
    Parent,
    ExpandsHome,
    Home,
    Directory,
    /// Lists what a pattern matches.
    Globs,
    /// Opens a file as its mode says.
    Opens,
    /// Uses the path that it is given first.
    Touches(Use),
    /// Deletes a path, with all below it if an option says so.
    Removes,
    /// Runs shell text, or a list of words.
    Runs,
    /// Runs a program with a list of further words.
    Spawns,
    /// Gives a new temporary directory.
    Temporary,
    /// Splits a command into its words.
    Splits,
}

/// Each row holds a role, a module (or none) and members of it, separated by spaces.
pub type Names = &'static [(Role, &'static str, &'static str)];

pub struct Vocabulary {
    pub is_python: bool,
    /// What the subset may import.
    pub modules: Words,
    /// What the subset may use.
    pub allowed: Names,
    /// What only the guards know.
    pub guarded: Names,
    /// Methods that take their receiver for the first argument.
    pub methods: Names,
    /// The further members that are harmless on every value that the subset can make.
    pub members: Words,
    /// The options that a function on paths may be given.
    pub options: Words,
    pub index: OnceLock<Index>,
}

/// A name in the tables.
pub struct Name {
    /// Such as `os.path.join`.
    pub dotted: String,
    /// A module has none.
    pub role: Option<Role>,
    pub is_allowed: bool,
}

impl PartialEq for Name {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Name {}

impl Ord for Name {
    fn cmp(&self, other: &Self) -> Ordering {
        self.dotted.cmp(&other.dotted)
    }
}

impl PartialOrd for Name {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// The tables, hashed when a program first needs them.
pub struct Index {
    /// By module and member.
    names: FxHashMap<(&'static str, &'static str), Name>,
    methods: FxHashMap<&'static str, Role>,
}

fn split(dotted: &str) -> (&str, &str) {
    dotted.rsplit_once('.').unwrap_or(("", dotted))
}

/// Each member's module, its own name and its role.
fn members(names: Names) -> impl Iterator<Item = ((&'static str, &'static str), Role)> {
    names.iter().flat_map(|&(role, module, members)| {
        members.split_ascii_whitespace().map(move |member| ((module, member), role))
    })
}

impl Index {
    fn new(vocabulary: &Vocabulary) -> Self {
        let mut names = FxHashMap::default();
        for (table, is_allowed) in [(vocabulary.allowed, true), (vocabulary.guarded, false)] {
            let modules = table.iter().flat_map(|row| {
                let upwards = std::iter::successors(Some(split(row.1)), |it| Some(split(it.0)));
                upwards.take_while(|it| !it.1.is_empty()).map(|module| (module, None))
            });
            for (key, role) in members(table).map(|(key, role)| (key, Some(role))).chain(modules) {
                let dotted = || [key.0, if key.0.is_empty() { "" } else { "." }, key.1].concat();
                names.entry(key).or_insert_with(|| Name { dotted: dotted(), role, is_allowed });
            }
        }
        let methods = members(vocabulary.methods).map(|((_, name), role)| (name, role)).collect();
        Self { names, methods }
    }
}

impl Vocabulary {
    fn index(&self) -> &Index {
        self.index.get_or_init(|| Index::new(self))
    }

    /// Looks up a dotted name, such as `os.path.join`.
    pub fn name<'a>(&'a self, dotted: &'a str) -> Option<&'a Name> {
        let (module, member) = split(dotted);
        self.member(module, member)
    }

    /// Builtins are the members of the empty module.
    pub fn member<'a>(&'a self, module: &'a str, member: &'a str) -> Option<&'a Name> {
        self.index().names.get(&(module, member))
    }

    pub fn method(&self, name: &str) -> Option<Role> {
        self.index().methods.get(name).copied()
    }
}
