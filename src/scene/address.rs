//! Where a document or a source is, and how one document names another.

use std::borrow::Cow;
use std::fmt;
use std::path::{Path, PathBuf};

use url::Url;

use super::ParseError;
use super::secrets::without_secrets;

/// A file format that holds a pyramid of tiles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Archive {
    /// PMTiles version 3.
    #[default]
    PmTiles,
    /// MBTiles 1.3.
    MbTiles,
}

impl Archive {
    const ALL: [Self; 2] = [Self::PmTiles, Self::MbTiles];

    /// The file extension, which is also the scheme of an address.
    pub fn extension(self) -> &'static str {
        &self.suffix()[1..]
    }

    pub(crate) fn suffix(self) -> &'static str {
        match self {
            Self::PmTiles => ".pmtiles",
            Self::MbTiles => ".mbtiles",
        }
    }
}

/// A local path or a URL, which may be a template and may follow `pmtiles://` or `mbtiles://`.
///
/// It is printed without its query and user info, which may hold an API key.
///
/// ```
/// let style = hairpin::Address::from("https://example.com/maps/day.json?key=1234");
/// assert_eq!(style.to_string(), "https://example.com/maps/day.json");
/// assert_eq!(style.join("../{z}/{x}/{y}.mvt")?, "https://example.com/{z}/{x}/{y}.mvt".into());
/// assert!(style.join("file:///home/me/track.geojson").is_err());
/// # Ok::<(), hairpin::ParseError>(())
/// ```
#[derive(Clone, PartialEq, Eq, Hash, serde::Deserialize)]
#[serde(from = "String")]
pub struct Address {
    /// The format, if a prefix states it.
    prefix: Option<Archive>,
    place: Place,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Place {
    File(PathBuf),
    /// As written, because parsing it would escape the braces of a template.
    Url(String),
}

impl Address {
    /// What a reference means in the document at this address. A document that is not a local
    /// file cannot name one.
    pub fn join(&self, reference: &str) -> Result<Self, ParseError> {
        let (prefix, reference) = split_prefix(reference);
        let place = match (&self.place, Place::parse(reference)) {
            (_, url @ Place::Url(_)) => url,
            (Place::File(document), Place::File(path)) => {
                Place::File(document.parent().unwrap_or(Path::new("")).join(path))
            }
            (Place::Url(document), Place::File(_)) => {
                let url = Url::parse(document).and_then(|document| document.join(reference));
                let url = url.map_err(|error| ParseError::new(format!("not a URL: {error}")))?;
                if !matches!(url.scheme(), "http" | "https") {
                    return Err(ParseError::new("a document from a server cannot name a file"));
                }
                Place::Url(url.as_str().replace("%7B", "{").replace("%7D", "}"))
            }
        };
        Ok(Self { prefix, place })
    }

    /// The address with more text at the end of its path, before any query.
    pub fn with_suffix(&self, suffix: &str) -> Self {
        self.edited(|text| {
            let end = if self.path().is_some() { None } else { text.find(['?', '#']) };
            let (path, query) = text.split_at(end.unwrap_or(text.len()));
            format!("{path}{suffix}{query}")
        })
    }

    /// The path, if this is a local file.
    pub fn path(&self) -> Option<&Path> {
        if let Place::File(path) = &self.place { Some(path) } else { None }
    }

    /// Whether this is read over HTTP or HTTPS.
    pub fn is_remote(&self) -> bool {
        let Place::Url(url) = &self.place else { return false };
        ["http", "https"].iter().any(|scheme| after_scheme(url, scheme).is_some())
    }

    /// The format, if this is an archive by its prefix or its extension.
    pub fn archive(&self) -> Option<Archive> {
        let extension = self.extension();
        self.prefix.or(Archive::ALL.into_iter().find(|archive| archive.extension() == extension))
    }

    /// The extension of the path, in lower case.
    pub(crate) fn extension(&self) -> String {
        let shown = PathBuf::from(self.to_string());
        shown.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
    }

    /// The path or the URL in full. It must not reach a message.
    pub(crate) fn exposed(&self) -> Cow<'_, str> {
        match &self.place {
            Place::File(path) => path.to_string_lossy(),
            Place::Url(url) => url.into(),
        }
    }

    /// The same kind of place with other text, so that no edit can make a file of a URL.
    pub(crate) fn edited(&self, edit: impl FnOnce(&str) -> String) -> Self {
        let text = edit(&self.exposed());
        let place = match self.place {
            Place::File(_) => Place::File(text.into()),
            Place::Url(_) => Place::Url(text),
        };
        Self { place, ..*self }
    }

    /// Makes a relative path start from `folder`.
    pub(super) fn resolve_against(&mut self, folder: &Path) {
        if let Place::File(path) = &mut self.place {
            *path = folder.join(&path);
        }
    }
}

impl Place {
    fn parse(text: &str) -> Self {
        if let Some(rest) = after_scheme(text, "file") {
            // MapLibre Native also takes a relative path after `file://`.
            let absolute = Url::parse(text).ok().and_then(|url| url.to_file_path().ok());
            return Self::File(absolute.unwrap_or_else(|| rest.into()));
        }
        let is_scheme = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
        match text.split_once("://") {
            Some((scheme, _)) if is_scheme(scheme) => Self::Url(text.into()),
            _ => Self::File(text.into()),
        }
    }
}

fn after_scheme<'a>(text: &'a str, scheme: &str) -> Option<&'a str> {
    let (found, rest) = text.split_once("://")?;
    found.eq_ignore_ascii_case(scheme).then_some(rest)
}

fn split_prefix(text: &str) -> (Option<Archive>, &str) {
    let split = |archive: Archive| Some((Some(archive), after_scheme(text, archive.extension())?));
    Archive::ALL.into_iter().find_map(split).unwrap_or((None, text))
}

impl<T: AsRef<Path>> From<T> for Address {
    fn from(text: T) -> Self {
        match text.as_ref().to_str().map(split_prefix) {
            Some((prefix, rest)) => Self { prefix, place: Place::parse(rest) },
            None => Self { prefix: None, place: Place::File(text.as_ref().into()) },
        }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.place {
            Place::File(path) => path.display().fmt(f),
            Place::Url(url) => f.write_str(&without_secrets(url)),
        }
    }
}

impl fmt::Debug for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_string().fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn references_start_from_their_document() {
        let (file, web) = ("maps/day.json", "https://me:pw@host/maps/day.json?key=1");
        for (document, reference, expected) in [
            (file, "../{z}-{x}-{y}.mvt", "maps/../{z}-{x}-{y}.mvt"),
            (file, "pmtiles://city.bin", "pmtiles://maps/city.bin"),
            (file, "mbtiles:///data/city.db", "mbtiles:///data/city.db"),
            (file, "file:///my%20maps/{z}.png", "/my maps/{z}.png"),
            (file, "file://../sprite", "maps/../sprite"),
            (file, "pmtiles://https://host/a?k=1", "pmtiles://https://host/a?k=1"),
            (web, "{z}/{x}/{y}.mvt?k={z}", "https://me:pw@host/maps/{z}/{x}/{y}.mvt?k={z}"),
            (web, "/etc/a.json", "https://me:pw@host/etc/a.json"),
            (web, "pmtiles://../a.bin", "pmtiles://https://me:pw@host/a.bin"),
            (web, "//other/sprite", "https://other/sprite"),
        ] {
            assert_eq!(Address::from(document).join(reference).unwrap(), expected.into());
        }
    }

    #[test]
    fn a_server_cannot_name_a_file() {
        let style = Address::from("http://host/style.json");
        for reference in ["file:///a", "FILE:/a", "pmtiles://file:///a", "C:\\a", " file:///a"] {
            assert!(style.join(reference).is_err(), "{reference}");
        }
    }

    #[test]
    fn a_suffix_goes_before_the_query_and_neither_is_shown_with_the_user() {
        let sprite =
            Address::from("https://me:pw@host/a.b/sprite?key=1.png").with_suffix("@2x.json");
        assert_eq!(sprite.exposed(), "https://me:pw@host/a.b/sprite@2x.json?key=1.png");
        assert_eq!(format!("{sprite:?}"), "\"https://host/a.b/sprite@2x.json\"");
        assert_eq!(sprite.extension(), "json");
    }
}
