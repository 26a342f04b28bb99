//! Rules, and an index that finds the few that may concern a command.

use std::sync::{Arc, OnceLock};

use serde::Serialize;
use smallvec::SmallVec;

use super::matching::base_name;
use super::path_pattern::PathPattern;
use super::pattern::{Dialect, Pattern, is_literal};
use super::{Decision, PolicyError};
use crate::Command;

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Rule {
    pub decision: Decision,
    /// As written.
    pub pattern: String,
    pub source: Arc<str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub except: Vec<String>,
    /// Among the ordered rules the first match wins, not the strictest.
    #[serde(skip)]
    pub ordered: bool,
    #[serde(skip)]
    pub(super) subject: Subject,
    #[serde(skip)]
    pub(super) exceptions: Vec<Subject>,
}

#[derive(Clone, Debug)]
pub(super) enum Subject {
    Command(Pattern),
    /// Every way of writing or deleting these paths.
    Write(PathPattern),
    Read(PathPattern),
}

impl Rule {
    /// A rule in our own syntax: a bare pattern, or Claude Code's `Bash(…)`. `None` if it is for
    /// another tool than the shell.
    pub fn parse(decision: Decision, text: &str) -> Result<Option<Self>, PolicyError> {
        let is_tool = |(name, _): (&str, &str)| {
            name.starts_with(char::is_uppercase) && name.chars().all(char::is_alphanumeric)
        };
        let text = text.trim();
        if text == "Bash" || text.split_once('(').is_some_and(is_tool) {
            return Self::for_tool(decision, text, Dialect::Claude);
        }
        let dialect = if decision == Decision::Allow { Dialect::Claude } else { Dialect::Prefix };
        Self::for_command(decision, text, text, dialect).map(Some)
    }

    /// A rule written `Tool` or `Tool(pattern)`. `None` if the tool is not the shell.
    pub fn for_tool(
        decision: Decision,
        text: &str,
        dialect: Dialect,
    ) -> Result<Option<Self>, PolicyError> {
        let text = text.trim();
        let (tool, rest) = text.split_once('(').unwrap_or((text, "*)"));
        if !tool.trim_end().eq_ignore_ascii_case("bash") && tool != "*" {
            return Ok(None);
        }
        let unclosed = || PolicyError::new(format_args!("the rule `{text}` does not end in `)`"));
        let body = rest.strip_suffix(')').ok_or_else(unclosed)?;
        match body.strip_prefix('!').filter(|_| dialect == Dialect::Glob) {
            Some(negated) => {
                let exceptions = vec![Subject::Command(Pattern::parse(negated, dialect)?)];
                Ok(Some(Self { exceptions, ..Self::for_command(decision, text, "*", dialect)? }))
            }
            None => Self::for_command(decision, text, body, dialect).map(Some),
        }
    }

    pub fn for_command(
        decision: Decision,
        written: &str,
        body: &str,
        dialect: Dialect,
    ) -> Result<Self, PolicyError> {
        let at_rule = |error: PolicyError| error.at(format_args!("the rule `{written}`"));
        let pattern = Pattern::parse(body, dialect).map_err(at_rule)?;
        Ok(Self::new(decision, written.to_owned(), Subject::Command(pattern)))
    }

    pub(super) fn for_path(
        decision: Decision,
        path: &str,
        writes: bool,
    ) -> Result<Self, PolicyError> {
        let pattern = PathPattern::parse(path)?;
        Ok(match writes {
            true => Self::new(decision, format!("write {path}"), Subject::Write(pattern)),
            false => Self::new(decision, format!("read {path}"), Subject::Read(pattern)),
        })
    }

    fn new(decision: Decision, pattern: String, subject: Subject) -> Self {
        let (except, exceptions) = (Vec::new(), Vec::new());
        let source = Arc::default();
        Self {
            decision,
            pattern,
            source,
            reason: None,
            except,
            ordered: false,
            subject,
            exceptions,
        }
    }

    pub(super) fn add_exception(&mut self, text: &str) -> Result<(), PolicyError> {
        // An exception to an allow rule restricts, and the other way round.
        let opposite =
            if self.decision == Decision::Allow { Decision::Deny } else { Decision::Allow };
        let exception = match self.subject {
            Subject::Command(_) => Self::parse(opposite, text)?,
            _ => Some(Self::for_path(opposite, text, true)?),
        };
        self.exceptions.extend(exception.map(|rule| rule.subject));
        self.except.push(text.to_owned());
        Ok(())
    }

    #[must_use]
    pub fn with_source(self, source: &Arc<str>) -> Self {
        Self { source: source.clone(), ..self }
    }

    pub(super) fn command_pattern(&self) -> Option<&Pattern> {
        self.subject.command_pattern()
    }
}

impl Subject {
    pub fn command_pattern(&self) -> Option<&Pattern> {
        match self {
            Self::Command(pattern) => Some(pattern),
            _ => None,
        }
    }

    pub fn path_pattern(&self) -> Option<&PathPattern> {
        match self {
            Self::Write(pattern) | Self::Read(pattern) => Some(pattern),
            Self::Command(_) => None,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Rules {
    all: Vec<Arc<Rule>>,
    index: OnceLock<Index>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Index {
    /// Sorted: the hashes of a rule's first two words, or [`OPEN`], and its position.
    keyed: Vec<(u32, u32, u32)>,
    /// The rules that start with a wildcard.
    unkeyed: Vec<u32>,
    pub for_text: Vec<Arc<Rule>>,
    pub for_paths: Vec<Arc<Rule>>,
    /// The strictest rule that a command which is not known might meet.
    pub strictest: Option<Arc<Rule>>,
}

/// Stands for a second word that is missing, an option or has a wildcard.
const OPEN: u32 = 0;

fn hash(word: &[u8]) -> u32 {
    let step = |hash: u32, byte: &u8| (hash ^ u32::from(byte | 0x20)).wrapping_mul(0x0100_0193);
    word.iter().take(32).fold(0x811c_9dc5, step).max(1)
}

impl Rules {
    pub fn push(&mut self, rule: Rule) {
        self.all.push(Arc::new(rule));
        self.index = OnceLock::new();
    }

    pub fn all(&self) -> &[Arc<Rule>] {
        &self.all
    }

    pub fn index(&self) -> &Index {
        self.index.get_or_init(|| {
            let mut index = Index::default();
            for (position, rule) in (0..).zip(&self.all) {
                index.add(position, rule);
            }
            index.keyed.sort_unstable();
            index
        })
    }

    /// The rules that may match a command, in their order.
    pub fn candidates(&self, command: Command) -> impl Iterator<Item = &Arc<Rule>> {
        let index = self.index();
        let mut found = SmallVec::<[u32; 16]>::from_slice(&index.unkeyed);
        let program = hash(command.program().as_bytes());
        let keyed = run_of(&index.keyed, program, |entry| entry.0);
        if keyed.len() <= 2 || command.words().any(|word| word.value().is_none()) {
            found.extend(keyed.iter().map(|entry| entry.2));
        } else {
            let words = command.words().skip(1).map(|word| word.text);
            let words = words.chain(command.head().split(' ').nth(1));
            let seconds = words.map(|word| word.split(' ').next().unwrap_or(word));
            for second in seconds.map(|word| hash(word.as_bytes())).chain([OPEN]) {
                found.extend(run_of(keyed, second, |entry| entry.1).iter().map(|entry| entry.2));
            }
        }
        found.sort_unstable();
        found.dedup();
        found.into_iter().map(|position| &self.all[position as usize])
    }
}

/// The entries of a sorted list that have this key.
fn run_of<T>(entries: &[T], wanted: u32, key: impl Fn(&T) -> u32) -> &[T] {
    let rest = &entries[entries.partition_point(|entry| key(entry) < wanted)..];
    match rest.first() {
        Some(first) if key(first) == wanted => &rest[..rest.partition_point(|e| key(e) == wanted)],
        _ => &[],
    }
}

impl Index {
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
        let mut words = pattern.words();
        let Some(first) = words.next().filter(|word| is_literal(word)) else {
            return self.unkeyed.push(position);
        };
        let is_plain =
            |word: &&[u8]| is_literal(word) && !word.starts_with(b"-") && !word.contains(&b' ');
        let second = words.next().filter(is_plain).map_or(OPEN, hash);
        self.keyed.push((hash(base_name(first)), second, position));
    }
}
