//! Commands as other languages hold them.

use shell_classify::{Analysis, Classifier};

/// What a binding puts in place of a lone surrogate. It is never valid UTF-8, so the command is a
/// syntax error, and it counts as one of every unit, so spans still hold.
pub const NOT_TEXT: u8 = 0xff;

/// A command, in bytes that need not be UTF-8.
#[derive(Clone, Copy, Debug)]
pub enum Input<'a> {
    /// Shell text.
    Text(&'a [u8]),
    /// Words that no shell will read again.
    Argv(&'a [Vec<u8>]),
}

impl Input<'_> {
    pub(crate) fn analyze(self, classifier: &Classifier) -> Analysis {
        match self {
            Self::Text(text) => classifier.analyze_bytes(text),
            Self::Argv(words) => {
                match words.iter().map(|word| str::from_utf8(word)).collect::<Result<Vec<_>, _>>() {
                    Ok(words) => classifier.analyze_argv(&words),
                    Err(_) => classifier.analyze_bytes(&quote_each(words)),
                }
            }
        }
    }
}

fn quote_each(words: &[Vec<u8>]) -> Vec<u8> {
    let quote = |word: &Vec<u8>| {
        let pieces: Vec<_> = word.split(|&byte| byte == b'\'').collect();
        [&b"'"[..], &pieces.join(&br"'\''"[..]), b"'"].concat()
    };
    words.iter().map(quote).collect::<Vec<_>>().join(&b' ')
}

/// What a span counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Units {
    /// As in C, and for byte strings everywhere.
    Bytes,
    /// As in Python.
    CodePoints,
    /// As in JavaScript.
    Utf16,
}

impl Units {
    /// The position in these units of each byte offset, the text's end included.
    pub(crate) fn positions(self, text: &str) -> Vec<usize> {
        let width = |byte: u8| match (self, byte) {
            (Self::CodePoints | Self::Utf16, 0x80..=0xbf) => 0,
            (Self::Utf16, 0xf0..) => 2,
            _ => 1,
        };
        let ends = text.bytes().scan(0, |position, byte| {
            *position += width(byte);
            Some(*position)
        });
        [0].into_iter().chain(ends).collect()
    }
}
