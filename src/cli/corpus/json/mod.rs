//! JSON lines and JSON documents.

mod document;
mod selector;
mod view;

pub(super) use document::Document;
pub(super) use selector::{Selector, Survey};
pub(super) use view::{Json, Object, describe_error};
