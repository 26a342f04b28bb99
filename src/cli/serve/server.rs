//! Carries out requests, and holds the grants that they make.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::error::Error;

use super::request::{Body, Operation, Reply, Request, Width};
use crate::cli::hook::catching;
use crate::cli::judge::{Judge, JudgeOptions, Situation};
use crate::{Grant, Grants, Lifetime, PolicyError, Verdict};

pub(super) struct Server {
    options: JudgeOptions,
    /// The grants made here. They are never stored.
    grants: Grants,
    /// Each with the stored grants and those above.
    judges: HashMap<JudgeOptions, Judge>,
}

impl Server {
    /// Fails at once on bad options or configuration.
    pub fn start(options: JudgeOptions) -> Result<Self, PolicyError> {
        Judge::load(&options, &Situation::default())?.print_notes();
        Ok(Self { options, grants: Grants::new(), judges: HashMap::new() })
    }

    /// Makes the next request read the configuration and stored grants again.
    pub fn forget_files(&mut self) {
        self.judges.clear();
    }

    pub fn reply<'a>(&mut self, line: &'a [u8]) -> Reply<'a> {
        match Request::parse(line) {
            Ok(request) => {
                let body = catching(|| self.perform(&request).map_err(|error| error.to_string()));
                Reply { id: request.id, body: body.unwrap_or_else(Body::Error) }
            }
            Err(reply) => reply,
        }
    }

    fn perform(&mut self, request: &Request) -> Result<Body, Box<dyn Error>> {
        let held = self.grants.iter().count();
        let body = match request.op {
            Operation::Check => Body::Verdict(Box::new(self.check(request)?)),
            Operation::Grant | Operation::Deny => {
                let grants = self.grants_for(request)?;
                grants.iter().for_each(|grant| self.grants.add(grant.clone()));
                self.forget_files();
                Body::Grants(grants)
            }
            Operation::Grants => Body::Grants(self.grants.iter().cloned().collect()),
            Operation::Revoke => {
                let key = request.key.as_deref().ok_or("`revoke` needs a `key`")?;
                Body::Removed(self.grants.revoke(key))
            }
            Operation::Clear => {
                match &request.session {
                    Some(session) => self.grants.clear_session(session),
                    None => self.grants.clear(),
                }
                Body::Removed(held - self.grants.iter().count())
            }
        };
        if self.grants.iter().count() != held {
            self.forget_files();
        }
        Ok(body)
    }

    fn check(&mut self, request: &Request) -> Result<Verdict, Box<dyn Error>> {
        let (verdict, _) = self.weigh(request)?;
        let Some(once) = verdict.once_grant() else {
            return Ok(self.judge_for(request)?.review(verdict));
        };
        if self.grants.iter().all(|held| held != once) {
            // It is a stored one, which another process may use first.
            return Ok(self.judge_for(request)?.decide(verdict.analysis().clone()));
        }
        self.grants.spend(&verdict);
        Ok(verdict)
    }

    fn grants_for(&mut self, request: &Request) -> Result<Vec<Grant>, Box<dyn Error>> {
        let lifetime = request.lifetime.as_deref().map_or(Ok(Lifetime::Session), str::parse)?;
        let (verdict, Judge { context, .. }) = self.weigh(request)?;
        Ok(match (request.op, request.cover) {
            (Operation::Deny, _) => {
                vec![Grant::deny(&verdict, context, lifetime, request.note.as_deref())?]
            }
            (_, Width::Scope) => vec![Grant::new(&verdict, context, lifetime)?],
            (_, Width::Exact) => vec![Grant::exact(&verdict, context, lifetime)?],
            (_, Width::Suggestions) => Grant::suggested(&verdict, context, lifetime)?,
        })
    }

    fn weigh(&mut self, request: &Request) -> Result<(Verdict, &Judge), Box<dyn Error>> {
        let judge = self.judge_for(request)?;
        let analysis = match (&request.command, &request.argv) {
            (Some(command), None) => judge.classifier.analyze_bytes(&command.0),
            (None, Some(argv)) => judge.classifier.analyze_argv(argv),
            _ => return Err("give either `command` or `argv`".into()),
        };
        Ok((judge.weigh(analysis), judge))
    }

    fn judge_for(&mut self, request: &Request) -> Result<&Judge, PolicyError> {
        let slot = match self.judges.entry(request.options(self.options.clone())) {
            Entry::Occupied(loaded) => return Ok(loaded.into_mut()),
            Entry::Vacant(slot) => slot,
        };
        let mut judge = Judge::load(slot.key(), &Situation::default())?;
        self.grants.iter().for_each(|grant| judge.grants.add(grant.clone()));
        Ok(slot.insert(judge))
    }
}
