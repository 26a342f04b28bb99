//! What a command's targets are, here. This stage is the only caller of a [`Resolver`], and it
//! decides nothing.

mod checkout;
mod confinement;
mod context;
mod disk;
mod drives;
mod git;
mod git_key;
mod glob;
mod implied;
mod inside;
mod local;
mod loss;
mod memo;
mod modules;
mod policy_files;
mod reach;
mod resolver;
mod secrets;
mod workspace;
mod zone;

pub use checkout::Checkout;
pub(crate) use confinement::{Problem, may_stray, steers};
pub use context::Context;
use disk::Disk;
pub(crate) use disk::below;
use git::Repository;
pub(crate) use git_key::GitKeys;
pub(crate) use glob::Glob;
pub(crate) use implied::Values;
pub(crate) use inside::{Body, Run};
pub use inside::{Inside, InsideFinding};
pub use local::LocalDisk;
pub use loss::{Loss, LossKind};
pub(crate) use loss::{Losses, Stake};
pub(crate) use reach::{Reals, Unknown, join};
use resolver::Listing;
pub use resolver::{Entry, Resolver};
pub(crate) use workspace::Workspace;
pub(crate) use zone::Zone;

use crate::Analysis;

/// The facts about one command in one context, as they are before it runs. Each is fetched when it
/// is first asked for.
pub(crate) struct Place<'a> {
    pub analysis: &'a Analysis,
    pub context: &'a Context,
    pub workspace: &'a Workspace,
    disk: Disk<'a>,
    history: std::cell::OnceCell<implied::History>,
    modules: std::cell::OnceCell<Result<(), Problem>>,
    losses: std::cell::OnceCell<Option<std::sync::Arc<Losses>>>,
}

impl<'a> Place<'a> {
    #[inline]
    pub fn new(analysis: &'a Analysis, context: &'a Context) -> Self {
        let workspace = context.workspace().unwrap_or_else(|| Workspace::nowhere());
        let disk = Disk::new(&*workspace.resolver).working_in(&workspace.cwd);
        Self {
            analysis,
            context,
            workspace,
            disk,
            history: Default::default(),
            modules: Default::default(),
            losses: Default::default(),
        }
    }

    /// Whether the context says where the command runs. If not, paths go by their text.
    pub fn is_known(&self) -> bool {
        self.context.cwd().is_some()
    }
}
