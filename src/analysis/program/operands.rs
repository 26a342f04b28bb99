//! Gives each operand its role, or every role that it could have where the count is not known.

use super::call::Operand;
use crate::analysis::records::WordMarks as Marks;
use crate::catalog::Role;
use crate::catalog::layout::Roles;

/// The role of an operand with this many before and after it. `None` if it is one too many.
#[inline]
fn role_at(roles: &Roles, before: usize, after: usize) -> Option<Role> {
    let count = usize::from(roles.count);
    let position = match usize::from(roles.repeating).checked_sub(1) {
        Some(repeating) if before > repeating => {
            let from_end = (count - 1).saturating_sub(after).max(repeating);
            if before + after < count { before } else { from_end }
        }
        _ => before,
    };
    (position < count).then(|| roles.get(position))
}

/// Calls `visit` with each operand's position and each role that it may have, until it says stop.
#[inline]
pub(super) fn assign(
    roles: &Roles,
    operands: &[Operand],
    mut visit: impl FnMut(usize, Option<Role>) -> bool,
) {
    let count = operands.len();
    if !operands.iter().any(|operand| operand.value.has(Marks::UNCOUNTED)) {
        let _ = (0..count)
            .all(|position| visit(position, role_at(roles, position, count - position - 1)));
        return;
    }
    // Past this many neighbours, more make no difference.
    let enough = usize::from(roles.count);
    let has = |marks| move |operand: &&Operand| operand.value.has(marks);
    let first_open = operands.iter().position(|operand| operand.value.has(Marks::MANY));
    let last_open = operands.iter().rposition(|operand| operand.value.has(Marks::MANY));
    let mut vanishing_after = operands.iter().filter(has(Marks::VANISHES)).count();
    let mut vanishing_before = 0;
    for (position, operand) in operands.iter().enumerate() {
        let vanishes = usize::from(operand.value.has(Marks::VANISHES));
        vanishing_after -= vanishes;
        let following = count - position - 1;
        let span = |written: usize, vanishing: usize, is_open: bool| {
            (written - vanishing).min(enough)..=if is_open { enough } else { written.min(enough) }
        };
        let mut seen = smallvec::SmallVec::<[Option<Role>; 8]>::new();
        for before in
            span(position, vanishing_before, first_open.is_some_and(|open| open <= position))
        {
            for after in
                span(following, vanishing_after, last_open.is_some_and(|open| open >= position))
            {
                let role = role_at(roles, before, after);
                if !seen.contains(&role) {
                    seen.push(role);
                    if !visit(position, role) {
                        return;
                    }
                }
            }
        }
        vanishing_before += vanishes;
    }
}
