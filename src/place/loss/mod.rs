//! What each destructive part of a command would lose. See `docs/losses.md`.

mod assessor;
mod catastrophe;
mod discards;
mod earlier;
mod files;
mod names;
mod naming;
mod survey;
mod tally;
mod tolerated;
mod tree;

use std::collections::BTreeMap;
use std::sync::Arc;

use assessor::Assessor;
pub use tally::{Loss, LossKind};

use super::Place;
use crate::analysis::{CommandMarks, FindingMarks, Kinds};
use crate::catalog::Weigh;
use crate::{Finding, FindingKind};

/// What the place shows a finding to amount to. Later variants are graver.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Stake {
    /// It is shown to lose nothing, and needs no other look at its place.
    Nothing,
    /// A danger or a secret that costs no work and is shown to nobody.
    Tolerated,
    /// No more than its text says.
    #[default]
    Unweighed,
    /// It loses work, or what it loses cannot be found out though the disk is there.
    Loss,
    Catastrophe,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Losses {
    /// By finding, with the sentence for those that are grave.
    stakes: BTreeMap<u32, (Stake, String)>,
    pub first: Vec<Loss>,
    pub count: usize,
}

impl Losses {
    pub fn stake(&self, finding: u32) -> Stake {
        self.stakes.get(&finding).map_or_else(Stake::default, |(stake, _)| *stake)
    }

    pub fn clears_any(&self) -> bool {
        self.stakes.values().any(|(stake, _)| *stake == Stake::Nothing)
    }

    pub fn sentence(&self, finding: u32) -> Option<&str> {
        self.stakes.get(&finding).map(|(_, sentence)| &**sentence).filter(|it| !it.is_empty())
    }

    fn raise(&mut self, finding: u32, stake: Stake, sentence: impl FnOnce() -> String) {
        if self.stakes.get(&finding).is_none_or(|(known, _)| stake > *known) {
            self.stakes.insert(finding, (stake, sentence()));
        }
    }
}

impl Place<'_> {
    /// `None`, with no look at the disk, if the command destroys nothing or its place is not known.
    pub fn losses(&self) -> Option<&Arc<Losses>> {
        use FindingKind::{Dangerous, Delete, Secret, Write};
        let is_weighed = |finding: Finding| match finding.kind() {
            Write if finding.path().is_some() => true,
            // Most, such as a commit, take nothing away.
            Write => {
                finding.marks().contains(FindingMarks::WEIGHED)
                    && finding.owner().is_some_and(|it| {
                        it.weigh().intersects(Weigh::PATHS | Weigh::DISCARDS)
                            || it.marks().contains(CommandMarks::FORCE)
                    })
            }
            kind => matches!(kind, Dangerous | Delete | Secret),
        };
        const WEIGHED: Kinds = Kinds::of(&[Dangerous, Delete, Secret, Write]);
        (self.analysis.kinds().meets(WEIGHED) && self.is_known()).then_some(())?;
        let assess = || Arc::new(Assessor::new(self).assess());
        self.losses
            .get_or_init(|| self.analysis.every_finding().any(is_weighed).then(assess))
            .as_ref()
    }
}
