//! Simple commands: assignments, words and redirections.

use bumpalo::collections::Vec;

use super::ast::{Assignment, Command, Joint, Part, Redirect, Statement, Word};
use super::bytes::{is_metacharacter, name_length};
use super::lexer::Token;
use super::parser::{Parsed, Parser, Take};
use super::word::Mode;

/// The length of the `name=` or `name+=` that the bytes start with.
pub(super) fn assignment_prefix(bytes: &[u8]) -> Option<usize> {
    let name = name_length(bytes);
    operator_length(&bytes[name..]).filter(|_| name > 0).map(|operator| name + operator)
}

fn operator_length(bytes: &[u8]) -> Option<usize> {
    match bytes {
        [b'=', ..] => Some(1),
        [b'+', b'=', ..] => Some(2),
        _ => None,
    }
}

/// Whether bash lets this command's arguments be array assignments.
fn takes_arrays(name: &Word) -> bool {
    matches!(
        name.parts,
        [Part::Literal(
            "declare" | "typeset" | "local" | "export" | "readonly" | "alias" | "eval" | "let"
        )]
    )
}

impl<'a> Parser<'a> {
    pub(super) fn simple_command(&mut self) -> Parsed<Statement<'a>> {
        let start = self.token_start;
        let ordinary = self.token == Token::Plain;
        let mark = self.words.len();
        let mut assignments = Vec::new_in(self.arena);
        let mut redirects = Vec::new_in(self.arena);
        loop {
            match self.token {
                Token::Word if self.words.len() == mark => {
                    if !redirects.is_empty() {
                        self.check_late_subscript();
                    }
                    match self.assignment()? {
                        Some(assignment) => assignments.push(assignment),
                        None => self.command_name()?,
                    }
                }
                Token::Plain | Token::Word => self.push_arguments()?,
                Token::Descriptor | Token::Redirect => redirects.push(self.redirect()?),
                Token::Open => match self.words[mark..] {
                    [name] if assignments.is_empty() && redirects.is_empty() => {
                        self.words.truncate(mark);
                        return self.function(start, name);
                    }
                    [name, _, ..] if takes_arrays(&name) => self.array_argument()?,
                    _ => return Err(self.misplaced()),
                },
                _ => break,
            }
        }
        let words = self.words.take(mark, self.arena);
        // A plain name that starts with a letter needs no check, unless it is `time`.
        if let Some(name) = words.first()
            && (!(ordinary && self.byte(start).is_ascii_alphabetic())
                || self.rest(start).starts_with(b"time"))
        {
            self.check_zsh_command_name(name, words.get(1));
        }
        if let Some(first) = redirects.first() {
            self.check_late_arrays(first, &assignments, words);
            if words.is_empty() && assignments.is_empty() {
                self.check_zsh_null_command(start, &redirects);
            }
        }
        let command = Command::Simple { assignments: assignments.into_bump_slice(), words };
        Ok(self.statement_from(start, command, redirects.into_bump_slice()))
    }

    /// A statement that ends with the last token consumed.
    pub(super) fn statement_from(
        &self,
        start: usize,
        command: Command<'a>,
        redirects: &'a [Redirect<'a>],
    ) -> Statement<'a> {
        let end = self.previous_end;
        let (span, joint_span) = (self.span(start, end), self.span(end, end));
        Statement { span, negated: false, command, redirects, joint: Joint::Sequence, joint_span }
    }

    fn command_name(&mut self) -> Parsed<()> {
        let start = self.token_start;
        let word = self.word(Mode::Argument)?;
        if let [Part::Literal(text), rest @ ..] = word.parts {
            let subscripted = name_length(text.as_bytes()) == text.len()
                && matches!(rest, [Part::Glob("[") | Part::Literal("["), ..]);
            let assigns = subscripted || assignment_prefix(text.as_bytes()).is_some();
            if assigns && self.text[start..self.previous_end].contains("\\\n") {
                self.doubt(start, self.previous_end, "a line continuation splits an assignment");
            }
        }
        self.words.push(word);
        Ok(())
    }

    /// After a redirection, bash may no longer read a subscript as one word, nor need it closed.
    #[cold]
    fn check_late_subscript(&mut self) {
        let start = self.token_start;
        let name_end = start + name_length(self.rest(start));
        if name_end > start && self.byte(name_end) == b'[' {
            self.doubt(start, name_end + 1, "a subscript follows a redirection");
        }
    }

    /// The same holds for an array.
    fn check_late_arrays(&mut self, first: &Redirect, assignments: &[Assignment], words: &[Word]) {
        let is_array = |word: &Word| {
            word.span.start >= first.span.start && matches!(word.parts, [.., Part::Array(_)])
        };
        if assignments.iter().any(|it| is_array(&it.value)) || words.iter().any(is_array) {
            self.doubt(
                first.span.start as usize,
                self.previous_end,
                "an array follows a redirection",
            );
        }
    }

    /// Parses the current word if it is an assignment.
    fn assignment(&mut self) -> Parsed<Option<Assignment<'a>>> {
        let start = self.token_start;
        let name_end = start + name_length(self.rest(start));
        if name_end == start {
            return Ok(None);
        }
        let subscripted = self.byte(name_end) == b'[';
        let operator = if subscripted { self.subscript_end(name_end)? + 1 } else { name_end };
        let Some(length) = operator_length(self.rest(operator)) else {
            if subscripted {
                self.check_bracketed_word(name_end, operator);
            }
            return Ok(None);
        };
        if subscripted || length == 2 {
            self.note_bashism(start, operator + length);
        }
        let subscript =
            if subscripted { Some(self.expression(name_end + 1, operator - 1)?) } else { None };
        self.position = self.skip_continuations(operator + length);
        let value = if self.byte(self.position) == b'(' {
            self.array()?
        } else {
            self.scan_word(Mode::Value)?
        };
        let (span, name) = (self.span(start, self.position), &self.text[start..name_end]);
        self.advance();
        Ok(Some(Assignment { span, name, subscript, append: length == 2, value }))
    }

    /// Where a subscript may stand, bash reads `[…]` as one piece, blanks and operators included.
    fn check_bracketed_word(&mut self, start: usize, end: usize) {
        if self.text.as_bytes()[start..end].iter().any(|&byte| is_metacharacter(byte)) {
            self.doubt(start, end, "a subscript holds blanks or operators");
        }
    }

    /// Joins `(…)` to the `name=` before it, as in `declare -a list=(a b)`.
    fn array_argument(&mut self) -> Parsed<()> {
        let adjacent = self.skip_continuations(self.previous_end) == self.token_start;
        let name = self.words.pop().filter(|word| {
            matches!(word.parts, [Part::Literal(text)]
                if adjacent && assignment_prefix(text.as_bytes()) == Some(text.len()))
        });
        let Some(name) = name else { return Err(self.misplaced()) };
        self.position = self.token_start;
        let array = self.array()?;
        let parts = self.arena.alloc([name.parts[0], array.parts[0]]);
        self.words.push(Word { span: name.span.to(array.span), parts });
        self.advance();
        Ok(())
    }

    /// The `(…)` at `position`.
    fn array(&mut self) -> Parsed<Word<'a>> {
        let start = self.position;
        self.note_bashism(start, start + 1);
        let mark = self.words.len();
        self.position += 1;
        self.advance();
        self.nested(start, |parser| parser.array_elements(start))?;
        if !self.ends_word(self.position) {
            self.doubt(start, self.position + 1, "text follows an array's closing parenthesis");
        }
        // Bash 5.2 takes the `\;` and `\)` of such an array for operators.
        if self.in_substitution && self.text[start..self.position].contains('\\') {
            self.doubt(start, self.position, "an array inside a substitution holds a backslash");
        }
        let part = Part::Array(self.words.take(mark, self.arena));
        Ok(Word { span: self.span(start, self.position), parts: self.arena.alloc([part]) })
    }

    fn array_elements(&mut self, start: usize) -> Parsed<()> {
        loop {
            match self.token {
                Token::Close => return Ok(()),
                Token::Newline => {
                    if !self.documents.is_empty() {
                        self.doubt(start, self.position, "a here-document starts inside an array");
                    }
                    self.skip_newlines()?;
                }
                Token::Plain | Token::Word => {
                    if self.byte(self.token_start) == b'[' {
                        self.check_element_subscript(self.token_start)?;
                    }
                    let word = self.word(Mode::Argument)?;
                    self.words.push(word);
                }
                _ => return Err(self.unclosed(start, "an array is never closed")),
            }
        }
    }

    /// Bash expands the subscript of `[…]=value` twice, so quotes do not keep it from running.
    fn check_element_subscript(&mut self, open: usize) -> Parsed<()> {
        let close = self.subscript_end(open)?;
        self.check_bracketed_word(open, close);
        let subscript = &self.text[open..close];
        if subscript.contains(['\'', '\\']) && subscript.contains(['$', '`']) {
            self.doubt(open, close + 1, "a subscript holds a quoted expansion");
        }
        Ok(())
    }
}
