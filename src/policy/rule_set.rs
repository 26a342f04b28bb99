//! A policy's rules, with an index that finds the few that may concern a command.

use std::sync::{Arc, OnceLock};

use smallvec::SmallVec;

use super::matching::{base_name, is_unknown};
use super::pattern::is_literal;
use super::{Decision, Rule};
use crate::Command;
use crate::analysis::Usage;

#[derive(Clone, Debug, Default)]
pub(super) struct RuleSet {
    all: Vec<Arc<Rule>>,
    index: OnceLock<Index>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Index {
    /// Sorted.
    entries: Vec<Entry>,
    /// Sorted: each program's hash, with its range of `entries`.
    programs: Vec<(u32, u32, u32)>,
    /// The rules that start with a wildcard.
    unkeyed: Vec<u32>,
    pub for_text: Vec<Arc<Rule>>,
    pub for_paths: Vec<Arc<Rule>>,
    /// The strictest rule that a command which is not known might meet.
    pub strictest: Option<Arc<Rule>>,
}

/// A rule can match only a command that has its program and its key: the last plain word before any
/// wildcard, such as `build` in `npm run build *`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    program: u32,
    key: u32,
    position: u32,
    /// In a deny or ask rule, how many plain words there are up to the key. A word that is not known
    /// until run time may be the key if it comes after fewer.
    depth: u32,
}

const NO_KEY: u32 = 0;

/// Ignores case, and is never [`NO_KEY`].
fn hash(word: &[u8]) -> u32 {
    let step = |hash: u32, byte: &u8| (hash ^ u32::from(byte | 0x20)).wrapping_mul(0x0100_0193);
    word.iter().rev().take(16).fold(0x811c_9dc5, step).max(1)
}

impl RuleSet {
    pub fn push(&mut self, rule: Rule) {
        self.all.push(Arc::new(rule));
        self.index = OnceLock::new();
    }

    pub fn all(&self) -> &[Arc<Rule>] {
        &self.all
    }

    pub fn index(&self) -> &Index {
        self.index.get_or_init(|| Index::new(&self.all))
    }

    /// The positions of the rules that may match a command, in order.
    pub fn candidates(&self, command: Command) -> SmallVec<[u32; 8]> {
        let index = self.index();
        let mut found = SmallVec::from_slice(&index.unkeyed);
        let program = hash(command.program().as_bytes());
        let Ok(at) = index.programs.binary_search_by_key(&program, |range| range.0) else {
            return found;
        };
        let (_, start, end) = index.programs[at];
        let entries = &index.entries[start as usize..end as usize];
        let words = command.words().skip(1).map(|word| hash(word.text.as_bytes()));
        for key in words.chain([NO_KEY]) {
            let from = &entries[entries.partition_point(|entry| entry.key < key)..];
            found.extend(
                from.iter().take_while(|entry| entry.key == key).map(|entry| entry.position),
            );
        }
        if let Some(count) = plain_words_before_unknown(command) {
            found.extend(
                entries.iter().filter(|entry| entry.depth > count).map(|entry| entry.position),
            );
        }
        found.sort_unstable();
        found.dedup();
        found
    }
}

/// It counts only words that no rule can take for an option or its value.
fn plain_words_before_unknown(command: Command) -> Option<u32> {
    let (mut count, mut follows_option) = (0, false);
    for word in command.words().skip(1) {
        if is_unknown(&word) {
            return Some(count);
        }
        let is_option = word.text.starts_with(['-', '+']) || word.usage == Usage::Option;
        count += u32::from(!is_option && !follows_option && word.usage != Usage::Value);
        follows_option = is_option;
    }
    None
}

impl Index {
    fn new(rules: &[Arc<Rule>]) -> Self {
        let mut index = Self::default();
        (0..).zip(rules).for_each(|(position, rule)| index.add(position, rule));
        index.entries.sort_unstable();
        let mut start = 0;
        for run in index.entries.chunk_by(|first, second| first.program == second.program) {
            let end = start + run.len() as u32;
            index.programs.push((run[0].program, start, end));
            start = end;
        }
        index
    }

    fn add(&mut self, position: u32, rule: &Arc<Rule>) {
        if rule.decision > self.strictest.as_ref().map_or(Decision::Allow, |known| known.decision) {
            self.strictest = Some(rule.clone());
        }
        let Some(pattern) = rule.command_pattern() else {
            return self.for_paths.push(rule.clone());
        };
        if pattern.whole {
            return self.for_text.push(rule.clone());
        }
        let mut words = pattern.words().take_while(|word| is_literal(word));
        let Some(program) = words.next() else { return self.unkeyed.push(position) };
        let plain = (1..).zip(words.filter(|word| !word.starts_with(b"-")));
        let (depth, key) = plain.last().map_or((0, NO_KEY), |(depth, word)| (depth, hash(word)));
        let depth = if rule.decision == Decision::Allow { 0 } else { depth };
        self.entries.push(Entry { program: hash(base_name(program)), key, position, depth });
    }
}
