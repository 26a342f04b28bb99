//! Counts a call once, however often it is written down.

use std::collections::HashSet;
use std::hash::{BuildHasher, Hash, RandomState};
use std::mem;

/// Between one and two times this many calls are remembered, in 9 MiB at most.
const GENERATION: usize = 450_000;
/// An id of this length is random, and means the same call in any file. A shorter one, such as
/// `call_1`, or a counted one, such as `functions.bash:1`, holds within its conversation.
const RANDOM_ID_LENGTH: usize = 20;

#[derive(Default)]
pub(super) struct Seen {
    hasher: RandomState,
    recent: HashSet<u64>,
    older: HashSet<u64>,
    conversation: u64,
}

impl Seen {
    pub fn start_conversation(&mut self) {
        self.conversation += 1;
    }

    pub fn is_new(&mut self, id: &str, command: &impl Hash) -> bool {
        let is_random = id.len() >= RANDOM_ID_LENGTH && !id.contains(':');
        let key = self.hasher.hash_one((id, command, (!is_random).then_some(self.conversation)));
        if self.recent.len() == GENERATION {
            mem::swap(&mut self.recent, &mut self.older);
            self.recent.clear();
        }
        self.recent.insert(key) && !self.older.contains(&key)
    }
}
