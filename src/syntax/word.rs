//! Unquoted words, as lists of typed parts.

use bumpalo::collections::String;

use super::ast::{Part, Word};
use super::bytes::{
    BRACE, EQUALS, GLOB, SEPARATOR, SPECIAL, TILDE, classes, name_length, quoted_run_end,
    unquoted_run,
};
use super::conditional::is_test_operator;
use super::lexer::Token;
use super::parser::{Parsed, Parser, Take};
use super::quoting::Context;
use super::reserved::is_reserved;
use super::zsh::braces_may_vanish;

/// Where a word stands, which decides the expansions that apply to it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    /// Every expansion.
    Argument,
    /// An assignment's value: no braces or globs, and a tilde after each colon.
    Value,
    /// No braces or globs.
    Operand,
    /// The right of `==` in `[[`, which may hold `@(a|b)`.
    Pattern,
    /// The right of `=~`, which may hold parentheses and bars.
    Regex,
    /// Not expanded at all.
    Delimiter,
}

// A word's traits are the classes of its literal bytes, and these, in bits that no such byte has.
const BRACKET: u8 = 32;
const CONTINUED: u8 = 64;
/// A `$` or `$name` that brace expansion could join to other text.
const OPEN_ENDED: u8 = 128;

impl<'a> Parser<'a> {
    pub(super) fn required_word(&mut self, mode: Mode) -> Parsed<Word<'a>> {
        if self.at_word() { self.word(mode) } else { Err(self.unexpected("a word is missing")) }
    }

    /// Consumes the word that the current token starts.
    pub(super) fn word(&mut self, mode: Mode) -> Parsed<Word<'a>> {
        let word = self.token_word(mode)?;
        self.advance();
        Ok(word)
    }

    /// Reads the word that the current token starts, and stops after it.
    #[inline]
    fn token_word(&mut self, mode: Mode) -> Parsed<Word<'a>> {
        let start = self.token_start;
        if self.token == Token::Plain && !self.in_group {
            return Ok(self.one_part_word(start, self.position, Part::Literal(self.token_text())));
        }
        self.position = start;
        self.scan_word(mode)
    }

    fn one_part_word(&self, start: usize, end: usize, part: Part<'a>) -> Word<'a> {
        Word { span: self.span(start, end), parts: self.arena.alloc([part]) }
    }

    /// Pushes the current word, and the simple words after it, which need no trip through the lexer.
    #[inline]
    pub(super) fn push_arguments(&mut self) -> Parsed<()> {
        let word = self.token_word(Mode::Argument)?;
        self.words.push(word);
        while !self.in_group
            && self.byte(self.position) == b' '
            && let Some((part, end)) = self.simple_word(self.position + 1)
        {
            self.words.push(self.one_part_word(self.position + 1, end, part));
            self.position = end;
        }
        self.advance();
        Ok(())
    }

    /// The word at `start` and its end, if it is plain text or one pair of quotes around plain text.
    #[inline]
    fn simple_word(&self, start: usize) -> Option<(Part<'a>, usize)> {
        let bytes = self.text.as_bytes();
        let first = *bytes.get(start)?;
        if classes(first) == 0 && first != b'#' {
            let (end, _, next) = unquoted_run(bytes, start, SPECIAL | GLOB | BRACE | TILDE);
            return (next & SEPARATOR != 0).then(|| (Part::Literal(&self.text[start..end]), end));
        }
        let close = match first {
            b'"' => quoted_run_end(bytes, start + 1),
            b'\'' => self.find(first, start + 1)?,
            _ => return None,
        };
        let is_whole = self.byte(close) == first
            && bytes.get(close + 1).is_none_or(|&next| classes(next) & SEPARATOR != 0);
        is_whole.then(|| (Part::Quoted(&self.text[start + 1..close]), close + 1))
    }

    /// Reads the word at `position`, which may be empty, and stops after it.
    pub(super) fn scan_word(&mut self, mode: Mode) -> Parsed<Word<'a>> {
        let (start, mark) = (self.position, self.parts.len());
        let stops = if mode == Mode::Argument { SPECIAL | GLOB } else { SPECIAL };
        let mut traits = 0;
        let mut open_groups = 0;
        loop {
            traits |= self.literal_run(stops);
            let at = self.position;
            let Some(&byte) = self.text.as_bytes().get(at) else { break };
            match byte {
                b' ' if open_groups == 0 => break,
                b'\'' => self.single_quoted()?,
                b'"' => self.double_quoted(Context::DoubleQuoted)?,
                b'\\' if self.byte(at + 1) != b'\n' => self.escape(),
                b'\\' if open_groups == 0 && mode != Mode::Regex && self.ends_word(at) => break,
                b'\\' => {
                    traits |= CONTINUED;
                    self.position = self.skip_continuations(at);
                }
                b'$' | b'`' => {
                    if open_groups > 0 {
                        self.check_expansion_in_group(at);
                    }
                    self.expansion(Context::Unquoted)?;
                    let closed = b"})`'\"".contains(&self.byte(self.position - 1));
                    let next = self.byte(self.skip_continuations(self.position));
                    traits |= if !closed && b"{,}".contains(&next) { OPEN_ENDED } else { 0 };
                }
                b'*' | b'?' | b'[' => {
                    traits |= if byte == b'[' { BRACKET } else { 0 };
                    self.push_byte(Part::Glob);
                }
                b'<' | b'>' if self.byte(at + 1) == b'(' => self.process_substitution()?,
                _ if self.continues_pattern(mode, start, &mut open_groups) => {
                    self.push_byte(Part::Literal);
                }
                _ => break,
            }
        }
        if open_groups > 0 {
            return Err(self.invalid(start, self.position, "a parenthesis is never closed"));
        }
        if traits & !EQUALS != 0 {
            self.refine_word(mode, start, mark, traits)?;
        }
        let word = self.word_from(start, mark);
        let continued = self.byte(self.position) == b'\\';
        let may_expand = mode != Mode::Delimiter && traits & (EQUALS | TILDE) != 0;
        if may_expand || self.in_group || continued {
            self.check_zsh_word(start, word.parts);
        }
        Ok(word)
    }

    /// Pushes the text up to the next byte with one of the `stops` traits, and returns its traits.
    fn literal_run(&mut self, stops: u8) -> u8 {
        let start = self.position;
        let (end, traits, _) = unquoted_run(self.text.as_bytes(), start, stops);
        if end > start {
            self.parts.push(Part::Literal(&self.text[start..end]));
            self.position = end;
        }
        traits
    }

    /// Consumes one ASCII byte as a part.
    pub(super) fn push_byte(&mut self, part: fn(&'a str) -> Part<'a>) {
        self.parts.push(part(&self.text[self.position..=self.position]));
        self.position += 1;
    }

    /// Whether the metacharacter at `position` belongs to a pattern in `[[ … ]]`.
    fn continues_pattern(&mut self, mode: Mode, start: usize, open_groups: &mut usize) -> bool {
        if !matches!(mode, Mode::Pattern | Mode::Regex) {
            return false;
        }
        let at = self.position;
        let after_operator = at > start
            && matches!(self.parts.last(), Some(Part::Literal(text)) if text.ends_with(['@', '*', '+', '?', '!']));
        match self.byte(at) {
            b'(' if *open_groups > 0 || mode == Mode::Regex || after_operator => *open_groups += 1,
            b'|' if mode == Mode::Regex => {
                if *open_groups == 0 && self.byte(at + 1) == b'|' {
                    self.note_zsh_hazard(at, at + 2);
                }
            }
            _ if *open_groups == 0 => return false,
            b')' => *open_groups -= 1,
            b' ' | b'|' => {}
            _ => self.note_zsh_hazard(at, at + 1),
        }
        true
    }

    /// Bash finds the end of a pattern's `(…)` by counting parentheses, those in `${…}` too.
    #[cold]
    fn check_expansion_in_group(&mut self, at: usize) {
        if let Some(inside) = self.rest(at).strip_prefix(b"${")
            && inside.get(name_length(inside)) != Some(&b'}')
        {
            self.doubt(at, at + 2, "an expansion in a pattern's parentheses is not a plain name");
        }
    }

    /// Finds the expansions that depend on the word as a whole.
    fn refine_word(&mut self, mode: Mode, start: usize, mark: usize, traits: u8) -> Parsed<()> {
        let end = self.position;
        if traits & CONTINUED != 0 {
            self.merge_literals(mark);
            let is_reserved = match self.parts[mark..] {
                [Part::Literal(text)] => {
                    is_reserved(text) || is_test_operator(text) || text == "--"
                }
                [Part::Glob("["), Part::Glob("[")] => true,
                _ => false,
            };
            if is_reserved {
                self.doubt(start, end, "a line continuation splits a reserved word");
            }
        }
        if traits & (CONTINUED | BRACE) != 0 && self.starts_redirect(end) {
            let last = self.byte(end - 1);
            if (traits & CONTINUED != 0 && last.is_ascii_digit())
                || (self.byte(start) == b'{' && last == b'}' && traits & (CONTINUED | BRACKET) != 0)
            {
                self.doubt(start, end, "a word before a redirection may be its descriptor");
            }
        }
        if traits & BRACKET != 0 {
            self.demote_unclosed_brackets(mark);
        }
        if traits & BRACE != 0 && mode == Mode::Argument && self.expand_braces(start, mark)? {
            self.note_bashism(start, end);
            if braces_may_vanish(&self.parts[mark..]) {
                self.note_zsh_hazard(start, end);
            }
            if traits & OPEN_ENDED != 0 {
                self.doubt(start, end, "braces could change the name of a variable");
            }
        }
        if traits & TILDE != 0 && mode != Mode::Delimiter {
            self.expand_tildes(mode, start, mark);
        }
        Ok(())
    }

    /// Joins the literal text that line continuations had split.
    #[cold]
    fn merge_literals(&mut self, mark: usize) {
        let parts = self.parts.take(mark, self.arena);
        for run in parts.chunk_by(|a, b| matches!((a, b), (Part::Literal(_), Part::Literal(_)))) {
            let mut text = String::new_in(self.arena);
            for part in run {
                if let Part::Literal(piece) = part {
                    text.push_str(piece);
                }
            }
            self.parts.push(if text.is_empty() {
                run[0]
            } else {
                Part::Literal(text.into_bump_str())
            });
        }
    }

    /// A `[` with no `]` after it stands for itself.
    fn demote_unclosed_brackets(&mut self, mark: usize) {
        for part in self.parts[mark..].iter_mut().rev() {
            match part {
                Part::Literal(text) if text.contains(']') => break,
                Part::Glob("[") => *part = Part::Literal("["),
                _ => {}
            }
        }
    }
}
