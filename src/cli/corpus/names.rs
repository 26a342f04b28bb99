//! What people call the field or column that holds a command.

/// Likeliest first.
const COMMAND_NAMES: [&str; 9] = [
    "command",
    "cmd",
    "command line",
    "cmdline",
    "shell command",
    "bash command",
    "command text",
    "command string",
    "argv",
];

/// The most names that an error lists.
const MAX_LISTED: usize = 30;

/// Whether two names differ only in case, spacing and punctuation.
pub(crate) fn same_name(left: &str, right: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = char> {
        name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase)
    }
    left == right || (letters(left).next().is_some() && letters(left).eq(letters(right)))
}

/// How likely a field of this name is to hold the command; 0 is likeliest.
pub(super) fn command_rank(name: &str) -> Option<usize> {
    COMMAND_NAMES.iter().position(|known| same_name(known, name))
}

/// The names, quoted, for an error message.
pub(crate) fn listing<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> String {
    let quote = |name: S| format!("`{:.60}`", name.as_ref());
    let mut names: Vec<String> = names.into_iter().take(MAX_LISTED + 1).map(quote).collect();
    if let Some(excess) = names.get_mut(MAX_LISTED) {
        *excess = "…".into();
    }
    if names.is_empty() { "none".into() } else { names.join(", ") }
}
