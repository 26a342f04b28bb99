//! Pointers, errors and panics at the boundary.

use std::ffi::{CStr, CString, c_char};
use std::panic::{self, AssertUnwindSafe};
use std::{ptr, slice};

use classify_core::Error;

/// Runs a call's body. A failure or a panic gives `None`, and a message if `error` is not null.
pub unsafe fn guard<T>(
    error: *mut *mut c_char,
    body: impl FnOnce() -> Result<T, Error>,
) -> Option<T> {
    let outcome = panic::catch_unwind(AssertUnwindSafe(body))
        .unwrap_or_else(|_| Err("an internal error stopped the classifier".into()));
    if !error.is_null() {
        let message = outcome.as_ref().err().map(|cause| owned(&cause.to_string()));
        unsafe { error.write(message.unwrap_or_default()) };
    }
    outcome.ok()
}

/// Like [`guard`], for a call with no message. A failure gives null, zero or false.
pub fn quietly<T: Default>(body: impl FnOnce() -> Result<T, Error>) -> T {
    unsafe { guard(ptr::null_mut(), body) }.unwrap_or_default()
}

/// A string for the caller to free.
pub fn owned(text: &str) -> *mut c_char {
    CString::new(text.replace('\0', "\\0")).unwrap_or_default().into_raw()
}

pub fn boxed<T>(value: T) -> *mut T {
    Box::into_raw(Box::new(value))
}

pub unsafe fn free<T>(pointer: *mut T) {
    quietly(|| {
        if !pointer.is_null() {
            drop(unsafe { Box::from_raw(pointer) });
        }
        Ok(())
    });
}

pub unsafe fn required<'a, T>(pointer: *const T, name: &str) -> Result<&'a T, Error> {
    unsafe { pointer.as_ref() }.ok_or_else(|| is_null(name))
}

/// An empty array may be null.
pub unsafe fn array<'a, T>(start: *const T, length: usize, name: &str) -> Result<&'a [T], Error> {
    match length {
        0 => Ok(&[]),
        _ if start.is_null() => Err(is_null(name)),
        _ if length > isize::MAX as usize / size_of::<T>() => Err("the length is negative".into()),
        _ => Ok(unsafe { slice::from_raw_parts(start, length) }),
    }
}

pub unsafe fn bytes<'a>(string: *const c_char, name: &str) -> Result<&'a [u8], Error> {
    if string.is_null() {
        return Err(is_null(name));
    }
    Ok(unsafe { CStr::from_ptr(string) }.to_bytes())
}

pub unsafe fn text<'a>(string: *const c_char, name: &str) -> Result<&'a str, Error> {
    str::from_utf8(unsafe { bytes(string, name) }?)
        .map_err(|_| format!("`{name}` is not UTF-8").into())
}

pub unsafe fn optional<'a>(string: *const c_char, name: &str) -> Result<Option<&'a str>, Error> {
    (!string.is_null()).then(|| unsafe { text(string, name) }).transpose()
}

fn is_null(name: &str) -> Error {
    format!("`{name}` is NULL").into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_error() {
        let mut error = ptr::null_mut();
        assert_eq!(unsafe { guard::<()>(&raw mut error, || panic!("on purpose")) }, None);
        let message = unsafe { CString::from_raw(error) };
        assert_eq!(message.to_str(), Ok("an internal error stopped the classifier"));
    }
}
