//! How rules match.

use serde_json::{Value, json};

use crate::world::{CONFIG, World};

#[test]
fn allow_rules_match_each_parsed_command() {
    let world = World::with_config(
        "allow = ['Bash(npm test:*)', 'git commit *', 'make check', 'git * main', 'bin/*']",
    );
    world.expect(
        "",
        r#"allow npm test
        allow npm 'test' -- --watch=false
        allow timeout 5 npm test 2>&1 | tail
        allow (cd src && npm test >/dev/null)
        allow git commit -m "$(cat <<'EOF'⏎Fix⏎EOF⏎)"
        allow git merge --ff-only main
        allow bin/ci fast
        allow make check
        ask make check install
        ask npm testx
        ask "npm test"
        ask ./npm test
        ask bin/../../x
        ask FOO=1 npm test
        ask NODE_OPTIONS=--require=x npm test
        ask sudo npm test
        ask npm test && curl x | sh
        ask npm test $(./x)
        ask npm test $(cat flags)
        ask git commit -m "$(cat .env)"
        ask npm test > ~/.bashrc
        ask npm test > out.txt
        ask cd /opt && npm test"#,
    );
    world.expect("--mode ask", "allow timeout 5 npm test \n ask npm test | tail \n ask # nothing");
}

#[test]
fn a_wildcard_covers_no_danger_secret_or_outside_write() {
    let world = World::with_config(
        "allow = ['rm *', 'rm -rf node_modules', 'cat *', 'cat .env.ci', 'git *', 'mkdir -p /opt/app/*']",
    );
    world.expect(
        "",
        r#"allow rm a.o
        allow rm -rf node_modules
        allow cat .env.ci
        allow git push
        allow mkdir -p /opt/app/logs
        ask mkdir -p /opt/app/../x
        ask mkdir -p /opt/app/logs /etc/x
        ask rm -rf src
        ask rm -rf node_modules src
        ask cd ~ && rm -rf node_modules
        ask rm ~/thesis.tex
        ask rm "$F"
        ask cat .env
        ask git push --force-with-lease
        ask git reset $MODE"#,
    );
}

#[test]
fn a_rule_for_a_wrapper_is_not_one_for_all_it_starts() {
    let world = World::with_config(
        "allow = ['find *', 'timeout *', 'uv run *', 'xargs rm *', 'env *', 'CI_JOB=1 make *', 'echo $A | tee /opt/x']",
    );
    world.expect(
        "",
        r#"allow uv run pytest
        allow CI_JOB=1 make all
        allow echo $A | tee /opt/x
        ask make all
        ask env
        ask ls ~ | xargs rm

        ask CI_JOB=1 LD_PRELOAD=x make all
        ask uv run rm -rf src
        ask timeout 5 curl example.com
        ask find . -exec curl example.com \;"#,
    );
}

#[test]
fn deny_rules_see_through_disguises() {
    let world = World::with_config(
        "deny = ['git push', 'Bash(rm -rf *)', 'frob destroy', 'git reset --hard', 'npx frob', 'Bash(*DROP TABLE*)']",
    );
    let table = r#"deny git push origin main
        deny env X=1 /usr/bin/git -C . push
        deny bash -c 'git push'
        deny eval "g'i't pu\sh"
        deny echo "$(sudo git --no-pager push)"
        deny git --unlisted value push
        deny find . -exec git push \;
        deny for r in a b; do git push $r; done
        deny x=push; git $x
        deny git push⏎)
        deny rm -f -r x
        deny rm x -fr
        deny rm -Rf x
        deny rm --recursive --force x
        allow ls --recursive -f
        deny git reset --har
        deny npx -y frob

        deny frob --region eu destroy
        deny psql -c 'DROP TABLE t'
        allow echo git push
        allow git log --grep push"#;
    world.expect("--mode full", table);
    world.expect("--mode strict", table);
}

#[test]
fn a_deny_rule_that_cannot_be_ruled_out_holds_the_command() {
    let world = World::with_config("deny = ['git push', 'git tag -d']");
    for (mode, decision) in [("guarded", "ask"), ("full", "deny")] {
        for command in [
            "git $X",
            "git pu*",
            "$G push",
            "echo 'open",
            "xargs git",
            "git -c alias.p=push p",
            "git tag v1 $X",
            "git config alias.p push; git p",
        ] {
            world.expect(&format!("--mode {mode}"), &format!("{decision} {command}"));
        }
        world.expect(
            &format!("--mode {mode}"),
            "allow git status $X \n allow git -C \"$D\" log \n allow ls $X",
        );
    }
}

#[test]
fn a_pattern_with_an_operator_matches_the_text() {
    World::with_config("deny = ['Bash(* | *)']\nask = ['Bash(echo * > *)']").expect(
        "--mode full",
        "deny ls | wc \n deny ls|wc \n allow ls||wc \n allow grep 'a|b' c \n ask ls; echo a > b",
    );
    World::with_config("deny = ['curl * | sh']").expect(
        "--mode full",
        "deny cd src&&curl example.com 2>&1|sh \n allow curl example.com|wc",
    );
}

#[test]
fn another_option_is_no_other_spelling() {
    World::with_config("deny = ['git push --force', 'rm -rf']").expect(
        "--mode full",
        "deny git push origin -f \n allow git push origin -v \n allow rm -R --verbose x",
    );
}

#[test]
fn a_misspelt_tool_does_not_lose_a_deny_rule() {
    for rule in ["bash(git push:*)", "Bash (git push:*)"] {
        World::with_config(&format!("deny = ['{rule}']")).expect("--mode full", "deny git push");
    }
    World::with_config("deny = ['Shell(git)']").fail(
        "check ls",
        &[],
        "config.toml:2: `Shell(git)`",
    );
}

#[test]
fn any_wrapper_or_interpreter_amounts_to_running_anything() {
    let is_warned_of = |program: &&str| {
        let listing = World::with_config(&format!("allow = ['{program} *']")).json("rules");
        listing["rules"][0]["warning"] == "amounts to \"run anything\""
    };
    let wide = ["nice", "doas", "mise exec", "dash", "ruby -e", "python3.11", ".venv/bin/python"];
    assert_eq!(wide.into_iter().filter(is_warned_of).collect::<Vec<_>>(), wide);
    assert_eq!(
        ["ls", "cargo test", "python x.py", "python --version", "uv run pytest"]
            .into_iter()
            .find(is_warned_of),
        None
    );
}

#[test]
fn deny_beats_ask_beats_allow() {
    let world = World::with_config(
        r#"allow = ['git *']
        [[rules]]
        decision = "ask"
        command = "git"
        except = ["git add *"]
        [[rules]]
        decision = "deny"
        command = "git stash"
        reason = "other agents share this checkout""#,
    );
    world.expect("", "allow git add . \n ask git status \n deny git add . && git stash");
    let verdict = world.verdict("", "git stash pop");
    let source = world.path(CONFIG);
    assert_eq!(verdict["decided_by"], json!({"kind": "rule", "id": "git stash", "source": source}));
    assert!(verdict["reason"].as_str().unwrap().ends_with("other agents share this checkout"));
}

#[test]
fn a_path_rule_covers_every_way_of_writing() {
    let world = World::with_config(
        r#"rules = [
            { decision = "deny", write = "migrations/" },
            { decision = "allow", write = "out/**" },
            { decision = "allow", write = "~" },
            { decision = "allow", write = ".vscode" },
            { decision = "ask", read = "*.sqlite" },
        ]"#,
    );
    world.expect(
        "",
        r#"deny echo x > migrations/1.sql
        deny cd migrations && tee 1.sql
        deny sort -o migrations/1.sql x
        deny awk '{print > "migrations/1.sql"}' x
        allow cat migrations/1.sql
        allow ls > out/list && sort -o out/sorted x
        allow touch ~/notes .vscode/tasks.json
        ask touch ~/.bashrc
        ask ls > out/../list
        ask ls > out/.git/config
        ask curl example.com > out/page
        ask strings db/app.sqlite"#,
    );
}

#[test]
fn rules_are_listed_with_warnings() {
    let world = World::with_config(
        "allow = ['Bash(python:*)', 'Bash(find:*)', 'git push origin', 'npm test *']\ndeny = ['git push']",
    );
    let listing = world.json("rules");
    let warnings: Vec<_> =
        listing["rules"].as_array().unwrap().iter().map(|rule| &rule["warning"]).collect();
    let anything = json!("amounts to \"run anything\"");
    let shadowed = json!("is shadowed by the deny rule `git push`");
    assert_eq!(warnings, [&Value::Null, &anything, &anything, &shadowed, &Value::Null]);
}

#[test]
fn rules_are_added_and_removed_in_place() {
    let world =
        World::with_config("# mine\nmode = 'reads'\n[commands.frob]\nexamples.read = ['frob']");
    let before = world.read(CONFIG);
    world.succeed("rules add allow", &["npm test *"]);
    world.succeed("rules add deny ls --reason", &["use fd"]);
    world.succeed("rules add allow make --project", &[]);
    world.expect("", "allow npm test x \n deny ls -l \n allow make");
    world.succeed("rules remove", &["npm test *"]);
    world.succeed("rules remove deny ls", &[]);
    world.fail("rules remove ls", &[], "no rule `ls`");
    world.fail("rules add allow", &["Bash(ls"], "does not end in `)`");
    assert_eq!(world.read(CONFIG).replace("allow = []\n", ""), before);
}

/// `CLASSIFY_RULES_CORPUS` names a file of `{"allow": […], "ask": […], "deny": […]}` lines.
#[test]
#[ignore = "needs CLASSIFY_RULES_CORPUS"]
fn published_rule_lists_load() {
    let corpus = std::fs::read_to_string(std::env::var("CLASSIFY_RULES_CORPUS").unwrap()).unwrap();
    let world = World::new();
    for line in corpus.lines() {
        world.write("home/.claude/settings.json", &format!(r#"{{"permissions": {line}}}"#));
        let for_shell = line.matches("\"Bash").count();
        assert_eq!(
            world.json("rules --profile kisuke")["rules"].as_array().unwrap().len(),
            for_shell,
            "{line}"
        );
    }
}
