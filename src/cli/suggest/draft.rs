//! Drafts rules from what commands need, and picks those that save the most together.

use std::collections::{BTreeMap, BTreeSet};

use super::Rule;
use super::formats::Format;
use super::needs::{self, Need};
use super::safety::{may_be_open, runs_its_input};
use crate::Classifier;
use crate::cli::batch::ranking::Ranking;

/// At most about `limit` rules, the most useful first.
pub(super) fn rules(
    needs: &Ranking,
    classifier: &Classifier,
    format: Format,
    limit: usize,
    min_count: u64,
) -> Vec<Rule> {
    let mut by_stem: BTreeMap<&str, (Rule, u64)> = BTreeMap::new();
    for (encoded, count) in needs.iter() {
        for need in needs::decode(encoded) {
            let (rule, uses) = by_stem.entry(need.stem).or_insert_with(|| (narrowest(need), 0));
            widen(rule, need);
            *uses += count;
        }
    }
    by_stem.retain(|_, (rule, uses)| {
        rule.open |= !format.has_exact_rules();
        *uses >= min_count
            && (!rule.open
                || format.has_open_rules()
                    && may_be_open(&rule.words, classifier, format.is_ours()))
    });
    // Where one rule for the whole stem would be too wide, its commands are spelt out.
    let rule_for = |need: Need| match by_stem.get(need.stem) {
        Some((rule, _)) => Some(rule.clone()),
        None => (need.complete && format.has_exact_rules()).then(|| narrowest(need)),
    };
    let mut wanted: BTreeMap<BTreeSet<Rule>, u64> = BTreeMap::new();
    for (encoded, count) in needs.iter() {
        if let Some(rules) = needs::decode(encoded).map(rule_for).collect() {
            *wanted.entry(rules).or_default() += count;
        }
    }
    wanted.retain(|rules, _| !rules.iter().any(|rule| runs_its_input(&rule.words, classifier)));
    pick(wanted, limit, min_count)
}

fn narrowest(need: Need) -> Rule {
    Rule { words: need.words.into(), open: !need.complete }
}

/// Widens the rule as little as lets it cover `need` too.
fn widen(rule: &mut Rule, need: Need) {
    if rule.words != need.words || !need.complete {
        let pairs = rule.words.split(' ').zip(need.words.split(' '));
        let common: Vec<&str> =
            pairs.map_while(|(ours, theirs)| (ours == theirs).then_some(ours)).collect();
        *rule = Rule { words: common.join(" "), open: true };
    }
}

/// Greedy set cover. `wanted` counts the commands that each set of rules would save.
fn pick(mut wanted: BTreeMap<BTreeSet<Rule>, u64>, limit: usize, min_count: u64) -> Vec<Rule> {
    let mut picked = Vec::new();
    while picked.len() < limit {
        let worthwhile = wanted.iter().filter(|&(_, &count)| count >= min_count);
        let gain_per_rule =
            |&(rules, &count): &(&BTreeSet<Rule>, &u64)| count * 60 / rules.len() as u64;
        let Some((best, _)) = worthwhile.rev().max_by_key(gain_per_rule) else { break };
        let best = best.clone();
        let helped: Vec<_> = wanted.extract_if(.., |rules, _| !rules.is_disjoint(&best)).collect();
        for (rules, count) in helped.into_iter().filter(|(rules, _)| !rules.is_subset(&best)) {
            *wanted.entry(&rules - &best).or_default() += count;
        }
        picked.extend(best);
    }
    picked
}
