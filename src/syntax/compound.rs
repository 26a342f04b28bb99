//! Compound commands and function definitions.

use bumpalo::collections::Vec;

use super::ast::{Branch, CaseArm, Command, ForLoop, List, Part, Statement, Word};
use super::bytes::name_length;
use super::lexer::Token;
use super::parser::{Parsed, Parser, Take};
use super::reserved::{is_reserved, opens_compound};
use super::word::Mode;

impl<'a> Parser<'a> {
    pub(super) fn at_compound(&self) -> bool {
        self.token == Token::Open
            || (self.token == Token::Plain && opens_compound(self.token_text()))
    }

    /// The compound command that starts here, with its redirections.
    pub(super) fn compound(&mut self) -> Parsed<Statement<'a>> {
        let start = self.token_start;
        let command = self.nested(start, |parser| match parser.token_text() {
            "(" => parser.parenthesised(start),
            "{" => parser.group().map(Command::Group),
            "[[" => parser.conditional(start),
            "if" => parser.if_command(start),
            "while" | "until" => parser.while_loop(start),
            "case" => parser.case_command(start),
            _ => parser.for_loop(start),
        })?;
        let mut redirects = Vec::new_in(self.arena);
        while let Token::Descriptor | Token::Redirect = self.token {
            redirects.push(self.redirect()?);
        }
        // A reserved word counts as one straight after the command, but not after a redirection.
        if !redirects.is_empty() && self.at_word() {
            return Err(self.misplaced());
        }
        Ok(self.statement_from(start, command, redirects.into_bump_slice()))
    }

    fn expect(&mut self, keyword: &str, start: usize, cause: &'static str) -> Parsed<()> {
        if self.eat_keyword(keyword) { Ok(()) } else { Err(self.unclosed(start, cause)) }
    }

    fn parenthesised(&mut self, start: usize) -> Parsed<Command<'a>> {
        if self.byte(start + 1) == b'('
            && let Some(end) = self.arithmetic_end(start)?
        {
            self.note_bashism(start, start + 2);
            let expression = self.expression(start + 2, end)?;
            self.position = end + 2;
            self.advance();
            return Ok(Command::Arithmetic(expression));
        }
        self.advance();
        let body = self.list()?;
        if self.token != Token::Close {
            return Err(self.unclosed(start, "a parenthesis is never closed"));
        }
        self.advance();
        Ok(Command::Subshell(body))
    }

    pub(super) fn group(&mut self) -> Parsed<List<'a>> {
        let start = self.token_start;
        let in_group = std::mem::replace(&mut self.in_group, true);
        self.advance();
        let body = self.list()?;
        self.in_group = in_group;
        self.expect("}", start, "a `{` is never closed")?;
        Ok(body)
    }

    fn if_command(&mut self, start: usize) -> Parsed<Command<'a>> {
        let mut branches = Vec::new_in(self.arena);
        while branches.is_empty() || self.at_keyword("elif") {
            self.advance();
            let condition = self.list()?;
            self.expect("then", start, "an `if` has no `then`")?;
            branches.push(Branch { condition, body: self.list()? });
        }
        let otherwise = if self.eat_keyword("else") { self.list()? } else { &[] };
        self.expect("fi", start, "an `if` has no `fi`")?;
        Ok(Command::If { branches: branches.into_bump_slice(), otherwise })
    }

    fn while_loop(&mut self, start: usize) -> Parsed<Command<'a>> {
        self.advance();
        let branch = Branch { condition: self.list()?, body: self.do_group(start)? };
        Ok(Command::While(self.arena.alloc(branch)))
    }

    fn do_group(&mut self, start: usize) -> Parsed<List<'a>> {
        self.expect("do", start, "a loop has no `do`")?;
        let body = self.list()?;
        self.expect("done", start, "a loop has no `done`")?;
        Ok(body)
    }

    fn for_loop(&mut self, start: usize) -> Parsed<Command<'a>> {
        let select = self.at_keyword("select");
        if select {
            self.note_token_bashism();
        }
        self.advance();
        if !select && self.rest(self.token_start).starts_with(b"((") {
            let header = self.arithmetic_header()?;
            return Ok(Command::ArithmeticFor { header, body: self.for_body(start)? });
        }
        let name_start = self.token_start;
        let name = self.required_word(Mode::Delimiter)?;
        let variable = &self.text[name_start..self.previous_end];
        if name_length(variable.as_bytes()) != variable.len() {
            self.doubt(name_start, self.previous_end, "a loop's variable is not a name");
        }
        if self.at_keyword("{") {
            return Err(self.misplaced());
        }
        let on_next_line = self.token == Token::Newline;
        self.skip_newlines()?;
        let words = if self.eat_keyword("in") { Some(self.loop_words()?) } else { None };
        if on_next_line && words.is_none() && self.token == Token::Semicolon {
            return Err(self.misplaced());
        }
        let body = self.for_body(start)?;
        let for_loop = ForLoop { select, variable, variable_span: name.span, words, body };
        Ok(Command::For(self.arena.alloc(for_loop)))
    }

    fn loop_words(&mut self) -> Parsed<&'a [Word<'a>]> {
        let mark = self.words.len();
        while self.at_word() {
            self.push_arguments()?;
        }
        Ok(self.words.take(mark, self.arena))
    }

    fn for_body(&mut self, start: usize) -> Parsed<List<'a>> {
        if self.token == Token::Semicolon {
            self.advance();
        }
        self.skip_newlines()?;
        if self.at_keyword("{") {
            self.note_token_bashism();
            return self.group();
        }
        self.do_group(start)
    }

    fn case_command(&mut self, start: usize) -> Parsed<Command<'a>> {
        const UNCLOSED: &str = "a `case` has no `esac`";
        self.advance();
        let subject = self.arena.alloc(self.required_word(Mode::Operand)?);
        self.skip_newlines()?;
        self.expect("in", start, "a `case` has no `in`")?;
        let mut arms = Vec::new_in(self.arena);
        loop {
            self.skip_newlines()?;
            if self.token == Token::End || self.at_keyword("esac") {
                break;
            }
            let patterns = self.case_patterns()?;
            arms.push(CaseArm { patterns, body: self.optional_list()? });
            if self.token != Token::CaseEnd {
                break;
            }
            if self.token_text() != ";;" {
                self.note_token_bashism();
            }
            self.advance();
        }
        self.expect("esac", start, UNCLOSED)?;
        Ok(Command::Case { subject, arms: arms.into_bump_slice() })
    }

    fn case_patterns(&mut self) -> Parsed<&'a [Word<'a>]> {
        if self.token == Token::Open {
            self.advance();
        }
        let mark = self.words.len();
        loop {
            let start = self.token_start;
            let pattern = self.required_word(Mode::Operand)?;
            if let [Part::Literal("esac")] = pattern.parts {
                self.doubt(start, self.previous_end, "`esac` is used as a pattern");
            }
            self.words.push(pattern);
            let last = self.token == Token::Close;
            if !last && self.token_text() != "|" {
                return Err(self.unexpected("a `case` pattern must end with `)`"));
            }
            self.advance();
            if last {
                return Ok(self.words.take(mark, self.arena));
            }
        }
    }

    /// `function name [()] body`.
    pub(super) fn keyword_function(&mut self) -> Parsed<Statement<'a>> {
        let start = self.token_start;
        self.note_token_bashism();
        self.advance();
        let name = self.required_word(Mode::Delimiter)?;
        if self.token == Token::Open
            && self.text[self.position..].trim_ascii_start().starts_with(')')
        {
            return self.function(start, name);
        }
        self.function_body(start, name)
    }

    /// The rest of `name() body`, from the opening parenthesis.
    pub(super) fn function(&mut self, start: usize, name: Word<'a>) -> Parsed<Statement<'a>> {
        let open = self.token_start;
        self.advance();
        if self.token != Token::Close {
            return Err(self.invalid(open, open + 1, "an opening parenthesis is out of place"));
        }
        self.advance();
        self.function_body(start, name)
    }

    fn function_body(&mut self, start: usize, name: Word<'a>) -> Parsed<Statement<'a>> {
        let name = match name.parts {
            [Part::Literal(name)] => name,
            _ => {
                self.doubt(start, self.previous_end, "a function's name is not a plain word");
                ""
            }
        };
        self.skip_newlines()?;
        if !self.at_compound() {
            return Err(self.unexpected("a function's body must be a compound command"));
        }
        let body = self.arena.alloc(self.nested(start, Self::compound)?);
        Ok(self.statement_from(start, Command::Function { name, body }, &[]))
    }

    /// `coproc [name] command`.
    pub(super) fn coprocess(&mut self) -> Parsed<Statement<'a>> {
        let start = self.token_start;
        self.note_unportable(start, self.position);
        self.advance();
        if self.token == Token::Word {
            self.doubt(start, self.position, "the word after `coproc` may be its name");
        }
        if self.token == Token::Plain && !self.at_compound() {
            // The word is a name only if a compound command follows it.
            let before = self.previous_end;
            self.advance();
            if self.token == Token::Plain && is_reserved(self.token_text()) && !self.at_compound() {
                self.doubt(start, self.position, "a reserved word follows `coproc`");
            }
            if !self.at_compound() {
                self.position = before;
                self.advance();
            }
        }
        let body = self.arena.alloc(self.nested(start, Self::statement)?);
        if let Command::Function { .. } | Command::Coprocess(_) = body.command {
            return Err(self.invalid(start, self.previous_end, "`coproc` needs a command"));
        }
        Ok(self.statement_from(start, Command::Coprocess(body), &[]))
    }
}
