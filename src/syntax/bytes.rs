//! Classes of bytes, and scans over them.

use crate::scan::{self, Block, Hits};

/// Ends a run of unquoted text: a metacharacter, a quote or an expansion.
pub(super) const SPECIAL: u8 = 1;
pub(super) const GLOB: u8 = 2;
pub(super) const BRACE: u8 = 4;
pub(super) const TILDE: u8 = 8;
pub(super) const EQUALS: u8 = 16;
/// Ends a word, and is no part of a redirection.
pub(super) const SEPARATOR: u8 = 64;

static CLASSES: [u8; 256] = {
    let mut table = [0; 256];
    let mut byte = 0;
    while byte < 128 {
        table[byte as usize] = match byte {
            b' ' | b'\t' | b'\n' | b';' | b'&' | b'|' | b')' => SPECIAL | SEPARATOR,
            b'\'' | b'"' | b'\\' | b'$' | b'`' | b'<' | b'>' | b'(' => SPECIAL,
            b'*' | b'?' | b'[' => GLOB,
            b'{' => BRACE,
            b'~' => TILDE,
            b'=' => EQUALS,
            _ => 0,
        };
        byte += 1;
    }
    table
};

pub(super) fn classes(byte: u8) -> u8 {
    CLASSES[usize::from(byte)]
}

/// Every byte that has a class, and a few more, which makes for fewer comparisons.
#[inline(always)]
fn may_have_class(block: Block) -> Hits {
    block.is_in(0..=b'*')
        | block.is_in(b';'..=b'?')
        | block.is_in(b'['..=b'\\')
        | block.is(b'`')
        | block.is_in(b'{'..=b'~')
}

/// The end of the unquoted text from `from` that has none of the `stops` classes, the classes that
/// it has, and those of the byte after it. The end of the text counts as a separator.
#[inline(always)]
pub(super) fn unquoted_run(bytes: &[u8], mut from: usize, stops: u8) -> (usize, u8, u8) {
    let mut inside = 0;
    loop {
        let end = scan::position(bytes, from, may_have_class);
        let next = bytes.get(end).map_or(SPECIAL | SEPARATOR, |&byte| classes(byte));
        if next & stops != 0 {
            return (end, inside, next);
        }
        (from, inside) = (end + 1, inside | next);
    }
}

/// The offset of the next byte that means something in double quotes, or else the length.
#[inline]
pub(super) fn quoted_run_end(bytes: &[u8], from: usize) -> usize {
    scan::position(bytes, from, |block| block.is_any(b"\"\\$`"))
}

/// Whether the byte ends an unquoted word.
pub(super) fn is_metacharacter(byte: u8) -> bool {
    classes(byte) & SEPARATOR != 0 || matches!(byte, b'<' | b'>' | b'(')
}

pub(super) fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// The length of the variable name that the bytes start with; 0 for none.
pub(super) fn name_length(bytes: &[u8]) -> usize {
    if bytes.first().is_some_and(u8::is_ascii_digit) {
        return 0;
    }
    bytes.iter().take_while(|&&byte| is_name_byte(byte)).count()
}

#[test]
fn a_run_ends_at_every_byte_that_has_a_class() {
    for byte in 0..=u8::MAX {
        let (end, ..) = unquoted_run(&[b'a', byte], 0, u8::MAX);
        assert_eq!(end == 1, classes(byte) != 0, "{byte}");
    }
}
