//! `classify completions`, `classify man` and `classify schema`.

#[cfg(test)]
mod schema;

use std::io::{self, Write};
use std::path::PathBuf;

use clap::{Args, CommandFactory, ValueEnum};

use super::{Arguments, Outcome};

#[derive(Args)]
pub(super) struct Completions {
    /// The shell to complete in
    shell: clap_complete::Shell,
}

#[derive(Args)]
pub(super) struct Man {
    /// Write a page for each subcommand into this directory, such as ~/.local/share/man/man1
    directory: Option<PathBuf>,
}

#[derive(Args)]
pub(super) struct Schema {
    /// What the schema describes
    subject: Subject,
}

#[derive(Clone, Copy, ValueEnum)]
enum Subject {
    Verdict,
    Config,
}

fn print(text: &[u8]) -> Outcome {
    match io::stdout().write_all(text) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(0),
    }
}

impl Completions {
    pub(super) fn run(self) -> Outcome {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Arguments::command(), "classify", &mut script);
        print(&script)
    }
}

impl Man {
    pub(super) fn run(self) -> Outcome {
        let Some(directory) = self.directory else {
            let mut page = Vec::new();
            clap_mangen::Man::new(Arguments::command()).render(&mut page)?;
            return print(&page);
        };
        std::fs::create_dir_all(&directory)
            .and_then(|()| clap_mangen::generate_to(Arguments::command(), &directory))
            .map_err(|error| format!("{}: {error}", directory.display()))?;
        Ok(0)
    }
}

impl Schema {
    pub(super) fn run(self) -> Outcome {
        print(match self.subject {
            Subject::Verdict => include_bytes!("../../../schemas/verdict.schema.json"),
            Subject::Config => include_bytes!("../../../schemas/config.schema.json"),
        })
    }
}
