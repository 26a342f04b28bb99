//! Characters that hide from a reader or steer a terminal, and how to show them.

use std::borrow::Cow;

/// Whether a person would not see this character for what it is. Tabs and newlines are ordinary.
pub(crate) fn is_hidden(character: char) -> bool {
    match character {
        '\t' | '\n' => false,
        '\0'..='\u{1f}'
        | '\u{7f}'..='\u{9f}'
        | '\u{ad}'
        | '\u{34f}'
        | '\u{61c}'
        | '\u{115f}'..='\u{1160}'
        | '\u{17b4}'..='\u{17b5}'
        | '\u{180b}'..='\u{180f}'
        | '\u{200b}'..='\u{200f}'
        | '\u{2028}'..='\u{202e}'
        | '\u{2060}'..='\u{206f}'
        | '\u{3164}'
        | '\u{fe00}'..='\u{fe0d}'
        | '\u{feff}'
        | '\u{ffa0}'
        | '\u{fff0}'..='\u{fffb}'
        | '\u{1bca0}'..='\u{1bca3}'
        | '\u{1d173}'..='\u{1d17a}'
        | '\u{e0000}'..='\u{e0fff}' => true,
        _ => false,
    }
}

/// Hidden characters, and blanks that look like a space but do not separate words.
fn needs_escape(character: char) -> bool {
    is_hidden(character) || (character.is_whitespace() && character != ' ')
}

/// Appends the character, as an escape unless it is plain to see on one line.
pub(crate) fn push_visible(character: char, output: &mut String) {
    if needs_escape(character) {
        output.extend(character.escape_default());
    } else {
        output.push(character);
    }
}

/// The text on one line, with control and invisible characters as escapes such as `\n` and
/// `\u{202e}`. Use it to show a command to a person.
pub fn visible(text: &str) -> Cow<'_, str> {
    if !text.chars().any(needs_escape) {
        return Cow::Borrowed(text);
    }
    let mut output = String::with_capacity(text.len() + 8);
    text.chars().for_each(|character| push_visible(character, &mut output));
    Cow::Owned(output)
}
