//! What a command needs to be allowed: a rule for each of its parts that asks.

use crate::analysis::{CommandMarks, Usage, WordMarks};
use crate::{Class, Command, FindingKind, ScopeKind, Verdict};

/// Longer rules than this are of no use to anyone.
const MAX_WORDS_BYTES: usize = 100;
const MAX_PARTS: usize = 5;

/// One part that asks.
#[derive(Clone, Copy)]
pub(super) struct Need<'a> {
    /// Its words up to the last of its head, such as `pnpm --filter web test`.
    pub stem: &'a str,
    /// Its leading plain words; they start with the stem.
    pub words: &'a str,
    /// Those are all of its words.
    pub complete: bool,
}

/// The needs as one string, for counting. There are none if rules should not or cannot help.
pub(super) fn encode(verdict: &Verdict) -> Option<String> {
    let analysis = verdict.analysis();
    let is_secret = || analysis.findings().any(|finding| finding.kind() == FindingKind::Secret);
    let scopes = verdict.suggestions();
    let is_exact = scopes.iter().any(|scope| scope.kind() == ScopeKind::Exact);
    if scopes.is_empty() || is_exact || analysis.class() == Class::Dangerous || is_secret() {
        return None;
    }
    let asks = |command: &Command| {
        scopes.iter().any(|scope| match scope.kind() {
            ScopeKind::Git => command.marks().contains(CommandMarks::REMOTE),
            _ => scope.key().is_some_and(|key| is_key_of(key, command)),
        })
    };
    let mut parts =
        analysis.commands().filter(asks).map(encode_part).collect::<Option<Vec<_>>>()?;
    parts.sort_unstable();
    parts.dedup();
    (1..=MAX_PARTS).contains(&parts.len()).then(|| parts.join("\n"))
}

/// A program that is named by its path has that in its key.
fn is_key_of(key: &str, command: &Command) -> bool {
    let written = command.words().next().map_or("", |word| word.text);
    let subcommands = command.head().strip_prefix(command.program());
    key == command.head() || subcommands.is_some() && key.strip_prefix(written) == subcommands
}

fn encode_part(command: Command) -> Option<String> {
    let is_plain = |text: &str| {
        !text.is_empty()
            && text
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || b"_./:=@%+,-".contains(&byte))
    };
    let stem_words =
        command.words().enumerate().filter(|(_, word)| word.usage == Usage::Head).last();
    let stem_words = stem_words.map_or(1, |(position, _)| position + 1);
    let mut room = MAX_WORDS_BYTES;
    let words = command.words().map_while(|word| {
        room = room.checked_sub(word.text.len() + 1)?;
        word.value().filter(|text| is_plain(text) && !word.marks.contains(WordMarks::EXPANDED))
    });
    let words: Vec<&str> = words.collect();
    let stem_bytes = words.get(..stem_words)?.join(" ").len();
    Some(format!("{stem_bytes}\t{}\t{}", words.len() == command.words().len(), words.join(" ")))
}

pub(super) fn decode(needs: &str) -> impl Iterator<Item = Need<'_>> {
    needs.lines().filter_map(|part| {
        let (stem_bytes, rest) = part.split_once('\t')?;
        let (complete, words) = rest.split_once('\t')?;
        Some(Need {
            stem: words.get(..stem_bytes.parse().ok()?)?,
            words,
            complete: complete.parse().ok()?,
        })
    })
}
