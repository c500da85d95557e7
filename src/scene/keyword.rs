//! Lets expressions give the enums that are spelt as keywords.

use serde::de::DeserializeOwned;
use serde::de::value::{Error, StrDeserializer};

use super::expression::{Type, Value};
use super::{Cap, Case, Join, Justify, PropertyValue, Side};

/// An enum whose variants styles and scene files spell as words.
pub(super) trait Keyword: Clone + std::fmt::Debug + PartialEq + DeserializeOwned {
    /// The variant, or a message that lists the words.
    fn named(word: &str) -> Result<Self, Error> {
        Self::deserialize(StrDeserializer::new(word))
    }
}

macro_rules! keywords {
    ($($name:ty),*) => {$(
        impl Keyword for $name {}

        impl PropertyValue for $name {
            const TYPE: Type = Type::String;

            fn from_value(value: &Value) -> Option<Self> {
                if let Value::String(word) = value { Self::named(word).ok() } else { None }
            }
        }
    )*};
}

keywords!(Cap, Case, Join, Justify, Side);
