//! Reading a verdict.

use std::ffi::c_char;

use classify_core::{Decision, Error, Verdict};

use crate::boundary::{free, owned, quietly, required};

/// A decision about one command, with its grounds.
pub struct classify_verdict(pub(crate) Verdict);

/// What to do with a command.
#[repr(C)]
#[derive(Default)]
pub enum classify_decision {
    /// Let a person decide. It is zero, so that a value left unset allows nothing.
    #[default]
    CLASSIFY_ASK = 0,
    /// Run it without a prompt.
    CLASSIFY_ALLOW = 1,
    /// Refuse it.
    CLASSIFY_DENY = 2,
}

pub unsafe fn verdict_at<'a>(verdict: *const classify_verdict) -> Result<&'a Verdict, Error> {
    Ok(&unsafe { required(verdict, "verdict") }?.0)
}

/// What to do. For the NULL of a failed check it is `CLASSIFY_ASK`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn classify_verdict_decision(
    verdict: *const classify_verdict,
) -> classify_decision {
    quietly(|| {
        Ok(match unsafe { verdict_at(verdict) }?.decision() {
            Decision::Allow => classify_decision::CLASSIFY_ALLOW,
            Decision::Ask => classify_decision::CLASSIFY_ASK,
            Decision::Deny => classify_decision::CLASSIFY_DENY,
        })
    })
}

/// A sentence that says why.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn classify_verdict_reason(verdict: *const classify_verdict) -> *mut c_char {
    quietly(|| Ok(owned(&unsafe { verdict_at(verdict) }?.reason())))
}

/// The text that spans count bytes of: the command, or for an argv its quoted words.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn classify_verdict_text(verdict: *const classify_verdict) -> *mut c_char {
    quietly(|| Ok(owned(unsafe { verdict_at(verdict) }?.analysis().text())))
}

/// The whole verdict, as `classify check --json` prints it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn classify_verdict_json(verdict: *const classify_verdict) -> *mut c_char {
    quietly(|| Ok(owned(&unsafe { verdict_at(verdict) }?.to_json())))
}

/// Frees a verdict.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn classify_verdict_free(verdict: *mut classify_verdict) {
    unsafe { free(verdict) }
}
