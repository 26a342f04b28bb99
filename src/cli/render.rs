//! A verdict for a person: the decision, then the command with each finding underlined.

use std::io::{self, Write};
use std::ops::Range;

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use crate::{Class, Decision, Finding, Verdict, visible};

const MAX_FINDINGS: usize = 20;
/// A longer line is shown only around the finding.
const MAX_LINE_BYTES: usize = 160;
const LEAD_BYTES: usize = 40;

pub(super) fn style_of(decision: Decision) -> Style {
    match decision {
        Decision::Allow => AnsiColor::Green,
        Decision::Ask => AnsiColor::Yellow,
        Decision::Deny => AnsiColor::Red,
    }
    .on_default()
    .bold()
}

pub(super) fn verdict(output: &mut impl Write, verdict: &Verdict) -> io::Result<()> {
    let (decision, analysis) = (verdict.decision(), verdict.analysis());
    let style = style_of(decision);
    writeln!(output, "{style}{decision}{style:#}: {}", verdict.reason())?;

    let mut findings: Vec<_> = analysis.findings().collect();
    let count = findings.len();
    findings.sort_by_key(|finding| std::cmp::Reverse(finding.kind().class()));
    findings.truncate(MAX_FINDINGS);
    findings.sort_by_key(|finding| finding.span().start);
    let mut shown = None;
    for finding in findings {
        let window = window(analysis.text(), finding.span().start);
        if shown.replace(window.clone()).as_ref() != Some(&window) {
            writeln!(output, "  {}", visible(&analysis.text()[window.clone()]))?;
        }
        underline(output, analysis.text(), window, finding)?;
    }
    if count > MAX_FINDINGS {
        writeln!(output, "  and {} more findings; --json shows them all", count - MAX_FINDINGS)?;
    }
    for scope in verdict.suggestions() {
        match scope.key().filter(|_| scope.kind() != crate::ScopeKind::Exact) {
            Some(key) => writeln!(output, "grant: {} `{}`", scope.kind(), visible(key))?,
            None => writeln!(output, "grant: this exact command")?,
        }
    }
    Ok(())
}

/// The line that holds `at`, or a part of it.
fn window(text: &str, at: usize) -> Range<usize> {
    let at = text.floor_char_boundary(at);
    let mut start = text[..at].rfind('\n').map_or(0, |found| found + 1);
    let end = text[at..].find('\n').map_or(text.len(), |found| at + found);
    if end - start > MAX_LINE_BYTES && at - start > MAX_LINE_BYTES - LEAD_BYTES {
        start = text.floor_char_boundary(at - LEAD_BYTES);
    }
    start..text.floor_char_boundary(end.min(start + MAX_LINE_BYTES))
}

fn underline(
    output: &mut impl Write,
    text: &str,
    window: Range<usize>,
    finding: Finding,
) -> io::Result<()> {
    let within = |at: usize| text.floor_char_boundary(at.clamp(window.start, window.end));
    let column = |at| visible(&text[window.start..within(at)]).width();
    let (start, end) = (column(finding.span().start), column(finding.span().end));
    let style = match finding.kind().class() {
        Class::Read => AnsiColor::Cyan,
        Class::Dangerous => AnsiColor::Red,
        _ => AnsiColor::Yellow,
    }
    .on_default();
    let marks = "^".repeat(end.saturating_sub(start).max(1));
    writeln!(
        output,
        "  {:start$}{style}{marks} {}{style:#}: {}",
        "",
        finding.kind(),
        finding.message()
    )
}
