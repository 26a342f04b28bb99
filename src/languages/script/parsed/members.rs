//! Attributes, items and strings made from other values.

use smallvec::{SmallVec, smallvec};

use super::flow::{Flow, MAX_TEXTS};
use super::graph::{Id, Shape};
use super::javascript_names::{HOOKS, REFLECTIVE};
use super::text::Text;
use super::values::{Shown, Value, Values, data, is_environment, one};
use super::vocabulary::Name;
use crate::sensitive;

/// With the strings that a program has built, its arena may grow to this size.
const MAX_ARENA_BYTES: usize = 16 << 20;

type Texts<'g> = SmallVec<[Text<'g>; 2]>;

/// What the values are as strings.
pub(super) fn texts<'g>(values: &Values<'g>) -> Texts<'g> {
    let mut texts: Texts = values
        .iter()
        .filter_map(|value| match value {
            Value::Text(text) => Some(*text),
            Value::Shows(_) | Value::Temporary => None,
            _ => Some(Text::unknown()),
        })
        .collect();
    texts.dedup();
    texts
}

impl<'g> Flow<'g> {
    pub fn attribute(&mut self, bases: &Values<'g>, name: &'g str) -> Values<'g> {
        let mut result = Values::new();
        for base in bases {
            result.add(match base {
                Value::Named(module) => self.member(module, name),
                Value::Shows(Shown::Environment) if is_variable_name(name) => self.variable(name),
                Value::Shows(_) | Value::Temporary => one(*base),
                Value::Text(path) if self.names.is_python && name == "parent" => {
                    one(Value::Text(path.parent()))
                }
                _ => self.property(base, name),
            });
        }
        result
    }

    fn member(&mut self, module: &'g Name, name: &'g str) -> Values<'g> {
        if let Some(member) = self.names.member(&module.dotted, name) {
            return self.named(member);
        }
        let base = Value::Named(module);
        if is_environment(&base) && !self.names.is_python {
            self.is_refused |= !is_variable_name(name) && !name.starts_with("npm_");
            return self.variable(name);
        }
        let mut result = self.mix(&one(base));
        result.add(self.property(&Value::Data, name));
        result
    }

    /// A member of a value that the program made.
    fn property(&mut self, base: &Value<'g>, name: &str) -> Values<'g> {
        if self.names.is_python {
            // A bound method can change its receiver.
            self.escape(&one(*base));
            self.is_refused |= !self.names.members.has(name);
            return data();
        }
        self.is_refused |= REFLECTIVE.has(name);
        match base {
            Value::Collection(key) if self.collection(key).shape != Shape::Map => {
                if name.parse::<usize>().is_err() {
                    return data();
                }
                let mut items = self.item(&one(*base), None);
                items.insert(Value::Data);
                items
            }
            _ => self.look_up(base, Some(name)),
        }
    }

    /// The values that a map may hold under a key.
    fn look_up(&mut self, base: &Value<'g>, name: Option<&str>) -> Values<'g> {
        let Value::Collection(key) = base else { return data() };
        if !self.spend(self.collection(key).entries.len()) {
            return data();
        }
        let map = self.collection(key);
        let (mut found, mut is_certain) = (Values::new(), false);
        for (keys, items) in &map.entries {
            let is_same = |key: &Value| match (key, name) {
                (Value::Text(key), Some(name)) => key.exact().map(|key| key == name),
                _ => None,
            };
            if keys.iter().any(|key| is_same(key) != Some(false)) {
                found.add(items.clone());
                is_certain |= keys.iter().all(|key| is_same(key) == Some(true));
            }
        }
        // Python raises an error for a key that is missing.
        if map.has_escaped || !(is_certain || self.names.is_python) {
            found.insert(Value::Data);
        }
        found
    }

    pub fn variable(&mut self, name: &'g str) -> Values<'g> {
        if name == "HOME" {
            return one(Value::Text(Text::home()));
        }
        if !sensitive::is_secret_variable(name) {
            return data();
        }
        let mut result = self.refuse();
        result.insert(Value::Shows(Shown::Variable(name)));
        result
    }

    pub fn variables(&mut self, names: &Values<'g>) -> Values<'g> {
        let value = |name: Text<'g>| match name.exact() {
            Some(name) => self.variable(name),
            None => [self.refuse(), one(Value::Shows(Shown::Environment))].into_iter().collect(),
        };
        texts(names).into_iter().map(value).collect()
    }

    pub fn index(&mut self, bases: &Values<'g>, keys: &Values<'g>) -> Values<'g> {
        let mut result = Values::new();
        self.escape(keys);
        if !self.spend(bases.len() * keys.len()) {
            return result;
        }
        for (base, key) in bases.iter().flat_map(|base| keys.iter().map(move |key| (base, key))) {
            let alone = one(*base);
            let (name, position) = match key {
                Value::Shows(_) => continue,
                Value::Text(text) => (text.exact(), None),
                Value::Number(position) => (None, *position),
                _ => (None, None),
            };
            if !self.names.is_python {
                if let Some(name) = name {
                    result.add(self.attribute(&alone, name));
                    continue;
                }
                self.reflects |= !matches!(key, Value::Number(_));
                result.extend(position.is_none().then_some(Value::Data));
            }
            let is_variable = is_environment(base)
                || (*base == Value::Shows(Shown::Environment) && name.is_some());
            result.add(match base {
                _ if is_variable => self.variables(&one(*key)),
                Value::Collection(id) if self.collection(id).shape == Shape::Map => {
                    self.look_up(base, name)
                }
                Value::Collection(id) if self.collection(id).shape == Shape::Sequence => {
                    self.item(&alone, position)
                }
                // It may be a slice of a string, or shorter than the position.
                _ => [self.item(&alone, None), data()].into_iter().collect(),
            });
        }
        result
    }

    /// What a loop or an unpacking takes from a position, or from any.
    pub fn item(&mut self, sources: &Values<'g>, position: Option<usize>) -> Values<'g> {
        let mut result = Values::new();
        // The items of a known collection carry their own secrets.
        if sources.iter().any(|it| !matches!(it, Value::Collection(_) | Value::Shows(_))) {
            result.add(sources.secrets());
        }
        for source in sources {
            let key = match source {
                Value::Collection(key) => key,
                Value::Shows(_) => continue,
                _ => {
                    self.escape(&one(*source));
                    result.insert(Value::Data);
                    continue;
                }
            };
            let all = self.collection(key);
            let chosen = match position {
                Some(at) if all.shape == Shape::Sequence => all.entries.get(at..=at),
                _ => Some(&all.entries[..]),
            };
            result.extend((all.has_escaped || chosen.is_none()).then_some(Value::Data));
            let mut cost = 0;
            for (keys, items) in chosen.unwrap_or_default() {
                cost += 1 + items.len();
                result.add(if all.shape == Shape::Map { keys } else { items }.clone());
            }
            if !self.spend(cost) {
                break;
            }
        }
        result
    }

    /// For a property that JavaScript stores. Returns whether data may be called as a method.
    pub fn check_property(&mut self, keys: &Values<'g>, values: &Values<'g>) -> bool {
        if self.names.is_python {
            return false;
        }
        let mut is_method = false;
        for key in keys {
            let may_be_called = match key {
                Value::Number(_) => false,
                Value::Text(text) => text.exact().is_none_or(|name| {
                    self.is_refused |= REFLECTIVE.has(name);
                    self.names.members.has(name) || HOOKS.has(name)
                }),
                _ => true,
            };
            is_method |= may_be_called && values.contains(&Value::Data);
        }
        self.trusts_data |= is_method;
        is_method
    }

    /// Combines every string that each operand may be.
    fn combine(
        &mut self,
        operands: &[Values<'g>],
        step: impl Fn(Text<'g>, Text<'g>) -> Text<'g>,
    ) -> Values<'g> {
        let mut all: Texts = smallvec![Text::EMPTY];
        let mut result = Values::new();
        for operand in operands {
            let mut next = texts(operand);
            if all.len() * next.len() > MAX_TEXTS {
                next = smallvec![Text::unknown()];
            }
            let is_full = self.graph.arena.allocated_bytes() > MAX_ARENA_BYTES;
            if !self.spend(if is_full { usize::MAX } else { all.len() * next.len() }) {
                return result;
            }
            for text in std::mem::take(&mut all) {
                all.extend(next.iter().map(|&next| step(text, next)));
            }
            all.sort_unstable();
            all.dedup();
            result.add(operand.secrets_within());
            result.extend(operand.contains(&Value::Temporary).then_some(Value::Temporary));
        }
        result.extend(all.into_iter().map(Value::Text));
        result
    }

    pub fn concatenation(&mut self, operands: &[Id]) -> Values<'g> {
        let operands: SmallVec<[_; 4]> = operands.iter().map(|&operand| self.of(operand)).collect();
        let is_number = |value: &Value| matches!(value, Value::Number(_));
        if operands.iter().flatten().all(is_number) {
            return one(Value::Number(None));
        }
        let is_list = |value: &Value| matches!(value, Value::Collection(_));
        if self.names.is_python && operands.iter().flatten().all(is_list) {
            let items = self.item(&operands.into_iter().collect(), None);
            return self.collect(0, Shape::Bag, vec![(Values::new(), items)]);
        }
        for operand in &operands {
            self.inspect(operand);
            // Python's `+` puts the items of a list into another.
            self.escape(&operand.only(is_list));
        }
        let arena = self.graph.arena;
        self.combine(&operands, |text, next| text.concatenate(next, arena))
    }

    pub fn join(&mut self, operands: &[Values<'g>], restarts: bool) -> Values<'g> {
        operands.iter().for_each(|operand| self.escape(operand));
        let (is_lexical, arena) = (!self.names.is_python, self.graph.arena);
        let joined = self.combine(operands, |text, next| text.join(next, restarts, arena));
        self.respell(&joined, |path| match path.into_path() {
            path if is_lexical && path.climbs() => path.guessed(),
            path => path,
        })
    }

    pub fn respell(
        &mut self,
        values: &Values<'g>,
        change: impl Fn(Text<'g>) -> Text<'g>,
    ) -> Values<'g> {
        self.escape(values);
        let mut result = values.secrets_within();
        result.extend(values.contains(&Value::Temporary).then_some(Value::Temporary));
        result.extend(texts(values).into_iter().map(|text| Value::Text(change(text))));
        result
    }

    /// `%` and `format`.
    pub fn fill_in(&mut self, templates: &Values<'g>, fields: &Values<'g>) -> Values<'g> {
        let arena = self.graph.arena;
        let mut result = self.respell(templates, |text| text.filled_in(arena));
        self.escape(fields);
        result.add(fields.secrets_within());
        result
    }
}

fn is_variable_name(name: &str) -> bool {
    !name.contains(char::is_lowercase)
}
