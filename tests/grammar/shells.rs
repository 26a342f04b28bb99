//! Asks real shells, in the sandbox, how they read commands.

use std::fs;

use tempfile::TempDir;

use crate::sandbox::{self, ROOT};

/// Whether the sandbox has a bash whose reading the parser follows to the letter.
pub fn available(test: &str) -> bool {
    if !sandbox::available(test, &["bash", "timeout"]) {
        return false;
    }
    let version =
        run_each(&[String::new()], "echo $((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1]))", &[]).1;
    let recent = version.trim().parse::<u32>().unwrap() >= 502;
    if !recent {
        sandbox::skip(test, "it needs bash 5.2 or later");
    }
    recent
}

/// Runs a bash snippet once for each command, with its text in `$text` and its index in `$index`.
/// Returns the sandbox's directory, which starts with `files`, and all that was printed.
fn run_each(commands: &[String], snippet: &str, files: &[(&str, &str)]) -> (TempDir, String) {
    let directory = tempfile::tempdir().unwrap();
    let list: String = commands.iter().flat_map(|command| [command.as_str(), "\0"]).collect();
    for (name, content) in files.iter().chain(&[("commands", list.as_str())]) {
        fs::write(directory.path().join(name), content).unwrap();
    }
    let script = format!(
        "index=0; while IFS= read -rd '' text; do {{ {snippet}; }} </dev/null; ((++index)); done <commands"
    );
    let output = sandbox::command(directory.path(), "bash").args(["-c", &script]).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    (directory, String::from_utf8(output.stdout).unwrap())
}

/// Whether `bash -n` takes each command. After an error in `[[` it stops reading and succeeds,
/// at times in silence, which shows when it also takes a stray parenthesis on a later line.
pub fn bash_accepts(commands: &[String]) -> Vec<bool> {
    let snippet = r#"bash -n -c -- "$text" 2>errors; status=$?; read -rd '' errors <errors
        [[ $status = 0 && $errors != *@(conditional|syntax error|expected)* ]] &&
        { [[ $text != *\[\[* || $text = *'<<'* ]] || ! bash -n -c -- "$text"$'\n\n)' 2>errors; }
        echo $?"#;
    let answers: Vec<_> =
        run_each(commands, snippet, &[]).1.lines().map(|line| line == "0").collect();
    assert_eq!(answers.len(), commands.len());
    answers
}

/// The builtins that are replaced by recording stubs, as all programs are.
pub const STUBBED: &str = "echo printf cd pwd test true false kill type which pushd popd print";

/// The argument vectors that the shell starts for each command, in no particular order.
pub fn record(shell: &str, commands: &[String]) -> Vec<Vec<Vec<String>>> {
    // Reading the output to its end waits for background jobs.
    let snippet = format!(
        r#"[[ -d work ]] || mkdir records work; output=$(cd work; BASH_ENV={ROOT}/.zshenv ZDOTDIR={ROOT} \
        RECORDS={ROOT}/records/$index STUBBED='{STUBBED}' timeout 20 {shell} -c -- "$text" 2>&1)"#
    );
    let (directory, _) = run_each(commands, &snippet, &[(".zshenv", include_str!("stubs.sh"))]);
    let mut started = vec![Vec::new(); commands.len()];
    for entry in fs::read_dir(directory.path().join("records")).unwrap() {
        let entry = entry.unwrap();
        let name = entry.file_name().into_string().unwrap();
        let index: usize = name.split('.').next().unwrap().parse().unwrap();
        let record = String::from_utf8_lossy(&fs::read(entry.path()).unwrap()).into_owned();
        started[index].push(record.split_terminator('\0').map(str::to_owned).collect());
    }
    started
}
