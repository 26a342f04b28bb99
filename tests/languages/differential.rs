//! Generates programs and runs the ones that look harmless.

use std::collections::BTreeSet;
use std::{env, fs};

use fastrand::Rng;
use shell_classify::unstable::languages::{Effect, Scan, effects};

use crate::sandbox;

/// Programs for each language, unless `CLASSIFY_LANGUAGE_CASES` says otherwise.
const DEFAULT_CASES: usize = 300;
/// How many programs that do have effects are run, to show that an effect is noticed.
const CONTROLS: usize = 100;

pub struct Language {
    pub scan: Scan,
    /// Shell commands that run the program in `$1`, and leave a file if the payload acted.
    pub runners: &'static [&'static str],
    pub payloads: &'static [&'static str],
    /// Programs with a `§` wherever noise or the payload goes.
    pub frames: &'static [&'static str],
    pub noise: &'static [&'static str],
    /// Programs that are tried besides the random ones.
    pub enumerated: Vec<String>,
}

impl Language {
    pub fn check(&self, name: &str, programs: &[&str]) {
        if !sandbox::available(name, programs) {
            return;
        }
        let cases =
            env::var("CLASSIFY_LANGUAGE_CASES").map_or(DEFAULT_CASES, |n| n.parse().unwrap());
        let (mut harmless, controls) = (self.sample(cases, true), self.sample(CONTROLS, false));
        harmless.extend(
            self.enumerated.iter().filter(|text| effects(self.scan, text).is_empty()).cloned(),
        );
        for runner in self.runners {
            assert!(!acting(runner, &controls).is_empty(), "no effect was noticed of {runner}");
        }
        let acted = self.runners.iter().map(|runner| (runner, acting(runner, &harmless)));
        let missed: Vec<_> = acted.filter(|(_, programs)| !programs.is_empty()).collect();
        assert!(missed.is_empty(), "effects were missed: {missed:#?}");
    }

    fn sample(&self, count: usize, harmless: bool) -> Vec<String> {
        let mut random = Rng::with_seed(1);
        let mut programs = BTreeSet::new();
        while programs.len() < count {
            let program = self.generate(&mut random);
            let found = effects(self.scan, &program);
            if found.is_empty() == harmless && !found.contains(&Effect::Unparsed) {
                programs.insert(program);
            }
        }
        programs.into_iter().collect()
    }

    fn generate(&self, random: &mut Rng) -> String {
        let pieces: Vec<_> = random.choice(self.frames).unwrap().split('§').collect();
        let payload_gap = random.usize(1..pieces.len());
        let noisiness = random.usize(1..=3);
        let mut program = pieces[0].to_owned();
        for (gap, piece) in pieces.iter().enumerate().skip(1) {
            self.add_noise(&mut program, random, noisiness);
            if gap == payload_gap {
                program += random.choice(self.payloads).unwrap();
                self.add_noise(&mut program, random, noisiness);
            }
            program += piece;
        }
        program
    }

    fn add_noise(&self, program: &mut String, random: &mut Rng, most: usize) {
        for _ in 0..random.usize(..=most).saturating_sub(random.usize(..2)) {
            *program += random.choice(self.noise).unwrap();
        }
    }
}

/// The programs that leave a file behind.
fn acting<'a>(runner: &str, programs: &'a [String]) -> Vec<&'a String> {
    let script = format!(
        r#"run() {{ ulimit -t 1 -f 64; {runner}; }}
        export DECOY=decoy-value index=0
        shopt -s dotglob
        cd /tmp && echo a >input
        while IFS= read -rd '' program; do
            (run "$program") </dev/null &>/dev/null
            files=(*)
            if [[ ${{files[*]}} != input ]]; then echo $index; rm -f -- *; echo a >input; fi
            index=$((index + 1))
        done <{}/programs"#,
        sandbox::ROOT
    );
    let directory = tempfile::tempdir().unwrap();
    fs::write(directory.path().join("programs"), programs.join("\0") + "\0").unwrap();
    let output = sandbox::command(directory.path(), "bash").args(["-c", &script]).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let indices = String::from_utf8(output.stdout).unwrap();
    indices.lines().map(|index| &programs[index.parse::<usize>().unwrap()]).collect()
}
