//! Chooses among an entry's forms. A word that is not known makes a condition only possible.

use smallvec::SmallVec;
use wildmatch::WildMatch;

use super::call::{Call, Given};
use crate::analysis::records::WordMarks as Marks;
use crate::analysis::value::Value;
use crate::catalog::layout::{ConditionRecord, FormRecord, PatternRecord, Roles};
use crate::catalog::{Does, Entry, Prints, Role, Weigh};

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
    /// The marks of the entry and of every form that fits.
    pub marks: Does,
    pub weigh: Weigh,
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

/// Marks that hold only for a form that certainly fits.
const CLAIMS: Does =
    Does::DRY_RUN.union(Does::LISTS_ALL).union(Does::CREATES).union(Does::KEEPS_HEAD);

impl<'a> Meaning<'a> {
    /// That of an entry when none of its forms applies.
    #[inline(always)]
    fn plain(entry: Entry<'a>) -> Self {
        let record = entry.record;
        Self {
            does: record.does,
            marks: record.marks,
            weigh: record.weigh,
            why: entry.text(record.why),
            operands: SmallVec::from_buf_and_len([record.operands; 2], 1),
            prints: Prints::from_byte(record.prints),
            stdin: entry.stdin(),
        }
    }
}

#[inline(always)]
pub(super) fn meaning<'a>(call: &Call<'a>) -> Meaning<'a> {
    let forms = call.entry.forms();
    if forms.is_empty() {
        return Meaning::plain(call.entry);
    }
    let marks = if call.may_hide_options { u64::MAX } else { call.option_marks.into() };
    let fitting = forms.iter().filter(|form| form.needs == 0 || form.needs & marks != 0);
    if fitting.clone().next().is_none() {
        Meaning::plain(call.entry)
    } else {
        choose(call, fitting)
    }
}

#[inline(never)]
fn choose<'a>(call: &Call<'a>, forms: impl Iterator<Item = &'a FormRecord>) -> Meaning<'a> {
    let (entry, record) = (call.entry, call.entry.record);
    let (mut does, mut operands, mut prints, mut stdin) = (None, None, None, None);
    let mut possible = Does::empty();
    let mut excuses = EXCUSES;
    let (mut marks, mut weigh) = (record.marks, record.weigh);
    let mut all_operands = SmallVec::new();
    for form in forms {
        let sets_does = form.sets_does != 0 && does.is_none();
        let sets_operands = form.sets_operands != 0 && operands.is_none();
        let sets_prints = form.sets_prints != 0 && prints.is_none();
        if !(sets_does || sets_operands || sets_prints || form.sets_stdin != 0)
            && marks.contains(form.marks)
            && weigh.contains(form.weigh)
        {
            continue;
        }
        match fit_all(call, entry.conditions(form)) {
            Fit::No => {}
            Fit::Yes => {
                marks |= form.marks;
                weigh |= form.weigh;
                stdin = stdin.or((form.sets_stdin != 0).then_some(form.stdin));
                does = does.or(sets_does.then_some((form.does, form.why)));
                operands = operands.or(sets_operands.then_some(form.operands));
                prints = prints.or(sets_prints.then_some(Prints::from_byte(form.prints)));
            }
            Fit::Maybe => {
                marks |= form.marks - CLAIMS;
                weigh |= form.weigh - Weigh::KEEPS - Weigh::LEASE;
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
    Meaning { does, marks, weigh, why: entry.text(why), operands: all_operands, prints, stdin }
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
            .map(|value| matches(value, call.entry, condition).min(present(value)))
            .max()
            .unwrap_or(Fit::No),
        ConditionRecord::ALL => {
            operands.map(|value| matches(value, call.entry, condition)).min().unwrap_or(Fit::No)
        }
        ConditionRecord::ONLY => {
            let is_named = |given: &Given| call.entry.names_option(condition, given.option);
            let are_named = call.options.iter().all(is_named);
            Fit::of(are_named && !call.may_hide_options, are_named)
        }
        ConditionRecord::EVERYTHING => {
            Fit::of(operands.clone().any(|value| value.has(Marks::EVERYTHING)), false)
        }
        ConditionRecord::SECOND => match &call.operands[..] {
            [first, ..] if first.value.has(Marks::UNCOUNTED) => Fit::Maybe,
            [_, second, ..] if second.value.has(Marks::VANISHES) => Fit::Maybe,
            [_, second, ..] => matches(&second.value, call.entry, condition),
            _ => Fit::No,
        },
        _ => call.operands.first().map_or(Fit::No, |first| match present(&first.value) {
            Fit::Yes => matches(&first.value, call.entry, condition),
            _ => Fit::Maybe,
        }),
    }
}

#[inline]
fn has_option(call: &Call, condition: &ConditionRecord) -> Fit {
    let mut uses =
        call.options.iter().filter(|given| call.entry.names_option(condition, given.option));
    let found = if condition.patterns.length == 0 {
        uses.next().map(|_| Fit::Yes)
    } else {
        let absent = Value::literal("", Default::default());
        let fits = uses.map(|given| {
            matches(&given.value.map_or(absent, |(_, value)| value), call.entry, condition)
        });
        if condition.some_use != 0 { fits.max() } else { fits.min() }
    };
    // For other entries, a word that may be an option is a finding already.
    let may_be_hidden = call.may_hide_options && call.entry.is_inert();
    found.unwrap_or(Fit::of(false, may_be_hidden))
}

fn matches(value: &Value, entry: Entry, condition: &ConditionRecord) -> Fit {
    let known = value.prefix();
    let mut patterns = entry.patterns(condition).iter();
    if value.has(Marks::SPLITS) {
        return Fit::Maybe;
    }
    if known.len() == value.text.len() {
        let first = patterns.find(|pattern| matches_text(known, entry, pattern));
        return Fit::of(first.is_some_and(|pattern| pattern.excludes == 0), false);
    }
    patterns.rfold(Fit::No, |later, pattern| match matches_start(value, entry, pattern) {
        fit if pattern.excludes == 0 => later.max(fit),
        fit => later.min(fit.not()),
    })
}

/// Whether a word of which only the start is known fits.
fn matches_start(value: &Value, entry: Entry, pattern: &PatternRecord) -> Fit {
    let (known, start) = (value.prefix(), entry.text(pattern.start));
    if pattern.has_wildcard == 0 {
        return Fit::of(false, value.may_be(start));
    }
    let is_open_ended = pattern.end.length == 0 && pattern.rest.length == 0;
    Fit::of(
        is_open_ended && matches_text(known, entry, pattern),
        known.starts_with(start) || start.starts_with(known),
    )
}

#[inline]
fn matches_text(text: &str, entry: Entry, pattern: &PatternRecord) -> bool {
    let (start, end) = (pattern.start.length as usize, pattern.end.length as usize);
    if pattern.has_wildcard == 0 {
        return text.len() == start && text.as_bytes() == entry.bytes(pattern.start);
    }
    // The pieces are a few bytes long, and mostly differ in the first.
    let is_same = |bytes: &[u8], piece| bytes.iter().eq(entry.bytes(piece));
    let bytes = text.as_bytes();
    bytes.len() >= start + end
        && is_same(&bytes[..start], pattern.start)
        && is_same(&bytes[bytes.len() - end..], pattern.end)
        && (pattern.piece.length == 0
            || text[start..text.len() - end].contains(entry.text(pattern.piece)))
        && (pattern.rest.length == 0
            || WildMatch::new(entry.text(pattern.rest)).matches(&text[start..]))
}
