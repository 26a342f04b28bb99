//! Cuts a JSON document of any size into records, without parsing them.
//!
//! A record is an item of a top-level array, or a top-level value. A top-level object that is too
//! large to hold is cut further: each item of its member `key` becomes `{"key":[item]}`.

use crate::cli::corpus::chunk::{Chunk, Framer, Kind};
use crate::cli::corpus::input::{Input, Mark, TOO_LARGE};

#[derive(Default)]
pub(crate) struct Document {
    place: Place,
}

#[derive(Default)]
enum Place {
    #[default]
    Top,
    Array,
    /// Between the members of a large object, which started on `line`. It has been `cut` if it
    /// had an array.
    Object {
        line: u64,
        cut: bool,
    },
    /// In an array that is the member `key`, as written, of a large object.
    Member {
        key: Vec<u8>,
    },
}

impl Framer for Document {
    fn advance(&mut self, input: &mut Input, chunk: &mut Chunk) -> bool {
        let next = next_token(input);
        let mark = input.mark(&chunk.bytes);
        let Some(next) = next else {
            if !matches!(self.place, Place::Top) {
                chunk.reject(mark, "not valid JSON: the file ends before its closing bracket");
            }
            return false;
        };
        let mut enter = |place| {
            input.skip(1);
            place
        };
        match (&self.place, next) {
            (Place::Top, b'[') => self.place = enter(Place::Array),
            (Place::Array, b']') => self.place = enter(Place::Top),
            (Place::Member { .. }, b']') => {
                self.place = enter(Place::Object { line: 0, cut: true })
            }
            (&Place::Object { line, cut }, b'}') => {
                self.place = enter(Place::Top);
                if !cut {
                    chunk.reject(Mark { line, ..mark }, TOO_LARGE);
                }
            }
            (Place::Top, b'{') => {
                if read_value(input, mark, &mut chunk.bytes, Oversize::Stop) {
                    chunk.seal(mark, Kind::Whole);
                } else {
                    input.rewind(mark, &mut chunk.bytes);
                    chunk.bytes.shrink_to_fit();
                    input.skip(1);
                    self.place = Place::Object { line: mark.line, cut: false };
                }
            }
            (Place::Top | Place::Array, _) => {
                read_value(input, mark, &mut chunk.bytes, Oversize::Skip);
                chunk.seal(mark, Kind::Whole);
            }
            (Place::Object { .. }, _) => {
                read_value(input, mark, &mut chunk.bytes, Oversize::Skip);
                let key = chunk.bytes.split_off(mark.start);
                if next_token(input) == Some(b':') {
                    input.skip(1);
                    if next_token(input) == Some(b'[') {
                        input.skip(1);
                        self.place = Place::Member { key };
                    }
                }
            }
            (Place::Member { key }, _) => {
                chunk.bytes.extend([b"{", &key[..], b":["].concat());
                read_value(input, mark, &mut chunk.bytes, Oversize::Skip);
                chunk.bytes.extend(b"]}");
                chunk.seal(mark, Kind::Fragment);
            }
        }
        true
    }
}

/// Passes over white space and commas, and shows the next byte.
fn next_token(input: &mut Input) -> Option<u8> {
    loop {
        let next = input.peek();
        let gap =
            next.iter().take_while(|&&byte| byte.is_ascii_whitespace() || byte == b',').count();
        let (token, ended) = (next.get(gap).copied(), next.is_empty());
        input.skip(gap);
        if token.is_some() || ended {
            return token;
        }
    }
}

#[derive(PartialEq)]
enum Oversize {
    Stop,
    Skip,
}

/// Appends the next value, or as much as `record` may hold. Returns `false` if it stopped short.
fn read_value(input: &mut Input, record: Mark, bytes: &mut Vec<u8>, oversize: Oversize) -> bool {
    let mut scanner = Scanner::default();
    loop {
        let next = input.peek();
        let end = scanner.find_end(next);
        let count = end.unwrap_or(next.len());
        if !record.is_too_large(bytes) {
            bytes.extend_from_slice(&next[..count]);
        }
        input.skip(count);
        if oversize == Oversize::Stop && record.is_too_large(bytes) {
            return false;
        }
        if end.is_some() || count == 0 {
            return true;
        }
    }
}

/// Finds where a value ends. A broken one is ended early, so that it spares the values after it.
#[derive(Default)]
struct Scanner {
    first: Option<u8>,
    /// The last byte that is neither white space nor in a string.
    last: u8,
    depth: usize,
    in_string: bool,
    escaped: bool,
}

impl Scanner {
    fn find_end(&mut self, text: &[u8]) -> Option<usize> {
        let mut at = 0;
        while at < text.len() {
            if std::mem::take(&mut self.escaped) {
                at += 1;
            } else if self.in_string {
                at += memchr::memchr3(b'"', b'\\', b'\n', &text[at..])? + 1;
                self.escaped = text[at - 1] == b'\\';
                self.in_string = self.escaped;
                if !self.in_string && self.depth == 0 {
                    return Some(at);
                }
            } else {
                let byte = text[at];
                if self.starts_another(byte) {
                    return Some(at);
                }
                self.first.get_or_insert(byte);
                at += 1;
                match byte {
                    b'"' => self.in_string = true,
                    b'{' | b'[' => self.depth += 1,
                    b'}' | b']' if self.depth <= 1 => return Some(at),
                    b'}' | b']' => self.depth -= 1,
                    _ => {}
                }
                if !byte.is_ascii_whitespace() {
                    self.last = byte;
                }
            }
        }
        None
    }

    /// Whether `byte`, outside a string, cannot belong to this value.
    fn starts_another(&self, byte: u8) -> bool {
        match (self.first, self.depth) {
            (None, _) => false,
            (_, 0) => matches!(byte, b',' | b']' | b'}' | b'{' | b'[' | b'\n'),
            (Some(b'{'), 1) => byte == b']' || byte == b'{' && self.last != b':',
            _ => false,
        }
    }
}
