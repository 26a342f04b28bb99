//! Writes rules in our syntax or a harness's.

use clap::ValueEnum;
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::{Counts, Rule};
use crate::Mode;
use crate::cli::batch::text::{counted, number, percent};

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(super) enum Format {
    /// For our config.toml or .classify.toml
    Toml,
    /// The rules with their counts, for programs
    Json,
    /// For .claude/settings.json, or Kisuke's permissions.json
    #[value(alias = "claude", alias = "kisuke")]
    ClaudeCode,
    /// For ~/.codex/rules/default.rules
    Codex,
    /// For a file in ~/.gemini/policies
    Gemini,
    /// For ~/.kimi-code/config.toml
    Kimi,
    /// For opencode.json, or ~/.fx/settings.json
    #[value(alias = "fx")]
    Opencode,
}

impl Format {
    pub fn is_ours(self) -> bool {
        matches!(self, Self::Toml | Self::Json)
    }

    /// Codex and Gemini match by prefix.
    pub fn has_exact_rules(self) -> bool {
        !matches!(self, Self::Codex | Self::Gemini)
    }

    /// Kimi's wildcards match raw text, so that `ls *` would allow `ls && anything`.
    pub fn has_open_rules(self) -> bool {
        self != Self::Kimi
    }

    /// JSON settings have no room for comments.
    pub fn has_counts(self) -> bool {
        !matches!(self, Self::ClaudeCode | Self::Opencode)
    }
}

#[derive(Serialize)]
pub(super) struct Advice {
    mode: &'static str,
    #[serde(flatten)]
    counts: Counts,
    saved: u64,
    rules: Vec<Suggestion>,
}

#[derive(Serialize)]
struct Suggestion {
    pattern: String,
    saves: u64,
    #[serde(skip)]
    rule: Rule,
}

impl Advice {
    pub fn new(mode: Mode, counts: Counts, rules: Vec<(Rule, u64)>) -> Self {
        let saved = rules.iter().map(|(_, saves)| saves).sum();
        let rules = rules.into_iter().map(|(rule, saves)| Suggestion {
            pattern: rule.pattern(),
            saves,
            rule,
        });
        Self { mode: mode.as_str(), counts, saved, rules: rules.collect() }
    }

    /// Comment lines that say what the rules would have done.
    fn preface(&self) -> String {
        let Counts { commands, prompts, reads } = self.counts;
        let mut text = format!(
            "# {} of {} ask in mode {}.\n# {} would have saved {} ({:.1}%).\n",
            number(prompts),
            counted(commands, "command"),
            self.mode,
            counted(self.rules.len() as u64, "rule"),
            counted(self.saved, "prompt"),
            percent(self.saved, prompts),
        );
        if reads > 0 && self.mode == Mode::Strict.as_str() {
            text += &format!(
                "# Mode reads is the better way to save those about reads: {}.\n",
                number(reads)
            );
        }
        text
    }

    /// The preface, and `line` for each rule with its count in a comment.
    fn commented(&self, before: &str, line: impl Fn(&Rule) -> String, after: &str) -> String {
        let lines = self
            .rules
            .iter()
            .map(|entry| format!("{} # saves {}\n", line(&entry.rule), number(entry.saves)));
        [&self.preface(), before, &lines.collect::<String>(), after].concat()
    }

    /// The counts, for formats that cannot hold them.
    pub fn table(&self) -> String {
        self.commented("", Rule::pattern, "")
    }

    pub fn render(&self, format: Format) -> String {
        let rules = self.rules.iter().map(|entry| &entry.rule);
        let settings = match format {
            Format::Toml => {
                return self.commented(
                    "version = 1\nallow = [\n",
                    |rule| format!("  {:?},", rule.pattern()),
                    "]\n",
                );
            }
            Format::Codex => {
                let words =
                    |rule: &Rule| format!("{:?}", rule.words.split(' ').collect::<Vec<_>>());
                return self.commented(
                    "",
                    |rule| format!("prefix_rule(pattern = {}, decision = \"allow\")", words(rule)),
                    "",
                );
            }
            Format::Gemini => {
                let table = "\n[[rule]]\ntoolName = \"run_shell_command\"\ndecision = \"allow\"\npriority = 100";
                return self.commented(
                    "",
                    |rule| format!("{table}\ncommandPrefix = {:?}", rule.words),
                    "",
                );
            }
            Format::Kimi => {
                let table = "\n[[permission.rules]]\ndecision = \"allow\"";
                return self.commented(
                    "",
                    |rule| format!("{table}\npattern = \"Bash({})\"", rule.words),
                    "",
                );
            }
            Format::Json => json!(self),
            Format::ClaudeCode => {
                let patterns = rules.map(|rule| {
                    format!("Bash({}{})", rule.words, if rule.open { ":*" } else { "" })
                });
                json!({"permissions": {"allow": patterns.collect::<Value>()}})
            }
            Format::Opencode => {
                // In fx, `make test *` does not match `make test`.
                let patterns = rules.flat_map(|rule| [rule.words.clone(), rule.pattern()]);
                json!({"permission": {"bash": patterns.map(|pattern| (pattern, "allow".into())).collect::<Map<_, _>>()}})
            }
        };
        format!("{settings:#}\n")
    }
}
