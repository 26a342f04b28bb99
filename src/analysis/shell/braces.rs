//! Brace expansion, which turns one word into several before any other expansion.

use crate::analysis::walker::{RECORD_COST, Walker};
use crate::span::Span;
use crate::syntax::ast::{Part, Sequence};

/// A word that expands to more than this many is over the limit.
const MAX_WORDS: u64 = 4096;

fn length(sequence: &Sequence) -> u64 {
    (sequence.first.abs_diff(sequence.last) / sequence.step.max(1)).saturating_add(1)
}

/// How many words the parts expand to.
pub(super) fn count(parts: &[Part]) -> u64 {
    let choices = |part: &Part| match part {
        Part::Brace(choices) => {
            choices.iter().map(|choice| count(choice)).fold(0, u64::saturating_add)
        }
        Part::Sequence(sequence) => length(sequence),
        _ => 1,
    };
    parts.iter().map(choices).fold(1, u64::saturating_mul)
}

impl<'a> Walker<'a> {
    /// The words that the parts expand to, each without braces.
    pub(super) fn expand_braces(
        &mut self,
        parts: &[Part<'a>],
        span: Span,
    ) -> Option<Vec<Vec<Part<'a>>>> {
        if count(parts) > MAX_WORDS {
            return None;
        }
        let mut words = vec![Vec::new()];
        for part in parts {
            let choices: Vec<Vec<Part>> = match part {
                Part::Brace(choices) => {
                    let expanded = choices.iter().map(|choice| self.expand_braces(choice, span));
                    expanded.collect::<Option<Vec<_>>>()?.concat()
                }
                Part::Sequence(sequence) => {
                    (0..length(sequence)).map(|index| vec![self.member(sequence, index)]).collect()
                }
                _ => vec![vec![*part]],
            };
            if let [only] = &choices[..] {
                words.iter_mut().for_each(|word| word.extend(only));
                self.spend(words.len() * only.len() * RECORD_COST, span).then_some(())?;
                continue;
            }
            let size = |lists: &[Vec<Part>]| lists.iter().map(Vec::len).sum::<usize>();
            let cost = size(&words) * choices.len() + size(&choices) * words.len();
            self.spend(cost * RECORD_COST, span).then_some(())?;
            let pairs = words
                .iter()
                .flat_map(|word| choices.iter().map(move |choice| [&word[..], choice].concat()));
            words = pairs.collect();
        }
        Some(words)
    }

    fn member(&self, sequence: &Sequence, index: u64) -> Part<'a> {
        let distance = index * sequence.step;
        let member = if sequence.first <= sequence.last {
            sequence.first.wrapping_add_unsigned(distance)
        } else {
            sequence.first.wrapping_sub_unsigned(distance)
        };
        let text = if sequence.letters {
            char::from(member as u8).to_string()
        } else {
            format!("{member:0width$}", width = sequence.width.min(usize::from(u16::MAX)))
        };
        Part::Literal(self.arena.alloc_str(&text))
    }
}
