//! The string of `env -S`, which GNU and BSD `env` split into arguments.

/// The arguments, or `None` if the text expands a variable or is not understood.
pub fn split(text: &str) -> Option<Vec<String>> {
    let mut words = Vec::new();
    let mut word: Option<String> = None;
    let mut quote = None;
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        let literal = match (character, quote) {
            (' ' | '\t'..='\r', None) => None,
            ('#', None) if word.is_none() => break,
            ('\'' | '"', _) if quote.is_none_or(|open| open == character) => {
                quote = quote.xor(Some(character));
                word.get_or_insert_default();
                continue;
            }
            ('\\', Some('\'')) => {
                characters.next_if(|next| matches!(next, '\\' | '\'')).or(Some('\\'))
            }
            ('\\', _) => match characters.next()? {
                '_' => quote.map(|_| ' '),
                'c' if quote.is_none() => break,
                escape => Some(unescape(escape)?),
            },
            ('$', None | Some('"')) => return None,
            _ => Some(character),
        };
        match literal {
            Some(literal) => word.get_or_insert_default().push(literal),
            None => words.extend(word.take()),
        }
    }
    words.extend(word);
    quote.is_none().then_some(words)
}

fn unescape(escape: char) -> Option<char> {
    Some(match escape {
        'f' => '\x0c',
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'v' => '\x0b',
        '"' | '#' | '$' | '\'' | '\\' => escape,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn splits() {
        for (text, expected) in [
            (" rm  -rf\t/ ", Some("rm|-rf|/")),
            (r#"a 'b "c' "d\_'e" '' f\_g"#, Some(r#"a|b "c|d 'e||f|g"#)),
            (r"'$a\n\'' \$b\t", Some("$a\\n'|$b\t")),
            ("a#b #c", Some("a#b")),
            (r"a\cb", Some("a")),
            ("${HOME}", None),
            ("'open", None),
            (r"a\ b", None),
        ] {
            assert_eq!(
                super::split(text).map(|words| words.join("|")).as_deref(),
                expected,
                "{text}"
            );
        }
    }
}
