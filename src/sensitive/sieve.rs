//! Tells at a glance that a word is not in a list, which most words are not.

pub struct Sieve([u64; 8]);

const fn bit(word: &str) -> usize {
    match *word.as_bytes() {
        [] => 0,
        [first, .., last] | [first @ last] => {
            (first as usize * 97 + last as usize * 13 + word.len() * 41) % 512
        }
    }
}

impl Sieve {
    pub const fn new(mut words: &[&str]) -> Self {
        let mut sieve = Self([0; 8]);
        while let [word, rest @ ..] = words {
            sieve.add(word);
            words = rest;
        }
        sieve
    }

    /// For the first word of each list.
    pub const fn of_firsts(mut lists: &[&[&str]]) -> Self {
        let mut sieve = Self([0; 8]);
        while let [list, rest @ ..] = lists {
            sieve.add(list[0]);
            lists = rest;
        }
        sieve
    }

    const fn add(&mut self, word: &str) {
        self.0[bit(word) / 64] |= 1 << (bit(word) % 64);
    }

    pub fn may_hold(&self, word: &str) -> bool {
        self.0[bit(word) / 64] >> (bit(word) % 64) & 1 == 1
    }
}
