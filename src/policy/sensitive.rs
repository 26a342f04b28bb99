//! Files that decide what runs later, and those that hold the policy itself.

use std::path::{Path, PathBuf};

use super::Context;
use super::places::Places;
use crate::analysis::{CommandMarks, Usage};
use crate::resolve::name_pattern;
use crate::{Access, Analysis, Command, FindingKind, PathUse};

/// The name of a project's configuration file.
pub(crate) const PROJECT_FILE: &str = ".classify.toml";

/// Files and directories whose contents git, a shell, an editor or a harness obeys.
const SENSITIVE_NAMES: &[&str] = &[
    PROJECT_FILE,
    ".aws",
    ".bash_aliases",
    ".bash_login",
    ".bash_logout",
    ".bash_profile",
    ".bashrc",
    ".claude",
    ".claude.json",
    ".codex",
    ".copilot",
    ".cursor",
    ".devcontainer",
    ".env",
    ".envrc",
    ".fx",
    ".fx.json",
    ".gemini",
    ".git",
    ".gitconfig",
    ".githooks",
    ".gitmodules",
    ".gnupg",
    ".husky",
    ".kimi-code",
    ".kisuke",
    ".mcp.json",
    ".npmrc",
    ".opencode",
    ".profile",
    ".ripgreprc",
    ".ssh",
    ".vscode",
    ".zlogin",
    ".zlogout",
    ".zprofile",
    ".zshenv",
    ".zshrc",
    "config.fish",
    "opencode.json",
    "opencode.jsonc",
];

/// Where rules and grants are kept, below the home directory or a project.
const POLICY_FILES: &[&str] = &[
    PROJECT_FILE,
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".config/classify",
    ".fx/settings.json",
    ".kimi-code/config.toml",
    ".kisuke/permissions.json",
    ".kisuke/permissions.local.json",
    ".local/state/classify",
];

/// The same files, below a directory that is not known.
const POLICY_TAILS: &[&str] = &["classify/config.toml", "classify/grants", "classify/trusted"];

/// Whether a path, relative to the workspace, is or may be sensitive configuration.
pub(super) fn is_sensitive(path: &Path) -> bool {
    let path = path.to_string_lossy().to_ascii_lowercase();
    path.contains(".github/hooks")
        || path.split('/').any(|name| {
            let pattern = name.starts_with('.').then(|| name_pattern(name)).flatten();
            SENSITIVE_NAMES.iter().any(|&known| {
                known == name || pattern.as_ref().is_some_and(|pattern| pattern.matches(known))
            })
        })
}

/// Whether the command may change our own rules or grants.
pub(super) fn changes_policy(analysis: &Analysis, context: &Context) -> bool {
    let mut changed = analysis.every_path().filter(|path| path.access() != Access::Read).peekable();
    let through_path = changed.peek().is_some() && {
        let files = policy_files(context);
        changed.any(|path| reaches(path, &files, Places::new(context)))
    };
    through_path || analysis.every_command().any(is_our_editor) || hands_over_policy(analysis)
}

/// The real paths, each with the directory above which a change is no longer aimed at it.
fn policy_files(context: &Context) -> Vec<(PathBuf, &Path)> {
    let workspace = Places::new(context).workspace();
    let bases = workspace.roots.iter().take(1).chain([&workspace.home]);
    let usual =
        bases.flat_map(|base| POLICY_FILES.iter().map(move |file| (&**base, file.as_ref())));
    let given = context.policy_files.iter().filter_map(|file| Some((file.parent()?, &**file)));
    let real = |(base, file)| Some((workspace.real_from(base, file)?, base));
    usual.chain(given).filter_map(real).collect()
}

fn reaches(path: PathUse, files: &[(PathBuf, &Path)], places: Places) -> bool {
    let only_creates = path.owner().is_some_and(|owner| owner.program() == "mkdir");
    let hits = |target: &PathBuf| {
        files.iter().any(|(file, base)| {
            let holds = file.starts_with(target) && target.starts_with(base) && target != base;
            target.starts_with(file) || (holds && !only_creates)
        })
    };
    path.candidates().any(|candidate| mentions_policy(&candidate))
        || places.targets(path).is_some_and(|targets| targets.iter().any(hits))
}

fn mentions_policy(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    POLICY_FILES.iter().chain(POLICY_TAILS).any(|file| text.contains(file))
}

/// Whether code that we cannot look into is given the name of a policy file.
fn hands_over_policy(analysis: &Analysis) -> bool {
    let opaque = [FindingKind::UnknownCommand, FindingKind::UnknownOption, FindingKind::Execute];
    analysis.every_finding().any(|finding| opaque.contains(&finding.kind()))
        && mentions_policy(analysis.text())
        && analysis.every_finding().filter(|finding| opaque.contains(&finding.kind())).any(
            |found| {
                found.owner().is_none_or(|command| {
                    command.marks().contains(CommandMarks::INLINE)
                        || command.words().any(|word| mentions_policy(word.text))
                })
            },
        )
}

/// Whether this is one of our own subcommands that edit rules, grants or hooks.
fn is_our_editor(command: Command) -> bool {
    let ours = |name: &str| command.program().eq_ignore_ascii_case(name);
    if !ours("classify") && !ours("shell-classify") {
        return false;
    }
    let mut words = command.words().skip(1).filter(|word| word.usage != Usage::Value);
    match words.next().map(|word| word.value()) {
        Some(None | Some("trust" | "install" | "uninstall")) => true,
        Some(Some("grants" | "rules")) => words
            .any(|word| matches!(word.value(), None | Some("add" | "remove" | "revoke" | "clear"))),
        _ => false,
    }
}
