//! Plain dangers and leaks in inline Python, JavaScript, Ruby, Perl and PHP.
//!
//! Such code is never a read, so this proves nothing and reports nothing as not understood. It
//! finds a few calls with literal arguments, outside strings and comments.

use super::Effect;
use super::cursor::{Cursor, is_name_byte};

/// Reports the shell text that the code runs, the trees it deletes and the variables it prints.
pub fn scan<'a>(code: &'a str, report: &mut dyn FnMut(Effect<'a>)) {
    let mut cursor = Cursor::new(code);
    // `node -p` prints the value of its code.
    if let Some(effect) = environment(cursor) {
        report(effect);
    }
    loop {
        let before = cursor.take_until(b"\"'`#/(");
        match cursor.peek() {
            None => return,
            Some(b'(') => {
                cursor.advance();
                let length = before.bytes().rev().take_while(|&byte| is_name_byte(byte)).count();
                call(&before[before.len() - length..], cursor).into_iter().for_each(&mut *report);
            }
            Some(b'/') if !cursor.at("//") => _ = cursor.advance(),
            Some(b'#' | b'/') => _ = cursor.line(),
            Some(quote) => skip_string(&mut cursor, quote),
        }
    }
}

fn call<'a>(name: &str, arguments: Cursor<'a>) -> Option<Effect<'a>> {
    match name {
        "system" | "popen" | "execSync" | "shell_exec" => {
            Some(Effect::Shell(Some(literal(arguments)?.0.into())))
        }
        "rmtree" | "rm_rf" | "rm_r" | "rmSync" => {
            let (_, mut rest) = literal(arguments)?;
            rest.take_while(|byte| b", {".contains(&byte));
            (name != "rmSync" || rest.at("recursive") || rest.at("force: true, recursive"))
                .then_some(Effect::Destroy("deletes a whole directory tree"))
        }
        "print" | "pprint" | "log" => environment(arguments),
        _ => None,
    }
}

/// The environment, or one variable of it, as the whole of an expression.
fn environment(mut cursor: Cursor) -> Option<Effect> {
    cursor.eat("dict(");
    if !["os.environ", "os.getenv", "process.env"].iter().any(|object| cursor.eat(object)) {
        return None;
    }
    let mut name = None;
    if [".get(", "(", "["].iter().any(|open| cursor.eat(open)) {
        let (text, rest) = literal(cursor)?;
        (name, cursor) = (Some(text), rest);
        cursor.advance();
    } else if cursor.eat(".") {
        name = Some(cursor.name());
    }
    matches!(cursor.peek(), None | Some(b')')).then(|| Effect::Environment(name.map(Into::into)))
}

/// An argument that is one string without escapes, and the place after it.
fn literal(mut cursor: Cursor<'_>) -> Option<(&str, Cursor<'_>)> {
    let quote = cursor.advance().filter(|byte| b"\"'".contains(byte))?;
    let text = cursor.take_while(|byte| ![quote, b'\\', b'\n', 0].contains(&byte));
    let is_whole =
        cursor.advance() == Some(quote) && matches!(cursor.peek(), Some(b')' | b']' | b','));
    is_whole.then_some((text, cursor))
}

/// A stray quote, as in a regular expression, hides no more than the rest of its line.
fn skip_string(cursor: &mut Cursor, quote: u8) {
    let triple = [quote; 3];
    let length = if cursor.rest().starts_with(&triple) { 3 } else { 1 };
    let spans_lines = length == 3 || quote == b'`';
    cursor.position += length;
    loop {
        cursor.take_until(&[quote, b'\\', b'\n']);
        if cursor.rest().starts_with(&triple[..length]) {
            cursor.position += length;
            return;
        }
        match cursor.advance() {
            Some(b'\\') => _ = cursor.advance(),
            Some(b'\n') if !spans_lines => return,
            None => return,
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn calls() {
        crate::languages::check(
            super::scan,
            &[
                ("import os; os.system('rm -rf ~')", "shell rm -rf ~"),
                ("require('child_process').execSync(\"ls\", {})", "shell ls"),
                ("os.system('rm -rf /' + name)", ""),
                ("shutil.rmtree('/')", "destroy"),
                ("fs.rmSync('a', {recursive: true}); fs.rmSync('b')", "destroy"),
                ("print(dict(os.environ))", "environment ?"),
                ("print(os.environ['A']); print(os.getenv('B'))", "environment A, environment B"),
                ("console.log(process.env.A); console.log(process.env.B != null)", "environment A"),
                ("process.env", "environment ?"),
                ("print(\"os.system('a')\") # os.system('b')", ""),
                ("s = \"\"\"\nos.system('a')\n\"\"\"; t = `\nsystem('é')`", ""),
                ("s.split(/'/)\nsystem('a')", "shell a"),
            ],
        );
    }
}
