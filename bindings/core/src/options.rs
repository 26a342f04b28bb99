//! From a binding's options to a classifier, a policy and a place.

use std::env;
use std::path::{self, Path, PathBuf};

use serde::Deserialize;
use shell_classify::{Classifier, Context, Decision, Grants, Policy, Verdict};

use crate::Error;

/// Grants are held under this id, so they follow the session into any directory.
const SESSION: &str = "session";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Options {
    mode: Option<String>,
    profile: Option<String>,
    config: Option<String>,
    allow: Option<Strings>,
    ask: Option<Strings>,
    deny: Option<Strings>,
    cwd: Option<String>,
    workspace: Option<Strings>,
    planning: Option<bool>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a string or a list of strings")]
enum Strings {
    One(String),
    Many(Vec<String>),
}

fn each(strings: &Option<Strings>) -> &[String] {
    match strings {
        None => &[],
        Some(Strings::One(string)) => std::slice::from_ref(string),
        Some(Strings::Many(strings)) => strings,
    }
}

impl Options {
    fn parse(json: &str) -> Result<Self, Error> {
        // By way of a map, since a derived parser would also take a list.
        let fields: serde_json::Map<_, _> = serde_json::from_str(json)
            .map_err(|error| format!("the options must be a JSON object of valid text: {error}"))?;
        serde_path_to_error::deserialize(serde_json::Value::Object(fields))
            .map_err(|error| format!("option {error}").into())
    }

    fn classifier(&self) -> Result<Classifier, Error> {
        let config: toml::Table = self.config.as_deref().unwrap_or_default().parse()?;
        Ok(match config.get("commands") {
            Some(commands) => Classifier::new().with_catalog(&toml::to_string(commands)?)?,
            None => Classifier::new(),
        })
    }

    fn policy(&self) -> Result<Policy, Error> {
        let mut policy = match (&self.config, &self.profile) {
            (Some(_), Some(_)) => return Err("with `config`, name the profile in its text".into()),
            (Some(config), None) => Policy::from_toml(config)?,
            (None, Some(profile)) => Policy::for_profile(profile)?,
            (None, None) => Policy::default(),
        };
        if let Some(mode) = &self.mode {
            policy.set_mode_named(mode)?;
        }
        for (decision, patterns) in [
            (Decision::Allow, &self.allow),
            (Decision::Ask, &self.ask),
            (Decision::Deny, &self.deny),
        ] {
            each(patterns).iter().try_for_each(|pattern| policy.add_rule(decision, pattern))?;
        }
        Ok(policy)
    }

    /// It has no place unless the options give one.
    fn context(&self) -> Result<Context, Error> {
        let mut context = Context::new().with_planning(self.planning.unwrap_or_default());
        for directory in each(&self.workspace) {
            context = context.with_workspace(absolute(directory)?);
        }
        if let Some(cwd) = &self.cwd {
            context = context.with_cwd(absolute(cwd)?);
        }
        Ok(context)
    }
}

fn absolute(directory: &str) -> Result<PathBuf, Error> {
    path::absolute(directory).map_err(|cause| format!("the path {directory:?}: {cause}").into())
}

fn on_this_machine(context: Context) -> Context {
    env::home_dir().into_iter().fold(context.with_temporary(env::temp_dir()), Context::with_home)
}

/// Judges commands without grants. It reads no configuration file.
#[derive(Debug)]
pub struct Judge {
    pub(crate) classifier: Classifier,
    pub(crate) policy: Policy,
    pub(crate) context: Context,
    /// The `cwd` option, where no workspace was named.
    implied_workspace: Option<PathBuf>,
}

impl Judge {
    /// From a JSON object of options. As in `classify batch`, there are no checks of place unless
    /// they name a directory.
    pub fn for_corpus(options: &str) -> Result<Self, Error> {
        let options = Options::parse(options)?;
        let policy = options.policy()?;
        let mut context = options.context()?;
        let cwd = context.cwd().map(Path::to_owned);
        if cwd.is_some() {
            context = on_this_machine(context);
        }
        let implied_workspace = cwd.filter(|_| each(&options.workspace).is_empty());
        Ok(Self { classifier: options.classifier()?, policy, context, implied_workspace })
    }

    /// As in `classify check`, commands run in the current directory unless the options name one.
    pub(crate) fn for_session(options: &str) -> Result<Self, Error> {
        let mut judge = Self::for_corpus(options)?;
        if judge.context.cwd().is_none() {
            judge.context = on_this_machine(judge.context.with_cwd(absolute(".")?));
        }
        Ok(Self { context: judge.context.with_session(SESSION), ..judge })
    }

    /// The context of a command that starts in another directory. An agent often chooses that
    /// directory, so it must not move a workspace that the options gave.
    pub(crate) fn context_in(&self, cwd: &Path) -> Context {
        let cwd = self.context.cwd().map_or_else(|| cwd.to_owned(), |base| base.join(cwd));
        let context = self.context.clone().with_cwd(cwd);
        self.implied_workspace.iter().fold(context, Context::with_workspace)
    }

    /// Judges text that need not be UTF-8.
    pub fn judge(&self, command: &[u8]) -> Verdict {
        self.policy.judge(self.classifier.analyze_bytes(command), &self.context, &Grants::new())
    }
}
