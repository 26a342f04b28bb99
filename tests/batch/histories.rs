//! The histories of bash, zsh and fish.

use crate::{Home, read, read_and_pipe};

#[test]
fn bash() {
    let timed =
        "#1700000000\nls\n#1700000001\nfor f in a; do\n  echo $f\ndone\n#1700000002\n# a note\n";
    assert_eq!(
        read_and_pipe(".bash_history", timed),
        ["2: ls", "4: for f in a; do\n  echo $f\ndone", "8: # a note"]
    );
    assert_eq!(
        read(".bash_history", "ls\n\npwd\n#1700000000\nid\n\n"),
        ["1: ls", "3: pwd", "5: id"]
    );
}

#[test]
fn what_history_prints() {
    let listing = "    9  ls\n   10* echo 'a\nb'\n   11  2024-01-31 09:00:00 pwd\n";
    assert_eq!(read_and_pipe("history.txt", listing), ["1: ls", "2: echo 'a\nb'", "4: pwd"]);
}

#[test]
fn zsh() {
    let history = b": 1700000000:0;ls\n: 1700000001:12;echo a \\\\\nb\\\npwd\n: 1700000002:0;echo \xe2\x80\x83\xb4\n";
    assert_eq!(
        read_and_pipe(".zsh_history", history),
        ["1: ls", "2: echo a \\\nb\npwd", "5: echo —"]
    );
    assert_eq!(read(".zsh_history", "ls\\\npwd\necho テ\n"), ["1: ls\npwd", "3: echo テ"]);
    assert_eq!(read(".zsh_history", "echo a\\\\ \nls\n"), ["1: echo a\\\\", "2: ls"]);
}

#[test]
fn fish() {
    let history = "- cmd: ls src\n  when: 1700000000\n  paths:\n    - src\n- cmd: printf 'a\\\\n'\\npwd\n  when: 1700000001\n";
    assert_eq!(read_and_pipe("fish_history", history), ["1: ls src", "5: printf 'a\\n'\npwd"]);
}

#[test]
fn timestamps_are_kept() {
    for history in ["#1700000000\nls\n", ": 1700000000:0;ls\n", "- cmd: ls\n  when: 1700000000\n"] {
        assert_eq!(
            Home::with("h", history).run("batch --json h").json()["timestamp"],
            "1700000000"
        );
    }
}
