//! The options of every subcommand that judges, and what they load.

use std::path::PathBuf;

use clap::Args;

use crate::{Analysis, Classifier, Context, Grants, Mode, Policy, PolicyError, Verdict};

#[derive(Args, Clone, Debug, Default)]
pub(crate) struct JudgeOptions {
    /// plan, ask, strict (the default), reads, auto, guarded or full; with a profile, its own names
    #[arg(long)]
    pub mode: Option<String>,
    /// Follow a harness's permission model: kin, kimi, fx, kisuke or fermata
    #[arg(long, value_name = "NAME")]
    pub profile: Option<String>,
    /// Where the command would run [default: the current directory]
    #[arg(long, value_name = "DIR")]
    pub cwd: Option<PathBuf>,
    /// A directory of the project; repeatable [default: the git top level, else --cwd]
    #[arg(long, value_name = "DIR")]
    pub workspace: Vec<PathBuf>,
    /// Whose session grants apply
    #[arg(long, value_name = "ID")]
    pub session: Option<String>,
    /// Deny everything
    #[arg(long)]
    pub planning: bool,
    /// Deny `git push` and `gh pr merge`, ahead of every rule and grant
    #[arg(long)]
    pub no_publish: bool,
}

/// What a harness says about a request. Flags beat it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Situation {
    pub cwd: Option<PathBuf>,
    pub project: Option<PathBuf>,
    pub session: Option<String>,
    pub planning: bool,
    /// The mode to use if the user chose none.
    pub default_mode: Option<Mode>,
}

/// Configuration, profile and grants, loaded once.
pub(crate) struct Judge {
    pub classifier: Classifier,
    pub policy: Policy,
    pub context: Context,
    pub grants: Grants,
    /// Whether a flag, the environment, a file or a profile set the mode.
    pub mode_chosen: bool,
    /// Remarks for standard error, such as a deprecated mode name.
    pub notes: Vec<String>,
}

impl Judge {
    pub fn load(options: &JudgeOptions, situation: &Situation) -> Result<Self, PolicyError> {
        let mut judge = Self::load_for_corpus(options)?;
        if let Some(mode) = situation.default_mode.filter(|_| !judge.mode_chosen) {
            judge.policy.set_mode(mode);
        }
        judge.context = judge.context.with_planning(options.planning || situation.planning);
        Ok(judge)
    }

    /// With no workspace and no checks of place, unless the options give one.
    pub fn load_for_corpus(options: &JudgeOptions) -> Result<Self, PolicyError> {
        let mode = options.mode.as_deref().map(str::parse).transpose()?;
        Ok(Self {
            classifier: Classifier::new(),
            policy: Policy::new(mode.unwrap_or_default()),
            context: Context::new().with_planning(options.planning),
            grants: Grants::new(),
            mode_chosen: mode.is_some(),
            notes: Vec::new(),
        })
    }

    pub fn judge(&self, command: &str) -> Verdict {
        self.decide(self.classifier.analyze(command))
    }

    pub fn judge_bytes(&self, command: &[u8]) -> Verdict {
        self.decide(self.classifier.analyze_bytes(command))
    }

    pub fn decide(&self, analysis: Analysis) -> Verdict {
        self.policy.judge(analysis, &self.context, &self.grants)
    }

    pub fn print_notes(&self) {
        self.notes.iter().for_each(|note| anstream::eprintln!("classify: {note}"));
    }
}
