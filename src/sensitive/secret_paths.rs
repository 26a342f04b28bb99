//! Files and directories that hold secrets.

use super::path::{Anchor, has_hidden_name, with_names};
use super::pattern::{Name, letters, spelled, split_extension};
use super::secret_lists::{
    DATA_EXTENSIONS, EXTENSIONS, IN_HOME, IN_ROOT, Location, NAMES, PROCESS, STEMS,
};
use super::sieve::Sieve;
use crate::scan;

static NAME_SIEVE: Sieve = Sieve::new(NAMES);
static EXTENSION_SIEVE: Sieve = Sieve::new(EXTENSIONS);
static HOME_SIEVE: Sieve = Sieve::of_firsts(IN_HOME);
static ROOT_SIEVE: Sieve = Sieve::of_firsts(IN_ROOT);
const HOME_LETTERS: [u64; IN_HOME.len()] = letters_of_firsts(IN_HOME);
const ROOT_LETTERS: [u64; IN_ROOT.len()] = letters_of_firsts(IN_ROOT);

const fn letters_of_firsts<const N: usize>(locations: &[Location]) -> [u64; N] {
    let (mut all, mut index) = ([0; N], 0);
    while index < N {
        all[index] = letters(locations[index][0]);
        index += 1;
    }
    all
}

/// Whether it is a source file outside hidden directories, as most paths that agents name are.
pub fn is_plain_source(path: &str) -> bool {
    is_source_file(path) && !has_hidden_name(path)
}

/// Whether reading the path's content, or recursing into it, aims at a secret.
pub fn is_secret_path(path: &str, glob: bool) -> bool {
    if path == "." || is_plain_source(path) {
        return false;
    }
    with_names(path, glob, |anchor, names| {
        let Some((&last, parents)) = names.split_last() else {
            // A drive spelled `/f` is more often a switch of a Windows program.
            return !matches!(anchor, Anchor::Elsewhere | Anchor::Drive);
        };
        if is_public(last.text) {
            return false;
        }
        let leads_to = |locations: &[Location]| locations.iter().any(|at| overlaps(names, at));
        let anchored = match anchor {
            Anchor::Home => may_start(names[0], &HOME_SIEVE) && leads_to(IN_HOME),
            Anchor::Root => may_start(names[0], &ROOT_SIEVE) && leads_to(IN_ROOT),
            Anchor::Drive | Anchor::Homes | Anchor::Elsewhere => false,
        };
        anchored
            || (!path.ends_with('/') && !is_source_file(last.text) && is_secret_file(last, parents))
            || (0..names.len()).any(|start| starts_with_location(&names[start..]))
    })
}

/// Whether the file holds `NAME=value` lines.
pub fn is_environment_file(path: &str) -> bool {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    name.starts_with(".env") || name.starts_with(".dev.vars") || name.ends_with(".env")
}

fn may_start(name: Name, locations: &Sieve) -> bool {
    name.is_pattern || locations.may_hold(name.text)
}

/// Whether the names may lead into the location, or stop at a directory above it.
fn overlaps(names: &[Name], location: Location) -> bool {
    names.iter().zip(location).all(|(name, &step)| match step {
        PROCESS => {
            name.is_pattern || name.text.ends_with("self") || name.text.parse::<u32>().is_ok()
        }
        _ => name.may_be(step),
    })
}

/// A location counts wherever it starts, since the directory above it may be a home or the root.
fn starts_with_location(names: &[Name]) -> bool {
    let first = names[0];
    if !((may_start(first, &HOME_SIEVE) || may_start(first, &ROOT_SIEVE)) && first.can_aim()) {
        return false;
    }
    let needed = first.needs();
    let is_among = |locations: &[Location], letters: &[u64]| {
        locations.iter().zip(letters).any(|(location, letters)| {
            needed & !letters == 0
                && names.len() >= location.len()
                && first.aims_at(location[0])
                && overlaps(names, location)
        })
    };
    is_among(IN_HOME, &HOME_LETTERS) || is_among(IN_ROOT, &ROOT_LETTERS)
}

/// Templates, public keys and the like, even in a secret directory.
fn is_public(name: &str) -> bool {
    let (_, extension) = split_extension(name);
    extension == "pub"
        || is_template_word(extension)
        || matches!(name, "known_hosts" | "known_hosts.old")
}

fn is_template_word(word: &str) -> bool {
    matches!(
        word,
        "example" | "sample" | "template" | "tmpl" | "tpl" | "dist" | "defaults" | "schema"
    )
}

fn is_secret_file(name: Name, parents: &[Name]) -> bool {
    let in_secrets =
        parents.last().is_some_and(|parent| matches!(parent.text, "secrets" | ".secrets"));
    is_secret_name(name.text, in_secrets) || (name.is_pattern && is_secret_pattern(name))
}

fn is_secret_pattern(pattern: Name) -> bool {
    if pattern.text.starts_with('.') && NAMES.iter().any(|name| pattern.may_be(name)) {
        return true;
    }
    let (stem, extension) = split_extension(pattern.text);
    let (stem, extension) = (Name { text: stem, ..pattern }, Name::new(extension, true));
    let may_be_data = || DATA_EXTENSIONS.iter().any(|known| extension.may_be(known));
    (spelled(extension.text) >= 2 && EXTENSIONS.iter().any(|known| extension.may_be(known)))
        || (spelled(stem.text) >= 3
            && may_be_data()
            && STEMS.iter().any(|known| stem.aims_at(known)))
}

fn is_secret_name(mut name: &str, in_secrets: bool) -> bool {
    // A backup is as secret as its original.
    name = name.trim_end_matches('~');
    let (stem, extension) = loop {
        match scan::last(name.as_bytes(), b'.').filter(|&dot| dot > 0) {
            Some(dot) if is_backup_extension(&name[dot + 1..]) => name = &name[..dot],
            Some(dot) => break (&name[..dot], &name[dot + 1..]),
            None => break (name, ""),
        }
    };

    let words = || stem.split(['.', '-', '_']);

    let found = (NAME_SIEVE.may_hold(name) && NAMES.contains(&name))
        || (EXTENSION_SIEVE.may_hold(extension)
            && EXTENSIONS.contains(&extension)
            && !is_certificate(stem, extension))
        || name.strip_prefix(".env").is_some_and(|rest| rest.starts_with(['.', '-', '_']))
        || name.starts_with(".dev.vars.")
        || (name.starts_with('.') && name.ends_with("_history"))
        || (matches!(extension, "" | "txt") && is_ssh_key(stem))
        || ((in_secrets || is_secret_stem(stem, extension))
            && DATA_EXTENSIONS.contains(&extension));
    found && !words().any(is_template_word)
}

fn is_backup_extension(extension: &str) -> bool {
    matches!(extension, "bak" | "backup" | "old" | "orig" | "save" | "swp" | "gz")
}

fn is_source_file(path: &str) -> bool {
    let dot = scan::last(path.as_bytes(), b'.');
    dot.is_some_and(|dot| {
        matches!(
            &path[dot + 1..],
            "rs" | "go"
                | "py"
                | "js"
                | "jsx"
                | "mjs"
                | "cjs"
                | "ts"
                | "tsx"
                | "c"
                | "h"
                | "cc"
                | "cpp"
                | "cs"
                | "java"
                | "kt"
                | "swift"
                | "rb"
                | "md"
                | "html"
                | "css"
                | "vue"
                | "svelte"
                | "lock"
                | "mod"
        )
    })
}

fn last_word(stem: &str) -> &str {
    &stem
        [stem.bytes().rposition(|byte| matches!(byte, b'.' | b'-' | b'_')).map_or(0, |at| at + 1)..]
}

fn is_certificate(stem: &str, extension: &str) -> bool {
    let last_word = last_word(stem);
    matches!(extension, "pem" | "key") && matches!(last_word, "pub" | "public" | "pubkey")
        || extension == "pem"
            && matches!(
                last_word,
                "cert" | "cacert" | "ca" | "chain" | "fullchain" | "certificate" | "certificates"
            )
        || (extension == "pem" && stem == "ca-bundle")
}

fn is_ssh_key(name: &str) -> bool {
    ["id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"].iter().any(|key| name.starts_with(key))
        || ["_rsa", "_ed25519", "deploy_key", "private_key"].iter().any(|key| name.ends_with(key))
        || (name.starts_with("ssh_host_") && name.ends_with("_key"))
}

/// Whether a data file is named for what it holds, like `prod-secrets.yaml`.
fn is_secret_stem(stem: &str, extension: &str) -> bool {
    let last_word = last_word(stem);
    if extension.is_empty() {
        // Without an extension these are more often directories of source code.
        return matches!(stem, ".credentials" | ".password" | "api_key" | "apikey" | ".apikey")
            || matches!(stem, "secret_key" | "ssh_key" | "github_token" | "access_token")
            || (stem.starts_with('.') && matches!(last_word, "key" | "token" | "secret"));
    }
    matches!(last_word, "secret" | "secrets" | "credentials" | "creds" | "password" | "passwords")
        || matches!(
            stem,
            "token" | "api_key" | "api-key" | "apikey" | "private_key" | "private-key"
        )
        || stem.starts_with("secrets.")
        || stem.ends_with(".tfvars")
        || (extension == "json" && (last_word == "key" || stem.contains("firebase-adminsdk")))
        || (extension == "txt" && matches!(last_word, "key" | "token"))
        || (extension == "csv" && last_word == "accesskeys")
        || matches!(stem, "api_keys" | "api-keys" | ".vault_pass" | "vault_pass")
        || (extension == "json"
            && ["service-account", "service_account", "serviceaccount", "client_secret"]
                .iter()
                .any(|prefix| stem.starts_with(prefix)))
}

#[cfg(test)]
mod tests {
    use super::is_secret_path;
    use crate::sensitive::check;

    #[test]
    fn names() {
        check(
            |path| is_secret_path(path, false),
            ".env ./src/../.env api/.env.local .ENV prod.env .env.bak .env~ .dev.vars server.key
             tls/privkey.pem id_ed25519_work secrets.prod.yaml gcp-credentials.json secrets/db.txt
             terraform.tfstate.backup .psql_history /etc/ssh/ssh_host_rsa_key .github_token
             access_token.txt app-firebase-adminsdk-1.json",
            ".env.example .env.sample.local example.env .venv .environment env.ts .env.d.ts id_rsa.pub
             credentials.go secrets.ts tokenizer.rs tokens.json internal/credentials/ pkg/secrets
             secrets/store.go cert.pem . .. - .en* ./~",
        );
    }

    #[test]
    fn locations() {
        check(
            |path| is_secret_path(path, false),
            "/ ~ ~bob/ /home /Users/a /root ~/.. ~/.ssh .ssh/work /home/a/.aws/config ~/.config
             ~/.kube/config x/.docker/config.json ~/.config/gh ~/.codex/auth.json /etc//shadow
             /private/etc/master.passwd ../../etc/shadow /proc/1/environ /proc/self/root/etc
             ~/x/../.ssh ~/../etc/shadow /run/secrets/db C:/Users/a/.aws/config /c/Users/a /mnt/c/Users/a/.kube C:\\Users\\a\\.ssh\\work api\\.env ~/AppData/Roaming/gcloud/x.db /dev/fd/../environ ~/.ssh/notes.md",
            "~/project ~/.ssh/known_hosts ~/.ssh/id_rsa.pub ~/.config/nvim ~/.cargo/registry
             ~/.gitconfig .docker .config .claude /etc/hosts /proc/cpuinfo /proc/1/status /c /f C:\\src\\a.txt /tmp /var/log ~/.ssh/../x etc",
        );
    }

    #[test]
    fn globs_and_holes() {
        check(
            |path| is_secret_path(path, true),
            ".en* .* .[e]nv .env.* *.pem *.pe? id_* *secret* secrets.y*ml ?env ~/.ssh/* ~/.a?s/cred* ~/.aws/\0 .\0 \0/.env
             \0/.ssh/x /proc/*/environ /proc/\0/env* /home/*/.ssh /e?c/shadow /* ~/.*/config",
            "* *.* *.json *.p* src/* src/*/config \0 \0/x.rs \0.txt .*.example .eslintrc* ~/.ssh/*.pub
             /etc/*release ~/*/x.rs *_test.go **/*.yml *config* *json *local* *token*",
        );
    }
}
