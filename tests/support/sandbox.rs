//! Runs programs under bubblewrap: no network, a read-only system, and one throwaway directory.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

/// Where the throwaway directory appears inside the sandbox.
pub const ROOT: &str = "/sandbox";

/// A command that runs `program` in the sandbox, with `directory` writable at [`ROOT`].
pub fn command(directory: &Path, program: &str) -> Command {
    let mut command = bubblewrap(directory);
    command.arg(program);
    command
}

/// The sandbox of [`command`], open to further options and still without its program.
pub fn bubblewrap(directory: &Path) -> Command {
    let mut command = Command::new("bwrap");
    command.args(["--unshare-all", "--die-with-parent", "--new-session", "--clearenv"]);
    for system in ["/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc/alternatives"] {
        command.args(["--ro-bind-try", system, system]);
    }
    command.args(["--dev", "/dev", "--proc", "/proc", "--tmpfs", "/tmp"]);
    command.arg("--bind").arg(directory).args([ROOT, "--chdir", ROOT]);
    command.args(["--setenv", "PATH", "/usr/bin:/bin", "--setenv", "LC_ALL", "C.UTF-8"]);
    command.stdin(Stdio::null());
    command
}

/// Whether the sandbox works and has these programs. If not, says that `test` was skipped.
pub fn available(test: &str, programs: &[&str]) -> bool {
    let directory = tempfile::tempdir().unwrap();
    let mut probe = command(directory.path(), "sh");
    probe.args(["-c", r#"for program; do command -v "$program" || exit; done"#, "sh"]);
    let works = probe.args(programs).output().is_ok_and(|output| output.status.success());
    if !works {
        skip(test, &format!("it needs bubblewrap and {}", programs.join(", ")));
    }
    works
}

/// Reports a skipped test, or fails it where `CLASSIFY_REQUIRE_SANDBOX` is set.
pub fn skip(test: &str, reason: &str) {
    assert!(std::env::var_os("CLASSIFY_REQUIRE_SANDBOX").is_none(), "{test} cannot run: {reason}");
    // The test harness would hide `eprintln!`.
    let _ = writeln!(std::io::stderr(), "SKIPPED {test}: {reason}");
}
