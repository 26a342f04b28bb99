//! What is wrong with a user's catalog.

use std::fmt;

/// A catalog that could not be loaded. Its message names the line or the entry, and the cause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CatalogError(String);

impl CatalogError {
    /// From entries' names and what is wrong with each.
    pub(crate) fn in_entries(faults: &[(String, String)]) -> Self {
        let line = |(name, cause): &(_, _)| {
            crate::visible(&format!("entry `{name}`: {cause}")).into_owned()
        };
        Self(faults.iter().map(line).collect::<Vec<_>>().join("\n"))
    }

    pub(crate) fn in_toml(error: &toml::de::Error, text: &str) -> Self {
        let before = error.span().and_then(|span| text.get(..span.start));
        let place = before.map(|before| format!("line {}: ", before.split('\n').count()));
        Self(format!("{}{}", place.unwrap_or_default(), crate::visible(error.message())))
    }
}

impl fmt::Display for CatalogError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for CatalogError {}
