//! A decision and its grounds.

use serde::Serialize;
use serde::ser::{SerializeMap, Serializer};

use super::{Decision, Mode};
use crate::Analysis;

/// A decision and its grounds.
#[derive(Clone, Debug)]
pub struct Verdict {
    pub(super) analysis: Analysis,
    pub(super) decision: Decision,
    pub(super) mode: Mode,
}

/// What sort of thing decided.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum DeciderKind {
    /// The mode.
    Mode,
    /// A rule.
    Rule,
    /// A grant.
    Grant,
    /// The reviewer.
    Reviewer,
}

/// What decided.
#[derive(Clone, Debug, Serialize)]
pub struct DecidedBy {
    kind: DeciderKind,
    id: String,
}

impl DecidedBy {
    /// What sort of thing it is.
    pub fn kind(&self) -> DeciderKind {
        self.kind
    }

    /// The mode's name, the rule's pattern or the grant's key.
    pub fn id(&self) -> &str {
        &self.id
    }
}

/// How wide a grant is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ScopeKind {
    /// The exact string.
    Exact,
}

/// What a grant would cover.
#[derive(Clone, Debug, Serialize)]
pub struct Scope {
    kind: ScopeKind,
    key: String,
}

impl Verdict {
    /// What to do.
    pub fn decision(&self) -> Decision {
        self.decision
    }

    /// Why.
    pub fn reason(&self) -> String {
        let finding = self.analysis.findings().max_by_key(|finding| finding.kind());
        finding.map_or_else(|| format!("the mode is `{}`", self.mode), |found| found.message())
    }

    /// What decided.
    pub fn decided_by(&self) -> DecidedBy {
        DecidedBy { kind: DeciderKind::Mode, id: self.mode.to_string() }
    }

    /// What the command may do.
    pub fn analysis(&self) -> &Analysis {
        &self.analysis
    }

    /// What a grant for the whole command would cover.
    pub fn scope(&self) -> Scope {
        Scope { kind: ScopeKind::Exact, key: self.analysis.text().to_owned() }
    }

    /// The scope of each part that still asks.
    pub fn suggestions(&self) -> Vec<Scope> {
        (self.decision == Decision::Ask).then(|| self.scope()).into_iter().collect()
    }

    /// Adds the verdict's fields to a larger object.
    pub(crate) fn serialize_fields<M: SerializeMap>(&self, map: &mut M) -> Result<(), M::Error> {
        map.serialize_entry("decision", &self.decision)?;
        map.serialize_entry("reason", &self.reason())?;
        map.serialize_entry("decided_by", &self.decided_by())?;
        self.analysis.serialize_fields(map)?;
        map.serialize_entry("scope", &self.scope())?;
        map.serialize_entry("suggestions", &self.suggestions())
    }
}

impl Serialize for Verdict {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        self.serialize_fields(&mut map)?;
        map.end()
    }
}
