//! `[[ … ]]`.

use bumpalo::collections::Vec;

use super::ast::{Command, Test, Word};
use super::lexer::Token;
use super::parser::{Parsed, Parser};
use super::word::Mode;

const MALFORMED: &str = "a `[[` test is malformed";

fn is_unary(word: &str) -> bool {
    matches!(word.as_bytes(), [b'-', letter] if b"abcdefghknoprstuvwxzGLNORS".contains(letter))
}

/// How the word after a binary operator is read.
fn right_mode(operator: &str) -> Option<Mode> {
    match operator {
        "=" | "==" | "!=" => Some(Mode::Pattern),
        "=~" => Some(Mode::Regex),
        "<" | ">" | "-eq" | "-ne" | "-lt" | "-le" | "-gt" | "-ge" | "-nt" | "-ot" | "-ef" => {
            Some(Mode::Operand)
        }
        _ => None,
    }
}

pub(super) fn is_test_operator(word: &str) -> bool {
    is_unary(word) || right_mode(word).is_some()
}

impl<'a> Parser<'a> {
    /// The tests are kept flat, so parentheses are only counted.
    pub(super) fn conditional(&mut self, start: usize) -> Parsed<Command<'a>> {
        self.note_token_bashism();
        let mut tests = Vec::new_in(self.arena);
        let mut open = 0_usize;
        loop {
            self.advance();
            self.skip_newlines()?;
            if self.token == Token::Open {
                open += 1;
                continue;
            }
            if self.at_keyword("!") {
                continue;
            }
            tests.push(self.test()?);
            self.skip_newlines()?;
            while open > 0 && self.token == Token::Close {
                open -= 1;
                self.advance();
                self.skip_newlines()?;
            }
            match self.token {
                Token::And | Token::Or => {}
                Token::End => return Err(self.unclosed(start, "a `[[` is never closed")),
                _ if open == 0 && self.at_keyword("]]") => {
                    self.advance();
                    return Ok(Command::Conditional(tests.into_bump_slice()));
                }
                _ => return Err(self.unexpected(MALFORMED)),
            }
        }
    }

    fn test(&mut self) -> Parsed<Test<'a>> {
        let operator = self.token_text();
        if self.token == Token::Plain && is_unary(operator) {
            self.advance();
            return Ok(Test { left: None, operator, right: self.test_operand(Mode::Operand)? });
        }
        let left = self.test_operand(Mode::Operand)?;
        let operator = self.token_text();
        match right_mode(operator).filter(|_| self.token != Token::Word) {
            Some(mode) => {
                self.advance();
                Ok(Test { left: Some(left), operator, right: self.test_operand(mode)? })
            }
            None if self.token == Token::Newline => Err(self.unexpected(MALFORMED)),
            None => Ok(Test { left: None, operator: "-n", right: left }),
        }
    }

    fn test_operand(&mut self, mode: Mode) -> Parsed<Word<'a>> {
        let start = self.token_start;
        let starts_regex = mode == Mode::Regex && matches!(self.byte(start), b'(' | b'|');
        if !(self.at_word() || starts_regex) || self.at_keyword("]]") {
            return Err(self.unexpected(MALFORMED));
        }
        // Even a plain token may go on here, as in `a|b` or `@(a)`.
        self.position = start;
        let word = self.scan_word(mode)?;
        self.advance();
        Ok(word)
    }
}
