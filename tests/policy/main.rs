//! Modes, rules, grants and profiles, through the real binary and the library.
#![cfg(all(unix, feature = "cli"))]

mod check;
mod configuration;
mod grants;
mod library;
mod modes;
mod profiles;
mod rules;
mod world;
