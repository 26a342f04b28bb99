//! A policy's rules, with an index that finds the few that may concern a command.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use smallvec::SmallVec;

use super::catching::{base_name, has_unknown_task, is_variable};
use super::group::Group;
use super::parts::is_unknown;
use super::pattern::{Pattern, is_literal};
use super::{Decision, Request, Rule, respelling};
use crate::analysis::{CommandMarks, Usage};
use crate::{Analysis, Classifier, Command, scan};

#[derive(Clone, Debug, Default)]
pub(crate) struct RuleSet {
    all: Vec<Arc<Rule>>,
    index: OnceLock<Index>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Index {
    /// Sorted.
    entries: Vec<Entry>,
    /// Sorted.
    programs: Vec<Program>,
    groups: Vec<Group>,
    /// The groups whose command starts with a wildcard.
    unkeyed: Vec<u32>,
    /// The rules that name no command.
    commandless: Group,
    pub has_commandless: bool,
    pub for_text: Vec<Arc<Rule>>,
    /// The strictest rule that a command which is not known might meet.
    pub strictest: Option<Arc<Rule>>,
    releases: Option<u32>,
}

/// A pattern can match only a command that has its program and its key: the stem of the last plain
/// word before any wildcard, such as `build` in `npm run build *`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    program: u32,
    key: u32,
    group: u32,
    key_length: usize,
    /// In a deny or ask rule, how many plain words there are up to the key. A word that is not known
    /// until run time may be the key if it comes after fewer.
    depth: u32,
    /// The key's first byte, in a rule without options. Its words must then come in their order.
    initial: Option<u8>,
    /// Of the canonical name, for commands that only imply their key.
    name: u32,
}

/// A rule that may match a command.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Candidate {
    pub position: u32,
    /// It can match only through what is not known until run time.
    pub is_doubtful: bool,
}

pub(super) type Candidates = SmallVec<[Candidate; 8]>;

#[derive(Clone, Copy, Debug)]
struct Program {
    program: u32,
    /// A range of the index's entries.
    entries: (u32, u32),
    /// A bit for the length of each key, which spares most words a search.
    key_lengths: u64,
}

const NO_KEY: u32 = 0;

/// Ignores case, and is never [`NO_KEY`].
fn hash(word: &[u8]) -> u32 {
    let step = |hash: u32, byte: &u8| (hash ^ u32::from(byte | 0x20)).wrapping_mul(0x0100_0193);
    word.iter().rev().take(16).fold(0x811c_9dc5, step).max(1)
}

/// What stays of a word however its path, refspec, version or option is spelled.
fn stems(word: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut rest = Some(word);
    let pieces = std::iter::from_fn(move || {
        let text = rest?;
        let end = scan::position(text, 0, |block| block.is_any(b"/:@=+"));
        rest = text.get(end + 1..);
        Some(&text[..end])
    });
    pieces.filter(|piece| !matches!(*piece, b"" | b"." | b".." | b"~"))
}

/// The canonical program, and its subcommands.
fn split_name(command: Command<'_>) -> (&str, &str) {
    let name = command.name();
    name.split_at(name.bytes().position(|byte| byte == b' ').unwrap_or(name.len()))
}

fn length_bit(length: usize) -> u64 {
    1 << length.min(63)
}

impl RuleSet {
    pub fn push(&mut self, rule: Rule) {
        self.all.push(Arc::new(rule));
        self.index = OnceLock::new();
    }

    pub fn all(&self) -> &[Arc<Rule>] {
        &self.all
    }

    pub(super) fn index(&self) -> &Index {
        self.index.get_or_init(|| Index::new(&self.all))
    }

    /// Whether an ask or deny rule may be about the program that a word names.
    pub(super) fn may_restrict(&self, analysis: &Analysis, word: &str) -> bool {
        let (index, program) = (self.index(), base_name(word.as_bytes()));
        let listed = analysis.canonical(&[word]).map(|(name, _)| name.as_bytes());
        (listed.is_some() && index.has_commandless)
            || [program].into_iter().chain(listed).any(|name| index.program(name).is_some())
    }

    /// The rules that may match a command, in order; or with none, what belongs to no command.
    pub(super) fn candidates(&self, request: &Request, command: Option<Command>) -> Candidates {
        let (index, mut found) = (self.index(), Candidates::new());
        if index.has_commandless {
            index.commandless.add_candidates(&self.all, request, command, false, &mut found);
        }
        if let Some(command) = command {
            let releases =
                index.releases.filter(|_| command.marks().contains(CommandMarks::RELEASES));
            found.extend(releases.map(|position| Candidate { position, is_doubtful: false }));
            let mut add = |group: u32, is_doubtful| {
                let group = &index.groups[group as usize];
                group.add_candidates(&self.all, request, Some(command), is_doubtful, &mut found);
            };
            index.unkeyed.iter().for_each(|&group| add(group, false));
            let written = command.program();
            let canonical = Some(split_name(command).0).filter(|&name| name != written);
            let script = respelling::script(command).map(|(name, _)| name);
            for name in [Some(written), canonical, script] {
                if let Some(program) = name.and_then(|name| index.program(name.as_bytes())) {
                    index.search(program, command, request.parts.is_understood(command), &mut add);
                }
            }
        }
        if found.len() > 1 {
            found.sort_unstable();
            found.dedup_by_key(|candidate| candidate.position);
        }
        found
    }
}

impl Index {
    fn program(&self, name: &[u8]) -> Option<Program> {
        let at = self.programs.binary_search_by_key(&hash(name), |range| range.program);
        Some(self.programs[at.ok()?])
    }

    fn search(
        &self,
        program: Program,
        command: Command,
        is_understood: bool,
        add: &mut impl FnMut(u32, bool),
    ) {
        let entries = &self.entries[program.entries.0 as usize..program.entries.1 as usize];
        let mut add_key = |key| {
            let from = &entries[entries.partition_point(|entry| entry.key < key)..];
            from.iter()
                .take_while(|entry| entry.key == key)
                .for_each(|entry| add(entry.group, false));
        };
        let mut add_word = |word: &[u8]| {
            let keys = stems(word).filter(|stem| program.key_lengths & length_bit(stem.len()) != 0);
            keys.map(hash).for_each(&mut add_key);
        };
        command.words().skip(1).for_each(|word| add_word(word.text.as_bytes()));
        split_name(command).1.as_bytes().split(|&byte| byte == b' ').for_each(add_word);
        if entries[0].key == NO_KEY {
            add_key(NO_KEY);
        }
        if command.marks().contains(CommandMarks::PUSHES) {
            let name = hash(command.name().as_bytes());
            entries
                .iter()
                .filter(|entry| entry.name == name)
                .for_each(|entry| add(entry.group, false));
        }
        if has_unknown_task(command) {
            entries.iter().filter(|entry| entry.depth > 0).for_each(|entry| add(entry.group, true));
        } else if let Some(count) = plain_words_before_unknown(command) {
            let exact = first_unknown_in_order(command).filter(|_| is_understood);
            let may_match = |entry: &&Entry| match (entry.initial, exact) {
                (Some(key), Some((before, Some(word)))) if entry.depth == before + 1 => key == word,
                (Some(_), Some((before, _))) => entry.depth > before,
                _ => entry.depth > count,
            };
            entries.iter().filter(may_match).for_each(|entry| add(entry.group, true));
        }
    }

    fn new(rules: &[Arc<Rule>]) -> Self {
        let mut index = Self::default();
        let catalog = Classifier::new().analyze(":");
        let mut shared = HashMap::new();
        for (position, rule) in (0..).zip(rules) {
            if rule.decision > index.strictest.as_ref().map_or(Decision::Allow, |it| it.decision) {
                index.strictest = Some(rule.clone());
            }
            index.releases = index.releases.or(rule.stops_releases.then_some(position));
            index.has_commandless |= rule.commands.is_empty();
            index.commandless.positions.extend(rule.commands.is_empty().then_some(position));
            index.for_text.extend(rule.commands.iter().any(|it| it.whole).then(|| rule.clone()));
            for pattern in rule.commands.iter().filter(|pattern| !pattern.whole) {
                let restricts = rule.decision != Decision::Allow;
                let mut add = || index.add_group(pattern, restricts, &catalog);
                let group = match rule.conditions.is_empty() {
                    true => add(),
                    false => *shared.entry((&pattern.bytes, restricts)).or_insert_with(add),
                };
                index.groups[group as usize].positions.push(position);
            }
        }
        index.groups.iter_mut().chain([&mut index.commandless]).for_each(|it| it.finish(rules));
        index.entries.sort_unstable();
        index.entries.dedup();
        let mut start = 0;
        for run in index.entries.chunk_by(|first, second| first.program == second.program) {
            let entries = (start, start + run.len() as u32);
            let key_lengths = run.iter().fold(0, |bits, entry| bits | length_bit(entry.key_length));
            index.programs.push(Program { program: run[0].program, entries, key_lengths });
            start = entries.1;
        }
        index
    }

    fn add_group(&mut self, pattern: &Pattern, restricts: bool, catalog: &Analysis) -> u32 {
        let group = self.groups.len() as u32;
        self.groups.push(Group::default());
        let literal = pattern.words().take_while(|word| is_literal(word));
        let words: Vec<_> = literal.filter_map(|word| str::from_utf8(word).ok()).collect();
        let Some((program, arguments)) = words.split_first() else {
            self.unkeyed.push(group);
            return group;
        };
        let plain: Vec<_> = arguments.iter().filter(|word| !word.starts_with('-')).collect();
        let last = plain.last().map_or("", |word| word).as_bytes();
        let has_options = pattern.words().any(|word| word.starts_with(b"-"));
        let canonical = catalog.canonical(&words).filter(|_| restricts);
        let entry = |program: &str, word: &[u8]| {
            let stem = stems(word).last();
            Entry {
                program: hash(base_name(program.as_bytes())),
                key: stem.map_or(NO_KEY, hash),
                group,
                key_length: stem.map_or(0, <[u8]>::len),
                depth: if restricts { plain.len() as u32 } else { 0 },
                initial: last.first().copied().filter(|_| !has_options),
                name: canonical.map_or(NO_KEY, |(name, _)| hash(name.as_bytes())),
            }
        };
        self.entries.push(entry(program, last));
        if let Some((name, length)) = canonical {
            let (program, subcommands) = name.split_once(' ').unwrap_or((name, ""));
            let ends_in_name = words[length..].iter().all(|word| word.starts_with('-'));
            let own = subcommands.rsplit(' ').next().filter(|_| ends_in_name);
            self.entries.push(entry(program, own.map_or(last, str::as_bytes)));
        }
        // The first operand may be a script, which other programs can run too.
        let script = plain.first().filter(|word| restricts && word.contains('.'));
        self.entries.extend(script.map(|script| Entry { depth: 0, ..entry(script, b"") }));
        group
    }
}

/// How many words a rule must match before the first unknown one, and that word's first byte if it
/// is known. Only the options before a subcommand can be left out.
fn first_unknown_in_order(command: Command) -> Option<(u32, Option<u8>)> {
    let (before, word) = command.words().skip(1).enumerate().find(|(_, word)| is_unknown(word))?;
    let heads = command.words().skip(1).filter(|word| word.usage == Usage::Head).count();
    let is_plain = command.words().skip(1).take(heads).all(|word| word.usage == Usage::Head);
    let is_own_head = command.head().bytes().filter(|&byte| byte == b' ').count() == heads;
    let initial = word.text.bytes().next().filter(|byte| !b"\0*?[".contains(byte));
    (is_plain && is_own_head && !command.words().any(|word| is_variable(&word)))
        .then_some((before as u32, initial))
}

/// It counts only words that no rule can take for an option or its value.
fn plain_words_before_unknown(command: Command) -> Option<u32> {
    let before = command.words().skip(1).position(|word| is_unknown(&word))?;
    let (mut count, mut follows_option) = (0, false);
    for word in command.words().skip(1).take(before) {
        let is_option = word.text.starts_with(['-', '+']) || word.usage == Usage::Option;
        count += u32::from(
            !is_option && !is_variable(&word) && !follows_option && word.usage != Usage::Value,
        );
        follows_option = is_option;
    }
    Some(count)
}
