//! What filters choose, from text to the filter stage's batches.

use glam::IVec2;
use hairpin::geo::TileId;
use hairpin::scene::Value;
use hairpin::source::mvt::GeometryKind::Lines;
use hairpin::source::mvt_writer::LayerWriter;
use hairpin::stage::{DecodeStage, FilterStage, LayerChoice, Recipe};
use hairpin::{Renderer, Stroke};

fn chosen(filter: &str) -> Vec<u32> {
    let features: [&[(&str, Value)]; 5] = [
        &[("class", "motorway".into()), ("lanes", 4.0.into())],
        &[("class", "trunk".into()), ("brunnel", "tunnel".into()), ("lanes", 2.0.into())],
        &[("class", "none".into()), ("oneway", Value::Bool(true)), ("lanes", "2".into())],
        &[("name:de", "Am Bach".into()), ("lanes", 1.5.into())],
        &[],
    ];
    let (mut layer, mut bytes) = (LayerWriter::default(), Vec::new());
    for properties in features {
        layer.push_part(Lines, &[IVec2::ZERO, IVec2::ONE]);
        layer.end_feature(Lines, properties);
    }
    layer.finish("roads", 4096, &mut bytes);
    let mut recipe = Recipe::default();
    recipe.add(
        &Renderer::stroke("tiles", "roads", Stroke::default()).filter(filter.parse().unwrap()),
        false,
        &[],
    );
    let tile =
        DecodeStage::default().vector(&bytes, None, LayerChoice::Only(&recipe.layers)).unwrap();
    FilterStage::default()
        .run(&tile, &recipe, TileId::new(0, 0, 0))
        .pop()
        .map_or(Vec::new(), |batch| batch.features)
}

#[test]
fn each_form_chooses_its_features() {
    for (filter, expected) in [
        ("class == motorway", &[0][..]),
        ("class == {motorway, trunk} && brunnel != tunnel", &[0]),
        ("class == none", &[2]),
        ("name:de == 'Am Bach'", &[3]),
        ("oneway == true", &[2]),
        ("lanes == 2", &[1]),
        ("lanes == \"2\"", &[2]),
        ("lanes < 2", &[3]),
        ("lanes <= 2", &[1, 3]),
        ("lanes > 2", &[0]),
        ("lanes >= 1.5", &[0, 1, 3]),
        ("class > n", &[1, 2]),
        ("has(class)", &[0, 1, 2]),
        ("has(brunnel) || has(oneway) || lanes > 3", &[0, 1, 2]),
        ("!(has(class) && lanes > 2) && has(lanes)", &[1, 2, 3]),
        ("!(has(brunnel) || !has(class))", &[0, 2]),
    ] {
        assert_eq!(chosen(filter), expected, "{filter}");
    }
}

#[test]
fn a_missing_key_fails_every_test_but_not_equal() {
    for filter in
        ["ref == 1", "ref == {1}", "ref < 1", "ref <= 1", "ref > 1", "ref >= 1", "has(ref)"]
    {
        assert_eq!(chosen(filter), [0; 0], "{filter}");
    }
    assert_eq!(chosen("ref != 1"), [0, 1, 2, 3, 4]);
    assert_eq!(chosen("class != {motorway, trunk}"), [2, 3, 4]);
}
