//! A list of words, written as one text.

use std::sync::OnceLock;

use rustc_hash::FxHashSet;

/// It is hashed when first asked, so that a command pays only for the languages that it holds.
pub struct Words {
    text: &'static str,
    set: OnceLock<FxHashSet<&'static str>>,
}

impl Words {
    /// White space separates them.
    pub const fn new(text: &'static str) -> Self {
        Self { text, set: OnceLock::new() }
    }

    pub fn has(&self, word: &str) -> bool {
        self.set.get_or_init(|| self.text.split_ascii_whitespace().collect()).contains(word)
    }
}
