//! All that an expression may be.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::Secret;
use super::graph::Id;
use super::text::Text;
use super::vocabulary::{Name, Role};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Value<'g> {
    /// Anything harmless.
    Data,
    /// A number or the like, with its value if it is a literal index.
    Number(Option<usize>),
    Text(Text<'g>),
    Named(&'g Name),
    Collection(Key),
    Function(Id),
    /// Goes along with the values that may show this secret.
    Shows(Shown<'g>),
    /// A new temporary directory.
    Temporary,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Shown<'g> {
    Environment,
    Variable(&'g str),
    File(&'g Text<'g>),
}

impl From<Shown<'_>> for Secret {
    fn from(shown: Shown) -> Self {
        match shown {
            Shown::Environment => Self::Environment,
            Shown::Variable(name) => Self::Variable(name.to_owned()),
            Shown::File(text) => Self::File(text.path()),
        }
    }
}

/// The node that makes a collection, and which of its collections it is.
pub(super) type Key = (Id, u8);

/// An ordered set. Nearly all hold one value beside [`Value::Data`], which takes no allocation.
#[derive(Clone, Default)]
pub(super) struct Values<'g> {
    has_data: bool,
    least: Option<Value<'g>>,
    others: Option<Rc<BTreeSet<Value<'g>>>>,
}

pub(super) fn one(value: Value) -> Values {
    let has_data = matches!(value, Value::Data);
    Values { has_data, least: (!has_data).then_some(value), others: None }
}

pub(super) fn data<'g>() -> Values<'g> {
    one(Value::Data)
}

impl<'g> Values<'g> {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn len(&self) -> usize {
        let others = self.others.as_ref().map_or(0, |others| others.len());
        usize::from(self.has_data) + usize::from(self.least.is_some()) + others
    }

    pub fn is_empty(&self) -> bool {
        !self.has_data && self.least.is_none()
    }

    pub fn iter(&self) -> Iter<'_, 'g> {
        let others = self.others.as_ref().map(|it| it.iter());
        Iter { has_data: self.has_data, least: self.least.as_ref(), others }
    }

    pub fn contains(&self, value: &Value<'g>) -> bool {
        if matches!(value, Value::Data) {
            return self.has_data;
        }
        self.least.as_ref() == Some(value)
            || self.others.as_ref().is_some_and(|others| others.contains(value))
    }

    /// Returns whether it is new.
    #[inline]
    pub fn insert(&mut self, value: Value<'g>) -> bool {
        match (value, &mut self.least) {
            (Value::Data, _) => !std::mem::replace(&mut self.has_data, true),
            (_, least @ None) => least.replace(value).is_none(),
            (_, Some(least)) if *least == value => false,
            (_, Some(least)) => {
                let other = if value < *least { std::mem::replace(least, value) } else { value };
                Rc::make_mut(self.others.get_or_insert_default()).insert(other)
            }
        }
    }

    pub fn add(&mut self, more: Self) {
        if self.least.is_none() {
            *self = Self { has_data: self.has_data || more.has_data, ..more };
        } else {
            self.extend(more.iter().copied());
        }
    }

    pub fn only(&self, mut is_kept: impl FnMut(&Value<'g>) -> bool) -> Self {
        self.iter().filter(|value| is_kept(value)).copied().collect()
    }

    pub fn secrets(&self) -> Self {
        self.only(|value| matches!(value, Value::Shows(_)))
    }

    /// Those that it shows if it is printed, as the environment itself does.
    pub fn secrets_within(&self) -> Self {
        let mut found = self.secrets();
        found.extend(self.iter().any(is_environment).then_some(Value::Shows(Shown::Environment)));
        found
    }
}

pub(super) fn is_environment(value: &Value) -> bool {
    matches!(value, Value::Named(name) if name.role == Some(Role::Environment))
}

pub(super) struct Iter<'a, 'g> {
    has_data: bool,
    least: Option<&'a Value<'g>>,
    others: Option<std::collections::btree_set::Iter<'a, Value<'g>>>,
}

impl<'a, 'g> Iterator for Iter<'a, 'g> {
    type Item = &'a Value<'g>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        if std::mem::take(&mut self.has_data) {
            return Some(&Value::Data);
        }
        self.least.take().or_else(|| self.others.as_mut()?.next())
    }
}

impl<'a, 'g> IntoIterator for &'a Values<'g> {
    type Item = &'a Value<'g>;
    type IntoIter = Iter<'a, 'g>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'g> Extend<Value<'g>> for Values<'g> {
    fn extend<I: IntoIterator<Item = Value<'g>>>(&mut self, values: I) {
        values.into_iter().for_each(|value| _ = self.insert(value));
    }
}

impl<'g> FromIterator<Value<'g>> for Values<'g> {
    fn from_iter<I: IntoIterator<Item = Value<'g>>>(values: I) -> Self {
        let mut all = Self::new();
        all.extend(values);
        all
    }
}

/// The union.
impl FromIterator<Self> for Values<'_> {
    fn from_iter<I: IntoIterator<Item = Self>>(sets: I) -> Self {
        let mut all = Self::new();
        sets.into_iter().for_each(|set| all.add(set));
        all
    }
}
