//! `$'…'`.

use bumpalo::collections::Vec;

use super::ast::Part;
use super::parser::{Parsed, Parser};

enum Escape {
    Byte(u8),
    /// Its value depends on the locale or the version of bash.
    Unknown,
    /// Not an escape: bash keeps the backslash, and zsh drops it.
    Unrecognised,
}

/// The value of up to `most` leading digits, and how many there were.
fn number(bytes: &[u8], radix: u32, most: usize) -> (u32, usize) {
    let digits = bytes.iter().take(most).map_while(|&byte| char::from(byte).to_digit(radix));
    digits.fold((0, 0), |(value, count), digit| (value * radix + digit, count + 1))
}

/// Decodes what follows a backslash, and says how many bytes that took.
fn decode_escape(bytes: &[u8]) -> (Escape, usize) {
    let byte = match bytes[0] {
        b'a' => 7,
        b'b' => 8,
        b'e' | b'E' => 27,
        b'f' => 12,
        b'n' => b'\n',
        b'r' => b'\r',
        b't' => b'\t',
        b'v' => 11,
        byte @ (b'\\' | b'\'' | b'"' | b'?') => byte,
        b'0'..=b'7' => {
            let (value, count) = number(bytes, 8, 3);
            return (Escape::Byte(value as u8), count);
        }
        b'x' if bytes.get(1) == Some(&b'{') => return (Escape::Unknown, 1),
        letter @ (b'x' | b'u' | b'U') => {
            let most = match letter {
                b'x' => 2,
                b'u' => 4,
                _ => 8,
            };
            return match number(&bytes[1..], 16, most) {
                (_, 0) => (Escape::Unrecognised, 0),
                (128.., count) if letter != b'x' => (Escape::Unknown, count + 1),
                (value, count) => (Escape::Byte(value as u8), count + 1),
            };
        }
        b'c' => return (Escape::Unknown, 1),
        _ => return (Escape::Unrecognised, 0),
    };
    (Escape::Byte(byte), 1)
}

impl<'a> Parser<'a> {
    /// The offset of the first `quote` from `from` on that no backslash escapes.
    pub(super) fn find_unescaped(&self, quote: u8, mut from: usize) -> Option<usize> {
        loop {
            from += memchr::memchr2(quote, b'\\', self.rest(from))?;
            if self.byte(from) == quote {
                return Some(from);
            }
            from += 2;
        }
    }

    /// Reads the quoted text at `position`, whose `$` is at `start`.
    pub(super) fn ansi_c_quoted(&mut self, start: usize) -> Parsed<Part<'a>> {
        let open = self.position;
        let Some(close) = self.find_unescaped(b'\'', open + 1) else {
            return Err(self.invalid(start, self.text.len(), "a `$'` quote is never closed"));
        };
        self.position = close + 1;
        self.note_bashism(start, close + 1);
        let mut rest = &self.text.as_bytes()[open + 1..close];
        let mut value = Vec::with_capacity_in(rest.len(), self.arena);
        let mut known = true;
        while let [byte, after @ ..] = rest {
            let (escape, length) = match byte {
                b'\\' if !after.is_empty() => decode_escape(after),
                _ => (Escape::Byte(*byte), 0),
            };
            rest = &after[length..];
            match escape {
                Escape::Byte(0) => {
                    // Bash drops the rest of the quotes; zsh ends the whole argument here.
                    if !rest.is_empty() || !self.ends_word(close + 1) {
                        self.note_zsh_hazard(start, close + 1);
                    }
                    break;
                }
                Escape::Byte(byte) => value.push(byte),
                Escape::Unknown => known = false,
                Escape::Unrecognised => {
                    self.note_zsh_hazard(start, close + 1);
                    value.push(b'\\');
                }
            }
        }
        let text = str::from_utf8(value.into_bump_slice()).ok();
        Ok(text.filter(|_| known).map_or(Part::Opaque, Part::Quoted))
    }
}
