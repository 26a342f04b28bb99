//! Places where a command can stand and still run.

use fastrand::Rng;

/// Programs that run the rest of their arguments.
pub const WRAPPERS: &[&str] = &[
    "",
    "command",
    "command -p",
    "exec",
    "env",
    "env -i",
    "env -u X --",
    "env LC_ALL=C",
    "/usr/bin/env",
    "nice",
    "nice -n 5",
    "nohup",
    "timeout 5",
    "timeout -s KILL 5",
    "stdbuf -oL",
    "setsid",
    "ionice -c 3",
    "/usr/bin/time -p",
    "sudo",
    "sudo -u root",
    "doas",
    "xargs",
    "xargs -r -n 1",
    "flock /tmp/lock",
];

/// `§` stands for shell text, `¶` for the same text as one quoted word.
const CONTEXTS: &[&str] = &[
    "ls; §",
    "§\nls",
    "ls && §",
    "ls || §",
    "ls &\n§",
    "ls | { §\n}",
    "{ §\n} | wc -l",
    "ls |& ( §\n)",
    "! { §\n}",
    "time { §\n}",
    "( §\n) &",
    "{ §\n} 2>/dev/null",
    "# comment \\\n§",
    "echo $( §\n)",
    "echo \"a $( §\n) b\"",
    "x=$( §\n)",
    "x=($( §\n))",
    "LC_ALL=$( §\n) ls",
    "export CI=\"$( §\n)\"",
    "echo ${x:-$( §\n)}",
    "echo \"${x/a/$( §\n)}\"",
    "echo \"${x#$( §\n)}\"",
    "echo \"${x[$( §\n)]}\"",
    "echo $(( $( §\n) + 1 ))",
    "(( $( §\n) ))",
    "echo {a,$( §\n)}",
    "cat <( §\n)",
    "echo >( §\n)",
    "cat < <( §\n)",
    "cat <\"$( §\n)\"",
    "cat <<<\"$( §\n)\"",
    "cat <<END@\n$( §\n)\nEND@\n",
    "cat <<'END@'\ntext\nEND@\n§",
    "bash <<'END@'\n§\nEND@\n",
    "[[ -n $( §\n) ]]",
    "[ -n \"$( §\n)\" ]",
    "if §\nthen ls; fi",
    "if ls; then §\nfi",
    "if ls; then ls; elif ls; then ls; else §\nfi",
    "while §\ndo ls; done",
    "until ls; do §\ndone",
    "for i in 1 2; do §\ndone",
    "for i in $( §\n); do ls; done",
    "for ((;;)); do §\ndone",
    "case $x in a) ls;; *) §\n;; esac",
    "case $( §\n) in a) ls;; esac",
    "case a in $( §\n)) ls;; esac",
    "f@() { §\n}; f@",
    "bash -c ¶",
    "sh -ec ¶",
    "zsh -lc ¶",
    "eval ¶",
    "bash <<<¶",
    "trap ¶ EXIT",
    "timeout 5 bash -c ¶",
    "ls | xargs sh -c ¶",
    "find . -exec sh -c ¶ \\;",
    "watch ¶",
];

/// The command in each context.
pub fn each(command: &str) -> impl Iterator<Item = String> {
    CONTEXTS.iter().map(move |context| place(command, context, 0))
}

/// The command in a few contexts, one inside the other.
pub fn nested(command: &str, random: &mut Rng) -> String {
    (0..random.usize(2..=3)).fold(command.to_owned(), |inner, level| {
        place(&inner, random.choice(CONTEXTS).unwrap(), level)
    })
}

fn place(command: &str, context: &str, level: usize) -> String {
    let context = context.replace('@', &level.to_string());
    if context.contains('§') {
        context.replace('§', command)
    } else {
        context.replace('¶', &quoted(command))
    }
}

pub fn quoted(word: &str) -> String {
    format!("'{}'", word.replace('\'', r"'\''"))
}

/// Another spelling of the same word, each character quoted in one of the shell's ways.
pub fn requoted(word: &str, random: &mut Rng) -> String {
    let mut spelling = String::from(if word.is_empty() { "''" } else { "" });
    for character in word.chars() {
        let is_plain = character.is_ascii_alphanumeric() || "-_./".contains(character);
        spelling += &match random.usize(..12) {
            0 if character != '\n' => format!("\\{character}"),
            1 if !"\"$`\\!".contains(character) => format!("\"{character}\""),
            2 if character.is_ascii() => format!("$'\\x{:02x}'", u32::from(character)),
            3 if is_plain => format!("{character}''"),
            4 if is_plain => format!("{character}\\\n"),
            6.. if is_plain => character.to_string(),
            _ => quoted(&character.to_string()),
        };
    }
    spelling
}
