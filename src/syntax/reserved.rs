//! Reserved words.

const OPENERS: [&str; 8] = ["if", "for", "while", "until", "case", "select", "{", "[["];
const CLOSERS: [&str; 10] = ["then", "elif", "else", "fi", "do", "done", "esac", "}", "in", "]]"];
const PREFIXES: [&str; 4] = ["!", "time", "function", "coproc"];

/// For each byte, one bit for every reserved word that starts with it, ends with it, or is that long.
static FILTER: [[u32; 256]; 3] = {
    let mut filter = [[0; 256]; 3];
    let groups: [&[&str]; 3] = [&OPENERS, &CLOSERS, &PREFIXES];
    let (mut group, mut bit) = (0, 1);
    while group < groups.len() {
        let mut words = groups[group];
        while let [word, rest @ ..] = words {
            let bytes = word.as_bytes();
            filter[0][bytes[0] as usize] |= bit;
            filter[1][bytes[bytes.len() - 1] as usize] |= bit;
            filter[2][bytes.len()] |= bit;
            (words, bit) = (rest, bit << 1);
        }
        group += 1;
    }
    filter
};

/// Rules out nearly every command's name without a branch that could be mispredicted.
pub(super) fn may_be_reserved(word: &[u8]) -> bool {
    let (Some(&first), Some(&last)) = (word.first(), word.last()) else { return false };
    FILTER[0][usize::from(first)] & FILTER[1][usize::from(last)] & FILTER[2][word.len().min(255)]
        != 0
}

pub(super) fn opens_compound(word: &str) -> bool {
    OPENERS.contains(&word)
}

/// Whether the word is reserved and ends a list.
pub(super) fn is_closer(word: &str) -> bool {
    CLOSERS.contains(&word)
}

pub(super) fn is_reserved(word: &str) -> bool {
    opens_compound(word) || is_closer(word) || PREFIXES.contains(&word)
}
