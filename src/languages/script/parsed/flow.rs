//! Follows values through a [`Graph`] until nothing more is learned.

use std::cell::Cell;
use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::graph::{Graph, Id, Node, Shape};
use super::python_names::{EXCEPTIONS, OTHER_BUILTINS};
use super::text::Text;
use super::values::{Key, Value, Values, data, one};
use super::vocabulary::{Name, Role, Vocabulary};
use super::{Action, Reading};
use crate::span::Span;

/// From this round on, a string that is new to a variable counts as unknown, so that growth ends.
const WIDENING_ROUND: usize = 5;
const MAX_ROUNDS: usize = 16;
/// How many strings one expression is followed through.
pub(super) const MAX_TEXTS: usize = 64;
/// How many values may be handled for each node in all, beside a fixed allowance.
const WORK_PER_NODE: usize = 64;
const WORK_ALLOWANCE: usize = 1 << 16;
/// So many bytes of a string count as one more value.
pub(super) const BYTES_PER_VALUE: usize = 16;

#[derive(Clone, Default)]
pub(super) struct Collection<'g> {
    pub shape: Shape,
    /// Keys and items.
    pub entries: Vec<(Values<'g>, Values<'g>)>,
    /// It may have been changed.
    pub has_escaped: bool,
}

/// Something that grows as the rounds go on. Only growth after a look calls for another round.
#[derive(Clone, Default)]
pub(super) struct Watched<T> {
    pub known: T,
    /// The round of the last look.
    seen: Cell<usize>,
}

pub(super) struct Flow<'g> {
    pub graph: &'g Graph<'g>,
    pub names: &'static Vocabulary,
    /// The program's arguments, where their number is known.
    pub arguments: Option<&'g [Option<&'g str>]>,
    pub values: Vec<Values<'g>>,
    pub collections: FxHashMap<Key, Watched<Collection<'g>>>,
    pub actions: BTreeSet<(Span, Action)>,
    pub is_refused: bool,
    /// JavaScript reads a property whose name it computes, so any data may be `Function`.
    pub reflects: bool,
    /// JavaScript calls data, changes it, or stores it where it would be called.
    pub trusts_data: bool,
    /// Some call writes to a file that is open.
    has_output: Watched<bool>,
    /// Something has changed that a node went by in this round.
    pub has_changed: bool,
    /// The node being evaluated.
    pub node: Id,
    variables: Vec<Watched<Values<'g>>>,
    pub round: usize,
    work_left: usize,
}

/// `None` if it takes too much work.
pub fn follow<'g>(
    graph: &'g Graph<'g>,
    names: &'static Vocabulary,
    arguments: Option<&'g [Option<&'g str>]>,
) -> Option<Reading> {
    let mut flow = Flow {
        graph,
        names,
        arguments,
        values: vec![Values::new(); graph.nodes.len()],
        collections: FxHashMap::default(),
        actions: BTreeSet::new(),
        is_refused: graph.is_refused,
        reflects: false,
        trusts_data: false,
        has_output: Watched::default(),
        node: 0,
        variables: vec![Watched::default(); graph.variable_count],
        round: 0,
        has_changed: true,
        work_left: WORK_ALLOWANCE + graph.nodes.len() * WORK_PER_NODE,
    };
    while std::mem::take(&mut flow.has_changed) && flow.round < MAX_ROUNDS {
        flow.round += 1;
        flow.actions.clear();
        for (id, node) in graph.nodes.iter().enumerate() {
            flow.node = id;
            flow.values[id] = flow.evaluate(node);
            flow.spend(flow.values[id].len());
            if flow.work_left == 0 {
                return None;
            }
        }
        if !flow.has_changed {
            // The parameters of a function that nothing is seen to call.
            for variable in flow.variables.iter_mut().filter(|it| it.known.is_empty()) {
                variable.known = data();
                flow.has_changed |= variable.was_seen_in(flow.round);
            }
        }
        flow.is_refused |= flow.has_changed && flow.round == MAX_ROUNDS;
    }
    let is_contained = !(flow.is_refused || (flow.reflects && flow.trusts_data));
    Some(Reading { is_contained, actions: flow.actions.into_iter().collect() })
}

impl<T> Watched<T> {
    fn look(&self, round: usize) -> &T {
        self.seen.set(round);
        &self.known
    }

    pub fn was_seen_in(&self, round: usize) -> bool {
        self.seen.get() == round
    }
}

impl<'g> Flow<'g> {
    fn evaluate(&mut self, node: &Node<'g>) -> Values<'g> {
        match node {
            Node::Number(number) => one(Value::Number(*number)),
            Node::Text(text) => one(Value::Text(Text::literal(text, self.graph.arena))),
            Node::Name(place) => self.name(*place),
            Node::Bind(place, value) => {
                let values = self.of(*value);
                self.bind(*place, values);
                Values::new()
            }
            Node::Module(name) => self.module(name),
            Node::Mix(operands) => {
                let all = self.union(operands);
                self.mix(&all)
            }
            Node::Either(operands) => self.union(operands),
            Node::Concatenation(operands) => self.concatenation(operands),
            Node::Division(left, right) => {
                self.join(&[*left, *right].map(|id| self.values[id].clone()), true)
            }
            Node::Remainder(left, right) => {
                let (left, right) = (self.of(*left), self.of(*right));
                self.fill_in(&left, &right)
            }
            Node::Attribute(base, name) => {
                let base = self.of(*base);
                self.attribute(&base, name)
            }
            Node::Index(base, key) => {
                let (base, key) = (self.of(*base), self.of(*key));
                self.index(&base, &key)
            }
            Node::Each(source) => {
                let source = self.of(*source);
                self.item(&source, None)
            }
            Node::Item(source, position) => {
                let source = self.of(*source);
                let mut items = self.item(&source, *position);
                // JavaScript unpacks `undefined` from past the end.
                let is_short = |value: &Value| {
                    !matches!(value, Value::Collection(key)
                    if self.collection(key).shape == Shape::Sequence)
                };
                items.extend(
                    (!self.names.is_python && source.iter().any(is_short)).then_some(Value::Data),
                );
                items
            }
            Node::Collection(shape, entries) => {
                let (mut all, mut has_method) = (Vec::with_capacity(entries.len()), false);
                for (key, item) in *entries {
                    let (key, item) =
                        (key.map(|key| self.of(key)).unwrap_or_default(), self.of(*item));
                    has_method |= self.check_property(&key, &item);
                    all.push((key, item));
                }
                let collection = self.collect(0, *shape, all);
                if has_method {
                    self.escape(&collection);
                }
                collection
            }
            Node::Store { base, key, value } => {
                let (base, key, value) = (self.of(*base), self.of(*key), self.of(*value));
                self.trusts_data |= base.iter().any(|it| !matches!(it, Value::Collection(_)));
                self.check_property(&key, &value);
                [base, key, value].iter().for_each(|values| self.escape(values));
                Values::new()
            }
            Node::Function(_) => one(Value::Function(self.node)),
            Node::Call(call) => self.call(call),
            Node::Statement(value) => {
                let values = self.of(*value);
                self.inspect(&values);
                Values::new()
            }
            Node::Result(value, span) => {
                let values = self.of(*value);
                self.show(&values, *span, Action::Give);
                Values::new()
            }
        }
    }

    pub fn spend(&mut self, amount: usize) -> bool {
        self.work_left = self.work_left.saturating_sub(amount);
        self.work_left != 0
    }

    pub fn of(&mut self, node: Id) -> Values<'g> {
        let cost = |value: &Value| match value {
            Value::Text(text) => 1 + text.text.len() / BYTES_PER_VALUE,
            _ => 1,
        };
        if self.spend(self.values[node].iter().map(cost).sum()) {
            self.values[node].clone()
        } else {
            Values::new()
        }
    }

    pub fn union(&mut self, nodes: &[Id]) -> Values<'g> {
        nodes.iter().map(|&node| self.of(node)).collect()
    }

    pub fn refuse(&mut self) -> Values<'g> {
        self.is_refused = true;
        data()
    }

    pub fn collection(&self, key: &Key) -> &Collection<'g> {
        self.collections[key].look(self.round)
    }

    pub fn has_output(&self) -> bool {
        *self.has_output.look(self.round)
    }

    pub fn learn_output(&mut self) {
        let is_new = !std::mem::replace(&mut self.has_output.known, true);
        self.has_changed |= is_new && self.has_output.was_seen_in(self.round);
    }

    /// The value of a name in the tables.
    pub fn named(&mut self, name: &'g Name) -> Values<'g> {
        self.is_refused |= !name.is_allowed;
        if name.role == Some(Role::Arguments) {
            self.argument_list()
        } else {
            one(Value::Named(name))
        }
    }

    /// The same for a dotted name, which takes the program out of the subset if it is not listed.
    pub fn dotted(&mut self, name: &'g str) -> Values<'g> {
        match self.names.name(name) {
            Some(name) => self.named(name),
            None => self.refuse(),
        }
    }

    /// Every use of the list is the same list.
    fn argument_list(&mut self) -> Values<'g> {
        let Some(arguments) = self.arguments else { return data() };
        let arena = self.graph.arena;
        let word =
            |word: &Option<&'g str>| word.map_or(Text::unknown(), |it| Text::literal(it, arena));
        let item = |text| (Values::new(), one(Value::Text(text)));
        self.collect_at(
            (Id::MAX, 0),
            Shape::Sequence,
            arguments.iter().map(word).map(item).collect(),
        )
    }

    pub fn module(&mut self, name: &'g str) -> Values<'g> {
        let name = name.strip_prefix("node:").unwrap_or(name);
        self.is_refused |= !self.names.modules.has(name);
        self.dotted(self.graph.arena.alloc_str(&name.replace('/', ".")))
    }

    fn name(&mut self, place: usize) -> Values<'g> {
        let place = &self.graph.places[place];
        let Some(variable) = place.variable else {
            return self.dotted(place.name);
        };
        let mut values = self.variables[variable].look(self.round).clone();
        // In Python, a global that is not yet assigned is the builtin of that name.
        if self.names.is_python && place.is_global {
            self.is_refused |= OTHER_BUILTINS.has(place.name)
                || place.name.starts_with("__")
                || EXCEPTIONS.iter().any(|end| place.name.ends_with(end));
            if let Some(builtin) = self.names.member("", place.name).filter(|it| it.role.is_some())
            {
                values.add(self.named(builtin));
            }
        }
        values
    }

    pub fn bind(&mut self, place: usize, values: Values<'g>) {
        let place = &self.graph.places[place];
        // Python obeys `__builtins__` and its like.
        self.is_refused |= self.names.is_python && place.name.starts_with("__");
        let Some(variable) = place.variable else {
            self.is_refused = true;
            return self.escape(&values);
        };
        self.spend(values.len());
        let was_seen = self.variables[variable].was_seen_in(self.round);
        let known = &mut self.variables[variable].known;
        for value in &values {
            let is_widened = self.round >= WIDENING_ROUND || known.len() >= MAX_TEXTS;
            let value = match value {
                _ if known.contains(value) => continue,
                Value::Text(_) if is_widened => Value::Text(Text::unknown()),
                Value::Number(_) if is_widened => Value::Number(None),
                value => *value,
            };
            self.has_changed |= known.insert(value) && was_seen;
        }
    }
}
