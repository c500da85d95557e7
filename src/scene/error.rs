//! What can be wrong with a scene.

use std::path::PathBuf;

/// Text that is not a valid colour, length, filter or override.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ParseError(pub(super) String);

/// A scene that cannot be read or does not make sense.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SceneError {
    /// The scene file cannot be read.
    #[error("cannot read {}: {cause}", path.display())]
    Read {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: std::io::Error,
    },
    /// There is a mistake in the scene file.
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
    pub(super) fn value(key: impl Into<String>, message: impl ToString) -> Self {
        Self::Value { key: key.into(), message: message.to_string() }
    }
}
