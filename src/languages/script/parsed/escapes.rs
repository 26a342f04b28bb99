//! Where values go: into collections, into text, or out of sight.
//!
//! The subset rests on one rule: whatever is not followed is harmless. A module, or a function that
//! takes a path, may be named and called. If it *escapes*, into a list, an argument or a result,
//! the program is outside the subset. So any other value can be used in any listed way.

use super::flow::Flow;
use super::graph::{Node, Shape};
use super::values::{Key, Value, Values, data, one};
use super::vocabulary::{Name, Role};
use super::{Action, Secret};
use crate::span::Span;

/// Whether a name is as harmless as data.
fn is_passable(name: &Name) -> bool {
    use Role::{Copies, Counts, Enumerates, Plain, Shows, Spells};
    // A stream's `write` calls further methods of whatever object it is put on.
    matches!(name.role, Some(Plain | Counts | Shows | Spells | Copies | Enumerates))
        && !name.dotted.ends_with(".write")
}

impl<'g> Flow<'g> {
    /// The result of an operation that is not followed.
    pub fn mix(&mut self, operands: &Values<'g>) -> Values<'g> {
        self.escape(operands);
        let mut result = operands.secrets_within();
        result.insert(Value::Data);
        result
    }

    /// The values go where they are not followed.
    pub fn escape(&mut self, values: &Values<'g>) {
        let (mut given, mut pending) = (values.iter().copied(), Vec::new());
        while let Some(value) = pending.pop().or_else(|| given.next()).filter(|_| self.spend(1)) {
            match value {
                Value::Named(name) => self.is_refused |= !is_passable(name),
                Value::Function(id) => {
                    let Node::Function(parameters) = &self.graph.nodes[id] else { continue };
                    parameters.iter().for_each(|parameter| self.bind(parameter.place, data()));
                }
                Value::Collection(key) => {
                    let collection = self.collections.entry(key).or_default();
                    if !std::mem::replace(&mut collection.known.has_escaped, true) {
                        self.has_changed |= collection.was_seen_in(self.round);
                        let items = collection.known.entries.iter().flat_map(|it| &it.1);
                        pending.extend(items.copied());
                    }
                }
                _ => {}
            }
        }
    }

    /// The values are turned into text, which changes none of them and keeps none.
    pub fn inspect(&mut self, values: &Values<'g>) {
        for value in values {
            if let Value::Named(name) = value {
                self.is_refused |= !is_passable(name) && name.role != Some(Role::Handle);
            }
        }
    }

    pub fn show(&mut self, values: &Values<'g>, span: Span, how: fn(Secret) -> Action) {
        self.inspect(values);
        for value in &values.secrets_within() {
            if let Value::Shows(secret) = value {
                self.actions.insert((span, how((*secret).into())));
            }
        }
    }

    /// A collection that the current node makes.
    pub fn collect(
        &mut self,
        part: u8,
        shape: Shape,
        entries: Vec<(Values<'g>, Values<'g>)>,
    ) -> Values<'g> {
        self.collect_at((self.node, part), shape, entries)
    }

    pub fn collect_at(
        &mut self,
        key: Key,
        shape: Shape,
        entries: Vec<(Values<'g>, Values<'g>)>,
    ) -> Values<'g> {
        let mut result = one(Value::Collection(key));
        let has_escaped = self.collections.entry(key).or_default().known.has_escaped;
        for (keys, items) in &entries {
            result.add(items.secrets_within());
            self.escape(keys);
            // Printing a list calls, and shows, the functions and modules in it.
            let is_loose = |value: &Value| {
                has_escaped || matches!(value, Value::Named(_) | Value::Function(_))
            };
            self.escape(&items.only(is_loose));
        }
        let watched = self.collections.entry(key).or_default();
        let (was_seen, collection) = (watched.was_seen_in(self.round), &mut watched.known);
        // One node may make the same collection from several callees.
        collection.entries.resize(entries.len().max(collection.entries.len()), Default::default());
        collection.shape = shape;
        for (known, (keys, items)) in collection.entries.iter_mut().zip(entries) {
            let before = known.0.len() + known.1.len();
            known.0.add(keys);
            known.1.add(items);
            self.has_changed |= was_seen && known.0.len() + known.1.len() != before;
        }
        result
    }
}
