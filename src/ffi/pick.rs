//! What lies at a point of a view.

use std::ffi::CString;

use self::{hairpin_picked_kind::*, hairpin_value_kind::*};
use super::arguments::{Text, give, required, versioned_mut};
use super::engine::{State, hairpin_engine, locked};
use super::status::{Result, c_string, call, create, destroy, hairpin_status, misuse};
use super::values::{hairpin_marker_id, hairpin_point, hairpin_view_id};
use crate::{Picked, Value};

/// What a pick found, topmost first. Any thread may use it.
pub struct hairpin_picks(Vec<Found>);

/// What kind of thing was picked.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum hairpin_picked_kind {
    /// A marker.
    #[default]
    HAIRPIN_PICKED_MARKER = 0,
    /// The feature that a label is of.
    HAIRPIN_PICKED_LABEL = 1,
    /// An area, a stroke, a circle or a building.
    HAIRPIN_PICKED_FEATURE = 2,
}

/// The type of a property.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum hairpin_value_kind {
    /// Nothing.
    #[default]
    HAIRPIN_VALUE_NULL = 0,
    /// True or false.
    HAIRPIN_VALUE_BOOL = 1,
    /// A number.
    HAIRPIN_VALUE_NUMBER = 2,
    /// Text.
    HAIRPIN_VALUE_STRING = 3,
    /// An array or an object.
    HAIRPIN_VALUE_JSON = 4,
}

/// One of a feature's properties. Its strings last as long as the picks.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct hairpin_property<'a> {
    /// Its name.
    pub key: Text<'a>,
    /// Its type.
    pub kind: hairpin_value_kind,
    /// Its value as text, whatever the type.
    pub text: Text<'a>,
    /// Its value if it is a number, 1 for true, and otherwise 0.
    pub number: f64,
}

/// One thing that was picked. Set `struct_size`, and Hairpin fills the rest. Its strings are empty
/// where there is none, and last as long as the picks.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct hairpin_picked<'a> {
    /// The size of this struct.
    pub struct_size: usize,
    /// What it is.
    pub kind: hairpin_picked_kind,
    /// The marker, or 0.
    pub marker: hairpin_marker_id,
    /// The name of the renderer, which in a style is the layer's id.
    pub renderer: Text<'a>,
    /// The name of the source.
    pub source: Text<'a>,
    /// The source's layer.
    pub layer: Text<'a>,
    /// The feature's id.
    pub id: Text<'a>,
    /// How many properties it has, whether or not the scene reads them.
    pub property_count: usize,
}

#[derive(Default)]
struct Found {
    kind: hairpin_picked_kind,
    marker: hairpin_marker_id,
    /// The renderer, the source, the layer and the id.
    names: [CString; 4],
    /// Each key, with its value as it is and as text.
    properties: Vec<(CString, Value, CString)>,
}

impl Found {
    fn new(picked: Picked, state: &State) -> Self {
        let (kind, feature) = match picked {
            Picked::Marker(id) => {
                return Self { marker: state.markers.number(id), ..Self::default() };
            }
            Picked::Label(feature) => (HAIRPIN_PICKED_LABEL, feature),
            Picked::Feature(feature) => (HAIRPIN_PICKED_FEATURE, feature),
        };
        let renderer = feature.renderer.unwrap_or_default();
        let names = [renderer, feature.source, feature.layer, feature.id.to_string()].map(c_string);
        let property =
            |(key, value): (&String, &Value)| (c_string(key), value.clone(), c_string(value));
        Self {
            kind,
            marker: 0,
            names,
            properties: feature.properties.iter().map(property).collect(),
        }
    }
}

fn item<'a, T>(items: &'a [T], index: usize, name: &str) -> Result<&'a T> {
    let beyond = || misuse(format!("`{name}` is {index}, but there are {}", items.len()));
    items.get(index).ok_or_else(beyond)
}

fn pick(
    engine: Option<&hairpin_engine>,
    out: Option<&mut *mut hairpin_picks>,
    find: impl FnOnce(&State) -> Result<Vec<Picked>>,
) -> hairpin_status {
    create(out, || {
        locked(engine, |state| {
            Ok(hairpin_picks(find(state)?.into_iter().map(|it| Found::new(it, state)).collect()))
        })
    })
}

/// Finds the markers, labels and features that a view's last frame showed within `radius_px` of a
/// point. The radius is at most 100. This blocks while it decodes the tiles under the point again.
#[unsafe(no_mangle)]
pub extern "C" fn hairpin_view_pick(
    engine: Option<&hairpin_engine>,
    view: hairpin_view_id,
    point: hairpin_point,
    radius_px: f64,
    out: Option<&mut *mut hairpin_picks>,
) -> hairpin_status {
    pick(engine, out, |state| {
        Ok(state.engine.pick(state.views.get(view)?, [point.x, point.y], radius_px)?)
    })
}

/// The same for markers alone, which does not block.
#[unsafe(no_mangle)]
pub extern "C" fn hairpin_view_pick_markers(
    engine: Option<&hairpin_engine>,
    view: hairpin_view_id,
    point: hairpin_point,
    radius_px: f64,
    out: Option<&mut *mut hairpin_picks>,
) -> hairpin_status {
    pick(engine, out, |state| {
        let ids =
            state.engine.pick_markers(state.views.get(view)?, [point.x, point.y], radius_px)?;
        Ok(ids.into_iter().map(Picked::Marker).collect())
    })
}

/// How many things were picked. For null, 0.
#[unsafe(no_mangle)]
pub extern "C" fn hairpin_picks_count(picks: Option<&hairpin_picks>) -> usize {
    picks.map_or(0, |picks| picks.0.len())
}

/// One of them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hairpin_picks_get<'a>(
    picks: Option<&'a hairpin_picks>,
    index: usize,
    out: *mut hairpin_picked<'a>,
) -> hairpin_status {
    call(|| {
        let found = item(&required(picks, "picks")?.0, index, "index")?;
        let [renderer, source, layer, id] = found.names.each_ref().map(|it| it.as_c_str().into());
        // SAFETY: the caller's promise.
        *unsafe { versioned_mut(out, "out") }? = hairpin_picked {
            struct_size: size_of::<hairpin_picked<'_>>(),
            kind: found.kind,
            marker: found.marker,
            renderer,
            source,
            layer,
            id,
            property_count: found.properties.len(),
        };
        Ok(())
    })
}

/// One property of one of them. They are sorted by key.
#[unsafe(no_mangle)]
pub extern "C" fn hairpin_picks_get_property<'a>(
    picks: Option<&'a hairpin_picks>,
    index: usize,
    property: usize,
    out: Option<&mut hairpin_property<'a>>,
) -> hairpin_status {
    call(|| {
        let found = item(&required(picks, "picks")?.0, index, "index")?;
        let (key, value, text) = item(&found.properties, property, "property")?;
        let (kind, number) = match *value {
            Value::Null => (HAIRPIN_VALUE_NULL, 0.0),
            Value::Bool(truth) => (HAIRPIN_VALUE_BOOL, truth.into()),
            Value::Number(number) => (HAIRPIN_VALUE_NUMBER, number),
            Value::Array(_) | Value::Object(_) => (HAIRPIN_VALUE_JSON, 0.0),
            _ => (HAIRPIN_VALUE_STRING, 0.0),
        };
        let [key, text] = [key, text].map(|it| it.as_c_str().into());
        give(out, hairpin_property { key, kind, text, number })
    })
}

/// Frees what a pick found.
#[unsafe(no_mangle)]
pub extern "C" fn hairpin_picks_destroy(picks: Option<Box<hairpin_picks>>) {
    destroy(picks);
}
