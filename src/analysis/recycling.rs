//! Hands a dropped analysis's records to the thread's next one, so that a loop allocates nothing.

use std::cell::Cell;

use super::records::Records;

/// Larger buffers are freed, so that a small analysis never holds much memory.
const MAX_KEPT_BYTES: usize = 4096;
const MAX_KEPT_RECORDS: usize = 128;

thread_local! {
    static SPARE: Cell<Option<Box<Records>>> = const { Cell::new(None) };
}

/// What a command string may do, judged from its text and the catalog alone.
#[derive(Clone)]
pub struct Analysis(
    /// `None` only while it is dropped.
    Option<Box<Records>>,
);

impl Analysis {
    pub(super) fn new(records: Box<Records>) -> Self {
        Self(Some(records))
    }

    #[inline(always)]
    pub(super) fn records(&self) -> &Records {
        static EMPTY: Records = Records::new();
        self.0.as_deref().unwrap_or(&EMPTY)
    }
}

impl Records {
    /// Empty records, with room if an earlier analysis left any.
    #[inline]
    pub(super) fn recycled() -> Box<Self> {
        SPARE.try_with(Cell::take).ok().flatten().unwrap_or_else(|| Box::new(Self::new()))
    }

    fn is_small(&self) -> bool {
        let most =
            self.words.capacity().max(self.findings.capacity()).max(self.directories.capacity());
        self.buffer.capacity() <= MAX_KEPT_BYTES && most <= MAX_KEPT_RECORDS
    }
}

impl Drop for Analysis {
    #[inline]
    fn drop(&mut self) {
        if let Some(mut records) = self.0.take().filter(|records| records.is_small()) {
            records.clear();
            // Fails only while the thread is ending.
            let _ = SPARE.try_with(|spare| spare.set(Some(records)));
        }
    }
}
