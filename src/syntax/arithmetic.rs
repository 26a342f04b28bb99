//! Arithmetic and subscripts. Their text is kept as parts, not evaluated.
//!
//! Like bash, this finds the end by counting brackets and then reads what lies between, so that
//! `((` is told from two subshells without parsing anything twice.

use std::ops::Range;

use super::ast::{Part, Word};
use super::parser::{Parsed, Parser};
use super::quoting::Context;

impl<'a> Parser<'a> {
    /// The offset of the bracket that closes the one at `start`.
    fn matching(&mut self, start: usize, close: u8, cause: &'static str) -> Parsed<usize> {
        let open = self.byte(start);
        let (mut at, mut level) = (start, 0_usize);
        while let Some(&byte) = self.text.as_bytes().get(at) {
            match byte {
                b'\\' => at += 1,
                b'\'' => at = self.find(byte, at + 1).unwrap_or(self.text.len()),
                b'"' | b'`' => at = self.find_unescaped(byte, at + 1).unwrap_or(self.text.len()),
                _ if byte == open => level += 1,
                _ if byte == close && level == 1 => {
                    return self.spend_lookahead(start, at).map(|()| at);
                }
                _ if byte == close => level -= 1,
                _ => {}
            }
            at += 1;
        }
        self.spend_lookahead(start, self.text.len())?;
        Err(self.invalid(start, self.text.len(), cause))
    }

    pub(super) fn subscript_end(&mut self, open: usize) -> Parsed<usize> {
        self.matching(open, b']', "a `[` is never closed")
    }

    /// Where the `))` for the `((` at `open` starts; `None` if they are two separate parentheses.
    pub(super) fn arithmetic_end(&mut self, open: usize) -> Parsed<Option<usize>> {
        let close = self.matching(open + 1, b')', "a `((` is never closed")?;
        if self.byte(close + 1) == b')' {
            return Ok(Some(close));
        }
        self.doubt(open, open + 2, "`((` starts a subshell, not arithmetic");
        Ok(None)
    }

    pub(super) fn bracket_arithmetic(&mut self, start: usize) -> Parsed<()> {
        let open = self.position;
        let close = self.subscript_end(open)?;
        self.note_bashism(start, close + 1);
        self.arithmetic_expansion(start, open + 1..close, close + 1)
    }

    pub(super) fn arithmetic_expansion(
        &mut self,
        start: usize,
        inner: Range<usize>,
        end: usize,
    ) -> Parsed<()> {
        let parts = self.expression(inner.start, inner.end)?.parts;
        self.position = end;
        let word = self.arena.alloc(Word { span: self.span(start, end), parts });
        self.parts.push(Part::Arithmetic(word));
        Ok(())
    }

    /// The `((a; b; c))` of a `for` loop.
    pub(super) fn arithmetic_header(&mut self) -> Parsed<&'a [Word<'a>; 3]> {
        const CAUSE: &str = "`for ((` needs three expressions";
        let open = self.token_start;
        self.note_bashism(open, open + 2);
        let end = self.arithmetic_end(open)?.ok_or_else(|| self.unexpected(CAUSE))?;
        let mut semicolons = memchr::memchr_iter(b';', &self.text.as_bytes()[open..end]);
        let (Some(first), Some(second), None) =
            (semicolons.next(), semicolons.next(), semicolons.next())
        else {
            return Err(self.invalid(open, end + 2, CAUSE));
        };
        let header = [
            self.expression(open + 2, open + first)?,
            self.expression(open + first + 1, open + second)?,
            self.expression(open + second + 1, end)?,
        ];
        self.position = end + 2;
        self.advance();
        Ok(self.arena.alloc(header))
    }

    /// The parts of the expression in `start..end`.
    pub(super) fn expression(&mut self, start: usize, end: usize) -> Parsed<Word<'a>> {
        let mark = self.parts.len();
        self.enclosed(start, end, Self::expression_parts)?;
        Ok(self.word_from(start, mark))
    }

    fn expression_parts(&mut self) -> Parsed<()> {
        let start = self.position;
        let (mut parentheses, mut brackets) = (0_isize, 0_isize);
        let mut balanced = true;
        loop {
            let run = self.position;
            let length =
                self.rest(run).iter().take_while(|byte| !b"$`\"'\\".contains(byte)).count();
            self.position += length;
            let text = &self.text[run..self.position];
            for byte in text.bytes() {
                parentheses += isize::from(byte == b'(') - isize::from(byte == b')');
                brackets += isize::from(byte == b'[') - isize::from(byte == b']');
                balanced &= parentheses >= 0 && brackets >= 0 && byte != b'}';
            }
            if length > 0 {
                self.parts.push(Part::Literal(text));
            }
            match self.byte(self.position) {
                b'$' | b'`' => self.expansion(Context::Rescanned)?,
                b'"' => self.double_quoted(Context::Rescanned)?,
                b'\'' => self.weak_single_quoted(true)?,
                b'\\' => self.weak_escape(),
                _ => break,
            }
        }
        // The count that found the end knew nothing of nested expansions.
        if !balanced || parentheses != 0 || brackets != 0 {
            self.doubt(start, self.position, "the brackets in an expression do not pair up");
        }
        Ok(())
    }
}
