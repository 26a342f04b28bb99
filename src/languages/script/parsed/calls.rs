//! Calls: of the program's own functions, of methods, and of the names in the tables.

use smallvec::{SmallVec, smallvec};

use super::flow::Flow;
use super::graph::{Call, Id, Node, Shape};
use super::javascript_names::{CALLBACKS, ITERATORS};
use super::members::texts;
use super::text::{Precision, Text};
use super::values::{Shown, Value, Values, data, is_environment, one};
use super::vocabulary::Role;
use super::{Action, Use};
use crate::languages::words::Words;
use crate::span::Span;

/// Methods whose result shows nothing of their receiver.
static TESTS: Words =
    Words::new("count endsWith endswith forEach has includes keys startsWith startswith test");
/// The keywords of `print` and its like that call nothing back.
static PLAIN_KEYWORDS: Words = Words::new("end file flush indent sep");

/// What a function is given.
#[derive(Clone)]
pub(super) struct Given<'g> {
    pub arguments: SmallVec<[Values<'g>; 2]>,
    pub keywords: Vec<(&'g str, Values<'g>)>,
    pub is_spread: bool,
    pub span: Span,
}

impl<'g> Given<'g> {
    pub fn all(&self) -> Values<'g> {
        let keywords = self.keywords.iter().map(|(_, values)| values);
        self.arguments.iter().chain(keywords).cloned().collect()
    }

    /// The argument at a position, or unknown data.
    pub fn at(&self, position: usize) -> Values<'g> {
        self.arguments.get(position).filter(|_| !self.is_spread).cloned().unwrap_or_else(data)
    }

    pub fn keyword(&self, name: &str) -> Option<&Values<'g>> {
        self.keywords.iter().find(|(keyword, _)| *keyword == name).map(|(_, values)| values)
    }

    fn is_only(&self, count: usize) -> bool {
        self.arguments.len() == count && self.keywords.is_empty() && !self.is_spread
    }
}

fn bag(items: Values) -> Vec<(Values, Values)> {
    vec![(Values::new(), items)]
}

impl<'g> Flow<'g> {
    pub fn call(&mut self, call: &Call<'g>) -> Values<'g> {
        let given = Given {
            arguments: call.arguments.iter().map(|&argument| self.of(argument)).collect(),
            keywords: call.keywords.iter().map(|(name, id)| (*name, self.of(*id))).collect(),
            is_spread: call.is_spread,
            span: call.span,
        };
        let mut callees = self.of(call.callee);
        let mut result = Values::new();
        let all = given.arguments.iter().chain(given.keywords.iter().map(|it| &it.1));
        if !self.spend(callees.len() * all.map(|values| 1 + values.len()).sum::<usize>()) {
            return result;
        }
        if let Some(method) = call.method {
            let modules = callees.only(|value| match value {
                Value::Named(name) => self.names.member(&name.dotted, method).is_some(),
                _ => false,
            });
            let receivers = callees.only(|value| !modules.contains(value));
            if !receivers.is_empty() {
                result = self.call_method(receivers, method, &given);
            }
            callees = self.attribute(&modules, method);
        }
        for callee in &callees {
            result.add(match callee {
                Value::Named(name) => {
                    self.check_callbacks(&name.dotted, &given);
                    match name.role {
                        Some(role) => self.apply(role, &given),
                        None => self.refuse(),
                    }
                }
                Value::Function(function) => self.call_function(*function, &given),
                Value::Shows(_) => one(*callee),
                _ => {
                    self.trusts_data = true;
                    self.escape(&given.all());
                    data()
                }
            });
        }
        result
    }

    fn call_function(&mut self, function: Id, given: &Given<'g>) -> Values<'g> {
        let Node::Function(parameters) = &self.graph.nodes[function] else { return data() };
        if !self.spend(parameters.len() * (1 + given.keywords.len())) {
            return data();
        }
        let all = given.all();
        // A reflecting program can reach the arguments of a call under way.
        self.trusts_data |= all.iter().any(|value| matches!(value, Value::Collection(_)));
        let is_loose = |value: &Value| given.is_spread || matches!(value, Value::Named(_));
        self.escape(&all.only(is_loose));
        for (position, parameter) in parameters.iter().enumerate() {
            let values = match given.keyword(parameter.name) {
                Some(values) => values.clone(),
                // It has its default value, or the call fails.
                None if self.names.is_python
                    && !given.is_spread
                    && position >= given.arguments.len() =>
                {
                    continue;
                }
                None => given.at(position),
            };
            self.bind(parameter.place, values);
        }
        data()
    }

    fn check_callbacks(&mut self, name: &str, given: &Given<'g>) {
        let mut positions = CALLBACKS.iter().filter(|_| !self.names.is_python);
        if let Some(first) = positions.position(|names| names.has(name)) {
            // `reduce` takes any value after its function.
            let count = if first == 0 { 1 } else { 2 };
            let mut called = given.arguments.iter().skip(first).take(count);
            self.trusts_data |= given.is_spread || called.any(|it| it.contains(&Value::Data));
        }
    }

    fn call_method(&mut self, receivers: Values<'g>, name: &str, given: &Given<'g>) -> Values<'g> {
        if let Some(role) = self.names.method(name) {
            let mut given = given.clone();
            if role != Role::Writes {
                given.arguments.insert(0, receivers);
            } else {
                self.escape(&receivers);
            }
            return self.apply(role, &given);
        }
        self.check_callbacks(name, given);
        self.is_refused |= !self.is_harmless_method(&receivers, name, given);
        let is_array = |value: &Value| {
            matches!(value, Value::Collection(key)
                if self.collection(key).shape != Shape::Map && !self.collection(key).has_escaped)
        };
        let are_arrays = receivers.iter().all(is_array);
        if !self.names.is_python && ITERATORS.has(name) {
            let items = self.item(&receivers, None);
            let number = one(Value::Number(None));
            let each = Given { arguments: smallvec![items, number], ..given.clone() };
            let (callbacks, mut is_followed) = (given.at(0), are_arrays && given.is_only(1));
            for callback in &callbacks {
                // A third parameter is given the array itself.
                is_followed &= matches!(callback, Value::Function(id)
                    if matches!(&self.graph.nodes[*id], Node::Function(list) if list.len() < 3));
                if let Value::Function(function) = callback {
                    self.call_function(*function, &each);
                }
            }
            if is_followed {
                // The array is still among the arguments of the call under way.
                self.trusts_data |= self.graph.shows_arguments;
                return data();
            }
        }
        let mut all = given.all();
        match name {
            "format" => return self.fill_in(&receivers, &all),
            "split" if given.is_only(0) => return self.apply_to(Role::Splits, receivers, given),
            "get" if receivers.contains(&Value::Shows(Shown::Environment)) => {
                return self.variables(&given.at(0));
            }
            _ => {}
        }
        all.add(receivers);
        let result = self.mix(&all);
        if TESTS.has(name) { data() } else { result }
    }

    fn apply_to(&mut self, role: Role, receivers: Values<'g>, given: &Given<'g>) -> Values<'g> {
        self.apply(role, &Given { arguments: smallvec![receivers], ..given.clone() })
    }

    fn is_harmless_method(&self, receivers: &Values<'g>, name: &str, given: &Given<'g>) -> bool {
        match name {
            _ if !self.names.is_python => self.names.members.has(name),
            // With one argument, these move and copy a `Path`.
            "replace" => {
                !given.is_spread && given.arguments.len() != 1 && given.keyword("target").is_none()
            }
            "copy" => given.is_only(0),
            // A field such as `{0.a}` reads any attribute.
            "format" => texts(receivers).iter().all(|it| it.exact().is_some_and(has_plain_fields)),
            _ => self.names.members.has(name),
        }
    }

    pub fn apply(&mut self, role: Role, given: &Given<'g>) -> Values<'g> {
        let (first, all) = (given.at(0), given.all());
        match role {
            Role::Counts => {
                let inspected = all.only(|it| !is_environment(it));
                self.inspect(&inspected);
                data()
            }
            Role::Shows | Role::Writes => {
                // `yaml.dump` opens what its third argument returns.
                self.is_refused |= role == Role::Writes
                    && (given.is_spread
                        || given.arguments.len() > 2
                        || given.keyword("Dumper").is_some());
                if role == Role::Writes || given.keyword("file").is_some() {
                    self.learn_output();
                }
                self.show(&all, given.span, Action::Show);
                // `json.dump` hands parts of its value to a `default`, and Node calls back.
                let is_plain = given.keywords.iter().all(|it| PLAIN_KEYWORDS.has(it.0));
                let is_kept = |value: &Value| !is_plain || matches!(value, Value::Function(_));
                self.escape(&all.only(is_kept));
                data()
            }
            Role::Spells if given.is_only(1) => {
                self.inspect(&first);
                let mut result = first.secrets_within();
                result.extend(first.contains(&Value::Temporary).then_some(Value::Temporary));
                result.extend(texts(&first).into_iter().map(Value::Text));
                result
            }
            Role::Copies | Role::Enumerates if !given.is_spread && !given.arguments.is_empty() => {
                let mut items = self.item(&first, None);
                if !given.is_only(1) {
                    // A `key` is given each item.
                    let rest = Given { arguments: given.arguments[1..].into(), ..given.clone() };
                    self.escape(&rest.all());
                    self.escape(&items);
                }
                if role == Role::Enumerates {
                    items = self.pair(one(Value::Number(None)), items);
                }
                self.collect(if role == Role::Copies { 0 } else { 2 }, Shape::Bag, bag(items))
            }
            Role::Entries if given.is_only(1) => self.entries_of(&first),
            Role::Gives(handle) => {
                // With three arguments, `type` makes a class.
                self.is_refused |= self.names.is_python && !given.is_only(1);
                self.escape(&all);
                self.dotted(handle)
            }
            Role::Imports => self.import(&first, given),
            Role::Variable => {
                let mut result = self.variables(&first);
                result.add(self.mix(&all).only(|_| !given.is_only(1)));
                result
            }
            Role::Joins(restarts) if given.is_only(given.arguments.len()) => {
                self.join(&given.arguments, restarts)
            }
            Role::Respells if given.is_only(1) => self.respell(&first, |path| match path {
                // Once it is absolute, its `~` is no longer expanded.
                path if path.climbs() || path.text.starts_with('~') => path.guessed(),
                path => path.into_path(),
            }),
            Role::Resolves => {
                self.touch(Use::List, &first, given.span);
                self.escape(&all);
                self.respell(&first, Text::guessed)
            }
            Role::Parent if given.is_only(1) => self.respell(&first, Text::parent),
            Role::ExpandsHome if given.is_only(1) => {
                let arena = self.graph.arena;
                self.respell(&first, |path| path.expand_home(arena))
            }
            Role::Home => one(Value::Text(Text::home())),
            Role::Directory => one(Value::Text(Text::new(".", Precision::Path))),
            Role::Temporary => one(Value::Temporary),
            Role::Splits => self.respell(&first, Text::guessed),
            Role::Globs | Role::Opens | Role::Touches(_) | Role::Removes => {
                self.use_path(role, given)
            }
            Role::Runs | Role::Spawns => self.run(role, given),
            _ => {
                self.trusts_data |=
                    role == Role::Assigns || (role == Role::Revives && !given.is_only(1));
                self.is_refused |= matches!(role, Role::Handle | Role::Environment)
                    || (role == Role::Unary && !given.is_only(1));
                self.mix(&all)
            }
        }
    }

    fn pair(&mut self, first: Values<'g>, second: Values<'g>) -> Values<'g> {
        self.collect(1, Shape::Sequence, vec![(Values::new(), first), (Values::new(), second)])
    }

    fn entries_of(&mut self, maps: &Values<'g>) -> Values<'g> {
        let (mut keys, mut items) = (Values::new(), Values::new());
        for map in maps {
            match map {
                Value::Collection(key)
                    if self.collection(key).shape == Shape::Map
                        && !self.collection(key).has_escaped =>
                {
                    for entry in &self.collection(key).entries {
                        keys.add(entry.0.clone());
                        items.add(entry.1.clone());
                    }
                    self.spend(self.collection(key).entries.len());
                }
                _ => {
                    keys.insert(Value::Data);
                    items.add(self.mix(&one(*map)));
                }
            }
        }
        // JavaScript turns every key into a string.
        let keys = if self.names.is_python { keys } else { self.respell(&keys, |key| key) };
        let pair = self.pair(keys, items);
        self.collect(3, Shape::Bag, bag(pair))
    }
}

/// Whether each field of a format string is at most a name and a specification.
fn has_plain_fields(template: &str) -> bool {
    let names = template.split('{').skip(1).filter_map(|rest| rest.split([':', '}']).next());
    names.into_iter().all(|name| !name.contains(['.', '[']))
}
