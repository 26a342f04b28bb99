//! What both languages are reduced to: a flat list of operations, each after its operands.
//!
//! Control flow is left out. Any operation may run, any number of times and in any order.

use std::collections::BTreeMap;

use bumpalo::Bump;
use bumpalo::collections::CollectIn;

use crate::span::Span;

/// An index into [`Graph::nodes`].
pub type Id = usize;

/// The value of JavaScript's `false`, which is no index.
pub const FALSE: usize = usize::MAX;

/// Resolving a name goes through every scope around it.
const MAX_SCOPE_DEPTH: usize = 64;
const USUAL_NODES: usize = 128;

#[derive(Clone, Copy)]
pub enum Node<'g> {
    /// A number or truth value, with its value if it is a literal index.
    Number(Option<usize>),
    Text(&'g str),
    /// A use of a name, as an index into [`Graph::places`].
    Name(usize),
    Bind(usize, Id),
    Module(&'g str),
    /// An operation that is not followed, such as a `return`: its operands may end up anywhere.
    Mix(&'g [Id]),
    Either(&'g [Id]),
    /// `+`, or a string with values put into it.
    Concatenation(&'g [Id]),
    /// Python's `/`, which joins paths.
    Division(Id, Id),
    /// Python's `%`, which fills in a string.
    Remainder(Id, Id),
    Attribute(Id, &'g str),
    Index(Id, Id),
    /// Any one of the things that a loop over it meets.
    Each(Id),
    /// What unpacking takes from this position, or from any.
    Item(Id, Option<usize>),
    /// Items, each with a key in a [`Shape::Map`].
    Collection(Shape, &'g [(Option<Id>, Id)]),
    Store {
        base: Id,
        key: Id,
        value: Id,
    },
    Function(&'g [Parameter<'g>]),
    Call(&'g Call<'g>),
    /// The value of a statement, which `node -p` prints if no other follows.
    Statement(Id),
    /// The value of the last statement.
    Result(Id, Span),
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Shape {
    /// The position of each item is known.
    Sequence,
    #[default]
    Bag,
    Map,
}

pub struct Parameter<'g> {
    pub place: usize,
    /// What a keyword argument calls it.
    pub name: &'g str,
}

#[derive(Clone, Copy)]
pub struct Call<'g> {
    /// What is called, or with `method` the receiver.
    pub callee: Id,
    pub method: Option<&'g str>,
    pub arguments: &'g [Id],
    pub keywords: &'g [(&'g str, Id)],
    /// Some argument stands for any number of them.
    pub is_spread: bool,
    pub span: Span,
}

/// A name where it is written.
pub struct Place<'g> {
    pub name: &'g str,
    scope: usize,
    /// The variable that it means, unless the program declares none.
    pub variable: Option<usize>,
    /// Whether that variable belongs to the outermost scope.
    pub is_global: bool,
}

#[derive(Default)]
struct Scope {
    parent: Option<usize>,
    depth: usize,
}

pub struct Graph<'g> {
    /// Holds the names, strings and operands.
    pub arena: &'g Bump,
    pub nodes: Vec<Node<'g>>,
    pub places: Vec<Place<'g>>,
    pub variable_count: usize,
    /// The program holds syntax that is outside the subset.
    pub is_refused: bool,
    /// It holds a JavaScript `function`, whose arguments are a property of it while it runs.
    pub shows_arguments: bool,
    /// The scope that names are now declared and used in.
    pub scope: usize,
    scopes: Vec<Scope>,
    /// By scope and name.
    variables: BTreeMap<(usize, &'g str), usize>,
}

/// Collects operands whose lowering adds to the graph.
pub fn list<T>(arena: &Bump, items: impl IntoIterator<Item = T>) -> &[T] {
    items.into_iter().collect_in::<bumpalo::collections::Vec<T>>(arena).into_bump_slice()
}

impl<'g> Graph<'g> {
    pub fn new(arena: &'g Bump) -> Self {
        Self {
            arena,
            nodes: Vec::with_capacity(USUAL_NODES),
            places: Vec::with_capacity(USUAL_NODES / 2),
            variable_count: 0,
            is_refused: false,
            shows_arguments: false,
            scope: 0,
            scopes: vec![Scope::default()],
            variables: BTreeMap::new(),
        }
    }

    pub fn add(&mut self, node: Node<'g>) -> Id {
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    /// A value of which nothing is known.
    pub fn data(&mut self) -> Id {
        self.add(Node::Mix(&[]))
    }

    pub fn number(&mut self) -> Id {
        self.add(Node::Number(None))
    }

    pub fn text(&mut self, text: &str) -> Id {
        self.add(Node::Text(self.arena.alloc_str(text)))
    }

    pub fn mix(&mut self, operand: Id) -> Id {
        self.add(Node::Mix(self.arena.alloc([operand])))
    }

    /// The items of `source`, in a new collection of unknown order.
    pub fn copy(&mut self, source: Id) -> Id {
        let item = self.add(Node::Each(source));
        self.add(Node::Collection(Shape::Bag, self.arena.alloc([(None, item)])))
    }

    pub fn refuse(&mut self) -> Id {
        self.is_refused = true;
        self.data()
    }

    pub fn place(&mut self, name: &str) -> usize {
        let (name, scope) = (&*self.arena.alloc_str(name), self.scope);
        self.places.push(Place { name, scope, variable: None, is_global: false });
        self.places.len() - 1
    }

    pub fn name(&mut self, name: &str) -> Id {
        let place = self.place(name);
        self.add(Node::Name(place))
    }

    pub fn bind(&mut self, name: &str, value: Id) {
        let place = self.place(name);
        self.add(Node::Bind(place, value));
    }

    pub fn declare(&mut self, scope: usize, name: &str) -> usize {
        *self.variables.entry((scope, self.arena.alloc_str(name))).or_insert_with(|| {
            self.variable_count += 1;
            self.variable_count - 1
        })
    }

    /// Makes the name in the current scope mean the variable of the outermost one.
    pub fn declare_global(&mut self, name: &str) {
        let variable = self.declare(0, name);
        self.variables.insert((self.scope, self.arena.alloc_str(name)), variable);
    }

    /// Opens a scope inside the current one, and returns the one to go back to.
    pub fn enter(&mut self) -> usize {
        let outer = self.scope;
        let depth = self.scopes[outer].depth + 1;
        if depth > MAX_SCOPE_DEPTH {
            self.is_refused = true;
        } else {
            self.scope = self.scopes.len();
            self.scopes.push(Scope { parent: Some(outer), depth });
        }
        outer
    }

    /// Finds each name's variable. A declaration counts even before it is reached.
    pub fn resolved(mut self) -> Self {
        let scopes = &self.scopes;
        for place in &mut self.places {
            let declared = |scope| self.variables.get(&(scope, place.name)).copied();
            let mut around = std::iter::successors(Some(place.scope), |&at| scopes[at].parent);
            let variable = around.find_map(declared);
            place.is_global = place.scope == 0 || declared(0) == variable;
            place.variable = variable;
        }
        self
    }
}
