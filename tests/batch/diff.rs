//! `classify diff`.

use crate::{Home, assert_has};

fn home() -> Home {
    Home::with("a.txt", "git log\nls 2>/dev/null\nls\nnpm test\nfrobnicate\n")
}

fn changes(home: &Home, arguments: &str) -> Vec<String> {
    let run = home.run(&format!("diff --json {arguments}"));
    assert_eq!(run.status, 0, "{}", run.stderr);
    let show = |row: &serde_json::Value| {
        ["command", "from", "to"].map(|key| row[key].as_str().unwrap()).join(" ")
    };
    run.rows().iter().map(show).collect()
}

#[test]
fn the_newly_allowed_come_first() {
    let home = home()
        .and("new.toml", "version = 1\nmode = 'reads'\nallow = ['npm test']\ndeny = ['git log']\n");
    let expected = ["ls 2>/dev/null ask allow", "npm test ask allow", "git log allow deny"];
    assert_eq!(changes(&home, "--to new.toml < a.txt"), expected);
    let text = home.run("diff --to new.toml a.txt").stdout;
    assert_has(
        &text,
        "3 of 5 commands changed, 2 newly allowed\n\nNewly allowed (ask → allow): 2\n  a.txt:2  read",
    );
}

#[test]
fn a_policy_is_a_mode_a_profile_or_further_rules() {
    let home = home();
    assert_eq!(changes(&home, "--from reads --to strict a.txt"), ["ls 2>/dev/null allow ask"]);
    assert_eq!(changes(&home, "--from guarded --to kimi:yolo a.txt"), [""; 0]);
    assert_eq!(
        changes(&home, "--from reads --allow 'Bash(npm test:*)' a.txt"),
        ["npm test ask allow"]
    );
    for wrong in ["", "--to nonsense", "--to missing.toml", "--to kimi:nonsense"] {
        assert_eq!(home.run(&format!("diff {wrong} a.txt")).status, 2, "{wrong}");
    }
}

#[test]
fn a_files_mode_is_not_hidden_by_the_users() {
    let home = home()
        .and(".config/classify/config.toml", "version = 1\nmode = 'reads'\n")
        .and("new.toml", "version = 1\nmode = 'strict'\n");
    assert_eq!(changes(&home, "--to new.toml a.txt"), ["ls 2>/dev/null allow ask"]);
}

#[test]
fn fail_on_is_a_gate() {
    let status = |arguments: &str| home().run(&format!("diff {arguments} a.txt")).status;
    assert_eq!(status("--to reads --fail-on newly-allowed"), 1);
    assert_eq!(status("--to ask --fail-on newly-allowed"), 0);
    assert_eq!(status("--to ask --fail-on changed"), 1);
}
