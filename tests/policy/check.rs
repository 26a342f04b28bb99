//! What `classify check` prints.

use std::fs::File;

use crate::world::World;

#[test]
fn the_exit_status_is_the_decision() {
    let world = World::with_config("deny = ['make']");
    let statuses =
        ["ls", "frob", "make", ""].map(|command| world.run("check --", &[command]).status);
    assert_eq!(statuses, [0, 1, 3, 1]);
    world.fail("check --mode fast ls", &[], "unknown mode `fast`");
    world.fail("", &["ls -l"], "classify check -- 'COMMAND'");
}

#[test]
fn the_command_may_come_on_standard_input() {
    let world = World::new();
    for (text, status) in [(&b"ls -l\n"[..], 0), (b"ls \xff", 1), (b"ls\0x", 1)] {
        std::fs::write(world.path("input"), text).unwrap();
        let input = File::open(world.path("input")).unwrap();
        assert_eq!(
            world.command("check", &[]).stdin(input).output().unwrap().status.code(),
            Some(status)
        );
    }
}

#[test]
fn findings_are_underlined_by_column() {
    let output = World::new().run("check", &["sort 日本\t-o out.txt"]).stdout;
    let lines: Vec<_> = output.lines().collect();
    assert_eq!(lines[1], r"  sort 日本\t-o out.txt");
    assert!(lines[2].starts_with("             ^^^^^^^^^^ write: "), "{output}");
}

#[test]
fn colour_is_for_terminals_that_want_it() {
    let mut world = World::new();
    let is_coloured = |world: &World| world.run("check frob", &[]).stdout.contains('\u{1b}');
    assert!(!is_coloured(&world));
    world.set("CLICOLOR_FORCE", "1");
    assert!(is_coloured(&world));
    world.set("NO_COLOR", "1");
    assert!(!is_coloured(&world));
}

#[test]
fn a_closed_pipe_ends_a_listing_quietly_and_keeps_a_verdicts_status() {
    let world = World::new();
    for (call, status) in [("rules", 0), ("grants list", 0), ("trust", 0), ("check make", 1)] {
        let (_, closed) = std::io::pipe().unwrap();
        let output = world.command(call, &[]).stdout(closed).output().unwrap();
        assert_eq!((output.status.code(), &*output.stderr), (Some(status), &[][..]), "{call}");
    }
}
