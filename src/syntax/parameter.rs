//! `$name` and `${…}`.

use super::ast::{Operator, Parameter, Part, Word};
use super::bytes::{is_name_byte, name_length};
use super::parser::{Parsed, Parser};
use super::quoting::Context;
use super::word::Mode;

fn is_special_name(byte: u8) -> bool {
    matches!(byte, b'@' | b'*' | b'#' | b'?' | b'-' | b'$' | b'!')
}

/// The length of the parameter's name that the inside of `${…}` starts with.
fn braced_name_length(bytes: &[u8]) -> usize {
    match bytes.first() {
        Some(b'0'..=b'9') => bytes.iter().take_while(|byte| byte.is_ascii_digit()).count(),
        Some(&byte) if is_special_name(byte) => 1,
        _ => name_length(bytes),
    }
}

/// The operator that the bytes start with, and its length.
fn operator(bytes: &[u8]) -> Option<(Operator, usize)> {
    let colon = usize::from(bytes.first() == Some(&b':'));
    Some(match &bytes[colon..] {
        [b'-', ..] => (Operator::Default, colon + 1),
        [b'=', ..] => (Operator::Assign, colon + 1),
        [b'?', ..] => (Operator::Require, colon + 1),
        [b'+', ..] => (Operator::Alternative, colon + 1),
        [b'}', ..] if colon == 1 => return None,
        _ if colon == 1 => (Operator::Slice, 1),
        [b'}', ..] => (Operator::None, 0),
        [b'#', b'#', ..] => (Operator::TrimStart, 2),
        [b'#', ..] => (Operator::TrimStart, 1),
        [b'%', b'%', ..] => (Operator::TrimEnd, 2),
        [b'%', ..] => (Operator::TrimEnd, 1),
        [b'/', b'/' | b'#' | b'%', ..] => (Operator::Replace, 2),
        [b'/', ..] => (Operator::Replace, 1),
        [b'^', b'^', ..] | [b',', b',', ..] => (Operator::ChangeCase, 2),
        [b'^' | b',', ..] => (Operator::ChangeCase, 1),
        [b'@', letter, b'}', ..] if b"UuLQEPAKak".contains(letter) => {
            (Operator::Transform(*letter), 2)
        }
        _ => return None,
    })
}

fn takes_pattern(operator: Operator) -> bool {
    use Operator::{ChangeCase, Replace, TrimEnd, TrimStart};
    matches!(operator, TrimStart | TrimEnd | Replace | ChangeCase)
}

impl<'a> Parser<'a> {
    /// Reads the name at `position`. Without one, the `$` at `start` stands for itself.
    pub(super) fn bare_parameter(&mut self, start: usize, context: Context) {
        let (at, quoted) = (self.position, context != Context::Unquoted);
        let first = self.byte(at);
        let single = first.is_ascii_digit() || is_special_name(first);
        let end = at + if single { 1 } else { name_length(self.rest(at)) };
        self.position = end;
        self.check_zsh_parameter(start, at, end);
        if !single && matches!(self.byte(end), b'\\' | b'"') {
            self.check_name_end(start, context);
        }
        // Bash's reader and its expander disagree on whether the second `$` starts something.
        if first == b'$'
            && matches!(self.byte(self.skip_continuations(end)), b'(' | b'{' | b'[' | b'\'')
        {
            self.doubt(start, end + 1, "`$$` is followed by a bracket or a quote");
        }
        if end == at {
            return self.parts.push(if quoted { Part::Quoted("$") } else { Part::Literal("$") });
        }
        let parameter = Parameter {
            span: self.span(start, end),
            quoted,
            name: &self.text[at..end],
            subscript: None,
            indirect: false,
            operator: Operator::None,
            argument: Word { span: self.span(end, end), parts: &[] },
        };
        self.parts.push(Part::Parameter(self.arena.alloc(parameter)));
    }

    /// Declines a `$` or `$name` that would go on once a continuation or a quote is removed.
    fn check_name_end(&mut self, start: usize, context: Context) {
        let mut next = self.skip_continuations(self.position);
        let rescanned = context == Context::Rescanned;
        while rescanned && matches!(self.byte(next), b'"' | b'\\' | b'\n') {
            next += 1;
        }
        if is_name_byte(self.byte(next)) || (rescanned && self.position == start + 1) {
            self.doubt(start, next + 1, "a variable's name may go on after a break");
        }
    }

    /// Reads the `{…}` at `position`, whose `$` is at `start`.
    pub(super) fn braced_parameter(&mut self, start: usize, quoted: bool) -> Parsed<()> {
        self.position += 1;
        let prefix = self.byte(self.position);
        if matches!(prefix, b' ' | b'\t' | b'\n' | b'|') {
            return self.brace_substitution(start, quoted);
        }
        let prefixed = matches!(prefix, b'#' | b'!') && self.byte(self.position + 1) != b'}';
        let indirect = prefixed && prefix == b'!';
        let name_start = self.position + usize::from(prefixed);
        self.position = name_start + braced_name_length(self.rest(name_start));
        let name = &self.text[name_start..self.position];
        let is_variable = name_length(name.as_bytes()) > 0;
        let subscript = if is_variable { self.parameter_subscript()? } else { None };
        let found = match self.rest(self.position) {
            _ if name.is_empty() => None,
            [b'}', ..] if prefixed && !indirect => Some((Operator::Length, 0)),
            _ if prefixed && !(indirect && is_variable) => None,
            [b'*' | b'@', b'}', ..] if indirect => Some((Operator::None, 1)),
            rest => operator(rest),
        };
        if found.is_none() && self.position < self.text.len() {
            self.doubt(start, self.position + 1, "a `${…}` is not a form that bash expands");
        }
        let (operator, length) = found.unwrap_or((Operator::Default, 0));
        self.position += length;
        let argument = self.parameter_argument(start, operator, quoted)?;
        self.position += 1;
        let extended = matches!(
            operator,
            Operator::Replace | Operator::ChangeCase | Operator::Slice | Operator::Transform(_)
        );
        if extended || indirect || subscript.is_some() {
            self.note_bashism(start, self.position);
        }
        let span = self.span(start, self.position);
        let parameter = Parameter { span, quoted, name, subscript, indirect, operator, argument };
        self.parts.push(Part::Parameter(self.arena.alloc(parameter)));
        Ok(())
    }

    fn parameter_subscript(&mut self) -> Parsed<Option<Word<'a>>> {
        let open = self.position;
        if self.byte(open) != b'[' {
            return Ok(None);
        }
        let close = self.subscript_end(open).inspect_err(|_| self.soften())?;
        let subscript = self.expression(open + 1, close)?;
        self.position = close + 1;
        Ok(Some(subscript))
    }

    /// Reads up to the closing brace.
    fn parameter_argument(
        &mut self,
        open: usize,
        operator: Operator,
        quoted: bool,
    ) -> Parsed<Word<'a>> {
        let (start, mark) = (self.position, self.parts.len());
        let rescanned = quoted || operator == Operator::Slice;
        let context = if rescanned { Context::Rescanned } else { Context::Unquoted };
        // A pattern keeps its meaning inside double quotes; a default value is quoted by them.
        let is_text = rescanned && !takes_pattern(operator);
        let plain =
            if is_text && operator != Operator::Slice { Part::Quoted } else { Part::Literal };
        let mut open_braces = 0;
        loop {
            let run = self.position;
            let length = self.rest(run).iter().position(|byte| b"}{$`\"'\\*?[<>".contains(byte));
            let Some(length) = length else {
                return Err(self.invalid(open, self.text.len(), "a `${` is never closed"));
            };
            let at = run + length;
            if length > 0 {
                self.parts.push(plain(&self.text[run..at]));
            }
            self.position = at;
            match self.byte(at) {
                b'}' => break,
                b'$' if rescanned && self.byte(at + 1) == b'\'' => self.rescanned_ansi_c()?,
                b'$' | b'`' => self.expansion(context)?,
                b'"' if rescanned => self.double_quoted(Context::Rescanned)?,
                b'"' => self.double_quoted(Context::DoubleQuoted)?,
                b'\'' if rescanned => self.weak_single_quoted(is_text)?,
                b'\'' => self.single_quoted()?,
                b'\\' if is_text => self.weak_escape(),
                b'\\' => self.escape(),
                b'<' | b'>' if self.byte(self.skip_continuations(at + 1)) == b'(' => {
                    self.doubt(at, at + 2, "a `${…}` holds a process substitution");
                    self.position = self.skip_continuations(at + 1) - 1;
                    self.process_substitution()?;
                }
                b'*' | b'?' | b'[' if !is_text => self.push_byte(Part::Glob),
                byte => {
                    open_braces += usize::from(byte == b'{');
                    self.push_byte(plain);
                }
            }
        }
        // Zsh pairs up braces here, where bash stops at the first `}`.
        if (1..=open_braces).any(|offset| self.byte(self.position + offset) != b'}') {
            self.note_zsh_hazard(open, self.position + 1);
        }
        if !rescanned && self.byte(start) == b'~' {
            self.expand_tildes(Mode::Operand, start, mark);
        }
        Ok(self.word_from(start, mark))
    }

    /// Bash decodes `$'…'` in a quoted `${…}`, and may then expand the result.
    fn rescanned_ansi_c(&mut self) -> Parsed<()> {
        let start = self.position;
        self.position += 1;
        let part = self.ansi_c_quoted(start)?;
        let special = ['$', '`', '"', '\'', '\\', '}', '(', '<', '>'];
        let inert = matches!(part, Part::Quoted(text) if !text.contains(special));
        if !inert || self.text[start + 1..self.position].contains(['$', '`']) {
            self.doubt(start, self.position, "`$'…'` inside an expansion may not quote");
        }
        self.parts.push(part);
        Ok(())
    }
}
