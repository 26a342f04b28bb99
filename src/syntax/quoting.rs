//! Quotes and backslashes.

use super::ast::Part;
use super::bytes::quoted_run_end;
use super::parser::{Parsed, Parser};

/// What surrounds an expansion.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Context {
    Unquoted,
    DoubleQuoted,
    HereDocument,
    /// Arithmetic, or the argument of a quoted `${…}`. Bash strips double quotes from such text
    /// and then reads it again.
    Rescanned,
}

impl Parser<'_> {
    /// The offset of the quote that closes the one at `position`.
    fn single_quote_end(&mut self) -> Parsed<usize> {
        let start = self.position;
        self.find(b'\'', start + 1)
            .ok_or_else(|| self.invalid(start, self.text.len(), "a single quote is never closed"))
    }

    pub(super) fn single_quoted(&mut self) -> Parsed<()> {
        let end = self.single_quote_end()?;
        self.parts.push(Part::Quoted(&self.text[self.position + 1..end]));
        self.position = end + 1;
        Ok(())
    }

    /// Single quotes in [`Context::Rescanned`] hide a closing bracket but not an expansion, and
    /// shells differ on the details. They are understood only where none of that matters.
    pub(super) fn weak_single_quoted(&mut self, keeps_quotes: bool) -> Parsed<()> {
        let (start, end) = (self.position, self.single_quote_end()?);
        if self.text[start..end].contains(['$', '`', '"', '\\', '}']) {
            self.doubt(start, end + 1, "single quotes inside an expansion may not quote");
            self.push_byte(Part::Quoted);
            return Ok(());
        }
        let range = if keeps_quotes { start..end + 1 } else { start + 1..end };
        self.parts.push(Part::Quoted(&self.text[range]));
        self.position = end + 1;
        Ok(())
    }

    pub(super) fn double_quoted(&mut self, context: Context) -> Parsed<()> {
        let (open, mark) = (self.position, self.parts.len());
        let mut start = open + 1;
        let mut at = start;
        loop {
            at = quoted_run_end(self.text.as_bytes(), at);
            if at == self.text.len() {
                return Err(self.invalid(open, at, "a double quote is never closed"));
            }
            let byte = self.byte(at);
            if byte == b'\\' && !matches!(self.byte(at + 1), b'"' | b'\\' | b'$' | b'`' | b'\n') {
                at += 1;
                continue;
            }
            if at > start || (byte == b'"' && self.parts.len() == mark) {
                self.parts.push(Part::Quoted(&self.text[start..at]));
            }
            self.position = at;
            match byte {
                b'"' => {
                    self.position += 1;
                    return Ok(());
                }
                b'\\' => self.escape(),
                _ => self.expansion(context)?,
            }
            (start, at) = (self.position, self.position);
        }
    }

    /// Consumes a backslash and the character that it quotes.
    pub(super) fn escape(&mut self) {
        let next = self.position + 1;
        if next == self.text.len() {
            // Bash keeps a final backslash; zsh drops it.
            self.note_zsh_hazard(self.position, next);
            return self.push_byte(Part::Quoted);
        }
        self.position = self.text.ceil_char_boundary(next + 1);
        if self.byte(next) != b'\n' {
            self.parts.push(Part::Quoted(&self.text[next..self.position]));
        }
    }

    /// A backslash in [`Context::Rescanned`], which stays unless the next byte is special.
    pub(super) fn weak_escape(&mut self) {
        match self.byte(self.position + 1) {
            b'$' | b'`' | b'"' | b'\\' | b'\n' | b'}' => {}
            0 => return self.push_byte(Part::Quoted),
            _ => self.parts.push(Part::Quoted("\\")),
        }
        self.escape();
    }
}
