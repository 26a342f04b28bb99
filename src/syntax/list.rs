//! Lists and pipelines: statements and the operators between them.

use super::ast::{Command, Joint, List, Statement};
use super::lexer::Token;
use super::parser::{Parsed, Parser, Take};
use super::reserved::{is_closer, is_reserved, may_be_reserved};

impl<'a> Parser<'a> {
    /// Parses from `position` to the end of the text, and leaves the statements on their stack.
    pub(super) fn script(&mut self) -> Parsed<()> {
        self.advance();
        self.push_statements()?;
        if self.token == Token::End { Ok(()) } else { Err(self.misplaced()) }
    }

    /// A list that may be empty.
    pub(super) fn optional_list(&mut self) -> Parsed<List<'a>> {
        let mark = self.statements.len();
        self.push_statements()?;
        Ok(self.statements.take(mark, self.arena))
    }

    pub(super) fn list(&mut self) -> Parsed<List<'a>> {
        match self.optional_list()? {
            [] => Err(self.unexpected("a command is missing")),
            list => Ok(list),
        }
    }

    /// Parses statements up to the first token that cannot continue the list.
    pub(super) fn push_statements(&mut self) -> Parsed<()> {
        let mut joint = Joint::Sequence;
        loop {
            self.skip_newlines()?;
            if self.depth == 0 && joint != Joint::Pipe && self.documents.is_empty() {
                self.settled = (self.statements.len(), self.token_start);
            }
            let ordinary = self.token == Token::Plain
                && !may_be_reserved(&self.text.as_bytes()[self.token_start..self.position]);
            if !ordinary && self.at_list_end() {
                let complete = matches!(joint, Joint::Sequence | Joint::Background);
                return if complete { Ok(()) } else { Err(self.misplaced()) };
            }
            let mut statement = match joint {
                _ if ordinary => self.simple_command(),
                Joint::Pipe => self.statement(),
                _ => self.pipeline_head(),
            }?;
            let found = self.joint();
            joint = found.unwrap_or(Joint::Sequence);
            statement.joint = joint;
            if found.is_some() {
                statement.joint_span = self.span(self.token_start, self.position);
            }
            self.statements.push(statement);
            match found {
                None => return Ok(()),
                Some(_) if self.token == Token::Newline => {}
                Some(_) => self.advance(),
            }
        }
    }

    fn at_list_end(&self) -> bool {
        match self.token {
            Token::End | Token::Close | Token::CaseEnd => true,
            Token::Plain => is_closer(self.token_text()),
            _ => false,
        }
    }

    fn joint(&mut self) -> Option<Joint> {
        Some(match self.token {
            Token::Semicolon | Token::Newline => Joint::Sequence,
            Token::And => Joint::And,
            Token::Or => Joint::Or,
            Token::Pipe => {
                if self.position - self.token_start > 1 {
                    self.note_token_bashism();
                }
                Joint::Pipe
            }
            Token::Ampersand => {
                if self.byte(self.skip_continuations(self.position)) == b'!' {
                    self.note_zsh_hazard(self.token_start, self.position + 1);
                }
                Joint::Background
            }
            _ => return None,
        })
    }

    pub(super) fn skip_newlines(&mut self) -> Parsed<()> {
        while self.token == Token::Newline {
            if !self.documents.is_empty() {
                self.here_document_bodies()?;
            }
            self.advance();
        }
        Ok(())
    }

    /// The first statement of a pipeline, with any `!` and `time` before it.
    fn pipeline_head(&mut self) -> Parsed<Statement<'a>> {
        if !self.at_keyword("!") && !self.at_keyword("time") {
            return self.statement();
        }
        let (start, mut negated, mut is_timed) = (self.token_start, false, false);
        loop {
            if self.eat_keyword("!") {
                negated = !negated;
            } else if self.at_keyword("time") {
                // To zsh, a second `time` is the program.
                if std::mem::replace(&mut is_timed, true) {
                    self.note_zsh_hazard(self.token_start, self.position);
                }
                self.note_token_bashism();
                self.advance();
                let options = self.token_start;
                let is_portable = self.eat_keyword("-p");
                if self.eat_keyword("--") || (is_portable && !self.at_ordinary_name()) {
                    self.note_zsh_hazard(options, self.previous_end);
                }
            } else {
                break;
            }
        }
        // Bash looks for the end of a substitution as if a leading `time` were a program's name.
        let is_plain = self.token == Token::Plain && !is_reserved(self.token_text());
        if is_timed && self.in_substitution && !is_plain {
            self.doubt(start, self.position, "`time` in a substitution has no plain command");
        }
        let statement = match self.token {
            Token::Semicolon | Token::Newline | Token::End => {
                let command = Command::Simple { assignments: &[], words: &[] };
                self.statement_from(self.previous_end, command, &[])
            }
            _ => self.statement()?,
        };
        Ok(Statement { negated, ..statement })
    }

    /// After `time`, zsh takes `-p` for a program that does not exist and the rest for its
    /// arguments, which is harmless unless bash reads them by a grammar of their own.
    fn at_ordinary_name(&mut self) -> bool {
        const SPECIAL: [&str; 9] = [
            "time", "function", "coproc", "declare", "typeset", "export", "local", "readonly",
            "let",
        ];
        self.token == Token::Plain
            && !self.at_compound()
            && self.token_text().bytes().all(|byte| byte.is_ascii_alphanumeric())
            && !SPECIAL.contains(&self.token_text())
    }

    /// One command with its redirections.
    pub(super) fn statement(&mut self) -> Parsed<Statement<'a>> {
        match self.token {
            Token::Plain => match self.token_text() {
                "function" => self.keyword_function(),
                "coproc" => self.coprocess(),
                word if word == "!" || is_closer(word) => Err(self.misplaced()),
                _ if self.at_compound() => self.compound(),
                _ => self.simple_command(),
            },
            Token::Open => self.compound(),
            Token::Word | Token::Descriptor | Token::Redirect => self.simple_command(),
            _ => Err(self.misplaced()),
        }
    }
}
