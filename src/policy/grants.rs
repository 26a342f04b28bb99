//! Remembered answers.

use std::str::FromStr;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::ground::Ground;
use super::parts::Parts;
use super::scope::Scopes;
use super::{Context, Decision, Mode, Policy, PolicyError, ScopeKind, Verdict, engine};
use crate::{Class, Command};

/// How long a grant lasts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Lifetime {
    /// For the exact string, until [`Grants::spend`] is told of its use.
    Once,
    /// For the context's session, or if it has none, for its project.
    Session,
    /// For the context's project, in every session.
    Project,
}

impl Lifetime {
    /// The name used in JSON.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Once => "once",
            Self::Session => "session",
            Self::Project => "project",
        }
    }
}

impl FromStr for Lifetime {
    type Err = PolicyError;

    fn from_str(name: &str) -> Result<Self, PolicyError> {
        let all = [Self::Once, Self::Session, Self::Project].into_iter();
        let found = all.clone().find(|lifetime| lifetime.as_str() == name);
        found.ok_or_else(|| PolicyError::unknown("lifetime", name, all.map(Self::as_str)))
    }
}

/// A person's answer to a prompt, kept for later commands.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Grant {
    decision: Decision,
    kind: ScopeKind,
    key: String,
    lifetime: Lifetime,
    #[serde(skip_serializing_if = "Option::is_none")]
    session: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    project: Option<String>,
    /// The kinds of effect that were approved.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) effects: Vec<String>,
    /// The ask rules that the person answered.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) answers: Vec<String>,
    /// What an exact string meant when it was approved: its git keys, and a danger's directory.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) bound_to: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
}

impl Grant {
    /// An approval under the verdict's [scope](Verdict::scope). It is for the exact string if that
    /// scope would not cover this very command, as with a write outside the workspace.
    ///
    /// # Errors
    /// If no grant can cover the command.
    pub fn new(
        verdict: &Verdict,
        context: &Context,
        lifetime: Lifetime,
    ) -> Result<Self, PolicyError> {
        let exact = Self::exact(verdict, context, lifetime)?;
        let parts = Parts::new(verdict.analysis());
        let scopes = verdict.scopes(&parts);
        let wide =
            scopes.sole_command().and_then(|command| exact.widened(verdict, scopes, command));
        Ok(wide
            .filter(|wide| suffice(std::slice::from_ref(wide), verdict, context))
            .unwrap_or(exact))
    }

    /// An approval of the exact string.
    ///
    /// # Errors
    /// If no grant can cover the command.
    pub fn exact(
        verdict: &Verdict,
        context: &Context,
        lifetime: Lifetime,
    ) -> Result<Self, PolicyError> {
        let parts = Parts::new(verdict.analysis());
        let scopes = verdict.scopes(&parts);
        if !scopes.is_grantable() {
            return Err(PolicyError::new(
                "no grant can cover a force push or a command that does not parse",
            ));
        }
        if verdict.is_guarding_policy() {
            return Err(PolicyError::new("no grant can cover a change to the rules or grants"));
        }
        let bound_to = bindings(scopes, context);
        Ok(Self { bound_to, ..Self::of_text(Decision::Allow, verdict, context, lifetime) })
    }

    /// An approval of each of the verdict's [suggestions](Verdict::suggestions).
    ///
    /// # Errors
    /// If no grant can cover the command.
    pub fn suggested(
        verdict: &Verdict,
        context: &Context,
        lifetime: Lifetime,
    ) -> Result<Vec<Self>, PolicyError> {
        let exact = Self::exact(verdict, context, lifetime)?;
        let parts = Parts::new(verdict.analysis());
        let scopes = verdict.scopes(&parts);
        let (commands, needs_exact) = verdict.asking(scopes);
        let mut grants: Vec<_> =
            commands.filter_map(|c| exact.widened(verdict, scopes, c)).collect();
        grants.sort_by(|a, b| (&a.key, &a.effects).cmp(&(&b.key, &b.effects)));
        grants.dedup();
        if verdict.decision() == Decision::Ask
            && (needs_exact || !suffice(&grants, verdict, context))
        {
            grants.push(exact);
        }
        Ok(grants)
    }

    /// A refusal of the exact string. The note is part of the reason that the agent is given.
    ///
    /// # Errors
    /// If the command is empty.
    pub fn deny(
        verdict: &Verdict,
        context: &Context,
        lifetime: Lifetime,
        note: Option<&str>,
    ) -> Result<Self, PolicyError> {
        if verdict.analysis().text().trim().is_empty() {
            return Err(PolicyError::new("the command is empty"));
        }
        let note = note.map(str::to_owned);
        Ok(Self { note, ..Self::of_text(Decision::Deny, verdict, context, lifetime) })
    }

    fn of_text(
        decision: Decision,
        verdict: &Verdict,
        context: &Context,
        lifetime: Lifetime,
    ) -> Self {
        let session =
            context.session().filter(|_| lifetime != Lifetime::Project).map(str::to_owned);
        Self {
            decision,
            kind: ScopeKind::Exact,
            key: verdict.analysis().text().to_owned(),
            lifetime,
            project: session.is_none().then(|| project_of(context)).flatten(),
            session,
            effects: Vec::new(),
            answers: Vec::new(),
            bound_to: Vec::new(),
            note: None,
        }
    }

    fn widened(&self, verdict: &Verdict, scopes: Scopes, command: Command) -> Option<Self> {
        let (kind, key) = scopes.key_of(command).filter(|_| self.lifetime != Lifetime::Once)?;
        Some(Self {
            kind,
            key: key.into_owned(),
            effects: scopes.parts.of(command).joint_effects.names().map(str::to_owned).collect(),
            answers: verdict.ruling.ask_rules.iter().map(|rule| rule.pattern.clone()).collect(),
            bound_to: Vec::new(),
            ..self.clone()
        })
    }

    /// Allow or deny.
    pub fn decision(&self) -> Decision {
        self.decision
    }

    /// How wide it is.
    pub fn kind(&self) -> ScopeKind {
        self.kind
    }

    /// The string, git binding or head that it covers.
    pub fn key(&self) -> &str {
        &self.key
    }

    /// How long it lasts.
    pub fn lifetime(&self) -> Lifetime {
        self.lifetime
    }

    /// The session that it belongs to.
    pub fn session(&self) -> Option<&str> {
        self.session.as_deref()
    }

    /// The directory of the project that it belongs to.
    pub fn project(&self) -> Option<&str> {
        self.project.as_deref()
    }

    /// What the person said in denying.
    pub fn note(&self) -> Option<&str> {
        self.note.as_deref()
    }

    pub(crate) fn holds_in(&self, context: &Context) -> bool {
        match &self.session {
            Some(session) => context.session() == Some(session),
            None => self.project == project_of(context),
        }
    }

    /// Whether a person who gives this answer has changed their mind about that one.
    pub(crate) fn replaces(&self, other: &Self) -> bool {
        let owner = |grant: &Self| (grant.kind, grant.lifetime == Lifetime::Once);
        self == other
            || (self.decision != other.decision || self.decision == Decision::Deny)
                && owner(self) == owner(other)
                && (&self.key, &self.session, &self.project)
                    == (&other.key, &other.session, &other.project)
    }
}

fn project_of(context: &Context) -> Option<String> {
    Some(context.workspace()?.project().to_string_lossy().into_owned())
}

/// What an exact string means here, beyond its text.
pub(super) fn bindings(scopes: Scopes, context: &Context) -> Vec<String> {
    let dangerous = scopes.analysis.class() == Class::Dangerous;
    let directory =
        context.workspace().filter(|_| dangerous).map(|found| found.cwd.to_string_lossy());
    scopes.git.all().map(str::to_owned).chain(directory.map(Into::into)).collect()
}

/// Whether these grants leave nothing about the places that the command touches to ask about.
fn suffice(grants: &[Grant], verdict: &Verdict, context: &Context) -> bool {
    let grants = Grants(grants.iter().cloned().map(Arc::new).collect());
    let context = context.clone().with_planning(false);
    let ruling = engine::decide(&Policy::new(Mode::Reads), verdict.analysis(), &context, &grants);
    !ruling.needs_exact && !verdict.ruling.needs_exact
}

/// Remembered answers, in memory. A grant only relaxes an ask: never a deny, and never planning.
#[derive(Clone, Debug, Default)]
pub struct Grants(pub(super) Vec<Arc<Grant>>);

impl Grants {
    /// No grants.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a grant, in place of an equal one or the opposite answer to the same question.
    pub fn add(&mut self, grant: Grant) {
        self.0.retain(|known| !grant.replaces(known));
        self.0.push(Arc::new(grant));
    }

    /// The grants, oldest first.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Grant> + Clone {
        self.0.iter().map(|grant| &**grant)
    }

    /// Removes the grants with this key, and says how many there were.
    pub fn revoke(&mut self, key: &str) -> usize {
        let before = self.0.len();
        self.0.retain(|grant| grant.key != key);
        before - self.0.len()
    }

    /// Removes all grants.
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Removes one session's grants.
    pub fn clear_session(&mut self, id: &str) {
        self.0.retain(|grant| grant.session() != Some(id));
    }

    /// Removes the [`Lifetime::Once`] grant that decided a verdict, if one did.
    pub fn spend(&mut self, verdict: &Verdict) {
        if let Some(used) = verdict.once_grant() {
            self.0.retain(|grant| **grant != *used);
        }
    }
}

impl FromIterator<Grant> for Grants {
    fn from_iter<I: IntoIterator<Item = Grant>>(grants: I) -> Self {
        Self(grants.into_iter().map(Arc::new).collect())
    }
}

impl Verdict {
    pub(crate) fn once_grant(&self) -> Option<&Grant> {
        match &self.ruling.ground {
            Ground::Grant(grant) if grant.lifetime == Lifetime::Once => Some(grant),
            _ => None,
        }
    }
}
