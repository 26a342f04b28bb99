//! Each front end on its own, for benchmarks and differential tests.

use bumpalo::Bump;
use logos::Logos;

use super::ast::Script;
use super::parser::Parser;

/// What a plain logos lexer for shell text finds: the yardstick for the cost of a verdict.
#[derive(Logos)]
#[logos(utf8 = false, skip br"[ \t]+")]
enum ScanToken {
    #[regex(br#"[^ \t\n;&|<>()'"\\$`]+"#)]
    Word,
    #[regex(br"'[^']*'")]
    SingleQuoted,
    #[regex(br#""[^"]*""#)]
    DoubleQuoted,
    #[regex(br"\\[\x00-\xff]")]
    Escape,
    #[regex(br"\$[({]?|`")]
    Expansion,
    #[regex(br"[\n;&|()]|&&|\|\||;;")]
    Operator,
    #[regex(br"[<>]|>>|<<|<<<|[<>]&|&>")]
    Redirect,
}

/// Scans the text with logos, builds nothing, and returns the number of tokens.
pub fn token_scan(text: &str) -> usize {
    ScanToken::lexer(text.as_bytes()).count()
}

/// Runs the fast parser alone, with no recovery.
pub fn fast_parse<'a>(text: &'a str, arena: &'a Bump) -> Script<'a> {
    let mut parser = Parser::new(text, arena, 0);
    let _ = parser.script();
    parser.finish()
}

/// A parser for tree-sitter-bash, to be reused: `parser.parse(text, None)`.
pub fn tree_sitter_parser() -> tree_sitter::Parser {
    super::fallback::new_parser()
}
