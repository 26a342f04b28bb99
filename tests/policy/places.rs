//! What the place stage asks of a resolver, and what it makes of the answers.

use std::ffi::OsString;
use std::path::Path;
use std::sync::{Arc, Mutex};

use shell_classify::Decision::{Allow, Ask, Deny};
use shell_classify::{
    Classifier, Context, Decision, Entry, Grants, LocalDisk, Mode, Policy, Resolver, Rule,
};

use crate::world::World;

/// The local disk through the three required methods alone, with a record of the calls.
#[derive(Default)]
struct Recording(Mutex<Vec<String>>);

impl Resolver for Recording {
    fn entry(&self, path: &Path) -> Entry {
        self.0.lock().unwrap().push(format!("entry {}", path.display()));
        LocalDisk.entry(path)
    }

    fn read(&self, file: &Path) -> Option<String> {
        self.0.lock().unwrap().push(format!("read {}", file.display()));
        LocalDisk.read(file)
    }

    fn list(&self, directory: &Path) -> Option<Vec<OsString>> {
        self.0.lock().unwrap().push(format!("list {}", directory.display()));
        LocalDisk.list(directory)
    }
}

fn context(world: &World) -> Context {
    Context::new().with_cwd(world.path("project")).with_home(world.path("home"))
}

fn decide(policy: &Policy, context: &Context, command: &str) -> Decision {
    let decision =
        policy.judge(Classifier::new().analyze(command), context, &Grants::new()).decision();
    assert_eq!(policy.decision(&Classifier::new(), command, context, &Grants::new()), decision);
    decision
}

#[test]
fn a_verdict_fetches_each_fact_once_and_only_if_it_needs_it() {
    let (world, disk) = (World::new(), Arc::new(Recording::default()));
    let context = context(&world).with_resolver(disk.clone());
    let calls = |command| {
        Policy::new(Mode::Auto).judge(Classifier::new().analyze(command), &context, &Grants::new());
        std::mem::take(&mut *disk.0.lock().unwrap())
    };
    calls("git status; touch a");
    assert_eq!(calls("ls -la src | wc -l"), [""; 0]);
    let mut made =
        calls("git status && git diff; cat src/*.rs src/*.md src/main.rs | tee src/a src/b");
    let count = made.len();
    made.sort();
    made.dedup();
    assert!(count > 0 && made.len() == count, "{made:?}");
}

/// The local disk settles a whole path in one step, and the other resolver name by name.
#[test]
fn both_ways_of_following_a_path_find_the_same() {
    let world = World::new();
    for file in ["home/.ssh/id_rsa", "elsewhere/a", "project/bare/HEAD", "project/bare/refs/a"] {
        world.write(file, "");
    }
    world.link("project/key", "home/.ssh/id_rsa");
    world.link("project/src/keys", "home/.ssh");
    world.link("project/out", "elsewhere");
    let (policy, project) = (Policy::new(Mode::Auto), world.path("project").display().to_string());
    for (command, wanted) in [
        ("cat @key", Ask),
        ("cat @src/keys/config", Ask),
        ("cat @src/main.rs/a @new/b/c", Allow),
        ("touch @out/new/a", Ask),
        ("touch @new/b/c", Allow),
        ("git -C @new/b status", Allow),
        ("git -C @out/new status", Ask),
        ("git -C @bare/new/b status", Ask),
    ] {
        for start in ["", "./", &format!("{project}/"), &format!("{project}//")] {
            let command = command.replace('@', start);
            let by_names = context(&world).with_resolver(Arc::new(Recording::default()));
            assert_eq!(decide(&policy, &context(&world), &command), wanted, "{command}");
            assert_eq!(decide(&policy, &by_names, &command), wanted, "{command}");
        }
    }
}

#[test]
fn a_policy_file_is_known_behind_a_link_to_its_directory() {
    let world = World::new();
    world.write("project/settings/rules.json", "");
    world.link("linked", "project/settings");
    let context = context(&world).with_policy_file(world.path("linked/rules.json"));
    let auto = Policy::new(Mode::Auto);
    assert_eq!(decide(&auto, &context, "touch settings/rules.json"), Ask);
    assert_eq!(decide(&auto, &context, "touch settings/other.json"), Allow);
}

#[test]
fn a_glob_in_too_large_a_directory_is_not_known() {
    let world = World::new();
    world.write("project/big/0.log", "");
    let (policy, context) = (Policy::new(Mode::Auto), context(&world));
    assert_eq!(decide(&policy, &context, "cat big/*.log"), Allow);
    for index in 1..10_001 {
        std::fs::hard_link(
            world.path("project/big/0.log"),
            world.path(&format!("project/big/{index}")),
        )
        .unwrap();
    }
    assert_eq!(decide(&policy, &context, "cat big/*.log"), Ask);
    assert_eq!(decide(&policy, &context, "touch big/*.log"), Ask);
    assert_eq!(decide(&policy, &context, "ls big/*.log; cat big/0.log"), Allow);
}

#[test]
fn brackets_and_braces_are_wildcards_only_where_that_tightens() {
    let context = context(&World::new());
    let mut policy = Policy::new(Mode::Full);
    policy
        .add(Rule::builder(Deny).write("app/[id]").write("*.{pem,key}").except("test.{pem,key}"))
        .unwrap();
    for (path, wanted) in [
        ("'app/[id]/a'", Deny),
        ("app/i", Deny),
        ("a/b.KEY", Deny),
        ("test.pem", Deny),
        ("app/x", Allow),
    ] {
        assert_eq!(decide(&policy, &context, &format!("touch {path}")), wanted, "{path}");
    }
    let mut policy = Policy::new(Mode::Reads);
    policy.add(Rule::builder(Allow).write("app/[id]")).unwrap();
    assert_eq!(decide(&policy, &context, "touch 'app/[id]/a'"), Allow);
    assert_eq!(decide(&policy, &context, "touch app/i"), Ask);
}

/// Past a few rules a sieve chooses among them, which must lose none.
#[test]
fn many_rules_decide_as_few_do() {
    let world = World::new();
    world.write("elsewhere/a", "");
    world.link("home/linked", "elsewhere");
    world.write("project/db/migrations/1.sql", "");
    let rules = || {
        let deny = || Rule::builder(Deny);
        [
            deny().write("db/migrations"),
            deny().write("~/linked"),
            deny().read("notes.txt"),
            deny().delete("*.SQL"),
            deny().host("*.prod.example"),
            deny().command("git push").branch("main"),
            deny().effect("system"),
        ]
    };
    let (mut few, mut many) = (Policy::new(Mode::Full), Policy::new(Mode::Full));
    rules().into_iter().for_each(|rule| few.add(rule).unwrap());
    for index in 0..20 {
        let (rule, name) = (|| Rule::builder(Deny), format!("other{index}"));
        for other in [
            rule().write(&name),
            rule().read(&name),
            rule().host(&name),
            rule().command("git push").branch(&name),
        ] {
            many.add(other).unwrap();
        }
    }
    rules().into_iter().for_each(|rule| many.add(rule).unwrap());
    let denied = [
        "touch db/migrations/2.sql",
        "gzip -r db",
        "touch ../elsewhere/b",
        "rg x -g '*.txt'",
        "cat \"$f\"",
        "rm a.sql",
        "curl https://A.prod.example",
        "curl \"$url\"",
        "git push",
        "git push origin a:main",
        "pkill node",
    ];
    let allowed = [
        "touch db/a",
        "cat README.md",
        "rg x -g '*.rs'",
        "curl https://example.com",
        "git push origin a",
    ];
    for policy in [&few, &many] {
        for (commands, wanted) in [(&denied[..], Deny), (&allowed, Allow)] {
            for command in commands {
                assert_eq!(decide(policy, &context(&world), command), wanted, "{command}");
            }
        }
    }
}

#[test]
fn a_push_goes_where_gits_settings_send_it() {
    let world = World::new();
    world.switch_to("topic");
    let mut policy = Policy::new(Mode::Guarded);
    policy.add(Rule::builder(Deny).command("git push").branch("main")).unwrap();
    let tracks_main =
        "[Branch \"topic\"]\n\tremote = origin ; a remark\n\tmerge = \"refs/heads/main\"\n";
    for (user, wanted) in [
        ("", Allow),
        ("[push]\ndefault = upstream", Deny),
        ("[include]\npath = ~/more", Deny),
        ("[includeIf \"gitdir:~/work/\"]\npath = more", Ask),
        ("[push]\ndefault = matching", Ask),
    ] {
        world.write("project/.git/config", tracks_main);
        world.write("home/more", "[push]\n\tdefault = upstream\n");
        world.write("home/.gitconfig", user);
        assert_eq!(decide(&policy, &context(&world), "git push"), wanted, "{user}");
    }
    world.write("home/.gitconfig", "");
    assert_eq!(decide(&policy, &context(&world), "git switch main && git push"), Ask);
}

#[test]
fn a_windows_drive_is_not_taken_for_a_directory_of_the_workspace() {
    let (world, auto) = (World::new(), Policy::new(Mode::Auto));
    world.write("project/package.json", r#"{"scripts": {"test": "jest"}}"#);
    let on = |cwd| Context::new().with_cwd(cwd);
    for context in [context(&world), on("/c/project"), on("/C:/project")] {
        for command in [
            "echo a > D:/other/a",
            r"cp README.md 'C:\projects\a'",
            "rm C:/other/a",
            "touch C:/project/../a",
            "cd D:/other && touch a",
            "cd src && cd D: && cargo fmt",
            "git -C D:/other status",
            "cd D:/other && git log",
            "pytest D:/other/t.py",
            "pytest -cD:/other/pytest.ini",
            "yarn test --config=D:/other/a.js",
            "D:/other/pytest",
            "just D:/other/test",
            "cd D:/other && npm test",
            "ln -s D:/other/a a",
            r#"python3 -c "open(r'D:\other\a', 'w').write('')""#,
        ] {
            assert_eq!(decide(&auto, &context, command), Ask, "{command}");
        }
        assert_eq!(decide(&auto, &context, "touch log-12:30 ab:/c"), Allow);
        assert!(context.reads_outside(&Classifier::new().analyze("cat D:/other/a")));
        for (pattern, expected) in [("**", Ask), ("D:/other/**", Allow)] {
            let mut reads = Policy::new(Mode::Reads);
            reads.add(Rule::builder(Allow).write(pattern)).unwrap();
            assert_eq!(decide(&reads, &context, "touch D:/other/a"), expected, "{pattern}");
        }
    }
    for command in [
        "touch c:/Project/a",
        r"cd 'C:\project\src' && cargo fmt",
        "git -C C:/project log",
        "pytest C:/project/t.py",
    ] {
        assert_eq!(decide(&auto, &on("/C:/project"), command), Allow, "{command}");
    }
}
