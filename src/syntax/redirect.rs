//! Redirections.

use super::ast::{Descriptor, Redirect, RedirectKind};
use super::lexer::Token;
use super::parser::{Parsed, Parser};
use super::word::Mode;

impl<'a> Parser<'a> {
    pub(super) fn redirect(&mut self) -> Parsed<Redirect<'a>> {
        let start = self.token_start;
        let descriptor = self.descriptor();
        let operator = self.token_text();
        if matches!(operator, "&>" | "&>>" | "<<<") {
            self.note_token_bashism();
        }
        self.check_zsh_redirect(operator);
        self.advance();
        let duplicates = operator.ends_with('&');
        if duplicates {
            self.check_duplication_target();
        }
        if !self.at_word() {
            return Err(self.invalid(start, self.previous_end, "a redirection has no target"));
        }
        let (kind, target) = if let "<<" | "<<-" = operator {
            self.here_document(operator == "<<-")?
        } else {
            let kind = match operator {
                "<" => RedirectKind::Read,
                ">>" | "&>>" => RedirectKind::Append,
                "<>" => RedirectKind::ReadWrite,
                "<&" => RedirectKind::DuplicateInput,
                ">&" => RedirectKind::DuplicateOutput,
                "<<<" => RedirectKind::HereString,
                _ => RedirectKind::Write,
            };
            (kind, self.word(if operator == "<<<" { Mode::Operand } else { Mode::Argument })?)
        };
        Ok(Redirect { span: self.span(start, self.previous_end), descriptor, kind, target })
    }

    fn descriptor(&mut self) -> Descriptor<'a> {
        if self.token != Token::Descriptor {
            return Descriptor::Default;
        }
        let text = self.token_text();
        // Other shells take anything but a single digit next to the operator for an argument.
        if text.len() > 1 || self.byte(self.position) == b'\\' {
            self.note_unportable(self.token_start, self.position);
        }
        self.advance();
        text.parse()
            .map_or_else(|_| Descriptor::Variable(&text[1..text.len() - 1]), Descriptor::Number)
    }

    /// After `>&` and `<&`, a number or a dash is a whole word whatever follows it.
    fn check_duplication_target(&mut self) {
        let start = self.token_start;
        if self.byte(start) == b'-' {
            if !self.ends_word(start + 1) {
                self.note_unportable(start, start + 2);
            }
            (self.token, self.position) = (Token::Plain, start + 1);
        } else if self.token == Token::Descriptor && self.byte(start) != b'{' {
            self.note_unportable(start, self.position + 1);
            self.token = Token::Plain;
        }
    }
}
