//! Input to database clients: psql, mysql, sqlite3, duckdb, clickhouse, mongosh and redis-cli.
//!
//! The client is not known here, so the text is read by each family's quoting rules. Only a plain
//! query, whose functions are all listed, has no effect.

mod client;
mod lexer;
mod vocabulary;

use std::borrow::Cow;

use super::Effect;
use super::cursor::Parse;
use lexer::{Dialect, Lexer, Token};

/// Effects beyond this many distinct ones are reported as [`Effect::Unparsed`].
const MAX_EFFECTS: usize = 64;

/// Reports, once each, what the text may do under any client.
pub fn scan<'a>(program: &'a str, report: &mut dyn FnMut(Effect<'a>)) {
    let disputed = program.contains(['\\', '`', '[', '$', '#', '\r', '*', '-']);
    let dialects = [Dialect::Sqlite, Dialect::Postgres, Dialect::Mysql];
    let mut effects = Vec::new();
    let mut understood = false;
    for &dialect in &dialects[..if disputed { 3 } else { 1 }] {
        // A quote left open is an error to that family, which runs only what came before.
        understood |= Scanner::new(program, dialect, &mut effects).script().is_ok();
    }
    if !understood {
        effects.push(Effect::Unparsed);
    }
    effects.into_iter().for_each(report);
}

/// What is known of the statement being read.
#[derive(Default)]
struct Statement {
    /// Its first word, in lower case.
    verb: String,
    depth: u32,
    /// A bit for each bracket depth at which a comma is followed by a table.
    table_lists: u64,
    /// Whether a string here would name a file for DuckDB to read.
    at_table: bool,
    /// The depth of a `DELETE` or `UPDATE` that has met no `WHERE` yet.
    unbounded_change: Option<u32>,
}

struct Scanner<'a, 'e> {
    lexer: Lexer<'a>,
    previous: Token<'a>,
    statement: Statement,
    effects: &'e mut Vec<Effect<'a>>,
}

impl<'a, 'e> Scanner<'a, 'e> {
    fn new(program: &'a str, dialect: Dialect, effects: &'e mut Vec<Effect<'a>>) -> Self {
        let lexer = Lexer::new(program, dialect);
        Self { lexer, previous: Token::EndOfStatement, statement: Statement::default(), effects }
    }

    fn record(&mut self, effect: Effect<'a>) {
        let has_room = self.effects.len() < MAX_EFFECTS || matches!(effect, Effect::Destroy(_));
        let effect = if has_room { effect } else { Effect::Unparsed };
        if !self.effects.contains(&effect) {
            self.effects.push(effect);
        }
    }

    fn ahead<const N: usize>(&self) -> [Token<'a>; N] {
        let mut lexer = self.lexer;
        std::array::from_fn(|_| lexer.token().unwrap_or(Token::End))
    }

    fn follows(&self, words: &[&str]) -> bool {
        is_one_of(self.previous, words)
    }

    fn script(&mut self) -> Parse {
        let mut lower = String::new();
        loop {
            let token = self.lexer.token()?;
            let at_table = std::mem::take(&mut self.statement.at_table);
            match token {
                Token::End | Token::EndOfStatement | Token::Client(_) => self.finish(token),
                Token::Word(word) => {
                    word.clone_into(&mut lower);
                    lower.make_ascii_lowercase();
                    self.word(&lower);
                }
                Token::Symbol(symbol) => self.symbol(symbol, at_table),
                Token::Quoted(text) => self.quoted(text, at_table),
            }
            if token == Token::End {
                return Ok(());
            }
            self.previous = token;
        }
    }

    fn finish(&mut self, token: Token<'a>) {
        if std::mem::take(&mut self.statement).unbounded_change.is_some() {
            self.record(Effect::Destroy("deletes or overwrites every row of a table"));
        }
        if let Token::Client(command) = token
            && let Some(effect) = client::effect(command)
        {
            self.record(effect);
        }
    }

    fn symbol(&mut self, symbol: u8, at_table: bool) {
        let statement = &mut self.statement;
        match symbol {
            b'(' => {
                statement.depth += 1;
                statement.table_lists = statement.table_lists << 1 | u64::from(at_table);
                statement.at_table = at_table;
                if statement.depth >= u64::BITS {
                    self.record(Effect::Unparsed);
                }
            }
            b')' => {
                if statement.unbounded_change == Some(statement.depth) {
                    // No later `WHERE` belongs to it.
                    statement.unbounded_change = Some(u32::MAX);
                }
                statement.depth = statement.depth.saturating_sub(1);
                statement.table_lists >>= 1;
            }
            b',' => statement.at_table = statement.table_lists & 1 == 1,
            _ if statement.verb.is_empty() => self.record(Effect::Unparsed),
            _ => {}
        }
    }

    fn quoted(&mut self, text: &'a str, at_table: bool) {
        let [next] = self.ahead();
        if self.statement.verb.is_empty() || next == Token::Symbol(b'(') {
            self.record(Effect::Change);
        } else if self.follows(&["outfile", "dumpfile"]) {
            self.record(Effect::Write(plain(text)));
        } else if self.follows(&["program"]) {
            self.record(Effect::Shell(plain(text)));
        } else if self.statement.verb == "copy" && self.follows(&["to"]) {
            self.record(Effect::Write(plain(text)));
        } else if at_table && matches!(next, Token::Quoted(_)) {
            self.read(None);
        } else if at_table && text.contains(['.', '/', ':', '\\']) {
            self.read(plain(text));
        } else if at_table {
            self.virtual_table(&text.to_ascii_lowercase());
        }
    }

    /// DuckDB reads URLs as it does files.
    fn read(&mut self, name: Option<Cow<'a, str>>) {
        if name.as_ref().is_none_or(|name| name.contains(':')) {
            self.record(Effect::Network);
        } else {
            self.record(Effect::Read(name));
        }
    }

    /// Some of sqlite3's built-in tables act on files or on the database.
    fn virtual_table(&mut self, name: &str) {
        if matches!(name, "fsdir" | "zipfile" | "pragma_optimize") {
            self.record(Effect::Unparsed);
        }
    }

    fn word(&mut self, word: &str) {
        if self.statement.verb.is_empty() {
            if vocabulary::is_explain_word(word) && (word == "explain" || self.is_explaining()) {
                return;
            }
            word.clone_into(&mut self.statement.verb);
            self.verb(word);
        } else if self.lexer.starts_line && vocabulary::is_redis_query(&self.statement.verb) {
            self.verb(word);
        }
        self.clause(word);
        self.virtual_table(word);
        if matches!(self.ahead(), [Token::Symbol(b'(')]) && self.statement.verb != "pragma" {
            self.call(word);
        }
    }

    fn is_explaining(&self) -> bool {
        !matches!(self.previous, Token::EndOfStatement | Token::Client(_))
    }

    fn verb(&mut self, verb: &str) {
        let effect = match verb {
            "drop" => match self.ahead() {
                [object] if is_one_of(object, &["database", "schema", "owned"]) => {
                    Effect::Destroy("drops a database")
                }
                [object] if is_one_of(object, &["index", "view", "trigger", "function"]) => {
                    Effect::Change
                }
                _ => Effect::Destroy("drops a table or another database object"),
            },
            "truncate" => Effect::Destroy("empties a table"),
            "shutdown" => Effect::Destroy("stops the database server"),
            "system" => Effect::Shell(Some(self.lexer.line().into())),
            "source" | "load" | "install" | "do" | "eval" => Effect::Load,
            "pragma" if self.pragma_reports() => return,
            "begin" | "commit" | "rollback" | "end" | "use" => return,
            _ if vocabulary::starts_query(verb) || vocabulary::is_redis_query(verb) => return,
            _ => Effect::Change,
        };
        self.record(effect);
    }

    fn pragma_reports(&self) -> bool {
        let (name, next) = match self.ahead() {
            [Token::Word(_), Token::Symbol(b'.'), Token::Word(name), next]
            | [Token::Word(name), next, ..] => (name, next),
            _ => return false,
        };
        let has_argument = !matches!(next, Token::End | Token::EndOfStatement);
        vocabulary::is_reporting_pragma(&name.to_ascii_lowercase(), has_argument)
    }

    /// Whether the whole of the condition ahead is `true`, `1` or `1=1`.
    fn always_holds(&self) -> bool {
        match self.ahead() {
            [Token::Word(left), Token::Symbol(b'='), Token::Word(right), end] => {
                left == right && matches!(end, Token::End | Token::EndOfStatement)
            }
            [value, Token::End | Token::EndOfStatement, ..] => is_one_of(value, &["true", "1"]),
            _ => false,
        }
    }

    fn clause(&mut self, word: &str) {
        let is_bound = word == "where" && !self.always_holds();
        let statement = &mut self.statement;
        match word {
            "from" | "join" | "table" | "describe" | "summarize" | "show" | "pivot" | "unpivot" => {
                statement.table_lists |= 1;
                statement.at_table = true;
            }
            "desc" if matches!(self.previous, Token::EndOfStatement | Token::Symbol(b'(')) => {
                statement.at_table = true;
            }
            "where" | "select" | "group" | "order" => {
                statement.table_lists &= !1;
                if is_bound && statement.unbounded_change == Some(statement.depth) {
                    statement.unbounded_change = None;
                }
            }
            "delete" => {
                let is_statement = statement.verb == "delete" || statement.verb == "with";
                if is_statement && statement.unbounded_change.is_none() {
                    statement.unbounded_change = Some(statement.depth);
                }
                self.record(Effect::Change);
            }
            "update" if statement.verb == word && statement.depth == 0 => {
                statement.unbounded_change = Some(0);
                self.record(Effect::Change);
            }
            "insert" | "update" | "merge" | "into" | "copy" => self.record(Effect::Change),
            "flushall" | "flushdb" if self.lexer.starts_line || statement.verb == word => {
                self.record(Effect::Destroy("deletes every key"));
            }
            "column" | "partition" if is_one_of(self.previous, &["drop"]) => {
                self.record(Effect::Destroy("drops part of a table"));
            }
            _ => {}
        }
    }

    fn call(&mut self, name: &str) {
        let [_, first, second] = self.ahead();
        let argument = match (first, second) {
            (Token::Quoted(text), Token::Symbol(b',' | b')')) => plain(text),
            _ => None,
        };
        let is_method = self.previous == Token::Symbol(b'.');
        let matches_all =
            first == Token::Symbol(b')') || [first, second] == [b'{', b'}'].map(Token::Symbol);
        let effect = match name {
            "dropdatabase" => Effect::Destroy("drops a database"),
            "drop" if is_method => Effect::Destroy("drops a collection"),
            "deletemany" | "remove" if is_method && matches_all => {
                Effect::Destroy("deletes every document of a collection")
            }
            "writefile" => Effect::Write(argument),
            "edit" => Effect::Shell(None),
            "load_extension" => Effect::Load,
            "getenv" => Effect::Environment(argument),
            _ if vocabulary::reads_file(name) => return self.read(argument),
            // To SQLite, `:name(…)` is one token, whatever quotes it holds.
            _ if matches!(self.previous, Token::Symbol(b':' | b'@' | b'#'))
                && !self.lexer.at_numeric_arguments() =>
            {
                Effect::Change
            }
            _ if vocabulary::is_pure_call(name)
                || (self.follows(&["with", "recursive", "as"]) && !name.contains('$')) =>
            {
                return;
            }
            _ => Effect::Change,
        };
        self.record(effect);
    }
}

fn is_one_of(token: Token, words: &[&str]) -> bool {
    matches!(token, Token::Word(word) if words.iter().any(|one| one.eq_ignore_ascii_case(word)))
}

/// The text of a string, unless it has escapes.
fn plain(text: &str) -> Option<Cow<'_, str>> {
    (!text.contains(['\\', '\'', '"'])).then(|| text.into())
}

#[cfg(test)]
mod tests;
