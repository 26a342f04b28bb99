//! Formats of the shell's `printf`, which can assign variables and evaluate arithmetic.

use super::cursor::Cursor;

/// What a format does with its arguments besides printing them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Hazards {
    /// It has `%n`, which assigns to the variable that an argument names.
    pub assigns: bool,
    /// It has a conversion or a `*` whose argument zsh evaluates as arithmetic.
    pub numeric: bool,
}

/// Finds the conversions that do more than print.
pub fn assigns_or_evaluates(format: &str) -> Hazards {
    let mut hazards = Hazards::default();
    for_each_use(format, |usage| match usage {
        Use::Number => hazards.numeric = true,
        Use::Assignment => hazards.assigns = true,
        Use::Text | Use::Reordering => {}
    });
    hazards
}

/// The indices, below `count`, of the arguments that may be evaluated. The format is reused until
/// the arguments run out.
pub fn numeric_arguments(format: &str, count: usize) -> impl Iterator<Item = usize> {
    let mut uses = smallvec::SmallVec::<[Use; 32]>::new();
    for_each_use(format, |usage| uses.push(usage));
    let count = if uses.contains(&Use::Number) { count } else { 0 };
    let reordered = uses.contains(&Use::Reordering);
    (0..count).filter(move |index| reordered || uses[index % uses.len()] == Use::Number)
}

#[derive(Clone, Copy, PartialEq)]
enum Use {
    Text,
    Number,
    Assignment,
    /// From here on, it is not certain which argument goes with which conversion.
    Reordering,
}

fn for_each_use(format: &str, mut visit: impl FnMut(Use)) {
    let mut cursor = Cursor::new(format);
    while let Some(byte) = cursor.advance() {
        if byte == b'\\' {
            // zsh expands escapes first, so a character code can spell any part of a conversion.
            if may_spell_percent(cursor) {
                [Use::Reordering, Use::Number, Use::Assignment].into_iter().for_each(&mut visit);
            } else if cursor.at("%") {
                visit(Use::Reordering);
            }
            cursor.eat("\\");
        } else if byte == b'%' && !cursor.eat("%") {
            conversion(&mut cursor, &mut visit);
        }
    }
}

fn conversion(cursor: &mut Cursor, visit: &mut impl FnMut(Use)) {
    for modifier in cursor.take_while(|byte| b"0123456789#'-+ .*$hjlLtz".contains(&byte)).bytes() {
        match modifier {
            b'*' => visit(Use::Number),
            b'$' => visit(Use::Reordering),
            _ => {}
        }
    }
    match cursor.peek() {
        Some(b's' | b'b' | b'c' | b'q' | b'Q') => visit(Use::Text),
        Some(b'n') => visit(Use::Assignment),
        Some(b'a'..=b'z' | b'A'..=b'Z') => visit(Use::Number),
        Some(b'\\') if !cursor.at("\\n") => {
            [Use::Reordering, Use::Number, Use::Assignment].into_iter().for_each(visit);
        }
        // bash's `%(…)T`, or an error.
        _ => visit(Use::Reordering),
    }
}

/// Whether the escape after a backslash is the code of `%`.
fn may_spell_percent(mut escape: Cursor) -> bool {
    let (radix, most) = match escape.peek() {
        Some(b'x') => (16, 2),
        Some(b'u') => (16, 4),
        Some(b'U') => (16, 8),
        _ => (8, 3),
    };
    escape.position += usize::from(radix == 16);
    let digits =
        escape.rest().iter().take(most).map_while(|&byte| char::from(byte).to_digit(radix));
    let code = digits.fold(0, |code, digit| code * radix + digit);
    code == u32::from(b'%') || (radix == 8 && code % 256 == u32::from(b'%'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hazards() {
        for (format, assigns, numeric) in [
            (r"%s %-10s %b 100%%n \033[0m\n", false, false),
            ("%(%F)T", false, true),
            ("%5.2f", false, true),
            ("%*s", false, true),
            ("%n", true, false),
            ("%-5ln", true, false),
            (r"\u0025n", true, true),
        ] {
            assert_eq!(assigns_or_evaluates(format), Hazards { assigns, numeric }, "{format}");
        }
    }

    #[test]
    fn arguments() {
        for (format, expected) in [
            ("plain", &[][..]),
            ("%s %d%%", &[1, 3]),
            ("%*s %s", &[0, 3]),
            ("%2$d %1$s", &[0, 1, 2, 3]),
        ] {
            assert_eq!(numeric_arguments(format, 4).collect::<Vec<_>>(), expected, "{format}");
        }
    }
}
