//! The calls that reach files and processes.

use super::calls::Given;
use super::flow::{BYTES_PER_VALUE, Flow};
use super::graph::{FALSE, Shape};
use super::members::texts;
use super::text::{Precision, Text};
use super::values::{Shown, Value, Values, data, one};
use super::vocabulary::Role;
use super::{Action, Use};
use crate::sensitive;
use crate::span::Span;

impl<'g> Flow<'g> {
    pub fn use_path(&mut self, role: Role, given: &Given<'g>) -> Values<'g> {
        if !self.spend_on_items(given) {
            return data();
        }
        let paths = match given.arguments.first() {
            None if role == Role::Touches(Use::List) && given.keywords.is_empty() => {
                one(Value::Text(Text::new(".", Precision::Exact)))
            }
            None => given.keyword("path").or(given.keyword("file")).cloned().unwrap_or_else(data),
            Some(_) => given.at(0),
        };
        let uses = match role {
            Role::Opens => self.modes(given),
            Role::Removes if self.is_recursive(given) => vec![Use::DeleteTree],
            Role::Removes => vec![Use::Delete],
            Role::Touches(Use::List) if self.is_recursive(given) => vec![Use::ListTree],
            Role::Touches(Use::Write) if is_empty(&given.at(1)) => vec![Use::Empty],
            Role::Touches(how) => vec![how],
            _ => vec![Use::List],
        };
        self.check_options(&uses, given);
        if matches!(role, Role::Touches(Use::Write | Use::Append)) {
            self.show(&given.at(1), given.span, Action::Show);
        }
        if role == Role::Globs {
            let matches = self.respell(&paths, Text::matches);
            self.touch(Use::List, &matches, given.span);
            return self.collect(4, Shape::Bag, vec![(Values::new(), matches)]);
        }
        uses.into_iter().map(|how| self.touch(how, &paths, given.span)).collect()
    }

    /// Pays for going through the lists and objects among the arguments.
    fn spend_on_items(&mut self, given: &Given<'g>) -> bool {
        given.all().iter().all(|value| {
            let Value::Collection(key) = value else { return true };
            let items = self.collection(key).entries.iter().flat_map(|it| [&it.0, &it.1]);
            let bytes = items.flat_map(texts).map(|it| BYTES_PER_VALUE + it.text.len());
            self.spend(self.collection(key).entries.len() + bytes.sum::<usize>() / BYTES_PER_VALUE)
        })
    }

    /// What `open` does to its file.
    fn modes(&mut self, given: &Given<'g>) -> Vec<Use> {
        let Some(modes) = given.arguments.get(1).or(given.keyword("mode")) else {
            return vec![Use::Read];
        };
        let mut uses = Vec::new();
        for mode in texts(modes) {
            self.is_refused |= mode.exact().is_none();
            let has = |letters: &[char]| mode.text.contains(letters);
            uses.extend((has(&['+']) || !has(&['w', 'a', 'x'])).then_some(Use::Read));
            uses.extend(match () {
                _ if has(&['w']) && !self.has_output() => Some(Use::Empty),
                _ if has(&['w']) => Some(Use::Write),
                _ => has(&['a', 'x', '+']).then_some(Use::Append),
            });
        }
        uses
    }

    /// The options in objects among the arguments.
    fn options(&self, given: &Given<'g>) -> Vec<(Values<'g>, Values<'g>)> {
        let maps = given.arguments.iter().skip(1).flatten().filter_map(|value| match value {
            Value::Collection(key) => Some(self.collection(key)),
            _ => None,
        });
        maps.filter(|it| it.shape == Shape::Map).flat_map(|it| it.entries.clone()).collect()
    }

    fn is_recursive(&self, given: &Given<'g>) -> bool {
        let name = Value::Text(Text::new("recursive", Precision::Exact));
        let is_on =
            |values: &Values| values.iter().any(|value| *value != Value::Number(Some(FALSE)));
        self.options(given).iter().any(|(keys, values)| keys.contains(&name) && is_on(values))
    }

    /// An option can make a read truncate its file, or start the path elsewhere.
    fn check_options(&mut self, uses: &[Use], given: &Given<'g>) {
        let is_listed = |name: &str| self.names.options.has(name);
        let mut is_plain = !given.is_spread && given.keywords.iter().all(|it| is_listed(it.0));
        if self.names.is_python {
            // Later positions hold `opener` and `onerror`. The pattern of `Path.glob` may climb.
            let stays = |text: &Text| text.exact().is_some_and(|text| !text.contains(".."));
            is_plain &= given.arguments.len() <= 2
                && (uses != [Use::ListTree]
                    || given.arguments.iter().skip(1).flat_map(texts).all(|it| stays(&it)));
            self.escape(&given.all());
        } else {
            let has_content = matches!(uses, [Use::Write | Use::Append | Use::Empty]);
            let mut options = given.arguments.iter().skip(1 + usize::from(has_content)).flatten();
            is_plain &= options.all(|value| match value {
                Value::Text(_) => true,
                Value::Collection(key) => {
                    let map = self.collection(key);
                    let mut keys = map.entries.iter().flat_map(|(keys, _)| texts(keys));
                    !map.has_escaped && keys.all(|key| key.exact().is_some_and(is_listed))
                }
                _ => false,
            });
            self.escape(&given.at(0));
        }
        self.is_refused |= !is_plain;
    }

    /// Returns what is read.
    pub fn touch(&mut self, how: Use, paths: &Values<'g>, span: Span) -> Values<'g> {
        let mut content = data();
        let is_listing = matches!(how, Use::List | Use::ListTree);
        self.is_refused |= matches!(how, Use::Delete | Use::DeleteTree);
        let is_standard_input = |path: &Value| how == Use::Read && *path == Value::Number(Some(0));
        for text in texts(&paths.only(|path| !is_standard_input(path))) {
            if !self.spend(text.text.len() / 4) {
                break;
            }
            let is_known = text.precision != Precision::Guess && !text.text.is_empty();
            self.is_refused |= !is_known && !is_listing;
            // Python's `**` follows links at any depth, where no later check looks.
            self.is_refused |= !is_listing && how != Use::Read && text.text.contains("**");
            let text = if is_listing && !is_known { Text::unknown() } else { text };
            if text.text.is_empty() || (text.is_unknown() && !is_listing && how != Use::DeleteTree)
            {
                continue;
            }
            let path = text.path();
            // Each directory on the way is made, and without `HOME` the path is a relative one.
            self.is_refused |= (how == Use::Create || path.is_home) && text.climbs();
            if how == Use::Read && sensitive::is_secret_path(&path.text, path.is_glob) {
                content.insert(Value::Shows(Shown::File(self.graph.arena.alloc(text))));
            }
            self.actions.insert((span, Action::Path(how, path)));
        }
        content
    }

    /// `require` and its like.
    pub fn import(&mut self, names: &Values<'g>, given: &Given<'g>) -> Values<'g> {
        let mut result = Values::new();
        for name in texts(names) {
            let is_file = name.text.starts_with('/')
                || name.text.starts_with("./")
                || name.text.starts_with("../");
            // A file called `.json` has no extension, and is run.
            let is_json = name.text.ends_with(".json") && !name.text.ends_with("/.json");
            result.add(match name.exact() {
                Some(_) if is_file && is_json && !name.climbs() => {
                    let paths = one(Value::Text(name));
                    self.actions.insert((given.span, Action::Path(Use::Require, name.path())));
                    self.touch(Use::Read, &paths, given.span)
                }
                Some(module) => self.module(module),
                None => self.refuse(),
            });
        }
        result
    }

    pub fn run(&mut self, role: Role, given: &Given<'g>) -> Values<'g> {
        if !self.spend_on_items(given) {
            return data();
        }
        let commands =
            given.arguments.first().or(given.keyword("args")).cloned().unwrap_or_default();
        let rest: Vec<_> = match role {
            Role::Spawns => {
                given.at(1).iter().filter_map(|list| self.words(list)).take(1).collect()
            }
            _ => Vec::new(),
        };
        for command in &commands {
            let text = match (command, rest.first()) {
                (Value::Text(text), _) if text.is_unknown() => None,
                (Value::Text(program), Some(words)) => {
                    Some(format!("{} {words}", program.quoted()))
                }
                (Value::Text(text), None) => text.shell(),
                _ => self.words(command).filter(|words| !words.starts_with("\"$_")),
            };
            if let Some(text) = text.filter(|text| self.spend(text.len())) {
                self.actions.insert((given.span, Action::Shell(text)));
            }
        }
        data()
    }

    /// A list of words as shell text.
    fn words(&self, list: &Value<'g>) -> Option<String> {
        let Value::Collection(key) = list else { return None };
        let list = Some(self.collection(key)).filter(|list| list.shape != Shape::Map)?;
        let word = |(_, values): &(Values, Values)| match &texts(values)[..] {
            [word] => word.quoted(),
            _ => Text::unknown().quoted(),
        };
        let words: Vec<_> = list.entries.iter().map(word).collect();
        (!words.is_empty()).then(|| words.join(" "))
    }
}

fn is_empty(content: &Values) -> bool {
    content.contains(&Value::Text(Text::EMPTY))
}
