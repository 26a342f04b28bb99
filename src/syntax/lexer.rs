//! The tokens between words, and whole words that need no further work.

use logos::Logos;

use super::ast::Part;
use super::bytes::{SEPARATOR, classes, is_metacharacter, name_length, unquoted_run};
use super::parser::Parser;

/// Every pattern is a fixed string. A run of ordinary bytes is found faster by [`unquoted_run`].
#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(utf8 = false)]
pub(super) enum Token {
    /// A whole word that stands for itself. Reserved words are among these; assignments are not.
    #[token(b"[")]
    #[token(b"[[")]
    #[token(b"{")]
    #[token(b"{}")]
    #[regex(br"=|==|!=|=~")]
    Plain,
    /// The start of any other word.
    #[regex(br#"['"\\$`*?~]"#)]
    #[token(b"<(")]
    #[token(b">(")]
    Word,
    /// The `2` of `2>file` or the `{name}` of `{name}>file`.
    Descriptor,
    #[token(b"#")]
    Comment,
    #[token(b"\\\n")]
    Continuation,
    #[token(b"\n")]
    Newline,
    #[token(b";")]
    Semicolon,
    #[token(b";;")]
    #[token(b";&")]
    #[token(b";;&")]
    CaseEnd,
    #[token(b"&")]
    Ampersand,
    #[token(b"&&")]
    And,
    #[token(b"||")]
    Or,
    #[token(b"|")]
    #[token(b"|&")]
    Pipe,
    #[token(b"(")]
    Open,
    #[token(b")")]
    Close,
    #[regex(br"<|>|>>|>\||<>|<&|>&|&>|&>>|<<|<<-|<<<")]
    Redirect,
    End,
}

impl<'a> Parser<'a> {
    /// Moves on to the token at or after `position`.
    pub(super) fn advance(&mut self) {
        let bytes = self.text.as_bytes();
        self.previous_end = self.position;
        loop {
            let mut start = self.position;
            // One space or none is usual, and which cannot be predicted.
            start += usize::from(bytes.get(start) == Some(&b' '));
            while let Some(b' ' | b'\t') = bytes.get(start) {
                start += 1;
            }
            self.token_start = start;
            let Some(&first) = bytes.get(start) else {
                (self.token, self.position) = (Token::End, start);
                return;
            };
            if classes(first) == 0 && first != b'#' && !bytes[start..].starts_with(b"!=") {
                let (end, _, next) = unquoted_run(bytes, start, u8::MAX);
                self.position = end;
                self.token = if next & SEPARATOR == 0 { self.refine_plain() } else { Token::Plain };
                return;
            }
            let mut lexer = Token::lexer(&bytes[start..]);
            let token = lexer.next().map_or(Token::End, |token| token.unwrap_or(Token::Word));
            self.position = start + lexer.span().end;
            self.token = match token {
                Token::Plain => match bytes.get(self.position) {
                    Some(&next) if classes(next) & SEPARATOR == 0 => self.refine_plain(),
                    _ => Token::Plain,
                },
                Token::Word | Token::Newline | Token::End => token,
                Token::Continuation => continue,
                Token::Comment => {
                    self.position = self.line_end(start);
                    continue;
                }
                _ if bytes.get(self.position) == Some(&b'\\') => self.check_split_operator(token),
                _ => token,
            };
            return;
        }
    }

    /// What a run of plain bytes is, given what follows it.
    fn refine_plain(&mut self) -> Token {
        let (start, end) = (self.token_start, self.position);
        let bytes = self.text.as_bytes();
        if self.ends_word(end) {
            if self.byte(end) == b'\\' {
                self.check_zsh_word(start, &[Part::Literal(self.token_text())]);
            }
            let is_number =
                || bytes[start].is_ascii_digit() && self.text[start..end].parse::<i32>().is_ok();
            let is_descriptor = self.starts_redirect(end) && is_number();
            return if is_descriptor { Token::Descriptor } else { Token::Plain };
        }
        if bytes[start] == b'{' {
            let close = start + 1 + name_length(&bytes[start + 1..]);
            if close > start + 1 && self.byte(close) == b'}' && self.starts_redirect(close + 1) {
                self.position = close + 1;
                return Token::Descriptor;
            }
        }
        Token::Word
    }

    #[cold]
    fn check_split_operator(&mut self, token: Token) -> Token {
        let next = self.skip_continuations(self.position);
        let joined = [self.token_text().as_bytes(), &[self.byte(next)]].concat();
        let mut lexer = Token::lexer(&joined);
        lexer.next();
        if lexer.span().end == joined.len() || joined == b"((" {
            self.doubt(self.token_start, next, "a line continuation splits an operator");
        }
        token
    }

    pub(super) fn starts_redirect(&self, at: usize) -> bool {
        matches!(self.byte(self.skip_continuations(at)), b'<' | b'>') && self.ends_word(at)
    }

    /// Whether an unquoted word that has come this far is over.
    pub(super) fn ends_word(&self, at: usize) -> bool {
        let at = self.skip_continuations(at);
        match self.text.as_bytes().get(at) {
            None => true,
            Some(b'<' | b'>') => self.byte(at + 1) != b'(',
            Some(&byte) => is_metacharacter(byte),
        }
    }

    pub(super) fn skip_continuations(&self, mut at: usize) -> usize {
        while self.byte(at) == b'\\' && self.byte(at + 1) == b'\n' {
            at += 2;
        }
        at
    }

    /// The offset of the next newline, or of the end of the text.
    pub(super) fn line_end(&self, from: usize) -> usize {
        self.find(b'\n', from).unwrap_or(self.text.len())
    }

    pub(super) fn token_text(&self) -> &'a str {
        &self.text[self.token_start..self.position]
    }

    pub(super) fn at_word(&self) -> bool {
        matches!(self.token, Token::Plain | Token::Word)
    }

    pub(super) fn at_keyword(&self, keyword: &str) -> bool {
        self.token == Token::Plain && self.token_text() == keyword
    }

    /// Consumes the reserved word if it is next.
    pub(super) fn eat_keyword(&mut self, keyword: &str) -> bool {
        let found = self.at_keyword(keyword);
        if found {
            self.advance();
        }
        found
    }
}
