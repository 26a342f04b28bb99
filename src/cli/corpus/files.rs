//! Finds files and opens them, whatever they are compressed with.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};

use flate2::read::MultiGzDecoder;
use indicatif::ProgressBar;
use walkdir::WalkDir;

use super::Format;
use crate::visible;

pub(super) type Stream = Box<dyn Read + Send>;

/// Directories that hold no corpus. Claude Code keeps commands' output in `tool-results`.
const PASSED_OVER: [&str; 3] = [".git", "node_modules", "tool-results"];

pub(super) struct Source {
    pub path: PathBuf,
    /// It was met in a directory, so it may well hold something else than commands.
    pub incidental: bool,
    /// Unknown for a pipe.
    pub size: Option<u64>,
}

/// The files that `paths` stand for, those of a directory in the order of their names.
pub(super) fn list(paths: &[PathBuf]) -> io::Result<Vec<Source>> {
    let mut sources = Vec::new();
    for path in paths {
        let named = |size| Source { path: path.clone(), incidental: false, size };
        if path == Path::new("-") {
            sources.push(named(None));
            continue;
        }
        let metadata = path.metadata().map_err(|error| with_path(path, &error))?;
        if !metadata.is_dir() {
            sources.push(named(metadata.is_file().then_some(metadata.len())));
            continue;
        }
        let before = sources.len();
        let entries = WalkDir::new(path).min_depth(1).sort_by_file_name().into_iter();
        for entry in
            entries.filter_entry(|entry| PASSED_OVER.iter().all(|name| entry.file_name() != *name))
        {
            let entry = entry
                .map_err(|error| io::Error::other(visible(&error.to_string()).into_owned()))?;
            if let Some(file) = entry.path().metadata().ok().filter(std::fs::Metadata::is_file) {
                sources.push(Source {
                    path: entry.into_path(),
                    incidental: true,
                    size: Some(file.len()),
                });
            }
        }
        if sources.len() == before {
            return Err(with_path(path, &io::Error::other("the directory has no files")));
        }
    }
    Ok(sources)
}

pub(crate) fn with_path(path: &Path, error: &io::Error) -> io::Error {
    io::Error::other(format!("{}: {error}", visible(&path.to_string_lossy())))
}

impl Source {
    fn is_standard_input(&self) -> bool {
        self.path == Path::new("-")
    }

    pub fn name(&self) -> String {
        if self.is_standard_input() { "<stdin>".into() } else { self.path.display().to_string() }
    }

    /// The file's name in lower case, without the ending that compression adds.
    pub fn plain_name(&self) -> String {
        let name = self.path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let plain = [".gz", ".zst", ".zstd"].iter().find_map(|ending| name.strip_suffix(ending));
        plain.unwrap_or(&name).into()
    }

    /// The format that the file's name promises.
    pub fn named_format(&self) -> Option<Format> {
        let name = self.plain_name();
        let within = |directory: &str| self.path.iter().any(|part| part == directory);
        Some(match name.rsplit('.').next()? {
            "json" | "jsonl" | "ndjson" | "traj" => Format::Json,
            "csv" | "tsv" | "tab" => Format::Csv,
            "parquet" => Format::Parquet,
            "nul" => Format::Nul,
            "md" if within(".specstory") => Format::Specstory,
            _ if name.contains("fish_history") => Format::Fish,
            "zhistory" | "histfile" => Format::Zsh,
            _ if name.contains("zsh_history") => Format::Zsh,
            "history" | "sh_history" if within(".zsh_sessions") => Format::Zsh,
            "history" | "sh_history" | "ash_history" => Format::Bash,
            _ if name.contains("bash_history") => Format::Bash,
            "txt" => Format::Text,
            _ => return None,
        })
    }

    /// The file's content, decompressed, and the first bytes of that.
    pub fn open(&self, progress: &ProgressBar) -> io::Result<(Vec<u8>, Stream)> {
        let raw: Stream = if self.is_standard_input() {
            Box::new(io::stdin())
        } else {
            Box::new(File::open(&self.path)?)
        };
        let (magic, stream) = with_magic(Box::new(progress.wrap_read(raw)))?;
        match magic[..] {
            [0x1f, 0x8b, ..] => with_magic(Box::new(MultiGzDecoder::new(stream))),
            [0x28, 0xb5, 0x2f, 0xfd] | [0x50..=0x5f, 0x2a, 0x4d, 0x18] => {
                with_magic(Box::new(zstd::Decoder::new(stream)?))
            }
            _ => Ok((magic, stream)),
        }
    }
}

/// A stream's first four bytes, and the whole stream.
fn with_magic(mut stream: Stream) -> io::Result<(Vec<u8>, Stream)> {
    let mut magic = Vec::new();
    (&mut stream).take(4).read_to_end(&mut magic)?;
    Ok((magic.clone(), Box::new(Cursor::new(magic).chain(stream))))
}
