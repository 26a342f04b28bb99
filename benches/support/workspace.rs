//! A real project on the disk, and the corpora as if they had run in it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use serde_json::Value;
use shell_classify::Context;

const FILES: &[&str] = &[
    "README.md",
    "Makefile",
    "go.mod",
    "docs/index.md",
    "src/main.rs",
    "src/lib.rs",
    "tests/cases.rs",
];
const PACKAGE: &str = r#"{"scripts": {"build": "tsc", "test": "vitest run", "lint": "eslint ."}}"#;

static PROJECT: LazyLock<PathBuf> = LazyLock::new(|| {
    let project = Path::new(env!("CARGO_TARGET_TMPDIR")).join("home/project");
    let _ = fs::remove_dir_all(&project);
    for file in FILES.iter().map(|file| project.join(file)) {
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, "# text\n").unwrap();
    }
    fs::write(project.join("package.json"), PACKAGE).unwrap();
    for words in
        ["init -qb main", "add .", "-c user.name=a -c user.email=a@localhost commit -qm first"]
    {
        let mut git = Command::new("git");
        git.args(words.split(' ')).current_dir(&project).env("HOME", project.parent().unwrap());
        assert!(git.status().unwrap().success());
    }
    project
});

pub fn context() -> Context {
    Context::new().with_cwd(&*PROJECT).with_home(PROJECT.parent().unwrap())
}

/// In Git Bash, `D:\a` is also `D:/a` and `/d/a`.
fn spellings(workspace: &str) -> impl Iterator<Item = String> {
    let on_drive = workspace.split_once(":\\").map(|(drive, rest)| {
        let rest = rest.replace('\\', "/");
        [format!("{drive}:/{rest}"), format!("/{}/{rest}", drive.to_lowercase())]
    });
    on_drive.into_iter().flatten().chain([workspace.to_owned()])
}

/// The bash commands of a `.txt` or `.jsonl` file, each with its row's workspace replaced by ours.
pub fn commands(path: &Path) -> Vec<String> {
    let text = fs::read_to_string(path).unwrap_or_else(|error| panic!("{path:?}: {error}"));
    let command = |line: &str| {
        if path.extension().is_none_or(|extension| extension != "jsonl") {
            return Some(line.to_owned());
        }
        let row: Value = serde_json::from_str(line).unwrap();
        let command = row["command"].as_str().expect("a row with a command");
        let ours = PROJECT.to_str().unwrap();
        let theirs = row["workspace"].as_str().filter(|it| it.len() > 1).unwrap_or(ours);
        row["shell"]
            .as_str()
            .is_none_or(|shell| shell == "bash")
            .then(|| spellings(theirs).fold(command.to_owned(), |text, it| text.replace(&it, ours)))
    };
    text.lines().filter(|line| !line.is_empty()).filter_map(command).collect()
}
