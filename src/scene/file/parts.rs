//! A scene file as plain data, from which a changed copy can be written.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use serde_json::{Map, Value as Json};

use super::SceneFile;
use crate::scene::{Address, Fetch, SceneError};

pub(crate) struct Parts<'a> {
    pub(crate) address: &'a Address,
    pub(crate) fetch: &'a dyn Fetch,
    /// The TOML, with the overrides made and without its themes.
    pub(crate) table: toml::Table,
    /// Each theme that has a table, with all of the scene's keys.
    pub(crate) themes: Vec<(String, toml::Table)>,
    /// Where the paths in them start from.
    pub(crate) folder: &'a Path,
    /// The styles that they build on, by their `base`. Under `None` is the file, if it is a style.
    pub(crate) bases: BTreeMap<Option<String>, (Json, Address)>,
}

impl SceneFile {
    pub(crate) fn parts(&self) -> Result<Parts<'_>, SceneError> {
        let plain = |document| {
            toml::Table::deserialize(toml::de::Deserializer::from(document))
                .map_err(|error| self.toml_error(&error))
        };
        let (mut table, themed) = (plain(self.document()?)?, self.themed()?);
        let tables = table.remove("themes");
        let names = tables.iter().filter_map(toml::Value::as_table).flat_map(toml::Table::keys);
        let themes = names
            .map(|name| Ok((name.clone(), plain(self.theme_document(&themed, name)?)?)))
            .collect::<Result<Vec<_>, SceneError>>()?;
        let mut bases = BTreeMap::new();
        for keys in themes.iter().map(|(_, table)| table).chain([&table]) {
            let base = keys.get("base").and_then(toml::Value::as_str).map(String::from);
            let (text, address) = match &base {
                _ if bases.contains_key(&base) => continue,
                Some(base) => self.base(base).map(|file| (file.text, file.address))?,
                None if self.is_style() => (self.text.clone(), self.address.clone()),
                None => continue,
            };
            let style = serde_json::from_str::<Map<_, _>>(&text)
                .map_err(|error| SceneError::value(address.to_string(), error))?;
            bases.insert(base, (style.into(), address));
        }
        let (address, fetch) = (&self.address, &*self.fetch);
        Ok(Parts { address, fetch, table, themes, folder: self.folder()?, bases })
    }
}
