//! Brace expansion: `{a,b}` and `{1..9}`. It is recorded, never carried out.

use std::ops::Range;

use bumpalo::collections::Vec;

use super::ast::{Part, Sequence};
use super::parser::{Parsed, Parser, Stack, Take};

const MAX_WORD_BYTES: usize = 64 << 10;

/// A word cut at its unquoted braces and commas.
#[derive(Clone, Copy)]
struct Piece<'a> {
    part: Part<'a>,
    /// For a `{`, the index of its `}`.
    close: Option<u32>,
    /// For a `{`, whether a comma or `..` stands directly inside it.
    has_comma: bool,
    has_dots: bool,
}

fn parse_sequence(text: &str) -> Option<Sequence> {
    let mut fields = text.split("..");
    let (first, last) = (fields.next()?, fields.next()?);
    let step = fields.next().map_or(Ok(1), str::parse::<i64>).ok()?.unsigned_abs().max(1);
    if fields.next().is_some() {
        return None;
    }
    if let (&[first], &[last]) = (first.as_bytes(), last.as_bytes())
        && first.is_ascii_alphabetic()
        && last.is_ascii_alphabetic()
    {
        return Some(Sequence {
            first: first.into(),
            last: last.into(),
            step,
            width: 0,
            letters: true,
        });
    }
    let padded = |text: &str| matches!(text.as_bytes(), [b'0', _, ..] | [b'-', b'0', _, ..]);
    let width = if padded(first) || padded(last) { first.len().max(last.len()) } else { 0 };
    Some(Sequence {
        first: first.parse().ok()?,
        last: last.parse().ok()?,
        step,
        width,
        letters: false,
    })
}

impl<'a> Parser<'a> {
    /// Rewrites the parts above `mark`, and says whether any braces expand.
    pub(super) fn expand_braces(&mut self, start: usize, mark: usize) -> Parsed<bool> {
        let has = |pattern: &str| {
            self.parts[mark..]
                .iter()
                .any(|part| matches!(part, Part::Literal(text) if text.contains(pattern)))
        };
        if !has("}") || !(has(",") || has(".")) {
            return Ok(false);
        }
        if self.position - start > MAX_WORD_BYTES {
            return Err(self.limit(
                start,
                self.position,
                "a word with braces is longer than 64 KiB",
            ));
        }
        let original = self.parts.take(mark, self.arena);
        if original.iter().any(|part| self.hides_brace(part)) {
            self.doubt(start, self.position, "the braces in a word do not pair up");
        }
        let mut pieces = self.cut(original);
        self.pair_braces(start, &mut pieces);
        self.push_pieces(start, &pieces, 0..pieces.len())?;
        let expands = self.parts[mark..]
            .iter()
            .any(|part| matches!(part, Part::Brace(_) | Part::Sequence(_)));
        if !expands {
            self.parts.truncate(mark);
            self.parts.extend_from_slice(original);
        }
        Ok(expands)
    }

    /// Brace expansion counts the inner `{` of `${a:-{}`, which parameter expansion does not.
    fn hides_brace(&self, part: &Part) -> bool {
        let Part::Parameter(parameter) = part else { return false };
        let text = self.text.get(parameter.span.range()).unwrap_or_default();
        text.matches('{').count() > text.matches("${").count()
    }

    fn cut(&self, parts: &[Part<'a>]) -> Stack<'a, Piece<'a>> {
        let mut pieces = Stack::new_in(self.arena);
        let mut push =
            |part| pieces.push(Piece { part, close: None, has_comma: false, has_dots: false });
        for &part in parts {
            let Part::Literal(mut text) = part else {
                push(part);
                continue;
            };
            while !text.is_empty() {
                let length = text.find(['{', ',', '}']).map_or(text.len(), |at| at.max(1));
                push(Part::Literal(&text[..length]));
                text = &text[length..];
            }
        }
        pieces
    }

    fn pair_braces(&mut self, start: usize, pieces: &mut [Piece<'a>]) {
        let mut open = Stack::new_in(self.arena);
        let (mut opened, mut separated, mut irregular) = (false, false, false);
        for index in 0..pieces.len() {
            let Part::Literal(text) = pieces[index].part else { continue };
            let (comma, dots) = (text == ",", text.contains(".."));
            separated |= opened && (comma || dots);
            match (text, open.last().copied()) {
                ("{", _) => {
                    opened = true;
                    open.push(index);
                }
                // Bash would pair this with an earlier `{`, as in `{a},b}`.
                ("}", None) => irregular |= separated,
                ("}", Some(inner)) => {
                    pieces[inner].close = Some(index as u32);
                    open.pop();
                }
                (_, Some(inner)) => {
                    pieces[inner].has_comma |= comma;
                    pieces[inner].has_dots |= dots;
                }
                (_, None) => {}
            }
        }
        if irregular || (separated && !open.is_empty()) {
            self.doubt(start, self.position, "the braces in a word do not pair up");
        }
    }

    fn push_pieces(
        &mut self,
        start: usize,
        pieces: &[Piece<'a>],
        range: Range<usize>,
    ) -> Parsed<()> {
        let mut index = range.start;
        while index < range.end {
            let piece = pieces[index];
            let inside = piece.close.map(|close| index + 1..close as usize);
            let expansion = match inside.clone() {
                Some(inside) if piece.has_comma => {
                    Some(self.nested(start, |parser| parser.choices(start, pieces, inside))?)
                }
                Some(inside) => self.sequence(start, &pieces[inside], piece.has_dots),
                None => None,
            };
            self.parts.push(expansion.unwrap_or(piece.part));
            index = expansion.and(inside).map_or(index, |inside| inside.end) + 1;
        }
        Ok(())
    }

    fn choices(
        &mut self,
        start: usize,
        pieces: &[Piece<'a>],
        inside: Range<usize>,
    ) -> Parsed<Part<'a>> {
        let mut choices = Vec::new_in(self.arena);
        let (mut first, mut index) = (inside.start, inside.start);
        while index <= inside.end {
            if index == inside.end || matches!(pieces[index].part, Part::Literal(",")) {
                let mark = self.parts.len();
                self.push_pieces(start, pieces, first..index)?;
                choices.push(self.parts.take(mark, self.arena));
                first = index + 1;
            }
            index = pieces[index].close.map_or(index, |close| close as usize) + 1;
        }
        Ok(Part::Brace(choices.into_bump_slice()))
    }

    /// The sequence that the inside of a pair of braces without a comma stands for, if any.
    fn sequence(&mut self, start: usize, inside: &[Piece<'a>], has_dots: bool) -> Option<Part<'a>> {
        let end = self.position;
        let [Piece { part: Part::Literal(text), .. }] = inside else {
            let parts = inside.iter().map(|piece| piece.part);
            // With dots outside them, bash counts even quoted and nested commas.
            let may_hide_comma = |part| match part {
                Part::Literal(text) => text == "{",
                Part::Quoted(text) => text.contains(','),
                Part::Parameter(parameter) => !parameter.argument.parts.is_empty(),
                Part::Glob(_) => false,
                _ => true,
            };
            if has_dots && parts.clone().any(may_hide_comma) {
                self.doubt(start, end, "a range in braces is not plain text");
            }
            // Zsh removes quotes and expands variables before it looks for a range.
            let dots = |part| match part {
                Part::Literal(text) | Part::Quoted(text) => text.matches('.').count(),
                _ => 0,
            };
            if has_dots || parts.take(32).map(dots).sum::<usize>() > 1 {
                self.note_zsh_hazard(start, end);
            }
            return None;
        };
        let sequence = parse_sequence(text);
        if has_dots && super::zsh::range_differs(text, sequence.as_ref()) {
            self.note_zsh_hazard(start, end);
        }
        let sequence = sequence?;
        let Sequence { first, last, step, letters, .. } = sequence;
        // Between `Z` and `a` lie a backslash and a backquote, which bash goes on to interpret.
        let mixed_case = letters && (first < 97) != (last < 97);
        if mixed_case || first.unsigned_abs().max(last.unsigned_abs()).max(step) >= 1 << 30 {
            self.doubt(start, end, "a range in braces is out of the ordinary");
        }
        Some(Part::Sequence(self.arena.alloc(sequence)))
    }
}
