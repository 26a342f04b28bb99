//! sed scripts, as GNU, BSD and busybox sed read them.
//!
//! Each reading accepts more than its program does: a script that sed rejects does nothing, except
//! that the files named before the error have already been created.

use super::Effect;
use super::cursor::{Cursor, NotUnderstood, Parse};

/// BSD sed cuts a longer line in two, and reads the second half as a command.
const LONGEST_LINE: usize = 2047;

/// Reports what the script may do under any implementation. Several `-e` are joined by newlines.
pub fn scan<'a>(program: &'a str, report: &mut dyn FnMut(Effect<'a>)) {
    let mut effects = Vec::new();
    let mut gnu = Reading::new(program, Dialect::Gnu, &mut effects);
    let mut understood = gnu.script().is_ok();
    if gnu.disputed {
        for dialect in [Dialect::Bsd, Dialect::Busybox] {
            let mut reading = Reading::new(program, dialect, &mut effects);
            understood &= reading.script().is_ok() || !reading.effect_may_follow();
        }
        effects.sort_by_key(|(position, _)| *position);
        effects.dedup();
    }
    effects.into_iter().for_each(|(_, effect)| report(effect));
    let cut = program.len() > LONGEST_LINE && program.lines().any(|line| line.len() > LONGEST_LINE);
    if !understood || cut {
        report(Effect::Unparsed);
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Dialect {
    Gnu,
    Bsd,
    Busybox,
}

struct Reading<'a, 'e> {
    cursor: Cursor<'a>,
    command_start: Cursor<'a>,
    dialect: Dialect,
    /// Whether something was met that another dialect ends elsewhere.
    disputed: bool,
    effects: &'e mut Vec<(usize, Effect<'a>)>,
}

impl<'a, 'e> Reading<'a, 'e> {
    fn new(program: &'a str, dialect: Dialect, effects: &'e mut Vec<(usize, Effect<'a>)>) -> Self {
        let cursor = Cursor::new(program);
        Self { cursor, command_start: cursor, dialect, disputed: false, effects }
    }

    /// Whether the text that could not be read has the letter of any command with an effect.
    /// Only GNU sed has `e`.
    fn effect_may_follow(&self) -> bool {
        self.command_start.rest().iter().any(|byte| b"rRwW".contains(byte))
    }

    fn record(&mut self, effect: Effect<'a>) {
        self.effects.push((self.cursor.position, effect));
    }

    fn script(&mut self) -> Parse {
        loop {
            self.cursor.take_while(|byte| byte == b';' || is_space(byte));
            if self.cursor.peek().is_none() {
                return Ok(());
            }
            self.command_start = self.cursor;
            self.addresses()?;
            self.command()?;
        }
    }

    fn addresses(&mut self) -> Parse {
        loop {
            self.cursor.take_while(|byte| {
                matches!(byte, b'0'..=b'9' | b'$' | b',' | b'~' | b'+' | b'!' | b'I' | b'M')
                    || matches!(byte, b' ' | b'\t')
            });
            if !self.cursor.eat("\\") && !self.cursor.at("/") {
                return Ok(());
            }
            let delimiter = self.delimiter()?;
            self.pattern(delimiter)?;
        }
    }

    fn command(&mut self) -> Parse {
        match self.cursor.require()? {
            b'{' | b'}' | b'=' | b'd' | b'D' | b'F' | b'g' | b'G' | b'h' | b'H' | b'n' | b'N'
            | b'p' | b'P' | b'x' | b'z' => {}
            b'l' | b'q' | b'Q' => {
                self.cursor.skip_blanks();
                self.cursor.take_while(|byte| byte.is_ascii_digit());
            }
            b'#' => self.comment(),
            b':' | b'b' | b't' | b'T' | b'v' => self.label()?,
            b'a' | b'i' | b'c' => _ = self.text(),
            b'e' => {
                let text = self.text();
                let is_literal = !text.is_empty() && !text.contains('\\');
                self.record(Effect::Shell(is_literal.then(|| text.into())));
            }
            b'r' | b'R' => self.file(|name| Effect::Read(Some(name.into())))?,
            b'w' | b'W' => self.output_file()?,
            b's' => self.substitute()?,
            b'y' => self.transliterate()?,
            _ => return Err(NotUnderstood),
        }
        Ok(())
    }

    fn comment(&mut self) {
        let return_ends_it = self.dialect == Dialect::Busybox;
        let text =
            self.cursor.take_while(|byte| byte != b'\n' && !(return_ends_it && byte == b'\r'));
        self.disputed |= text.contains('\r');
    }

    fn label(&mut self) -> Parse {
        self.disputed = true;
        self.cursor.skip_blanks();
        let label = match self.dialect {
            Dialect::Gnu => {
                self.cursor.take_while(|byte| !is_space(byte) && !b";}".contains(&byte))
            }
            Dialect::Busybox => self.cursor.take_while(|byte| !is_space(byte) && byte != b';'),
            Dialect::Bsd => self.cursor.line(),
        };
        // Versions of GNU sed differ on whether `#` ends a label.
        if self.dialect == Dialect::Gnu && label.contains('#') {
            Err(NotUnderstood)
        } else {
            Ok(())
        }
    }

    /// Text runs to the first newline that is not escaped.
    fn text(&mut self) -> &'a str {
        self.cursor.skip_blanks();
        let start = self.cursor.position;
        while self.cursor.peek().is_some_and(|byte| byte != b'\n') {
            if self.cursor.advance() == Some(b'\\') {
                self.cursor.advance();
            }
        }
        self.cursor.since(start)
    }

    fn file(&mut self, effect: fn(&'a str) -> Effect<'a>) -> Parse {
        self.cursor.skip_blanks();
        match self.cursor.line() {
            "" => return Err(NotUnderstood),
            name if effect(name).is_on_standard_stream() => {}
            name => self.record(effect(name)),
        }
        Ok(())
    }

    fn output_file(&mut self) -> Parse {
        self.file(|name| Effect::Write(Some(name.into())))
    }

    fn substitute(&mut self) -> Parse {
        let delimiter = self.delimiter()?;
        self.pattern(delimiter)?;
        self.replacement(delimiter)?;
        while let Some(flag) = self.cursor.peek().filter(|byte| !b";\n}#".contains(byte)) {
            self.cursor.advance();
            match flag {
                b'g' | b'p' | b'i' | b'I' | b'm' | b'M' | b'0'..=b'9' | b' ' | b'\t' | b'\r' => {}
                b'e' => self.record(Effect::Shell(None)),
                b'w' => return self.output_file(),
                _ => return Err(NotUnderstood),
            }
        }
        Ok(())
    }

    fn transliterate(&mut self) -> Parse {
        let delimiter = self.delimiter()?;
        let start = self.cursor.position;
        // busybox and older BSD sed look for bracket expressions here too.
        if self.dialect == Dialect::Gnu {
            self.replacement(delimiter)?;
        } else {
            self.pattern(delimiter)?;
        }
        if self.dialect == Dialect::Bsd {
            self.pattern(delimiter)?;
        } else {
            self.replacement(delimiter)?;
        }
        self.disputed |= self.cursor.since(start).contains('[');
        Ok(())
    }

    fn delimiter(&mut self) -> Parse<u8> {
        match self.cursor.require()? {
            b'\\' | b'\n' | b'[' | b']' | 0x80.. => Err(NotUnderstood),
            delimiter => Ok(delimiter),
        }
    }

    fn replacement(&mut self, delimiter: u8) -> Parse {
        self.delimited(delimiter, false)
    }

    fn pattern(&mut self, delimiter: u8) -> Parse {
        self.delimited(delimiter, true)
    }

    fn delimited(&mut self, delimiter: u8, has_brackets: bool) -> Parse {
        loop {
            match self.cursor.require()? {
                byte if byte == delimiter => return Ok(()),
                b'\\' => _ = self.cursor.require()?,
                b'[' if has_brackets => self.bracket_expression()?,
                b'\n' => return Err(NotUnderstood),
                _ => {}
            }
        }
    }

    /// Neither the delimiter nor a backslash is special in brackets.
    fn bracket_expression(&mut self) -> Parse {
        self.cursor.eat("^");
        self.cursor.eat("]");
        loop {
            match self.cursor.require()? {
                b']' => return Ok(()),
                b'\n' => return Err(NotUnderstood),
                // busybox ends the expression at the `]` of a class.
                b'[' if self.dialect != Dialect::Busybox => {
                    self.disputed = true;
                    self.cursor.skip_character_class()?;
                }
                _ => {}
            }
        }
    }
}

fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

#[cfg(test)]
mod tests {
    use crate::languages::check;

    #[test]
    fn harmless_scripts() {
        for script in [
            "",
            "10,20p;$=",
            "0~4 ! d",
            "/write/I,+3{p;q5}",
            r"\,w x,p",
            "s|/usr/e|/opt/w|2gI",
            "s/[/]w x/y/",
            "s/[^]/]w/é/;y/abc/wer/",
            "s/[[:space:]]*where//",
            "s/a/b\\\nw x/",
            r":a;N;$!ba;s/\n/ w/g",
            "/x/{:a;n;/end/q;p;ba}",
            "1a write; w x",
            "1i\\\nw x\\\nw y",
            "p # w x",
            "s/a/b/w /dev/stdout",
            "r /dev/stdin",
            "y/[/(/",
        ] {
            check(super::scan, &[(script, "")]);
        }
    }

    #[test]
    fn effects() {
        check(
            super::scan,
            &[
                ("w out", "write out"),
                ("2Wout; p", "write out; p"),
                ("s/a/b/g w out", "write out"),
                ("w /dev/stdout;p", "write /dev/stdout;p"),
                ("$r .env", "read .env"),
                ("w /dev/stdin", "write /dev/stdin"),
                ("1e touch x", "shell touch x"),
                ("e", "shell ?"),
                ("s/a/b/ge", "shell ?"),
                ("a x\\\\\nw out", "write out"),
                ("# x\\\nw out", "write out"),
                ("s/a/[/;w out", "write out"),
                ("w out\nk", "write out, unparsed"),
                ("s/a/b", "unparsed"),
                ("séaébé", "unparsed"),
            ],
        );
    }

    #[test]
    fn an_effect_under_any_reading_counts() {
        check(
            super::scan,
            &[
                (":a w out", "write out"),
                ("b;w out", "write out"),
                (":a;a\\\nw out", "write out"),
                ("#\rw out", "write out"),
                ("s/[[:alpha:]/]/w out/x/", "write out/x/, unparsed"),
                (&format!("#{}w out", " ".repeat(2047)), "unparsed"),
            ],
        );
    }
}
