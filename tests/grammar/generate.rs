//! Seeded commands. `CLASSIFY_SCALE` multiplies how many, and `CLASSIFY_SEED` picks others.

use fastrand::Rng;

use crate::cases;

fn setting(name: &str, default: usize) -> usize {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

pub fn scaled(count: usize) -> usize {
    count * setting("CLASSIFY_SCALE", 1)
}

/// Pieces of words whose values are known from the text.
#[rustfmt::skip]
const PIECES: &[&str] = &[
    "a", "b1", "x/y", "é", "日本", "\u{a0}", "%", "+", "x=y", ":", "@", "x#", "x!", "x]", "^", "x~",
    "''", "\"\"", "'a b'", "'\"'", "'\\'", "'$(boom)'", "'a\nb'", "'#'", "'*'", "';'", "'{a,b}'",
    "\"a b\"", "\"'\"", "\"\\\"\"", "\"\\\\\"", "\"\\$x\"", "\"\\n\"", "\"a\\\nb\"", "\"\\`boom\\`\"",
    "\\ ", "\\;", "\\\\", "\\'", "\\\"", "\\#", "\\é", "\\*", "\\$", "a\\\nb",
    "$'a\\tb'", "$'\\x41\\101'", "$'\\''", "$'\\\\'", "$'\\u0041'",
    "{a,b}", "x{,y}", "{1..3}", "{08..10}", "{c..a}", "{a,{b,c}d}", "{'a b',c}", "x{}", "@{u}",
];

/// What mutation inserts.
#[rustfmt::skip]
const FRAGMENTS: &[&str] = &[
    " ", " ", "\t", "\n", "\\\n", "\\\n", "\\", "'", "\"", "`", "$", "#", ";", "&", "|", "(", ")", "{",
    "}", "[", "]", "<", ">", "=", "~", "!", "*", ",", "..", ":", "-", "2", "é", "''", "\"\"", "$(",
    "${", "$((", "))", "$'", "$x", "${x:-", "\"${x:-", "}\"", "<(", "<<A", "<<-A", "\nA\n", ";;",
    "&&", ">&", "$(boom)", "`boom`", "'$(boom)'", "; boom ", "\nboom\n", " in ", " do ", "; done",
    "if ", "; then ", "; fi", "case ", " esac", "{ ", "; }", "[[ ", " ]]", "time ", "x=",
];

struct Generator(Rng);

impl Generator {
    fn new() -> Self {
        Self(Rng::with_seed(setting("CLASSIFY_SEED", 1) as u64))
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.0.usize(..choices.len())]
    }

    fn word(&mut self) -> String {
        (0..self.0.usize(1..3)).map(|_| self.pick(PIECES)).collect()
    }

    fn simple(&mut self, depth: u32) -> String {
        let mut text =
            self.pick(&["echo", "cat", "ls", "wc", "\\ls", "'cat'", "w\"c\"", "l\\\ns"]).to_owned();
        for _ in 0..self.0.usize(..4) {
            text += self.pick(&[" ", " ", "  ", "\t", " \\\n "]);
            text += &match self.0.u8(..if depth == 0 { 12 } else { 16 }) {
                0 => self.pick(&["2>&1", "2>/dev/null", "</dev/null", "<<<a"]).to_owned(),
                1..12 => self.word(),
                12 => format!("$( {})", self.list(depth - 1)),
                13 => format!("\"a$( {})\"", self.list(depth - 1)),
                14 => format!("${{unset:-$( {})}}", self.list(depth - 1)),
                _ => format!("`{}`", self.simple(0).replace('\\', "\\\\").replace('`', "\\`")),
            };
        }
        text
    }

    fn statement(&mut self, depth: u32) -> String {
        if depth == 0 || self.0.u8(..3) > 0 {
            return self.simple(depth);
        }
        let body = self.list(depth - 1);
        match self.0.u8(..7) {
            0 => format!("( {body})"),
            1 => format!("{{ {body}}}"),
            2 => format!("if {}then {body}fi", self.list(0)),
            3 => format!("for v in {} a; do {body}done", self.word()),
            4 => format!("case {} in (b|*) {body}esac", self.word()),
            5 => format!(
                "{{ cat <<A\n'$( {})' \\$(boom)\n A\nA\n{body}}}",
                self.simple(0).replace("\\\n", "")
            ),
            _ => format!("{{ cat <<-'A'\n\t$(boom) ' \\\n\tA\n{body}}}"),
        }
    }

    /// A list with its terminator.
    fn list(&mut self, depth: u32) -> String {
        let mut text = self.statement(depth);
        for _ in 0..self.0.usize(..2) {
            text += self.pick(&["; ", "\n", " && ", "&&\n", " | ", "|", " # ; boom \\\n"]);
            text += &self.statement(depth);
        }
        text + self.pick(&["; ", "\n", " #'\n"])
    }

    fn mutate(&mut self, mut text: String) -> String {
        for _ in 0..self.0.usize(1..4) {
            let start = text.floor_char_boundary(self.0.usize(..=text.len()));
            let removed = if self.0.u8(..4) == 0 { self.0.usize(1..4) } else { 0 };
            let inserted = if removed > 0 && self.0.bool() { "" } else { self.pick(FRAGMENTS) };
            text.replace_range(start..text.ceil_char_boundary(start + removed), inserted);
        }
        text
    }
}

/// Valid scripts in which every command runs, as long as all of them succeed.
pub fn scripts(count: usize) -> Vec<String> {
    let mut generator = Generator::new();
    (0..count).map(|index| generator.list(index as u32 % 3)).collect()
}

/// The grammar cases and small scripts with a few edits each, valid or not.
pub fn mutants(count: usize) -> Vec<String> {
    let (mut generator, cases) = (Generator::new(), cases::all());
    let mutant = |index: usize| {
        let original = match index % 4 {
            0 => generator.list(0),
            _ => cases[generator.0.usize(..cases.len())].1.clone(),
        };
        let text = generator.mutate(original);
        // Bash reads the inside of a substitution by other rules.
        if index.is_multiple_of(3) { format!("echo \"$( {text}\n)\"") } else { text }
    };
    (0..count).map(mutant).collect()
}
