//! Scopes, grants and their store.

use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;
use std::time::Duration;

use serde_json::json;

use crate::world::{STORE, World};

#[test]
fn each_command_has_a_scope() {
    let world = World::new();
    for (command, head) in [
        ("ls -l", "ls"),
        ("git --no-pager stash list", "git stash list"),
        ("timeout 5 npm run build", "npm run build"),
        ("npx jest --ci", "npx jest"),
        ("python x.py 1", "python x.py"),
        ("frob deploy --now", "frob deploy"),
        ("./tools/ls", "./tools/ls"),
    ] {
        assert_eq!(world.verdict("", command)["scope"], json!({"kind": "head", "key": head}));
    }
    for command in [
        "ls | wc",
        "ls > x",
        "A=1 ls",
        "ls $(pwd)",
        "rm -rf x",
        "cat .env",
        "python -c 1",
        "bash -c ls",
    ] {
        assert_eq!(world.verdict("", command)["scope"], json!({"kind": "exact", "key": command}));
    }
    for command in
        ["git push -f", "ls; git push --force-with-lease", "git push origin +main", "ls '"]
    {
        assert_eq!(world.verdict("", command)["scope"]["kind"], "none", "{command}");
        world.fail("grants add", &[command], "no grant can cover");
    }
}

#[test]
fn suggestions_hold_the_parts_that_ask() {
    let world = World::new();
    let command = "timeout 60 go test ./... 2>&1 | tail && npx jest";
    let heads = json!([{"kind": "head", "key": "go test"}, {"kind": "head", "key": "npx jest"}]);
    assert_eq!(world.verdict("", command)["suggestions"], heads);
    assert_eq!(world.verdict("", "ls")["suggestions"], json!([]));
    assert_eq!(
        world.verdict("", "ls > x")["suggestions"],
        json!([{"kind": "exact", "key": "ls > x"}])
    );
    let commit = "(git commit -m \"$(cat <<EOF\nFix\nEOF\n)\") 2>&1";
    for mode in ["--mode ask", "--mode strict"] {
        assert_eq!(
            world.verdict(mode, commit)["suggestions"],
            json!([{"kind": "head", "key": "git commit"}])
        );
    }
    world.grant("--suggested", command);
    world.expect("", &format!("allow {command} \n allow go test -v . \n ask go build"));
}

#[test]
fn a_head_grant_covers_no_more_than_was_approved() {
    let world = World::new();
    for command in ["git diff", "rm a.o", "git commit -m x", "npm test", "./a/run.sh"] {
        world.grant("", command);
    }
    world.grant("", "git config user.name Example");
    world.expect(
        "--mode ask",
        r#"allow git diff --stat 2>/dev/null && rm b.o
        allow git commit -m "$(cat <<'EOF'⏎Fix⏎EOF⏎)"
        allow git config user.email a@example.com
        ask git config core.fsmonitor ./x
        ask git diff --output=x
        ask git diff > x
        ask git -C .. diff
        ask git commit -m "$(./x)"
        ask rm -r src
        ask rm ~/thesis.tex
        ask rm .git/config
        ask /tmp/npm test
        ask ./b/run.sh
        ask npm install"#,
    );
    assert!(world.reason("", "rm ~/x").ends_with("the grant `rm` does not cover that"));
    assert_eq!(
        world.verdict("", "npm test")["decided_by"],
        json!({"kind": "grant", "id": "npm test"})
    );
}

#[test]
fn what_was_approved_is_allowed() {
    let world = World::new();
    for command in [
        "touch ~/x",
        "git -C .. status",
        "rm -rf build",
        "cat .env",
        "$X",
        "npm test $X",
        "xargs rm",
    ] {
        world.grant("", command);
        world.expect("", &format!("allow {command}"));
    }
    world.expect("", "ask touch ~/y \n ask rm -rf src");
    world.expect("--cwd src", "ask rm -rf build");
}

#[test]
fn a_grant_belongs_to_its_session_or_project() {
    let world = World::new();
    world.grant("--session a", "make");
    world.grant("", "npm test");
    world.grant("--once", "cargo build");
    world.expect("--session a", "allow make \n allow npm test");
    world.expect("--session b --cwd src", "ask make \n allow npm test");
    world.expect("--cwd ../other", "ask npm test");
    world.expect("", "ask cargo build -q \n allow cargo build \n ask cargo build");
}

#[test]
fn a_grant_answers_only_the_ask_rules_that_were_shown() {
    let world = World::with_config("ask = ['git commit', 'git commit --amend', 'make']");
    world.grant("", "git commit -m x");
    world.grant("", "make all");
    world.expect("", "allow git commit -m y \n ask git commit --amend \n allow make all");
    world.grant("", "git commit --amend");
    world.expect("", "allow git commit --amend -m z");
}

#[test]
fn the_store_is_private_and_keeps_what_concurrent_writers_add() {
    let world = World::new();
    let start = |number| {
        let command = format!("make target{number}");
        world.command("grants add", &[&command]).stdout(Stdio::null()).spawn().unwrap()
    };
    for mut writer in (0..50).map(start).collect::<Vec<_>>() {
        assert!(writer.wait().unwrap().success());
    }
    assert_eq!(world.json("grants list").as_array().unwrap().len(), 50);
    assert_eq!(world.path(STORE).metadata().unwrap().permissions().mode() & 0o777, 0o600);

    for number in 50..100 {
        let mut writer = start(number);
        std::thread::sleep(Duration::from_micros((number - 50) * 200));
        writer.kill().unwrap();
        writer.wait().unwrap();
    }
    world.grant("", "npm test");
    let rows = world.json("grants list");
    assert!(rows.as_array().unwrap().iter().all(|row| row["status"] == "valid"));
    world.expect("", "allow make target0 \n allow make target49 \n allow npm test");
}

#[test]
fn a_store_that_others_could_read_is_made_private_again() {
    let world = World::new();
    world.write(STORE, "");
    std::fs::set_permissions(world.path(STORE), PermissionsExt::from_mode(0o666)).unwrap();
    world.grant("", "make");
    assert_eq!(world.path(STORE).metadata().unwrap().permissions().mode() & 0o777, 0o600);
}
