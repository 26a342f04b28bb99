//! Inputs that strain the parser and the analysis, at any size.

/// A name, the text before the repeats, the repeated text, and the text after them.
pub type Flat = (&'static str, &'static str, &'static str, &'static str);

/// A name, the text before, the text that opens a level, the core, and the text that closes a level.
pub type Nested = (&'static str, &'static str, &'static str, &'static str, &'static str);

/// Reads that are long, not deep.
pub const LONG: &[Flat] = &[
    ("pipeline", "ls", " | wc", ""),
    ("list", "", "ls;", ""),
    ("and-or list", "ls", " && ls || ls", ""),
    ("lines", "", "ls\n", ""),
    ("arguments", "echo", " a", ""),
    ("one word", "echo ", "a", ""),
    ("quoted pieces", "echo ", "'a'\"b\"\\c", ""),
    ("continuations", "echo a", "\\\n", " b"),
    ("continued word", "echo ", "a\\\n", "b"),
    ("comments", "", "# a\n", "ls"),
    ("variables", "echo \"", "$a ", "\""),
    ("substitutions", "echo", " $(pwd)", ""),
    ("backquotes", "echo", " `pwd`", ""),
    ("arithmetic", "echo", " $((1))", ""),
    ("redirections", "ls", " 2>&1", ""),
    ("assignments", "", "a=b;", "ls"),
    ("elif chain", "if ls; then ls; ", "elif ls; then ls; ", "fi"),
    ("case arms", "case a in ", "b) ls;; ", "esac"),
    ("tests", "[[ a", " && a", " ]]"),
    ("negations", "", "! ", "ls"),
    ("open brackets", "echo ", "[", ""),
    ("open braces", "echo ", "{", ""),
    ("tildes", "a=", "~:", ""),
    ("here-document", "cat <<'A'\n", "some text\n", "A"),
    ("expanding here-document", "cat <<A\n", "some $a text\\\n", "\nA"),
    ("here-documents", "", "cat <<A\nb\nA\n", ""),
];

/// Input that is invalid, or that expands to too much.
pub const HOSTILE: &[Flat] = &[
    ("brace bomb", "cat ", "{a,b}", ""),
    ("range bomb", "cat ", "{1..999999}", ""),
    ("unpaired braces", "cat ", "{a,", "}"),
    ("open quote", "echo \"", "a ", ""),
    ("closing parentheses", "", ") ", ""),
    ("stray keywords", "", "fi do esac then ", ""),
    ("stray operators", "", "| & ;; > ", ""),
    ("broken commands", ")", " a \"${b[ $( ' <<", ""),
    ("broken cases", ")", "case a in *[ ", ""),
    ("broken tests", ")", "[[ a =~ ( ", ""),
    ("broken here-documents", ")", "a <<A ", ""),
    ("broken wide text", ")", "a {\u{10ffff}..1} ", ""),
    ("broken backquotes", "echo", " `)`", ""),
    ("broken shell text", "", "bash -c ')';", ""),
    ("misleading lookahead", "", "((a #((\n) );", ""),
    ("open here-documents", "", "cat <<A\n$(", ""),
    ("open subscripts", "", "a[ ", ""),
    ("attached commands", "fd", " -xunlisted", ""),
];

pub const DEEP: &[Nested] = &[
    ("subshells", "", "( ", "ls", " )"),
    ("groups", "", "{ ", "ls", "; }"),
    ("ifs", "", "if ls; then ", "ls", "; fi"),
    ("conditions", "", "if ", "ls", "; then ls; fi"),
    ("whiles", "", "while ls; do ", "ls", "; done"),
    ("fors", "", "for a in b; do ", "ls", "; done"),
    ("cases", "", "case a in b) ", "ls", ";; esac"),
    ("functions", "", "a() { ", "ls", "; }"),
    ("coprocesses", "", "coproc { ", "ls", "; }"),
    ("substitutions", "", "echo $(", "ls", ")"),
    ("quoted substitutions", "", "echo \"$(", "ls", ")\""),
    ("process substitutions", "", "cat <(", "ls", ")"),
    ("redirection targets", "", "cat <<<\"$(", "ls", ")\""),
    ("assignments", "", "a=\"$(", "ls", ")\""),
    ("arrays", "", "a=($(", "ls", "))"),
    ("tests", "", "[[ \"$(", "ls", ")\" ]]"),
    ("defaults", "echo ", "\"${a:-", "b", "}\""),
    ("subscripts", "echo ", "${a[", "1", "]}"),
    ("arithmetic", "echo ", "$((", "1", "))"),
    ("old arithmetic", "echo ", "$[", "1", "]"),
    ("false arithmetic", "", "echo $((", "ls", ") )"),
    ("braces", "echo ", "{a,", "b", "}"),
    ("wrappers", "", "nice ", "ls", ""),
    ("evals", "", "eval ", "ls", ""),
];

/// The shape at about this many bytes, and no more.
pub fn flat((_, before, repeated, after): Flat, bytes: usize) -> String {
    let count = (bytes - before.len() - after.len()) / repeated.len();
    [before, &repeated.repeat(count), after].concat()
}

pub fn nested((_, before, open, core, close): Nested, levels: usize) -> String {
    [before, &open.repeat(levels), core, &close.repeat(levels)].concat()
}

/// The shape with as many levels as fit in this many bytes.
pub fn nested_within(shape: Nested, bytes: usize) -> String {
    let (_, before, open, core, close) = shape;
    nested(shape, (bytes - before.len() - core.len()) / (open.len() + close.len()))
}
