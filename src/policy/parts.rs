//! What each command of an analysis does by itself.

use smallvec::SmallVec;

use super::matching::{is_hole, may_be_option};
use crate::analysis::{CommandMarks, FindingMarks};
use crate::{Analysis, Class, Command, Finding, FindingKind};

/// A set of finding kinds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Kinds(u32);

impl Kinds {
    /// What a wildcard or a head grant never covers.
    pub const GRAVE: Self = Self::of(&[FindingKind::Dangerous, FindingKind::Secret]);
    /// What may hide any command at all.
    pub const OPAQUE: Self =
        Self::of(&[FindingKind::Dynamic, FindingKind::SyntaxError, FindingKind::Limit]);
    pub const UNPARSED: Self = Self::of(&[FindingKind::SyntaxError, FindingKind::Limit]);
    pub const UNLISTED: Self = Self::of(&[FindingKind::UnknownCommand, FindingKind::UnknownOption]);

    /// The shapes that say nothing about any one command.
    const PLAIN_SHAPES: Self =
        Self::of(&[FindingKind::Compound, FindingKind::Redirection, FindingKind::Expansion]);

    pub const fn of(kinds: &[FindingKind]) -> Self {
        match kinds {
            [] => Self(0),
            [first, rest @ ..] => Self(1 << *first as u32 | Self::of(rest).0),
        }
    }

    pub fn has(self, kind: FindingKind) -> bool {
        self.0 & 1 << kind as u32 != 0
    }

    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    fn add(&mut self, kind: FindingKind) {
        self.0 |= 1 << kind as u32;
    }

    /// The names of those that a head grant can cover.
    pub fn names(self) -> impl Iterator<Item = &'static str> {
        use FindingKind::*;
        let all = [UnknownCommand, UnknownOption, Write, Delete, Execute, Network, Publish, System];
        all.into_iter().filter(move |&kind| self.has(kind)).map(FindingKind::as_str)
    }
}

pub(super) fn is_shape(finding: Finding) -> bool {
    finding.kind().class() == Class::Read
}

#[derive(Clone, Copy, Default)]
pub(super) struct Part {
    /// The meaning of its own words.
    pub effects: Kinds,
    /// The same, with that of the commands which its head names.
    pub joint_effects: Kinds,
    substitutes: bool,
    children: u32,
    /// A range of the findings that holds its assignments.
    pub assignments: (u32, u32),
}

pub(super) struct Parts {
    parts: SmallVec<[Part; 4]>,
    /// The kinds of all findings.
    pub kinds: Kinds,
    /// The marks of all commands.
    pub marks: CommandMarks,
}

impl Parts {
    /// What holds for the whole text. Every command's own part is left empty.
    #[inline]
    pub fn summary(analysis: &Analysis) -> Self {
        let mut kinds = Kinds::default();
        analysis.every_finding().for_each(|finding| kinds.add(finding.kind()));
        let marks = analysis.every_command().map(|command| command.marks()).collect();
        Self { parts: SmallVec::new(), kinds, marks }
    }

    /// Fills in each command's own part, unless all of them would be empty.
    #[inline]
    pub fn detail(&mut self, analysis: &Analysis) {
        let is_plain = self.kinds.0 & !Kinds::PLAIN_SHAPES.0 == 0;
        if !is_plain || self.marks.contains(CommandMarks::WRAPPER) {
            self.fill(analysis);
        }
    }

    #[inline]
    pub fn new(analysis: &Analysis) -> Self {
        let mut parts = Self::summary(analysis);
        parts.detail(analysis);
        parts
    }

    fn fill(&mut self, analysis: &Analysis) {
        self.parts.resize(analysis.every_command().len(), Part::default());
        for (index, finding) in (0..).zip(analysis.every_finding()) {
            let Some(owner) = finding.owner() else { continue };
            let part = &mut self.parts[owner.id() as usize];
            part.substitutes |= finding.kind() == FindingKind::Substitution;
            if finding.kind() == FindingKind::Assignment {
                let (first, end) = part.assignments;
                part.assignments = (if end == 0 { index } else { first }, index + 1);
            }
            if !is_shape(finding) && !finding.marks().contains(FindingMarks::AROUND) {
                part.effects.add(finding.kind());
                part.joint_effects.add(finding.kind());
            }
        }
        if !self.marks.contains(CommandMarks::WRAPPER) {
            return;
        }
        for command in (0..self.parts.len() as u32).rev().map(|id| analysis.command(id)) {
            let Some(parent) = command.parent() else { continue };
            self.parts[parent.id() as usize].children += 1;
            if self.runner_of(command).is_some() {
                self.parts[parent.id() as usize].joint_effects.0 |=
                    self.of(command).joint_effects.0;
            }
        }
    }

    pub fn of(&self, command: Command) -> Part {
        self.parts.get(command.id() as usize).copied().unwrap_or_default()
    }

    /// Whether it does nothing but start other commands.
    pub fn is_transparent(&self, command: Command) -> bool {
        let part = self.of(command);
        part.children > 0 && part.effects.is_empty()
    }

    /// The parent, if its head names this command: `npx jest` for `jest`.
    pub fn runner_of<'a>(&self, command: Command<'a>) -> Option<Command<'a>> {
        command.parent().filter(|&parent| {
            !self.of(parent).effects.is_empty()
                && !parent.marks().contains(CommandMarks::INLINE)
                && !command.head().is_empty()
                && parent
                    .head()
                    .strip_suffix(command.head())
                    .is_some_and(|rest| rest.ends_with(' '))
        })
    }

    /// The command whose scope this one falls under.
    pub fn leader<'a>(&self, command: Command<'a>) -> Command<'a> {
        std::iter::successors(Some(command), |&inner| self.runner_of(inner))
            .last()
            .unwrap_or(command)
    }

    /// Whether a word that is not known until run time may change what the command does.
    pub fn has_loose_word(&self, command: Command) -> bool {
        let part = self.of(command);
        (part.substitutes || part.effects.has(FindingKind::UnknownOption))
            && command.words().any(|word| is_hole(&word) && may_be_option(&word))
    }
}
