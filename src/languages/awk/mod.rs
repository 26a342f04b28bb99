//! awk programs, as gawk, mawk, BSD awk and busybox read them.

mod lexer;

use std::borrow::Cow;

use super::Effect;
use super::cursor::{NotUnderstood, Parse};
use lexer::{Lexer, Token};

/// Reports what the program may do under any implementation.
pub fn scan<'a>(program: &'a str, report: &mut dyn FnMut(Effect<'a>)) {
    let mut scanner = Scanner {
        lexer: Lexer::new(program),
        previous: [Token::Separator; 2],
        prints: 0,
        getlines: 0,
        runs_shell: false,
        uses_environment: false,
        report,
    };
    // gawk passes changes to `ENVIRON` on, so the shell text may not mean what it says.
    if scanner.program().is_err() || (scanner.runs_shell && scanner.uses_environment) {
        report(Effect::Unparsed);
    }
}

struct Scanner<'a, 'r> {
    lexer: Lexer<'a>,
    /// The last two tokens, oldest first.
    previous: [Token<'a>; 2],
    /// A bit for each bracket depth at which `>` would redirect a `print`.
    prints: u64,
    /// A bit for each bracket depth at which `<` would redirect a `getline`.
    getlines: u64,
    runs_shell: bool,
    uses_environment: bool,
    report: &'r mut dyn FnMut(Effect<'a>),
}

impl<'a> Scanner<'a, '_> {
    fn program(&mut self) -> Parse {
        loop {
            let token = self.lexer.token()?;
            let here = 1 << self.lexer.depth();
            match token {
                Token::End => return Ok(()),
                Token::Separator => self.forget(here),
                Token::Close(_) => self.forget(here << 1),
                Token::Name("print" | "printf") => self.prints |= here,
                Token::Name("getline") => self.getlines |= here,
                Token::Name(name) => self.name(name)?,
                Token::Operator(">" | ">>") if self.prints & here != 0 => self.output(),
                Token::Operator("<") if self.getlines & here != 0 => self.input(),
                Token::Operator("|" | "|&") => self.pipe(self.prints & here != 0),
                Token::Operator("&&" | "||") => self.getlines &= !here,
                Token::Operator("@") => self.directive()?,
                _ => {}
            }
            self.previous = [self.previous[1], token];
        }
    }

    fn forget(&mut self, depth_bit: u64) {
        self.prints &= !depth_bit;
        self.getlines &= !depth_bit;
    }

    /// The next tokens. An error among them is met again when they are consumed.
    fn ahead<const N: usize>(&self) -> [Token<'a>; N] {
        let mut lexer = self.lexer;
        std::array::from_fn(|_| lexer.token().unwrap_or(Token::Constant))
    }

    /// The value of the operand that follows, if it is one string and nothing more.
    fn literal_operand(&self) -> Option<Cow<'a, str>> {
        match self.ahead() {
            [Token::String(text), Token::Separator | Token::End | Token::Close(b')')] => {
                unescape(text)
            }
            _ => None,
        }
    }

    fn name(&mut self, name: &str) -> Parse {
        match name {
            "system" => self.shell(match self.ahead() {
                [Token::Open(b'('), Token::String(text), Token::Close(b')')] => unescape(text),
                _ => None,
            }),
            "ENVIRON" => {
                self.uses_environment = true;
                let variable = match self.ahead() {
                    [Token::Open(b'['), Token::String(name), Token::Close(b']')] => unescape(name),
                    _ => None,
                };
                (self.report)(Effect::Environment(variable));
            }
            "ARGV" if !self.only_reads_element() => self.open(Effect::Read(None)),
            "extension" if matches!(self.ahead(), [Token::Open(b'(')]) => {
                (self.report)(Effect::Load)
            }
            // It reaches `ARGV` and `ENVIRON` by a computed name.
            "SYMTAB" => return Err(NotUnderstood),
            _ => {}
        }
        Ok(())
    }

    /// Whether the array just named is subscripted and neither assigned nor passed to `sub`.
    fn only_reads_element(&self) -> bool {
        let [Token::Open(b'['), Token::Constant | Token::Name(_), Token::Close(b']'), next] =
            self.ahead()
        else {
            return false;
        };
        self.getlines == 0
            && match next {
                Token::Operator(operator) => {
                    matches!(operator, "==" | "!=" | "~" | "&&" | "||" | ",")
                }
                Token::Close(_) => matches!(self.previous[1], Token::Operator("==" | "!=")),
                _ => true,
            }
    }

    fn output(&mut self) {
        self.open(Effect::Write(self.literal_operand()));
    }

    fn input(&mut self) {
        self.open(Effect::Read(match self.ahead() {
            [Token::String("-"), Token::Separator | Token::Close(_)] => return,
            [Token::String(text), Token::Operator(">" | "==")] => unescape(text),
            _ => self.literal_operand(),
        }));
    }

    fn open(&mut self, access: Effect<'a>) {
        match &access {
            _ if access.is_on_standard_stream() => {}
            Effect::Read(Some(name)) | Effect::Write(Some(name)) if name.starts_with("/inet") => {
                (self.report)(Effect::Network);
            }
            // A computed name may be one of gawk's `/inet` files, so this is no mere read.
            Effect::Read(None) => [access, Effect::Network].into_iter().for_each(&mut self.report),
            _ => (self.report)(access),
        }
    }

    fn pipe(&mut self, in_print: bool) {
        self.shell(match self.previous {
            _ if in_print => self.literal_operand(),
            [Token::Separator | Token::Open(b'('), Token::String(text)] => unescape(text),
            _ => None,
        });
    }

    fn shell(&mut self, text: Option<Cow<'a, str>>) {
        self.runs_shell = true;
        (self.report)(Effect::Shell(text));
    }

    fn directive(&mut self) -> Parse {
        match self.ahead() {
            [Token::Name("load" | "include" | "nsinclude"), Token::String(_)] => {
                (self.report)(Effect::Load);
            }
            [Token::Name("namespace"), Token::String(_)] | [Token::Constant, _] => {}
            // An indirect call can name `system`.
            _ => return Err(NotUnderstood),
        }
        Ok(())
    }
}

/// The value of a string, if all its escapes mean the same in every awk.
fn unescape(text: &str) -> Option<Cow<'_, str>> {
    if !text.contains('\\') {
        return Some(text.into());
    }
    let mut value = String::new();
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        value.push(match character {
            '\\' => match characters.next()? {
                'n' => '\n',
                't' => '\t',
                escaped @ ('"' | '\\') => escaped,
                _ => return None,
            },
            _ => character,
        });
    }
    Some(value.into())
}

#[cfg(test)]
mod tests {
    use crate::languages::check;

    #[test]
    fn harmless_programs() {
        for program in [
            "$3 > 5 {print $1}",
            "/system|getline/ { print NR }",
            "{ if (NF > 1 || NR == 1) print }",
            "{ print ($1 > 2), a[$1 > 2] }",
            "{ print\n x = $1 > 2 }",
            "{ print $1 } $2 > 3",
            r#"{ print "a > b | c" } # system("x")"#,
            r#"{ s /= NR; printf "%d/%d\n", s / 2, (s + 1) / 1e3 }"#,
            r#"{ sub(/[^/]*$/, ""); gsub(/[][]|[[:space:]]/, "") }"#,
            "{ while ((getline line) > 0 && n < 3) n++ }",
            r#"{ print "é" > "/dev/stderr" }"#,
            "FILENAME == ARGV[1] { next } $0 ~ /=/",
            "{ print length / 2 }",
        ] {
            check(super::scan, &[(program, "")]);
        }
    }

    #[test]
    fn effects() {
        check(
            super::scan,
            &[
                (r#"{ print $1 > "out" }"#, "write out"),
                (r#"{ printf("x") >> out }"#, "write ?"),
                (r#"{ print > "/dev/stdout" == 1 }"#, "write ?"),
                (r#"{ print > "/dev/stdin" }"#, "write /dev/stdin"),
                (r#"{ print > "/dev/stderr" ".x" }"#, "write ?"),
                ("{ print $1, # c\n $2 > \"out\" }", "write out"),
                (r#"{ print | "sort \"-r\"" }"#, r#"shell sort "-r""#),
                (r#"BEGIN { "date" | getline d }"#, "shell date"),
                (r#"BEGIN { x "date" | getline }"#, "shell ?"),
                (r#"BEGIN { system ("ls") }"#, "shell ls"),
                (r#"BEGIN { system("ls " $1) }"#, "shell ?"),
                (r#"BEGIN { system("\154s") }"#, "shell ?"),
                (r#"/"/ { system("ls") } # ""#, "shell ls"),
                (r#"{ n = NF / 2; system("ls"); n = n / 2 }"#, "shell ls"),
                (r#"{ while (getline a[i++] < ".env" > 0) n++ }"#, "read .env"),
                (r#"{ getline < "/inet/tcp/0/example.com/80" }"#, "network"),
                ("{ getline < $1 }", "read ?, network"),
                (r#"BEGIN { ARGV[1] = "x" }"#, "read ?, network"),
                (r#"BEGIN { sub(/a/, "b", ARGV[1]) }"#, "read ?, network"),
                ("BEGIN { getline ARGV[1] }", "read ?, network"),
                (r#"BEGIN { print ENVIRON["HOME"] }"#, "environment HOME"),
                ("BEGIN { for (k in ENVIRON) print k }", "environment ?"),
                (
                    r#"{ ENVIRON["PATH"] = "."; system("ls") }"#,
                    "environment PATH, shell ls, unparsed",
                ),
                (r#"@load "filefuncs""#, "load"),
            ],
        );
    }

    #[test]
    fn what_implementations_read_differently_is_unparsed() {
        for program in [
            r#"{ if (1) /"/; system("ls") } #""#,
            r#"{ x = length /"/; system("ls") } #""#,
            r#"{ print 1 /="/; system("ls") } #""#,
            r#"/[\]/ { system("ls") } #]/"#,
            r#"{ x = 0x1ENVIRON["A"] }"#,
            r#"{ f = "system"; @f("ls") }"#,
            r#"{ SYMTAB["ARGV"][1] = "x" }"#,
            "{ print \"a\n\" }",
            &"(".repeat(100),
        ] {
            check(super::scan, &[(program, "unparsed")]);
        }
    }
}
