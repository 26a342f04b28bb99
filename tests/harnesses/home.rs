//! A throwaway home with a project in it, and events as each harness sends them.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

use serde_json::{Value, json};

pub const HARNESSES: [&str; 7] =
    ["claude-code", "codex", "gemini", "kimi", "cursor", "copilot", "opencode"];
pub const PROGRAM: &str = env!("CARGO_BIN_EXE_classify");

pub struct Home {
    _directory: tempfile::TempDir,
    root: PathBuf,
    pub variables: Vec<(&'static str, PathBuf)>,
}

impl Home {
    pub fn new() -> Self {
        let directory = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let root = directory.path().canonicalize().unwrap();
        let home = Self { _directory: directory, root, variables: Vec::new() };
        home.write("project/.git/HEAD", "ref: refs/heads/main\n");
        home.write("project/src/main.rs", "");
        home
    }

    /// With this in the user's configuration.
    pub fn configured(text: &str) -> Self {
        let home = Self::new();
        home.write(".config/classify/config.toml", &format!("version = 1\n{text}\n"));
        home
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.root.join(path)
    }

    pub fn write(&self, path: &str, text: &str) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), text).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    pub fn json(&self, path: &str) -> Value {
        serde_json::from_str(&self.read(path)).unwrap()
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(PROGRAM);
        command.args(arguments).current_dir(self.path("project"));
        command.env_clear().env("HOME", &self.root).envs(self.variables.iter().cloned());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, arguments: &[&str], input: &[u8]) -> Output {
        let mut child = self.command(arguments).spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        std::thread::scope(|scope| {
            // It may rightly stop reading.
            scope.spawn(move || _ = stdin.write_all(input));
            child.wait_with_output().unwrap()
        })
    }

    /// Standard output and error of a call that must end with `status`.
    pub fn expect(&self, status: i32, arguments: &[&str]) -> String {
        let output = self.run(arguments, b"");
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(output.status.code(), Some(status), "{arguments:?}: {text}");
        text
    }

    /// The hook's answer, which must be one object with exit status 0. `call` is the harness and
    /// any options.
    pub fn answer(&self, call: &str, input: impl AsRef<[u8]>) -> Value {
        let arguments: Vec<_> = ["hook"].into_iter().chain(call.split_whitespace()).collect();
        let output = self.run(&arguments, input.as_ref());
        assert_eq!(output.status.code(), Some(0), "{call}");
        let answer: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert!(answer.is_object(), "{answer}");
        answer
    }

    /// The answer to an ordinary event.
    pub fn ask(&self, call: &str, command: &str) -> Value {
        self.answer(call, self.event(call.split(' ').next().unwrap(), command).to_string())
    }

    pub fn event(&self, harness: &str, command: &str) -> Value {
        let (cwd, arguments) = (self.path("project"), json!({"command": command}));
        let usual = |name, tool| {
            json!({"hook_event_name": name, "session_id": "s1", "cwd": cwd,
                   "tool_name": tool, "tool_input": arguments})
        };
        match harness {
            "claude-code" | "codex" | "kimi" => usual("PreToolUse", "Bash"),
            "gemini" => usual("BeforeTool", "run_shell_command"),
            "cursor" => json!({"hook_event_name": "beforeShellExecution", "conversation_id": "s1",
                               "cwd": "", "workspace_roots": [cwd], "command": command}),
            "copilot" => json!({"sessionId": "s1", "cwd": cwd, "timestamp": 1,
                                "toolName": "bash", "toolArgs": arguments.to_string()}),
            _ => json!({"sessionID": "s1", "directory": cwd, "tool": "bash", "args": arguments}),
        }
    }
}

/// The decision in any wire format, or `-` for no opinion.
pub fn decision(answer: &Value) -> &str {
    let fields = answer.get("hookSpecificOutput").unwrap_or(answer);
    let places = ["/permissionDecision", "/permission", "/decision/behavior", "/decision"];
    places.iter().find_map(|place| fields.pointer(place)?.as_str()).unwrap_or("-")
}

/// A rule for the user's configuration.
pub fn rule(decision: &str, pattern: &str) -> String {
    format!("[[rules]]\ndecision = '{decision}'\ncommand = '{pattern}'\nreason = 'house rule'\n")
}
