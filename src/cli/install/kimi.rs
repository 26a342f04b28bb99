//! The hook in Kimi Code's `config.toml`.

use toml_edit::{ArrayOfTables, DocumentMut, Item, Table, TableLike, Value, value};

use super::command::HookCommand;
use super::format::{Format, Registration};
use crate::cli::hook::Harness;

const EVENT: &str = "PreToolUse";

pub(super) struct Config;

fn parse(text: &str) -> Result<DocumentMut, String> {
    let document: DocumentMut = text.parse().map_err(|error| format!("{error}"))?;
    match document.get("hooks") {
        Some(hooks) if !hooks.is_array_of_tables() && !hooks.is_array() => {
            Err("`hooks` is not a list".to_owned())
        }
        _ => Ok(document),
    }
}

/// The editor writes bare line feeds, whatever it read.
fn with_line_ends_of(original: &str, text: String) -> String {
    if original.contains("\r\n") { text.replace("\r\n", "\n").replace('\n', "\r\n") } else { text }
}

/// The entries, written as `[[hooks]]` or inline.
fn entries(document: &mut DocumentMut) -> Vec<&mut dyn TableLike> {
    match document.as_table_mut().get_mut("hooks") {
        Some(Item::ArrayOfTables(tables)) => tables.iter_mut().map(|table| table as _).collect(),
        Some(Item::Value(Value::Array(list))) => {
            list.iter_mut().filter_map(|entry| Some(entry.as_inline_table_mut()? as _)).collect()
        }
        _ => Vec::new(),
    }
}

fn our_command(entry: &dyn TableLike) -> Option<HookCommand> {
    entry.get("event")?.as_str().filter(|event| *event == EVENT)?;
    HookCommand::from_line(entry.get("command")?.as_str()?, Harness::Kimi)
}

impl Format for Config {
    fn events(&self) -> &'static [&'static str] {
        &[EVENT]
    }

    fn registrations(&self, text: &str) -> Result<Vec<Registration>, String> {
        let mut document = parse(text)?;
        let commands = entries(&mut document).into_iter().filter_map(|entry| our_command(entry));
        Ok(commands.map(|command| Registration::plain(command, EVENT)).collect())
    }

    fn with_hook(&self, text: &str, command: &HookCommand) -> Result<String, String> {
        let mut document = parse(text)?;
        let mut is_present = false;
        for entry in entries(&mut document) {
            let Some(found) = our_command(entry) else { continue };
            is_present = true;
            if let Some(Item::Value(line)) = entry.get_mut("command").filter(|_| found != *command)
            {
                let comments = line.decor().clone();
                *line = command.line().into();
                *line.decor_mut() = comments;
            }
        }
        if is_present {
            return Ok(with_line_ends_of(text, document.to_string()));
        }
        // Any further key stops Kimi Code from loading the file.
        let entry = Table::from_iter([
            ("event", value(EVENT)),
            ("matcher", value("^Bash$")),
            ("command", value(command.line())),
            ("timeout", value(60)),
        ]);
        if let Some(list) = document.as_table_mut().get_mut("hooks").and_then(Item::as_array_mut) {
            list.push(entry.into_inline_table());
            return Ok(with_line_ends_of(text, document.to_string()));
        }
        // Appended as text, so that a closing comment stays above it.
        let mut addition = DocumentMut::new();
        addition["hooks"] = ArrayOfTables::from_iter([entry]).into();
        let gap = if text.is_empty() {
            ""
        } else if text.ends_with('\n') {
            "\n"
        } else {
            "\n\n"
        };
        Ok(with_line_ends_of(text, format!("{text}{gap}{addition}")))
    }

    fn without_hook(&self, text: &str) -> Result<Option<String>, String> {
        let mut document = parse(text)?;
        if let Some(list) = document.as_table_mut().get_mut("hooks").and_then(Item::as_array_mut) {
            list.retain(|entry| entry.as_inline_table().and_then(|it| our_command(it)).is_none());
            return Ok(Some(with_line_ends_of(text, document.to_string())));
        }
        // Cut out as text: the editor would take the comments above a table with it.
        let spanned = toml_edit::Document::parse(text).map_err(|error| error.to_string())?;
        let tables = spanned.get("hooks").and_then(Item::as_array_of_tables).into_iter().flatten();
        let ours: Vec<_> = tables.filter(|table| our_command(*table).is_some()).collect();
        let mut rest = text.to_owned();
        for table in ours.into_iter().rev() {
            let start = table.span().map_or(0, |header| header.start);
            let end = table.iter().filter_map(|(_, item)| Some(item.span()?.end)).max();
            let end = end.unwrap_or(start);
            let line_end = rest[end..].find('\n').map_or(rest.len(), |offset| end + offset + 1);
            let gap = ["\r\n\r\n", "\n\n"].into_iter().find(|gap| rest[..start].ends_with(gap));
            rest.replace_range(start - gap.map_or(0, |gap| gap.len() / 2)..line_end, "");
        }
        Ok(Some(rest))
    }
}
