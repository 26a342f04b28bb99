//! The `classify` command. It lives in the library so that the Python wheel can ship it too; it is
//! no part of the library's API.

use std::ffi::OsString;

use clap::{Parser, Subcommand};

/// The exit status for a usage or configuration error.
const FAILURE: u8 = 2;

/// Decides whether a shell command is safe to run, without running it.
#[derive(Parser)]
#[command(name = "classify", version)]
struct Arguments {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {}

/// Runs the command line, the program's name first, and returns the exit status.
pub fn run(arguments: Vec<OsString>) -> u8 {
    match Arguments::try_parse_from(arguments) {
        Ok(arguments) => match arguments.action {},
        Err(error) => {
            let _ = error.print();
            if error.use_stderr() { FAILURE } else { 0 }
        }
    }
}
