//! Parses a program within bounds, and follows it.

mod actions;
mod calls;
mod escapes;
mod flow;
mod graph;
mod javascript;
mod javascript_names;
mod members;
mod python;
mod python_names;
#[cfg(test)]
mod tests;
mod text;
mod values;
mod vocabulary;

use bumpalo::Bump;

use super::{Action, Dialect, Path, Reading, Secret, Use};
use crate::scan::{self, Block};

const MAX_BYTES: usize = 64 << 10;
const MAX_NESTING: usize = 100;
/// Oxc reads what follows a `(` again if it was no arrow function. This bounds the bytes so read.
const MAX_REREAD_BYTES: usize = 2 << 20;
/// The most stack that one token can take in a parser, or in a walk over its tree.
const STACK_PER_TOKEN: usize = if cfg!(debug_assertions) { 24 << 10 } else { 6 << 10 };
const STACK_ALLOWANCE: usize = 256 << 10;
/// Enough for most programs' names, strings and operands.
const ARENA_PER_BYTE: usize = 4;

/// `arguments` is the program's `argv`, if its length is known. Gives `None` for code that does not
/// parse or is past a bound.
pub fn read(dialect: Dialect, code: &str, arguments: Option<&[Option<&str>]>) -> Option<Reading> {
    if code.len() > MAX_BYTES
        || is_deep(code)
        || (dialect == Dialect::JavaScript && reread_bytes(code) > MAX_REREAD_BYTES)
    {
        return None;
    }
    // The parsers recurse, and only they know what is a string. So the stack has room for every
    // token to open a level. Pages that are not reached cost nothing.
    let stack = STACK_ALLOWANCE + token_bound(code) * STACK_PER_TOKEN;
    let arena = Bump::with_capacity(code.len() * ARENA_PER_BYTE);
    let (graph, names) = stacker::maybe_grow(stack, stack, || match dialect {
        Dialect::Python => (python::lower(code, &arena), &python_names::PYTHON),
        Dialect::JavaScript => (javascript::lower(code, &arena), &javascript_names::JAVASCRIPT),
    });
    let mut reading = flow::follow(&graph?, names, arguments)?;
    // Interpreters differ on which of these end a line or a comment.
    let is_odd = |c: char| {
        (c.is_control() && !matches!(c, '\n' | '\t')) || matches!(c, '\u{2028}' | '\u{2029}')
    };
    reading.is_contained &=
        !(scan::any(code.as_bytes(), scan::is_unusual) && code.contains(is_odd));
    Some(reading)
}

/// Keeps plain runs of brackets from taking much memory. Those in strings count too.
fn is_deep(code: &str) -> bool {
    let mut depth = 0_usize;
    scan::count(code.as_bytes(), |block| block.is_any(b"([{")) > MAX_NESTING
        && code.bytes().any(|byte| {
            match byte {
                b'(' | b'[' | b'{' => depth += 1,
                b')' | b']' | b'}' => depth = depth.saturating_sub(1),
                _ => {}
            }
            depth > MAX_NESTING
        })
}

/// No fewer than the tokens that can open a level: the words and the punctuation.
fn token_bound(code: &str) -> usize {
    let is_letter = |block: Block| block.is_in(b'a'..=b'z') | block.is_in(b'A'..=b'Z');
    let is_punctuation =
        |block: Block| block.is_in(b'!'..=b'~') & !(is_letter(block) | block.is_in(b'0'..=b'9'));
    scan::count_runs(code.as_bytes(), is_letter) + scan::count(code.as_bytes(), is_punctuation)
}

/// Counts each byte once for every `(` that may be open there and may start an arrow function.
/// A `)` surely closes one only if no string, comment or pattern can have begun between them.
fn reread_bytes(code: &str) -> usize {
    let (mut doubtful, mut open, mut total) = (0, Vec::new(), 0);
    let mut counted = 0;
    for (at, byte) in code.bytes().enumerate() {
        match byte {
            b'(' => {
                let may_be_arrow = may_start_parameters(&code[at + 1..]);
                counted += usize::from(may_be_arrow);
                open.push(may_be_arrow);
            }
            b')' => counted -= usize::from(open.pop() == Some(true)),
            b'"' | b'\'' | b'`' | b'/' | b'<' | b'>' => {
                doubtful += std::mem::take(&mut counted);
                open.clear();
            }
            _ => {}
        }
        total += doubtful + counted;
    }
    total
}

fn may_start_parameters(rest: &str) -> bool {
    let after_name = rest.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_' || c == ' ');
    !after_name.starts_with(['"', '\'', '`', '.', '(', '+']) || after_name.starts_with("...")
}
