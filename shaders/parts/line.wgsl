// Widens strokes, shapes their caps and smooths their edges.
// uses: tile

const EXTRUSION_UNIT = 4096.0;
const ROUND_CAP = 0;
const BUTT_CAP = 2;
// How far the triangles reach past the stroke, to leave room for its soft edge.
const MARGIN_PX = 0.6;

// Where a vertex goes, in tile coordinates.
struct Reach {
    // The half width, with the margin.
    side: f32,
    // The way to the far corner of a cap.
    beyond: vec2f,
    // How far across the centre line it then is, and how far past the line's end.
    offset: vec2f,
}

fn half_width() -> f32 {
    return paint.half_width_px * placement.units_per_px;
}

// The line's direction, from a vertex's extrusion and side.
fn forwards(extrusion: vec2f, across: f32) -> vec2f {
    return vec2f(extrusion.y, -extrusion.x) * across * inverseSqrt(max(dot(extrusion, extrusion), 1e-6));
}

// `role` holds a vertex's `across`, `along` and `cap`.
fn reach(center: vec2f, z: f32, extrusion: vec2f, role: vec4i) -> Reach {
    let plane = to_pixels(z);
    let center_px = plane * vec3f(center, 1.0);
    let direction = forwards(extrusion, f32(role.x));
    let gradients = vec2f(
        length(screen_normal(center_px, direction)),
        length(screen_normal(center_px, vec2f(direction.y, -direction.x))),
    );
    // Towards the horizon a pixel is wider than any tile.
    let margin = min(MARGIN_PX * gradients * abs(center_px.z) / max(abs(determinant(plane)), 1e-30), vec2f(512.0));

    let side = half_width() + margin.x;
    // A butt cap is the last sliver of a square one, moved back to the end point.
    let is_butt = role.z == BUTT_CAP;
    let start = select(0.0, max(half_width() - margin.y, 0.0), is_butt);
    let end = (half_width() + margin.y - start) * f32(role.y);
    return Reach(side, direction * end, vec2f(side * f32(role.x), select(end, start + abs(end), is_butt)));
}

// The part of a pixel between the stroke's two sides, so that hairlines fade and never break.
fn line_coverage(offset: vec2f, cap: i32) -> f32 {
    let nearest_axis = select(vec2f(offset.x, 0.0), vec2f(0.0, offset.y), abs(offset.y) > abs(offset.x));
    let outwards = select(nearest_axis, offset, cap == ROUND_CAP);
    let distance = length(outwards);
    let direction = select(outwards / distance, vec2f(1.0, 0.0), distance < 1e-5);
    let gradient = vec2f(dot(direction, dpdx(offset)), dot(direction, dpdy(offset)));
    let px_per_unit = inverseSqrt(max(dot(gradient, gradient), 1e-12));
    let sides = saturate((vec2f(half_width(), -half_width()) - distance) * px_per_unit + 0.5);
    return sides.x - sides.y;
}
