//! What holds for every analysis. The fuzz targets check it too.

use std::ops::Range;

use shell_classify::{Analysis, Class, Context, Decision, FindingKind, Grants, Mode, Policy};

pub fn check(analysis: &Analysis) {
    let text = analysis.text();
    let is_slice = |span: Range<usize>| text.get(span).is_some();
    let commands: Vec<_> = analysis.commands().map(|command| command.span()).collect();
    for (index, span) in commands.iter().enumerate() {
        assert!(is_slice(span.clone()), "command span {span:?} in {text:?}");
        for other in &commands[..index] {
            assert!(nest_or_are_apart(span, other), "{span:?} crosses {other:?} in {text:?}");
        }
    }
    for finding in analysis.findings() {
        assert!(is_slice(finding.span()), "finding span {:?} in {text:?}", finding.span());
        assert!(finding.command().is_none_or(|index| index < commands.len()), "{text:?}");
        let message = finding.message();
        assert!(!message.is_empty() && !message.contains(char::is_control), "{message:?}");
    }
    analysis.paths().for_each(|path| drop(path.path()));

    let is_dangerous = analysis.findings().any(|finding| finding.kind() == FindingKind::Dangerous);
    assert_eq!(is_dangerous, analysis.class() == Class::Dangerous, "{text:?}");

    let allows = |mode| {
        let verdict = Policy::new(mode).judge(analysis.clone(), &Context::new(), &Grants::new());
        assert!(!verdict.reason().is_empty(), "{text:?}");
        verdict.decision() == Decision::Allow
    };
    let [strict, reads, auto] = [Mode::Strict, Mode::Reads, Mode::Auto].map(allows);
    assert!(strict <= reads && reads <= auto, "a looser mode allows less of {text:?}");
    assert!(!reads || analysis.class() == Class::Read, "{text:?}");
    assert!(!auto || !is_dangerous, "{text:?}");
}

fn nest_or_are_apart(a: &Range<usize>, b: &Range<usize>) -> bool {
    let holds = |outer: &Range<usize>, inner: &Range<usize>| {
        outer.start <= inner.start && inner.end <= outer.end
    };
    holds(a, b) || holds(b, a) || a.end <= b.start || b.end <= a.start
}
