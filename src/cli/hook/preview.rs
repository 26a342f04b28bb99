//! `classify check --harness`: what a hook would answer.

use std::io::{self, Write};

use super::{Allowing, Event, Harness, Hook, Opinion, answer};
use crate::Decision;
use crate::cli::judge::{Judge, JudgeOptions};

/// Prints the answer, or with `as_verdict` the verdict with the answer in it. Returns the hook's
/// decision, where no opinion counts as ask.
pub(in crate::cli) fn preview(
    harness: Harness,
    allow: bool,
    options: JudgeOptions,
    command: Vec<u8>,
    as_verdict: bool,
) -> Result<Decision, Box<dyn std::error::Error>> {
    let event = Event::new(harness, command);
    let hook = Hook { harness, allowing: Allowing { allow, no_allow: false }, options };
    let judge = Judge::load(&hook.options, &event.situation)?;
    judge.print_notes();
    let verdict = judge.review(judge.weigh(judge.classifier.analyze_bytes(&event.command)));
    let opinion = Opinion::of(&verdict, &judge, &event, hook.may_allow());
    // Codex is allowed in its second event, and denied in its first.
    let mut line =
        answer::render(Some(harness), opinion.decision == Some(Decision::Allow), &opinion);
    if as_verdict {
        let mut fields = serde_json::to_value(&verdict)?;
        fields["answer"] = serde_json::from_str(&line)?;
        line = fields.to_string();
    }
    writeln!(io::stdout(), "{line}")?;
    if opinion.decision.is_none() && !as_verdict {
        super::warn(&format!("no opinion, so {} decides: {}", harness.title(), opinion.reason));
    }
    Ok(opinion.decision.unwrap_or(Decision::Ask))
}
