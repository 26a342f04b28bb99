//! Sentences for findings, rendered only on demand.

use super::records::HOLE;
use crate::visible::push_visible;

/// Longer quotations from the command are cut.
const MAX_QUOTED_CHARS: usize = 80;

/// Replaces `{0}`, `{1}` and `{2}` in `template`.
pub(super) fn render(template: &str, values: [&str; 3]) -> String {
    let mut sentence = String::with_capacity(template.len() + 48);
    let mut rest = template;
    while let Some((before, after)) = rest.split_once('{') {
        sentence.push_str(before);
        rest = match after.as_bytes() {
            [digit @ b'0'..=b'2', b'}', ..] => {
                quote(values[usize::from(digit - b'0')], &mut sentence);
                &after[2..]
            }
            _ => {
                sentence.push('{');
                after
            }
        };
    }
    sentence + rest
}

fn quote(text: &str, sentence: &mut String) {
    if text.len() <= MAX_QUOTED_CHARS && text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        return sentence.push_str(text);
    }
    for (count, character) in text.chars().enumerate() {
        if count == MAX_QUOTED_CHARS {
            return sentence.push('…');
        }
        push_visible(if character == HOLE { '…' } else { character }, sentence);
    }
}
