//! What a runner passes on: a tool that may be a program of its own, and that tool's arguments.

use super::call::Call;
use super::roles::Setting;
use crate::analysis::recorder::Note;
use crate::analysis::records::{FindingMarks, PathMarks, WordMarks as Marks};
use crate::analysis::value::Value;
use crate::analysis::walker::Walker;
use crate::analysis::{Access, FindingKind};
use crate::catalog::{Parser, Role};

/// Parts of the names of options that say where something is written.
const OUTPUT_WORDS: [&str; 7] = ["out", "dest", "dir", "write", "report", "log", "cache"];

/// Parts of the names of options whose value selects tests or files, and is no path.
const PATTERN_WORDS: [&str; 7] =
    ["pattern", "regex", "filter", "grep", "match", "ignore", "exclude"];

fn names_pattern(option: &str) -> bool {
    let option = option.to_ascii_lowercase();
    PATTERN_WORDS.iter().any(|word| option.contains(word))
}

fn names_output(option: &str) -> bool {
    let mut option = option.to_ascii_lowercase();
    if option.contains("out") {
        option = option.replace("timeout", "").replace("without", "");
    }
    let is_setting = ["level", "reporter", "format", "style", "mode"]
        .iter()
        .any(|end| option.trim_end_matches('s').ends_with(end));
    option == "-o" || !is_setting && OUTPUT_WORDS.iter().any(|word| option.contains(word))
}

fn leads_outside(word: &Value) -> bool {
    word.text.starts_with(['/', '~'])
        || word.text.as_bytes().split(|&byte| byte == b'/').any(|name| name == b"..")
        || word.has(Marks::PLACES)
}

/// Tools keep what they obey in such directories.
fn is_in_hidden_directory(word: &Value) -> bool {
    word.text.split('/').rev().skip(1).any(|name| name.starts_with('.') && name != ".")
}

impl<'a> Walker<'a> {
    /// The first word may be a task of the project's, or a program that it has installed.
    /// Returns whether it was taken for a program.
    pub(super) fn run_tool(&mut self, words: &'a [Value<'a>], role: Role) -> bool {
        let entry = words[0].known().and_then(|name| self.catalog.program_spelled(name));
        let is_installed =
            |parser| matches!(parser, Parser::None | Parser::Aws | Parser::Az | Parser::Gcloud);
        // A bare name is more likely a task, and a runner starts no builtin.
        if words.len() == 1 || !entry.map(|entry| entry.parser()).is_some_and(is_installed) {
            return false;
        }
        let was_tentative = std::mem::replace(&mut self.out.is_tentative, true);
        let inner = self.invoke_inner(words);
        self.out.is_tentative = was_tentative;
        // The runner's head ends with the tool, so a grant for the one is for the other.
        if let Some((id, _)) = inner.filter(|_| role == Role::Tool) {
            let command = &mut self.out.analysis.commands[id as usize];
            command.head = command.program;
        }
        true
    }

    /// An operand of routine work, which reaches code whose options are not known.
    pub(super) fn pass_on(&mut self, call: &Call<'a>, index: usize, setting: &Setting<'a>) {
        let (word, before) = (call.words[index], call.words[index - 1].prefix());
        let (option, value) = match word.prefix().split_once('=') {
            Some((option, _)) if option.starts_with('-') => (option, word.tail(option.len() + 1)),
            _ if word.text.starts_with("--") => return,
            _ if word.text.starts_with('-') => match word.text.get(..2) {
                Some(letter) if word.text.contains('/') => (letter, word.tail(2)),
                _ => return,
            },
            _ => {
                if leads_outside(&word) {
                    self.imply_path(&word, Access::Read, setting.directories, PathMarks::CODE);
                }
                let follows_operand = call
                    .operands
                    .binary_search_by_key(&(index - 1), |operand| operand.index)
                    .is_ok();
                let is_value = follows_operand && before.starts_with('-') && !before.contains('=');
                if !(is_value && (names_output(before) || is_in_hidden_directory(&word))) {
                    return;
                }
                (before, word)
            }
        };
        let is_number = value.is_numeric() || value.text.is_empty();
        if is_number
            || names_pattern(option)
            || self.is_own_output(&value)
            || !(names_output(option) || leads_outside(&value) || is_in_hidden_directory(&value))
        {
            return;
        }
        let note =
            Note::new(FindingKind::Write, word.span, &"`{0}` passes on `{2}`, which may write {1}");
        let kind = PathMarks::TREE | PathMarks::UNPACKS | PathMarks::EDITS;
        // Where the shell leaves `~` alone, the program may not.
        let value = value.with(Marks::HOME.when(value.text.starts_with('~')));
        let path = self.imply_path(&value, Access::Write, setting.directories, kind);
        self.out.note(
            note.subject(value.text).detail(option).on_path(path).marked(FindingMarks::IMPLIED),
        );
    }
}
