//! Reads the properties of a layer's `paint` or `layout`, the `sky` or the `light`.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value as Json};

use super::lights;
use super::node::{Mistake, Node, Read};
use crate::geo::Camera;
use crate::scene::expression::{Expression, Type};
use crate::scene::keyword::Keyword;
use crate::scene::spelling::nearly;
use crate::scene::{ExpressionError, Property, PropertyValue, Rules};

/// Properties that are valid and have no effect here.
const IGNORED: [&str; 3] = ["raster-fade-duration", "atmosphere-blend", "horizon-fog-blend"];

/// A set of properties, as they are from one zoom on.
///
/// A keyword chooses a mesh or a pipeline, and so is fixed for a renderer. Where one changes with
/// the zoom, the section ends, and the layer is read again from there into another renderer.
pub(super) struct Section<'a> {
    node: Node<'a>,
    rules: Rules<'a>,
    from_zoom: f64,
    pub(super) until_zoom: f64,
    asked_for: Vec<&'static str>,
}

impl<'a> Section<'a> {
    pub(super) fn new(node: Node<'a>, state: &'a Map<String, Json>, from_zoom: f64) -> Self {
        let rules = Rules { state: Some(state), ..Rules::default() };
        Self { node, rules, from_zoom, until_zoom: f64::INFINITY, asked_for: Vec::new() }
    }

    pub(super) fn has(&mut self, name: &'static str) -> bool {
        self.asked_for.push(name);
        self.node.key(name).is_given()
    }

    pub(super) fn mistake(&self, name: &str, message: impl ToString) -> Mistake {
        self.node.key(name).mistake(message)
    }

    pub(super) fn unsupported(&self, name: &str, message: impl ToString) -> Mistake {
        self.node.key(name).unsupported(message)
    }

    /// A property by zoom and by feature.
    pub(super) fn driven<T: PropertyValue>(
        &mut self,
        name: &'static str,
        default: T,
    ) -> Read<Property<T>> {
        self.read(name, default, Rules { interpolates: true, ..self.rules })
    }

    /// The same, if it is given.
    pub(super) fn optional<T: PropertyValue>(
        &mut self,
        name: &'static str,
        fallback: T,
    ) -> Read<Option<Property<T>>> {
        self.has(name).then(|| self.driven(name, fallback)).transpose()
    }

    /// A property by zoom and by feature that jumps from one stop to the next.
    pub(super) fn stepped<T: PropertyValue>(
        &mut self,
        name: &'static str,
        default: T,
    ) -> Read<Property<T>> {
        self.read(name, default, self.rules)
    }

    /// A property by zoom alone.
    pub(super) fn zoomed<T: PropertyValue>(
        &mut self,
        name: &'static str,
        default: T,
    ) -> Read<Property<T>> {
        let property = self.driven(name, default)?;
        self.without_features(name, property)
    }

    /// A property by zoom that may be a list of values, with one for each light.
    pub(super) fn each<T: PropertyValue>(
        &mut self,
        name: &'static str,
        default: T,
    ) -> Read<Vec<Property<T>>> {
        let mistake = match self.zoomed(name, default.clone()) {
            Ok(single) => return Ok(vec![single]),
            Err(mistake) => mistake,
        };
        let (node, rules) = (self.node.key(name), Rules { interpolates: true, ..self.rules });
        if let Some(each) = lights::split(node.json, &default, &rules) {
            return Ok(each);
        }
        let list = if T::TYPE == Type::Color { Type::Colors } else { Type::Numbers };
        let is_valid =
            Expression::parse(node.json, list, &rules).is_ok_and(|it| !it.reads().feature());
        Err(if is_valid {
            node.unsupported("its list of lights is not written out")
        } else {
            mistake
        })
    }

    /// A property that shapes geometry. It may differ by feature, and is otherwise fixed.
    pub(super) fn shaping<T: PropertyValue>(
        &mut self,
        name: &'static str,
        default: T,
    ) -> Read<Property<T>> {
        self.driven(name, default).map(|property| self.hold(property))
    }

    /// The same, for one that jumps from one stop to the next.
    pub(super) fn shaping_in_steps<T: PropertyValue>(
        &mut self,
        name: &'static str,
        default: T,
    ) -> Read<Property<T>> {
        self.stepped(name, default).map(|property| self.hold(property))
    }

    /// The same, where `{key}` in a string stands for a feature's value.
    pub(super) fn shaping_with_tokens<T: PropertyValue>(
        &mut self,
        name: &'static str,
        default: T,
    ) -> Read<Property<T>> {
        let property = self.read(name, default, Rules { tokens: true, ..self.rules })?;
        Ok(self.hold(property))
    }

    /// The same, for a keyword.
    pub(super) fn one_of<T: PropertyValue + Keyword>(
        &mut self,
        name: &'static str,
        default: T,
    ) -> Read<Property<T>> {
        if let Some(word) = self.node.json[name].as_str() {
            T::named(word).map_err(|error| self.mistake(name, error))?;
        }
        self.shaping_in_steps(name, default)
    }

    /// A property that is the same for all features, and is fixed.
    pub(super) fn fixed<T: PropertyValue>(&mut self, name: &'static str, default: T) -> Read<T> {
        let property = self.stepped(name, default)?;
        self.without_features(name, property).map(|property| self.fix(&property))
    }

    /// A keyword, as the enum that spells its variants that way.
    pub(super) fn keyword<T: DeserializeOwned>(
        &mut self,
        name: &'static str,
        default: &str,
    ) -> Read<T> {
        let word = self.fixed(name, String::from(default))?;
        serde_json::from_value(word.into()).map_err(|error| self.mistake(name, error))
    }

    /// Returns the properties that nothing has asked for. One that is nearly a known one is a
    /// mistake; any other may be from a later specification.
    pub(super) fn unknown(&self) -> Read<Vec<String>> {
        let is_known = |key: &&str| {
            self.asked_for.contains(key) || IGNORED.contains(key) || key.ends_with("-transition")
        };
        let unknown = self.node.keys()?.filter(|key| !is_known(key));
        unknown
            .map(|key| match nearly(key, self.asked_for.iter().copied()) {
                Some(meant) => Err(slip(&self.node, key, meant)),
                None => Ok(key.into()),
            })
            .collect()
    }

    /// Fails at a property that belongs in the layer's other section, which has this name.
    pub(super) fn refuse_those_of(&self, other: &Self, name: &str) -> Read<()> {
        let is_astray = |key: &&str| other.asked_for.contains(key) && !self.asked_for.contains(key);
        self.node
            .keys()?
            .find(is_astray)
            .map_or(Ok(()), |key| Err(self.mistake(key, format!("`{key}` belongs in `{name}`"))))
    }

    fn read<T: PropertyValue>(
        &mut self,
        name: &'static str,
        default: T,
        rules: Rules<'_>,
    ) -> Read<Property<T>> {
        if !self.has(name) {
            return Ok(default.into());
        }
        let node = self.node.key(name);
        Property::parse(node.json, default, &rules).map_err(|error| in_expression(&node, &error))
    }

    fn without_features<T: PropertyValue>(
        &self,
        name: &str,
        property: Property<T>,
    ) -> Read<Property<T>> {
        if property.reads().feature() {
            return Err(self.mistake(name, format!("`{name}` cannot depend on a feature")));
        }
        Ok(property)
    }

    /// The value at the section's first zoom.
    fn fix<T: PropertyValue>(&mut self, property: &Property<T>) -> T {
        self.end_where(property, |zoom| property.at(zoom))
    }

    /// A property whose zoom stops hold throughout the section.
    fn hold<T: PropertyValue>(&mut self, property: Property<T>) -> Property<T> {
        if !(property.reads().feature() || property.reads().images) {
            return self.fix(&property).into();
        }
        self.end_where(&property, |zoom| property.stops_at(zoom).0);
        property
    }

    /// Ends the section at the whole zoom where something of a property changes, and returns what
    /// that is until then.
    fn end_where<T: PropertyValue, U: PartialEq>(
        &mut self,
        property: &Property<T>,
        at: impl Fn(f64) -> U,
    ) -> U {
        let value = at(self.from_zoom.floor());
        let later = (self.from_zoom as u8..Camera::MAX_ZOOM as u8).map(|zoom| f64::from(zoom + 1));
        let change = later.take_while(|_| property.reads().zoom).find(|&zoom| at(zoom) != value);
        self.until_zoom = change.map_or(self.until_zoom, |zoom| zoom.min(self.until_zoom));
        value
    }
}

pub(super) fn in_expression(node: &Node<'_>, error: &ExpressionError) -> Mistake {
    let mistake =
        if error.is_unsupported() { node.unsupported(error) } else { node.mistake(error) };
    mistake.within(&error.path)
}

/// Fails at a key that is nearly a known one. Any other may be an editor's or a later specification's.
pub(super) fn refuse_slips(node: &Node<'_>, known: &[&str]) -> Read<()> {
    node.keys()?.filter(|key| !known.contains(key)).try_for_each(|key| {
        nearly(key, known.iter().copied()).map_or(Ok(()), |meant| Err(slip(node, key, meant)))
    })
}

fn slip(node: &Node<'_>, key: &str, meant: &str) -> Mistake {
    node.key(key).mistake(format!("`{key}` is unknown; did you mean `{meant}`?"))
}
