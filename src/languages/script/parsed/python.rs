//! From Ruff's syntax tree to a [`Graph`]. Syntax that is not named here is outside the subset.

use bumpalo::Bump;
use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast, Expr, InterpolatedStringElement, Operator, Stmt};
use ruff_text_size::Ranged;

use super::graph::{Call, Graph, Id, Node, Parameter, Shape, list};
use crate::span::Span;

pub fn lower<'g>(code: &str, arena: &'g Bump) -> Option<Graph<'g>> {
    let parsed = ruff_python_parser::parse_module(code).ok()?;
    let mut lowering = Lowering { graph: Graph::new(arena), function: 0, outer_names: Vec::new() };
    lowering.graph.is_refused = code.lines().take(2).any(names_other_encoding);
    lowering.visit_body(&parsed.syntax().body);
    Some(lowering.graph.resolved())
}

/// Under `# coding: utf-7`, a comment can hold a line break and code.
fn names_other_encoding(line: &str) -> bool {
    let comment = line.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
    let is_utf8 = |rest: &str| rest.trim_start_matches([':', '=', ' ']).starts_with("utf-8");
    comment.starts_with('#') && !comment.split("coding").skip(1).all(is_utf8)
}

struct Lowering<'g> {
    graph: Graph<'g>,
    /// The scope that assignments declare in. A comprehension has only its targets.
    function: usize,
    /// The names that this function declares `nonlocal`.
    outer_names: Vec<String>,
}

impl<'a> Visitor<'a> for Lowering<'_> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        let arena = self.graph.arena;
        match statement {
            Stmt::Expr(it) => _ = self.value(&it.value),
            Stmt::Assign(it) => {
                let value = self.value(&it.value);
                it.targets.iter().for_each(|target| self.assign(target, value));
            }
            Stmt::AnnAssign(it) => {
                self.value(&it.annotation);
                let value = self.optional(it.value.as_deref());
                self.assign(&it.target, value);
            }
            Stmt::AugAssign(it) => {
                let (old, operand) = (self.value(&it.target), self.value(&it.value));
                let value = self.graph.add(binary(arena, old, it.op, operand));
                // A list is changed in place.
                self.graph.add(Node::Store { base: old, key: operand, value: operand });
                self.assign(&it.target, value);
            }
            Stmt::Delete(it) => {
                let nothing = self.graph.data();
                it.targets.iter().for_each(|target| self.assign(target, nothing));
            }
            Stmt::For(it) => {
                let source = self.value(&it.iter);
                let item = self.graph.add(Node::Each(source));
                self.assign(&it.target, item);
                self.visit_body(&it.body);
                self.visit_body(&it.orelse);
            }
            Stmt::If(it) => {
                self.value(&it.test);
                self.visit_body(&it.body);
                for clause in &it.elif_else_clauses {
                    self.optional(clause.test.as_ref());
                    self.visit_body(&clause.body);
                }
            }
            Stmt::FunctionDef(it) => {
                self.graph.is_refused |=
                    it.is_async || !it.decorator_list.is_empty() || it.type_params.is_some();
                self.optional(it.returns.as_deref());
                let function =
                    self.function(Some(&it.parameters), |this| this.visit_body(&it.body));
                self.set(&it.name, function);
            }
            Stmt::Import(it) => {
                for alias in &it.names {
                    let mut module = self.graph.add(Node::Module(arena.alloc_str(&alias.name)));
                    let top = alias.name.split('.').next().unwrap_or_default();
                    if alias.asname.is_none() {
                        module = self.graph.add(Node::Module(arena.alloc_str(top)));
                    }
                    self.set(alias.asname.as_deref().unwrap_or(top), module);
                }
            }
            Stmt::ImportFrom(it) => {
                let module = match &it.module {
                    Some(name) if it.level == 0 => {
                        self.graph.add(Node::Module(arena.alloc_str(name)))
                    }
                    _ => self.graph.refuse(),
                };
                for alias in &it.names {
                    let member =
                        self.graph.add(Node::Attribute(module, arena.alloc_str(&alias.name)));
                    self.set(alias.asname.as_ref().unwrap_or(&alias.name), member);
                }
            }
            Stmt::Global(it) => it.names.iter().for_each(|name| self.graph.declare_global(name)),
            Stmt::Nonlocal(it) => self.outer_names.extend(it.names.iter().map(|n| n.to_string())),
            Stmt::While(_)
            | Stmt::With(_)
            | Stmt::Try(_)
            | Stmt::Raise(_)
            | Stmt::Assert(_)
            | Stmt::Return(_)
            | Stmt::Pass(_)
            | Stmt::Break(_)
            | Stmt::Continue(_) => visitor::walk_stmt(self, statement),
            _ => {
                self.graph.refuse();
                visitor::walk_stmt(self, statement);
            }
        }
    }

    /// For an expression whose use is not followed.
    fn visit_expr(&mut self, expression: &'a Expr) {
        let value = self.value(expression);
        self.graph.mix(value);
    }

    fn visit_with_item(&mut self, item: &'a ast::WithItem) {
        let value = self.value(&item.context_expr);
        item.optional_vars.iter().for_each(|target| self.assign(target, value));
    }

    fn visit_except_handler(&mut self, handler: &'a ast::ExceptHandler) {
        let ast::ExceptHandler::ExceptHandler(handler) = handler;
        match handler.type_.as_deref() {
            Some(Expr::Tuple(classes)) => classes.iter().for_each(|class| _ = self.value(class)),
            class => _ = self.optional(class),
        }
        let error = self.graph.data();
        handler.name.iter().for_each(|name| self.set(name, error));
        self.visit_body(&handler.body);
    }
}

impl<'g> Lowering<'g> {
    fn set(&mut self, name: &str, value: Id) {
        if !self.outer_names.iter().any(|outer| outer == name) {
            self.graph.declare(self.function, name);
        }
        self.graph.bind(name, value);
    }

    fn assign(&mut self, target: &Expr, value: Id) {
        match target {
            Expr::Name(name) => self.set(&name.id, value),
            Expr::Tuple(ast::ExprTuple { elts, .. }) | Expr::List(ast::ExprList { elts, .. }) => {
                let is_counted = !elts.iter().any(Expr::is_starred_expr);
                for (position, target) in elts.iter().enumerate() {
                    let item = self.graph.add(Node::Item(value, is_counted.then_some(position)));
                    self.assign(target, item);
                }
            }
            Expr::Starred(rest) => {
                let items = self.graph.mix(value);
                self.assign(&rest.value, items);
            }
            Expr::Subscript(it) => {
                let (base, key) = (self.value(&it.value), self.value(&it.slice));
                self.graph.add(Node::Store { base, key, value });
            }
            _ => {
                self.graph.refuse();
                self.value(target);
            }
        }
    }

    fn optional(&mut self, expression: Option<&Expr>) -> Id {
        match expression {
            Some(expression) => self.value(expression),
            None => self.graph.data(),
        }
    }

    fn value(&mut self, expression: &Expr) -> Id {
        let arena = self.graph.arena;
        let node = match expression {
            Expr::Name(name) => return self.graph.name(&name.id),
            Expr::StringLiteral(it) => return self.graph.text(it.value.to_str()),
            Expr::NumberLiteral(it) => Node::Number(it.value.as_int().and_then(ast::Int::as_usize)),
            Expr::BooleanLiteral(it) => Node::Number(Some(it.value.into())),
            Expr::BytesLiteral(_) | Expr::NoneLiteral(_) | Expr::EllipsisLiteral(_) => {
                return self.graph.data();
            }
            Expr::FString(it) => self.formatted(&it.value),
            Expr::Attribute(it) => {
                Node::Attribute(self.value(&it.value), arena.alloc_str(&it.attr))
            }
            Expr::Subscript(it) if it.slice.is_slice_expr() => {
                let source = self.value(&it.value);
                self.value(&it.slice);
                return self.graph.copy(source);
            }
            Expr::Subscript(it) => Node::Index(self.value(&it.value), self.value(&it.slice)),
            Expr::Slice(_) => {
                visitor::walk_expr(self, expression);
                Node::Number(None)
            }
            Expr::Call(it) => Node::Call(arena.alloc(self.call(it))),
            Expr::BinOp(it) => binary(arena, self.value(&it.left), it.op, self.value(&it.right)),
            Expr::UnaryOp(it) if it.op.is_not() => self.test([&*it.operand]),
            Expr::UnaryOp(it) => Node::Mix(arena.alloc([self.value(&it.operand)])),
            Expr::Compare(it) => self.test([&*it.left].into_iter().chain(&it.comparators)),
            Expr::BoolOp(it) => {
                Node::Either(list(arena, it.values.iter().map(|it| self.value(it))))
            }
            Expr::If(it) => {
                self.value(&it.test);
                Node::Either(arena.alloc([self.value(&it.body), self.value(&it.orelse)]))
            }
            Expr::Named(it) => {
                let value = self.value(&it.value);
                self.assign(&it.target, value);
                return value;
            }
            Expr::Starred(it) => Node::Each(self.value(&it.value)),
            Expr::List(ast::ExprList { elts, .. })
            | Expr::Tuple(ast::ExprTuple { elts, .. })
            | Expr::Set(ast::ExprSet { elts, .. }) => {
                let is_bag = expression.is_set_expr() || elts.iter().any(Expr::is_starred_expr);
                let items = list(arena, elts.iter().map(|item| (None, self.value(item))));
                Node::Collection(if is_bag { Shape::Bag } else { Shape::Sequence }, items)
            }
            Expr::Dict(it) => {
                let entries = it.iter().map(|item| match &item.key {
                    Some(key) => (Some(self.value(key)), self.value(&item.value)),
                    None => {
                        let merged = self.value(&item.value);
                        (Some(self.graph.data()), self.graph.mix(merged))
                    }
                });
                Node::Collection(Shape::Map, list(arena, entries))
            }
            Expr::ListComp(ast::ExprListComp { elt, generators, .. })
            | Expr::SetComp(ast::ExprSetComp { elt, generators, .. })
            | Expr::Generator(ast::ExprGenerator { elt, generators, .. }) => self
                .comprehension(generators, |this| {
                    Node::Collection(Shape::Bag, arena.alloc([(None, this.value(elt))]))
                }),
            Expr::DictComp(it) => self.comprehension(&it.generators, |this| {
                Node::Mix(arena.alloc([this.optional(it.key.as_deref()), this.value(&it.value)]))
            }),
            Expr::Lambda(it) => {
                return self.function(it.parameters.as_deref(), |this| this.visit_expr(&it.body));
            }
            _ => {
                visitor::walk_expr(self, expression);
                return self.graph.refuse();
            }
        };
        self.graph.add(node)
    }

    /// An operation that only looks at its operands.
    fn test<'e>(&mut self, operands: impl IntoIterator<Item = &'e Expr>) -> Node<'g> {
        operands.into_iter().for_each(|operand| _ = self.value(operand));
        Node::Number(None)
    }

    fn formatted(&mut self, string: &ast::FStringValue) -> Node<'g> {
        let mut pieces = bumpalo::vec![in self.graph.arena; self.graph.text("")];
        for part in string {
            match part {
                ast::FStringPart::Literal(literal) => pieces.push(self.graph.text(&literal.value)),
                ast::FStringPart::FString(part) => {
                    pieces.extend(part.elements.iter().map(|element| self.piece(element)));
                }
            }
        }
        Node::Concatenation(pieces.into_bump_slice())
    }

    fn piece(&mut self, element: &InterpolatedStringElement) -> Id {
        let field = match element {
            InterpolatedStringElement::Literal(literal) => return self.graph.text(&literal.value),
            InterpolatedStringElement::Interpolation(field) => field,
        };
        let value = self.value(&field.expression);
        if field.conversion.is_none() && field.debug_text.is_none() && field.format_spec.is_none() {
            return value;
        }
        let mut pieces = bumpalo::vec![in self.graph.arena; self.graph.data(), value];
        let specification = field.format_spec.iter().flat_map(|it| it.elements.iter());
        pieces.extend(specification.map(|element| self.piece(element)));
        let text = self.graph.add(Node::Concatenation(pieces.into_bump_slice()));
        self.graph.mix(text)
    }

    fn call(&mut self, call: &ast::ExprCall) -> Call<'g> {
        let arena = self.graph.arena;
        let (callee, method) = match &*call.func {
            Expr::Attribute(it) => (self.value(&it.value), Some(&*arena.alloc_str(&it.attr))),
            callee => (self.value(callee), None),
        };
        let ast::Arguments { args, keywords, .. } = &call.arguments;
        let name =
            |keyword: &ast::Keyword| &*arena.alloc_str(keyword.arg.as_deref().unwrap_or("**"));
        Call {
            callee,
            method,
            arguments: list(arena, args.iter().map(|argument| self.value(argument))),
            keywords: list(arena, keywords.iter().map(|it| (name(it), self.value(&it.value)))),
            is_spread: args.iter().any(Expr::is_starred_expr)
                || keywords.iter().any(|keyword| keyword.arg.is_none()),
            span: Span::new(call.start().to_usize(), call.end().to_usize()),
        }
    }

    fn comprehension(
        &mut self,
        generators: &[ast::Comprehension],
        result: impl FnOnce(&mut Self) -> Node<'g>,
    ) -> Node<'g> {
        let outer = self.graph.scope;
        for (position, generator) in generators.iter().enumerate() {
            // Only the first source is evaluated outside.
            let source = self.value(&generator.iter);
            if position == 0 {
                self.graph.enter();
            }
            let item = self.graph.add(Node::Each(source));
            let function = std::mem::replace(&mut self.function, self.graph.scope);
            let outer_names = std::mem::take(&mut self.outer_names);
            self.assign(&generator.target, item);
            (self.function, self.outer_names) = (function, outer_names);
            self.test(&generator.ifs);
        }
        let node = result(self);
        self.graph.scope = outer;
        node
    }

    fn function(&mut self, list: Option<&ast::Parameters>, body: impl FnOnce(&mut Self)) -> Id {
        let all = || list.into_iter().flat_map(ast::Parameters::iter);
        all().for_each(|parameter| _ = self.optional(parameter.annotation()));
        let defaults: Vec<_> = all().map(|it| it.default().map(|it| self.value(it))).collect();
        let outer = self.graph.enter();
        let function = std::mem::replace(&mut self.function, self.graph.scope);
        let outer_names = std::mem::take(&mut self.outer_names);
        let is_plain = list.is_none_or(|list| list.len() == list.args.len());
        let mut parameters = bumpalo::vec![in self.graph.arena];
        for (parameter, default) in all().zip(defaults) {
            let name = &*self.graph.arena.alloc_str(parameter.name());
            self.graph.declare(self.function, name);
            default.into_iter().for_each(|default| self.graph.bind(name, default));
            parameters.push(Parameter { place: self.graph.place(name), name });
        }
        body(self);
        (self.graph.scope, self.function, self.outer_names) = (outer, function, outer_names);
        let function = self.graph.add(Node::Function(parameters.into_bump_slice()));
        if is_plain { function } else { self.graph.mix(function) }
    }
}

fn binary(arena: &Bump, left: Id, operator: Operator, right: Id) -> Node<'_> {
    match operator {
        Operator::Add => Node::Concatenation(arena.alloc([left, right])),
        Operator::Div => Node::Division(left, right),
        Operator::Mod => Node::Remainder(left, right),
        _ => Node::Mix(arena.alloc([left, right])),
    }
}
