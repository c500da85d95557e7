//! The decode stage, against the conformance fixtures and real tiles.

use geo_types::Geometry as Shape;
use glam::Vec2;
use hairpin::geo::TILE_EXTENT;
use hairpin::scene::Value;
use hairpin::source::Compression;
use hairpin::source::mvt::GeometryKind;
use hairpin::source::protobuf::{put_bytes, put_integer};
use hairpin::stage::{DecodeError, DecodeStage, Decoded, Layer, LayerChoice};
use serde_json::Value as Json;

use crate::support::{data, world};

const VECTOR_AREAS: [&str; 4] = [
    "areas/chamonix.omt.pmtiles",
    "areas/san-francisco.omt.pmtiles",
    "areas/paris-z14.omt.pmtiles",
    "areas/perth.protomaps.pmtiles",
];

fn decode(bytes: &[u8]) -> Result<Decoded, DecodeError> {
    DecodeStage::default().vector(bytes, None, LayerChoice::All)
}

fn list(json: &Json) -> &[Json] {
    json.as_array().map_or(&[], Vec::as_slice)
}

/// A feature's parts in the layer's own coordinates.
fn parts(layer: &Layer, feature: u32) -> Vec<Vec<Vec2>> {
    let unscaled = |point: &Vec2| (*point * layer.extent as f32 / TILE_EXTENT).round();
    layer.geometry.parts(feature).map(|part| part.iter().map(unscaled).collect()).collect()
}

/// Carries out a fixture's drawing commands, straight from the specification.
fn expected_parts(feature: &Json) -> Vec<Vec<Vec2>> {
    let mut words = list(&feature["geometry"]).iter().map(|word| word.as_i64().unwrap());
    let (mut parts, mut cursor) = (Vec::<Vec<Vec2>>::new(), Vec2::ZERO);
    while let Some(word) = words.next() {
        if word & 7 == 1 {
            parts.push(Vec::new());
        }
        for _ in 0..if word & 7 == 7 { 0 } else { word >> 3 } {
            cursor += Vec2::from(
                [(); 2].map(|()| words.next().map(|n| (n >> 1) ^ -(n & 1)).unwrap() as f32),
            );
            parts.last_mut().unwrap().push(cursor);
        }
    }
    parts
}

fn expected_value(json: &Json) -> Value {
    match json.as_object().unwrap().iter().next().unwrap() {
        (_, Json::String(text)) => text.as_str().into(),
        (kind, number) if kind == "string_value" => number.to_string().as_str().into(),
        (_, Json::Bool(truth)) => Value::Bool(*truth),
        (_, number) => number.as_f64().unwrap().into(),
    }
}

fn assert_matches(name: &str, tile: &Decoded, expected: &Json) {
    assert_eq!(
        (tile.layers.len(), tile.dropped_features),
        (list(&expected["layers"]).len(), 0),
        "{name}"
    );
    for (layer, expected) in tile.layers.iter().zip(list(&expected["layers"])) {
        assert_eq!(layer.name, expected["name"], "{name}");
        assert_eq!(u64::from(layer.extent), expected["extent"].as_u64().unwrap_or(4096), "{name}");
        assert_eq!(layer.ids.len(), list(&expected["features"]).len(), "{name}");
        for (index, feature) in (0..).zip(list(&expected["features"])) {
            assert_eq!(layer.ids[index as usize], Value::from(&feature["id"]), "{name}");
            assert_eq!(layer.geometry.kind(index) as u64, feature["type"], "{name}");
            assert_eq!(parts(layer, index), expected_parts(feature), "{name}");
            let property = |tag: &[Json]| {
                let [key, value] = [0, 1].map(|i| tag[i].as_u64().unwrap() as usize);
                (
                    expected["keys"][key].as_str().unwrap(),
                    expected_value(&expected["values"][value]),
                )
            };
            let wanted: Vec<_> = list(&feature["tags"]).chunks(2).map(property).collect();
            let found: Vec<_> =
                layer.properties(index).map(|(key, value)| (key, value.clone())).collect();
            assert_eq!(found, wanted, "{name}");
        }
    }
}

#[test]
#[cfg_attr(not(test_data), ignore = "needs HAIRPIN_TEST_DATA")]
fn conformance_fixtures_decode_or_cost_a_feature_or_a_tile() {
    let folders =
        std::fs::read_dir(data::path("mvt-fixtures")).unwrap().map(|entry| entry.unwrap().path());
    let folders: Vec<_> = folders.filter(|path| path.is_dir()).collect();
    assert_eq!(folders.len(), 74);
    for folder in folders {
        let name = folder.file_name().unwrap().to_str().unwrap();
        let read = |file| std::fs::read(folder.join(file)).unwrap();
        let json = |file| serde_json::from_slice::<Json>(&read(file)).unwrap();
        let result = decode(&read("tile.mvt"));
        let costs_its_feature =
            |tile: &Decoded| tile.dropped_features == 1 && tile.layers[0].ids.is_empty();
        match name {
            // Valid, but of geometry type UNKNOWN, which a decoder may ignore and nothing can draw.
            "016" | "039" => assert!(costs_its_feature(&result.unwrap()), "{name}"),
            // Valid on the wire, but the line runs past the range of an i32, half a million tiles
            // away. Clamping it would draw a wrong line across the map.
            "049" | "050" => assert!(costs_its_feature(&result.unwrap()), "{name}"),
            // Listed as valid, but it promises 536,870,911 points and has one, as does 051, which
            // is listed as invalid. Nothing may be reserved on its word.
            "057" => assert!(costs_its_feature(&result.unwrap()), "{name}"),
            // A line that ends with ClosePath: version 1 did not forbid it, version 2 does. Its
            // count is 0 too, so whether it closes the line is anyone's guess, and none is made.
            "061" => assert!(result.as_ref().map_or(true, costs_its_feature), "{name}"),
            // Invalid, but harmless: an unknown value that no feature uses, and a repeated point,
            // which real tiles have. Nothing is lost.
            "026" | "046" => assert_matches(name, &result.unwrap(), &json("tile.json")),
            _ if json("info.json")["validity"]["v2"] == true => {
                assert_matches(name, &result.unwrap(), &json("tile.json"));
            }
            _ => assert!(result.map_or(true, |tile| tile.dropped_features > 0), "{name}"),
        }
    }
}

#[test]
#[cfg_attr(not(test_data), ignore = "needs HAIRPIN_TEST_DATA")]
fn every_tile_of_every_area_decodes() {
    let mut stage = DecodeStage::default();
    let tiles_of = |name: &str| {
        let (tiles, header) = (data::tiles(name), std::fs::read(data::path(name)).unwrap());
        let addressed = u64::from_le_bytes(header[72..80].try_into().unwrap());
        assert_eq!(tiles.len() as u64, addressed, "{name}");
        tiles
    };
    for name in VECTOR_AREAS {
        for (tile, bytes) in tiles_of(name) {
            let decoded = stage.vector(&bytes, None, LayerChoice::All).unwrap();
            assert_eq!(decoded.dropped_features, 0, "{name} {tile}");
        }
    }
    for (name, encoding) in [
        ("areas/chamonix.terrarium-png256.pmtiles", hairpin::Encoding::Terrarium),
        ("areas/chamonix-srtm-only.terrain-rgb-png256.pmtiles", hairpin::Encoding::Mapbox),
    ] {
        for (tile, bytes) in tiles_of(name) {
            let heights_m = stage.elevation(&bytes, None, encoding).unwrap().unwrap().heights_m;
            assert!(
                heights_m.iter().all(|height| (-500.0..4900.0).contains(height)),
                "{name} {tile}"
            );
        }
    }
}

#[test]
#[cfg_attr(not(test_data), ignore = "needs HAIRPIN_TEST_DATA")]
fn the_screen_changes_no_geometry() {
    let (mut compared, mut most_parts, mut scratch) = (0, 0, Vec::new());
    for (tile, stored) in VECTOR_AREAS.into_iter().flat_map(data::tiles) {
        let bytes = Compression::Gzip.inflate(&stored, &mut scratch).unwrap();
        let screened = decode(bytes).unwrap();
        let reader = mvt_reader::Reader::new(bytes.into()).unwrap();
        for (index, layer) in screened.layers.iter().enumerate() {
            // Plain mvt-reader reserves about 16 bytes for each point, once for each part.
            let features = 0..layer.ids.len() as u32;
            let cost = |f| {
                layer.geometry.parts(f).count()
                    * layer.geometry.parts(f).map(<[_]>::len).sum::<usize>()
            };
            if features.clone().map(cost).sum::<usize>() > 4_000_000 {
                continue;
            }
            let plain = reader.get_features(index).unwrap();
            assert_eq!(plain.len(), features.len(), "{tile}");
            for (feature, plain) in features.zip(plain) {
                let mut ours = parts(layer, feature);
                if layer.geometry.kind(feature) == GeometryKind::Rings {
                    ours.iter_mut().for_each(|ring| ring.push(ring[0]));
                }
                let mut plain = plain_parts(plain.geometry);
                ours.iter_mut().chain(&mut plain).for_each(Vec::dedup);
                assert_eq!(ours, plain, "{tile} {}", layer.name);
                (compared, most_parts) = (compared + 1, most_parts.max(ours.len()));
            }
        }
    }
    assert!(compared > 100_000 && most_parts > 100, "{compared} features, {most_parts} parts");
}

fn plain_parts(shape: Shape<f32>) -> Vec<Vec<Vec2>> {
    let line =
        |line: &geo_types::LineString<f32>| line.0.iter().map(|c| Vec2::new(c.x, c.y)).collect();
    match shape {
        Shape::MultiPoint(points) => vec![points.iter().map(|p| Vec2::new(p.x(), p.y())).collect()],
        Shape::LineString(one) => vec![line(&one)],
        Shape::MultiLineString(lines) => lines.iter().map(line).collect(),
        Shape::MultiPolygon(polygons) => polygons
            .iter()
            .flat_map(|p| std::iter::once(p.exterior()).chain(p.interiors()))
            .map(line)
            .collect(),
        other => panic!("{other:?}"),
    }
}

#[test]
fn many_parts_are_rejoined_where_they_were() {
    let lines: Vec<_> =
        (0..100).map(|i| (0..2 + i % 7 * 60).map(|j| [i * 40 - j, j * 3]).collect()).collect();
    let tile =
        decode(&world::vector_tile("lines", GeometryKind::Lines, &[&lines, &lines[..9]])).unwrap();
    let to_points =
        |line: &Vec<[i32; 2]>| line.iter().map(|&[x, y]| Vec2::new(x as f32, y as f32)).collect();
    let expected: Vec<Vec<Vec2>> = lines.iter().map(to_points).collect();
    assert_eq!(parts(&tile.layers[0], 0), expected);
    assert_eq!(parts(&tile.layers[0], 1), expected[..9]);
}

#[test]
fn lists_may_be_stored_an_item_at_a_time() {
    let [mut feature, mut value, mut layer, mut tile] = [(); 4].map(|()| Vec::new());
    put_integer(&mut feature, 3, GeometryKind::Lines as u64);
    [0, 0].into_iter().for_each(|tag| put_integer(&mut feature, 2, tag));
    [9, 4, 4, 10, 600, 0].into_iter().for_each(|word| put_integer(&mut feature, 4, word));
    put_bytes(&mut value, 1, b"path");
    put_integer(&mut layer, 15, 2);
    for (number, bytes) in [(1, &b"roads"[..]), (2, &feature), (3, b"class"), (4, &value)] {
        put_bytes(&mut layer, number, bytes);
    }
    put_bytes(&mut tile, 3, &layer);
    let layer = &decode(&tile).unwrap().layers[0];
    assert_eq!(parts(layer, 0), [[Vec2::new(2.0, 2.0), Vec2::new(302.0, 2.0)]]);
    assert_eq!(Vec::from_iter(layer.properties(0)), [("class", &Value::from("path"))]);
}

#[test]
fn mangled_tiles_are_refused_or_repaired_without_a_panic() {
    let source = hairpin::source::TileSource::open_url("demo://streets").unwrap();
    let sound = source.fetch_blocking(hairpin::geo::TileId::new(14, 6824, 5831)).unwrap().unwrap();
    let (mut random, mut stage) = (fastrand::Rng::with_seed(3), DecodeStage::default());
    let (mut refused, mut repaired) = (0, 0);
    for _ in 0..1500 {
        let mut bytes = sound.clone();
        for _ in 0..3 {
            bytes[random.usize(..sound.len())] = random.u8(..);
        }
        match stage.vector(&bytes, None, LayerChoice::All) {
            Ok(tile) => repaired += u32::from(tile.dropped_features > 0),
            Err(_) => refused += 1,
        }
    }
    assert!(refused > 100 && repaired > 100, "{refused} refused, {repaired} repaired");
}
