//! A byte stream that counts lines, and can look ahead and take bytes back.

use std::io::{self, Read};

/// The largest row, in bytes. A larger one is skipped and reported.
pub(super) const MAX_RECORD: usize = 16 << 20;
pub(super) const TOO_LARGE: &str = "the row is larger than 16 MiB";

/// How much is read at a time, and how much [`Input::head`] shows.
const BLOCK: usize = 64 << 10;

/// A read error looks like the end of the input until [`Input::take_failure`] is called, so that
/// the rows before it still count.
pub(super) struct Input {
    reader: Box<dyn Read + Send>,
    buffer: Vec<u8>,
    start: usize,
    ended: bool,
    failure: Option<io::Error>,
    /// The byte that ends a line.
    pub newline: u8,
    /// The number of the line that the next byte is on.
    pub line: u64,
}

/// Where a record starts, in the input and in the bytes that it is appended to.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    pub line: u64,
    pub start: usize,
}

impl Mark {
    pub fn is_too_large(self, bytes: &[u8]) -> bool {
        bytes.len() - self.start > MAX_RECORD
    }
}

impl Input {
    pub fn new(reader: Box<dyn Read + Send>) -> Self {
        let buffer = Vec::new();
        let mut input =
            Self { reader, buffer, start: 0, ended: false, failure: None, newline: b'\n', line: 1 };
        input.refill();
        if !input.buffer.contains(&b'\n') && input.buffer.contains(&b'\r') {
            input.newline = b'\r';
        }
        input
    }

    /// The first block, before anything is consumed, and whether that is the whole input.
    pub fn head(&self) -> (&[u8], bool) {
        (&self.buffer, self.ended)
    }

    fn refill(&mut self) {
        self.buffer.clear();
        self.buffer.shrink_to(BLOCK);
        self.buffer.reserve(BLOCK);
        self.start = 0;
        self.failure = (&mut self.reader).take(BLOCK as u64).read_to_end(&mut self.buffer).err();
        self.ended = self.buffer.len() < BLOCK || self.failure.is_some();
    }

    /// The next bytes; none at the end.
    pub fn peek(&mut self) -> &[u8] {
        if self.start == self.buffer.len() && !self.ended {
            self.refill();
        }
        &self.buffer[self.start..]
    }

    /// Passes over bytes that [`Self::peek`] showed.
    pub fn skip(&mut self, count: usize) {
        let skipped = &self.buffer[self.start..][..count];
        self.line += memchr::memchr_iter(self.newline, skipped).count() as u64;
        self.start += count;
    }

    pub fn mark(&self, bytes: &[u8]) -> Mark {
        Mark { line: self.line, start: bytes.len() }
    }

    /// Moves what was read since `mark` back into the input.
    pub fn rewind(&mut self, mark: Mark, bytes: &mut Vec<u8>) {
        let taken = &bytes[mark.start..];
        if let Some(start) = self.start.checked_sub(taken.len()) {
            self.buffer[start..self.start].copy_from_slice(taken);
            self.start = start;
        } else {
            self.buffer = [taken, &self.buffer[self.start..]].concat();
            self.start = 0;
        }
        bytes.truncate(mark.start);
        self.line = mark.line;
    }

    /// Appends the next line with its end, unless `record` has grown too large to keep. Returns
    /// whether there was one. A line that a read error cut short does not count.
    pub fn read_line(&mut self, record: Mark, bytes: &mut Vec<u8>) -> bool {
        let (newline, start) = (self.newline, bytes.len());
        let mut found = false;
        loop {
            let next = self.peek();
            if next.is_empty() {
                if self.failure.is_some() {
                    bytes.truncate(start);
                    return false;
                }
                self.line += u64::from(found);
                return found;
            }
            found = true;
            let end = memchr::memchr(newline, next);
            let count = end.map_or(next.len(), |end| end + 1);
            if !record.is_too_large(bytes) {
                bytes.extend_from_slice(&next[..count]);
            }
            self.start += count;
            if end.is_some() {
                self.line += 1;
                return true;
            }
        }
    }

    /// `line` without its end.
    pub fn content<'a>(&self, line: &'a [u8]) -> &'a [u8] {
        let line = line.strip_suffix(&[self.newline]).unwrap_or(line);
        if self.newline == b'\n' { line.strip_suffix(b"\r").unwrap_or(line) } else { line }
    }

    /// The lines of [`Self::head`] that are not blank. The last may be cut short.
    pub fn first_lines(&self) -> impl Iterator<Item = &[u8]> + Clone {
        let lines = self.buffer.split(|&byte| byte == self.newline);
        lines.map(|line| self.content(line)).filter(|line| !line.trim_ascii().is_empty())
    }

    pub fn take_failure(&mut self) -> Option<io::Error> {
        self.failure.take()
    }
}
