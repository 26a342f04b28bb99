//! Which paths and variables matter: secrets, vital directories, and settings that steer programs.
//!
//! Paths are judged by their text. One may start with `~` or `~user`, hold `.` and `..`, and hold
//! `'\0'` for text that is unknown until run time. `glob` says whether `*`, `?` and `[` are active.
//! Case is ignored, as on macOS, and a backslash separates names, as on Windows.

mod environment;
mod path;
mod pattern;
mod secret_lists;
mod secret_paths;
mod secret_variables;
mod sieve;
mod steering;
mod system_paths;
mod usual_places;

pub use environment::{Export, exported, is_plain_variable};
pub use path::{from_drive, is_windows_path};
pub use secret_paths::{is_environment_file, is_plain_source, is_secret_path};
pub use secret_variables::{is_secret_field, is_secret_variable, names_secret_file};
pub use steering::{POLICY_FILES, PROJECT_FILE, is_steering, mentions_policy};
pub use system_paths::{change_hazard, is_system_program_directory, is_vital};
pub use usual_places::usual_place;

/// Calls `judge` with the text in lower case, which is only copied if it has a capital.
fn with_lowercase<T>(text: &str, judge: impl FnOnce(&str) -> T) -> T {
    if !crate::scan::any(text.as_bytes(), |block| block.is_in(b'A'..=b'Z')) {
        return judge(text);
    }
    judge(&text.to_ascii_lowercase())
}

/// Asserts a predicate over two lists of words separated by white space.
#[cfg(test)]
#[track_caller]
fn check(predicate: impl Fn(&str) -> bool, holds: &str, fails: &str) {
    let missed = holds.split_whitespace().filter(|word| !predicate(word));
    let wrong: Vec<_> =
        missed.chain(fails.split_whitespace().filter(|word| predicate(word))).collect();
    assert!(wrong.is_empty(), "misjudged: {wrong:?}");
}
