//! A position in a program's text, shared by the parsers.

/// The text does not follow the grammar, or implementations disagree about it.
pub struct NotUnderstood;

pub type Parse<T = ()> = Result<T, NotUnderstood>;

/// Moves over bytes. Slices are only taken next to ASCII bytes, so they hold whole characters.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    text: &'a str,
    pub position: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, position: 0 }
    }

    pub fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.position..]
    }

    pub fn since(&self, start: usize) -> &'a str {
        self.text.get(start..self.position).unwrap_or_default()
    }

    pub fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.position).copied()
    }

    pub fn advance(&mut self) -> Option<u8> {
        let byte = self.peek()?;
        self.position += 1;
        Some(byte)
    }

    /// The next byte, which the grammar requires.
    pub fn require(&mut self) -> Parse<u8> {
        self.advance().ok_or(NotUnderstood)
    }

    pub fn at(&self, prefix: &str) -> bool {
        self.rest().starts_with(prefix.as_bytes())
    }

    pub fn eat(&mut self, prefix: &str) -> bool {
        let found = self.at(prefix);
        if found {
            self.position += prefix.len();
        }
        found
    }

    pub fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'a str {
        let start = self.position;
        while self.peek().is_some_and(&wanted) {
            self.position += 1;
        }
        self.since(start)
    }

    /// Takes the text up to one of these bytes, and stops before it.
    pub fn take_until<const N: usize>(&mut self, stops: &[u8; N]) -> &'a str {
        let start = self.position;
        self.position =
            crate::scan::position(self.text.as_bytes(), start, |block| block.is_any(stops));
        self.since(start)
    }

    pub fn skip_blanks(&mut self) {
        self.take_while(|byte| matches!(byte, b' ' | b'\t'));
    }

    /// Takes letters, digits and underscores.
    pub fn name(&mut self) -> &'a str {
        self.take_while(is_name_byte)
    }

    /// Takes the text up to the next newline, and stops before it.
    pub fn line(&mut self) -> &'a str {
        self.take_until(b"\n")
    }

    /// Takes the text up to `close`, skipping what a backslash escapes, and moves past `close`.
    pub fn escaped_until(&mut self, close: u8) -> Parse<&'a str> {
        let start = self.position;
        while self.peek() != Some(close) {
            if self.require()? == b'\\' {
                self.require()?;
            }
        }
        let text = self.since(start);
        self.position += 1;
        Ok(text)
    }

    /// After a `[` inside a bracket expression, moves past the rest of a class such as `[:alpha:]`.
    /// Implementations end a malformed class in different places.
    pub fn skip_character_class(&mut self) -> Parse {
        let Some(mark @ (b':' | b'.' | b'=')) = self.peek() else { return Ok(()) };
        self.position += 1;
        let named = !self.take_while(|byte| is_name_byte(byte) || b"<>".contains(&byte)).is_empty();
        let closed = self.advance() == Some(mark) && self.eat("]");
        if named && closed { Ok(()) } else { Err(NotUnderstood) }
    }
}

pub fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}
