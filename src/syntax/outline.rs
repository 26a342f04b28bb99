//! The syntax tree as labelled nodes, for people and tests to read.

use std::fmt;

use bumpalo::Bump;

use super::ast::{
    Assignment, Branch, Command, Descriptor, Joint, List, Operator, Parameter, Part, Redirect,
    RedirectKind, Statement, Test, Word,
};
use crate::span::Span;
use crate::visible;

/// One line of an outline, and the lines under it.
pub struct Outline {
    /// What the node is, with any text escaped.
    pub label: String,
    /// Where it is, for the nodes that record that.
    pub span: Option<Span>,
    /// The nodes inside it.
    pub children: Vec<Outline>,
}

impl Outline {
    /// Parses the text and outlines its tree.
    pub fn of(text: &str) -> Self {
        let arena = Bump::new();
        let script = super::parse(text, &arena, 0);
        let problem = script.problem.map(|problem| {
            node(format!("{:?}: {}", problem.kind, problem.cause), []).at(problem.span)
        });
        let dialects = [("differs in zsh", script.zsh_hazard), ("differs in sh", script.bashism)];
        let notes =
            dialects.into_iter().filter_map(|(label, span)| Some(node(label, []).at(span?)));
        node("script", script.body.iter().map(statement).chain(problem).chain(notes))
    }

    fn at(self, span: Span) -> Self {
        Self { span: Some(span), ..self }
    }

    /// Adds to the label if the condition holds.
    fn noting(mut self, condition: bool, note: impl fmt::Display) -> Self {
        if condition {
            self.label = format!("{} {note}", self.label);
        }
        self
    }

    fn write(&self, output: &mut fmt::Formatter, indent: usize) -> fmt::Result {
        write!(output, "{:indent$}{}", "", self.label)?;
        if let Some(span) = self.span {
            write!(output, " @{:?}", span.range())?;
        }
        // Parts with nothing inside them fit on their word's line.
        if self.children.iter().all(|child| child.span.is_none() && child.children.is_empty()) {
            self.children.iter().try_for_each(|child| write!(output, " {}", child.label))?;
            return writeln!(output);
        }
        writeln!(output)?;
        self.children.iter().try_for_each(|child| child.write(output, indent + 2))
    }
}

impl fmt::Display for Outline {
    fn fmt(&self, output: &mut fmt::Formatter) -> fmt::Result {
        self.write(output, 0)
    }
}

fn node(label: impl Into<String>, children: impl IntoIterator<Item = Outline>) -> Outline {
    Outline { label: label.into(), span: None, children: children.into_iter().collect() }
}

fn list(label: &str, statements: List) -> Outline {
    node(label, statements.iter().map(statement))
}

fn statement(statement: &Statement) -> Outline {
    let mut outline = command(&statement.command).at(statement.span);
    outline.children.extend(statement.redirects.iter().map(redirect));
    let joint = match statement.joint {
        Joint::Sequence => "",
        Joint::And => "then &&",
        Joint::Or => "then ||",
        Joint::Pipe => "then |",
        Joint::Background => "then &",
    };
    outline.noting(statement.negated, "negated").noting(!joint.is_empty(), joint)
}

fn command(command: &Command) -> Outline {
    match *command {
        Command::Simple { assignments, words } => {
            node("command", assignments.iter().map(assignment).chain(each("word", words)))
        }
        Command::Subshell(body) => list("subshell", body),
        Command::Group(body) => list("group", body),
        Command::If { branches, otherwise } => {
            let otherwise = (!otherwise.is_empty()).then(|| list("else", otherwise));
            node("if", branches.iter().flat_map(branch).chain(otherwise))
        }
        Command::While(looped) => node("while", branch(looped)),
        Command::For(looped) => {
            let variable = node(format!("variable {}", visible(looped.variable)), []);
            let words = looped.words.map(|words| node("in", each("word", words)));
            let children =
                [Some(variable.at(looped.variable_span)), words, Some(list("body", looped.body))];
            node(if looped.select { "select" } else { "for" }, children.into_iter().flatten())
        }
        Command::ArithmeticFor { header, body } => {
            node("for", each("expression", header).chain([list("body", body)]))
        }
        Command::Case { subject, arms } => {
            let arms = arms.iter().map(|arm| {
                node("arm", each("pattern", arm.patterns).chain(arm.body.iter().map(statement)))
            });
            node("case", [word("word", subject)].into_iter().chain(arms))
        }
        Command::Conditional(tests) => node("conditional", tests.iter().map(test)),
        Command::Arithmetic(expression) => node("arithmetic", [word("expression", &expression)]),
        Command::Function { name, body } => {
            node(format!("function {}", visible(name)), [statement(body)])
        }
        Command::Coprocess(body) => node("coprocess", [statement(body)]),
    }
}

fn branch(branch: &Branch) -> [Outline; 2] {
    [list("condition", branch.condition), list("body", branch.body)]
}

fn test(test: &Test) -> Outline {
    let operands = test.left.iter().chain([&test.right]);
    node(format!("test {}", test.operator), operands.map(|operand| word("word", operand)))
}

fn assignment(assignment: &Assignment) -> Outline {
    let children = each("subscript", assignment.subscript.as_slice())
        .chain([word("value", &assignment.value)]);
    node(format!("assignment {}", assignment.name), children)
        .noting(assignment.append, "appending")
        .at(assignment.span)
}

fn redirect(redirect: &Redirect) -> Outline {
    let mut outline = node("redirect", [word("target", &redirect.target)]).at(redirect.span);
    outline = match redirect.descriptor {
        Descriptor::Default => outline,
        Descriptor::Number(number) => outline.noting(true, number),
        Descriptor::Variable(name) => outline.noting(true, name),
    };
    if let RedirectKind::HereDocument(body) = redirect.kind {
        outline.children.push(word("document", &body.get()));
        return outline.noting(true, "HereDocument");
    }
    outline.noting(true, format_args!("{:?}", redirect.kind))
}

fn each(label: &str, words: &[Word]) -> impl Iterator<Item = Outline> {
    words.iter().map(move |one| word(label, one))
}

fn word(label: &str, word: &Word) -> Outline {
    node(label, word.parts.iter().map(part)).at(word.span)
}

fn part(piece: &Part) -> Outline {
    let text = |kind: &str, text: &str| node(format!("{kind}({})", visible(text)), []);
    match *piece {
        Part::Literal(value) => text("literal", value),
        Part::Quoted(value) => text("quoted", value),
        Part::Glob(value) => text("glob", value),
        Part::Tilde(value) => text("tilde", value),
        Part::Brace(choices) => {
            node("braces", choices.iter().map(|choice| node("choice", choice.iter().map(part))))
        }
        Part::Sequence(sequence) => node(format!("{sequence:?}"), []),
        Part::Parameter(expansion) => parameter(expansion),
        Part::Substitution(substitution) => list("substitution", substitution.body)
            .noting(true, format_args!("{:?}", substitution.kind))
            .noting(substitution.quoted, "quoted")
            .at(substitution.span),
        Part::Arithmetic(expression) => word("arithmetic", expression),
        Part::Array(elements) => node("array", each("word", elements)),
        Part::Opaque => node("opaque", []),
    }
}

fn parameter(parameter: &Parameter) -> Outline {
    let argument =
        (!parameter.argument.parts.is_empty()).then(|| word("argument", &parameter.argument));
    let children = each("subscript", parameter.subscript.as_slice()).chain(argument);
    node(format!("parameter {}", parameter.name), children)
        .noting(parameter.operator != Operator::None, format_args!("{:?}", parameter.operator))
        .noting(parameter.indirect, "indirect")
        .noting(parameter.quoted, "quoted")
        .at(parameter.span)
}
