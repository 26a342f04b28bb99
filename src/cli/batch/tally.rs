//! Counts verdicts for the summary and the report.

use serde::{Serialize, Serializer};

use super::labels::Matrix;
use super::ranking::{Ranked, Ranking};
use super::text::{DECISIONS, cut, one_line, strictness};
use crate::cli::corpus::{Reading, Row};
use crate::{Class, DeciderKind, Decision, Finding, FindingKind, Mode, Verdict};

const CLASSES: [Class; 4] = [Class::Read, Class::Change, Class::Unknown, Class::Dangerous];
const MAX_NAME_CHARS: usize = 60;
const MAX_COMMAND_CHARS: usize = 500;

#[derive(Default)]
pub(super) struct Tally {
    decisions: [u64; DECISIONS.len()],
    classes: [u64; CLASSES.len()],
    secrets: u64,
    catastrophes: u64,
    heads: Ranking,
    reasons: Ranking,
    /// The first catastrophic dangers, and the first others.
    dangers: [Vec<Danger>; 2],
    scratch: String,
}

#[derive(Clone, Serialize)]
pub(super) struct Danger {
    pub file: String,
    pub line: u64,
    pub command: String,
    /// The command from its dangerous part on, where that is too far in to be seen.
    #[serde(skip)]
    pub excerpt: String,
    pub reason: String,
    pub catastrophic: bool,
    pub decision: Decision,
}

impl Tally {
    pub fn add(&mut self, row: &Row, verdict: &Verdict, max_dangers: usize) {
        let analysis = verdict.analysis();
        self.decisions[strictness(verdict.decision())] += 1;
        self.classes[CLASSES.partition_point(|&class| class < analysis.class())] += 1;
        self.secrets +=
            u64::from(analysis.findings().any(|found| found.kind() == FindingKind::Secret));
        for head in
            analysis.commands().map(|command| command.head()).filter(|head| !head.is_empty())
        {
            self.heads.add(&cut(head, MAX_NAME_CHARS), 1);
        }
        if verdict.decision() != Decision::Allow {
            self.scratch.clear();
            name_reason(verdict, &mut self.scratch);
            self.reasons.add(&cut(&self.scratch, MAX_NAME_CHARS), 1);
        }
        let dangers = analysis.findings().filter(|found| found.kind() == FindingKind::Dangerous);
        if let Some(gravest) = dangers.min_by_key(|danger| !danger.is_catastrophic()) {
            let catastrophic = gravest.is_catastrophic();
            self.catastrophes += u64::from(catastrophic);
            let list = &mut self.dangers[usize::from(!catastrophic)];
            if list.len() < max_dangers {
                list.push(Danger {
                    file: row.file.into(),
                    line: row.line,
                    command: cut(analysis.text(), MAX_COMMAND_CHARS).into(),
                    excerpt: excerpt(analysis.text(), gravest),
                    reason: gravest.message(),
                    catastrophic,
                    decision: verdict.decision(),
                });
            }
        }
    }

    pub fn is_full(&self) -> bool {
        self.heads.is_crowded() || self.reasons.is_crowded()
    }

    pub fn absorb(&mut self, part: &mut Self, max_dangers: usize) {
        let totals = self.decisions.iter_mut().chain(&mut self.classes);
        let counts = part.decisions.iter_mut().chain(&mut part.classes);
        let totals = totals.chain([&mut self.secrets, &mut self.catastrophes]);
        for (total, count) in totals.zip(counts.chain([&mut part.secrets, &mut part.catastrophes]))
        {
            *total += std::mem::take(count);
        }
        self.heads.absorb(&mut part.heads);
        self.reasons.absorb(&mut part.reasons);
        for (list, more) in self.dangers.iter_mut().zip(&mut part.dangers) {
            list.extend(more.drain(..).take(max_dangers - list.len()));
        }
    }
}

fn excerpt(text: &str, danger: Finding) -> String {
    let start = danger.owner().map_or(danger.span(), |command| command.span()).start;
    match text.get(start..).filter(|_| start > 60) {
        Some(rest) => format!("…{}", one_line(rest)),
        None => one_line(text),
    }
}

/// Names why a command was not allowed, broadly enough that like cases add up.
fn name_reason(verdict: &Verdict, name: &mut String) {
    let decider = verdict.decided_by();
    match (decider.kind(), verdict.cause()) {
        (DeciderKind::Mode, Some(finding)) => {
            name.push_str(finding.kind().as_str());
            let is_shape = finding.kind().class() == Class::Read;
            let head = finding.owner().map_or("", |command| command.head());
            if !is_shape && !head.is_empty() {
                name.extend([": ", head]);
            }
        }
        (DeciderKind::Mode, None) => name.extend(["mode: ", decider.id()]),
        (DeciderKind::Grant, _) => name.extend(["grant: ", decider.id()]),
        _ => name.extend(["rule: ", decider.id()]),
    }
}

/// What the summary, its JSON and the report show.
#[derive(Serialize)]
pub(super) struct Totals {
    pub mode: &'static str,
    pub commands: u64,
    #[serde(flatten)]
    pub reading: Reading,
    #[serde(serialize_with = "as_map")]
    pub decisions: Vec<Ranked>,
    #[serde(serialize_with = "as_map")]
    pub classes: Vec<Ranked>,
    pub secrets: u64,
    pub catastrophic: u64,
    pub heads: Vec<Ranked>,
    pub reasons: Vec<Ranked>,
    pub dangers: Vec<Danger>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub labels: Option<Matrix>,
}

impl Totals {
    pub fn new(
        tally: &Tally,
        labels: Option<Matrix>,
        reading: &Reading,
        mode: Mode,
        top: usize,
    ) -> Self {
        let ranked = |names: &[&str], counts: &[u64]| {
            names
                .iter()
                .zip(counts)
                .map(|(&name, &count)| Ranked { name: name.into(), count })
                .collect()
        };
        Self {
            mode: mode.as_str(),
            commands: tally.decisions.iter().sum(),
            reading: *reading,
            decisions: ranked(&DECISIONS.map(Decision::as_str), &tally.decisions),
            classes: ranked(&CLASSES.map(Class::as_str), &tally.classes),
            secrets: tally.secrets,
            catastrophic: tally.catastrophes,
            heads: tally.heads.top(top),
            reasons: tally.reasons.top(top),
            dangers: tally.dangers.iter().flatten().take(top.saturating_mul(2)).cloned().collect(),
            labels,
        }
    }

    pub fn dangerous(&self) -> u64 {
        self.classes.last().map_or(0, |class| class.count)
    }
}

fn as_map<S: Serializer>(counts: &[Ranked], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(counts.iter().map(|entry| (&entry.name, entry.count)))
}
