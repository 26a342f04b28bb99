//! The OpenCode plugin: a file of our own, with the hook's command line written into it.

use super::command::HookCommand;
use super::format::{Format, Registration};
use crate::cli::hook::Harness;

const SOURCE: &str = include_str!("opencode.js");
const COMMAND_PREFIX: &str = "const HOOK = ";
const EVENT: &str = "tool.execute.before";

pub(super) struct Plugin;

/// The JSON list of words on the line that sets the command.
fn command_list(source: &str) -> Option<&str> {
    source.lines().find_map(|line| line.strip_prefix(COMMAND_PREFIX)?.strip_suffix(';'))
}

impl Format for Plugin {
    fn events(&self) -> &'static [&'static str] {
        &[EVENT]
    }

    fn registrations(&self, text: &str) -> Result<Vec<Registration>, String> {
        if text.is_empty() {
            return Ok(Vec::new());
        }
        let words = command_list(text).and_then(|list| serde_json::from_str(list).ok());
        let command = words.and_then(|words| HookCommand::from_words(words, Harness::Opencode));
        let command = command.ok_or("this is not the plugin that `classify install` writes")?;
        Ok(vec![Registration::plain(command, EVENT)])
    }

    fn with_hook(&self, _: &str, command: &HookCommand) -> Result<String, String> {
        let placeholder = command_list(SOURCE).expect("the plugin sets its command");
        Ok(SOURCE.replacen(placeholder, &serde_json::json!(command.words()).to_string(), 1))
    }

    fn without_hook(&self, _: &str) -> Result<Option<String>, String> {
        Ok(None)
    }
}
