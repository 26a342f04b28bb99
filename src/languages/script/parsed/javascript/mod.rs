//! From Oxc's syntax tree to a [`Graph`]. Syntax that is not named here is outside the subset.

mod expressions;

use bumpalo::Bump;
use oxc_allocator::Allocator;
use oxc_ast::ast::{self, BindingPattern, Expression, ImportDeclarationSpecifier, Statement};
use oxc_ast_visit::{Visit, walk};
use oxc_parser::{ParseOptions, Parser};
use oxc_span::{GetSpan, SourceType};

use super::graph::{Graph, Id, Node, Parameter};
use crate::span::Span;

/// Like Node, takes the code for a module only if it is no script.
pub fn lower<'g>(code: &str, arena: &'g Bump) -> Option<Graph<'g>> {
    [SourceType::script(), SourceType::mjs()].into_iter().find_map(|kind| {
        let allocator = Allocator::default();
        let options = ParseOptions { preserve_parens: false, ..ParseOptions::default() };
        let parsed = Parser::new(&allocator, code, kind).with_options(options).parse();
        if parsed.panicked || !parsed.diagnostics.is_empty() {
            return None;
        }
        let mut lowering = Lowering { graph: Graph::new(arena), body: 0 };
        // `<!--` starts a comment in a script, and is three operators in a module.
        let is_html = |comment: &ast::Comment| !comment.span.source_text(code).starts_with('/');
        lowering.graph.is_refused = parsed.program.comments.iter().any(is_html);
        let body = &parsed.program.body;
        for (position, statement) in body.iter().enumerate() {
            match statement {
                Statement::ExpressionStatement(it)
                    if position + 1 == body.len()
                        && !matches!(it.expression, Expression::AssignmentExpression(_)) =>
                {
                    let value = lowering.value(&it.expression);
                    lowering.graph.add(Node::Result(value, span(it.span)));
                }
                _ => lowering.visit_statement(statement),
            }
        }
        Some(lowering.graph.resolved())
    })
}

fn span(span: oxc_span::Span) -> Span {
    Span { start: span.start, end: span.end }
}

struct Lowering<'g> {
    graph: Graph<'g>,
    /// The scope of the body of the function or program.
    body: usize,
}

impl<'a> Visit<'a> for Lowering<'_> {
    fn visit_statement(&mut self, statement: &Statement<'a>) {
        match statement {
            Statement::ExpressionStatement(it) => {
                let value = self.value(&it.expression);
                self.graph.add(Node::Statement(value));
            }
            Statement::FunctionDeclaration(it) => {
                // One in a block also replaces a variable outside it.
                self.graph.is_refused |= self.graph.scope != self.body;
                // One at the top replaces a global, and Node calls the hooks of any `Error` there.
                let is_class =
                    |id: &ast::BindingIdentifier| id.name.starts_with(char::is_uppercase);
                self.graph.is_refused |= self.graph.scope == 0 && it.id.iter().any(is_class);
                let function = self.plain_function(it);
                it.id.iter().for_each(|id| self.declare(&id.name, function));
            }
            Statement::ImportDeclaration(it) => self.import(it),
            Statement::ForOfStatement(it) => {
                self.graph.is_refused |= it.r#await;
                self.for_each(&it.left, &it.right, &it.body, Node::Each);
            }
            Statement::ForInStatement(it) => {
                self.for_each(&it.left, &it.right, &it.body, |_| Node::Mix(&[]));
            }
            Statement::SwitchStatement(it) => {
                self.visit_expression(&it.discriminant);
                self.scoped(|this| this.visit_switch_cases(&it.cases));
            }
            Statement::ForStatement(_) => self.scoped(|this| walk::walk_statement(this, statement)),
            Statement::IfStatement(it) => {
                self.value(&it.test);
                for branch in [&it.consequent].into_iter().chain(&it.alternate) {
                    self.scoped(|this| this.visit_statement(branch));
                }
            }
            Statement::BlockStatement(_)
            | Statement::VariableDeclaration(_)
            | Statement::WhileStatement(_)
            | Statement::DoWhileStatement(_)
            | Statement::TryStatement(_)
            | Statement::ThrowStatement(_)
            | Statement::ReturnStatement(_)
            | Statement::BreakStatement(_)
            | Statement::ContinueStatement(_)
            | Statement::EmptyStatement(_) => walk::walk_statement(self, statement),
            _ => {
                self.graph.refuse();
                walk::walk_statement(self, statement);
            }
        }
    }

    /// For an expression whose use is not followed.
    fn visit_expression(&mut self, expression: &Expression<'a>) {
        let value = self.value(expression);
        self.graph.mix(value);
    }

    fn visit_block_statement(&mut self, block: &ast::BlockStatement<'a>) {
        self.scoped(|this| this.visit_statements(&block.body));
    }

    fn visit_catch_clause(&mut self, clause: &ast::CatchClause<'a>) {
        self.scoped(|this| {
            let error = this.graph.data();
            clause.param.iter().for_each(|parameter| this.unpack(&parameter.pattern, error));
            this.visit_block_statement(&clause.body);
        });
    }

    fn visit_variable_declaration(&mut self, declaration: &ast::VariableDeclaration<'a>) {
        self.check_kind(declaration);
        for declarator in &declaration.declarations {
            let value = match &declarator.init {
                Some(init) => self.value(init),
                None => self.graph.data(),
            };
            self.unpack(&declarator.id, value);
        }
    }
}

impl<'g> Lowering<'g> {
    fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.graph.enter();
        let result = lower(self);
        self.graph.scope = outer;
        result
    }

    /// `var process` leaves Node's own value in place.
    fn check_kind(&mut self, declaration: &ast::VariableDeclaration) {
        use ast::VariableDeclarationKind::{Const, Let};
        self.graph.is_refused |= !matches!(declaration.kind, Let | Const);
    }

    fn declare(&mut self, name: &str, value: Id) {
        self.graph.declare(self.graph.scope, name);
        self.graph.bind(name, value);
    }

    fn import(&mut self, import: &ast::ImportDeclaration) {
        let arena = self.graph.arena;
        self.graph.is_refused |= import.with_clause.is_some() || import.phase.is_some();
        let module = self.graph.add(Node::Module(arena.alloc_str(&import.source.value)));
        for specifier in import.specifiers.iter().flatten() {
            let value = match specifier {
                ImportDeclarationSpecifier::ImportSpecifier(it) => {
                    self.graph.add(Node::Attribute(module, arena.alloc_str(&it.imported.name())))
                }
                _ => module,
            };
            self.declare(&specifier.local().name, value);
        }
    }

    fn for_each(
        &mut self,
        left: &ast::ForStatementLeft,
        source: &Expression,
        body: &Statement,
        item: fn(Id) -> Node<'g>,
    ) {
        self.scoped(|this| {
            let source = this.value(source);
            let item = this.graph.add(item(source));
            if let ast::ForStatementLeft::VariableDeclaration(declaration) = left {
                this.check_kind(declaration);
                declaration.declarations.iter().for_each(|it| this.unpack(&it.id, item));
            } else {
                this.graph.refuse();
            }
            this.visit_statement(body);
        });
    }

    fn unpack(&mut self, pattern: &BindingPattern, value: Id) {
        let rest = match pattern {
            BindingPattern::BindingIdentifier(it) => return self.declare(&it.name, value),
            BindingPattern::AssignmentPattern(it) => {
                let default = self.value(&it.right);
                let either = self.graph.add(Node::Either(self.graph.arena.alloc([value, default])));
                return self.unpack(&it.left, either);
            }
            BindingPattern::ObjectPattern(it) => {
                for property in &it.properties {
                    let key = self.key(&property.key);
                    let member = self.graph.add(Node::Index(value, key));
                    self.unpack(&property.value, member);
                }
                &it.rest
            }
            BindingPattern::ArrayPattern(it) => {
                for (position, element) in it.elements.iter().enumerate() {
                    let item = self.graph.add(Node::Item(value, Some(position)));
                    element.iter().for_each(|element| self.unpack(element, item));
                }
                &it.rest
            }
        };
        if let Some(rest) = rest {
            let others = self.graph.mix(value);
            self.unpack(&rest.argument, others);
        }
    }

    fn plain_function(&mut self, function: &ast::Function) -> Id {
        self.graph.is_refused |= function.r#async || function.generator;
        self.graph.shows_arguments = true;
        self.function(&function.params, |this| {
            function.body.iter().for_each(|body| this.visit_function_body(body));
        })
    }

    fn function(&mut self, list: &ast::FormalParameters, body: impl FnOnce(&mut Self)) -> Id {
        let function = self.scoped(|this| {
            let mut parameters = bumpalo::vec![in this.graph.arena];
            for parameter in &list.items {
                // A pattern is unpacked from a variable that no program can name.
                let name = &*this.graph.arena.alloc_str(&parameter.span().start.to_string());
                this.graph.declare(this.graph.scope, name);
                if let Some(default) = &parameter.initializer {
                    let default = this.value(default);
                    this.graph.bind(name, default);
                }
                let value = this.graph.name(name);
                this.unpack(&parameter.pattern, value);
                parameters.push(Parameter { place: this.graph.place(name), name });
            }
            if let Some(rest) = &list.rest {
                let others = this.graph.data();
                this.unpack(&rest.rest.argument, others);
            }
            // A default value does not see what the body declares.
            this.scoped(|this| {
                let outer = std::mem::replace(&mut this.body, this.graph.scope);
                body(this);
                this.body = outer;
            });
            this.graph.add(Node::Function(parameters.into_bump_slice()))
        });
        if list.rest.is_none() { function } else { self.graph.mix(function) }
    }
}
