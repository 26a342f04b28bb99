//! The `classify` command.

use std::process::ExitCode;

fn main() -> ExitCode {
    ExitCode::from(shell_classify::cli::run(std::env::args_os().collect()))
}
