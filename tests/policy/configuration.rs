//! Precedence, trust and broken files.

use crate::world::{CONFIG, World};

const PROJECT: &str = "project/.classify.toml";

#[test]
fn flags_beat_the_environment_the_project_and_the_user() {
    let mut world = World::with_config("mode = 'full'");
    assert_eq!(world.json("rules")["mode"], "full");
    world.write(PROJECT, "version = 1\nmode = 'auto'");
    assert_eq!(world.json("rules --cwd src")["mode"], "auto");
    world.set("CLASSIFY_MODE", "guarded");
    assert_eq!(world.json("rules")["mode"], "guarded");
    assert_eq!(world.json("rules --mode ask")["mode"], "ask");
}

#[test]
fn a_mode_in_a_file_keeps_its_meaning_under_another_profile() {
    assert_eq!(World::with_config("mode = 'auto'").json("rules --profile kimi")["mode"], "auto");
    assert_eq!(World::with_config("mode = 'auto'\nprofile = 'kimi'").json("rules")["mode"], "full");
}

#[test]
fn a_project_only_tightens_until_it_is_trusted() {
    let world = World::new();
    let text = "version = 1\nmode = 'auto'\nallow = ['frob']\ndeny = ['ls']\nworkspaces = ['/opt']
        allow_network_reads = true\n[commands.mine]\nexamples.read = ['mine']\n";
    let table = |decision: &str| {
        ["make", "frob", "touch /opt/x", "gh pr view", "mine"]
            .map(|command| format!("{decision} {command}\n"))
            .concat()
            + "deny ls"
    };
    world.write(PROJECT, text);
    world.expect("", &table("ask"));
    assert!(world.run("check frob", &[]).stderr.contains("classify trust"));
    world.succeed("trust", &[]);
    world.expect("", &table("allow"));
    world.write("copy/.classify.toml", text);
    world.expect("--cwd ../copy", &table("ask"));
    world.succeed("trust --revoke", &[]);
    world.expect("", &table("ask"));
    world.succeed("trust", &[]);
    world.write(PROJECT, &format!("{text}# changed"));
    world.expect("", &table("ask"));
    world.succeed("rules add ask x --project", &[]);
    world.expect("", &table("ask"));
}

#[test]
fn an_untrusted_project_chooses_no_profile_or_reviewer() {
    let world = World::with_config("mode = 'auto'\nno_publish = true");
    world.write(PROJECT, "profile = 'kin'\nmode = 'auto'\nno_publish = false\n[reviewer]\ncommand = ['touch', 'ran']");
    world.expect("", "ask frob \n deny git push");
    assert!(!world.path("project/ran").exists());
}

#[test]
fn the_user_describes_their_own_programs() {
    let world =
        World::with_config("[commands.frob]\noptions = ['-o <write>']\nexamples.read = ['frob']");
    world.write("home/.config/classify/catalog/mine.toml", "[mine]\nexamples.read = ['mine']");
    world.expect("", "allow frob | mine \n ask frob -o x \n ask frob -z \n ask mine > x");
}

#[test]
fn a_broken_file_is_named_with_its_line_and_allows_nothing() {
    for (file, profile, text, cause) in [
        (CONFIG, "kin", "version = 1\ndeny = ['ls'", "config.toml:2: unclosed array"),
        (CONFIG, "kin", "version = 1\ndney = ['ls']", "config.toml:2: unknown field `dney`"),
        (CONFIG, "kin", "future = 1\nversion = 2", "config.toml:2: version 2 is not supported"),
        (CONFIG, "kin", "\nmode = 'fast'", "config.toml:2: unknown mode `fast`"),
        (
            PROJECT,
            "kin",
            "deny = [\n'Bash(ls']",
            ".classify.toml:2: the rule `Bash(ls` does not end",
        ),
        (
            PROJECT,
            "kin",
            "\n[[rules]]\ndecision = 'deny'",
            ".classify.toml:2: a rule needs exactly one",
        ),
        (
            "project/.claude/settings.json",
            "kin",
            "{\"permissions\":\n{\"deny\": 1}}",
            "settings.json:2: invalid type",
        ),
        (
            "home/.kisuke/permissions.json",
            "kisuke",
            "{\"deny\": [\n\"Bash()\"]}",
            "permissions.json:2: the rule",
        ),
        (
            "home/.fx/settings.json",
            "fx",
            "{\"permission\":\n\"never\"}",
            "settings.json:2: unknown decision",
        ),
        (
            "home/.kimi-code/config.toml",
            "kimi",
            "[[permission.rules]]\ndecision = 'no'",
            "config.toml:2: unknown variant",
        ),
        (
            "home/.claude/settings.json",
            "kin",
            "{\"deny\": [\n\"git push\"]}",
            "settings.json:2: `git push` is no rule",
        ),
        ("project/.classify.toml/x", "kin", "", "not a regular file"),
    ] {
        let world = World::new();
        world.write(file, text);
        world.fail(&format!("check --profile {profile} --mode full ls"), &[], cause);
    }
    World::new().fail("check --config missing.toml ls", &[], "missing.toml: no such file");
}

#[test]
fn files_saved_on_windows_load() {
    let world = World::new();
    world.write(CONFIG, "\u{feff}version = 1\r\ndeny = ['ls', 'git\u{a0}log']\r\n");
    world.write(
        "home/.claude/settings.json",
        "\u{feff}{\"permissions\":\r\n{\"deny\": [\"Bash(wc)\"]}}\r\n",
    );
    world.expect("--profile kin", "deny ls \n deny wc \n deny git log \n allow pwd");
}
