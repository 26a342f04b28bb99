//! The edge: the environment and the files that make up a policy, and the stored grants.

mod edit;
mod foreign;
mod load;
mod locations;
mod project;
mod reviewer;
mod store;
mod trust;

pub(crate) use edit::RuleFile;
pub(crate) use load::{Choices, Configuration, loosening_rules};
pub(crate) use locations::Locations;
pub(crate) use locations::{create_private_directory, private_options};
pub(crate) use project::{PROJECT_FILES, Project};
pub(crate) use store::Row;
