//! Tells at a glance that a word is not in a list, which most words are not.

const BITS: usize = 4096;

pub struct Sieve([u64; BITS / 64]);

const fn bit(word: &str) -> usize {
    match *word.as_bytes() {
        [] => 0,
        [first, .., last] | [first @ last] => {
            let middle = word.as_bytes()[word.len() / 2] as usize;
            (first as usize * 397 + middle * 151 + last as usize * 13 + word.len() * 977) % BITS
        }
    }
}

impl Sieve {
    pub const fn new(mut words: &[&str]) -> Self {
        let mut sieve = Self([0; BITS / 64]);
        while let [word, rest @ ..] = words {
            sieve.add(word);
            words = rest;
        }
        sieve
    }

    /// For the first word of each list.
    pub const fn of_firsts(mut lists: &[&[&str]]) -> Self {
        let mut sieve = Self([0; BITS / 64]);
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
