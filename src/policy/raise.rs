//! The objections that the mode and the ask rules raise.

use std::ops::ControlFlow;
use std::path::Path;

use super::objection::Objection;
use super::{Case, Raises};
use crate::analysis::{CommandMarks, FindingMarks, HOLE, Kinds, PathMarks};
use crate::place::{Problem, Stake, join, may_stray};
use crate::rules::{filter_of, is_shape};
use crate::{Access, Class, Command, Decision, Finding, FindingKind, PathUse};

pub(super) type Sink<'s> = &'s mut dyn FnMut(Objection) -> ControlFlow<()>;

/// Passes, or fails with what is wrong with the place, if that is the cause.
pub(super) type Pass = Result<(), Option<Problem>>;

pub(super) fn pass_if(condition: bool) -> Pass {
    if condition { Ok(()) } else { Err(None) }
}

impl Raises {
    /// The kinds of which [`Case::raise`] raises every finding. A secret is not among them, since
    /// the walk may withdraw it.
    pub(super) fn whatever_the_place(self) -> Kinds {
        use FindingKind::*;
        const CHANGES: Kinds = Kinds::of(&[
            Write,
            Delete,
            Execute,
            Publish,
            System,
            Dangerous,
            UnknownCommand,
            UnknownOption,
        ]);
        let mut kinds = Kinds::default();
        if self.contains(Self::ROUTINE | Self::DANGERS) && !self.contains(Self::LOSSES) {
            kinds.add_all(CHANGES);
            if self.contains(Self::VIEWS) {
                kinds.add(Network);
            }
        }
        if self.contains(Self::DOUBTS) {
            kinds.add_all(Kinds::OPAQUE);
        }
        kinds
    }
}

impl Case<'_> {
    /// Those that need no look at the disk come first.
    pub fn raise(&self, raise: Sink) -> ControlFlow<()> {
        let raises = |wanted| self.raises.contains(wanted);
        for restriction in &self.matches.restrictions {
            if restriction.rule.decision == Decision::Deny || raises(Raises::ASK_RULES) {
                raise(Objection::of_rule(restriction))?;
            }
        }
        if self.analysis.class() != Class::Read || raises(Raises::SHAPES) {
            for (index, finding) in (0..).zip(self.analysis.every_finding()) {
                let passes = match raises(Raises::LOSSES).then(|| self.stake(index)) {
                    Some(Stake::Nothing) => Ok(()),
                    Some(Stake::Loss | Stake::Catastrophe) => Err(None),
                    _ => self.mode_passes(finding),
                };
                if let Err(problem) = passes {
                    raise(Objection::Finding(index, problem))?;
                }
            }
        }
        self.insides.objections.iter().try_for_each(|it| raise(Objection::Inside(it.clone())))?;
        if raises(Raises::COMMANDS) {
            let ids = self.analysis.every_command().map(|command| Some(command.id()));
            let none = (ids.len() == 0).then_some(None);
            ids.chain(none).try_for_each(|id| raise(Objection::Command(id)))?;
        }
        if raises(Raises::FOREIGN_REPOSITORIES) && self.place.is_known() {
            self.raise_repositories(raise)?;
        }
        if raises(Raises::SECRETS) && (self.place.is_known() || !self.secret_paths.is_empty()) {
            self.raise_reads(raise)?;
        }
        if raises(Raises::FORCE_PUSHES) && self.analysis.marks().contains(CommandMarks::FORCE) {
            raise(Objection::ForcePush)?;
        }
        ControlFlow::Continue(())
    }

    fn weighs_losses(&self) -> bool {
        self.raises.contains(Raises::LOSSES) || self.place.context.always_tells_losses
    }

    /// What the place shows a finding to amount to, as far as the settings let that count.
    pub fn stake(&self, index: u32) -> Stake {
        let losses = self.weighs_losses().then(|| self.place.losses()).flatten();
        let stake = losses.map(|losses| losses.stake(index)).unwrap_or_default();
        let is_secret = self.analysis.finding(index).kind() == FindingKind::Secret;
        match self.raises.contains(Raises::ALL_DANGERS) && !is_secret {
            true => stake.max(Stake::Unweighed),
            false => stake,
        }
    }

    fn mode_passes(&self, finding: Finding) -> Pass {
        let (kind, marks) = (finding.kind(), finding.marks());
        let concern = match kind {
            _ if marks.contains(FindingMarks::JOINT) => Raises::JOINTS,
            _ if is_shape(finding) => Raises::SHAPES,
            FindingKind::Dangerous => Raises::DANGERS,
            FindingKind::Secret => Raises::SECRETS,
            _ if Kinds::OPAQUE.has(kind) => Raises::DOUBTS,
            FindingKind::Network
                if marks.contains(FindingMarks::VIEW) && !self.raises.contains(Raises::VIEWS) =>
            {
                return Ok(());
            }
            _ if self.raises.contains(Raises::ROUTINE) => Raises::ROUTINE,
            _ if self.raises.contains(Raises::EFFECTS) => return self.is_routine(finding),
            _ => return Ok(()),
        };
        pass_if(!self.raises.contains(concern))
    }

    fn is_routine(&self, finding: Finding) -> Pass {
        if let Some(path) = changed_path(finding) {
            // As in `git checkout NAME`, which discards changes if that is a file and not a branch.
            if path.kind().contains(PathMarks::REVISION) {
                return pass_if(!self.place.is_meant(path));
            }
            return Ok(self.check_change(path)?);
        }
        self.insides.settle(finding).unwrap_or_else(|| self.is_routine_by_name(finding))?;
        Ok(finding.owner().map_or(Ok(()), |command| self.place.check_drives(command))?)
    }

    fn is_routine_by_name(&self, finding: Finding) -> Pass {
        let command = finding.owner().filter(|_| finding.marks().contains(FindingMarks::ROUTINE));
        let command = command.ok_or(None)?;
        command.directories().try_for_each(|directory| self.place.check_directory(directory))?;
        if command.marks().contains(CommandMarks::INLINE) {
            self.place.check_modules()?;
        }
        Ok(())
    }

    /// Passes a change to ordinary files, by a command that makes no link to others.
    pub fn check_change(&self, path: PathUse) -> Result<(), Problem> {
        self.place.check_change(path)?;
        self.request.check_links(path.owner())
    }

    /// Git obeys the configuration of whatever repository it finds itself in.
    fn raise_repositories(&self, raise: Sink) -> ControlFlow<()> {
        let obeys = |command: &Command| command.marks().contains(CommandMarks::REPOSITORY);
        let mut passed = None;
        for command in self.analysis.every_command().filter(obeys) {
            for directory in command.directories() {
                match (passed != Some(directory)).then(|| self.place.check_repository(directory)) {
                    Some(Err(problem)) => raise(Objection::Repository(command.id(), problem))?,
                    _ => passed = Some(directory),
                }
            }
        }
        ControlFlow::Continue(())
    }

    /// Secrets that the text does not show, and reads outside the workspace where those ask.
    fn raise_reads(&self, raise: Sink) -> ControlFlow<()> {
        let raises = |wanted| self.raises.contains(wanted) && self.place.is_known();
        let paths = (0..).zip(self.analysis.every_path());
        for (index, path) in paths.filter(|(_, path)| path.access() == Access::Read) {
            match path.is_shown().then(|| self.hides_secret(path)) {
                Some(Ok(true)) => raise(Objection::SecretPath(index))?,
                Some(Err(problem)) => raise(Objection::OutsideRead(index, problem))?,
                _ => {}
            }
            if !may_stray(path) {
                continue;
            }
            // What inline code reads is data, unless it is marked as run.
            let may_be_run = |owner: Command| {
                !owner.marks().contains(CommandMarks::INLINE)
                    || path.kind().intersects(PathMarks::CODE | PathMarks::MODULE)
            };
            let runs_code =
                |owner| self.parts.of(owner).effects.has(FindingKind::Execute) && may_be_run(owner);
            if raises(Raises::OUTSIDE_CODE) && path.owner().is_some_and(runs_code) {
                let problem = self.place.check_code(path).err();
                problem.into_iter().try_for_each(|it| raise(Objection::OutsideCode(index, it)))?;
            }
            if raises(Raises::OUTSIDE_READS) {
                let problem = path.candidates().find_map(|it| self.place.check_read(&it).err());
                problem.into_iter().try_for_each(|it| raise(Objection::OutsideRead(index, it)))?;
            }
        }
        for command in self.analysis.every_command() {
            if !self.secret_paths.is_empty() && self.is_given_secret(command) {
                raise(Objection::SecretOperand(command.id()))?;
            }
            if let Some(Err(problem)) =
                raises(Raises::OUTSIDE_READS).then(|| self.place.check_visits(command))
            {
                raise(Objection::OutsideDirectory(command.id(), problem))?;
            }
        }
        ControlFlow::Continue(())
    }

    fn is_listed_secret(&self, real: &Path) -> bool {
        self.secret_paths.iter().any(|pattern| pattern.matches(real, self.place))
    }

    fn hides_secret(&self, path: PathUse) -> Result<bool, Problem> {
        if !self.secret_paths.is_empty() {
            // What is known of the name may be enough, as in `"$name.vault"`.
            let filled =
                || path.candidates().filter_map(|it| self.place.real(&it.replace(HOLE, "x")));
            let reals = self.request.spellings(path).unwrap_or_else(|| filled().collect());
            let selects = |filter| self.secret_paths.iter().any(|it| it.is_selected_by(filter));
            if reals.iter().any(|it| self.is_listed_secret(it))
                || filter_of(path).is_some_and(selects)
            {
                return Ok(true);
            }
        }
        Ok(self.place.leads_to_secret(path)?)
    }

    /// Any word of an unlisted program may be a file that it shows.
    fn is_given_secret(&self, command: Command) -> bool {
        let is_secret = |directory, word| {
            let reals = self.place.expand(&join(directory, word));
            reals.iter().flatten().any(|real| self.is_listed_secret(real))
        };
        command.marks().contains(CommandMarks::UNLISTED)
            && command
                .words()
                .skip(1)
                .any(|word| command.directories().any(|it| is_secret(it, word.text)))
    }
}

pub(super) fn changed_path(finding: Finding) -> Option<PathUse> {
    finding.path().filter(|_| matches!(finding.kind(), FindingKind::Write | FindingKind::Delete))
}
