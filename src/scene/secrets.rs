//! Keeps API keys out of messages. They live in headers, and in the queries and user info of URLs.

use std::collections::BTreeMap;
use std::fmt;

/// HTTP headers by name. Their values are never printed.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Headers(BTreeMap<String, String>);

impl Headers {
    /// Adds a header, or replaces the one of that name.
    pub fn insert(&mut self, name: &str, value: impl Into<String>) {
        self.0.insert(name.to_ascii_lowercase(), value.into());
    }

    /// The names and values. The values must not reach a message.
    pub(crate) fn exposed(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (&**name, &**value))
    }
}

impl fmt::Debug for Headers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.0.keys()).finish()
    }
}

impl<'de> serde::Deserialize<'de> for Headers {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // Serde's own message would quote the value.
        let given = BTreeMap::<String, String>::deserialize(deserializer)
            .map_err(|_| serde::de::Error::custom("`headers` must be a table of strings"))?;
        let mut headers = Self::default();
        given.into_iter().for_each(|(name, value)| headers.insert(&name, value));
        Ok(headers)
    }
}

/// A URL without its user info, query and fragment.
pub(super) fn without_secrets(url: &str) -> String {
    let url = url.split(['?', '#']).next().unwrap_or_default();
    let (scheme, rest) = url.split_once("://").unwrap_or(("", url));
    let host_at = rest.split('/').next().and_then(|authority| authority.rfind('@'));
    format!("{scheme}://{}", &rest[host_at.map_or(0, |at| at + 1)..])
}
