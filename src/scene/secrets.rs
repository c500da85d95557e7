//! Keeps API keys out of messages. They live in headers, and in the queries and user info of URLs.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;

use super::Source;

/// What the name of a query's parameter holds if its value is likely to be a secret.
const SECRET_NAMES: [&str; 7] = ["key", "token", "secret", "sig", "auth", "passw", "credential"];
/// A shorter value may be in an address by chance.
const SHORTEST_KEY: usize = 8;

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

/// A source's credit, with its links still sound but without their user info, and without the
/// parameters that are named like keys or that repeat the source's addresses, its headers or `more`.
pub(crate) fn without_keys(credit: &str, source: &Source, more: &str) -> String {
    let headers = source.headers.exposed().map(|(_, value)| value.into());
    let known: Vec<_> = source.addresses().map(|it| it.exposed()).chain(headers).collect();
    let known = known.join(" ") + more;
    let is_secret = |pair: &str| {
        let (name, value) = pair.split_once('=').unwrap_or(("", pair));
        SECRET_NAMES.iter().any(|part| name.to_ascii_lowercase().contains(part))
            || !name.is_empty() && known.contains(pair)
            || value.len() >= SHORTEST_KEY && known.contains(value)
    };
    let ends_link = |c: char| is_boundary(c) || "<>#".contains(c);
    let clean = |word: &str| {
        let (link, end) = word.split_at(word.trim_end_matches(ends_link).len());
        let (path, query) = link.split_at(without_query(link).len());
        let mut clean = path.to_owned();
        let user = user_info(path);
        clean.replace_range(user.start..user.end + usize::from(!user.is_empty()), "");
        let joint = if query.contains("&amp;") { "&amp;" } else { "&" };
        let pairs = query.strip_prefix('?').into_iter().flat_map(|query| query.split(joint));
        for (index, pair) in pairs.filter(|pair| !pair.split('&').any(is_secret)).enumerate() {
            clean.extend([if index == 0 { "?" } else { joint }, pair]);
        }
        clean + end
    };
    credit.split_inclusive(ends_link).map(clean).collect()
}

/// A place up to its query. Even a path may have one, if it is a URL that was mistyped.
pub(crate) fn without_query(place: &str) -> &str {
    &place[..query_at(place).unwrap_or(place.len())]
}

/// Where the `?` is, if the text has what looks like a query.
fn query_at(text: &str) -> Option<usize> {
    text.find('?').filter(|&at| text[at..].contains('=') || text[..at].contains("://"))
}

/// The user info of an address that has no query, without its `@`.
fn user_info(path: &str) -> Range<usize> {
    let host = path.rfind("://").map_or(path.len(), |at| at + 3);
    host..host + path[host..].split('/').next().and_then(|it| it.rfind('@')).unwrap_or(0)
}

fn is_boundary(c: char) -> bool {
    c.is_whitespace() || "\"'`".contains(c)
}

/// What lies between quotes. One that is not closed ends with its line.
fn quotations(text: &str) -> Vec<Range<usize>> {
    let (mut found, mut open, mut previous) = (Vec::new(), None, ' ');
    for (at, c) in text.char_indices() {
        let is_escaped = previous == '\\' && matches!(open, Some(('"', _)));
        match open {
            Some((quote, start)) if c == '\n' || c == quote && !is_escaped => {
                found.push(start..at);
                open = None;
            }
            // After a letter it is an apostrophe.
            None if "\"`".contains(c) || c == '\'' && !previous.is_alphanumeric() => {
                open = Some((c, at + 1));
            }
            _ => {}
        }
        previous = if is_escaped { ' ' } else { c };
    }
    found.extend(open.map(|(_, start)| start..text.len()));
    found
}

/// The query in a stretch of text, up to the end of the stretch.
fn query_in(text: &str, stretch: Range<usize>) -> Option<Range<usize>> {
    query_at(&text[stretch.clone()]).map(|at| stretch.start + at + 1..stretch.end)
}

/// A message with the queries and user info of the addresses in it masked. A query ends with the
/// quotation that it is in, or else with its word.
pub(super) fn masked_addresses(text: &str) -> String {
    let text = starred(text, quotations(text).into_iter().filter_map(|it| query_in(text, it)));
    let mask_word = |word: &str| {
        let query = query_in(word, 0..word.trim_end_matches(is_boundary).len());
        let user = user_info(&word[..query.as_ref().map_or(word.len(), |query| query.start)]);
        starred(word, query.into_iter().chain([user]))
    };
    text.split_inclusive(is_boundary).map(mask_word).collect()
}

/// A line of a scene or a style, with headers' values masked too. `before` is the text above it.
/// Masking keeps the number of characters, so columns still count.
pub(super) fn masked(before: &str, line: &str) -> String {
    let (above, bare) = (without_quoted_marks(before), without_quoted_marks(line));
    let last_table = above.lines().rfind(|line| line.trim_start().starts_with('['));
    let is_in_table = last_table.is_some_and(|table| table.contains(".headers"));
    let unclosed = above.rsplit('}').next().and_then(|rest| rest.split_once("headers"));
    let is_in_braces = unclosed.is_some_and(|(_, rest)| rest.contains('{'));

    let find = |from: usize, marks: &[char]| bare[from..].find(marks).map(|at| from + at);
    let value_after = |from| find(from, &['=', ':']).map(|at| at + 1);
    let until_brace = |start| start..find(start, &['}']).unwrap_or(bare.len());
    let mut secrets = Vec::new();
    if is_in_table || is_in_braces {
        let end = if is_in_table { bare.len() } else { until_brace(0).end };
        secrets.push(value_after(0).filter(|&start| start <= end).unwrap_or(0)..end);
    }
    let mut from = 0;
    while let Some(start) = bare[from..].find("headers").and_then(|at| value_after(from + at)) {
        let is_braced = bare[start..].trim_start().starts_with('{');
        let values = if is_braced { until_brace(start) } else { start..bare.len() };
        from = values.end;
        secrets.push(values);
    }
    // Nothing marks the end of a query that is not in quotes, as one of an override need not be.
    let unquoted = find(0, &['?']).filter(|&at| line[at..].contains('=') || line.contains("://"));
    secrets.extend(unquoted.map(|at| at + 1..line.len()));
    let addresses = masked_addresses(line);
    let either = |(a, b)| if a == '*' { a } else { b };
    starred(line, secrets).chars().zip(addresses.chars()).map(either).collect()
}

/// The text, byte for byte, but for the punctuation that means nothing because it is in quotes.
fn without_quoted_marks(text: &str) -> String {
    let marks = quotations(text).into_iter().flatten();
    let marks = marks.filter(|&at| b"{}=:?".contains(&text.as_bytes()[at]));
    starred(text, marks.map(|at| at..at + 1))
}

fn starred(text: &str, secrets: impl IntoIterator<Item = Range<usize>>) -> String {
    let mut is_secret = vec![false; text.len()];
    secrets.into_iter().flatten().for_each(|at| is_secret[at] = true);
    text.char_indices().map(|(at, c)| if is_secret[at] { '*' } else { c }).collect()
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
            ("", r#"{"headers": {"A": "\"}b"}, "c": 1}"#, r#"{"headers":*************}, "c": 1}"#),
            ("\"headers\": {\n\"A\": \"}\",\n", "\"B\": \"}b\"", "\"B\":*****"),
            ("", "source.a.headers.A=}b", "source.a.headers.A=**"),
            ("", r#"url = "a?b=c 'd&e=f" # g"#, r#"url = "a?**********" # g"#),
            ("", "url=http://a?b=c d", "url=http://a?*****"),
        ] {
            assert_eq!(masked(before, line), expected);
        }
    }

    #[test]
    fn a_message_loses_a_query_with_spaces_and_keeps_what_follows() {
        assert_eq!(
            masked_addresses(r#"it's "http://a?b=c d&e=f", not a?b=c here; `tiles`?"#),
            r#"it's "http://a?*********", not a?*** here; `tiles`?"#
        );
    }

    #[test]
    fn a_credit_keeps_its_links_and_loses_its_keys() {
        let source = Source::vector("https://a/b.json?k=1").header("A", "Bearer 12345678");
        let link = |to: &str| format!("Lost? <a href=\"https://{to}\">Us</a>");
        for (given, expected) in [
            ("a/?utm=1&lang=de#map=3", "a/?utm=1&lang=de#map=3"),
            ("me:pw@a/?apiKey=2&amp;utm=1&amp;k=1&amp;b=2", "a/?utm=1&amp;b=2"),
            ("a/?id=12345678&t=3#top", "a/#top"),
        ] {
            assert_eq!(without_keys(&link(given), &source, "{z}?t=3"), link(expected));
        }
    }
}
