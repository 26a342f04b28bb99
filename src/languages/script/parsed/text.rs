//! Strings as far as the program's text tells them, and the paths that they name.

use bumpalo::Bump;
use smallvec::SmallVec;

use super::Path;
use crate::scan;

/// Stands for a stretch that is not known.
const HOLE: char = '\0';
/// Stands for the home directory.
const HOME: char = '\u{1}';
/// A longer string that the program builds is not followed.
const MAX_BUILT_BYTES: usize = 1024;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Text<'g> {
    pub text: &'g str,
    pub precision: Precision,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precision {
    /// Byte for byte.
    Exact,
    /// It names this file, but may be spelled otherwise.
    Path,
    /// A name that this pattern matches.
    Glob,
    /// Good enough for a guard, and no more.
    Guess,
}

impl<'g> Text<'g> {
    pub const EMPTY: Self = Self::new("", Precision::Exact);

    pub const fn new(text: &'g str, precision: Precision) -> Self {
        Self { text, precision }
    }

    pub fn literal(text: &'g str, arena: &'g Bump) -> Self {
        // Ruff reads a lone surrogate as U+FFFD.
        if scan::any(text.as_bytes(), scan::is_unusual) && text.contains([HOLE, HOME, '\u{fffd}']) {
            Self::new(arena.alloc_str(&text.replace(HOME, "\0")), Precision::Guess)
        } else {
            Self::new(text, Precision::Exact)
        }
    }

    pub fn unknown() -> Self {
        Self::new("\0", Precision::Guess)
    }

    pub fn home() -> Self {
        Self::new("\u{1}", Precision::Path)
    }

    pub fn exact(self) -> Option<&'g str> {
        (self.precision == Precision::Exact).then_some(self.text)
    }

    pub fn is_unknown(self) -> bool {
        !self.text.is_empty() && self.text.chars().all(|character| character == HOLE)
    }

    fn built(pieces: &[&str], precision: Precision, arena: &'g Bump) -> Self {
        let length = pieces.iter().map(|piece| piece.len()).sum();
        if length > MAX_BUILT_BYTES {
            return Self::unknown();
        }
        let mut text = bumpalo::collections::String::with_capacity_in(length, arena);
        for piece in pieces {
            // Two holes that meet are one.
            text.push_str(
                piece.strip_prefix(HOLE).filter(|_| text.ends_with(HOLE)).unwrap_or(piece),
            );
        }
        Self::new(text.into_bump_str(), precision)
    }

    pub fn concatenate(self, next: Self, arena: &'g Bump) -> Self {
        let precision = match (self.precision, next.precision) {
            _ if self.exact() == Some("") => return next,
            _ if next.exact() == Some("") => return self,
            (Precision::Exact, Precision::Exact) => Precision::Exact,
            (Precision::Path, Precision::Exact) if next.text.starts_with('/') => Precision::Path,
            _ => Precision::Guess,
        };
        Self::built(&[self.text, next.text], precision, arena)
    }

    /// `restarts` says that an absolute `next` replaces what came before.
    pub fn join(self, next: Self, restarts: bool, arena: &'g Bump) -> Self {
        if self.exact() == Some("") || (restarts && next.text.starts_with(['/', HOME])) {
            return next.into_path();
        }
        let is_known = self.precision <= Precision::Path && next.precision == Precision::Exact;
        let separator = if self.text.ends_with('/') || next.text.is_empty() { "" } else { "/" };
        let precision = if is_known { Precision::Path } else { Precision::Guess };
        Self::built(&[self.text, separator, next.text], precision, arena)
    }

    /// After a library has tidied it.
    pub fn into_path(self) -> Self {
        // An empty one becomes `.` in some libraries only.
        let least = if self.text.is_empty() { Precision::Guess } else { Precision::Path };
        Self { precision: self.precision.max(least), ..self }
    }

    pub fn guessed(self) -> Self {
        Self { precision: Precision::Guess, ..self }
    }

    /// Whether it holds `a/..`, which some libraries drop without asking if `a` is a link.
    pub fn climbs(self) -> bool {
        self.text.split('/').skip_while(|name| matches!(*name, "." | "..")).any(|name| name == "..")
    }

    pub fn parent(self) -> Self {
        let is_name = |text: &str| !text.trim_matches(['.', '/']).is_empty();
        match self.text.rsplit_once('/') {
            Some((directory, name))
                if is_name(directory) && is_name(name) && self.precision <= Precision::Path =>
            {
                Self::new(directory, Precision::Path)
            }
            _ => Self::unknown(),
        }
    }

    pub fn expand_home(self, arena: &'g Bump) -> Self {
        match self.text.strip_prefix('~') {
            None if self.text.starts_with('.') && self.text.contains('~') => Self::unknown(),
            // The pattern may match a directory that is called `~`.
            None if self.precision == Precision::Glob && self.text.starts_with(['*', '?', '.']) => {
                Self::unknown()
            }
            None => self,
            Some(rest)
                if self.precision != Precision::Glob && rest.chars().take(1).all(|c| c == '/') =>
            {
                Self::built(&["\u{1}", rest], self.precision.max(Precision::Path), arena)
            }
            Some(_) => Self::unknown(),
        }
    }

    /// What a pattern with only `*` and `?` matches. Sets differ between libraries and shells.
    pub fn matches(self) -> Self {
        let is_plain = self.precision <= Precision::Path && !self.text.contains(['[', '\\', '{']);
        Self { precision: if is_plain { Precision::Glob } else { Precision::Guess }, ..self }
    }

    /// With a hole for each `%s` or `{}`.
    pub fn filled_in(self, arena: &'g Bump) -> Self {
        let field_length = |at: usize| {
            let mut fields = ["%s", "%d", "{}", "{0}", "{1}"].into_iter();
            fields.find(|field| self.text[at..].starts_with(field)).map(str::len)
        };
        let (mut pieces, mut from) = (SmallVec::<[&str; 8]>::new(), 0);
        for at in memchr::memchr2_iter(b'%', b'{', self.text.as_bytes()) {
            let Some(length) = field_length(at) else { continue };
            pieces.extend([&self.text[from..at], "\0"]);
            from = at + length;
        }
        pieces.push(&self.text[from..]);
        Self::built(&pieces, Precision::Guess, arena)
    }

    pub fn path(self) -> Path {
        let below_home = self.text.strip_prefix(HOME);
        let below_home = below_home.filter(|rest| rest.is_empty() || rest.starts_with('/'));
        let text = match below_home {
            Some(rest) => format!("~{rest}"),
            None => self.text.to_string(),
        };
        Path {
            text: text.replace(HOME, "\0"),
            is_home: below_home.is_some(),
            is_glob: self.precision == Precision::Glob,
        }
    }

    /// As shell text, unless even its command is unknown.
    pub fn shell(self) -> Option<String> {
        let is_known = !self.text.trim_start().starts_with(HOLE);
        is_known.then(|| self.text.replace(HOLE, "${_}").replace(HOME, "${HOME}"))
    }

    /// As one word of shell text.
    pub fn quoted(self) -> String {
        let text = self.text.replace('\'', r"'\''");
        format!("'{}'", text.replace(HOLE, r#"'"$_"'"#).replace(HOME, r#"'"$HOME"'"#))
            .replace(r#"''"$"#, r#""$"#)
    }
}
