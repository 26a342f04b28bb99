//! Arithmetic. The shell evaluates a variable's text as an expression in turn, and a subscript in
//! that runs substitutions, so an expression is safe only if all it reads is known to be a number.

use crate::analysis::FindingKind;
use crate::analysis::recorder::Note;
use crate::analysis::records::{HOLE, WordMarks as Marks};
use crate::analysis::value::{Value, is_identifier};
use crate::analysis::walker::Walker;
use crate::syntax::ast::Word;

const SIGNED_NUMBER: Marks = Marks::NUMBER.union(Marks::DASH);

fn is_operand_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '#' | HOLE)
}

impl<'a> Walker<'a> {
    pub(super) fn arithmetic(&mut self, expression: &Word<'a>) {
        let value = self.expand_one(expression);
        self.evaluate(&value);
    }

    pub(super) fn arithmetic_result(&mut self, expression: &Word<'a>) -> Value<'a> {
        self.out.note(Note::new(
            FindingKind::Expansion,
            expression.span,
            &"`$(( … ))` evaluates arithmetic",
        ));
        self.arithmetic(expression);
        Value::hole(SIGNED_NUMBER | Marks::FILLED)
    }

    pub(super) fn evaluate(&mut self, expression: &Value<'a>) {
        self.fallible_expansions += 1;
        if !self.is_safe_arithmetic(expression) {
            let template = &"arithmetic on `{1}` can run code unless it holds only numbers";
            self.out.note(
                Note::new(FindingKind::Dynamic, expression.span, template)
                    .subject(expression.text.trim()),
            );
            self.variables.distrust();
        }
    }

    fn is_safe_arithmetic(&mut self, expression: &Value<'a>) -> bool {
        let text = expression.text;
        let is_understood =
            |c: char| is_operand_character(c) || " \t\n+-*/%<>=!&|^~?:,()".contains(c);
        if expression.has(Marks::HOME | Marks::GLOB)
            || (expression.has(Marks::HOLES) && !expression.has(Marks::DIGITS))
            || !text.chars().all(is_understood)
        {
            return false;
        }
        let mut rest = text;
        while let Some(start) = rest.find(is_operand_character) {
            let before = &text[..text.len() - rest.len() + start];
            rest = &rest[start..];
            let operand;
            (operand, rest) =
                rest.split_at(rest.find(|c| !is_operand_character(c)).unwrap_or(rest.len()));
            let has_hole = operand.contains(HOLE);
            if operand.starts_with(|c: char| c.is_ascii_digit()) && !has_hole {
                continue;
            }
            if has_hole && !operand.contains(|c: char| c.is_ascii_alphabetic() || c == '_') {
                continue;
            }
            let after = rest.trim_start();
            // Zsh can call a function from arithmetic.
            if !is_identifier(operand) || after.starts_with('(') {
                return false;
            }
            let assigned = after.strip_prefix('=').filter(|value| !value.starts_with('='));
            if assigned.is_none() && !self.variables.get(operand).is_numeric() {
                return false;
            }
            if may_be_assigned(before.trim_end(), after) {
                // Anything longer than `name=digits` may fail or stop before it assigns.
                let is_certain = text.trim_start().as_ptr() == operand.as_ptr()
                    && assigned.is_some_and(|value| {
                        value
                            .trim()
                            .parse::<u32>()
                            .is_ok_and(|number| number.to_string() == value.trim())
                    });
                let number = Value::hole(SIGNED_NUMBER);
                let value =
                    if is_certain { number } else { number.or(self.variables.get(operand)) };
                self.assign(operand, value, expression.span);
            }
        }
        true
    }
}

/// Whether the variable between these texts is assigned. A hole that is a negative number or
/// nothing may complete a `--` or `++`.
fn may_be_assigned(before: &str, after: &str) -> bool {
    let is_step = |pair: &[u8]| pair.iter().all(|byte| b"+-\0".contains(byte));
    let operator = after.trim_start_matches(['+', '-', '*', '/', '%', '&', '|', '^']);
    let operator = operator.strip_prefix("<<").or(operator.strip_prefix(">>")).unwrap_or(operator);
    (operator.starts_with('=') && !operator.starts_with("=="))
        || after.as_bytes().first_chunk::<2>().is_some_and(|pair| is_step(pair))
        || before.as_bytes().last_chunk::<2>().is_some_and(|pair| is_step(pair))
}
