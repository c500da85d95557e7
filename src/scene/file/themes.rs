//! The `theme` key and the `[themes.NAME]` tables, whose keys are laid over the file's own.

use std::collections::BTreeSet;

use toml::Spanned;
use toml::de::{DeString, DeTable, DeValue};

use super::overrides::position_of;

/// The palette's themes.
const BUILT_IN: [&str; 2] = ["day", "night"];
/// Each is a whole scene.
const MAX_THEMES: usize = 64;

/// A mistake, and its place.
pub(super) type Placed = (usize, String);

/// A document, with its themes taken out.
pub(super) struct Themed<'a> {
    root: Spanned<DeTable<'a>>,
    tables: DeTable<'a>,
    /// The theme that the scene opens with.
    pub(super) first: String,
    pub(super) others: BTreeSet<String>,
}

impl<'a> Themed<'a> {
    /// `changed` is the document with all overrides, which may give it the built-in themes.
    pub(super) fn new(
        mut root: Spanned<DeTable<'a>>,
        changed: &DeTable<'_>,
    ) -> Result<Self, Placed> {
        let keys = root.get_mut();
        let tables = keys.remove("themes").map(table).transpose()?.unwrap_or_default();
        if let Some(name) = tables.keys().nth(MAX_THEMES) {
            return Err((name.span().start, format!("there are more than {MAX_THEMES} themes")));
        }
        let mut others: BTreeSet<_> = tables.keys().map(|key| key.get_ref().to_string()).collect();
        let first = match keys.remove("theme") {
            None => BUILT_IN[0].into(),
            Some(value) => {
                let known: BTreeSet<_> = others.iter().map(|it| &**it).chain(BUILT_IN).collect();
                let name = value.get_ref().as_str().filter(|name| known.contains(name));
                let list = Vec::from_iter(known.iter().copied()).join("`, `");
                name.ok_or((value.span().start, format!("the theme must be one of `{list}`")))?
                    .into()
            }
        };
        let renderers = changed.get("renderer").and_then(|list| list.get_ref().as_array());
        let has_preset = |renderer: &Spanned<DeValue>| renderer.get_ref().get("preset").is_some();
        if changed.contains_key("sky") || renderers.is_some_and(|list| list.iter().any(has_preset))
        {
            others.extend(BUILT_IN.map(String::from));
        }
        others.insert(BUILT_IN[0].into());
        others.remove(&first);
        Ok(Self { root, tables, first, others })
    }

    /// The document of one theme.
    pub(super) fn document(&self, name: &str) -> Result<Spanned<DeTable<'a>>, Placed> {
        let mut root = self.root.clone();
        if let Some(name) = BUILT_IN.into_iter().find(|&built_in| built_in == name) {
            let value = Spanned::new(0..0, DeValue::String(name.into()));
            root.get_mut().insert(Spanned::new(0..0, "theme".into()), value);
        }
        for (key, value) in
            self.tables.get(name).cloned().map(table).transpose()?.unwrap_or_default()
        {
            insert(root.get_mut(), key, value)?;
        }
        Ok(root)
    }
}

fn table(value: Spanned<DeValue<'_>>) -> Result<DeTable<'_>, Placed> {
    let place = value.span().start;
    match value.into_inner() {
        DeValue::Table(table) => Ok(table),
        _ => Err((place, "expected a table, such as [themes.night]".into())),
    }
}

fn insert<'a>(
    into: &mut DeTable<'a>,
    key: Spanned<DeString<'a>>,
    value: Spanned<DeValue<'a>>,
) -> Result<(), Placed> {
    match into.get_mut(key.get_ref().as_ref()) {
        Some(old) => return merge(old, value),
        None => into.insert(key, value),
    };
    Ok(())
}

/// Tables are merged key by key, and a table changes the renderers of a list by name or number.
fn merge<'a>(old: &mut Spanned<DeValue<'a>>, new: Spanned<DeValue<'a>>) -> Result<(), Placed> {
    match old.get_mut() {
        DeValue::Table(keys) if new.get_ref().is_table() => {
            table(new)?.into_iter().try_for_each(|(key, value)| insert(keys, key, value))
        }
        DeValue::Array(items) if new.get_ref().is_table() => {
            table(new)?.into_iter().try_for_each(|(key, value)| {
                let index = position_of(items, key.get_ref());
                let index = index.map_err(|message| (key.span().start, message))?;
                merge(&mut items.as_mut()[index], value)
            })
        }
        _ => {
            *old = new;
            Ok(())
        }
    }
}
