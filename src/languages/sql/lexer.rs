//! Splits database client input into tokens, by the quoting rules of one family of databases.

use crate::languages::cursor::{Cursor, NotUnderstood, Parse, is_name_byte};

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    Sqlite,
    /// Also DuckDB.
    Postgres,
    /// Also ClickHouse, and near enough to JavaScript.
    Mysql,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Token<'a> {
    Word(&'a str),
    /// A string or a quoted name, without its quotes.
    Quoted(&'a str),
    Symbol(u8),
    /// A command to the client itself, from its `.` or `\`.
    Client(&'a str),
    EndOfStatement,
    End,
}

#[derive(Clone, Copy)]
pub struct Lexer<'a> {
    cursor: Cursor<'a>,
    dialect: Dialect,
    in_statement: bool,
    /// Whether the last token was the first on its line.
    pub starts_line: bool,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str, dialect: Dialect) -> Self {
        Self { cursor: Cursor::new(text), dialect, in_statement: false, starts_line: true }
    }

    /// Takes the rest of the line, unsplit.
    pub fn line(&mut self) -> &'a str {
        self.cursor.line().trim()
    }

    /// Whether brackets with nothing but numbers come next, as in `::numeric(10, 2)`.
    pub fn at_numeric_arguments(mut self) -> bool {
        self.cursor.eat("(");
        self.cursor.take_while(|byte| byte.is_ascii_digit() || b", ".contains(&byte));
        self.cursor.at(")")
    }

    pub fn token(&mut self) -> Parse<Token<'a>> {
        self.starts_line = self.cursor.position == 0;
        self.skip_space()?;
        let token = self.unspaced_token()?;
        self.in_statement = !matches!(token, Token::EndOfStatement | Token::Client(_));
        Ok(token)
    }

    fn unspaced_token(&mut self) -> Parse<Token<'a>> {
        let start = self.cursor.position;
        let Some(byte) = self.cursor.advance() else { return Ok(Token::End) };
        Ok(match byte {
            b';' => Token::EndOfStatement,
            b'.' if !self.in_statement => {
                self.cursor.line();
                Token::Client(self.cursor.since(start))
            }
            b'\\' => {
                if self.cursor.at("!") {
                    self.cursor.line();
                } else if !self.cursor.eat("G") {
                    self.cursor.take_while(|byte| byte != b'\n' && byte != b'\\');
                }
                Token::Client(self.cursor.since(start))
            }
            b'\'' | b'"' => self.quoted(byte, self.dialect == Dialect::Mysql)?,
            b'`' if self.dialect != Dialect::Postgres => self.quoted(byte, false)?,
            b'[' if self.dialect == Dialect::Sqlite => self.quoted(b']', false)?,
            b'e' | b'E' if self.dialect == Dialect::Postgres && self.cursor.eat("'") => {
                self.quoted(b'\'', true)?
            }
            b'$' if self.dialect == Dialect::Postgres => self.dollar_quoted(start)?,
            _ => {
                if is_word_byte(byte) {
                    self.cursor.take_while(is_word_byte);
                }
                let text = self.cursor.since(start);
                if self.ends_statement_in_sqlite(text) {
                    Token::EndOfStatement
                } else if is_word_byte(byte) {
                    Token::Word(text)
                } else {
                    Token::Symbol(byte)
                }
            }
        })
    }

    /// sqlite3 takes `go` or `/` alone on a line for a semicolon.
    fn ends_statement_in_sqlite(&self, text: &str) -> bool {
        let mut rest = self.cursor;
        self.starts_line && (text == "/" || text.eq_ignore_ascii_case("go")) && {
            rest.take_while(|byte| byte != b'\n' && is_space(byte));
            rest.at("\n") || rest.at("--") || rest.at("/*")
        }
    }

    fn skip_space(&mut self) -> Parse {
        loop {
            self.starts_line |= self.cursor.take_while(is_space).contains('\n');
            let is_mysql = self.dialect == Dialect::Mysql;
            match self.cursor.rest() {
                [b'-', b'-', next, ..] if is_mysql && !is_space(*next) => return Ok(()),
                [b'-', b'-', ..] => self.line_comment(),
                [b'#', ..] if is_mysql => self.line_comment(),
                // MySQL runs what such a comment holds.
                [b'/', b'*', b'!', ..] | [b'/', b'*', b'M', b'!', ..] if is_mysql => {
                    self.cursor.take_while(|byte| b"/*M!".contains(&byte) || byte.is_ascii_digit());
                }
                [b'/', b'*', ..] => self.block_comment()?,
                _ => return Ok(()),
            }
        }
    }

    fn line_comment(&mut self) {
        let return_ends_it = self.dialect == Dialect::Postgres;
        self.cursor.take_while(|byte| byte != b'\n' && !(return_ends_it && byte == b'\r'));
    }

    fn block_comment(&mut self) -> Parse {
        let mut depth = 0_usize;
        loop {
            if (depth == 0 || self.dialect == Dialect::Postgres) && self.cursor.eat("/*") {
                depth += 1;
            } else if self.cursor.eat("*/") {
                depth -= 1;
                if depth == 0 {
                    return Ok(());
                }
            } else {
                self.cursor.require()?;
            }
        }
    }

    fn quoted(&mut self, close: u8, has_escapes: bool) -> Parse<Token<'a>> {
        let start = self.cursor.position;
        loop {
            let text = self.cursor.since(start);
            match self.cursor.require()? {
                b'\\' if has_escapes => _ = self.cursor.require()?,
                byte if byte != close => {}
                _ if close != b']' && self.cursor.peek() == Some(close) => {
                    _ = self.cursor.advance()
                }
                _ => return Ok(Token::Quoted(text)),
            }
        }
    }

    fn dollar_quoted(&mut self, start: usize) -> Parse<Token<'a>> {
        let tag = self.cursor.take_while(|byte| byte != b'$' && is_word_byte(byte));
        if tag.starts_with(|first: char| first.is_ascii_digit()) || !self.cursor.eat("$") {
            return Ok(Token::Word(self.cursor.since(start)));
        }
        let delimiter = self.cursor.since(start);
        let length = memchr::memmem::find(self.cursor.rest(), delimiter.as_bytes());
        let body = self.cursor.position;
        self.cursor.position += length.ok_or(NotUnderstood)?;
        let text = self.cursor.since(body);
        self.cursor.position += delimiter.len();
        Ok(Token::Quoted(text))
    }
}

/// Whether a line, read as SQL, may end inside a quote or a comment.
pub fn leaves_quote_open(line: &str) -> bool {
    let mut cursor = Cursor::new(line);
    while let Some(byte) = cursor.advance() {
        match byte {
            b'\'' | b'"' => {
                cursor.take_while(|inside| inside != byte);
                if cursor.advance().is_none() {
                    return true;
                }
            }
            b'`' | b'[' | b'$' => return true,
            b'/' if cursor.at("*") => return true,
            _ => {}
        }
    }
    false
}

fn is_word_byte(byte: u8) -> bool {
    is_name_byte(byte) || byte == b'$' || !byte.is_ascii()
}

fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}
