//! One agent's policy and grants.

use std::path::Path;
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use serde_json::{Value, json};
use shell_classify::{Analysis, Classifier, Context, Grant, Grants, Lifetime};

use crate::{Error, Input, Judge, Units, Verdict};

/// A policy, a place and the grants made so far. It can be shared between threads.
#[derive(Debug)]
pub struct Session {
    classifier: Classifier,
    state: RwLock<State>,
}

#[derive(Debug)]
struct State {
    judge: Judge,
    /// The judge's, shared with verdicts.
    context: Arc<Context>,
    grants: Grants,
}

impl State {
    fn weigh(&self, analysis: Analysis, cwd: Option<&Path>, units: Units) -> Verdict {
        let context =
            cwd.map_or_else(|| self.context.clone(), |cwd| self.judge.context_in(cwd).into());
        Verdict { inner: self.judge.policy.judge(analysis, &context, &self.grants), context, units }
    }
}

impl Session {
    /// From a JSON object of options.
    pub fn new(options: &str) -> Result<Self, Error> {
        let judge = Judge::for_session(options)?;
        let (classifier, context) = (judge.classifier.clone(), judge.context.clone().into());
        Ok(Self { classifier, state: State { judge, context, grants: Grants::new() }.into() })
    }

    fn read(&self) -> RwLockReadGuard<'_, State> {
        self.state.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn write(&self) -> RwLockWriteGuard<'_, State> {
        self.state.write().unwrap_or_else(PoisonError::into_inner)
    }

    /// Judges a command, and uses up a grant that was for once.
    pub fn check(&self, input: Input, cwd: Option<&Path>, units: Units) -> Verdict {
        let analysis = input.analyze(&self.classifier);
        let state = self.read();
        if state.grants.iter().all(|grant| grant.lifetime() != Lifetime::Once) {
            return state.weigh(analysis, cwd, units);
        }
        drop(state);
        // Deciding and spending under one lock lets only one thread use the grant.
        let mut state = self.write();
        let verdict = state.weigh(analysis, cwd, units);
        state.grants.spend(&verdict.inner);
        verdict
    }

    /// Remembers an approval. `cover` is `scope`, `suggestions`, `exact` or `once`.
    pub fn grant(&self, verdict: &Verdict, cover: &str) -> Result<(), Error> {
        let Verdict { inner, context, .. } = verdict;
        let grants = match cover {
            "scope" => vec![Grant::new(inner, context, Lifetime::Session)?],
            "suggestions" => Grant::suggested(inner, context, Lifetime::Session)?,
            "exact" => vec![Grant::exact(inner, context, Lifetime::Session)?],
            "once" => vec![Grant::exact(inner, context, Lifetime::Once)?],
            _ => Err(format!("unknown cover {cover:?}: use scope, suggestions, exact or once"))?,
        };
        let mut state = self.write();
        grants.into_iter().for_each(|grant| state.grants.add(grant));
        Ok(())
    }

    /// Remembers a refusal of the exact string. The note becomes part of the reason.
    pub fn deny(&self, verdict: &Verdict, note: Option<&str>) -> Result<(), Error> {
        let grant = Grant::deny(&verdict.inner, &verdict.context, Lifetime::Session, note)?;
        self.write().grants.add(grant);
        Ok(())
    }

    /// The grants as a JSON array, oldest first.
    pub fn grants_json(&self) -> String {
        let describe = |grant: &Grant| {
            let (decision, kind, lifetime) = (grant.decision(), grant.kind(), grant.lifetime());
            json!({"decision": decision, "kind": kind, "key": grant.key(), "lifetime": lifetime})
        };
        self.read().grants.iter().map(describe).collect::<Value>().to_string()
    }

    /// Removes the grants with this key, and says how many there were.
    pub fn revoke(&self, key: &str) -> usize {
        self.write().grants.revoke(key)
    }

    /// Removes all grants.
    pub fn clear_grants(&self) {
        self.write().grants.clear();
    }

    /// Adds an `allow`, `ask` or `deny` rule.
    pub fn add_rule(&self, decision: &str, pattern: &str) -> Result<(), Error> {
        Ok(self.write().judge.policy.add_rule(decision.parse()?, pattern)?)
    }

    /// Our name for the mode.
    pub fn mode(&self) -> &'static str {
        self.read().judge.policy.mode().as_str()
    }

    /// Changes the mode, by the profile's name for it or ours.
    pub fn set_mode(&self, name: &str) -> Result<(), Error> {
        Ok(self.write().judge.policy.set_mode_named(name)?)
    }

    /// Whether the harness is planning.
    pub fn is_planning(&self) -> bool {
        self.read().context.is_planning()
    }

    /// While planning, everything is denied.
    pub fn set_planning(&self, planning: bool) {
        let mut state = self.write();
        state.judge.context = state.judge.context.clone().with_planning(planning);
        state.context = state.judge.context.clone().into();
    }
}
