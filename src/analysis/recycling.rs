//! Hands a dropped analysis's buffers to the thread's next one, so that a loop allocates nothing.

use std::cell::RefCell;
use std::mem::swap;

use super::Analysis;
use super::records::{CommandRecord, FindingRecord, PathRecord, Text, WordRecord};

/// Larger buffers are freed, so that a small analysis never holds much memory.
const MAX_KEPT_BYTES: usize = 4096;
const MAX_KEPT_WORDS: usize = 128;

#[derive(Default)]
struct Buffers {
    buffer: String,
    findings: Vec<FindingRecord>,
    commands: Vec<CommandRecord>,
    words: Vec<WordRecord>,
    paths: Vec<PathRecord>,
    directories: Vec<Text>,
}

thread_local! {
    static SPARE: RefCell<Buffers> = RefCell::default();
}

impl Analysis {
    /// An empty analysis, with room if an earlier one left any.
    #[inline]
    pub(super) fn recycled() -> Self {
        let mut analysis = Self::default();
        analysis.swap_with_spare();
        analysis
    }

    #[inline]
    fn swap_with_spare(&mut self) {
        // Fails only while the thread is ending.
        let _ = SPARE.try_with(|spare| {
            let spare = &mut *spare.borrow_mut();
            swap(&mut self.buffer, &mut spare.buffer);
            swap(&mut self.findings, &mut spare.findings);
            swap(&mut self.commands, &mut spare.commands);
            swap(&mut self.words, &mut spare.words);
            swap(&mut self.paths, &mut spare.paths);
            swap(&mut self.directories, &mut spare.directories);
        });
    }
}

impl Drop for Analysis {
    #[inline]
    fn drop(&mut self) {
        let records =
            self.words.capacity().max(self.findings.capacity()).max(self.directories.capacity());
        if (1..=MAX_KEPT_BYTES).contains(&self.buffer.capacity()) && records <= MAX_KEPT_WORDS {
            self.buffer.clear();
            self.findings.clear();
            self.commands.clear();
            self.words.clear();
            self.paths.clear();
            self.directories.clear();
            self.swap_with_spare();
        }
    }
}
