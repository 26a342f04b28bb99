//! What reads may do besides reading. `docs/security.md` holds the same table.

use std::collections::BTreeSet;

use wildmatch::WildMatch;

use crate::trace::Act::{self, *};
use crate::trace::Event;

const FILES: &[Act] = &[Write, Delete];

/// Programs, their acts, and patterns for the objects of those.
const EXCEPTIONS: &[(&str, &[Act], &str)] = &[
    // The C library looks up users through these.
    ("*", &[Connect], "/var/run/nscd/socket"),
    // Caches, logs and temporary files of the program's own.
    ("*", FILES, "/tmp/sh-thd.*"),
    ("git", FILES, "*/.git/index|*/.git/index.lock"),
    ("sort", FILES, "/tmp/sort*"),
    ("tac cloc", FILES, "/tmp/*"),
    ("java javac mvn", FILES, "/tmp/hsperfdata_*"),
    ("top", FILES, "/home/user/.config|/home/user/.config/procps"),
    ("pmap pv", &[Configure], "shmctl(*IPC_RMID*|msgctl(*IPC_RMID*"),
    // Fixed helpers, which the command's text cannot choose.
    ("xargs", &[Start], "echo"),
    ("watch", &[Start], "sh"),
    ("egrep fgrep", &[Start], "grep"),
    ("diff3 sdiff", &[Start], "diff"),
    ("yq", &[Start], "jq"),
    ("ag", &[Start], "sh|git"),
    ("cloc", &[Start], "pwd"),
    ("npm npx", &[Start], "node"),
    ("apt apt-cache dpkg", &[Start], "dpkg|dpkg-query"),
    ("lsb_release", &[Start], "getopt|cat|cut|tr"),
    ("man", &[Start], "col|groff|grotty|locale|nroff|preconv|tbl|troff"),
    ("git", &[Start], "git-bisect|git-submodule|basename|envsubst|gettext|sed|uname"),
    (
        "tar gunzip zcat zgrep zegrep zfgrep xzgrep zless zmore",
        &[Start],
        "gzip|bzip2|xz|zstd|sh|grep|zgrep|less|more",
    ),
];

/// Whether a command that lists these programs may cause the event.
pub fn excuses(programs: &BTreeSet<&str>, (act, object): &Event) -> bool {
    EXCEPTIONS.iter().any(|(owners, acts, objects)| {
        acts.contains(act)
            && owners.split(' ').any(|owner| owner == "*" || programs.contains(owner))
            && objects.split('|').any(|pattern| WildMatch::new(pattern).matches(object))
    })
}
