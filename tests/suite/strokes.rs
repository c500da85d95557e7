//! Strokes, against a distance field and against arithmetic.

use glam::{DVec2, dvec2};
use hairpin::Length::{Metres, Pixels};
use hairpin::geo::TileId;
use hairpin::source::mvt::GeometryKind::Rings;
use hairpin::{Camera, Cap, Color, Join, Material, Scene, Stroke, Texture, Viewport};

use crate::support::gpu::{BLUE, Map, RED, Shot, WHITE, assert_near, shoot, validated};
use crate::support::world::{self, Folder, HOME, ONE_TILE, above, lines, red_stroke, scene_of};

/// A stroke, as discs and convex polygons.
struct Reference {
    discs: Vec<(DVec2, f64)>,
    polygons: Vec<Vec<DVec2>>,
}

impl Reference {
    fn new(line: &[[f64; 2]], half: f64, stroke: &Stroke) -> Self {
        let mut points: Vec<_> = line.iter().copied().map(DVec2::from).collect();
        points.dedup();
        let (mut discs, mut polygons) = (Vec::new(), Vec::new());
        let rectangle = |from: DVec2, to: DVec2| {
            let side = (to - from).normalize().perp() * half;
            vec![from + side, to + side, to - side, from - side]
        };
        let half_disc = |center: DVec2, start: DVec2| {
            (0..=16)
                .map(|step| {
                    center
                        + DVec2::from_angle(std::f64::consts::PI * f64::from(step) / 16.0)
                            .rotate(start)
                })
                .collect()
        };
        polygons.extend(points.windows(2).map(|ends| rectangle(ends[0], ends[1])));
        for (end, inner) in
            [(points[0], points[1]), (points[points.len() - 1], points[points.len() - 2])]
        {
            match stroke.cap.at(0.0) {
                // With round joins too, the stroke is everything within half a width of the line.
                Cap::Round if stroke.join.at(0.0) == Join::Round => discs.push((end, half)),
                Cap::Round => {
                    polygons.push(half_disc(end, (inner - end).normalize().perp() * half))
                }
                Cap::Square => {
                    polygons.push(rectangle(end, end + (end - inner).normalize() * half))
                }
                Cap::Butt => {}
            }
        }
        for corner in points.windows(3) {
            let (at, before, after) = (
                corner[1],
                (corner[1] - corner[0]).normalize(),
                (corner[2] - corner[1]).normalize(),
            );
            let [from, to] =
                [before, after].map(|way| way.perp() * -before.perp_dot(after).signum());
            let miter = (from + to) / (1.0 + from.dot(to));
            match stroke.join.at(0.0) {
                Join::Round if stroke.cap.at(0.0) == Cap::Round => discs.push((at, half)),
                Join::Round => polygons.push(half_disc(at, before.perp() * -half)),
                Join::Miter if miter.length() <= stroke.miter_limit.at(0.0).into() => {
                    polygons.push(vec![at, at + from * half, at + miter * half, at + to * half]);
                }
                _ => polygons.push(vec![at, at + from * half, at + to * half]),
            }
        }
        Self { discs, polygons }
    }

    /// Negative inside. Outside it is the true distance.
    fn distance(&self, at: DVec2) -> f64 {
        let to_polygon = |corners: &Vec<DVec2>| {
            let edges = || corners.iter().zip(corners.iter().cycle().skip(1));
            let to_edge = |(&a, &b): (&DVec2, &DVec2)| {
                at.distance(a.lerp(
                    b,
                    ((at - a).dot(b - a) / a.distance_squared(b).max(1e-12)).clamp(0.0, 1.0),
                ))
            };
            let is_inside = [1.0, -1.0]
                .iter()
                .any(|way| edges().all(|(a, b)| (*b - *a).perp_dot(at - *a) * way > 0.0));
            edges().map(to_edge).fold(f64::MAX, f64::min) * if is_inside { -1.0 } else { 1.0 }
        };
        let discs = self.discs.iter().map(|(center, radius)| at.distance(*center) - radius);
        self.polygons.iter().map(to_polygon).chain(discs).fold(f64::MAX, f64::min)
    }

    /// Whether all within `margin` of a point is inside, though no one piece may hold it all.
    fn surrounds(&self, at: DVec2, margin: f64) -> bool {
        let ring = (0..24).map(|step| DVec2::from_angle(0.1 + f64::from(step) * 0.262) * margin);
        self.distance(at) < -margin
            || (self.distance(at) < 0.0
                && ring.into_iter().all(|offset| self.distance(at + offset) <= 0.0))
    }
}

/// Random walks, with lines that turn straight back, repeated points and very short segments.
fn awkward_line(random: &mut fastrand::Rng) -> Vec<[f64; 2]> {
    let mut line = vec![[256.0, 256.0], [256.0 + f64::from(random.u8(20..50)), 240.0]];
    for _ in 0..random.usize(1..7) {
        let (last, before) = (line[line.len() - 1], line[line.len() - 2]);
        let mut step = |reach: i32| {
            last.map(|at| (at + f64::from(random.i32(-reach..=reach))).clamp(190.0, 320.0))
        };
        let choices = [last, before, step(4), step(4), step(60), step(60)];
        line.push(choices[random.usize(..6)]);
    }
    line
}

#[test]
fn caps_and_joins_match_a_distance_field() {
    let mut random = fastrand::Rng::with_seed(6);
    validated(|device| {
        let mut map = Map::new(device, Scene::new(), Viewport::new(220, 220));
        for round in 0..180 {
            let (cap, join) = (
                [Cap::Round, Cap::Square, Cap::Butt][round % 3],
                [Join::Bevel, Join::Round, Join::Miter][round / 3 % 3],
            );
            let (line, half) = (awkward_line(&mut random), f64::from(random.u8(2..16)));
            let stroke = Stroke::new(Pixels(2.0 * half))
                .cap(cap)
                .join(join)
                .miter_limit(2.5)
                .dynamic_width(round / 9 % 2 == 0);
            let reference = Reference::new(&line, half, &stroke);
            let shot =
                map.shoot_scene(scene_of(lines(&[&line]), red_stroke(stroke.clone())), above(HOME));
            // Where two parts only just touch, each covers half a pixel, and a quarter stays white.
            for (at, pixel) in shot.each().map(|(at, pixel)| (at + 146.0, pixel)) {
                let is_wrong = (pixel != WHITE && reference.distance(at) > 1.2)
                    || (pixel[1] > 70 && reference.surrounds(at, 1.2));
                assert!(!is_wrong, "round {round}: {pixel:?} at {at} for {line:?}, {stroke:?}");
            }
        }
    });
}

/// A green start cap, a body that is red and then blue and `body` widths long, and a black end cap.
fn striped(body: u32) -> Material {
    let width = 16 * (body + 1);
    let column = |x| match x {
        ..8 => [0, 255, 0, 255],
        _ if x >= width - 8 => [0, 0, 0, 255],
        _ if x < width / 2 => RED,
        _ => BLUE,
    };
    Material::textured(
        Texture::from_rgba([width, 16], (0..16).flat_map(|_| (0..width).map(column)).collect())
            .unwrap(),
    )
}

/// Where a row of pixels turns from blue to red.
fn repeats(shot: &Shot, y: u32) -> Vec<u32> {
    let is_red = |x| shot.at(x, y)[0] > shot.at(x, y)[2];
    (1..shot.size[0])
        .filter(|&x| is_red(x) && !is_red(x - 1) && shot.at(x - 1, y)[1] < 100)
        .collect()
}

#[test]
fn a_texture_has_caps_and_repeats_in_proportion_to_the_width() {
    validated(|device| {
        let mut map = Map::new(device, Scene::new(), ONE_TILE);
        for (dynamic_width, width_px, body) in
            [(true, 20, 2), (true, 30, 2), (false, 20, 2), (false, 12, 5)]
        {
            let stroke = Stroke::new(Pixels(width_px.into())).dynamic_width(dynamic_width);
            let scene = scene_of(
                lines(&[&[[50.0, 256.0], [463.0, 256.0]]]),
                red_stroke(stroke).material(striped(body)),
            );
            let shot = map.shoot_scene(scene, above(HOME));
            let expected: Vec<_> = (50..460).step_by((width_px * body) as usize).skip(1).collect();
            assert_eq!(repeats(&shot, 256), expected, "{width_px} px, dynamic: {dynamic_width}");
            let [start, end] = [50 - width_px / 4, 463 + width_px / 4].map(|x| shot.at(x, 256));
            assert_eq!(
                [start, end, shot.at(50 - width_px / 2 - 2, 256)],
                [[0, 255, 0, 255], [0, 0, 0, 255], WHITE]
            );
        }
    });
}

#[test]
fn a_texture_fans_around_a_join_at_any_width() {
    // The body is one ramp of red, longer than the line, so red measures the distance along it.
    let ramp = (0..4)
        .flat_map(|_| (0..68).map(|x| [((f64::from(x) - 1.5) * 4.0) as u8, 0, 0, 255]))
        .collect();
    let material = Material::textured(Texture::from_rgba([68, 4], ramp).unwrap());
    let source = lines(&[&[[100.0, 200.0], [300.0, 200.0], [300.0, 400.0]]]);
    validated(|device| {
        let mut map = Map::new(device, Scene::new(), ONE_TILE);
        for (dynamic_width, half, join) in [
            (true, 20.0, Join::Round),
            (true, 40.0, Join::Round),
            (false, 30.0, Join::Miter),
            (true, 30.0, Join::Bevel),
        ] {
            let stroke = Stroke::new(Pixels(2.0 * half)).join(join).dynamic_width(dynamic_width);
            let shot = map.shoot_scene(
                scene_of(source.clone(), red_stroke(stroke).material(material.clone())),
                above(HOME),
            );
            let level = |distance: f64| distance / (32.0 * half) * 256.0;
            let red = |at: DVec2| f64::from(shot.at_point(at)[0]);
            assert!(
                (red(dvec2(200.0, 200.0)) - level(100.0)).abs() < 1.5
                    && (red(dvec2(300.0, 300.0)) - level(300.0)).abs() < 1.5
            );

            let pivot = dvec2(300.0 - half, 200.0 + half);
            let rays = (0..=10).map(|step| {
                DVec2::from_angle((f64::from(step) / 10.0 - 1.0) * std::f64::consts::FRAC_PI_2)
            });
            let around: Vec<_> =
                rays.map(|ray| [0.8, 1.8].map(|out| red(pivot + ray * out * half))).collect();
            assert!(
                around.iter().all(|[near, far]| (near - far).abs() <= 1.0),
                "not a fan: {around:?}"
            );
            assert!(
                around.windows(2).all(|pair| (0.0..=4.0).contains(&(pair[1][1] - pair[0][1]))),
                "{around:?}"
            );
            assert!(
                (around[0][1] - level(200.0 - half)).abs() < 1.5
                    && (around[10][1] - level(200.0 + half)).abs() < 1.5
            );
        }
    });
}

#[test]
fn dashes_keep_their_lengths_across_tiles() {
    let stroke = Stroke::new(Pixels(4.0)).dash([3.0, 1.0, 0.5, 1.0]);
    let scene = scene_of(lines(&[&[[-700.0, 256.0], [1300.0, 256.0]]]), red_stroke(stroke));
    let shot = shoot(scene, Viewport::new(1200, 20), above(HOME));
    for x in 0..1200 {
        let is_dash = matches!((x + 700 - 344) % 22, 0..12 | 16..18);
        assert_near(shot.at(x, 10), if is_dash { RED } else { WHITE }, 6);
    }
}

#[test]
fn a_translucent_stroke_has_one_alpha_where_it_crosses_itself_or_its_like() {
    let knot = [[100.0, 100.0], [400.0, 390.0], [400.0, 120.0], [390.0, 130.0], [100.0, 400.0]];
    let source = lines(&[&knot, &[[50.0, 250.0], [460.0, 256.0]]]);
    for stroke in [
        Stroke::new(Pixels(30.0)).join(Join::Round),
        Stroke::new(Metres(150.0)).dynamic_width(false),
    ] {
        let opaque =
            shoot(scene_of(source.clone(), red_stroke(stroke.clone())), ONE_TILE, above(HOME));
        let half = red_stroke(stroke).color(Color::hex(0xff0000).with_alpha(0.5));
        let shot = shoot(scene_of(source.clone(), half.clone()), ONE_TILE, above(HOME));
        for ((at, pixel), covered) in shot.each().zip(&opaque.pixels) {
            // Where two soft edges cross, the opaque stroke adds them up, and this takes the
            // greater.
            let expected = 255 - (255 - covered[1]) / 2;
            assert!(
                pixel[1] >= expected - 1 && pixel[1] - (expected - 1) <= 35,
                "{pixel:?} at {at}"
            );
        }
        assert!(shot.count(shot.at(250, 250)) > opaque.count(RED) - 50);
        // Another renderer still blends over it.
        let twice =
            shoot(scene_of(source.clone(), half.clone()).renderer(half), ONE_TILE, above(HOME));
        assert_near(twice.at(250, 250), [255, 64, 64, 255], 1);
    }
}

#[test]
fn outlines_have_no_false_edge_along_a_tile_border() {
    let east = TileId { x: HOME.x + 1, ..HOME };
    for (buffer, clip) in [(0, true), (0, false), (16, true), (16, false), (40, true), (600, true)]
    {
        // Another polygon, which its writer has cut to a wider box.
        let further = [world::rectangle([-300, 0], [4400, 50])];
        let half = |left, right| {
            world::vector_tile(
                "line",
                Rings,
                &[
                    &[world::rectangle([left, 1024], [right, 3072])],
                    &further[..usize::from(buffer == 40)],
                ],
            )
        };
        let folder = Folder::of([(HOME, half(3072, 4096 + buffer)), (east, half(-buffer, 1024))]);
        let scene = folder
            .blank_scene()
            .renderer(red_stroke(Stroke::new(Pixels(12.0)).dynamic_width(buffer < 600)).clip(clip));
        let center = hairpin::LonLat::from_world(world::within(HOME, 1.0, 0.5));
        let shot = shoot(scene, ONE_TILE, Camera { center, ..above(HOME) });
        assert!((140..372).all(|x| shot.at(x, 256) == WHITE), "buffer {buffer}");
        assert!((128..384).all(|i| [
            shot.at(i, 128),
            shot.at(i, 383),
            shot.at(128, i),
            shot.at(383, i)
        ] == [RED; 4]));
    }
}

#[test]
fn edges_are_smooth_and_hairlines_unbroken_at_any_pitch() {
    let across: Vec<_> =
        [330.0, 256.0, 0.0, -500.0].map(|y| [[-3000.0, y], [3000.0, y + 9.0]]).into();
    let source = lines(&across.iter().map(|line| &line[..]).collect::<Vec<_>>());
    for (pitch, width_px) in [(0.0, 0.2), (60.0, 1.0), (80.0, 1.0), (80.0, 12.0)] {
        let scene = scene_of(source.clone(), red_stroke(Stroke::new(Pixels(width_px))));
        let shot = shoot(scene, ONE_TILE, Camera { pitch, ..above(HOME) });
        let ink = |x| (125..512).map(|y| f64::from(255 - shot.at(x, y)[1]) / 255.0).sum::<f64>();
        let inks: Vec<_> = (0..512).map(ink).collect();
        assert!(
            inks.iter().all(|ink| (ink - inks[256]).abs() < 0.04 + 0.03 * inks[256])
                && inks[256] > 0.2,
            "{pitch}: {inks:?}"
        );
    }
}
