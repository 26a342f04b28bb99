//! Chooses among an entry's forms. A word that is not known makes a condition only possible.

use smallvec::SmallVec;
use wildmatch::WildMatch;

use super::matcher::Call;
use crate::analysis::records::WordMarks as Marks;
use crate::analysis::value::Value;
use crate::catalog::layout::{ConditionRecord, Roles};
use crate::catalog::{Does, Parser, Prints, Role};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    No,
    Maybe,
    Yes,
}

impl Fit {
    fn of(certainly: bool, possibly: bool) -> Self {
        match (certainly, possibly) {
            (true, _) => Self::Yes,
            (_, true) => Self::Maybe,
            _ => Self::No,
        }
    }

    fn not(self) -> Self {
        Self::of(self == Self::No, self == Self::Maybe)
    }
}

/// What a call does, apart from its options.
pub(super) struct Meaning<'a> {
    pub does: Does,
    pub why: &'a str,
    /// Every way in which its operands may be meant.
    pub operands: SmallVec<[Roles; 2]>,
    pub prints: Prints,
    /// What standard input is run as, if no word supplies the program.
    pub stdin: Option<Role>,
}

/// Too grave to claim on a mere possibility.
const ALARMS: Does =
    Does::DANGEROUS.union(Does::CATASTROPHIC).union(Does::SECRET).union(Does::FORCE);
/// Marks that excuse effects, and so must hold for every possibility.
const EXCUSES: Does = Does::ROUTINE.union(Does::VIEW);

#[inline]
pub(super) fn meaning<'a>(call: &Call<'a>) -> Meaning<'a> {
    let (entry, record) = (call.entry, call.entry.record);
    let (mut does, mut operands, mut prints, mut stdin) = (None, None, None, None);
    let mut possible = Does::empty();
    let mut excuses = EXCUSES;
    let mut all_operands = SmallVec::new();
    for form in entry.forms() {
        let sets_does = form.sets_does != 0 && does.is_none();
        let sets_operands = form.sets_operands != 0 && operands.is_none();
        let sets_prints = form.sets_prints != 0 && prints.is_none();
        if !(sets_does || sets_operands || sets_prints || form.sets_stdin != 0) {
            continue;
        }
        match fit_all(call, entry.conditions(form)) {
            Fit::No => {}
            Fit::Yes => {
                stdin = stdin.or((form.sets_stdin != 0).then_some(form.stdin));
                does = does.or(sets_does.then_some((form.does, form.why)));
                operands = operands.or(sets_operands.then_some(form.operands));
                prints = prints.or(sets_prints.then_some(Prints::from_byte(form.prints)));
            }
            Fit::Maybe => {
                if sets_does && form.does.intersects(Does::EFFECTS | ALARMS) {
                    possible |= form.does;
                    excuses &= form.does;
                }
                all_operands.extend(sets_operands.then_some(form.operands));
                prints = prints.or(sets_prints.then_some(Prints::Unknown));
            }
        }
    }
    let (mut does, why) = does.unwrap_or((record.does, record.why));
    if !possible.is_empty() {
        if does.intersects(Does::EFFECTS) {
            excuses &= does;
        }
        if possible.intersects(ALARMS) && !does.contains(possible & ALARMS) {
            possible = (possible - ALARMS) | Does::UNKNOWN;
        }
        does = ((does | possible) - EXCUSES) | excuses;
    }
    all_operands.push(operands.unwrap_or(record.operands));
    let prints = prints.unwrap_or(Prints::from_byte(record.prints));
    let stdin =
        Some(Role::from_byte(stdin.unwrap_or(record.stdin))).filter(|&role| role != Role::Text);
    Meaning { does, why: entry.text(why), operands: all_operands, prints, stdin }
}

#[inline]
fn fit_all(call: &Call, conditions: &[ConditionRecord]) -> Fit {
    let mut all = Fit::Yes;
    for condition in conditions {
        all = all.min(fit(call, condition));
        if all == Fit::No {
            break;
        }
    }
    all
}

fn fit(call: &Call, condition: &ConditionRecord) -> Fit {
    let patterns = || call.entry.text(condition.patterns);
    let operands = call.operands.iter().map(|operand| &operand.value);
    let present = |value: &Value| Fit::of(!value.has(Marks::VANISHES), true);
    match condition.test {
        ConditionRecord::WITH => has_option(call, condition),
        ConditionRecord::WITHOUT => has_option(call, condition).not(),
        ConditionRecord::COUNT => {
            let wanted = condition.subject.range();
            let may_be_absent = |value: &&Value| {
                value.has(Marks::VANISHES) || (call.may_hide_options && value.has(Marks::DASH))
            };
            let least = call.operands.len() - operands.clone().filter(may_be_absent).count();
            let is_open = operands.clone().any(|value| value.has(Marks::MANY));
            let most = if is_open { usize::from(u16::MAX) + 1 } else { call.operands.len() };
            Fit::of(
                wanted.contains(&least) && wanted.contains(&most),
                least < wanted.end && wanted.start <= most,
            )
        }
        ConditionRecord::ANY => operands
            .map(|value| matches(value, patterns()).min(present(value)))
            .max()
            .unwrap_or(Fit::No),
        ConditionRecord::ALL => {
            operands.map(|value| matches(value, patterns())).min().unwrap_or(Fit::No)
        }
        _ => call.operands.first().map_or(Fit::No, |first| match present(&first.value) {
            Fit::Yes => matches(&first.value, patterns()),
            _ => Fit::Maybe,
        }),
    }
}

#[inline]
fn has_option(call: &Call, condition: &ConditionRecord) -> Fit {
    let mut uses =
        call.options.iter().filter(|given| call.entry.names_option(condition, given.option));
    let found = if condition.patterns.length == 0 {
        // BSD tar takes an option after an operand for one more operand.
        uses.next().map(|given| {
            Fit::of(call.entry.parser() != Parser::Tar || !call.follows_operand(given), true)
        })
    } else {
        let patterns = call.entry.text(condition.patterns);
        let absent = Value::literal("", Default::default());
        let fits =
            uses.map(|given| matches(&given.value.map_or(absent, |(_, value)| value), patterns));
        if condition.some_use != 0 { fits.max() } else { fits.min() }
    };
    // For other entries, a word that may be an option is a finding already.
    let may_be_hidden = call.may_hide_options && call.entry.is_inert();
    found.unwrap_or(Fit::of(false, may_be_hidden))
}

fn matches(value: &Value, patterns: &str) -> Fit {
    let known = value.prefix();
    let is_whole = known.len() == value.text.len();
    let fits = patterns.split('|').map(|pattern| {
        if let Some(piece) = pattern.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\'')) {
            return Fit::of(known.contains(piece), !is_whole);
        }
        let (start, rest) = pattern.split_at(
            pattern.bytes().position(|byte| matches!(byte, b'*' | b'?')).unwrap_or(pattern.len()),
        );
        match rest {
            _ if value.has(Marks::SPLITS) => Fit::Maybe,
            "*" if known.starts_with(start) => Fit::Yes,
            "" if is_whole => Fit::of(known == start, false),
            "" => Fit::of(false, value.may_be(start)),
            _ if is_whole => Fit::of(
                known.starts_with(start) && matches_wildcards(&known[start.len()..], rest),
                false,
            ),
            _ => Fit::of(false, known.starts_with(start) || start.starts_with(known)),
        }
    });
    fits.max().unwrap_or(Fit::No)
}

fn matches_wildcards(text: &str, pattern: &str) -> bool {
    // Compiling a pattern allocates, and most texts lack its longest literal piece.
    let longest = pattern.split(['*', '?']).max_by_key(|piece| piece.len()).unwrap_or_default();
    text.contains(longest) && WildMatch::new(pattern).matches(text)
}
