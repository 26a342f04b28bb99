use super::{Action, Dialect, MAX_BYTES, Secret, read};

/// `allow` or `ask`, and then each action.
fn describe(dialect: Dialect, code: &str) -> String {
    let Some(reading) = read(dialect, code, Some(&[Some("-c"), Some("in.txt"), None])) else {
        return "unread".into();
    };
    let actions = reading.actions.into_iter().map(|(_, action)| match action {
        Action::Path(how, path) => format!("{} {}", format!("{how:?}").to_lowercase(), path.text),
        Action::Shell(text) => format!("shell {text}"),
        Action::Show(secret) | Action::Give(secret) => match secret {
            Secret::Environment => "show environment".into(),
            Secret::Variable(name) => format!("show {name}"),
            Secret::File(path) => format!("show {}", path.text),
        },
    });
    let verdict = if reading.is_contained { "allow" } else { "ask" };
    let all: Vec<_> = [verdict.to_owned()].into_iter().chain(actions).collect();
    all.join(", ").replace('\0', "?")
}

/// Each line is what is expected, ` <- `, and a program with `⏎` for a line break.
fn check(dialect: Dialect, cases: &str) {
    let lines = cases.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    let wrong: Vec<_> = lines
        .filter_map(|line| {
            let (expected, code) = line.split_once(" <- ").expect(line);
            let found = describe(dialect, &code.replace('⏎', "\n"));
            let is_right =
                found == expected || (expected == "ask, ..." && found.starts_with("ask"));
            (!is_right).then(|| format!("{line}\n    gave {found}"))
        })
        .collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn python() {
    check(Dialect::Python, include_str!("../../../../corpus/python.cases"));
}

#[test]
fn javascript() {
    check(Dialect::JavaScript, include_str!("../../../../corpus/javascript.cases"));
}

#[test]
fn no_nesting_overflows_a_small_stack() {
    let levels = [
        "-",
        "!",
        "~",
        "not ",
        "a.",
        "a+",
        "a**",
        "a=",
        "x=>",
        "a?b:",
        "a if b else ",
        "lambda:",
        "new ",
        "if(a)",
        "do ",
        "a()",
        "a[0]",
        "(\")\",",
        "[\"]\",",
        "{a:\"}\",b:",
        "{\"}\";",
        "`${\"}\",",
        "f'{\"}\",",
        "(a=\")\"+",
        "f(\")\",",
        "x=>(\")\",",
        "([{a=\")]}\"+",
    ];
    let run = move || {
        for level in levels {
            // The shorter is within the bound on what is read again.
            for count in [200, 2000] {
                let code = level.repeat(count) + "z";
                for dialect in [Dialect::Python, Dialect::JavaScript] {
                    assert!(!describe(dialect, &code).starts_with("allow"), "{level}");
                }
            }
        }
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(run).unwrap().join().unwrap();
}

#[test]
fn code_past_a_bound_is_not_read() {
    let line = "print(1)\n";
    assert_eq!(describe(Dialect::Python, &line.repeat(MAX_BYTES / line.len())), "allow");
    assert_eq!(describe(Dialect::Python, &line.repeat(MAX_BYTES / line.len() + 1)), "unread");
    assert_eq!(describe(Dialect::Python, &("[".repeat(101) + &"]".repeat(101))), "unread");
}

#[test]
fn strings_are_built_within_a_bound() {
    let words: Vec<_> = (0..60).map(|number| format!("'word {number}'")).collect();
    let code = |pieces| {
        format!("b = 'b'\nfor a in [{}]: f'{{a}}{}'", words.join(","), "{b}".repeat(pieces))
    };
    assert_eq!(describe(Dialect::Python, &code(100)), "allow");
    assert_eq!(describe(Dialect::Python, &code(1000)), "unread");
}
