//! A source's credit, as plain text.

use std::sync::Arc;

use serde_json::Value as Json;

use super::{SourceError, Store, TileSource, blocking};
use crate::scene::Source;

/// Far above any real credit.
const MAX_CHARS: usize = 1000;

impl TileSource {
    /// What the scene says, or else the source's TileJSON or the archive's metadata.
    pub(super) async fn attribution(
        &self,
        source: &Source,
    ) -> Result<Option<Arc<str>>, SourceError> {
        let of = |json: &Json| json["attribution"].as_str().and_then(plain_text);
        Ok(match (&source.attribution, &self.tilejson, self.store.clone()) {
            (Some(html), ..) => plain_text(html),
            (_, Some(json), _) => of(json),
            (.., Store::Local(container)) => of(&blocking(move || Ok(container.metadata())).await?),
            (.., Store::PmTiles(archive)) => match archive.metadata().await {
                Ok(json) => of(&json),
                Err(error) if error.retry_after.is_some() => return Err(error),
                // The tiles may be sound all the same.
                Err(_) => None,
            },
            _ => None,
        })
    }
}

/// The words that a browser would show, on one line. `None` if there are none.
fn plain_text(mut html: &str) -> Option<Arc<str>> {
    let mut text = String::new();
    while let Some((before, rest)) = html.split_once('<') {
        text += before;
        html = rest;
        if !rest.starts_with(|first: char| first.is_ascii_alphabetic() || "/!".contains(first)) {
            text.push('<');
            continue;
        }
        let name = rest.trim_start_matches('/').split([' ', '/', '>']).next().unwrap_or_default();
        if ["br", "div", "li", "p"].iter().any(|block| block.eq_ignore_ascii_case(name)) {
            text.push(' ');
        }
        html = after_tag(rest);
    }
    text += html;
    let text = html_escape::decode_html_entities(&text);
    let words = text.split(|it: char| it.is_whitespace() || it.is_control());
    let line = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    (!line.is_empty()).then(|| line.chars().take(MAX_CHARS).collect::<String>().into())
}

/// What follows the first `>` that is not in a quoted value.
fn after_tag(tag: &str) -> &str {
    let (mut quote, mut before) = (None, ' ');
    let is_end = |next| {
        match quote {
            None if before == '=' && matches!(next, '"' | '\'') => quote = Some(next),
            Some(open) if open == next => quote = None,
            _ => {}
        }
        before = next;
        next == '>' && quote.is_none()
    };
    tag.split_once(is_end).map_or("", |(_, rest)| rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn html_becomes_the_words_that_it_shows() {
        for (html, text) in [
            ("<a href=\"https://a.example/?x>1\">&copy; Ann</a>&nbsp;\n &amp; Bo", "© Ann & Bo"),
            ("&#169; Open<b>Street</b>Map<BR/>G&eacute;o", "© OpenStreetMap Géo"),
            ("1 < 2 &lt;a&gt; AT&T", "1 < 2 <a> AT&T"),
            ("cut <a href='short", "cut"),
        ] {
            assert_eq!(plain_text(html).as_deref(), Some(text));
        }
        assert_eq!(plain_text(" <a></a> "), None);
        assert_eq!(plain_text(&"é<".repeat(9999)).unwrap().chars().count(), MAX_CHARS);
    }
}
