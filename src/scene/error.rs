//! What can be wrong with a scene.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::secrets::{masked, masked_addresses};
use super::spelling::reworded;

/// How many characters of a line an error quotes.
const EXCERPT_CHARS: usize = 100;
/// How many characters of a message are kept at either end, since it may quote a value of any length.
const END_CHARS: usize = 200;

/// Text that is not a valid colour, length, filter or override.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct ParseError {
    message: String,
    /// The byte of the text at which the mistake starts.
    pub(super) offset: usize,
}

impl ParseError {
    pub(super) fn new(message: impl Into<String>) -> Self {
        Self { message: shown(&message.into()), offset: 0 }
    }

    pub(super) fn at(self, offset: usize) -> Self {
        Self { offset, ..self }
    }
}

/// A scene that cannot be read or does not make sense.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SceneError {
    /// A scene, texture or shader file cannot be read.
    #[error("cannot read {}: {cause}", path.display())]
    Read {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: std::io::Error,
    },
    /// There is a mistake in a scene file or a shader.
    #[error("{}:{line}:{column}: {message}\n  {line} | {excerpt}", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// The line, from 1.
        line: usize,
        /// The column in characters, from 1.
        column: usize,
        /// The line's text, shortened if it is long.
        excerpt: String,
        /// The mistake.
        message: String,
    },
    /// A value is wrong, or does not fit the rest of the scene.
    #[error("{key}: {message}")]
    Value {
        /// The value's dotted key, such as `renderer.2.width`.
        key: String,
        /// The mistake.
        message: String,
    },
}

impl SceneError {
    pub(crate) fn value(key: impl Into<String>, message: impl ToString) -> Self {
        Self::Value { key: shortened(&key.into()), message: shown(&message.to_string()) }
    }

    /// A mistake at a byte of a file's text.
    pub(crate) fn in_file(path: &Path, text: &str, offset: usize, message: &str) -> Self {
        let before = &text[..text.floor_char_boundary(offset)];
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        let column = before[line_start..].chars().count();
        let line = text[line_start..].split(['\r', '\n']).next().unwrap_or_default();
        let line = masked(&text[..line_start], line);
        let skipped = if column < EXCERPT_CHARS { 0 } else { column - EXCERPT_CHARS / 2 };
        let mut rest = line.chars().skip(skipped).map(printable);
        let kept: String = rest.by_ref().take(EXCERPT_CHARS).collect();
        let [start, end] = [skipped > 0, rest.next().is_some()].map(|it| if it { "…" } else { "" });
        Self::File {
            path: path.into(),
            line: before.matches('\n').count() + 1,
            column: column + 1,
            excerpt: format!("{start}{kept}{end}"),
            message: shown(message),
        }
    }

    /// A mistake that the TOML parser or serde has found in a file's text.
    pub(crate) fn in_toml(path: &Path, text: &str, error: &toml::de::Error) -> Self {
        let offset = error.span().map_or(0, |span| span.start);
        Self::in_file(path, text, offset, &reworded(error.message()))
    }

    /// Whether there is no such document.
    pub(crate) fn is_absence(&self) -> bool {
        matches!(self, Self::Read { cause, .. } if cause.kind() == ErrorKind::NotFound)
    }

    /// Whether a document may be had later.
    pub(super) fn is_outage(&self) -> bool {
        matches!(self, Self::Read { cause, .. } if cause.kind() == ErrorKind::NetworkDown)
    }

    pub(super) fn reading(path: &Path) -> impl FnOnce(std::io::Error) -> Self {
        |cause| Self::Read { path: path.into(), cause }
    }
}

fn shown(message: &str) -> String {
    shortened(&masked_addresses(message))
}

/// Text without its middle, if it is long.
fn shortened(text: &str) -> String {
    let starts = || text.char_indices().map(|(at, _)| at);
    let parts = match starts().nth(END_CHARS).zip(starts().nth_back(END_CHARS)) {
        Some((end, start)) if end < start => [&text[..end], "…", &text[start..]],
        _ => [text, "", ""],
    };
    parts.concat().chars().map(printable).collect()
}

/// A terminal would obey the control characters of a file.
fn printable(character: char) -> char {
    if character.is_control() && !"\n\t".contains(character) { ' ' } else { character }
}
