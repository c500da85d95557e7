//! Clauses of the MVT, PMTiles, MBTiles and TileJSON specifications that real data seldom meets.

use std::io::Write;
use std::path::Path;

use glam::IVec2;
use hairpin::geo::Bounds;
use hairpin::scene::{Archive, Encoding, Value};
use hairpin::source::mvt::{self, GeometryKind};
use hairpin::source::mvt_writer::LayerWriter;
use hairpin::source::protobuf::{put_bytes, put_integer};
use hairpin::source::write::{Description, write_archive};
use hairpin::source::{Compression, TileSource};
use hairpin::stage::{DecodeStage, Decoded, LayerChoice};
use hairpin::{LonLat, TileId};
use serde_json::{Value as Json, json};

use crate::support::online::archive;
use crate::support::world::{HOME, filled_tile};

fn decode(bytes: &[u8]) -> Decoded {
    DecodeStage::default().vector(bytes, None, LayerChoice::All).unwrap()
}

fn names(tile: &Decoded) -> Vec<&str> {
    tile.layers.iter().map(|layer| &*layer.name).collect()
}

fn open(path: &Path) -> TileSource {
    TileSource::open_url(path.to_str().unwrap()).unwrap()
}

/// A tile of one layer with one point, whose key `k` has this value.
fn point_tile(version: u64, value: &[u8]) -> Vec<u8> {
    let [mut feature, mut layer, mut tile] = [(); 3].map(|()| Vec::new());
    put_bytes(&mut feature, mvt::FEATURE_TAGS, &[0, 0]);
    put_integer(&mut feature, mvt::FEATURE_KIND, 1);
    put_bytes(&mut feature, mvt::FEATURE_GEOMETRY, &[9, 50, 34]);
    put_bytes(&mut layer, mvt::LAYER_NAME, b"point");
    put_bytes(&mut layer, mvt::LAYER_FEATURE, &feature);
    put_bytes(&mut layer, mvt::LAYER_KEY, b"k");
    put_bytes(&mut layer, mvt::LAYER_VALUE, value);
    put_integer(&mut layer, mvt::LAYER_VERSION, version);
    put_bytes(&mut tile, mvt::TILE_LAYER, &layer);
    tile
}

#[test]
fn a_layer_of_an_unknown_version_costs_only_itself() {
    // Its values need not be those of version 2.
    let tile = decode(&[point_tile(3, &[0x08, 1]), filled_tile("red")].concat());
    assert_eq!((names(&tile), tile.dropped_features), (vec!["red"], 1));
}

#[test]
fn a_value_may_start_with_an_extension() {
    let mut value = Vec::new();
    put_integer(&mut value, 8, 1);
    put_bytes(&mut value, 1, b"text");
    let tile = decode(&point_tile(2, &value));
    assert_eq!(tile.layers[0].properties(0).collect::<Vec<_>>(), [("k", &Value::from("text"))]);
}

#[test]
fn written_tiles_have_no_empty_step_or_value() {
    let write = |kind, points: &[[i32; 2]], properties: &[(&str, Value)]| {
        let (mut writer, mut tile) = (LayerWriter::default(), Vec::new());
        writer.push_part(kind, &points.iter().copied().map(IVec2::from).collect::<Vec<_>>());
        writer.end_feature(kind, properties);
        writer.finish("a", 4096, &mut tile);
        tile
    };
    let ([a, b, c], null) = ([[0, 0], [9, 0], [9, 9]], [("k", Value::Null)]);
    let ring = write(GeometryKind::Rings, &[a, b, b, c, a], &null);
    assert_eq!(ring, write(GeometryKind::Rings, &[a, b, c], &[]));
    assert_eq!(ring[2..4], [15 << 3, 2], "the version comes first");
    assert_eq!(write(GeometryKind::Lines, &[a, a], &[]), [0; 0]);
}

#[test]
fn zlib_and_gzip_of_several_members_inflate_whole() {
    let mut zlib = flate2::write::ZlibEncoder::new(Vec::new(), Default::default());
    zlib.write_all(&filled_tile("red")).unwrap();
    assert_eq!(names(&decode(&zlib.finish().unwrap())), ["red"]);
    let members = ["red", "blue"].map(|layer| {
        let mut gzip = flate2::write::GzEncoder::new(Vec::new(), Default::default());
        gzip.write_all(&filled_tile(layer)).unwrap();
        gzip.finish().unwrap()
    });
    assert_eq!(names(&decode(&members.concat())), ["red", "blue"]);
    assert_eq!(names(&decode(&[&members[0][..], &[0; 4]].concat())), ["red"]);
}

#[test]
fn brotli_that_starts_like_gzip_is_brotli() {
    // With the widest window, the length follows a first byte of 0x1f.
    for (stored, stated, length) in [
        (&[0x1f, 0x8b, 0, 248, 37, 52, 66, 177, 64, 160, 0][..], None, 140),
        (
            &[0x1f, 0x8b, 8, 248, 37, 52, 226, 177, 64, 160, 8, 0, 0],
            Some(Compression::Brotli),
            2188,
        ),
    ] {
        let mut plain = Vec::new();
        let plain = Compression::of_tile(stored, stated).inflate(stored, &mut plain).unwrap();
        assert_eq!(plain, vec![0x1a; length]);
    }
}

#[test]
fn an_archive_of_tiles_that_cannot_be_decoded_is_refused_as_a_whole() {
    let folder = tempfile::tempdir().unwrap();
    let (path, mut file) = (folder.path().join("a.pmtiles"), archive([(HOME, vec![1])]));
    for (tile_type, name) in [(5, "AVIF"), (6, "MLT")] {
        file[99] = tile_type;
        std::fs::write(&path, &file).unwrap();
        let error = TileSource::open_url(path.to_str().unwrap()).err().unwrap();
        assert!(error.cause.contains(name), "{error}");
    }
}

#[test]
fn a_directory_of_millions_of_entries_is_refused() {
    let (folder, mut root) = (tempfile::tempdir().unwrap(), Vec::new());
    hairpin::source::protobuf::put_varint(&mut root, 2 << 20);
    root.extend(vec![1; 8 << 20]);
    let (root, mut file) = (zstd::encode_all(&root[..], 1).unwrap(), archive([(HOME, vec![1])]));
    file[16..24].copy_from_slice(&(root.len() as u64).to_le_bytes());
    file[97] = 4;
    file[127..][..root.len()].copy_from_slice(&root);
    let path = folder.path().join("a.pmtiles");
    std::fs::write(&path, file).unwrap();
    let error = TileSource::open_url(path.to_str().unwrap()).err().unwrap();
    assert!(error.cause.contains("more than 4 MiB"), "{error}");
}

#[test]
fn mbtiles_may_be_views_with_loose_types_and_stray_rows() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.mbtiles");
    let script = "
        CREATE TABLE metadata (name, value);
        INSERT INTO metadata VALUES ('attribution', CAST('Ann' AS BLOB)), ('format', 'image/png');
        CREATE TABLE rows (z, x, y, data);
        INSERT INTO rows VALUES (3, 1, 2, 'text'), (-1, 0, 0, x'00'), (1000, 0, 0, x'00');
        CREATE VIEW tiles (zoom_level, tile_column, tile_row, tile_data) AS SELECT * FROM rows;";
    rusqlite::Connection::open(&path).unwrap().execute_batch(script).unwrap();
    let source = open(&path);
    assert_eq!((source.info.min_zoom, source.info.max_zoom), (3, 3));
    assert_eq!(source.info.content, Some(hairpin::source::Content::Images));
    assert_eq!(source.fetch_blocking(TileId::new(3, 1, 5)).unwrap().unwrap(), b"text");
    assert_eq!(source.metadata().unwrap()["attribution"], "Ann");
}

#[test]
fn written_archives_list_their_layers_within_their_own_levels_and_hold_no_empty_tile() {
    let layers = json!([
        { "id": "roads", "minzoom": 4, "maxzoom": 16, "fields": { "lanes": "Number", "class": "A kind" } },
        { "id": "houses", "minzoom": 15, "maxzoom": 16, "fields": {} },
        { "id": "bare" },
        "nameless",
    ]);
    let description = Description {
        is_vector: true,
        levels: [10, 14],
        bounds: HOME.bounds(),
        center: (LonLat::from_world(HOME.bounds().min), 10),
        metadata: [("vector_layers".into(), layers)].into_iter().collect(),
    };
    let (folder, mut tiles) = (tempfile::tempdir().unwrap(), HOME.ancestor(13).children());
    tiles.sort_by_key(|tile| tile.hilbert_index());
    for (kind, name, class) in
        [(Archive::PmTiles, "a.pmtiles", "A kind"), (Archive::MbTiles, "a.mbtiles", "String")]
    {
        let (path, stored) = (folder.path().join(name), [Vec::new(), vec![7]]);
        write_archive(kind, &path, &description, tiles.into_iter().zip(stored).map(Ok)).unwrap();
        let source = open(&path);
        let expected = json!([
            { "id": "roads", "minzoom": 10, "maxzoom": 14, "fields": { "lanes": "Number", "class": class } },
            { "id": "houses", "fields": {} },
            { "id": "bare", "fields": {} },
        ]);
        assert_eq!(source.metadata().unwrap()["vector_layers"], expected);
        assert_eq!(
            [0, 1].map(|it| source.fetch_blocking(tiles[it]).unwrap()),
            [None, Some(vec![7])]
        );
    }
}

#[test]
fn a_pmtiles_archive_of_nothing_has_one_blank_tile_so_that_its_root_has_an_entry() {
    for is_vector in [true, false] {
        let description = Description {
            is_vector,
            levels: [10, 14],
            bounds: HOME.bounds(),
            center: (LonLat::from_world(HOME.bounds().min), 10),
            metadata: Default::default(),
        };
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.pmtiles");
        write_archive(Archive::PmTiles, &path, &description, std::iter::empty()).unwrap();
        let source = open(&path);
        assert_eq!(source.fetch_blocking(HOME).unwrap(), None);
        let blank = source.fetch_blocking(TileId::new(14, 0, 0)).unwrap().unwrap();
        let (mut decode, stated) = (DecodeStage::default(), source.info.compression);
        if is_vector {
            assert!(decode.vector(&blank, stated, LayerChoice::All).unwrap().layers.is_empty());
        } else {
            assert_eq!(decode.raster(&blank, stated).unwrap().unwrap().texels, [[0; 4]; 5]);
            assert!(decode.elevation(&blank, stated, Encoding::Terrarium).unwrap().is_none());
        }
    }
}

#[test]
fn invalid_values_in_tilejson_count_as_absent() {
    let folder = tempfile::tempdir().unwrap();
    let info = |mut json: Json| {
        json["tiles"] = json!(["{z}/{x}/{y}.mvt"]);
        let path = folder.path().join("a.json");
        std::fs::write(&path, json.to_string()).unwrap();
        open(&path).info
    };
    let plain = info(json!({}));
    for invalid in [
        json!({ "minzoom": "3", "maxzoom": -1 }),
        json!({ "minzoom": 31, "maxzoom": 1.5 }),
        json!({ "minzoom": 9, "maxzoom": 8 }),
        json!({ "bounds": "1,2,3,4", "center": [0, 100, 3] }),
        json!({ "bounds": [1, 2, 3], "scheme": "wmts", "attribution": 7 }),
    ] {
        assert_eq!(info(invalid.clone()), plain, "{invalid}");
    }
    let valid = info(json!({ "minzoom": 3.0, "maxzoom": 8, "bounds": [1, 2, 3, 4], "scheme": 0 }));
    assert_eq!((valid.min_zoom, valid.max_zoom), (3, 8));
    assert_eq!(valid.bounds, Bounds::from_degrees([1.0, 2.0, 3.0, 4.0]));
}
