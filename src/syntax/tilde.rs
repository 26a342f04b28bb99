//! Tilde expansion: at the start of a word, and after `=` and `:` in an assignment.

use bumpalo::collections::Vec;

use super::ast::Part;
use super::parser::{Parser, Take};
use super::simple::assignment_prefix;
use super::word::Mode;

fn starts_with(part: Option<&Part>, character: char) -> bool {
    matches!(part, Some(Part::Literal(text)) if text.starts_with(character))
}

impl<'a> Parser<'a> {
    /// Rewrites the parts above `mark`.
    pub(super) fn expand_tildes(&mut self, mode: Mode, start: usize, mark: usize) {
        let value_start = match (mode, self.parts.get(mark)) {
            (Mode::Value, _) => Some(0),
            // An argument that looks like an assignment is treated as one.
            (_, Some(Part::Literal(text))) => assignment_prefix(text.as_bytes()),
            _ => None,
        };
        let parts = self.parts.take(mark, self.arena);
        if value_start.is_some_and(|at| at > 0) {
            self.note_bashism(start, self.position);
            if mode != Mode::Argument
                || parts.iter().any(|part| matches!(part, Part::Brace(_) | Part::Sequence(_)))
            {
                self.doubt(start, self.position, "a `~` may or may not be expanded here");
            }
        }
        self.push_with_tildes(start, parts, value_start, true);
    }

    /// `ends_prefix` says that the end of `parts` is followed by a slash or by nothing.
    fn push_with_tildes(
        &mut self,
        start: usize,
        parts: &[Part<'a>],
        value_start: Option<usize>,
        ends_prefix: bool,
    ) {
        // Whether only braces, which may yield nothing, have come so far.
        let mut leading = true;
        for (index, &part) in parts.iter().enumerate() {
            let next = parts.get(index + 1);
            match part {
                Part::Literal(text) if index == 0 || value_start.is_some() => {
                    let first = (index == 0).then(|| value_start.unwrap_or(0));
                    self.push_literal_tildes(
                        start,
                        text,
                        first,
                        value_start.is_some(),
                        next,
                        ends_prefix,
                    );
                }
                Part::Brace(choices) if leading => {
                    let ends_prefix =
                        index == 0 && next.map_or(ends_prefix, |_| starts_with(next, '/'));
                    let mut rewritten = Vec::with_capacity_in(choices.len(), self.arena);
                    for choice in choices {
                        if index > 0 && starts_with(choice.first(), '~') {
                            self.doubt(
                                start,
                                self.position,
                                "braces decide whether a `~` is expanded",
                            );
                        }
                        let mark = self.parts.len();
                        self.push_with_tildes(start, choice, None, ends_prefix);
                        rewritten.push(self.parts.take(mark, self.arena));
                    }
                    self.parts.push(Part::Brace(rewritten.into_bump_slice()));
                }
                _ => {
                    if leading && starts_with(Some(&part), '~') {
                        self.doubt(start, self.position, "braces decide whether a `~` is expanded");
                    }
                    self.parts.push(part);
                }
            }
            leading &= matches!(part, Part::Brace(_));
        }
    }

    /// Splits literal text at the tildes that expand: at `first`, and after colons in a value.
    fn push_literal_tildes(
        &mut self,
        start: usize,
        text: &'a str,
        first: Option<usize>,
        in_value: bool,
        next: Option<&Part>,
        ends_prefix: bool,
    ) {
        let mut done = 0;
        for at in memchr::memchr_iter(b'~', text.as_bytes()) {
            if Some(at) != first && !(in_value && text[..at].ends_with(':')) {
                continue;
            }
            let end = text[at..].find(['/', ':']).map_or(text.len(), |length| at + length);
            if end == text.len() && (next.is_some() || !ends_prefix) {
                match next {
                    None | Some(Part::Brace(_) | Part::Sequence(_)) => {
                        self.doubt(start, self.position, "braces decide whether a `~` is expanded");
                    }
                    // Bash leaves `~"name"`, `~$name` and `~[name]` alone, and zsh does not.
                    Some(_) => self.note_zsh_hazard(start, self.position),
                }
                continue;
            }
            let user = &text[at + 1..end];
            if user.contains("=~") || (!in_value && text[end..].starts_with(':')) {
                self.doubt(start, self.position, "a `~` may or may not be expanded here");
            }
            if at > done {
                self.parts.push(Part::Literal(&text[done..at]));
            }
            self.parts.push(Part::Tilde(user));
            done = end;
        }
        if done < text.len() {
            self.parts.push(Part::Literal(&text[done..]));
        }
    }
}
