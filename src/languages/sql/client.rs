//! Commands to the client itself: the `.name` of sqlite3 and duckdb, the `\name` of psql and mysql.

use std::borrow::Cow;

use super::lexer::leaves_quote_open;
use crate::languages::Effect;

/// What one such command does, if it does more than show something or set the output's format.
pub fn effect(command: &str) -> Option<Effect<'_>> {
    if let Some(text) = command.strip_prefix("\\!") {
        return Some(Effect::Shell(unquoted(text.trim())));
    }
    let (name, argument) = command.split_once(char::is_whitespace).unwrap_or((command, ""));
    let argument = argument.trim();
    let file = || unquoted(argument).filter(|name| !name.contains(char::is_whitespace));
    Some(match name.trim_end_matches(';') {
        _ if name.starts_with('\\') && command.contains('`') => Effect::Shell(None),
        ".shell" | ".system" | ".sh" | ".sy" => Effect::Shell(unquoted(argument)),
        "\\e" | "\\edit" | "\\P" | ".excel" | ".www" | ".edit" => Effect::Shell(None),
        ".output" | "\\o" | "\\out" | "\\g" | "\\gx" if matches!(argument, "" | "stdout") => {
            return (name.starts_with('\\') && !argument.is_empty()).then(|| Effect::Write(file()));
        }
        ".output" | ".once" | "\\o" | "\\out" | "\\g" | "\\gx" | "\\w" | "\\write" => {
            if argument.contains('|') || argument.starts_with('-') {
                Effect::Shell(None)
            } else {
                Effect::Write(file())
            }
        }
        ".backup" | ".save" | ".clone" | ".log" | ".trace" | "\\s" | "\\T" => Effect::Write(file()),
        ".read" | ".import" if argument.contains('|') => Effect::Shell(None),
        ".read" | ".load" | "\\i" | "\\ir" | "\\include" | "\\." | "\\gexec" => Effect::Load,
        "\\copy" if argument.to_ascii_lowercase().contains("program") => Effect::Shell(None),
        "\\copy" => Effect::Write(None),
        ".import" | ".restore" | ".open" | "\\c" | "\\connect" | "\\password" => Effect::Change,
        // A client that does not know the command reads on to the end of the quote, as SQL.
        _ if leaves_quote_open(&command[1..]) => Effect::Unparsed,
        ".tables" | ".table" | ".schema" | ".fullschema" | ".indexes" | ".indices"
        | ".databases" | ".dbinfo" | ".dump" | ".header" | ".headers" | ".mode" | ".width"
        | ".separator" | ".nullvalue" | ".timer" | ".timeout" | ".echo" | ".eqp" | ".explain"
        | ".bail" | ".changes" | ".stats" | ".show" | ".print" | ".help" | ".version"
        | ".maxrows" | ".maxwidth" | ".quit" | ".exit" => return None,
        "\\l" | "\\l+" | "\\list" | "\\x" | "\\a" | "\\t" | "\\q" | "\\G" | "\\" | "\\z"
        | "\\sf" | "\\sv" | "\\timing" | "\\conninfo" | "\\echo" | "\\?" | "\\h" => return None,
        _ if name.starts_with("\\d") => return None,
        _ => Effect::Unparsed,
    })
}

/// The argument, unless the client would unquote it or expand something in it.
fn unquoted(argument: &str) -> Option<Cow<'_, str>> {
    (!argument.is_empty() && !argument.contains(['\'', '"', '\\'])).then(|| argument.into())
}
