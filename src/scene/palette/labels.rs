//! The shapes of the label presets.

use serde_json::{Value as Json, json};

use super::Theme;
use crate::scene::{Color, Label, LabelText, Placement, Property, PropertyValue, Rules, Side};

/// The tests check that each of these parses.
fn expression<T: PropertyValue>(json: &Json, default: T) -> Property<T> {
    let rules = Rules { interpolates: true, ..Rules::default() };
    let parsed = Property::parse(json, default.clone(), &rules);
    debug_assert!(parsed.is_ok(), "{parsed:?}");
    parsed.unwrap_or(default.into())
}

fn name() -> Json {
    json!(["coalesce", ["get", "name"], ["get", "name:latin"], ""])
}

/// What a place is, in any of the four schemas.
fn rank_of_place(city: f32, town: f32, village: f32, other: f32) -> Json {
    let class = json!([
        "coalesce",
        ["get", "kind_detail"],
        ["get", "type"],
        ["get", "class"],
        ["get", "kind"],
        ""
    ]);
    json!([
        "match",
        class,
        ["country", "capital", "state_capital", "city"],
        city,
        "town",
        town,
        "village",
        village,
        other
    ])
}

fn words(content: &Json, font: &str, size_px: impl Into<Property<f32>>) -> Label {
    let text = LabelText {
        fonts: vec![String::from(font)].into(),
        max_width: 8.0.into(),
        ..LabelText::new(expression(content, Default::default()))
    };
    Label::new(text).size(size_px)
}

pub(super) fn halo(theme: Theme) -> Color {
    Color::hex([0xffffff, 0x11151e][theme as usize]).with_alpha(0.85)
}

pub(super) fn points_of_interest() -> Label {
    let mut label = words(&name(), "Regular", 12.0);
    label.text_ink.padding = crate::scene::Padding([12.0; 4]).into();
    label
}

pub(super) fn water() -> Label {
    words(&name(), "Italic", 14.0)
}

pub(super) fn rivers() -> Label {
    words(&name(), "Italic", 13.0).placement(Placement::Line)
}

pub(super) fn roads() -> Label {
    let size = json!(["interpolate", ["linear"], ["zoom"], 13, 12, 18, 15]);
    words(&name(), "Regular", expression(&size, 13.0)).placement(Placement::Line)
}

pub(super) fn peaks() -> Label {
    let height = json!(["coalesce", ["get", "ele"], ["get", "elevation"], ["get", "elevation_m"]]);
    let has_height = json!(["==", ["typeof", height], "number"]);
    let second_line =
        json!(["case", has_height, ["concat", "\n", ["round", ["to-number", height]], " m"], ""]);
    let mut label =
        words(&json!(["format", name(), {}, second_line, { "font-scale": 0.85 }]), "Italic", 13.0);
    label.text.iter_mut().for_each(|text| text.side = Side::Bottom.into());
    label.text_ink.padding = crate::scene::Padding([8.0; 4]).into();
    label
}

pub(super) fn places() -> Label {
    words(&name(), "Bold", expression(&rank_of_place(20.0, 17.0, 14.5, 12.5), 12.5))
}

/// Lesser keys are more important.
pub(super) fn importance() -> Property<f32> {
    let number = |key| json!(["to-number", ["get", key], 0]);
    let rank = json!(["+", number("rank"), number("min_zoom"), number("filterrank")]);
    let prominence = json!([
        "/",
        ["+", number("ele"), number("elevation"), ["sqrt", number("population")]],
        1e4
    ]);
    expression(&json!(["-", ["+", rank_of_place(0.0, 1e3, 2e3, 3e3), rank], prominence]), f32::MAX)
}
