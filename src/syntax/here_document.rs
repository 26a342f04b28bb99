//! Here-documents: the delimiter on the command's line, and the body after it.

use std::cell::Cell;

use bumpalo::collections::String;

use super::ast::{Part, RedirectKind, Word};
use super::parser::{Parsed, Parser};
use super::quoting::Context;
use super::word::Mode;

#[derive(Clone, Copy)]
pub(super) struct PendingDocument<'a> {
    delimiter: &'a str,
    /// The delimiter has no quotes, so the body is expanded.
    expands: bool,
    /// `<<-`
    strips_tabs: bool,
    body: &'a Cell<Word<'a>>,
}

impl PendingDocument<'_> {
    fn strip<'t>(&self, line: &'t str) -> &'t str {
        if self.strips_tabs { line.trim_start_matches('\t') } else { line }
    }

    /// Whether a line of a quoted body is the start of the delimiter, and then a backslash.
    fn may_end_early(&self, body: &str) -> bool {
        let backslashes = memchr::memchr_iter(b'\\', body.as_bytes());
        let continued = backslashes.filter(|at| body.as_bytes().get(at + 1) == Some(&b'\n'));
        let mut lines = continued.map(|end| body[..end].rsplit('\n').next().unwrap_or_default());
        !self.expands && lines.any(|line| self.delimiter.starts_with(self.strip(line)))
    }

    fn continues(&self, line: &str) -> bool {
        self.expands && line.bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 1
    }
}

impl<'a> Parser<'a> {
    /// Reads the delimiter, and queues the body for the end of the line.
    pub(super) fn here_document(
        &mut self,
        strips_tabs: bool,
    ) -> Parsed<(RedirectKind<'a>, Word<'a>)> {
        let start = self.token_start;
        let mut target = self.word(Mode::Delimiter)?;
        let source = &self.text[start..self.previous_end];
        let mut delimiter = String::new_in(self.arena);
        for part in target.parts {
            if let Part::Literal(text) | Part::Quoted(text) = part {
                delimiter.push_str(text);
            }
        }
        let mut delimiter = delimiter.into_bump_str();
        let expands = !target.parts.iter().any(|part| matches!(part, Part::Quoted(_)));
        if source.contains(['$', '`', '\n', '\t', '(']) {
            self.doubt(start, self.previous_end, "a here-document's delimiter is not plain text");
            delimiter = if expands && source.contains('$') { source } else { delimiter };
            target.parts = self.arena.alloc([Part::Quoted(delimiter)]);
        }
        let empty = Word { span: self.span(self.previous_end, self.previous_end), parts: &[] };
        let body = &*self.arena.alloc(Cell::new(empty));
        self.has_document = true;
        self.documents.push(PendingDocument { delimiter, expands, strips_tabs, body });
        Ok((RedirectKind::HereDocument(body), target))
    }

    /// Reads the queued bodies, which start at `position`.
    pub(super) fn here_document_bodies(&mut self) -> Parsed<()> {
        if self.outer_documents > 0 && self.in_substitution {
            let cause = "a substitution spans lines before a here-document's body";
            self.doubt(self.token_start, self.position, cause);
        }
        for document in self.documents.split_off(self.outer_documents) {
            let start = self.position;
            let (end, next) = self.find_delimiter(&document);
            self.spend_lookahead(start, end)?;
            if self.in_substitution && document.may_end_early(&self.text[start..end]) {
                self.doubt(
                    start,
                    end,
                    "bash 3.2 joins these lines, which may end the here-document",
                );
            }
            let mark = self.parts.len();
            if document.expands {
                self.enclosed(start, end, |parser| parser.expanding_body(&document))?;
            } else {
                self.push_body_text(start, end, document.strips_tabs);
            }
            self.position = end;
            document.body.set(self.word_from(start, mark));
            self.position = next;
        }

        Ok(())
    }

    /// Where the body ends, and where commands resume. The end of the text ends a body too.
    fn find_delimiter(&mut self, document: &PendingDocument<'a>) -> (usize, usize) {
        let length = self.text.len();
        let mut start = self.position;
        while start < length {
            let mut end = self.line_end(start);
            let mut line = &self.text[start..end];
            let continued = end < length && document.continues(line);
            if continued {
                (line, end) = self.join_lines(start, document);
            }
            if let Some(rest) = document.strip(line).strip_prefix(document.delimiter) {
                if rest.is_empty() {
                    if continued {
                        self.note_unportable(start, end);
                    }
                    return (start, length.min(end + 1));
                }
                if self.in_substitution && rest.contains(')') {
                    self.doubt(start, end, "a here-document ends in the middle of a line");
                    return (start, if continued { end } else { end - rest.len() });
                }
            }
            start = 1 + match document.delimiter.as_bytes() {
                // Only a line that starts like the delimiter can end such a body.
                &[first, ..] if !document.expands && !document.strips_tabs && first != 0 => {
                    crate::scan::pair_position(self.text.as_bytes(), end, [b'\n', first])
                }
                _ => end,
            };
        }
        (length, length)
    }

    /// The line at `start` with its continuations removed, and its end.
    #[cold]
    fn join_lines(&mut self, mut start: usize, document: &PendingDocument) -> (&'a str, usize) {
        let mut joined = String::new_in(self.arena);
        loop {
            let end = self.line_end(start);
            let line = &self.text[start..end];
            if document.strip(line) == document.delimiter {
                self.note_unportable(start, end);
            }
            if end == self.text.len() || !document.continues(line) {
                joined.push_str(line);
                return (joined.into_bump_str(), end);
            }
            joined.push_str(&line[..line.len() - 1]);
            start = end + 1;
        }
    }

    fn expanding_body(&mut self, document: &PendingDocument) -> Parsed<()> {
        let mut start = self.position;
        let mut from = start;
        while let Some(offset) = memchr::memchr3(b'$', b'`', b'\\', self.rest(from)) {
            let at = from + offset;
            if self.byte(at) == b'\\' && !b"$`\\\n".contains(&self.byte(at + 1)) {
                from = at + 1;
                continue;
            }
            self.push_body_text(start, at, document.strips_tabs);
            self.position = at;
            if self.byte(at) == b'\\' {
                self.escape();
            } else {
                self.expansion(Context::HereDocument)?;
                // Bash edits the lines before it reads the expansions in them, quotes or not.
                let source = &self.text[at..self.position];
                if source.contains("\\\n") || (document.strips_tabs && source.contains("\n\t")) {
                    self.doubt(at, self.position, "an expansion in a here-document spans lines");
                }
            }
            (start, from) = (self.position, self.position);
        }
        self.push_body_text(start, self.text.len(), document.strips_tabs);
        Ok(())
    }

    fn push_body_text(&mut self, start: usize, end: usize, strips_tabs: bool) {
        let mut text = &self.text[start..end];
        if strips_tabs && text.contains('\t') {
            let before = &self.text[..start];
            let continued = before.bytes().rev().skip(1).take_while(|&byte| byte == b'\\').count();
            let mut at_line_start = before.ends_with('\n') && continued % 2 == 0;
            let mut stripped = String::with_capacity_in(text.len(), self.arena);
            for line in text.split_inclusive('\n') {
                stripped.push_str(if at_line_start { line.trim_start_matches('\t') } else { line });
                at_line_start = true;
            }
            text = stripped.into_bump_str();
        }
        if !text.is_empty() {
            self.parts.push(Part::Quoted(text));
        }
    }
}
