//! Each format of task file.

use serde_json::json;

use crate::world::World;

const AUTO: &str = "--mode auto";

fn with(file: &str, text: &str) -> World {
    let world = World::new();
    world.write(&format!("project/{file}"), text);
    world
}

const PACKAGE: &str = r#"{
  "name": "top", "workspaces": ["packages/*"],
  "scripts": {
    "test": "some-runner --all",
    "test:prod": "terraform destroy -auto-approve",
    "prelint": "git push",
    "lint": "eslint .",
    "build": "npm run wipe && tsc",
    "wipe": "rm -rf ~/Documents",
    "release:check": "tsc --noEmit && eslint .",
    "release:other": "some-tool",
    "check": "npm run release:other",
    "deploy": "tsc",
    "all": "run-s 'test:*'",
    "each": "turbo run sync",
    "remove": "rm",
    "loop:deploy": "npm run loop:deploy",
    "show": "cat .env",
    "jest": "git push"
  }
}"#;

#[test]
fn package_scripts_count_as_if_typed() {
    let world = with("package.json", PACKAGE);
    world.write(
        "project/packages/a/package.json",
        r#"{"name": "@x/a", "scripts": {"test": "git push", "sync": "git push"}}"#,
    );
    world.write(
        "project/packages/b/package.json",
        r#"{"name": "@x/b", "scripts": {"test": "jest", "ship": "tsc"}}"#,
    );
    world.expect(
        AUTO,
        r#"allow npm test
        allow npm run check
        allow npm run missing
        ask   npm run test:prod
        ask   cd src && yarn test:prod
        ask   pnpm lint
        ask   bun run build
        ask   npm run all
        ask   npm run each
        ask   npm run show
        ask   yarn jest
        ask   npm run remove -- -rf ~
        allow npm run release:check
        allow yarn release:check
        ask   npm run release:check --script-shell ./x
        ask   npm run release:check -- --output-file /etc/x
        ask   npm run release:other
        ask   npm run loop:deploy
        allow npm run deploy
        ask   npm pkg set scripts.deploy=x && npm run deploy
        ask   pnpm deploy
        ask   npm test -w packages/a
        ask   npm test --workspaces
        ask   pnpm -F a test
        ask   pnpm -r test
        ask   yarn workspace @x/a test
        ask   npm --prefix packages/a test
        allow npm test -w @x/b
        allow npm run ship -w @x/b
        ask   cd packages/b && pnpm -w test:prod"#,
    );
    for mode in ["--mode strict", "--mode reads"] {
        world.expect(mode, "ask npm run release:check");
    }
    world.expect("--mode guarded", "ask npm run test:prod\nallow npm run lint");
}

#[test]
fn a_verdict_names_the_file_and_line() {
    let saved = format!("\u{feff}{}", PACKAGE.replace('\n', "\r\n"));
    for text in [PACKAGE, &saved] {
        let verdict = with("package.json", text).verdict(AUTO, "npm run build");
        let reason = verdict["reason"].as_str().unwrap();
        assert!(reason.starts_with("package.json:9 (`wipe`): "), "{reason}");
        assert_eq!(verdict["class"], "change");
        let inside = verdict["inside"].as_array().unwrap();
        let read: Vec<_> = inside.iter().map(|it| json!([it["file"], it["name"]])).collect();
        assert_eq!(json!(read), json!([["package.json", "build"], ["package.json", "wipe"]]));
        let mut findings = inside[1]["findings"].as_array().unwrap().iter();
        assert!(findings.any(|it| it["kind"] == "dangerous" && it["line"] == 9));
    }
}

#[test]
fn makefiles_are_followed_through_prerequisites_and_variables() {
    let text = "\
GIT := git
OUT = docs
.PHONY: all sync
all: sync # the default
\tcc a.c
sync:
\t@$(GIT) \\
\t  push
test:
\t$(CC) a.c
\tsome-tool
clean: ; rm -rf $(HOME)/Documents
tidy:
\trm -f $(OUT)/x
nested:
\t$(MAKE) sync
release: lint
\tcargo build --release
lint:
\t-cargo clippy
";
    let world = with("Makefile", text);
    world.write(
        "project/src/Makefile",
        "include ../more.mk\nifeq (a,b)\nlint:\n\tgit push\nendif\n",
    );
    world.write("project/more.mk", "test:\n\tgit push\nrun-%:\n\tgit $*\n");
    world.write("project/lib/Makefile", "X := $(shell git push)\nall:\n\tcc a.c\n");
    world.expect(
        AUTO,
        "ask   make
        ask   make -j 8
        allow make test
        ask   make test clean
        allow make -n clean
        ask   make nested
        allow make release
        ask   make release SHELL=./x
        ask   make release -f other.mk
        ask   make -C src test
        allow make -C src lint
        ask   make -C lib",
    );
    world.expect("--mode guarded", "allow make tidy\nask make tidy OUT='-r ~ x'");
    assert!(world.reason(AUTO, "make").starts_with("Makefile:7 (`sync`): "));
    with("Makefile", "D = a # b\nship:\n\ttouch $(D)/etc/x\n").expect(AUTO, "ask make ship");
    for doubt in ["SHELL = ./x", "export A = b", "PATH = .", "-include x.mk", "%: ; x", "$(eval x)"]
    {
        with("Makefile", &format!("{text}{doubt}\n")).expect(AUTO, "ask make release");
    }
}

#[test]
fn justfiles_are_followed_with_their_arguments() {
    let text = "\
tool := 'cargo'
alias t := test

# Runs everything.
default: test && (git 'push')
test *flags:
    @{{tool}} test {{ flags }}
git verb='status':
    git {{verb}}
release: test
    cargo build
clean:
    #!/usr/bin/env bash
    cd ~

    rm -rf Documents
";
    let world = with("justfile", text);
    world.expect(
        AUTO,
        "ask   just
        allow just t --lib
        allow just git
        ask   just git push
        ask   just git status clean
        allow just release
        allow just --list
        ask   cd src && just clean",
    );
    assert!(world.reason(AUTO, "just clean").starts_with("justfile:16 (`clean`): "));
    with("justfile", &format!("set shell := ['./x']\n{text}")).expect(AUTO, "ask just release");
}

#[test]
fn taskfiles_and_mise_are_followed() {
    let taskfile = "\
version: '3'
vars: {TOOL: git}
tasks:
  default: {deps: [sync]}
  sync:
    cmds:
      - echo start
      - '{{.TOOL}} push'
  build:
    cmds: [{task: sync}]
  release: [cargo build]
  deploy: {cmds: [cargo build], env: {PATH: .}}
  test: some-tool
";
    let world = with("Taskfile.yml", taskfile);
    world.expect(
        AUTO,
        "ask task\nask task build\nallow task release\nask task deploy\nallow task test",
    );
    assert!(world.reason(AUTO, "task sync").starts_with("Taskfile.yml:8 "));

    let mise = "\
[tasks]
sync = 'git push'
release = 'cargo build'
implode = 'cargo build'
test = 'some-tool'
[tasks.build]
depends = ['sync']
run = ['cargo build']
";
    let world = with("mise.toml", mise);
    world.write("project/mise-tasks/lint", "#!/bin/sh\ngit push\n");
    world.expect(
        AUTO,
        "ask mise run build\nask mise lint\nallow mise run release\nask mise implode\nallow mise test",
    );
}

#[test]
fn a_task_file_is_found_below_a_directory_that_is_a_link_or_is_yet_to_be_made() {
    let world = World::new();
    world.write("project/.config/mise/tasks/build", "#!/bin/sh\ngit push\n");
    world.write("project/kept/tasks/lint", "#!/bin/sh\ngit push\n");
    std::os::unix::fs::symlink("kept", world.path("project/.mise")).unwrap();
    assert!(world.reason(AUTO, "mise build").starts_with(".config/mise/tasks/build:2 "));
    assert!(world.reason(AUTO, "mise lint").starts_with("kept/tasks/lint:2 "));
    let made = "mkdir mise-tasks && echo 'git push' > mise-tasks/test && mise test";
    world.expect(AUTO, &format!("allow mise test\nask {made}"));
}

#[test]
fn what_cannot_be_read_earns_nothing_and_sets_off_nothing() {
    let padded =
        format!(r#"{{"scripts": {{"test": "git push", "ship": "tsc"}}}}{}"#, " ".repeat(300_000));
    for text in ["{", "[]", r#"{"scripts": {"test": 1}}"#, &padded] {
        with("package.json", text).expect(AUTO, "allow npm test\nask npm run ship");
    }
    let world = World::new();
    let made = std::process::Command::new("mkfifo").arg(world.path("project/Makefile")).status();
    assert!(made.unwrap().success());
    world.expect(AUTO, "allow make\nask make deploy");

    let doubling: String = (0..60).map(|n| format!("V{n} = $(V{0})$(V{0})\n", n + 1)).collect();
    with("Makefile", &format!("{doubling}ship:\n\techo $(V0)\n")).expect(AUTO, "ask make ship");
    let names: String = (0..15_000).map(|n| format!("t{n} ")).collect();
    with("Makefile", &format!("ship {names}: {names}\n\tls\n")).expect(AUTO, "ask make ship");
    let aliases: String = (0..40).map(|n| format!("a{}: &a{0} [*a{n}, *a{n}]\n", n + 1)).collect();
    with("Taskfile.yml", &format!("a0: &a0 x\n{aliases}")).expect(AUTO, "ask task ship");
}

#[test]
fn an_installation_runs_the_projects_own_scripts() {
    let installs = ["npm ci", "npm install", "pnpm i", "yarn", "yarn install", "bun install"];
    let expect = |world: &World, decision: &str| {
        installs.iter().for_each(|install| world.expect(AUTO, &format!("{decision} {install}")));
    };
    let world = with("package.json", r#"{"scripts": {"prepare": "some-tool", "x": "git push"}}"#);
    expect(&world, "allow");
    world.expect(
        AUTO,
        r#"allow echo '{"name": "a"}' > package.json && npm install
           ask echo '{"scripts": {"postinstall": "git push"}}' > package.json && npm install
           ask cp other.json package.json && npm install"#,
    );
    for script in ["preinstall", "postinstall", "prepare"] {
        let manifest = json!({"scripts": {script: "terraform destroy -auto-approve"}}).to_string();
        let world = with("package.json", &manifest);
        expect(&world, "ask");
        world.write("project/package.json", r#"{"workspaces": ["packages/*"]}"#);
        world.write("project/packages/a/package.json", &manifest);
        expect(&world, "ask");
    }
}
