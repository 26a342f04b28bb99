//! Files that decide what runs later, and those that hold the policy itself.

use std::iter::successors;

use super::sieve::Sieve;
use super::{is_secret_path, with_lowercase};
use crate::scan;

/// The name of a project's configuration file.
pub const PROJECT_FILE: &str = ".classify.toml";

/// What a shell or a login runs from the home directory.
pub(super) const START_UP_FILES: &[&str] = &[
    ".bash_aliases",
    ".bash_login",
    ".bash_logout",
    ".bash_profile",
    ".bashrc",
    ".cshrc",
    ".kshrc",
    ".login",
    ".pam_environment",
    ".profile",
    ".tcshrc",
    ".xinitrc",
    ".xprofile",
    ".zlogin",
    ".zlogout",
    ".zprofile",
    ".zshenv",
    ".zshrc",
];

/// Files and directories whose contents a tool obeys without being asked to, by family.
#[rustfmt::skip]
const STEERING_NAMES: &[&str] = &[
    // Harnesses.
    PROJECT_FILE, ".aider.conf.yml", ".amazonq", ".amp", ".augment", ".claude", ".claude.json",
    ".cline", ".codex", ".continue", ".copilot", ".crush", ".crush.json", ".cursor", ".devin",
    ".factory", ".fx", ".fx.json", ".gemini", ".goose", ".junie", ".kilocode", ".kimi",
    ".kimi-code", ".kiro", ".kisuke", ".mcp.json", ".opencode", ".openhands", ".pi", ".qwen", ".roo",
    ".roomodes", ".trae", ".windsurf", "crush.json", "opencode.json", "opencode.jsonc",
    // Editors and development containers.
    ".devcontainer", ".devcontainer.json", ".dir-locals.el", ".exrc", ".fleet", ".gitpod.yml",
    ".helix", ".idea", ".nvim.lua", ".nvimrc", ".vimrc", ".vscode", ".zed",
    // Version control, and managers of git's hooks.
    ".bzr", ".git", ".gitconfig", ".githooks", ".gitmodules", ".hg", ".hgrc", ".husky", ".huskyrc",
    ".jj", ".lefthook", ".overcommit.yml", ".pijul", ".pre-commit-config.yaml",
    ".pre-commit-config.yml", ".simple-git-hooks.json", ".sl", ".svn", "prek.toml",
    // Package managers and build launchers.
    ".bazeliskrc", ".bazelrc", ".bunfig.toml", ".condarc", ".gemrc", ".mvn", ".npmrc", ".pnp.cjs",
    ".pnp.loader.mjs", ".pnpmfile.cjs", ".pnpmfile.mjs", ".pypirc", ".yarnrc", ".yarnrc.yml",
    "bunfig.toml", "gradle-wrapper.jar", "gradle-wrapper.properties", "nuget.config", "pip.conf",
    "uv.toml",
    // Environments and accounts.
    ".aws", ".direnv", ".env", ".envrc", ".gnupg", ".ripgreprc", ".ssh", "config.fish",
];

static STEERING_SIEVE: Sieve = Sieve::new(STEERING_NAMES);
static START_UP_SIEVE: Sieve = Sieve::new(START_UP_FILES);

/// Directories of which only these entries steer.
const STEERING_PAIRS: &[(&str, &[&str])] = &[
    (".bundle", &["config"]),
    (".cargo", &["config", "config.toml"]),
    (".config", &["git", "lefthook.yml"]),
    (".github", &["hooks", ""]),
    (".venv", &["bin", "scripts", "pyvenv.cfg"]),
    (".yarn", &["plugins", "releases"]),
    ("node_modules", &[".bin"]),
    ("venv", &["bin", "scripts", "pyvenv.cfg"]),
];

/// Crush's settings in a project: the one policy file whose path starts with no dot.
const CRUSH_FILE: &str = "crush.json";

/// Where rules and grants are kept, and where the hook is registered or trusted, below the home
/// directory or a project.
pub const POLICY_FILES: &[&str] = &[
    PROJECT_FILE,
    CRUSH_FILE,
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".codex/config.toml",
    ".codex/hooks.json",
    ".config/classify",
    ".config/crush/crush.json",
    ".config/opencode/plugins/classify.js",
    ".copilot/hooks/classify-vscode.json",
    ".copilot/hooks/classify.json",
    ".crush.json",
    ".cursor/hooks.json",
    ".factory/hooks.json",
    ".fx/settings.json",
    ".gemini/settings.json",
    ".github/hooks/classify-vscode.json",
    ".github/hooks/classify.json",
    ".kimi-code/config.toml",
    ".kisuke/permissions.json",
    ".kisuke/permissions.local.json",
    ".local/state/classify",
    ".opencode/plugins/classify.js",
    ".qwen/settings.json",
];

const SHORTEST_HIDDEN_FILE: usize = ".crush.json".len();

/// A bit for the two letters after each file's dot.
const POLICY_STARTS: u128 = {
    let (mut bits, mut files) = (0, POLICY_FILES);
    while let [file, rest @ ..] = files {
        (bits, files) = (bits | start_bit(file.as_bytes()[1], file.as_bytes()[2]), rest);
    }
    bits
};

const fn start_bit(first: u8, second: u8) -> u128 {
    1 << (((first | 0x20) as usize * 29 + (second | 0x20) as usize) % 128)
}

/// The same files, below a directory that is not known.
const POLICY_TAILS: &[&str] = &["classify/config.toml", "classify/grants", "classify/trusted"];

/// Whether a path, relative to the workspace, is or may be one that steers. `covers` says whether a
/// name in it, taken for a glob, matches a known name.
pub fn is_steering(path: &str, covers: impl Fn(&str, &str) -> bool) -> bool {
    with_lowercase(path.trim_end_matches('/'), |path| {
        let names = path.split('/').filter(|name| !matches!(*name, "" | "."));
        let following = names.clone().skip(1).chain([""]);
        names.zip(following).any(|(name, next)| {
            let is_glob = name.starts_with('.') && name.contains(['*', '?', '[']);
            let is = |known: &&str| name == *known || (is_glob && covers(name, known));
            let holds = |(parent, entries): &(_, &[_])| name == *parent && entries.contains(&next);
            let is_in = |names: &[_], sieve: &Sieve| {
                (is_glob || sieve.may_hold(name)) && names.iter().any(is)
            };
            is_in(STEERING_NAMES, &STEERING_SIEVE)
                || is_in(START_UP_FILES, &START_UP_SIEVE)
                || STEERING_PAIRS.iter().any(holds)
                || (name.starts_with(".env.") && is_secret_path(name, false))
                || is_lefthook(name)
        })
    })
}

/// `lefthook.yml`, `.lefthook-local.toml` and the like.
fn is_lefthook(name: &str) -> bool {
    let rest = name.trim_start_matches('.').strip_prefix("lefthook");
    let extension = rest.map(|rest| rest.trim_start_matches("-local"));
    matches!(extension, Some(".yml" | ".yaml" | ".toml" | ".json" | ".jsonc"))
}

pub fn mentions_policy(text: &str) -> bool {
    let text = text.as_bytes();
    let is_at = |at: usize, file: &str| {
        text.get(at..at + file.len()).is_some_and(|it| {
            it[1] | 0x20 == file.as_bytes()[1] && it.eq_ignore_ascii_case(file.as_bytes())
        })
    };
    // A file starts at a dot, and a tail has its slash after `classify`.
    let next = |from| scan::position(text, from, |block| block.is_any(b"./"));
    let marks = successors(Some(next(0)), |at| Some(next(at + 1)));
    marks.take_while(|&at| at < text.len()).any(|at| match text[at] {
        b'.' => {
            // Most dots start an extension, with which no file starts.
            text.len() - at >= SHORTEST_HIDDEN_FILE
                && POLICY_STARTS & start_bit(text[at + 1], text[at + 2]) != 0
                && POLICY_FILES.iter().any(|file| is_at(at, file))
                || at.checked_sub("crush".len()).is_some_and(|at| is_at(at, CRUSH_FILE))
        }
        _ => at.checked_sub("classify".len()).is_some_and(|at| {
            text[at] | 0x20 == b'c' && POLICY_TAILS.iter().any(|tail| is_at(at, tail))
        }),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sensitive::check;

    #[test]
    fn steering_paths() {
        check(
            |path| is_steering(path, |_, _| false),
            ".kshrc a/.git/config .windsurf/hooks.json .roo/mcp.json .devcontainer.json .hg/hgrc
             lefthook.yml .lefthook-local.toml .env.local .yarnrc.yml .venv/bin/ls ./.github/
             .github/hooks/a.json .cargo/config.toml node_modules/.bin/tsc .IDEA/workspace.xml",
            ".editorconfig .env.example .gitignore .github/workflows/ci.yml .venv .venv/lib/x.py
             .cargo/audit.toml docs/lefthook.md node_modules bin/tool src/.config/a.json",
        );
    }

    #[test]
    fn every_policy_file_is_noticed() {
        for file in POLICY_FILES.iter().chain(POLICY_TAILS) {
            assert!(mentions_policy(&format!("x/{}", file.to_uppercase())), "{file}");
            assert!(mentions_policy(file), "{file}");
        }
        assert!(!mentions_policy("src/classify.rs"));
    }
}
