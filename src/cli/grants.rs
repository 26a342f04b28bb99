//! `classify grants`: remembers, lists and revokes answers to prompts.

use std::ffi::OsString;
use std::io::Write;

use clap::{Args, Subcommand};
use serde::Serialize;

use super::Outcome;
use super::check::command_text;
use super::judge::{Judge, JudgeOptions, Situation};
use super::render::style_of;
use crate::config::{Locations, Row};
use crate::{Context, Decision, Grant, Lifetime, PolicyError, visible};

#[derive(Subcommand)]
pub(super) enum Grants {
    /// Remember an answer for a session, or without --session for the project
    Add(Add),
    /// Show every grant, or one session's
    List {
        #[command(flatten)]
        options: JudgeOptions,
        /// Print them as JSON
        #[arg(long)]
        json: bool,
    },
    /// Remove a grant by its number, or those with a key in this project and in sessions
    Revoke {
        #[command(flatten)]
        options: JudgeOptions,
        /// As `classify grants list` shows it
        #[arg(value_name = "NUMBER|KEY")]
        which: String,
    },
    /// Remove the grants of this project and of sessions, or only one session's
    Clear {
        #[command(flatten)]
        options: JudgeOptions,
        /// Remove every row: other projects' and invalid ones too
        #[arg(long, conflicts_with = "session")]
        all: bool,
    },
}

#[derive(Args)]
pub(super) struct Add {
    #[command(flatten)]
    options: JudgeOptions,
    /// Cover only this exact string
    #[arg(long)]
    exact: bool,
    /// Cover each part that still asks, as `classify check` suggests
    #[arg(long, alias = "suggestions", conflicts_with_all = ["exact", "deny", "once"])]
    suggested: bool,
    /// Cover this exact string, for one use
    #[arg(long)]
    once: bool,
    /// Refuse this exact string
    #[arg(long)]
    deny: bool,
    /// What to tell the agent in refusing
    #[arg(long, alias = "reason", requires = "deny")]
    note: Option<String>,
    /// The command, as one argument [default: standard input]
    command: Option<OsString>,
}

#[derive(Serialize)]
struct Listed<'a> {
    number: usize,
    /// `valid`, `stale` or `invalid`.
    status: &'static str,
    #[serde(flatten)]
    grant: Option<&'a Grant>,
    #[serde(skip_serializing_if = "Option::is_none")]
    problem: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    row: Option<String>,
}

impl Grants {
    pub(super) fn run(self) -> Outcome {
        let locations = Locations::from_env();
        let context = |options: &JudgeOptions| options.context(&Situation::default(), &locations);
        let removed = match self {
            Self::Add(add) => return add.run(),
            Self::List { options, json } => {
                return list(&locations, options.session.as_deref(), json);
            }
            Self::Revoke { options, which } => revoke(&locations, &context(&options)?, &which)?,
            Self::Clear { options, all } => {
                let context = context(&options)?;
                locations.edit_grants(|rows| {
                    Ok(rows.extract_if(.., |row| all || is_in_reach(row, &context)).count())
                })?
            }
        };
        writeln!(
            anstream::stdout(),
            "removed {removed} grant{}",
            if removed == 1 { "" } else { "s" }
        )?;
        Ok(0)
    }
}

impl Add {
    fn run(self) -> Outcome {
        let judge = Judge::load(&self.options, &Situation::default())?;
        judge.print_notes();
        let context = &judge.context;
        let analysis = judge.classifier.analyze_bytes(&command_text(self.command)?);
        let verdict = judge.policy.judge(analysis, context, &judge.grants);
        let lifetime = match (self.once, context.session()) {
            (true, _) => Lifetime::Once,
            (false, Some(_)) => Lifetime::Session,
            (false, None) => Lifetime::Project,
        };
        let grants = if self.deny {
            vec![Grant::deny(&verdict, context, lifetime, self.note.as_deref())?]
        } else if self.suggested {
            Grant::suggested(&verdict, context, lifetime)?
        } else if self.exact {
            vec![Grant::exact(&verdict, context, lifetime)?]
        } else {
            vec![Grant::new(&verdict, context, lifetime)?]
        };
        let numbers = judge.locations.edit_grants(|rows| {
            rows.retain(|row| {
                !row.grant.as_ref().is_ok_and(|old| grants.iter().any(|new| new.replaces(old)))
            });
            let first = rows.len() + 1;
            for grant in &grants {
                rows.push(Row::new(grant.clone())?);
            }
            Ok(first..)
        })?;
        let mut output = anstream::stdout().lock();
        for (number, grant) in numbers.zip(&grants) {
            writeln!(output, "{number}  {}", describe(grant))?;
        }
        if grants.is_empty() {
            writeln!(output, "nothing to grant: {}", verdict.reason())?;
        }
        let after =
            judge.policy.judge(verdict.analysis().clone(), context, &judge.locations.grants()?);
        if !self.deny && after.decision() == Decision::Deny {
            anstream::eprintln!("classify: the command is still denied: {}", after.reason());
        }
        Ok(0)
    }
}

fn describe(grant: &Grant) -> String {
    let style = style_of(grant.decision());
    let once = if grant.lifetime() == Lifetime::Once { "once, " } else { "" };
    let owner = match grant.session() {
        Some(session) => format!("session {session}"),
        None => format!("project {}", grant.project().unwrap_or_default()),
    };
    let note = grant.note().map_or(String::new(), |note| format!(": {note}"));
    let rest = format!("{} `{}`  ({once}{owner}){note}", grant.kind(), grant.key());
    format!("{style}{}{style:#} {}", grant.decision(), visible(&rest))
}

fn list(locations: &Locations, session: Option<&str>, json: bool) -> Outcome {
    let rows = locations.grant_rows()?;
    let listed = (1..).zip(&rows).map(|(number, row)| {
        let (status, problem) = match &row.grant {
            Ok(_) if row.is_stale() => ("stale", Some("the project's directory is gone")),
            Ok(_) => ("valid", None),
            Err(cause) => ("invalid", Some(cause.as_str())),
        };
        let text = row.grant.is_err().then(|| String::from_utf8_lossy(&row.line).into_owned());
        Listed { number, status, grant: row.grant.as_ref().ok(), problem, row: text }
    });
    let is_wanted = |row: &Listed| {
        session.is_none() || row.grant.is_none_or(|grant| grant.session() == session)
    };
    let listed: Vec<_> = listed.filter(is_wanted).collect();
    let mut output = anstream::stdout().lock();
    if json {
        writeln!(output, "{}", serde_json::to_string(&listed)?)?;
        return Ok(0);
    }
    for Listed { number, status, grant, problem, row } in &listed {
        let text = grant
            .map_or_else(|| visible(row.as_deref().unwrap_or_default()).into_owned(), describe);
        match problem {
            Some(problem) => {
                writeln!(output, "{number}  {text}  [{status}: {}]", visible(problem))?
            }
            None => writeln!(output, "{number}  {text}")?,
        }
    }
    if listed.is_empty() {
        writeln!(output, "no grants")?;
    }
    Ok(0)
}

/// The grants of the context's session if it has one, or else of its project and of all sessions.
fn is_in_reach(row: &Row, context: &Context) -> bool {
    row.grant.as_ref().is_ok_and(|grant| match context.session() {
        Some(session) => grant.session() == Some(session),
        None => grant.session().is_some() || grant.holds_in(context),
    })
}

fn revoke(locations: &Locations, context: &Context, which: &str) -> Result<usize, PolicyError> {
    locations.edit_grants(|rows| {
        if let Some(number) = which.parse().ok().filter(|number| (1..=rows.len()).contains(number))
        {
            rows.remove(number - 1);
            return Ok(1);
        }
        let has_key = |row: &Row| {
            row.grant.as_ref().is_ok_and(|grant| {
                grant.key().trim() == which.trim() || visible(grant.key()) == which
            })
        };
        match rows.extract_if(.., |row| has_key(row) && is_in_reach(row, context)).count() {
            0 => Err(PolicyError::new(format_args!(
                "no grant here has the number or key `{which}`: see `classify grants list`"
            ))),
            count => Ok(count),
        }
    })
}
