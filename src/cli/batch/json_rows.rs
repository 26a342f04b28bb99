//! Verdicts as JSON lines.

use std::borrow::Cow;
use std::io::Write;

use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::Verdict;
use crate::cli::corpus::Row;
use crate::visible::is_hidden;

/// A row's own field of such a name would pass for ours.
const OUR_FIELDS: [&str; 11] = [
    "class",
    "command",
    "commands",
    "decided_by",
    "decision",
    "error",
    "findings",
    "paths",
    "reason",
    "scope",
    "suggestions",
];

pub(super) struct JsonRows {
    pub locations: bool,
}

impl JsonRows {
    pub fn write(&self, row: &Row, verdict: &Verdict, output: &mut Vec<u8>) {
        write_json_line(&Line { row, verdict, locations: self.locations }, output);
    }
}

struct Line<'a> {
    row: &'a Row<'a>,
    verdict: &'a Verdict,
    locations: bool,
}

impl Serialize for Line<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { row, verdict, locations } = *self;
        let mut map = serializer.serialize_map(None)?;
        match row.json() {
            Some(written) => map.serialize_entry("command", written)?,
            None => map.serialize_entry("command", &row.text(verdict.analysis()))?,
        }
        verdict.serialize_fields(&mut map)?;
        if locations {
            map.serialize_entry("file", row.file)?;
            map.serialize_entry("line", &row.line)?;
        }
        for (name, value) in row.fields {
            let is_ours =
                OUR_FIELDS.contains(&&**name) || locations && matches!(&**name, "file" | "line");
            map.serialize_entry(
                &if is_ours { renamed(name, row) } else { Cow::Borrowed(&**name) },
                value,
            )?;
        }
        map.end()
    }
}

/// A name for a row's field that clashes with one of ours.
pub(super) fn renamed(name: &str, row: &Row) -> Cow<'static, str> {
    let mut name = format!("input_{name}");
    while row.fields.iter().any(|(other, _)| *other == name) {
        name.insert_str(0, "input_");
    }
    name.into()
}

/// Appends `value` as one line, in which no character can hide or steer a terminal.
pub(crate) fn write_json_line(value: &impl Serialize, output: &mut Vec<u8>) {
    let start = output.len();
    // Neither writing to memory nor serializing our own types can fail.
    let _ = serde_json::to_writer(&mut *output, value);
    if find_hidden(&output[start..]).is_some() {
        let line = output.split_off(start);
        escape_hidden(&line, output);
    }
    output.push(b'\n');
}

/// The first control or invisible character, and its offset.
fn find_hidden(json: &[u8]) -> Option<(usize, char)> {
    const BLOCK: usize = 32;
    let is_plain = |byte: &u8| (b' '..=b'~').contains(byte);
    // Folding, unlike searching, compiles to vector instructions.
    let is_plain_block =
        |block: &&[u8; BLOCK]| block.iter().fold(true, |plain, byte| plain & is_plain(byte));
    let mut at = 0;
    loop {
        at += BLOCK * json[at..].as_chunks().0.iter().take_while(is_plain_block).count();
        at += json[at..].iter().position(|byte| !is_plain(byte))?;
        let next = &json[at..json.len().min(at + 4)];
        let character = next.utf8_chunks().next()?.valid().chars().next()?;
        if character < ' ' || is_hidden(character) {
            return Some((at, character));
        }
        at += character.len_utf8();
    }
}

fn escape_hidden(mut json: &[u8], output: &mut Vec<u8>) {
    while let Some((at, character)) = find_hidden(json) {
        output.extend_from_slice(&json[..at]);
        // A bare control character is white space, copied with a field of an indented document.
        if character >= ' ' {
            for unit in character.encode_utf16(&mut [0; 2]) {
                let _ = write!(output, "\\u{unit:04x}");
            }
        }
        json = &json[at + character.len_utf8()..];
    }
    output.extend_from_slice(json);
}
