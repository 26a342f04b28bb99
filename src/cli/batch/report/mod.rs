//! The HTML report: one file, with its data, style and script in it.

mod sample;

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::json_rows::write_json_line;
use super::tally::Totals;
use crate::cli::corpus::with_path;
pub(super) use sample::Sample;

pub(super) struct Report {
    path: PathBuf,
    file: File,
}

#[derive(Serialize)]
struct Data<'a> {
    version: &'static str,
    totals: &'a Totals,
    rows: Vec<&'a sample::Entry>,
}

impl Report {
    /// Creates the file at once, so that a long run does not end in failing to.
    pub fn create(path: &Path) -> io::Result<Self> {
        // In `--html *.jsonl`, the first file is a corpus.
        let is_page = path
            .extension()
            .is_some_and(|ending| ending.to_ascii_lowercase().to_string_lossy().starts_with("htm"));
        let created =
            if !is_page && path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0) {
                Err(io::Error::other(
                    "--html will not overwrite a file whose name does not end in .html",
                ))
            } else {
                File::create(path)
            };
        Ok(Self { path: path.into(), file: created.map_err(|error| with_path(path, &error))? })
    }

    pub fn write(mut self, totals: &Totals, sample: &Sample) -> io::Result<()> {
        let mut data = Vec::new();
        write_json_line(
            &Data { version: env!("CARGO_PKG_VERSION"), totals, rows: sample.entries() },
            &mut data,
        );
        // Without `<`, no text can end the element that holds it.
        let data = String::from_utf8_lossy(&data).replace('<', "\\u003c").replace('>', "\\u003e");
        let page = include_str!("page.html")
            .replacen("/* style */", include_str!("style.css"), 1)
            .replacen("/* script */", include_str!("script.js"), 1)
            .replacen("\"data goes here\"", &data, 1);
        self.file.write_all(page.as_bytes()).map_err(|error| with_path(&self.path, &error))
    }
}
