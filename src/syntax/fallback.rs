//! Recovery with tree-sitter-bash, for text that the fast parser had to stop in.
//!
//! Tree-sitter says where the commands probably are, and the fast parser builds their nodes, so
//! both front ends give the same tree. The result serves only to find dangers and to match deny
//! rules: [`Script::problem`](super::ast::Script::problem) stays set.

use std::cell::Cell;
use std::ops::{ControlFlow, Range};

use tree_sitter::{Node, ParseOptions, ParseState, Tree};

use super::ast::{Command, Joint, Part, Statement, Word};
use super::lexer::Token;
use super::parser::{Parsed, Parser, Take};
use super::word::Mode;

/// How much text after the last good statement is examined.
const WINDOW_BYTES: usize = 16 << 10;
/// Tree-sitter reports progress every hundred steps; this many reports are allowed.
const MAX_REPORTS: usize = 100;
/// Its scanner can read the same text again and again within one step, so reads are counted too.
const CHUNK_BYTES: usize = 64;
const MAX_CHUNKS: usize = 8 << 10;

pub(super) fn new_parser() -> tree_sitter::Parser {
    let mut parser = tree_sitter::Parser::new();
    // The versions are fixed together. Without a language, parsing yields no tree.
    let _ = parser.set_language(&tree_sitter_bash::LANGUAGE.into());
    parser
}

/// Parses within a budget that is counted, not timed, so that the answer is always the same.
fn bounded_parse(text: &[u8]) -> Option<Tree> {
    // The grammar's scanner hands code points to `isdigit`, which is defined only for bytes.
    let ascii: Vec<u8> =
        text.iter().map(|&byte| if byte.is_ascii() { byte } else { b'x' }).collect();
    let chunks = Cell::new(0);
    let mut read = |offset: usize, _| {
        chunks.set(chunks.get() + 1);
        let rest = ascii.get(offset..).filter(|_| chunks.get() <= MAX_CHUNKS).unwrap_or_default();
        &rest[..rest.len().min(CHUNK_BYTES)]
    };
    let mut reports = 0;
    let mut progress = |_: &ParseState| {
        reports += 1;
        let spent = reports > MAX_REPORTS || chunks.get() > MAX_CHUNKS;
        if spent { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let options = ParseOptions::new().progress_callback(&mut progress);
    new_parser().parse_with_options(&mut read, None, Some(options))
}

fn is_statement(kind: &str) -> bool {
    kind.ends_with("_statement")
        || kind.ends_with("_command")
        || matches!(
            kind,
            "command"
                | "pipeline"
                | "subshell"
                | "function_definition"
                | "variable_assignment"
                | "file_redirect"
        )
}

fn is_word(kind: &str) -> bool {
    kind.ends_with("string")
        || kind.ends_with("expansion")
        || kind.ends_with("_substitution")
        || matches!(
            kind,
            "word" | "number" | "concatenation" | "brace_expression" | "extglob_pattern"
        )
}

/// Lowers tree-sitter's nodes to a flat list of statements.
struct Lowering<'p, 'a> {
    parser: &'p mut Parser<'a>,
    text: &'a str,
    /// Where in `text` tree-sitter started.
    offset: usize,
}

impl<'a> Lowering<'_, 'a> {
    fn range(&self, node: Node) -> Range<usize> {
        let boundary = |at| self.text.floor_char_boundary(self.offset + at);
        boundary(node.start_byte())..boundary(node.end_byte())
    }

    /// Runs the fast parser on one node's text, and undoes its work if it stops.
    fn attempt<T>(
        &mut self,
        node: Node,
        parse: impl FnOnce(&mut Parser<'a>) -> Parsed<T>,
    ) -> Option<T> {
        let range = self.range(node);
        let parser = &mut *self.parser;
        parser.spend_lookahead(range.start, range.end).ok()?;
        let marks = (parser.statements.len(), parser.words.len());
        parser.restart(&self.text[..range.end], range.start);
        let result = parse(parser).ok();
        if result.is_none() {
            parser.statements.truncate(marks.0);
            parser.words.truncate(marks.1);
        }
        result
    }

    fn word(&mut self, node: Node) -> Option<Word<'a>> {
        self.attempt(node, |parser| {
            parser.advance();
            let word = parser.required_word(Mode::Argument)?;
            if parser.token == Token::End { Ok(word) } else { Err(parser.misplaced()) }
        })
    }

    /// Makes a command of a name and the words after it, which are taken from `pending`.
    fn broken_command<'t>(&mut self, name: Node<'t>, pending: &mut Vec<Node<'t>>) {
        let mark = self.parser.words.len();
        let mut broken = Vec::new();
        let mut next = Some(name);
        while let Some(node) = next {
            let word = self.word(node).unwrap_or_else(|| {
                broken.extend(node.children(&mut node.walk()));
                let range = self.range(node);
                Word { span: self.parser.span(range.start, range.end), parts: &[Part::Opaque] }
            });
            self.parser.words.push(word);
            let row = node.end_position().row;
            next =
                pending.pop_if(|node| is_word(node.kind()) && node.start_position().row <= row + 1);
        }
        pending.extend(broken.into_iter().rev());
        let words = self.parser.words.take(mark, self.parser.arena);
        let span = words.iter().fold(words[0].span, |span, word| span.to(word.span));
        self.parser.previous_end = span.end as usize;
        let command = Command::Simple { assignments: &[], words };
        let statement = self.parser.statement_from(span.start as usize, command, &[]);
        self.parser.statements.push(statement);
    }

    /// Visits the nodes in source order with a stack of its own, since the tree may be very deep.
    fn lower(&mut self, root: Node) {
        let first = self.parser.statements.len();
        let mut pending = vec![root];
        while let Some(node) = pending.pop() {
            match node.kind() {
                "command_name" => self.broken_command(node, &mut pending),
                "|" | "|&" => {
                    if let Some(Statement { joint, .. }) =
                        self.parser.statements[first..].last_mut()
                    {
                        *joint = Joint::Pipe;
                    }
                }
                kind if is_statement(kind) && self.attempt(node, Parser::script).is_some() => {}
                _ => {
                    let siblings = pending.len();
                    pending.extend(node.children(&mut node.walk()));
                    pending[siblings..].reverse();
                }
            }
        }
    }
}

impl Parser<'_> {
    /// Replaces the fragments of the statement that failed with what tree-sitter finds from there on.
    #[cold]
    pub(super) fn recover(&mut self) {
        let (text, problem, (settled, offset)) = (self.text, self.problem, self.settled);
        let window = &text[offset..text.floor_char_boundary(offset + WINDOW_BYTES)];
        let Some(tree) = bounded_parse(window.as_bytes()) else { return };
        let mut fragments = self.statements.take(settled, self.arena).to_vec();
        self.lookahead = 16 * WINDOW_BYTES;
        Lowering { parser: self, text, offset }.lower(tree.root_node());
        // Keep what the fast parser completed and tree-sitter lost or never saw.
        let mut found: Vec<_> = self.statements[settled..].iter().map(|found| found.span).collect();
        // A broken word holds the commands that were found in it.
        found.sort_by_key(|span| span.start);
        found.dedup_by(|inner, outer| inner.end <= outer.end);
        fragments.retain(|fragment| {
            let next = found.partition_point(|found| found.end <= fragment.span.start);
            found.get(next).is_none_or(|found| found.start >= fragment.span.end)
        });
        self.statements.extend_from_slice(&fragments);
        self.statements[settled..].sort_by_key(|statement| statement.span.start);
        self.problem = problem;
    }
}
