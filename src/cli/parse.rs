//! `classify parse`: shows how a command is read.

use std::ffi::OsString;
use std::io::Write;

use clap::Args;

use super::Outcome;
use super::check::command_text;
use crate::syntax::outline::Outline;

#[derive(Args)]
pub(super) struct Parse {
    /// The command, as one argument [default: standard input]
    command: Option<OsString>,
}

impl Parse {
    pub(super) fn run(self) -> Outcome {
        let text = String::from_utf8(command_text(self.command)?)
            .map_err(|error| format!("the command is not UTF-8: {error}"))?;
        anstream::stdout().write_all(Outline::of(&text).to_string().as_bytes())?;
        Ok(0)
    }
}
