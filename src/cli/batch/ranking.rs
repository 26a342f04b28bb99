//! Finds the most frequent of any number of names, in bounded memory.

use std::collections::HashMap;

use serde::Serialize;

/// Counts are exact up to this many distinct names. Past it, the rarer half is forgotten.
const CAPACITY: usize = 40_000;

#[derive(Default)]
pub(crate) struct Ranking(HashMap<Box<str>, u64>);

#[derive(Serialize)]
pub(crate) struct Ranked {
    pub name: String,
    pub count: u64,
}

impl Ranking {
    pub fn add(&mut self, name: &str, count: u64) {
        if let Some(total) = self.0.get_mut(name) {
            *total += count;
            return;
        }
        if self.0.len() == CAPACITY {
            let mut counts: Vec<u64> = self.0.values().copied().collect();
            let median = *counts.select_nth_unstable(CAPACITY / 2).1;
            self.0.retain(|_, count| *count > median);
        }
        self.0.insert(name.into(), count);
    }

    pub fn is_crowded(&self) -> bool {
        self.0.len() > CAPACITY / 10
    }

    pub fn absorb(&mut self, part: &mut Self) {
        part.0.drain().for_each(|(name, count)| self.add(&name, count));
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, u64)> {
        self.0.iter().map(|(name, &count)| (&**name, count))
    }

    pub fn top(&self, count: usize) -> Vec<Ranked> {
        let mut all: Vec<_> = self.0.iter().collect();
        all.sort_unstable_by_key(|&(name, &count)| (std::cmp::Reverse(count), name));
        all.into_iter()
            .take(count)
            .map(|(name, &count)| Ranked { name: name.to_string(), count })
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frequent_names_outlast_a_flood_of_rare_ones() {
        let mut ranking = Ranking::default();
        for index in 0..3 * CAPACITY {
            ranking.add(&index.to_string(), 1);
            ranking.add(if index % 4 == 0 { "git status" } else { "ls" }, 1);
        }
        let top: Vec<_> =
            ranking.top(2).into_iter().map(|entry| (entry.name, entry.count)).collect();
        assert_eq!(top, [("ls".into(), 90_000), ("git status".into(), 30_000)]);
        assert!(ranking.0.len() <= CAPACITY);
    }
}
