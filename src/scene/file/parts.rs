//! A scene file as plain data, from which a changed copy can be written.

use std::path::Path;

use serde::Deserialize;
use serde_json::Value as Json;

use super::SceneFile;
use crate::scene::{Address, Fetch, SceneError, without_bom};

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
        let base = |base: &str| {
            let fail = |cause: String| SceneError::value("base", cause);
            let address = self.address.join(base).map_err(|error| fail(error.to_string()))?;
            let style = serde_json::from_slice(without_bom(&self.fetch.read(&address)?));
            Ok((style.map_err(|error| fail(error.to_string()))?, address))
        };
        let base = table.get("base").and_then(toml::Value::as_str).map(base).transpose()?;
        Ok(Parts {
            address: &self.address,
            fetch: &*self.fetch,
            table,
            folder: self.folder()?,
            base,
        })
    }
}
