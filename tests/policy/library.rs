//! Policies and grants in memory.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;

use shell_classify::{
    Classifier, Context, Decision, Entry, FindingKind, Grant, Grants, Lifetime, Mode, Policy,
    Resolver, ScopeKind, Verdict,
};

fn judge(policy: &Policy, command: &str, context: &Context, grants: &Grants) -> Verdict {
    policy.judge(Classifier::new().analyze(command), context, grants)
}

#[test]
fn a_grant_or_a_mode_change_releases_waiting_requests() {
    let mut policy = Policy::for_profile("kisuke").unwrap();
    let (context, mut grants) = (Context::new().with_session("s"), Grants::new());
    let waiting = ["npm test", "ls", "npm test 2>&1", "make", "make", "frob"]
        .map(|command| judge(&policy, command, &context, &grants));
    grants.add(Grant::new(&waiting[0], &context, Lifetime::Session).unwrap());
    grants.add(Grant::new(&waiting[3], &context, Lifetime::Once).unwrap());
    assert_eq!(policy.released(&waiting, &context, &grants), [0, 2, 3]);
    grants.clear_session("s");
    assert!(policy.released(&waiting, &context, &grants).is_empty());
    policy.set_mode_named("auto").unwrap();
    assert_eq!(policy.released(&waiting, &context, &grants), [0, 1, 2, 3, 4]);
}

#[test]
fn a_policy_is_built_from_text() {
    let policy =
        Policy::from_toml("version = 1\nmode = 'auto'\ndeny = ['make']\nworkspaces = ['/b']")
            .unwrap();
    let context = Context::new().with_cwd("/a").with_resolver(Arc::new(Container));
    let decide = |command| judge(&policy, command, &context, &Grants::new()).decision();
    assert_eq!(
        ["make", "touch /b/x y", "touch link"].map(decide),
        [Decision::Deny, Decision::Allow, Decision::Ask]
    );
    let error = Policy::from_toml("\nallow = 1").unwrap_err().to_string();
    assert!(error.starts_with("line 2: "), "{error}");
}

thread_local! {
static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

struct Counting;

#[expect(unsafe_code, reason = "it only counts, and leaves the work to the system's allocator")]
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[test]
fn deciding_without_rules_or_a_place_does_not_allocate() {
    let (context, grants) = (Context::new(), Grants::new());
    for command in ["git status | wc", "echo $(pwd) 2>&1", "rm -rf x > log", "frob && git push"] {
        for mode in [Mode::Plan, Mode::Ask, Mode::Strict, Mode::Reads] {
            let (policy, analysis) = (Policy::new(mode), Classifier::new().analyze(command));
            let before = ALLOCATIONS.get();
            policy.judge(analysis, &context, &grants);
            assert_eq!(ALLOCATIONS.get(), before, "{mode}: {command}");
        }
    }
}

#[test]
fn approving_any_command_allows_it_and_no_danger() {
    let context = Context::new().with_cwd("/a").with_resolver(Arc::new(Container));
    let command = |line| {
        serde_json::from_str::<serde_json::Value>(line).unwrap()["command"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    let commands: Vec<_> = include_str!("../../corpus/cases.jsonl").lines().map(command).collect();
    let mut heads = Grants::new();
    for policy in [Mode::Ask, Mode::Strict, Mode::Auto].map(Policy::new) {
        for command in &commands {
            let verdict = judge(&policy, command, &context, &Grants::new());
            let Ok(whole) = Grant::new(&verdict, &context, Lifetime::Session) else { continue };
            let parts = Grant::suggested(&verdict, &context, Lifetime::Session).unwrap();
            parts
                .iter()
                .filter(|grant| grant.kind() == ScopeKind::Head)
                .for_each(|grant| heads.add(grant.clone()));
            for grants in [vec![whole], parts] {
                let after = judge(&policy, command, &context, &grants.into_iter().collect());
                assert_eq!(
                    after.decision(),
                    Decision::Allow,
                    "{}: {command}: {}",
                    policy.mode(),
                    after.reason()
                );
            }
        }
    }
    let mut policy = Policy::new(Mode::Auto);
    policy.add_rule(Decision::Allow, "Bash").unwrap();
    for command in &commands {
        let verdict = judge(&policy, command, &context, &heads);
        let mut kinds = verdict.analysis().findings().map(|finding| finding.kind());
        let is_grave = kinds.any(|kind| {
            matches!(kind, FindingKind::Dangerous | FindingKind::Secret | FindingKind::Dynamic)
        });
        assert!(!is_grave || verdict.decision() == Decision::Ask, "{command}");
    }
}

/// A file system that holds one link.
struct Container;

impl Resolver for Container {
    fn entry(&self, path: &Path) -> Entry {
        if path == "/a/link" { Entry::Link("/etc/passwd".into()) } else { Entry::Missing }
    }

    fn read(&self, _: &Path) -> Option<String> {
        None
    }

    fn list(&self, _: &Path) -> Option<Vec<OsString>> {
        None
    }
}

#[test]
fn without_a_place_only_a_written_paths_text_is_checked() {
    let decide = |command| {
        judge(&Policy::new(Mode::Auto), command, &Context::new(), &Grants::new()).decision()
    };
    assert_eq!(
        ["cd /x && git status && cargo test", "touch a /tmp/b"].map(decide),
        [Decision::Allow; 2]
    );
    assert_eq!(["touch /etc/x", "touch ~/x", "touch ../x"].map(decide), [Decision::Ask; 3]);
}

/// Whatever a variable turns out to be, a command that passed with it unknown passes the rule.
#[test]
fn an_unknown_word_never_slips_past_a_deny_rule() {
    const WORDS: &[&str] = &["a", "ab", "b", "-f", "-r", "-rf", "--all", "x=1"];
    let mut random = fastrand::Rng::with_seed(5);
    let mut passed = 0;
    for _ in 0..3000 {
        let mut words = |most| {
            (0..random.usize(0..=most))
                .map(|_| WORDS[random.usize(..WORDS.len())])
                .collect::<Vec<_>>()
                .join(" ")
        };
        let (pattern, before, value, after) = (words(2), words(2), words(2), words(1));
        let ending = ["", "*", ":*", " * b"][random.usize(..4)];
        let mut policy = Policy::new(Mode::Full);
        let rule = format!("Bash(frob {pattern}{ending})");
        policy.add_rule(Decision::Deny, &rule).unwrap();
        let decide = |middle: &str| {
            judge(
                &policy,
                &format!("frob {before} {middle} {after}"),
                &Context::new(),
                &Grants::new(),
            )
            .decision()
        };
        if decide("$X") == Decision::Allow {
            passed += 1;
            assert_eq!(decide(&value), Decision::Allow, "{rule}: frob {before} [{value}] {after}");
        }
    }
    assert!(passed > 100);
}
