//! Text that is harmless in bash, but that zsh reads in a way that could hide an effect.
//!
//! Zsh's own syntax, such as glob qualifiers and `${(e)x}`, needs no check: bash rejects it.

use super::ast::{Part, Redirect, RedirectKind, Sequence, Word};
use super::bytes::is_name_byte;
use super::lexer::Token;
use super::parser::Parser;
use super::reserved::is_reserved;
use super::simple::assignment_prefix;

/// Whether zsh gives other words than bash for `{text}`, which holds `..`.
pub(super) fn range_differs(text: &str, in_bash: Option<&Sequence>) -> bool {
    let has_step = text.matches("..").count() > 1;
    match in_bash {
        Some(sequence) if sequence.letters => has_step,
        Some(sequence) => {
            let step = text.rsplit("..").next().filter(|_| has_step).unwrap_or("1");
            // Zsh pads `{08..100}` to the end that has the zero, bash to the longer one.
            let sets_width = |end: &str| end.len() == sequence.width;
            let first_padded = text.split("..").find(|end| end.len() > 1 && end.starts_with('0'));
            text.contains('+')
                || step.starts_with(['-', '0'])
                || (sequence.width > 0
                    && (text.contains('-') || !first_padded.is_some_and(sets_width)))
        }
        // Zsh takes any two characters as a range, and strips the braces from a broken number range.
        None => {
            text.chars().count() == 4 || text.bytes().all(|byte| b"0123456789-.".contains(&byte))
        }
    }
}

/// Whether the parts may start with `=command`, which zsh turns into a path, or with a `~` that
/// only zsh expands because empty quotes stand before it.
fn expands_at_start(parts: &[Part]) -> bool {
    let empty = parts.iter().take_while(|part| matches!(part, Part::Quoted(""))).count();
    match &parts[empty..] {
        [Part::Literal("="), rest @ ..] => !rest.is_empty(),
        // No command's name starts with `=`, so zsh merely fails on `===`.
        [Part::Literal(text), ..] if text.starts_with('=') => !text.starts_with("=="),
        [Part::Literal(text), ..] => empty > 0 && text.starts_with('~'),
        [Part::Brace(choices), rest @ ..] => {
            choices
                .iter()
                .any(|choice| matches!(choice, [Part::Literal("=")]) || expands_at_start(choice))
                || matches!(rest, [Part::Literal(text), ..] if text.starts_with('='))
        }
        _ => false,
    }
}

/// Whether the word ends with a `}` that it did not open, which closes a group in zsh.
fn closes_group(parts: &[Part]) -> bool {
    let count = |brace| -> usize {
        let in_part = |part: &Part| {
            if let Part::Literal(text) = part { text.matches(brace).count() } else { 0 }
        };
        parts.iter().map(in_part).sum()
    };
    matches!(parts, [.., Part::Literal(text)] if text.ends_with('}')) && count('}') > count('{')
}

/// Whether braces can leave nothing of the word. Bash then drops it; zsh passes an empty argument.
pub(super) fn braces_may_vanish(parts: &[Part]) -> bool {
    parts.iter().all(|part| matches!(part, Part::Brace(choices) if choices.iter().any(|choice| braces_may_vanish(choice))))
}

/// Whether the text after `$name:` edits the value, as `t` does by keeping its last component.
fn starts_modifier(text: &[u8]) -> bool {
    // These letters repeat a modifier, or apply it to each word.
    let prefixes = text.iter().take_while(|byte| b"gwf".contains(byte)).count();
    text.get(prefixes).is_some_and(|letter| {
        b"aAcehlPqQrstu&FW".contains(letter) || text[prefixes..].starts_with(b"\\\n")
    })
}

impl Parser<'_> {
    /// Checks the word from `start` to `position`.
    pub(super) fn check_zsh_word(&mut self, start: usize, parts: &[Part]) {
        // After such a brace, zsh also takes a line continuation for the end of the command.
        let brace_matters = self.in_group || self.byte(self.position) == b'\\';
        if expands_at_start(parts) || (brace_matters && closes_group(parts)) {
            self.note_zsh_hazard(start, self.position);
        }
    }

    /// Checks a command's name, which zsh may take for a prefix to the real one: the modifier `-`,
    /// a `{` with no blank after it, an assignment such as `1=a`, or a word that is reserved there
    /// even after a redirection or, like `time`, after a pipe.
    pub(super) fn check_zsh_command_name(&mut self, name: &Word, next: Option<&Word>) {
        let mut spelled = name.parts.iter().filter(|part| !matches!(part, Part::Quoted("")));
        let is_dash = matches!(spelled.next(), Some(Part::Literal("-") | Part::Quoted("-")))
            && spelled.next().is_none();
        let is_syntax = |word: &Word| matches!(word.parts, [Part::Literal(text), ..] if is_reserved(text) || assignment_prefix(text.as_bytes()).is_some());
        let hazard = match name.parts {
            [Part::Literal("time")] => next.is_some_and(is_syntax),
            [Part::Brace(_) | Part::Sequence(_), ..] => true,
            [Part::Literal(text), ..] if text.starts_with('{') || text.contains('=') => true,
            [Part::Literal(text)] if is_reserved(text) => true,
            _ => is_dash,
        };
        if hazard {
            self.zsh_hazard.get_or_insert(name.span);
        }
    }

    /// Checks what follows `$name`, whose name may be empty.
    pub(super) fn check_zsh_parameter(&mut self, start: usize, name_start: usize, end: usize) {
        let name = &self.text.as_bytes()[name_start..end];
        let rest = self.rest(self.skip_continuations(end));
        let hazard = match (name, rest) {
            // Names may hold letters of any alphabet.
            (_, [128..=255, ..]) => {
                self.text[self.text.len() - rest.len()..].starts_with(char::is_alphanumeric)
            }
            // `$~x` globs, `$=x` splits, `$^x` distributes and `$+x` tests.
            ([], [b'~' | b'=' | b'^', ..]) => true,
            ([], [b'+', next, ..]) | (b"#", [next, ..]) if is_name_byte(*next) => true,
            ([], _) => false,
            // A subscript is arithmetic, and can select any part of the value.
            (_, [b'[', ..]) => true,
            (_, [b':', after @ ..]) => starts_modifier(after),
            _ => false,
        };
        if hazard {
            self.note_zsh_hazard(start, end + 1);
        }
    }

    /// Checks the redirection operator that is the current token.
    pub(super) fn check_zsh_redirect(&mut self, operator: &str) {
        let (start, after) = (self.token_start, self.skip_continuations(self.position));
        let rest = self.rest(after);
        let hazard = match operator {
            // `<1-9>` is a pattern for numbers.
            "<" => {
                let range = rest.iter().take_while(|byte| byte.is_ascii_digit() || **byte == b'-');
                range.clone().any(|&byte| byte == b'-') && self.byte(after + range.count()) == b'>'
            }
            // In `2&>file` the digit is a descriptor.
            "&>" | "&>>" if start > 0 && self.byte(start - 1).is_ascii_digit() => {
                start == 1 || self.byte(start - 2).is_ascii_whitespace()
            }
            // `>!` overwrites the next word.
            _ => operator.contains('>') && rest.first() == Some(&b'!'),
        };
        if hazard {
            self.note_zsh_hazard(start, after + 1);
        }
    }

    /// Zsh runs a pager or `cat` for redirections with no command, except in `$(<file)`.
    pub(super) fn check_zsh_null_command(&mut self, start: usize, redirects: &[Redirect]) {
        let reads_file = matches!(redirects, [Redirect { kind: RedirectKind::Read, .. }])
            && self.token == Token::Close
            && self.text[..start].trim_ascii_end().ends_with("$(");
        // Emptying a file is a write in any shell.
        let empties_file = redirects.iter().any(|redirect| {
            matches!(redirect.kind, RedirectKind::Write | RedirectKind::Append)
                && matches!(redirect.target.parts, [Part::Literal(path)] if !path.contains("dev"))
        });
        if !empties_file && !reads_file {
            self.note_zsh_hazard(start, self.previous_end);
        }
    }
}
