//! CSV and TSV.
//!
//! General CSV readers accept any quoting, so one unclosed quote silently swallows the rows after
//! it. Here quoting is strict: such a row is reported, and reading goes on at its second line.

use std::borrow::Cow;

use smallvec::SmallVec;

use super::chunk::{Chunk, Command, Field, Framer, Sink, Value};
use super::input::Input;
use super::names::{command_rank, listing, same_name};

const SEPARATORS: [u8; 4] = [b',', b';', b'\t', b'|'];
/// How many lines of titles and notes may stand above the header.
const MAX_PREAMBLE: usize = 10;

type Cells<'a> = SmallVec<[Cow<'a, [u8]>; 8]>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Flaw {
    Unclosed,
    TextAfterQuote,
}

impl Flaw {
    fn message(self) -> &'static str {
        match self {
            Self::Unclosed => "a quoted cell is not closed",
            Self::TextAfterQuote => "text follows a closing quote; double the quotes inside a cell",
        }
    }
}

/// What stands between cells; nothing in a table of one column.
#[derive(Clone, Copy)]
pub(super) struct Separator(Option<u8>);

impl Separator {
    /// Visits each cell, with whether it was quoted. `in_quotes` continues a quoted cell.
    fn scan<'a>(
        self,
        mut text: &'a [u8],
        mut in_quotes: bool,
        mut visit: impl FnMut(&'a [u8], bool),
    ) -> Result<(), Flaw> {
        loop {
            text = without_spaces(text);
            let body = if in_quotes { Some(text) } else { text.strip_prefix(b"\"") };
            let quoted = match body.map(|body| self.quoted_cell(body)) {
                Some(Err(Flaw::TextAfterQuote)) if !in_quotes && self.has_bare_quotes() => None,
                quoted => quoted.transpose()?,
            };
            let (cell, rest) = quoted.unwrap_or_else(|| {
                let end = self.0.and_then(|separator| memchr::memchr(separator, text));
                text.split_at(end.unwrap_or(text.len()))
            });
            visit(cell, quoted.is_some());
            let Some((_, next)) = rest.split_first() else { return Ok(()) };
            (text, in_quotes) = (next, false);
        }
    }

    /// Many writers of TSV quote nothing, so that a cell may be `"$HOME/bin/tool" --help`.
    fn has_bare_quotes(self) -> bool {
        matches!(self.0, Some(b'\t') | None)
    }

    /// Splits what follows an opening quote into the cell and the text from the next separator on.
    fn quoted_cell(self, body: &[u8]) -> Result<(&[u8], &[u8]), Flaw> {
        let mut quotes = memchr::memchr_iter(b'"', body);
        while let Some(quote) = quotes.next() {
            if body.get(quote + 1) == Some(&b'"') {
                quotes.next();
                continue;
            }
            let rest = without_spaces(&body[quote + 1..]);
            let ends_cell = rest.is_empty() || rest.first() == self.0.as_ref();
            return if ends_cell { Ok((&body[..quote], rest)) } else { Err(Flaw::TextAfterQuote) };
        }
        Err(Flaw::Unclosed)
    }

    fn cells(self, text: &[u8]) -> Result<Cells<'_>, Flaw> {
        let mut cells = Cells::new();
        self.scan(text, false, |cell, quoted| {
            cells.push(if quoted { undouble_quotes(cell) } else { Cow::Borrowed(cell) });
        })?;
        Ok(cells)
    }
}

fn without_spaces(text: &[u8]) -> &[u8] {
    &text[text.iter().take_while(|&&byte| byte == b' ').count()..]
}

fn undouble_quotes(cell: &[u8]) -> Cow<'_, [u8]> {
    if !cell.contains(&b'"') {
        return Cow::Borrowed(cell);
    }
    // Every second piece that ends at a quote is the second quote of a pair.
    let pieces: Vec<&[u8]> = cell.split_inclusive(|&byte| byte == b'"').step_by(2).collect();
    Cow::Owned(pieces.concat())
}

pub(super) struct Header {
    separator: Separator,
    names: Vec<String>,
    command: usize,
    /// How many lines that are not blank stand above the first row.
    height: usize,
}

impl Header {
    /// Finds the header among the first lines, or says which columns there are.
    pub fn find(input: &Input, wanted: Option<&str>) -> Result<Self, String> {
        let lines = input.first_lines().take(MAX_PREAMBLE + 1).enumerate();
        let candidates: Vec<Self> =
            lines.map(|(index, line)| Self::read(line, index + 1)).collect();
        let rank = |name: &str| match wanted {
            Some(wanted) => same_name(wanted, name).then_some(usize::from(wanted != name)),
            None => command_rank(name),
        };
        let best_rank = |header: &Self| header.names.iter().filter_map(|name| rank(name)).min();
        // A title of one word, or a row that mentions `cmd`, must not pass for the header.
        let is_header = |header: &&Self| {
            let has_number = header.names.iter().any(|name| name.parse::<u64>().is_ok());
            best_rank(header).is_some() && (header.height == 1 || !has_number)
        };
        let mut headers = candidates.iter().filter(is_header);
        let first = headers.next();
        let wider = headers.find(|header| header.height <= 3 && header.names.len() > 1);
        if let Some(header) = first.filter(|first| first.names.len() > 1).or(wider).or(first) {
            let best = best_rank(header);
            let mut columns = (0..header.names.len()).filter(|&at| rank(&header.names[at]) == best);
            return match (columns.next(), columns.next()) {
                (Some(command), None) => {
                    Ok(Self { command, names: header.names.clone(), ..*header })
                }
                _ => Err(header.complaint("more than one column may hold the command")),
            };
        }
        let Some(likeliest) = Self::likeliest(candidates) else { return Err("no header".into()) };
        match wanted.map(|wanted| (wanted, wanted.parse::<usize>())) {
            Some((_, Ok(number))) if (1..=likeliest.names.len()).contains(&number) => {
                let names = (1..=likeliest.names.len()).map(|at| format!("column{at}")).collect();
                Ok(Self { names, command: number - 1, height: 0, ..likeliest })
            }
            Some((wanted, _)) => Err(likeliest.complaint(&format!("no column `{wanted}`"))),
            None => Err(likeliest.complaint("no column is called `command`")),
        }
    }

    /// Whether a file of no known kind starts with a header that names the command.
    pub fn is_evident(input: &Input) -> bool {
        let is_name =
            |name: &String| name.chars().all(|c| c.is_alphanumeric() || " _-.".contains(c));
        let is_plain = |header: &Self| header.height == 1 && header.names.iter().all(is_name);
        Self::find(input, None).is_ok_and(|header| is_plain(&header) && header.names.len() > 1)
    }

    /// Reads a line as a header, with the separator that gives it the most cells.
    fn read(line: &[u8], height: usize) -> Self {
        let split = |separator| {
            let cells = Separator(separator).cells(line).unwrap_or_default();
            let names = cells.iter().map(|cell| String::from_utf8_lossy(cell).trim().to_owned());
            Self { separator: Separator(separator), names: names.collect(), command: 0, height }
        };
        let wider =
            |best: Self, next: Self| if next.names.len() > best.names.len() { next } else { best };
        SEPARATORS.into_iter().map(Some).map(split).fold(split(None), wider)
    }

    /// The first line with several names, or else the first.
    fn likeliest(mut candidates: Vec<Self>) -> Option<Self> {
        let is_wide =
            |header: &Self| header.names.iter().filter(|name| !name.is_empty()).count() > 1;
        let position = candidates.iter().position(is_wide).unwrap_or_default();
        (!candidates.is_empty()).then(|| candidates.swap_remove(position))
    }

    fn complaint(&self, problem: &str) -> String {
        format!("{problem}; name one with --column. The columns are {}", listing(&self.names))
    }

    pub fn framer(&self) -> Rows {
        Rows { separator: self.separator, lines_to_skip: self.height, broken_until: 0 }
    }

    pub fn decode(&self, record: &[u8], sink: &mut Sink) {
        let cells = match self.separator.cells(record) {
            Ok(cells) => cells,
            Err(flaw) => return sink.fail(flaw.message()),
        };
        let Some(last) = cells.iter().rposition(|cell| !cell.trim_ascii().is_empty()) else {
            return;
        };
        let named = self.names.iter().rposition(|name| !name.is_empty()).unwrap_or_default();
        if last >= self.names.len() || cells.len() <= named {
            let (found, expected) = (cells.len(), self.names.len());
            let row = String::from_utf8_lossy(record);
            return sink.fail(&format!(
                "the header has {expected} cells but this row has {found}: {row:.60}"
            ));
        }
        if cells[self.command].trim_ascii().is_empty() {
            return sink.fail(&format!("the cell in `{}` is empty", self.names[self.command]));
        }
        let others = self.names.iter().zip(&cells).enumerate();
        let fields: SmallVec<[Field; 8]> = others
            .filter(|(at, (name, cell))| {
                *at != self.command && !(name.is_empty() && cell.is_empty())
            })
            .map(|(_, (name, cell))| (name.into(), Value::Text(String::from_utf8_lossy(cell))))
            .collect();
        sink.row(Command::Bytes(&cells[self.command]), &fields);
    }
}

/// Cuts a table into rows, which span lines where a quoted cell does.
pub(super) struct Rows {
    separator: Separator,
    lines_to_skip: usize,
    /// A quote that opens before this line is known not to close. Keeps the time linear.
    broken_until: u64,
}

impl Framer for Rows {
    fn advance(&mut self, input: &mut Input, chunk: &mut Chunk) -> bool {
        let bytes = &mut chunk.bytes;
        let mark = input.mark(bytes);
        if !input.read_line(mark, bytes) {
            return false;
        }
        let first = input.content(&bytes[mark.start..]);
        if self.lines_to_skip > 0 {
            self.lines_to_skip -= usize::from(!first.trim_ascii().is_empty());
            bytes.truncate(mark.start);
            return true;
        }
        let mut state = self.separator.scan(first, false, |_, _| {});
        if state == Err(Flaw::Unclosed) && !mark.is_too_large(bytes) {
            let second = input.mark(bytes);
            while state == Err(Flaw::Unclosed) && mark.line >= self.broken_until {
                let line = input.mark(bytes);
                if mark.is_too_large(bytes) || !input.read_line(line, bytes) {
                    break;
                }
                state = self.separator.scan(input.content(&bytes[line.start..]), true, |_, _| {});
            }
            if state.is_err() {
                self.broken_until = self.broken_until.max(input.line - 1);
                input.rewind(second, bytes);
                chunk.reject(mark, Flaw::Unclosed.message());
                return true;
            }
        }
        chunk.seal_lines(mark, input);
        true
    }
}
