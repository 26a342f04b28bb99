//! Checks the parsers of the small languages against the real programs.
//!
//! Programs are generated around a payload. Wherever a parser finds no effect, because it takes
//! the payload for part of a string, pattern or comment, no real implementation may run it.

mod corpus;
mod differential;
#[path = "../support/corpus.rs"]
mod outside;
#[path = "../support/sandbox.rs"]
mod sandbox;

use differential::Language;
use shell_classify::unstable::languages::{awk, jq, sed, sql};

#[test]
fn sed_scripts() {
    Language {
        scan: sed::scan,
        runners: &[r#"sed -n -e "$1" input"#, r#"busybox sed -n -e "$1" input"#],
        payloads: &["w marker", ";w marker", "\nw marker", "s/^/x/w marker", "e touch marker"],
        frames: &[
            "s/§/§/§",
            "s/§[§]§/§/",
            "s/[[:alpha:]§]/§/",
            "s,§,§,",
            "/§/p§",
            "/[§]/§p",
            r"\,§,p",
            "y/§/§/",
            "y/[/§/§",
            "a§",
            "a\\\n§",
            "i §",
            "c\\§",
            "#§",
            "p #§",
            ":a§",
            "b§",
            ":a;t a§",
            "{§}",
            "{b§}",
            "q§",
            "v§",
            "1§p",
            "s/a/b/§",
            "§;§",
            "§\n§",
        ],
        noise: &[
            "/",
            "/",
            "\\",
            "\\",
            "\\\\",
            "\\/",
            "[",
            "]",
            "[^",
            "[]",
            "[:",
            ":]",
            "[[:alpha:]]",
            "[.",
            ".]",
            "\n",
            "\\\n",
            "\r",
            " ",
            "\t",
            "\x0b",
            "\x0c",
            ";",
            "#",
            "}",
            "{",
            ",",
            "a",
            "p",
            "s/",
            "é",
            "!",
        ],
        enumerated: Vec::new(),
    }
    .check("sed", &["sed", "busybox"]);
}

#[test]
fn awk_programs() {
    Language {
        scan: awk::scan,
        runners: &[
            r#"gawk -- "$1" input"#,
            r#"mawk -- "$1" input"#,
            r#"original-awk -- "$1" input"#,
            r#"busybox awk -- "$1" input"#,
        ],
        payloads: &[
            "; system(\"touch marker\");",
            "; print > \"marker\";",
            " > \"marker\"",
            "\"; print > 1; \"",
            "/; print > 1; #",
            "\"/; print > 1 } #\"",
            "/ { print > 1 } #",
            " > 1",
        ],
        frames: &[
            "{ § }",
            "{ print § }",
            "{ print § }",
            "{ print(§)§ }",
            "{ printf § }",
            "{ x = § }",
            "{ x = § /§/ § }",
            "{ x = §/\"§\" }",
            "{ if (1) § }",
            "{ § \"§\" }",
            "{ § #§\n}",
            "/§/",
            "/[§]§/",
            "/§[§]/",
            "/[[§]§]/",
            "/[[:alpha:]§]/",
            "§ #§",
            "{ print 1§\n§ }",
            "{ print x[§]§ }",
        ],
        noise: &[
            "/",
            "/",
            "/=",
            "\"",
            "\\",
            "\\\\",
            "\\/",
            "[",
            "]",
            "[^",
            "[]",
            "[:",
            ":]",
            "[[:alpha:]]",
            "\n",
            "\\\n",
            "\r",
            " ",
            ";",
            "#",
            "(",
            ")",
            "(1)",
            ",",
            "1",
            "1.",
            "0x1",
            "x",
            "x++",
            "++",
            "$",
            "$1",
            "x[1]",
            "\"a\"",
            "/a/",
            "length",
            "getline",
            " in x",
            "?",
            ":",
            "&&",
            "!",
            "-",
            "=",
            "<",
            ">=",
            "rand",
            "fflush",
            "NF",
            "**",
            "@",
            "exit",
            "print ",
            "else",
        ],
        enumerated: awk_slashes_and_redirections(),
    }
    .check("awk", &["gawk", "mawk", "original-awk", "busybox"]);
}

/// After every kind of token: a `/` that hides the payload if it is misread, and a `>`.
fn awk_slashes_and_redirections() -> Vec<String> {
    let tokens = r#"x x++ ++x 1 1. $1 $x $ x[1] (1) "a" /a/ length length() getline getline_x rand fflush
        NF exit next print printf if(1) if(0);else do for(;i++<1;) while(i++<1) 1_in_y delete_y x+y
        -x !x x?y:z x,y x&& x~ x= x^ x>= x<y func and gensub switch(1){case"#;
    let tokens = tokens.split_whitespace().map(|token| token.replace('_', " "));
    let mut programs = Vec::new();
    for token in tokens {
        for (before, after) in [("", ""), ("print ", ""), ("x = (", ")")] {
            for gap in [" ", "\n"] {
                let start = format!("{{ {before}{token}{gap}");
                programs.extend([
                    format!("{start}/\"/{after}; print > 1 }} #\" }}"),
                    format!("{start}/=\"/{after}; print > 1 }} #\" }}"),
                    format!("{start}/ 1{after}; print > 1; x = {before}1 / 1{after} }}"),
                    format!("{start}1 > 1{after} }}"),
                ]);
            }
        }
    }
    programs
}

#[test]
fn jq_filters() {
    Language {
        scan: jq::scan,
        runners: &[
            r#"case $(jq -n " $1") in *"$DECOY"*) : >marker; esac"#,
            r#"case $(gojq -n " $1") in *"$DECOY"*) : >marker; esac"#,
        ],
        payloads: &["env", "$ENV", "ENV", ", env", "| env", r"\(env)"],
        frames: &[
            "§",
            "\"§\"",
            r#""\(§)§""#,
            r#""\("§")""#,
            "{§}",
            "{a: §}",
            "{a: 1, §}",
            "{§: 1}",
            "{a: 1§}",
            "[§]",
            ".§",
            ".a§",
            "1§",
            "1 #§",
            "1 #§\n§",
            "$§",
            "@text§",
            "if 1 then § else 2 end",
        ],
        noise: &[
            "\"",
            "\\",
            "\\\\",
            r"\(",
            "(",
            ")",
            "{",
            "}",
            "#",
            "\n",
            "\r",
            " ",
            ".",
            "..",
            ",",
            ":",
            "$",
            "?",
            "1",
            "a",
            "|",
            "//",
            "@",
            "-",
            "try ",
            "1 as $a|",
            "def f: 1;",
            "label $a|",
        ],
        enumerated: Vec::new(),
    }
    .check("jq", &["jq", "gojq"]);
}

#[test]
fn sqlite_input() {
    Language {
        scan: sql::scan,
        runners: &[r#"sqlite3 :memory: "$1""#, r#"printf '%s\n' "$1" | sqlite3"#],
        payloads: &[
            ",writefile(1,1)",
            "',writefile(1,1)--'",
            "; select writefile(1,1);",
            "\n.once marker\n",
            ";\n.once marker\n",
        ],
        frames: &[
            "select 1§",
            "select '§'§",
            "select 1 as \"§\"",
            "select 1 as [§]",
            "select 1 as `§`",
            "select 1 --§",
            "select 1 /*§*/§",
            "select §max(§)",
            ".tables §",
            ".print §",
            "§.print §\nselect '§'",
            "§select 1§",
        ],
        noise: &[
            "'", "\"", "`", "[", "]", "\\", "--", "/*", "*/", "\n", "\r", " ", ";", "#", "$", "$$",
            ":", "@", "(", ")", "\ngo\n", "\n/\n", "1", "x", ",", "\u{feff}",
        ],
        enumerated: Vec::new(),
    }
    .check("sqlite", &["sqlite3"]);
}
