//! The one option matcher: sorts a command's words into subcommands, options and operands.

use bumpalo::Bump;
use bumpalo::collections::Vec;

use crate::analysis::records::{HOLE, Usage, WordMarks as Marks, WordRecord};
use crate::analysis::value::Value;
use crate::catalog::layout::{NUMBER_OPTION, OptionRecord};
use crate::catalog::{Catalog, Does, Entry, Parser, Role, Style};

/// A command's words, sorted.
pub(super) struct Call<'a> {
    pub words: &'a [Value<'a>],
    /// The last subcommand that was recognised.
    pub entry: Entry<'a>,
    /// What the entries on the way to it pass on.
    pub inherited: Does,
    pub options: Vec<'a, Given<'a>>,
    pub operands: Vec<'a, Operand<'a>>,
    pub problems: Vec<'a, (Problem, Value<'a>)>,
    /// It only asks for a version or help.
    pub is_info: bool,
    /// Some word that is not known may be an option.
    pub may_hide_options: bool,
}

/// One use of an option. An option with several values is given once for each.
#[derive(Clone, Copy)]
pub(super) struct Given<'a> {
    pub option: &'a OptionRecord,
    /// The word that holds it, without a long option's value.
    pub written: Value<'a>,
    pub value: Option<(Role, Value<'a>)>,
    /// The words of a value that is a command.
    pub command: &'a [Value<'a>],
}

#[derive(Clone, Copy)]
pub(super) struct Operand<'a> {
    pub value: Value<'a>,
    /// Its place among the words.
    pub index: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Problem {
    UnlistedOption,
    UnlistedSubcommand,
    MayBeOption,
    MayBeSubcommand,
}

impl<'a> Call<'a> {
    pub fn new(words: &'a [Value<'a>], entry: Entry<'a>, arena: &'a Bump) -> Self {
        Self {
            words,
            entry,
            inherited: passed_on(entry),
            options: Vec::with_capacity_in(words.len().min(16), arena),
            operands: Vec::with_capacity_in(words.len(), arena),
            problems: Vec::new_in(arena),
            is_info: false,
            may_hide_options: false,
        }
    }

    /// The last use of the option with this spelling.
    pub fn given(&self, spelling: &str) -> Option<&Given<'a>> {
        let option = self.entry.option(spelling.as_bytes())?;
        self.options.iter().rfind(|given| std::ptr::eq(given.option, option))
    }

    pub fn follows_operand(&self, given: &Given) -> bool {
        self.operands.first().is_some_and(|first| first.value.span.end <= given.written.span.start)
    }

    pub fn doubt(&mut self, word: Value<'a>) {
        self.may_hide_options = true;
        // Hidden options that come before jq's filter decide which word is the filter.
        let may_move_filter =
            self.operands.is_empty() && self.entry.record.operands.iter().next() == Some(Role::Jq);
        if !self.entry.is_inert() || may_move_filter {
            self.problems.push((Problem::MayBeOption, word));
        }
    }
}

fn passed_on(entry: Entry) -> Does {
    entry.record.always | (entry.record.does & Does::REPOSITORY)
}

pub(super) struct Matcher<'a, 'm> {
    pub call: &'m mut Call<'a>,
    /// Told what each word turned out to be. Empty if the words are not the ones recorded.
    records: &'m mut [WordRecord],
    next: usize,
    has_ended_options: bool,
}

impl<'a, 'm> Matcher<'a, 'm> {
    pub fn new(call: &'m mut Call<'a>, records: &'m mut [WordRecord]) -> Self {
        Self { call, records, next: 1, has_ended_options: false }
    }

    #[inline]
    pub fn next_word(&mut self, usage: Usage) -> Option<Value<'a>> {
        let word = *self.call.words.get(self.next)?;
        self.next += 1;
        self.relabel(usage);
        Some(word)
    }

    #[inline]
    pub fn relabel(&mut self, usage: Usage) {
        if let Some(record) = self.records.get_mut(self.next - 1) {
            record.usage = usage;
        }
    }

    pub fn rest(&self) -> &'a [Value<'a>] {
        &self.call.words[self.next..]
    }

    #[inline]
    pub fn run(mut self, catalog: &'a Catalog<'a>) {
        let mut level_start = self.next;
        while let Some(word) = self.next_word(Usage::Operand) {
            let entry = self.call.entry;
            let is_first = self.next == level_start + 1;
            if is_first
                && self.rest().is_empty()
                && word.known().is_some_and(|text| entry.is_info(text))
            {
                self.call.is_info = true;
                return self.relabel(if word.text.starts_with('-') {
                    Usage::Option
                } else {
                    Usage::Head
                });
            }
            let is_option = !self.has_ended_options && self.is_option(&word);
            if entry.has_subcommands()
                && self.call.operands.is_empty()
                && (!is_option || entry.record.has_dash_subcommand != 0)
                && (is_first || entry.record.subcommand_first == 0)
                && (!self.has_ended_options || entry.record.operands.count == 0)
                && self.subcommand(word, is_option, catalog)
            {
                level_start = self.next;
            } else if is_option {
                self.relabel(Usage::Option);
                self.option(word);
            } else {
                self.operand(word);
            }
        }
    }

    #[inline]
    fn is_option(&self, word: &Value) -> bool {
        let is_dashed = word.text.len() > 1 && word.text.starts_with('-');
        match self.call.entry.style() {
            Style::None => false,
            Style::Pairs => is_dashed || word.prefix().contains('='),
            _ => is_dashed,
        }
    }

    /// Returns whether the word is a subcommand, and enters it if so.
    #[inline]
    fn subcommand(&mut self, word: Value<'a>, is_option: bool, catalog: &'a Catalog<'a>) -> bool {
        let entry = self.call.entry;
        let Some(child) = word.known().and_then(|name| catalog.subcommand(entry, name)) else {
            let takes_operands = entry.record.operands.count != 0
                || entry.forms().iter().any(|form| form.sets_operands != 0);
            if word.has(Marks::HOLES | Marks::GLOB) {
                let is_path = word.has(Marks::ABSOLUTE) && word.has(Marks::FILLED);
                let may_name_one =
                    !is_path && entry.subcommand_names().any(|name| word.may_be(name));
                if may_name_one || word.has(Marks::VANISHES) || !(takes_operands || is_option) {
                    self.call.problems.push((Problem::MayBeSubcommand, word));
                }
            } else if !takes_operands && !is_option {
                self.relabel(Usage::Head);
                self.call.problems.push((Problem::UnlistedSubcommand, word));
            }
            return false;
        };
        if word.has(Marks::SPLITS) {
            self.call.problems.push((Problem::MayBeSubcommand, word));
        }
        self.relabel(Usage::Head);
        self.call.entry = child;
        self.call.inherited |= passed_on(child);
        self.has_ended_options = false;
        true
    }

    #[inline]
    pub fn push_operand(&mut self, value: Value<'a>) {
        self.call.operands.push(Operand { value, index: self.next - 1 });
    }

    #[inline]
    fn operand(&mut self, word: Value<'a>) {
        if !self.has_ended_options {
            let entry = self.call.entry;
            let roles = &entry.record.operands;
            let position = self.call.operands.len();
            let ends_options = matches!(entry.style(), Style::Posix | Style::WordsFirst)
                || (position < usize::from(roles.count) && roles.get(position).takes_rest());
            // A negative number can only be an option that sed does not have.
            let is_line_number = word.has(Marks::DIGITS)
                && word.has(Marks::FILLED)
                && !word.has(Marks::GLOB | Marks::SPLITS)
                && word
                    .text
                    .strip_prefix(HOLE)
                    .is_some_and(|rest| rest.starts_with([',', 'p', 'q']))
                && roles.count != 0
                && roles.get(0) == Role::Sed;
            let may_be_option = match entry.style() {
                _ if is_line_number => false,
                Style::None => false,
                Style::Pairs => word.has(Marks::HOLES | Marks::GLOB | Marks::SPLITS),
                _ => {
                    word.has(Marks::DASH | Marks::SPLITS)
                        || (ends_options && self.exposes_next(&word))
                }
            };
            if may_be_option {
                self.call.doubt(word);
            }
            self.has_ended_options = ends_options;
        }
        self.push_operand(word);
    }

    /// Whether the word may vanish and leave its place to something that looks like an option.
    fn exposes_next(&self, word: &Value) -> bool {
        word.has(Marks::VANISHES)
            && self
                .rest()
                .first()
                .is_some_and(|next| next.may_start_with_dash() || next.has(Marks::VANISHES))
    }

    #[inline]
    fn option(&mut self, word: Value<'a>) {
        let entry = self.call.entry;
        if word.has(Marks::SPLITS) || (word.has(Marks::REPEATS) && word.has(Marks::HOLES)) {
            self.call.doubt(word);
        }
        if word.is("--") {
            self.has_ended_options = true;
            if let Some(option) = entry.option(b"--") {
                self.flag(option, word);
            }
        } else if word.text.starts_with("--")
            || !word.text.starts_with('-')
            || matches!(entry.style(), Style::Words | Style::WordsFirst)
        {
            self.named_option(word);
        } else {
            self.cluster(word);
        }
    }

    /// `--name`, `--name=value`, or in the `words` styles the same with one dash.
    fn named_option(&mut self, word: Value<'a>) {
        let entry = self.call.entry;
        let prefix = word.prefix();
        let equals = prefix.bytes().position(|byte| byte == b'=');
        let name = &prefix[..equals.unwrap_or(prefix.len())];
        let is_whole = equals.is_some() || prefix.len() == word.text.len();
        let is_words = matches!(entry.style(), Style::Words | Style::WordsFirst);
        let with_one_dash =
            || entry.option(name.strip_prefix('-').filter(|_| is_words)?.as_bytes());
        let written = Value::literal(name, word.span);
        let attached = equals.map(|equals| word.tail(equals + 1));
        if let Some(option) =
            entry.option(name.as_bytes()).or_else(with_one_dash).filter(|_| is_whole)
        {
            // Go's flags take `=true` and `=false`, but forms would mistake the latter for a use.
            let is_stray = attached.is_some_and(|value| !(is_words && value.is("true")));
            if option.values.count == 0 && is_stray {
                self.call.problems.push((Problem::UnlistedOption, word));
            }
            return self.take_values(option, written, attached);
        }
        if is_words && (self.number_option(word) || self.prefix_option(word)) {
            return;
        }
        if !is_whole {
            return self.call.doubt(word);
        }
        self.call.problems.push((Problem::UnlistedOption, written));
        let mut completions =
            entry.options().filter(|(spelling, _)| name.len() > 2 && spelling.starts_with(name));
        if let Some((_, option)) = completions.next().filter(|_| !is_words)
            && completions.all(|(_, other)| std::ptr::eq(option, other))
        {
            self.take_values(option, written, attached);
        }
    }

    /// `-Dname` where `-D[<text>]` is listed.
    fn prefix_option(&mut self, word: Value<'a>) -> bool {
        let options = self.call.entry.options();
        let fitting = options.filter(|(spelling, option)| {
            option.optional != 0
                && !spelling.starts_with("--")
                && word.prefix().starts_with(spelling)
        });
        let Some((spelling, option)) = fitting.max_by_key(|(spelling, _)| spelling.len()) else {
            return false;
        };
        self.take_values(
            option,
            Value::literal(spelling, word.span),
            Some(word.tail(spelling.len())),
        );
        true
    }

    /// `-20`.
    #[inline]
    fn number_option(&mut self, word: Value<'a>) -> bool {
        let option = word.is_numeric().then(|| self.call.entry.option(NUMBER_OPTION.as_bytes()));
        option.flatten().map(|option| self.flag(option, word)).is_some()
    }

    /// `-abc`, `-abovalue`.
    #[inline]
    fn cluster(&mut self, word: Value<'a>) {
        let entry = self.call.entry;
        let prefix = word.prefix();
        let is_listed_digit = word.text.len() == 2 && entry.option(word.text.as_bytes()).is_some();
        if !word.text.as_bytes()[1].is_ascii_alphabetic()
            && !is_listed_digit
            && self.number_option(word)
        {
            return;
        }
        for (offset, letter) in prefix.bytes().enumerate().skip(1) {
            let Some(option) = entry.option(&[b'-', letter]) else {
                // Some programs have a few single-dash words among their letters.
                match entry.option(word.text.as_bytes()).filter(|_| offset == 1) {
                    Some(option) => return self.take_values(option, word, None),
                    None => self.call.problems.push((Problem::UnlistedOption, word)),
                }
                if letter.is_ascii_alphabetic() && offset < 8 {
                    continue;
                }
                return;
            };
            if option.values.count == 0 {
                self.flag(option, word);
                continue;
            }
            let attached = (offset + 1 < word.text.len()).then(|| word.tail(offset + 1));
            if option.optional == 0 && attached.is_some_and(|value| value.may_be_empty()) {
                // With nothing attached, it would take the next word.
                self.shift(word.with(Marks::VANISHES));
            }
            let written = Value::literal(&prefix[..=offset], word.span);
            return self.take_values(option, written, attached);
        }
        if prefix.len() < word.text.len() {
            self.call.doubt(word);
        }
    }

    #[inline]
    pub fn flag(&mut self, option: &'a OptionRecord, written: Value<'a>) {
        self.call.options.push(Given { option, written, value: None, command: &[] });
    }

    #[inline]
    fn take_values(
        &mut self,
        option: &'a OptionRecord,
        written: Value<'a>,
        mut attached: Option<Value<'a>>,
    ) {
        let count = self.call.options.len();
        for role in option.values.iter() {
            if role.takes_rest() {
                return self.take_command(option, written, attached);
            }
            let value = match attached.take() {
                None if option.optional == 0 => self.separate_value(role),
                attached => attached,
            };
            let Some(value) = value else { break };
            let value = Some((role, value.at(written.span.to(value.span))));
            self.call.options.push(Given { option, written, value, command: &[] });
        }
        if self.call.options.len() == count {
            self.flag(option, written);
        }
        // The words after `env -S text` follow those in the text.
        if self.call.entry.parser() == Parser::Env && self.call.given("-S").is_some() {
            self.has_ended_options = true;
        }
    }

    #[inline]
    fn separate_value(&mut self, role: Role) -> Option<Value<'a>> {
        let value = self.next_word(Usage::Value)?;
        if value.has(Marks::UNCOUNTED) {
            self.shift(value);
        }
        // Git reads some options in an earlier pass, which can take away the word before this one.
        if value.may_start_with_dash()
            && role.is_passive()
            && self.call.inherited.contains(Does::REPOSITORY)
        {
            self.expose(value);
        }
        Some(value)
    }

    #[cold]
    fn expose(&mut self, value: Value<'a>) {
        let name = value.text.split('=').next().unwrap_or_default();
        let follows_dashed_value = self
            .call
            .options
            .last()
            .and_then(|given| given.value)
            .is_some_and(|(_, earlier)| earlier.may_start_with_dash());
        let is_active = |option: &OptionRecord| {
            option.does.intersects(Does::EFFECTS) || !option.values.iter().all(Role::is_passive)
        };
        if follows_dashed_value || self.call.entry.option(name.as_bytes()).is_some_and(is_active) {
            self.call.doubt(value);
        }
    }

    /// An option's value may be more or fewer words than one, which moves all that follows.
    #[cold]
    fn shift(&mut self, value: Value<'a>) {
        let entry = self.call.entry;
        let roles = entry.record.operands;
        let is_positional = entry.has_subcommands()
            || !matches!(entry.style(), Style::Gnu | Style::Words)
            || !roles.iter().all(Role::is_passive);
        let adds_options =
            value.has(Marks::SPLITS) || (value.has(Marks::REPEATS) && value.may_start_with_dash());
        let moves_words = value.has(Marks::MANY) || !self.rest().is_empty();
        if adds_options || self.exposes_next(&value) || (is_positional && moves_words) {
            self.call.doubt(value);
        } else if value.has(Marks::MANY) {
            self.push_operand(value.with(Marks::VANISHES));
        }
    }

    /// A command that runs to a `;` or the end, as in `fd -x`.
    #[cold]
    fn take_command(
        &mut self,
        option: &'a OptionRecord,
        written: Value<'a>,
        attached: Option<Value<'a>>,
    ) {
        let rest = self.rest();
        let length = if attached.is_some() {
            0
        } else {
            rest.iter().take_while(|word| !word.is(";")).count()
        };
        let command = match attached {
            Some(value) => std::slice::from_ref(self.call.options.bump().alloc(value)),
            None => self.skip_command(length),
        };
        self.call.options.push(Given { option, written, value: None, command });
    }

    /// Passes over a command of `length` words and its terminator.
    pub fn skip_command(&mut self, length: usize) -> &'a [Value<'a>] {
        let command = &self.rest()[..length];
        self.next = (self.next + length + 1).min(self.call.words.len());
        // A word that turns out to be the terminator hands the rest back to the outer program.
        let early_end = command.iter().position(|word| {
            word.may_be(";")
                || (word.may_be("+") && !word.is("+"))
                || (word.may_be("{}") && !word.is("{}") && command.iter().any(|word| word.is("+")))
        });
        if let Some(end) = early_end
            && (command[end].has(Marks::SPLITS)
                || command[end + 1..].iter().any(Value::may_start_with_dash))
        {
            self.call.doubt(command[end]);
        }
        command
    }
}
