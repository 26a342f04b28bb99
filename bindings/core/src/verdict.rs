//! A verdict as a binding hands it out.

use std::ops::Deref;
use std::sync::Arc;

use serde_json::Value;
use shell_classify::Context;

use crate::Units;

/// A verdict with the place it was made in, so that a grant binds what the person was shown.
#[derive(Debug)]
pub struct Verdict {
    pub(crate) inner: shell_classify::Verdict,
    pub(crate) context: Arc<Context>,
    pub(crate) units: Units,
}

impl Deref for Verdict {
    type Target = shell_classify::Verdict;

    fn deref(&self) -> &Self::Target {
        &self.inner
    }
}

impl Verdict {
    /// What `classify check --json` prints, with spans in the caller's units.
    pub fn to_json(&self) -> String {
        self.units.verdict_json(&self.inner)
    }
}

impl Units {
    /// The verdict as JSON, with spans in these units.
    pub fn verdict_json(self, verdict: &shell_classify::Verdict) -> String {
        const INFALLIBLE: &str = "a verdict has only string keys";
        let text = verdict.analysis().text();
        if self == Self::Bytes || text.is_ascii() {
            return serde_json::to_string(verdict).expect(INFALLIBLE);
        }
        let positions = self.positions(text);
        let mut json = serde_json::to_value(verdict).expect(INFALLIBLE);
        for list in ["findings", "commands"] {
            let items = json[list].as_array_mut().into_iter().flatten();
            for offset in items.filter_map(|item| item["span"].as_array_mut()).flatten() {
                let byte = offset.as_u64().unwrap_or_default() as usize;
                *offset = Value::from(positions[byte.min(text.len())]);
            }
        }
        json.to_string()
    }
}
