//! Where bash 3.2, macOS's `/bin/bash` and `/bin/sh`, ends a substitution.
//!
//! It does not parse the commands inside. It counts parentheses and steps over quotes, even in a
//! here-document, so text that is data to later versions can run.

use bumpalo::Bump;

use super::ast::{List, SubstitutionKind};
use super::parser::{Parsed, Parser};
use crate::scan;

/// How a parse treats the ends that bash 3.2 finds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum OldBash {
    /// So far it runs nothing else than later versions do.
    Agrees,
    /// It rejects the text that ends at this offset.
    Rejects(usize),
    Differs,
    /// This parse is its reading.
    Followed,
}

/// The commands that bash 3.2 finds in the text, up to any error.
#[cold]
pub(super) fn reading<'a>(text: &'a str, arena: &'a Bump, depth: u32) -> Option<List<'a>> {
    let mut parser = Parser::new(text, arena, depth);
    parser.old_bash = OldBash::Followed;
    let is_whole = parser.script().is_ok();
    let is_declined = parser.hit_limit() || (is_whole && parser.problem.is_some());
    (!is_declined).then(|| parser.finish().body)
}

/// The offset of the `)` that closes what starts at `at`. Bash looks for it once as it parses and
/// again as it expands, and in double quotes only the second pass knows comments.
fn counted_end(text: &[u8], mut at: usize, knows_comments: bool) -> Option<usize> {
    let mut awaited = smallvec::SmallVec::<[u8; 16]>::from_slice(b")");
    let start = at;
    loop {
        // Most of a commit message is of no concern to any state.
        let rest = text.get(at..)?;
        at += match *awaited.last()? {
            closer @ (b'\'' | b'\n') => memchr::memchr(closer, rest)?,
            _ => scan::position(rest, 0, |block| block.is_any(b"()'\"`\\#{}")),
        };
        let (byte, closer) = (*text.get(at)?, *awaited.last()?);
        match (byte, closer) {
            _ if byte == closer => {
                awaited.pop();
                if awaited.is_empty() {
                    return Some(at);
                }
            }
            (_, b'\'' | b'\n') => {}
            (b'\\', _) => at += 1,
            (_, b'`') => {}
            (b'`', _) | (b'\'' | b'"', b')' | b'}') => awaited.push(byte),
            (b'(', b')') => awaited.push(b')'),
            (b'(', b'"') if text[at - 1] == b'$' => awaited.push(b')'),
            (b'{', b'"') if text[at - 1] == b'$' => awaited.push(b'}'),
            (b'#', b')') if knows_comments && (at == start || b" \t\n".contains(&text[at - 1])) => {
                awaited.push(b'\n');
            }
            _ => {}
        }
        at += 1;
    }
}

impl Parser<'_> {
    /// Compares the substitution whose commands lie between `from` and `close` with the old reading.
    pub(super) fn compare_with_old_bash(
        &mut self,
        from: usize,
        close: usize,
        quoted: bool,
    ) -> Parsed<()> {
        let text = self.text.as_bytes();
        let is_settled = self.old_bash == OldBash::Rejects(text.len());
        // Only a here-document, a comment or a `case` pattern can upset the count.
        if is_settled || memchr::memchr3(b'<', b'#', b')', &text[from..close]).is_none() {
            return Ok(());
        }
        // What is left of the substitution after an early end may be mere text in the quotes.
        let is_harmless = |end: usize| {
            let rest = text.get(end..close);
            end == close
                || (quoted
                    && rest.is_some_and(|it| memchr::memchr3(b'"', b'`', b'$', it).is_none()))
        };
        let parsed_end = counted_end(text, from, !quoted);
        self.spend_lookahead(close, parsed_end.unwrap_or(text.len()).max(close))?;
        let expanded_end = match quoted && memchr::memchr(b'#', &text[from..close]).is_some() {
            true => counted_end(&text[..close], from, true),
            false => parsed_end.filter(|&end| end < close),
        };
        // It decodes `$'…'` as it parses, which can put a delimiter into a here-document.
        let has_escapes = self.has_document
            && scan::has_pair(&text[from..close], *b"$'")
            && self.text[from..close]
                .split("$'")
                .skip(1)
                .any(|after| after.split('\'').next().is_some_and(|quoted| quoted.contains('\\')));
        if has_escapes
            || (expanded_end != parsed_end && expanded_end.is_some_and(|end| !is_harmless(end)))
        {
            self.doubt(from, close, "bash 3.2, which macOS ships, may run part of this text");
        }
        match parsed_end {
            _ if self.old_bash == OldBash::Differs => {}
            None => self.old_bash = OldBash::Rejects(text.len()),
            Some(end) if !is_harmless(end) => self.old_bash = OldBash::Differs,
            Some(_) => {}
        }
        Ok(())
    }

    /// Reads the substitution whose `(` is at `position` as bash 3.2 does.
    #[cold]
    pub(super) fn counted_substitution(
        &mut self,
        start: usize,
        kind: SubstitutionKind,
        quoted: bool,
    ) -> Parsed<()> {
        let from = self.position + 1;
        let Some(close) = counted_end(self.text.as_bytes(), from, !quoted) else {
            return Err(self.invalid(start, self.text.len(), "a substitution is never closed"));
        };
        self.spend_lookahead(from, close)?;
        let (problem, parts) = (self.problem, self.parts.len());
        let mut has_failed = false;
        self.enclosed(from, close, |parser| {
            let mark = parser.statements.len();
            parser.script().inspect_err(|_| {
                has_failed = true;
                parser.parts.truncate(parts);
            })?;
            parser.push_statements_as(parser.span(start, close + 1), mark, kind, quoted);
            Ok(())
        })?;
        // An error among the commands only ends them.
        if has_failed {
            self.problem = problem;
        }
        self.position = close + 1;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::counted_end;

    #[test]
    fn ends() {
        // `|` follows the end that is expected.
        for (text, knows_comments) in [
            ("a (b) c)|", false),
            ("1)| b)", false),
            (r#"')' ")" `)` \) )|"#, false),
            (r#""$(a ")") ${b:-")"}")|"#, false),
            ("it's (a')| b)", false),
            ("# 1)|\n)", false),
            ("# 1)\n)|", true),
            ("a#1)|\n)", true),
        ] {
            let expected = text.find(")|");
            assert_eq!(counted_end(text.as_bytes(), 0, knows_comments), expected, "{text}");
        }
        assert_eq!(counted_end(b"don't)", 0, false), None);
    }
}
