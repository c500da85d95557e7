//! A value of a style that knows where it stands, so that a mistake can quote its line.

use std::collections::HashMap;

use serde::de::DeserializeOwned;
use serde_json::Value as Json;
use serde_json::value::RawValue;

use crate::scene::spelling::reworded;

#[derive(Clone, Copy)]
enum Step<'a> {
    Key(&'a str),
    Index(usize),
}

/// A value of the style. One that is not there is null.
#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    pub(super) json: &'a Json,
    from: Option<(&'a Node<'a>, Step<'a>)>,
}

/// What is wrong, and the keys and indices that lead to it.
pub(super) struct Mistake {
    pub(super) message: String,
    /// Whether MapLibre would take it, so that it costs only its layer.
    pub(super) is_unsupported: bool,
    path: Vec<String>,
}

pub(super) type Read<T> = Result<T, Mistake>;

impl<'a> Node<'a> {
    pub(super) fn root(json: &'a Json) -> Self {
        Self { json, from: None }
    }

    pub(super) fn key(&'a self, key: &'a str) -> Self {
        Self { json: &self.json[key], from: Some((self, Step::Key(key))) }
    }

    pub(super) fn is_given(&self) -> bool {
        !self.json.is_null()
    }

    /// The items of a list, which may be left out.
    pub(super) fn items(&'a self) -> Read<impl Iterator<Item = Self>> {
        let items = match self.json {
            Json::Array(items) => &items[..],
            Json::Null => &[],
            _ => return Err(self.mistake("expected a list")),
        };
        let item = |(index, json)| Self { json, from: Some((self, Step::Index(index))) };
        Ok(items.iter().enumerate().map(item))
    }

    /// The keys of an object, which may be left out.
    pub(super) fn keys(&self) -> Read<impl Iterator<Item = &'a str> + use<'a>> {
        if self.is_given() && !self.json.is_object() {
            return Err(self.mistake("expected an object"));
        }
        Ok(self.json.as_object().into_iter().flat_map(|keys| keys.keys().map(String::as_str)))
    }

    /// The value as a plain type, if it is there.
    pub(super) fn get<T: DeserializeOwned>(&self) -> Read<Option<T>> {
        serde::Deserialize::deserialize(self.json)
            .map_err(|error: serde_json::Error| self.mistake(reworded(&error.to_string())))
    }

    /// The value of a key that must be there.
    pub(super) fn need<T: DeserializeOwned>(&self, key: &str) -> Read<T> {
        self.key(key).get()?.ok_or_else(|| self.mistake(format!("`{key}` is missing")))
    }

    pub(super) fn mistake(&self, message: impl ToString) -> Mistake {
        let steps = std::iter::successors(self.from, |(parent, _)| parent.from);
        let mut path: Vec<_> = steps
            .map(|(_, step)| match step {
                Step::Key(key) => key.into(),
                Step::Index(index) => index.to_string(),
            })
            .collect();
        path.reverse();
        Mistake { message: message.to_string(), is_unsupported: false, path }
    }

    pub(super) fn unsupported(&self, message: impl ToString) -> Mistake {
        Mistake { is_unsupported: true, ..self.mistake(message) }
    }
}

impl Mistake {
    /// The same mistake, further inside nested lists.
    pub(super) fn within(mut self, indices: &[usize]) -> Self {
        self.path.extend(indices.iter().map(usize::to_string));
        self
    }

    /// The byte of the style's text at which the path ends, or goes no further.
    pub(super) fn offset_in(&self, text: &str) -> usize {
        let inner = |outer, step: &String| {
            let value = match serde_json::from_str::<Vec<&RawValue>>(outer) {
                Ok(items) => *items.get(step.parse::<usize>().ok()?)?,
                Err(_) => {
                    *serde_json::from_str::<HashMap<String, &RawValue>>(outer).ok()?.get(step)?
                }
            };
            Some(value.get())
        };
        let mut value = text.trim_start();
        for step in &self.path {
            let Some(found) = inner(value, step) else { break };
            value = found;
        }
        value.as_ptr().addr() - text.as_ptr().addr()
    }
}
