//! The `classify` command.

fn main() {}
