//! Each stage alone, the whole pipeline on one and two workers, and inputs of a great size.
//!
//! `HAIRPIN_TEST_DATA=DIR cargo bench --bench tiles`

#[allow(dead_code)]
#[path = "../tests/suite/support/data.rs"]
mod data;
#[path = "support/timer.rs"]
mod timer;

use std::hint::black_box;
use std::sync::Arc;

use criterion::measurement::WallTime;
use criterion::{BatchSize, BenchmarkGroup, Criterion, SamplingMode, Throughput};
use hairpin::geo::TileId;
use hairpin::pipeline::{Event, Outcome, Pipeline, SourceId, Supply, TileKey, Work};
use hairpin::source::{Compression, TileSource};
use hairpin::stage::{
    ClipStage, DecodeStage, FilterStage, LayerChoice, Recipe, TerrainGridStage, TessellateStage,
};
use hairpin::{
    Building, Camera, Device, Encoding, Engine, Length, LonLat, Material, Offscreen, Renderer,
    SceneFile, Stroke, Texture, Viewport,
};
use serde_json::{Value as Json, json};

const SAN_FRANCISCO: &str = "areas/san-francisco.omt.pmtiles";

type Tiles = Vec<(TileId, Vec<u8>)>;

fn recipe(renderers: impl IntoIterator<Item = Renderer>) -> Recipe {
    let mut recipe = Recipe::default();
    renderers.into_iter().for_each(|renderer| _ = recipe.add(&renderer, false, &[]));
    recipe
}

fn street_recipe() -> Recipe {
    recipe(data::street_scene("unused").renderers)
}

/// The nine level 14 tiles around Market Street and Van Ness Avenue.
fn downtown() -> Tiles {
    let is_downtown =
        |tile: TileId| tile.z == 14 && tile.x.abs_diff(2620) <= 1 && tile.y.abs_diff(6332) <= 1;
    data::tiles(SAN_FRANCISCO).into_iter().filter(|(tile, _)| is_downtown(*tile)).collect()
}

fn throughput(tiles: &Tiles) -> Throughput {
    let inflated = |(_, stored): &(_, Vec<u8>)| {
        Compression::of_tile(stored, None).inflate(stored, &mut Vec::new()).unwrap().len() as u64
    };
    Throughput::ElementsAndBytes {
        elements: tiles.len() as u64,
        bytes: tiles.iter().map(inflated).sum(),
    }
}

fn vector_stages(criterion: &mut Criterion, name: &str, tiles: &Tiles) {
    let recipe = street_recipe();
    let (mut decode, mut filter) = (DecodeStage::default(), FilterStage::default());
    let (mut clip, mut tessellate) = (ClipStage::default(), TessellateStage::default());
    let mut decode = |(id, bytes): &(TileId, Vec<u8>)| {
        (*id, decode.vector(bytes, None, LayerChoice::For(&recipe, *id, <_>::default())).unwrap())
    };
    let decoded: Vec<_> = tiles.iter().map(&mut decode).collect();
    let mut filtered =
        || decoded.iter().map(|(id, tile)| filter.run(tile, &recipe, *id)).collect::<Vec<_>>();
    let mut clipped = |mut batches: Vec<Vec<_>>| {
        decoded
            .iter()
            .zip(&mut batches)
            .for_each(|((id, tile), batches)| clip.run(tile, batches, &recipe, id.z));
        batches
    };

    let mut group = criterion.benchmark_group(name);
    group.throughput(throughput(tiles));
    let mut decode_all = || tiles.iter().for_each(|tile| _ = black_box(decode(tile)));
    group.bench_function("decode", |b| b.iter(&mut decode_all));
    group.bench_function("decode, in mvt-reader", |b| {
        let (timer, _timing) = timer::Timer::start("mvt-reader");
        b.iter_custom(|count| {
            (0..count).for_each(|_| decode_all());
            timer.take()
        })
    });
    group.bench_function("filter", |b| b.iter(&mut filtered));
    group.bench_function("clip", |b| {
        b.iter_batched(&mut filtered, &mut clipped, BatchSize::PerIteration)
    });
    let batches = clipped(filtered());
    group.bench_function("tessellate", |b| {
        b.iter(|| {
            for ((id, tile), batches) in decoded.iter().zip(&batches) {
                black_box(tessellate.run(tile, batches, &recipe, *id));
            }
        });
    });
    all_stages(&mut group, "all stages", tiles, &recipe);
}

/// From stored bytes to GPU-ready buffers, on this thread.
fn all_stages(
    group: &mut BenchmarkGroup<'_, WallTime>,
    name: &str,
    tiles: &Tiles,
    recipe: &Recipe,
) {
    let (mut decode, mut filter) = (DecodeStage::default(), FilterStage::default());
    let (mut clip, mut tessellate) = (ClipStage::default(), TessellateStage::default());
    group.bench_function(name, |b| {
        b.iter(|| {
            for (id, bytes) in tiles {
                let choice = LayerChoice::For(recipe, *id, <_>::default());
                let tile = decode.vector(bytes, None, choice).unwrap();
                let mut batches = filter.run(&tile, recipe, *id);
                clip.run(&tile, &mut batches, recipe, id.z);
                black_box(tessellate.run(&tile, &batches, recipe, *id));
            }
        });
    });
}

/// What each kind of renderer costs, and what clipping adds to that.
fn renderers(criterion: &mut Criterion) {
    let roads = |stroke: Stroke| Renderer::stroke("streets", "transportation", stroke);
    let plain = || Stroke::new(Length::Metres(12.0));
    let texture = Texture::from_rgba([2, 1], vec![[255; 4]; 2]).unwrap();
    let footprints = Renderer::area("streets", "building");
    let (tiles, mut group) = (downtown(), criterion.benchmark_group("renderer"));
    group.throughput(throughput(&tiles));
    for (name, renderer) in [
        ("dynamic stroke", roads(plain())),
        ("dynamic stroke, unclipped", roads(plain()).clip(false)),
        ("static stroke", roads(plain().dynamic_width(false))),
        ("static stroke, unclipped", roads(plain().dynamic_width(false)).clip(false)),
        ("textured stroke", roads(plain()).material(Material::textured(texture))),
        ("area", footprints.clone()),
        ("area, clipped", footprints.clip(true)),
        ("building", Renderer::building("streets", "building", Building::default())),
    ] {
        all_stages(&mut group, name, &tiles, &recipe([renderer]));
    }
}

fn elevation_stages(criterion: &mut Criterion) {
    let mut tiles = data::tiles("areas/chamonix.terrarium-png256.pmtiles");
    tiles.retain(|(tile, _)| tile.z == 12 && tile.y == 1458);
    let (mut decode, mut grid) = (DecodeStage::default(), TerrainGridStage::default());
    let mut decoded = || -> Vec<_> {
        tiles
            .iter()
            .map(|(_, bytes)| decode.elevation(bytes, None, Encoding::Terrarium).unwrap().unwrap())
            .collect()
    };
    let mut group = criterion.benchmark_group("elevation");
    group.throughput(throughput(&tiles));
    group.bench_function("decode", |b| b.iter(&mut decoded));
    let decoded = decoded();
    let (decoded, rims) = (tiles.iter().map(|(id, _)| *id).zip(&decoded), Default::default());
    group.bench_function("terrain grid", |b| {
        b.iter(|| decoded.clone().for_each(|(id, tile)| _ = black_box(grid.grid(tile, &rims, id))));
    });
    group.bench_function("slopes", |b| {
        b.iter(|| {
            decoded.clone().for_each(|(id, tile)| _ = black_box(grid.slopes(tile, &rims, id)))
        });
    });
    group.bench_function("contours", |b| {
        b.iter(|| {
            decoded.clone().for_each(|(id, tile)| {
                _ = black_box(grid.contours(tile, &rims, id, id.children()[0]))
            })
        });
    });
}

/// From requests to finished meshes, with the archive read each time.
fn pipeline(criterion: &mut Criterion) {
    let mut tiles = data::tiles(SAN_FRANCISCO);
    tiles.retain(|(tile, _)| tile.z == 14);
    let work = Work::Meshes(Arc::new(street_recipe()));
    let supply = Supply::new(TileSource::open_url(&data::path(SAN_FRANCISCO)).unwrap(), work, 1);
    let mut group = criterion.benchmark_group("pipeline");
    group.throughput(throughput(&tiles));
    for workers in [1, 2] {
        let mut pipeline = Pipeline::start(workers, usize::MAX).unwrap();

        group.bench_function(format!("workers: {workers}"), |b| {
            b.iter(|| {
                let request = |&(tile, _): &(TileId, _)| {
                    pipeline.request(TileKey { source: SourceId(0), tile }, &supply, 0.0)
                };
                let tickets: Vec<_> = tiles.iter().map(request).collect();
                pipeline.flush();
                for _ in &tickets {
                    assert!(matches!(
                        pipeline.wait(),
                        Some(Event::Finished(_, _, Outcome::Meshes { .. }, _))
                    ));
                }
            });
        });
    }
}

/// From a style's text until all the tiles of a view are on the device.
fn load(source: Json, layers: Vec<Json>) -> impl Fn() {
    let style = json!({ "version": 8, "sources": { "s": source }, "layers": layers });
    let (text, device) = (style.to_string(), Device::open(None).unwrap());
    let camera = Camera { center: LonLat::new(-122.42, 37.775), zoom: 14.0, ..Camera::default() };
    move || {
        let scene = SceneFile::new(text.clone(), "style.json").scene().unwrap();
        let mut engine = Engine::new(scene, Default::default()).unwrap();
        let view = engine.add_view(Viewport::new(1920, 720), camera).unwrap();
        Offscreen::new(engine, device.clone()).unwrap().engine().load(view).unwrap();
    }
}

/// Ten times as many layers or features should take no more than ten times as long.
fn growth(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("growth");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    for count in [100, 1000] {
        let layer = |index: u64| {
            let class = ["motorway", "rail", "ferry", "raceway"][index as usize % 4];
            let filter = json!(["all", ["==", "class", class], ["!=", "level", index]]);
            json!({
                "id": index.to_string(), "type": "line", "filter": filter,
                "source": "s", "source-layer": "transportation",
            })
        };
        let source = json!({ "type": "vector", "url": data::path(SAN_FRANCISCO) });
        let run = load(source, (0..count).map(layer).collect());
        group.throughput(Throughput::Elements(count));
        group.bench_function(format!("style of {count} layers"), |b| b.iter(&run));
    }
    let folder = tempfile::tempdir().unwrap();
    for megabytes in [10, 100] {
        let (path, mut random) = (folder.path().join("lines.geojson"), fastrand::Rng::with_seed(1));
        let line = |index: u64| {
            let [lon, lat] = [-123.0 + random.f64(), 37.3 + random.f64()];
            let points =
                [0.0, 1e-4, 2e-4, 3e-4].map(|step| [lon + step, lat + step * random.f64()]);
            let geometry = json!({ "type": "LineString", "coordinates": points });
            json!({ "type": "Feature", "properties": { "number": index }, "geometry": geometry })
                .to_string()
        };
        let features = Vec::from_iter((0..megabytes * 3900).map(line)).join(",");
        let text = format!(r#"{{"type":"FeatureCollection","features":[{features}]}}"#);
        std::fs::write(&path, &text).unwrap();
        let layer = json!({ "id": "lines", "type": "line", "source": "s" });
        let run = load(json!({ "type": "geojson", "data": path }), vec![layer]);
        group.throughput(Throughput::Bytes(text.len() as u64));
        group.bench_function(format!("GeoJSON of {megabytes} MB"), |b| b.iter(&run));
    }
}

fn main() {
    let mut criterion = Criterion::default().sample_size(20).configure_from_args();
    vector_stages(&mut criterion, "san francisco", &downtown());
    vector_stages(&mut criterion, "paris", &data::tiles("areas/paris-z14.omt.pmtiles"));
    renderers(&mut criterion);
    elevation_stages(&mut criterion);
    pipeline(&mut criterion);
    growth(&mut criterion);
    criterion.final_summary();
}
