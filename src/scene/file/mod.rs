//! Reads a scene from TOML, and points mistakes back at their line.

mod overrides;
mod schema;

use std::path::Path;

use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

pub use self::overrides::Override;
use super::{Scene, SceneError};

/// How many characters of a line an error quotes.
const EXCERPT_CHARS: usize = 100;

impl Scene {
    /// Reads a TOML scene file. Relative paths in it are relative to the file.
    pub fn load(path: impl AsRef<Path>, overrides: &[Override]) -> Result<Self, SceneError> {
        let path = path.as_ref();
        let text = std::fs::read_to_string(path)
            .map_err(|cause| SceneError::Read { path: path.into(), cause })?;
        Self::from_toml(&text, path, overrides)
    }

    /// Reads TOML text as if it were the file at `path`.
    pub fn from_toml(text: &str, path: &Path, overrides: &[Override]) -> Result<Self, SceneError> {
        let document = Document { text, path, overrides };
        let from_toml = |error: toml::de::Error| {
            document.error_at(error.span().map_or(0, |span| span.start), error.message())
        };
        let mut root = DeTable::parse(text).map_err(from_toml)?;
        for (index, change) in overrides.iter().enumerate() {
            change.apply(root.get_mut(), document.place_of_override(index))?;
        }
        let keys = schema::SceneKeys::deserialize(toml::de::Deserializer::from(root.clone()));
        let mut scene = keys
            .map_err(from_toml)?
            .into_scene()
            .and_then(|scene| scene.validate().map(|()| scene))
            .map_err(|error| document.locate(error, root))?;
        for source in scene.sources.values_mut() {
            source.resolve_against(path.parent().unwrap_or(Path::new("")));
        }
        Ok(scene)
    }

    /// The built-in demo: an alpine valley that needs no file and no network.
    pub fn demo(overrides: &[Override]) -> Result<Self, SceneError> {
        Self::from_toml(include_str!("../demo.toml"), Path::new("demo.toml"), overrides)
    }
}

/// Where a scene's values came from. A *place* is a byte offset into the text or, past its end,
/// the number of an override.
struct Document<'a> {
    text: &'a str,
    path: &'a Path,
    overrides: &'a [Override],
}

impl Document<'_> {
    fn place_of_override(&self, index: usize) -> usize {
        self.text.len() + 1 + index
    }

    /// Follows the key of an error as far as the document has it.
    fn locate(&self, error: SceneError, root: Spanned<DeTable<'_>>) -> SceneError {
        let SceneError::Value { key, message } = error else { return error };
        let root = Spanned::new(root.span(), DeValue::Table(root.into_inner()));
        let mut value = &root;
        for step in key.split('.') {
            let by_number = || value.get_ref().get(step.parse::<usize>().ok()?);
            match value.get_ref().get(step).or_else(by_number) {
                Some(inner) => value = inner,
                None => break,
            }
        }
        self.error_at(value.span().start, &message)
    }

    fn error_at(&self, place: usize, message: &str) -> SceneError {
        let index = place.checked_sub(self.place_of_override(0));
        if let Some(change) = index.and_then(|index| self.overrides.get(index)) {
            return change.error(message);
        }
        let before = self.text.get(..place).unwrap_or(self.text);
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        let column = before[line_start..].chars().count();
        let line = self.text[line_start..].lines().next().unwrap_or_default();
        let skipped = if column < EXCERPT_CHARS { 0 } else { column - EXCERPT_CHARS / 2 };
        SceneError::File {
            path: self.path.into(),
            line: before.matches('\n').count() + 1,
            column: column + 1,
            excerpt: line.chars().skip(skipped).take(EXCERPT_CHARS).collect(),
            message: message.into(),
        }
    }
}
