//! What filters choose, from their text or JSON to the filter stage's batches, and the rows of
//! features that the stage evaluates them for.

use std::collections::HashMap;

use glam::IVec2;
use hairpin::geo::TileId;
use hairpin::scene::{Feature, Input, Reads, Value};
use hairpin::source::TileSource;
use hairpin::source::mvt::GeometryKind::{Lines, Rings};
use hairpin::source::mvt_writer::LayerWriter;
use hairpin::stage::{DecodeStage, Decoded, FilterStage, LayerChoice, Recipe, Rows};
use hairpin::{Filter, Renderer, Rules, Source, Stroke};
use serde_json::{Value as Json, json};

use crate::support::data;

const WORLD: TileId = TileId::new(0, 0, 0);

/// The features of a layer that the filter stage chooses, when only what the filter reads is
/// decoded.
fn run(filter: Filter, layer: &str, id: TileId, decode: impl Fn(&Recipe) -> Decoded) -> Vec<u32> {
    let mut recipe = Recipe::default();
    let stroke = Stroke::default().outlines(true);
    recipe.add(&Renderer::stroke("tiles", layer, stroke).filter(filter), false, &[]);
    let mut batches = FilterStage::default().run(&decode(&recipe), &recipe, id);
    batches.pop().map_or(Vec::new(), |batch| batch.features)
}

fn run_on_bytes(filter: Filter, layer: &str, id: TileId, bytes: &[u8]) -> Vec<u32> {
    run(filter, layer, id, |recipe| {
        DecodeStage::default()
            .vector(bytes, None, LayerChoice::For(recipe, id, <_>::default()))
            .unwrap()
    })
}

/// Of four lines and a polygon, in a tile of level 3.
fn chosen_by(filter: Filter) -> Vec<u32> {
    let features: [&[(&str, Value)]; 5] = [
        &[("class", "motorway".into()), ("lanes", 4.0.into())],
        &[("class", "trunk".into()), ("brunnel", "tunnel".into()), ("lanes", 2.0.into())],
        &[("class", "none".into()), ("oneway", Value::Bool(true)), ("lanes", "2".into())],
        &[("name:de", "Am Bach".into()), ("lanes", 1.5.into())],
        &[],
    ];
    let (mut layer, mut bytes) = (LayerWriter::default(), Vec::new());
    for properties in features {
        let kind = if properties.is_empty() { Rings } else { Lines };
        layer.push_part(kind, &[IVec2::ZERO, IVec2::X, IVec2::ONE]);
        layer.end_feature(kind, properties);
    }
    layer.finish("roads", 4096, &mut bytes);
    run_on_bytes(filter, "roads", TileId::new(3, 0, 0), &bytes)
}

fn chosen(filter: &str) -> Vec<u32> {
    chosen_by(filter.parse().unwrap())
}

fn from_json(json: &Json) -> Filter {
    Filter::from_json(json, &Rules::default()).unwrap()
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

#[test]
fn maplibre_filters_of_both_syntaxes_choose_their_features() {
    for (filter, expected) in [
        (json!(null), &[0, 1, 2, 3, 4][..]),
        (json!(false), &[]),
        (json!(["all"]), &[0, 1, 2, 3, 4]),
        (json!(["any"]), &[]),
        (json!(["==", "lanes", 2]), &[1]),
        (json!(["!=", "class", "trunk"]), &[0, 2, 3, 4]),
        (json!(["in", "lanes", 4, "2", true]), &[0, 2]),
        (json!(["in", "class"]), &[]),
        (json!(["!in", "class", "trunk", "none"]), &[0, 3, 4]),
        (json!(["!has", "class"]), &[3, 4]),
        (json!(["==", "$type", "Polygon"]), &[4]),
        (json!(["all", ["in", "$type", "LineString"], ["<=", "lanes", 2]]), &[1, 3]),
        (json!(["none", ["has", "oneway"], [">", "lanes", 2]]), &[1, 3, 4]),
        (json!(["all", ["has", "class"], ["!=", ["get", "class"], "none"]]), &[0, 1]),
        (json!(["in", "run", ["get", "class"]]), &[1]),
        (json!(["match", ["get", "class"], ["none", "trunk"], true, false]), &[1, 2]),
        (json!(["==", ["geometry-type"], "LineString"]), &[0, 1, 2, 3]),
        (json!(["<", ["get", "lanes"], ["zoom"]]), &[1, 3]),
        (json!(["has", ["concat", "name:", ["case", ["has", "class"], "fr", "de"]]]), &[3]),
        (json!(["has", "oneway", ["properties"]]), &[2]),
        // A legacy comparison of different types is false, but an expression fails as a whole.
        (json!(["any", [">", "lanes", 3], ["has", "oneway"]]), &[0, 2]),
        (json!(["any", [">", ["get", "lanes"], 3], ["has", "oneway"]]), &[0]),
        (json!(["!", [">", ["get", "lanes"], 3]]), &[1, 3]),
    ] {
        assert_eq!(chosen_by(from_json(&filter)), expected, "{filter}");
    }
}

#[test]
fn a_mistake_in_a_maplibre_filter_has_a_path() {
    for (filter, path, message) in [
        (json!(["all", ["has", "a"], ["in", "b", 1, {}]]), &[2, 3][..], "expected a string"),
        (json!(["any", ["!in", 5, 6]]), &[1], "`!in` takes a key"),
        (json!(["none", ["==", ["gett", "a"], 1]]), &[1, 1, 0], "no `gett` expression"),
        (json!(["+", 1, 2]), &[], "expected boolean, not number"),
    ] {
        let error = Filter::from_json(&filter, &Rules::default()).unwrap_err();
        assert!(error.path == path && error.to_string().contains(message), "{error:?}");
    }
}

/// Three short lines, at 10, 20 and 30 degrees east.
fn cut_geojson(tile: TileId, reads: &Reads) -> Decoded {
    let line = |lon: i32, id: Json, properties: Json| {
        let geometry = json!({"type": "LineString", "coordinates": [[lon, 5], [lon + 1, 6]]});
        json!({"type": "Feature", "id": id, "properties": properties, "geometry": geometry})
    };
    let features = [
        line(10, json!(7), json!({"kind": "bus", "stops": ["a", "b"], "note": null})),
        line(20, json!("x"), json!({"kind": "tram", "owner": {"name": "city"}})),
        line(30, json!(2.5), json!({"kind": "bus", "stops": ["a", "b"]})),
    ];
    let text = json!({"type": "FeatureCollection", "features": features}).to_string();
    let source = TileSource::open_blocking(&Source::geojson(text), &Default::default()).unwrap();
    DecodeStage::default().geojson(source.features().unwrap(), tile, reads)
}

#[test]
fn geojson_is_chosen_by_id_by_nested_properties_and_by_place() {
    let tile = TileId::new(2, 2, 1);
    let ring = json!([[15, 0], [30.5, 0], [30.5, 10], [15, 10], [15, 0]]);
    let beside_the_last = json!({"type": "Point", "coordinates": [31, 6.5]});
    for (filter, expected) in [
        (json!(["in", "$id", 7, "x"]), &[0, 1][..]),
        (json!(["==", ["id"], 2.5]), &[2]),
        (json!(["in", "b", ["get", "stops"]]), &[0, 2]),
        (json!(["==", ["get", "name", ["get", "owner"]], "city"]), &[1]),
        (json!(["==", "note", null]), &[0]),
        (json!(["==", ["get", "note"], null]), &[0, 1, 2]),
        (json!(["within", {"type": "Polygon", "coordinates": [ring]}]), &[1]),
        // Half a degree of latitude is 55.3 km, and the tile resolves 1.2 km.
        (json!(["<", ["abs", ["-", ["distance", beside_the_last], 55_300]], 100]), &[2]),
    ] {
        let decode = |recipe: &Recipe| cut_geojson(tile, &recipe.layers[""]);
        assert_eq!(run(from_json(&filter), "", tile, decode), expected, "{filter}");
    }
    let decode = |recipe: &Recipe| cut_geojson(tile, &recipe.layers[""]);
    assert_eq!(run("has(note) || has(owner)".parse().unwrap(), "", tile, decode), [1]);
}

#[test]
fn geojson_features_with_equal_values_share_a_row() {
    let mut reads = Reads { keys: ["kind", "stops"].map(String::from).into(), ..Reads::default() };
    let layer = cut_geojson(WORLD, &reads).layers.remove(0);
    let rows = Rows::of(&layer, &[2, 1, 0], &reads);
    assert_eq!((rows.of_feature, rows.firsts), (vec![0, 1, 0], vec![2, 1]));
    assert_eq!(Rows::of(&layer, &[1, 2], &Reads::default()).firsts, [1]);
    reads.id = true;
    assert_eq!(Rows::of(&layer, &[2, 1, 0], &reads).firsts, [2, 1, 0]);
}

fn city_tile() -> (TileId, Vec<u8>, Decoded) {
    let (id, bytes) = data::tiles("areas/paris-z14.omt.pmtiles").remove(4);
    let decoded = DecodeStage::default().vector(&bytes, None, LayerChoice::All).unwrap();
    (id, bytes, decoded)
}

#[test]
#[cfg_attr(not(test_data), ignore = "needs HAIRPIN_TEST_DATA")]
fn real_features_share_a_row_exactly_if_they_are_alike() {
    let (id, _, tile) = city_tile();
    let layer = tile.layers.iter().find(|layer| layer.name == "poi").unwrap();
    let features: Vec<_> = (0..layer.ids.len() as u32).step_by(3).collect();
    // The names are too many for a table of pairs, and the classes are not.
    for keys in [&["class"][..], &["class", "missing", "subclass"], &["name", "rank"]] {
        let reads =
            Reads { keys: keys.iter().map(|&key| key.into()).collect(), ..Reads::default() };
        let mut known = HashMap::new();
        let expected = features.iter().map(|&index| {
            let (feature, next) = (layer.feature(index, id), known.len() as u32);
            let values: Vec<_> = keys.iter().map(|key| feature.get(key).cloned()).collect();
            *known.entry(values).or_insert(next)
        });
        assert_eq!(Rows::of(layer, &features, &reads).of_feature, expected.collect::<Vec<_>>());
        assert!((10..features.len()).contains(&known.len()));
    }
}

#[test]
#[cfg_attr(not(test_data), ignore = "needs HAIRPIN_TEST_DATA")]
fn real_filters_choose_by_rows_what_they_choose_one_by_one() {
    let (id, bytes, tile) = city_tile();
    let layer = tile.layers.iter().find(|layer| layer.name == "transportation").unwrap();
    let style = std::fs::read(data::path("styles/osm-liberty/style.json")).unwrap();
    let style: Json = serde_json::from_slice(&style).unwrap();
    let mut total = 0;
    for entry in style["layers"].as_array().unwrap() {
        if entry["source-layer"] != layer.name {
            continue;
        }
        let filter = from_json(&entry["filter"]);
        let passes = |&index: &u32| {
            let feature = layer.feature(index, id);
            filter.passes(&Input { zoom: 14.0, feature: Some(&feature), ..Input::default() })
        };
        let expected: Vec<_> = (0..layer.ids.len() as u32).filter(passes).collect();
        total += expected.len();
        assert_eq!(run_on_bytes(filter, &layer.name, id, &bytes), expected, "{}", entry["id"]);
    }
    assert!(total > 100, "{total}");
}
