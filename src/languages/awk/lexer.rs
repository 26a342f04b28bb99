//! Splits an awk program into tokens, telling a regular expression from a division.

use crate::languages::cursor::{Cursor, NotUnderstood, Parse, is_name_byte};

#[derive(Clone, Copy, PartialEq)]
pub enum Token<'a> {
    Name(&'a str),
    /// The text between the quotes, with its escapes.
    String(&'a str),
    /// A number or a regular expression.
    Constant,
    /// `(` or `[`.
    Open(u8),
    Close(u8),
    Operator(&'a str),
    /// `;`, a brace, a newline that ends a statement, or the start of the program.
    Separator,
    End,
}

/// What a `/` would be here.
#[derive(Clone, Copy, PartialEq)]
enum Slash {
    Pattern,
    Division,
    /// After the variable that starts a statement, where even `/=` is certain.
    DivisionOrAssignment,
    /// Implementations disagree.
    Disputed,
}

#[derive(Clone, Copy)]
pub struct Lexer<'a> {
    cursor: Cursor<'a>,
    slash: Slash,
    previous: Token<'a>,
    /// A bit for each open bracket, set if it holds the condition of a statement.
    conditions: u64,
    depth: u32,
}

impl<'a> Lexer<'a> {
    pub fn new(program: &'a str) -> Self {
        let cursor = Cursor::new(program);
        Self { cursor, slash: Slash::Pattern, previous: Token::Separator, conditions: 0, depth: 0 }
    }

    /// The number of open brackets, which is below 64.
    pub fn depth(&self) -> u32 {
        self.depth
    }

    pub fn token(&mut self) -> Parse<Token<'a>> {
        self.skip_space();
        let start = self.cursor.position;
        let Some(byte) = self.cursor.advance() else {
            return if self.depth == 0 { Ok(Token::End) } else { Err(NotUnderstood) };
        };
        let (token, slash) = match byte {
            b'\n' | b';' | b'{' | b'}' => (Token::Separator, Slash::Pattern),
            b'"' => (Token::String(self.string()?), Slash::Division),
            b'0'..=b'9' | b'.' => (self.number()?, Slash::Division),
            b'(' | b'[' => (self.open(byte)?, Slash::Pattern),
            b')' | b']' => (Token::Close(byte), self.close()?),
            b'/' if self.slash == Slash::Pattern => (self.pattern()?, Slash::Disputed),
            b'/' if self.division_is_disputed() => return Err(NotUnderstood),
            b'+' | b'-' if self.cursor.peek() == Some(byte) => {
                self.cursor.advance();
                (Token::Operator(self.cursor.since(start)), Slash::Disputed)
            }
            b'+' | b'-' | b'*' | b'/' | b'%' | b'^' | b'=' | b'!' | b'<' | b'>' | b'|' | b'&'
            | b'~' | b'?' | b':' | b',' | b'$' | b'@' => {
                self.finish_operator(byte);
                (Token::Operator(self.cursor.since(start)), Slash::Pattern)
            }
            _ if is_name_byte(byte) => {
                self.cursor.name();
                let name = self.cursor.since(start);
                (Token::Name(name), self.slash_after(name))
            }
            _ => return Err(NotUnderstood),
        };
        (self.previous, self.slash) = (token, slash);
        Ok(token)
    }

    fn skip_space(&mut self) {
        loop {
            match self.cursor.peek() {
                Some(b' ' | b'\t' | b'\r') => _ = self.cursor.advance(),
                Some(b'#') => _ = self.cursor.line(),
                Some(b'\\') if self.cursor.eat("\\\n") || self.cursor.eat("\\\r\n") => {}
                Some(b'\n') if self.depth > 0 || self.awaits_operand() => {
                    self.cursor.advance();
                    if self.slash != Slash::Pattern {
                        self.slash = Slash::Disputed;
                    }
                }
                _ => return,
            }
        }
    }

    fn awaits_operand(&self) -> bool {
        matches!(self.previous, Token::Operator(_)) && self.slash == Slash::Pattern
    }

    fn finish_operator(&mut self, first: u8) {
        match (first, self.cursor.peek()) {
            (b'|', Some(b'|' | b'&')) | (b'&', Some(b'&')) | (b'>', Some(b'>')) => {}
            (b'+' | b'-' | b'*' | b'/' | b'%' | b'^' | b'=' | b'!' | b'<' | b'>', Some(b'=')) => {}
            _ => return,
        }
        self.cursor.advance();
    }

    fn slash_after(&self, name: &str) -> Slash {
        match name {
            "print" | "printf" | "return" | "else" | "do" | "exit" => Slash::Pattern,
            // Keywords that take no operand, need no brackets, or that only some awks have.
            "length" | "getline" | "case" | "default" | "switch" | "func" | "in" | "delete"
            | "next" | "nextfile" | "break" | "continue" | "BEGIN" | "END" => Slash::Disputed,
            _ if self.previous == Token::Separator => Slash::DivisionOrAssignment,
            _ => Slash::Division,
        }
    }

    /// Whether some awk could start a regular expression at this `/` and find its end.
    fn division_is_disputed(&self) -> bool {
        let disputed = match self.slash {
            Slash::Disputed => true,
            Slash::Division => self.cursor.at("="),
            _ => false,
        };
        let ends = |byte: &&u8| matches!(byte, b'/' | b'\\' | b'[' | b'\n');
        disputed && self.cursor.rest().iter().find(ends).is_some_and(|&byte| byte != b'\n')
    }

    fn open(&mut self, bracket: u8) -> Parse<Token<'a>> {
        self.depth += 1;
        let is_condition = matches!(self.previous, Token::Name("if" | "while" | "for" | "switch"));
        self.conditions = self.conditions << 1 | u64::from(is_condition);
        if self.depth < u64::BITS { Ok(Token::Open(bracket)) } else { Err(NotUnderstood) }
    }

    fn close(&mut self) -> Parse<Slash> {
        self.depth = self.depth.checked_sub(1).ok_or(NotUnderstood)?;
        let was_condition = self.conditions & 1 == 1;
        self.conditions >>= 1;
        Ok(if was_condition { Slash::Disputed } else { Slash::Division })
    }

    fn string(&mut self) -> Parse<&'a str> {
        let text = self.cursor.escaped_until(b'"')?;
        let is_broken = text.split('\n').rev().skip(1).any(|line| !line.ends_with('\\'));
        if is_broken { Err(NotUnderstood) } else { Ok(text) }
    }

    fn number(&mut self) -> Parse<Token<'a>> {
        if self.cursor.eat("x") {
            // Without hexadecimal numbers, this is a zero and a harmless variable.
            self.cursor.take_while(|byte| byte.is_ascii_hexdigit());
        } else {
            self.cursor.take_while(|byte| byte.is_ascii_digit() || byte == b'.');
            if let [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] =
                self.cursor.rest()
            {
                self.cursor.position += 2;
                self.cursor.take_while(|byte| byte.is_ascii_digit());
            }
        }
        // Where a number ends and an adjoining name starts varies.
        if self.cursor.peek().is_some_and(is_name_byte) {
            Err(NotUnderstood)
        } else {
            Ok(Token::Constant)
        }
    }

    fn pattern(&mut self) -> Parse<Token<'a>> {
        loop {
            match self.cursor.require()? {
                b'/' => return Ok(Token::Constant),
                b'\\' => _ = self.cursor.require()?,
                b'[' => self.bracket_expression()?,
                b'\n' => return Err(NotUnderstood),
                _ => {}
            }
        }
    }

    /// An awk that ends the pattern at a `/` in brackets then rejects it for its open bracket,
    /// unless it can take an earlier `]` for the closing one.
    fn bracket_expression(&mut self) -> Parse {
        self.cursor.eat("^");
        let mut may_be_closed = self.cursor.eat("]");
        loop {
            match self.cursor.require()? {
                b']' => return Ok(()),
                b'\\' => may_be_closed |= self.cursor.require()? == b']',
                b'[' => self.cursor.skip_character_class()?,
                b'/' if may_be_closed => return Err(NotUnderstood),
                b'\n' => return Err(NotUnderstood),
                _ => {}
            }
        }
    }
}
