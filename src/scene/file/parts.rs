//! A scene file as plain data, from which a changed copy can be written.

use std::path::Path;

use serde::Deserialize;
use serde_json::{Map, Value as Json};

use super::SceneFile;
use crate::scene::{Address, Document, Fetch, SceneError, without_bom};

pub(crate) struct Parts<'a> {
    pub(crate) address: &'a Address,
    pub(crate) fetch: &'a dyn Fetch,
    /// The TOML, with the overrides made.
    pub(crate) table: toml::Table,
    /// Where the paths in it start from.
    pub(crate) folder: &'a Path,
    /// The style that it builds on, or that it is.
    pub(crate) base: Option<(Json, Address)>,
}

impl SceneFile {
    pub(crate) fn parts(&self) -> Result<Parts<'_>, SceneError> {
        let table = toml::Table::deserialize(toml::de::Deserializer::from(self.document()?));
        let table = table.map_err(|error| self.toml_error(&error))?;
        let parse = |text: &[u8], address: Address| {
            let style = serde_json::from_slice::<Map<_, _>>(without_bom(text));
            Ok::<_, SceneError>((
                style.map_err(|error| SceneError::value(address.to_string(), error))?.into(),
                address,
            ))
        };
        let base = match table.get("base").and_then(toml::Value::as_str) {
            Some(base) => {
                let address =
                    self.address.join(base).map_err(|error| SceneError::value("base", error))?;
                Some(parse(&self.fetch.read(&address, Document::Style)?, address)?)
            }
            None if self.is_style() => Some(parse(self.text.as_bytes(), self.address.clone())?),
            None => None,
        };
        Ok(Parts {
            address: &self.address,
            fetch: &*self.fetch,
            table,
            folder: self.folder()?,
            base,
        })
    }
}
