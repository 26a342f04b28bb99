//! The meaning of a program's words, according to the catalog.

mod builtins;
mod call;
mod code;
mod effects;
mod files;
mod find;
mod forms;
mod git_config;
mod invoke;
mod matcher;
mod operands;
mod roles;
mod wrappers;
