//! Classes of bytes, and scans over them.

/// Ends a run of unquoted text: a metacharacter, a quote or an expansion.
pub(super) const SPECIAL: u8 = 1;
pub(super) const GLOB: u8 = 2;
pub(super) const BRACE: u8 = 4;
pub(super) const TILDE: u8 = 8;
pub(super) const EQUALS: u8 = 16;
/// Ends a run of text in double quotes.
pub(super) const ACTIVE_IN_QUOTES: u8 = 32;
/// Ends a word, and is no part of a redirection.
pub(super) const SEPARATOR: u8 = 64;

static CLASSES: [u8; 256] = {
    let mut table = [0; 256];
    let mut byte = 0;
    while byte < 128 {
        table[byte as usize] = match byte {
            b'"' | b'\\' | b'$' | b'`' => SPECIAL | ACTIVE_IN_QUOTES,
            b' ' | b'\t' | b'\n' | b';' | b'&' | b'|' | b')' => SPECIAL | SEPARATOR,
            b'\'' | b'<' | b'>' | b'(' => SPECIAL,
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

/// The number of bytes before the first that is in one of the `stops` classes.
#[inline]
pub(super) fn run_length(bytes: &[u8], stops: u8) -> usize {
    // Words are short and of any length, so a branch for each byte would be mispredicted once a word.
    let (chunks, tail) = bytes.as_chunks::<8>();
    for (index, chunk) in chunks.iter().enumerate() {
        let found = u64::from_le_bytes(chunk.map(classes)) & u64::from_le_bytes([stops; 8]);
        if found != 0 {
            return index * 8 + found.trailing_zeros() as usize / 8;
        }
    }
    chunks.len() * 8 + tail.iter().take_while(|&&byte| classes(byte) & stops == 0).count()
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
