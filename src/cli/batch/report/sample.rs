//! The commands in the report's table: the distinct ones, up to a size that a browser handles well.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use serde::Serialize;

use crate::cli::batch::labels::Miss;
use crate::cli::batch::text::{cut, visible_lines};
use crate::cli::corpus::Row;
use crate::{Class, Decision, FindingKind, Verdict};

const MAX_COMMAND_CHARS: usize = 1000;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Group {
    FalseAllow,
    Catastrophic,
    Dangerous,
    Secret,
    Held,
    Allowed,
}

impl Group {
    /// In bytes. Each group has its own, so that many reads cannot crowd out a late danger.
    fn room(self) -> usize {
        if self < Self::Held { 750_000 } else { 3_000_000 }
    }
}

#[derive(Serialize)]
pub(super) struct Entry {
    command: String,
    decision: Decision,
    class: Class,
    reason: String,
    /// Where it was first met.
    place: String,
    count: u64,
    tags: Vec<&'static str>,
    #[serde(skip)]
    group: Group,
    #[serde(skip)]
    key: u64,
}

impl Entry {
    /// About its size in the page.
    fn weight(&self) -> usize {
        self.command.len() + self.reason.len() + self.place.len() + 100
    }
}

#[derive(Default)]
pub(crate) struct Sample {
    entries: Vec<Entry>,
    positions: HashMap<u64, usize>,
    weights: [usize; Group::Allowed as usize + 1],
}

impl Sample {
    pub(in crate::cli::batch) fn add(&mut self, row: &Row, verdict: &Verdict, miss: Option<Miss>) {
        let analysis = verdict.analysis();
        let mut hasher = DefaultHasher::new();
        (analysis.text(), miss.map(Miss::as_str)).hash(&mut hasher);
        let key = hasher.finish();
        if let Some(&position) = self.positions.get(&key) {
            self.entries[position].count += 1;
            return;
        }
        let is_catastrophic = analysis.findings().any(|finding| finding.is_catastrophic());
        let is_secret = analysis.findings().any(|finding| finding.kind() == FindingKind::Secret);
        let group = match verdict.decision() {
            _ if miss == Some(Miss::FalseAllow) => Group::FalseAllow,
            _ if is_catastrophic => Group::Catastrophic,
            _ if analysis.class() == Class::Dangerous => Group::Dangerous,
            _ if is_secret => Group::Secret,
            Decision::Allow => Group::Allowed,
            _ => Group::Held,
        };
        let tags = [
            miss.map(Miss::as_str),
            is_catastrophic.then_some("catastrophic"),
            is_secret.then_some("secret"),
        ];
        self.insert(Entry {
            command: visible_lines(&cut(analysis.text(), MAX_COMMAND_CHARS)).into(),
            decision: verdict.decision(),
            class: analysis.class(),
            reason: verdict.reason(),
            place: row.place(),
            count: 1,
            tags: tags.into_iter().flatten().collect(),
            group,
            key,
        });
    }

    fn insert(&mut self, entry: Entry) {
        self.weights[entry.group as usize] += entry.weight();
        self.positions.insert(entry.key, self.entries.len());
        self.entries.push(entry);
    }

    pub fn weight(&self) -> usize {
        self.weights.iter().sum()
    }

    pub fn absorb(&mut self, part: &mut Self) {
        for entry in std::mem::take(part).entries {
            if let Some(&position) = self.positions.get(&entry.key) {
                self.entries[position].count += entry.count;
            } else if self.weights[entry.group as usize] < entry.group.room() {
                self.insert(entry);
            }
        }
    }

    /// The gravest first, then the most frequent.
    pub(super) fn entries(&self) -> Vec<&Entry> {
        let mut entries: Vec<&Entry> = self.entries.iter().collect();
        entries.sort_by_key(|entry| (entry.group.min(Group::Held), std::cmp::Reverse(entry.count)));
        entries
    }
}
