//! Expressions, each of which gives a node.

use oxc_ast::ast::{
    self, AssignmentOperator, AssignmentTarget, BinaryOperator, ChainElement, Expression,
    MemberExpression, ObjectPropertyKind,
};
use oxc_ast_visit::{Visit, walk};

use super::{Lowering, span};
use crate::languages::script::parsed::graph::{Call, FALSE, Graph, Id, Node, Shape, list};

impl<'g> Lowering<'g> {
    pub(super) fn key(&mut self, key: &ast::PropertyKey) -> Id {
        match (key, key.as_expression()) {
            (ast::PropertyKey::StaticIdentifier(it), _) => self.graph.text(&it.name),
            (_, Some(computed)) => self.value(computed),
            _ => self.graph.refuse(),
        }
    }

    pub(super) fn value(&mut self, expression: &Expression) -> Id {
        if let Some(member) = expression.as_member_expression() {
            return self.read(member);
        }
        let arena = self.graph.arena;
        let node = match expression {
            Expression::Identifier(it) if it.name != "arguments" => {
                return self.graph.name(&it.name);
            }
            Expression::StringLiteral(it) if !it.lone_surrogates => {
                return self.graph.text(&it.value);
            }
            Expression::NumericLiteral(it) => {
                Node::Number((it.value.fract() == 0.0).then_some(it.value as usize))
            }
            Expression::BooleanLiteral(it) => Node::Number((!it.value).then_some(FALSE)),
            Expression::NullLiteral(_) | Expression::BigIntLiteral(_) => Node::Number(None),
            Expression::RegExpLiteral(_) => return self.graph.data(),
            Expression::TemplateLiteral(it) => {
                let mut pieces = bumpalo::vec![in arena];
                for (position, quasi) in it.quasis.iter().enumerate() {
                    pieces.push(match quasi.value.cooked.filter(|_| !quasi.lone_surrogates) {
                        Some(text) => self.graph.text(&text),
                        None => self.graph.refuse(),
                    });
                    pieces.extend(it.expressions.get(position).map(|it| self.value(it)));
                }
                Node::Concatenation(pieces.into_bump_slice())
            }
            Expression::ArrayExpression(it) => {
                let is_counted = it.elements.iter().all(|element| element.is_expression());
                let items = it.elements.iter().map(|element| match element {
                    ast::ArrayExpressionElement::SpreadElement(it) => (None, self.spread(it)),
                    ast::ArrayExpressionElement::Elision(_) => (None, self.graph.data()),
                    _ => (None, self.value(element.to_expression())),
                });
                let shape = if is_counted { Shape::Sequence } else { Shape::Bag };
                Node::Collection(shape, list(arena, items))
            }
            Expression::ObjectExpression(it) => self.object(it),
            Expression::CallExpression(it) => self.call(&it.callee, &it.arguments, it.span),
            // It gives an object, which can be changed, even where a call gives a string.
            Expression::NewExpression(it) => {
                let call = self.call(&it.callee, &it.arguments, it.span);
                Node::Mix(arena.alloc([self.graph.add(call)]))
            }
            Expression::ChainExpression(it) => {
                let value = match (&it.expression, it.expression.as_member_expression()) {
                    (_, Some(member)) => self.read(member),
                    (ChainElement::CallExpression(it), _) => {
                        let call = self.call(&it.callee, &it.arguments, it.span);
                        self.graph.add(call)
                    }
                    _ => self.graph.refuse(),
                };
                Node::Either(arena.alloc([value, self.graph.number()]))
            }
            Expression::BinaryExpression(it) => {
                let operands = arena.alloc([self.value(&it.left), self.value(&it.right)]);
                match it.operator {
                    BinaryOperator::Addition => Node::Concatenation(operands),
                    _ => Node::Number(None),
                }
            }
            Expression::LogicalExpression(it) => {
                Node::Either(arena.alloc([self.value(&it.left), self.value(&it.right)]))
            }
            Expression::ConditionalExpression(it) => {
                self.value(&it.test);
                Node::Either(arena.alloc([self.value(&it.consequent), self.value(&it.alternate)]))
            }
            Expression::SequenceExpression(it) => {
                return it.expressions.iter().fold(0, |_, part| self.value(part));
            }
            Expression::UnaryExpression(it) => return self.unary(it),
            Expression::UpdateExpression(it) => {
                let number = self.graph.number();
                return self.assign(&it.argument, |_, _| number);
            }
            Expression::AssignmentExpression(it) => return self.assignment(it),
            Expression::FunctionExpression(it) => {
                return self.scoped(|this| {
                    let function = this.plain_function(it);
                    it.id.iter().for_each(|id| this.declare(&id.name, function));
                    function
                });
            }
            Expression::ArrowFunctionExpression(it) => {
                self.graph.is_refused |= it.r#async;
                return self.function(&it.params, |this| this.visit_arrow_function_body(&it.body));
            }
            // These are followed for the guards alone.
            Expression::AwaitExpression(it) => {
                Node::Either(arena.alloc([self.graph.refuse(), self.value(&it.argument)]))
            }
            Expression::ImportExpression(it)
                if let Expression::StringLiteral(name) = &it.source =>
            {
                self.graph.refuse();
                Node::Module(arena.alloc_str(&name.value))
            }
            _ => {
                walk::walk_expression(self, expression);
                return self.graph.refuse();
            }
        };
        self.graph.add(node)
    }

    fn spread(&mut self, spread: &ast::SpreadElement) -> Id {
        let source = self.value(&spread.argument);
        self.graph.add(Node::Each(source))
    }

    fn object(&mut self, object: &ast::ObjectExpression) -> Node<'g> {
        let arena = self.graph.arena;
        let (mut entries, mut merged) = (bumpalo::vec![in arena], bumpalo::vec![in arena]);
        for property in &object.properties {
            match property {
                ObjectPropertyKind::ObjectProperty(it) => {
                    self.graph.is_refused |= it.kind != ast::PropertyKind::Init;
                    entries.push((Some(self.key(&it.key)), self.value(&it.value)));
                }
                ObjectPropertyKind::SpreadProperty(it) => merged.push(self.value(&it.argument)),
            }
        }
        let own = Node::Collection(Shape::Map, entries.into_bump_slice());
        if merged.is_empty() {
            return own;
        }
        merged.push(self.graph.add(own));
        Node::Mix(merged.into_bump_slice())
    }

    fn member(&mut self, member: &MemberExpression) -> (Id, Id) {
        let base = self.value(member.object());
        let key = match member {
            MemberExpression::StaticMemberExpression(it) => self.graph.text(&it.property.name),
            MemberExpression::ComputedMemberExpression(it) => self.value(&it.expression),
            MemberExpression::PrivateFieldExpression(_) => self.graph.refuse(),
        };
        (base, key)
    }

    fn read(&mut self, member: &MemberExpression) -> Id {
        let (base, key) = self.member(member);
        self.graph.add(Node::Index(base, key))
    }

    fn unary(&mut self, unary: &ast::UnaryExpression) -> Id {
        let nothing = self.graph.data();
        if !unary.operator.is_delete() {
            self.value(&unary.argument);
        } else if let Some(member) = unary.argument.as_member_expression() {
            let (base, key) = self.member(member);
            self.graph.add(Node::Store { base, key, value: nothing });
        } else {
            self.graph.refuse();
        }
        self.graph.number()
    }

    fn assignment(&mut self, assignment: &ast::AssignmentExpression) -> Id {
        let right = self.value(&assignment.right);
        let Some(target) = AssignmentTarget::as_simple_assignment_target(&assignment.left) else {
            return self.graph.refuse();
        };
        self.assign(target, |graph, old| match assignment.operator {
            AssignmentOperator::Assign => right,
            AssignmentOperator::Addition => {
                graph.add(Node::Concatenation(graph.arena.alloc([old, right])))
            }
            operator if operator.is_logical() => {
                graph.add(Node::Either(graph.arena.alloc([old, right])))
            }
            _ => graph.number(),
        })
    }

    /// `new` makes the value from the old one.
    fn assign(
        &mut self,
        target: &ast::SimpleAssignmentTarget,
        new: impl FnOnce(&mut Graph<'g>, Id) -> Id,
    ) -> Id {
        if let ast::SimpleAssignmentTarget::AssignmentTargetIdentifier(it) = target {
            let old = self.graph.name(&it.name);
            let value = new(&mut self.graph, old);
            self.graph.bind(&it.name, value);
            return value;
        }
        let Some(member) = target.as_member_expression() else { return self.graph.refuse() };
        let (base, key) = self.member(member);
        let old = self.graph.add(Node::Index(base, key));
        let value = new(&mut self.graph, old);
        self.graph.add(Node::Store { base, key, value });
        value
    }

    fn call(
        &mut self,
        callee: &Expression,
        given: &[ast::Argument],
        at: oxc_span::Span,
    ) -> Node<'g> {
        let arena = self.graph.arena;
        let (callee, method) = match callee {
            Expression::StaticMemberExpression(it) => {
                (self.value(&it.object), Some(&*arena.alloc_str(&it.property.name)))
            }
            _ => {
                // `x[name]()` would call a method that is not on the list.
                self.graph.is_refused |= callee.is_member_expression()
                    || matches!(callee, Expression::ChainExpression(_));
                (self.value(callee), None)
            }
        };
        let arguments = given.iter().map(|argument| match argument {
            ast::Argument::SpreadElement(it) => self.spread(it),
            _ => self.value(argument.to_expression()),
        });
        Node::Call(arena.alloc(Call {
            callee,
            method,
            arguments: list(arena, arguments),
            keywords: &[],
            is_spread: given.iter().any(ast::Argument::is_spread),
            span: span(at),
        }))
    }
}
