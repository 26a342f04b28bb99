//! Recovers commands from the JavaScript with which Codex calls `tools.exec_command`.

use std::str::Chars;

enum Token<'a> {
    Name(&'a str),
    /// `None` for a template with a placeholder, or a broken string.
    Text(Option<String>),
    Mark(char),
}

/// The `cmd` of each call in `program`; `None` where that is not a plain literal.
pub(super) fn commands(program: &str) -> Vec<Option<String>> {
    let mut rest = program.chars();
    let tokens: Vec<Token> = std::iter::from_fn(|| token(&mut rest)).collect();
    let is_callee = |token: &Token| matches!(token, Token::Name("exec_command"));
    let calls = tokens.split(is_callee).skip(1);
    calls
        .filter(|call| matches!(call, [Token::Mark('('), ..]))
        .map(|call| command(&call[1..]))
        .collect()
}

fn command(arguments: &[Token]) -> Option<String> {
    let mut depth = 0;
    for window in arguments.windows(4) {
        let is_key = match &window[0] {
            Token::Mark('{' | '[' | '(') => {
                depth += 1;
                false
            }
            Token::Mark('}' | ']' | ')') => {
                depth -= 1;
                false
            }
            Token::Name(name) => *name == "cmd",
            Token::Text(text) => text.as_deref() == Some("cmd"),
            Token::Mark(_) => false,
        };
        match &window[1..] {
            _ if depth == 0 => break,
            [Token::Mark(':'), Token::Text(text), Token::Mark(',' | '}')]
                if is_key && depth == 1 =>
            {
                return text.clone();
            }
            _ => {}
        }
    }
    None
}

fn token<'a>(rest: &mut Chars<'a>) -> Option<Token<'a>> {
    let mut text = rest.as_str().trim_start();
    while let Some(end) =
        [("//", "\n"), ("/*", "*/")].iter().find(|(start, _)| text.starts_with(start))
    {
        text = text.split_once(end.1)?.1.trim_start();
    }
    let is_letter = |letter: char| letter.is_alphanumeric() || letter == '_' || letter == '$';
    let (name, after) = text.split_at(text.find(|letter| !is_letter(letter)).unwrap_or(text.len()));
    *rest = after.chars();
    if !name.is_empty() {
        return Some(Token::Name(name));
    }
    Some(match rest.next()? {
        quote @ ('"' | '\'' | '`') => Token::Text(literal(quote, rest)),
        mark => Token::Mark(mark),
    })
}

/// Reads a string after its opening quote. JavaScript's escapes count in UTF-16.
fn literal(quote: char, rest: &mut Chars) -> Option<String> {
    let (mut units, mut is_plain) = (Vec::new(), true);
    loop {
        let letter = match rest.next()? {
            letter if letter == quote => return is_plain.then(|| String::from_utf16_lossy(&units)),
            '\n' if quote != '`' => return None,
            '\\' => match rest.next()? {
                '\n' => continue,
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                'b' => '\u{8}',
                'f' => '\u{c}',
                'v' => '\u{b}',
                '0' => '\0',
                'x' => char::from_u32(hexadecimal(rest, 0, 2)?)?,
                'u' if rest.as_str().starts_with('{') => {
                    let length = rest.as_str().bytes().take(8).position(|byte| byte == b'}')?;
                    let code = hexadecimal(rest, 1, length)?;
                    rest.next();
                    char::from_u32(code)?
                }
                'u' => {
                    units.push(u16::try_from(hexadecimal(rest, 0, 4)?).ok()?);
                    continue;
                }
                letter => letter,
            },
            letter => {
                is_plain &= !(quote == '`' && letter == '$' && rest.as_str().starts_with('{'));
                letter
            }
        };
        units.extend_from_slice(letter.encode_utf16(&mut [0; 2]));
    }
}

/// Reads the digits from `start` to `end`, and moves past them.
fn hexadecimal(rest: &mut Chars, start: usize, end: usize) -> Option<u32> {
    let (digits, after) = rest.as_str().split_at_checked(end)?;
    *rest = after.chars();
    u32::from_str_radix(digits.get(start..)?, 16).ok()
}
