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

/// Text with the queries and user info of the addresses in it masked, as parsers' messages need.
/// Masking keeps the number of characters, so columns still count.
pub(crate) fn masked_addresses(text: &str) -> String {
    let mask_one = |word: &str| {
        let query = word.find('?').filter(|&at| word[at..].contains('=') || word.contains("://"));
        let (path, query) = word.split_at(query.map_or(word.len(), |at| at + 1));
        let host = path.rfind("://").map_or(path.len(), |at| at + 3);
        let user = path[host..].split('/').next().and_then(|authority| authority.rfind('@'));
        let end = query.trim_end_matches(is_boundary).len();
        starred(path, host..host + user.unwrap_or(0)) + &starred(query, 0..end)
    };
    text.split_inclusive(is_boundary).map(mask_one).collect()
}

fn is_boundary(c: char) -> bool {
    c.is_whitespace() || "\"'`".contains(c)
}

/// A line of a scene or a style, with headers' values masked too. `before` is the text above it.
pub(super) fn masked(before: &str, line: &str) -> String {
    let last_table = before.lines().rfind(|line| line.trim_start().starts_with('['));
    let is_open = |(_, rest): (&str, &str)| rest.contains('{') && !rest.contains('}');
    let is_among_headers = last_table.is_some_and(|table| table.contains(".headers"))
        || before.rsplit_once("headers").is_some_and(is_open);
    let mask_values = |(index, part): (usize, &str)| {
        let start = if index == 0 && is_among_headers { Some(0) } else { part.find("headers") };
        let start = start.and_then(|start| Some(start + part[start..].find(['=', ':'])? + 1));
        starred(part, start.map_or(0..0, |start| start..part.trim_end_matches('}').len()))
    };
    masked_addresses(line).split_inclusive('}').enumerate().map(mask_values).collect()
}

fn starred(text: &str, secret: std::ops::Range<usize>) -> String {
    text.char_indices().map(|(at, c)| if secret.contains(&at) { '*' } else { c }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quoted_line_keeps_all_but_its_secrets() {
        for (before, line, expected) in [
            (
                "",
                "url = 'https://me:pw@host/a?key=é1' # b",
                "url = 'https://*****@host/a?******' # b",
            ),
            ("", "headers = { Key = 'abc' }", "headers =***************}"),
            ("", "headers.Key = 'abc", "headers.Key =*****"),
            ("[source.a.headers]\n", "Key = 'abc'", "Key =******"),
            ("[source.a.headers]\n[sky]\n", "sky = 'red'", "sky = 'red'"),
            ("\"headers\": {\n", "\"Key\": \"abc\"", "\"Key\":******"),
        ] {
            assert_eq!(masked(before, line), expected);
        }
    }
}
