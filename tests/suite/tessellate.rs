//! Random polygons through clip and tessellate, against the even-odd rule.

use glam::{IVec2, Vec2, ivec2};
use hairpin::geo::{TILE_EXTENT, signed_area};
use hairpin::source::mvt::GeometryKind;
use hairpin::source::mvt_writer::LayerWriter;
use hairpin::stage::{
    AreaVertex, ClipStage, DecodeStage, FilterStage, LayerChoice, Recipe, TessellateStage,
    TileMeshes,
};
use hairpin::{Renderer, TileId};

type Polygon = Vec<Vec<IVec2>>;

fn fill(polygons: &[Polygon], clip: bool) -> TileMeshes {
    let (mut layer, mut bytes, mut recipe) = (LayerWriter::default(), vec![], Recipe::default());
    for rings in polygons {
        rings.iter().for_each(|ring| layer.push_part(GeometryKind::Rings, ring));
        layer.end_feature(GeometryKind::Rings, &[]);
    }
    layer.finish("a", TILE_EXTENT as u32, &mut bytes);
    recipe.add(&Renderer::area("s", "a").clip(clip), false, &[]);
    let id = TileId::new(14, 0, 0);
    let tile = DecodeStage::default().vector(&bytes, None, LayerChoice::All).unwrap();
    let mut batches = FilterStage::default().run(&tile, &recipe, id);
    ClipStage::default().run(&tile, &mut batches, &recipe, id.z);
    TessellateStage::default().run(&tile, &batches, &recipe, id)
}

fn triangles(made: &TileMeshes) -> Vec<[Vec2; 3]> {
    let indices: Vec<u16> = bytemuck::pod_collect_to_vec(&made.buffer);
    let mut all = Vec::new();
    for chunk in &made.meshes[0].chunks {
        let vertices: Vec<AreaVertex> =
            bytemuck::pod_collect_to_vec(&made.buffer[chunk.vertices_at as usize..]);
        let corner = |index: u16| Vec2::from(vertices[usize::from(index)].position.map(f32::from));
        let own = &indices[chunk.triangles.start as usize..chunk.triangles.end as usize];
        all.extend(own.as_chunks().0.iter().map(|corners| corners.map(corner)));
    }
    all
}

fn edges(ring: &[Vec2]) -> impl Iterator<Item = (Vec2, Vec2)> {
    ring.iter().copied().zip(ring.iter().copied().cycle().skip(1))
}

/// How many of a ring's edges pass east of a point.
fn crossings(ring: &[Vec2], at: Vec2) -> usize {
    let passes = |(a, b): &(Vec2, Vec2)| {
        (a.y > at.y) != (b.y > at.y) && at.x < a.x + (at.y - a.y) / (b.y - a.y) * (b.x - a.x)
    };
    edges(ring).filter(passes).count()
}

fn floats(ring: &[IVec2]) -> Vec<Vec2> {
    ring.iter().copied().map(IVec2::as_vec2).collect()
}

#[test]
fn each_point_of_a_polygon_lies_in_one_triangle_and_each_other_in_none() {
    let (mut random, mut seen) = (fastrand::Rng::with_seed(9), [0; 2]);
    for round in 0..300 {
        // Rings that cross themselves and each other and leave the tile. On a coarse lattice they
        // also share corners and stretches.
        let step = [1, 512][round % 2];
        let ring = |number| {
            let count = random.usize(3..14);
            let mut along = || random.i32(-2000..6000) / step * step;
            let mut ring: Vec<_> = (0..count).map(|_| ivec2(along(), along())).collect();
            if (signed_area(&floats(&ring)) > 0.0) != (number == 0) {
                ring.reverse();
            }
            ring
        };
        // Which rings are holes goes by their winding, and a cut can change that of a tangled one.
        let clip = round % 3 == 0;
        let polygon: Polygon = (0..=round % 3).map(ring).collect();
        let rings: Vec<_> = polygon.iter().map(|ring| floats(ring)).collect();
        if signed_area(&rings[0]) == 0.0 {
            continue;
        }
        let triangles = triangles(&fill(&[polygon], clip));
        for _ in 0..60 {
            let at = Vec2::new(random.f32(), random.f32()) * TILE_EXTENT;
            // Crossings are rounded to whole coordinates, which moves edges a little.
            let is_near = |(a, b): (Vec2, Vec2)| {
                a != b && (b - a).perp_dot(at - a).abs() < 2.0 * a.distance(b)
            };
            if rings.iter().flat_map(|ring| edges(ring)).any(is_near) {
                continue;
            }
            let inside = rings.iter().map(|ring| crossings(ring, at)).sum::<usize>() % 2;
            let covers = triangles.iter().filter(|it| crossings(&it[..], at) % 2 == 1).count();
            assert_eq!(covers, inside, "round {round}, at {at}");
            seen[inside] += 1;
        }
    }
    assert!(seen[0] > 2000 && seen[1] > 2000, "{seen:?}");
}

#[test]
fn a_hopeless_scribble_costs_only_itself() {
    let mut random = fastrand::Rng::with_seed(10);
    let scribble = (0..100_000).map(|_| ivec2(random.i32(0..4096), random.i32(0..4096))).collect();
    let square =
        |[from, to]: [i32; 2]| vec![ivec2(from, 10), ivec2(to, 10), ivec2(to, 20), ivec2(from, 20)];
    let hole = square([30, 20]).iter().map(|at| ivec2(at.x, at.y / 2 + 7)).collect();
    let made = fill(&[vec![scribble], vec![square([0, 100]), hole]], false);
    let area: f64 = triangles(&made).iter().map(|corners| signed_area(corners).abs()).sum();
    assert_eq!((made.dropped_polygons, area), (1, 950.0));
}
