//! Every span lies on character boundaries and inside its parent's.

use std::ops::Range;

use shell_classify::unstable::Outline;

use crate::{assert_no_faults, cases, corpus, generate};

fn spans_nest(node: &Outline, text: &str, mut parent: Range<usize>) -> bool {
    // A here-document's body comes after the line of its command.
    if node.label == "document" {
        parent = 0..text.len();
    }
    let range = node.span.map_or(parent.clone(), |span| span.range());
    text.get(range.clone()).is_some()
        && parent.start <= range.start
        && range.end <= parent.end
        && node.children.iter().all(|child| spans_nest(child, text, range.clone()))
}

#[test]
fn spans_nest_and_lie_on_character_boundaries() {
    let commands = (cases::all().into_iter().map(|(_, command)| command))
        .chain(generate::scripts(generate::scaled(1000)))
        .chain(generate::mutants(generate::scaled(5000)))
        .chain(corpus::from_environment().into_iter().flat_map(|(_, commands)| commands));
    let broken = commands.filter(|text| !spans_nest(&Outline::of(text), text, 0..text.len()));
    assert_no_faults(broken.map(|text| format!("{text:?}")).collect());
}
