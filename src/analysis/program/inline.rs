//! Code in Python, JavaScript and other general-purpose languages.

use std::borrow::Cow;

use super::call::Call;
use super::roles::Setting;
use crate::analysis::recorder::Note;
use crate::analysis::records::{
    CommandMarks, Directories, FindingMarks, HOLE, PathMarks, WordMarks as Marks,
};
use crate::analysis::value::Value;
use crate::analysis::walker::{RECORD_COST, Walker};
use crate::analysis::{Access, FindingKind};
use crate::catalog::{Does, Role};
use crate::languages::Effect;
use crate::languages::script::{self, Action, Dialect, Path, Reading, Secret, Use};
use crate::span::Span;

/// The work for each byte that is parsed and followed.
const READ_COST: usize = 8;
/// Takes the place of what the shell puts into the code. It is a name in both languages.
const UNKNOWN: &str = "_unknown_to_classify_";

pub(in crate::analysis) fn dialect(role: Role) -> Option<Dialect> {
    match role {
        Role::Python => Some(Dialect::Python),
        Role::JavaScript => Some(Dialect::JavaScript),
        _ => None,
    }
}

fn holds(text: &str, part: &str) -> bool {
    memchr::memmem::find(text.as_bytes(), part.as_bytes()).is_some()
}

/// Few texts hold the part, and the others need no copy.
fn replaced<'t>(text: &'t str, part: &str, other: &str) -> Cow<'t, str> {
    if holds(text, part) { text.replace(part, other).into() } else { text.into() }
}

/// The position of the word that a value is the whole of.
fn position(value: &Value, call: &Call) -> Option<usize> {
    call.words.iter().position(|word| std::ptr::eq(word.text, value.text))
}

/// The program's `argv`: its own name for itself, and the words from `start` on.
fn arguments<'a>(
    first: Option<&'a str>,
    start: usize,
    call: &Call<'a>,
) -> Option<Vec<Option<&'a str>>> {
    let words = &call.words[start..];
    // The interpreter may take such a word for an option of its own.
    let is_counted = |word: &Value| {
        !word.has(Marks::UNCOUNTED | Marks::GLOB) && (word.is("-") || !word.may_start_with_dash())
    };
    let all = [first].into_iter().chain(words.iter().map(Value::known));
    words.iter().all(is_counted).then(|| all.collect())
}

impl<'a> Walker<'a> {
    /// Code that is an option's value or an operand.
    #[cold]
    pub(super) fn inline_code(
        &mut self,
        role: Role,
        code: &Value<'a>,
        call: &Call<'a>,
        setting: &Setting<'a>,
    ) {
        self.out.mark_command(CommandMarks::INLINE);
        // Node runs a file or its input after `-p ''`, `-p -x` and `--print=x`.
        let own_word = position(code, call).filter(|_| !code.is("") && !code.may_start_with_dash());
        let first = (role == Role::Python).then_some("-c");
        let arguments = own_word.and_then(|at| arguments(first, at + 1, call));
        let note = Note::new(FindingKind::Execute, code.span, &"`{0}` runs inline code");
        self.judge_code(role, code, arguments.as_deref(), own_word.is_some(), note, setting);
        self.check_download(code, false);
    }

    /// Code that is read from standard input.
    #[cold]
    pub(super) fn input_code(
        &mut self,
        role: Role,
        code: &Value<'a>,
        note: Note,
        call: &Call<'a>,
        setting: &Setting<'a>,
    ) {
        let dash = call.operands.first().filter(|first| first.value.is("-"));
        let arguments = dash.and_then(|dash| match role {
            Role::Python => arguments(Some("-"), dash.index + 1, call),
            _ => arguments(None, dash.index, call),
        });
        self.judge_code(role, code, arguments.as_deref(), self.has_own_document, note, setting);
    }

    /// Reports `note`, as routine if the code is within the subset, and then what the code does.
    /// `is_whole` says that the interpreter runs this text and no other.
    fn judge_code(
        &mut self,
        role: Role,
        code: &Value<'a>,
        arguments: Option<&[Option<&str>]>,
        is_whole: bool,
        note: Note,
        setting: &Setting<'a>,
    ) {
        if self.enough.has(FindingKind::Execute) && !self.out.elsewhere {
            return self.out.note(note);
        }
        let dialect = dialect(role).filter(|_| self.spend(code.text.len() * READ_COST, code.span));
        let reading = dialect.and_then(|dialect| {
            // What is known of the text is still read for the guards.
            script::read(dialect, &replaced(code.text, "\0", UNKNOWN), arguments)
        });
        let program = self.out.command.map_or("", |id| self.out.analysis.command(id).program());
        let is_routine = reading.as_ref().is_some_and(|reading| reading.is_contained)
            && is_whole
            && !holds(code.text, UNKNOWN)
            && !code.has(Marks::OPEN | Marks::UNCOUNTED)
            && setting.own.contains(Does::ROUTINE)
            && !self.has_steered_imports
            && !script::is_python_2(program);
        self.out.note(note.marked_if(is_routine, FindingMarks::ROUTINE));
        if is_routine && role == Role::Python {
            self.out.mark_command(CommandMarks::IMPORTS);
        }
        let is_searched = reading.as_ref().is_none_or(Reading::is_inconclusive);
        let first_path = self.out.analysis.paths.len();
        for (_, action) in reading.into_iter().flat_map(|reading| reading.actions) {
            self.act(action, code.span, setting.directories);
        }
        let has_paths = self.out.analysis.paths.len() != first_path;
        if is_searched && self.spend(code.text.len(), code.span) {
            script::search::scan(code.text, &mut |_, effect| {
                if !(has_paths && matches!(effect, Effect::Read(_))) {
                    self.language_effect(effect, code.span, setting.directories);
                }
            });
        }
    }

    /// Reports what the guards look for in the text of a script file.
    pub(in crate::analysis) fn guard_script(&mut self, dialect: Dialect, text: &'a str) {
        let (reading, here) = (script::read(dialect, text, None), self.directories);
        if reading.as_ref().is_none_or(Reading::is_inconclusive) {
            script::search::scan(text, &mut |at, effect| {
                if !matches!(effect, Effect::Read(_)) {
                    self.language_effect(effect, Span::new(at, at), here);
                }
            });
        }
        for (span, action) in reading.into_iter().flat_map(|reading| reading.actions) {
            match action {
                Action::Show(Secret::File(path)) => self.read_path(&self.path(&path, span), here),
                Action::Give(_) => {}
                Action::Path(how, _) if how != Use::DeleteTree => {}
                action => self.act(action, span, here),
            }
        }
    }

    fn act(&mut self, action: Action, span: Span, directories: Directories) {
        let effect = match action {
            Action::Path(how, path) => {
                return self.use_path(how, &self.path(&path, span), directories);
            }
            Action::Shell(text) => Effect::Shell(Some(text.replace(UNKNOWN, "${_}").into())),
            Action::Show(secret) | Action::Give(secret) => match secret {
                Secret::Environment => Effect::Environment(None),
                Secret::Variable(name) => Effect::Environment(Some(name.into())),
                // Reading it has been reported.
                Secret::File(_) => return,
            },
        };
        self.language_effect(effect, span, directories);
    }

    fn path(&self, path: &Path, span: Span) -> Value<'a> {
        let text = replaced(&path.text, UNKNOWN, "\0");
        let marks = Marks::HOME.when(path.is_home)
            | Marks::GLOB.when(path.is_glob)
            | (Marks::HOLES | Marks::EXPANDED).when(text.contains(HOLE));
        Value { text: self.arena.alloc_str(&text), span, marks }
    }

    fn use_path(&mut self, how: Use, path: &Value<'a>, directories: Directories) {
        if !self.spend(RECORD_COST + path.text.len(), path.span) {
            return;
        }
        let first = self.out.analysis.paths.len();
        match how {
            Use::List | Use::ListTree | Use::Require => {
                self.record_path(path, Access::Read, directories, how == Use::Require);
            }
            Use::Read => self.read_path(path, directories),
            Use::Write | Use::Append | Use::Empty | Use::Create => {
                self.write_path(path, directories, &"the program given to `{0}` writes {1}");
            }
            Use::Delete => self.delete_path(path, directories),
            Use::DeleteTree => {
                let template = &"`{0}` deletes a whole directory tree";
                self.out.note(Note::new(FindingKind::Dangerous, path.span, template));
                self.delete_path(path, directories);
            }
        }
        let Some(record) = self.out.analysis.paths.get_mut(first) else { return };
        record.kind = match how {
            Use::ListTree | Use::DeleteTree => PathMarks::TREE,
            Use::Require => PathMarks::MODULE,
            Use::Empty => PathMarks::EMPTIES,
            Use::Create => PathMarks::CREATES,
            _ => record.kind,
        };
    }
}
