//! A run of raw records from one file, and the rows that they decode to.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use serde::Serialize;
use serde_json::value::RawValue;

use super::input::{Input, Mark, TOO_LARGE};
use super::{json, lines, table};
use crate::{Analysis, Classifier, visible};

/// A chunk is full at either size: about a millisecond of work, which outweighs handing it over.
const CHUNK_BYTES: usize = 96 << 10;
const CHUNK_RECORDS: usize = 1024;

/// Cuts one format into records.
pub(super) trait Framer: Send {
    /// Reads on, adding any record that it completes. Returns `false` at the end.
    fn advance(&mut self, input: &mut Input, chunk: &mut Chunk) -> bool;
}

/// What the bytes of a record mean.
#[derive(Clone, Default)]
pub(super) enum Layout {
    /// The command itself.
    #[default]
    Plain,
    /// A timestamp, which may be empty, a tab and the command.
    Timed,
    Json(Arc<json::Selector>),
    Table(Arc<table::Header>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Whole,
    /// A piece of a document too large to hold. It need not have a command.
    Fragment,
    /// The bytes say why a row is bad.
    Error,
    /// The bytes say why something in a transcript was passed over.
    Warning,
}

pub(super) struct Record {
    pub range: Range<usize>,
    pub line: u64,
    pub kind: Kind,
}

#[derive(Default)]
pub(super) struct Chunk {
    pub file: Arc<str>,
    pub layout: Layout,
    pub bytes: Vec<u8>,
    pub records: Vec<Record>,
}

impl Chunk {
    pub fn new(file: Arc<str>, layout: Layout) -> Self {
        let bytes = Vec::with_capacity(CHUNK_BYTES + CHUNK_BYTES / 8);
        Self { file, layout, bytes, records: Vec::with_capacity(CHUNK_RECORDS) }
    }

    pub fn is_full(&self) -> bool {
        self.bytes.len() >= CHUNK_BYTES || self.records.len() >= CHUNK_RECORDS
    }

    /// Makes a record of the bytes appended since `mark`.
    pub fn seal(&mut self, mark: Mark, kind: Kind) {
        if mark.is_too_large(&self.bytes) {
            return self.reject(mark, TOO_LARGE);
        }
        self.records.push(Record { range: mark.start..self.bytes.len(), line: mark.line, kind });
    }

    /// Like [`Self::seal`], without the last line's end. Blank text makes no record.
    pub fn seal_lines(&mut self, mark: Mark, input: &Input) {
        let text = input.content(&self.bytes[mark.start..]);
        if text.trim_ascii_start().is_empty() && !mark.is_too_large(&self.bytes) {
            return self.bytes.truncate(mark.start);
        }
        if !mark.is_too_large(&self.bytes) {
            self.bytes.truncate(mark.start + text.len());
        }
        self.seal(mark, Kind::Whole);
    }

    /// Replaces the bytes appended since `mark` with an error.
    pub fn reject(&mut self, mark: Mark, message: &str) {
        self.bytes.truncate(mark.start);
        self.push(mark.line, Kind::Error, &[message.as_bytes()]);
    }

    /// Adds a record made of `pieces`.
    pub fn push(&mut self, line: u64, kind: Kind, pieces: &[&[u8]]) {
        let mark = Mark { line, start: self.bytes.len() };
        pieces.iter().for_each(|piece| self.bytes.extend_from_slice(piece));
        self.seal(mark, kind);
    }

    pub fn bytes_of(&self, record: &Record) -> &[u8] {
        &self.bytes[record.range.clone()]
    }

    /// Decodes the records, in order.
    pub fn rows(&self, visit: &mut dyn FnMut(Result<Row, BadRow>)) {
        for record in &self.records {
            let bytes = self.bytes_of(record);
            let mut sink = Sink { file: &self.file, line: record.line, visit };
            match (record.kind, &self.layout) {
                (Kind::Error | Kind::Warning, _) => {
                    let message = String::from_utf8_lossy(bytes);
                    sink.report(&message, record.kind == Kind::Warning);
                }
                (_, Layout::Plain) => sink.row(Command::Bytes(bytes), &[]),
                (_, Layout::Timed) => lines::decode_timed(bytes, &mut sink),
                (kind, Layout::Json(selector)) => selector.decode(bytes, kind, &mut sink),
                (_, Layout::Table(header)) => header.decode(bytes, &mut sink),
            }
        }
    }
}

/// Where a decoder puts what it finds in one record.
pub(super) struct Sink<'a> {
    file: &'a str,
    pub line: u64,
    visit: &'a mut dyn FnMut(Result<Row, BadRow>),
}

impl Sink<'_> {
    pub fn row(&mut self, command: Command, fields: &[Field]) {
        (self.visit)(Ok(Row { file: self.file, line: self.line, command, fields }));
    }

    pub fn fail(&mut self, error: &str) {
        self.report(error, false);
    }

    fn report(&mut self, error: &str, is_warning: bool) {
        (self.visit)(Err(BadRow { error, file: self.file, line: self.line, is_warning }));
    }
}

pub(super) enum Command<'a> {
    /// With the JSON string that it was written as.
    Text(&'a str, &'a RawValue),
    Bytes(&'a [u8]),
    Argv(&'a [Cow<'a, str>]),
}

pub(crate) type Field<'a> = (Cow<'a, str>, Value<'a>);

/// The value of one of a row's other fields.
#[derive(Clone, Serialize)]
#[serde(untagged)]
pub(crate) enum Value<'a> {
    Json(&'a RawValue),
    Text(Cow<'a, str>),
}

impl Value<'_> {
    /// A string's content, nothing for `null`, and other JSON as it is written.
    pub fn text(&self) -> Cow<'_, str> {
        match self {
            Self::Text(text) => Cow::Borrowed(text),
            Self::Json(raw) if raw.get() == "null" => Cow::Borrowed(""),
            Self::Json(raw) => json::Json(raw).text().unwrap_or(Cow::Borrowed(raw.get())),
        }
    }
}

/// One command of a corpus.
pub(crate) struct Row<'a> {
    pub file: &'a str,
    pub line: u64,
    command: Command<'a>,
    /// The row's fields besides the command.
    pub fields: &'a [Field<'a>],
}

impl Row<'_> {
    /// `file:line`, for a terminal.
    pub fn place(&self) -> String {
        format!("{}:{}", visible(self.file), self.line)
    }

    /// The command as a JSON string, if that is how it was read.
    pub fn json(&self) -> Option<&RawValue> {
        if let Command::Text(_, written) = self.command { Some(written) } else { None }
    }

    pub fn analyze(&self, classifier: &Classifier) -> Analysis {
        match self.command {
            Command::Text(text, _) => classifier.analyze(text),
            Command::Bytes(bytes) => classifier.analyze_bytes(bytes),
            Command::Argv(argv) => classifier.analyze_argv(argv),
        }
    }

    /// Whether `analysis` holds this very command, with nothing replaced or cut.
    pub fn is_text_of(&self, analysis: &Analysis) -> bool {
        match self.command {
            Command::Text(text, _) => text == analysis.text(),
            Command::Bytes(bytes) => bytes == analysis.text().as_bytes(),
            Command::Argv(_) => true,
        }
    }

    /// The command as text, whole even where `analysis` has cut it.
    pub fn text<'a>(&'a self, analysis: &'a Analysis) -> Cow<'a, str> {
        match self.command {
            Command::Text(text, _) => Cow::Borrowed(text),
            Command::Bytes(_) if self.is_text_of(analysis) => analysis.text().into(),
            Command::Bytes(bytes) => String::from_utf8_lossy(bytes),
            Command::Argv(_) => Cow::Borrowed(analysis.text()),
        }
    }
}

/// A row that could not be read.
#[derive(Serialize)]
pub(crate) struct BadRow<'a> {
    pub error: &'a str,
    pub file: &'a str,
    pub line: u64,
    /// It is part of a transcript, where broken and foreign records are to be expected.
    #[serde(skip)]
    pub(super) is_warning: bool,
}

impl fmt::Display for BadRow<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}: {}", visible(self.file), self.line, visible(self.error))
    }
}
