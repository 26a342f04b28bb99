//! The C ABI. `include/shell_classify.h` is generated from these files, and begins with the rules
//! that every caller must keep.

// Those rules are the one safety contract of every function here.
#![allow(non_camel_case_types, clippy::missing_safety_doc, clippy::undocumented_unsafe_blocks)]

mod boundary;
mod session;
mod verdict;

use std::ffi::{CString, c_char};

/// The library's version. Do not free it.
#[unsafe(no_mangle)]
pub extern "C" fn classify_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// Frees a `char *` that this library returned.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn classify_string_free(string: *mut c_char) {
    if !string.is_null() {
        drop(unsafe { CString::from_raw(string) });
    }
}
