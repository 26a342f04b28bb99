//! Words as shell text that means exactly those words.

const RESERVED: [&str; 17] = [
    "if", "then", "elif", "else", "fi", "for", "select", "while", "until", "do", "done", "case",
    "esac", "in", "function", "time", "coproc",
];

/// The words, separated by spaces and quoted where the shell would otherwise interpret them.
pub(crate) fn join<S: AsRef<str>>(words: &[S]) -> String {
    let quoted = words.iter().map(AsRef::as_ref).enumerate().map(|(index, word)| {
        let is_safe =
            |c: char| c.is_alphanumeric() || "-_./:,+@%".contains(c) || (c == '=' && index > 0);
        let is_syntax =
            word.is_empty() || word.starts_with('=') || (index == 0 && RESERVED.contains(&word));
        if word.chars().all(is_safe) && !is_syntax {
            word.to_owned()
        } else {
            format!("'{}'", word.replace('\'', r"'\''"))
        }
    });
    quoted.collect::<Vec<_>>().join(" ")
}
