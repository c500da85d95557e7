// Widens strokes, shapes their caps and smooths their edges.
// uses: flat

const EXTRUSION_UNIT = 4096.0;
const ROUND = 0;
const BUTT = 2;
// How far the triangles reach past the stroke, to leave room for its soft edge.
const MARGIN_PX = 0.6;

struct Varyings {
    @builtin(position) position: vec4f,
    // How far across the centre line, and how far past its end, in tile coordinates.
    @location(0) offset: vec2f,
    @location(1) @interpolate(flat) cap: i32,
}

// The margin beside the line through a point along a direction, in tile coordinates.
fn margin(point_px: vec3f, direction: vec2f) -> f32 {
    let units_per_px =
        length(screen_normal(point_px, direction)) * abs(point_px.z / determinant(to_pixels()));
    // Towards the horizon a pixel is wider than any tile.
    return min(MARGIN_PX * units_per_px, 512.0);
}

@vertex
fn vertex(@location(0) place: vec4i, @location(1) role: vec4i) -> Varyings {
    let center = vec2f(place.xy);
    let extrusion = vec2f(place.zw) / EXTRUSION_UNIT;
    let across = f32(role.x);
    let along = f32(role.y);
    let cap = role.z;

    let half_width = paint.half_width_px * placement.units_per_px;
    let center_px = to_pixels() * vec3f(center, 1.0);
    let normal = extrusion * inverseSqrt(max(dot(extrusion, extrusion), 1e-6));
    let forwards = vec2f(normal.y, -normal.x) * across;
    let side = half_width + margin(center_px, forwards);
    let end_margin = margin(center_px, normal);

    // A butt cap is the last sliver of a square one, moved back to the end point.
    let start = select(0.0, max(half_width - end_margin, 0.0), cap == BUTT);
    let end = (half_width + end_margin - start) * along;
    let position = center + extrusion * side + forwards * end;
    let offset = vec2f(side * across, start + abs(end));
    return Varyings(clip_position(placement.to_clip * vec3f(position, 1.0)), offset, cap);
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    let nearest_axis = select(vec2f(in.offset.x, 0.0), vec2f(0.0, in.offset.y), in.offset.y > abs(in.offset.x));
    let outwards = select(nearest_axis, in.offset, in.cap == ROUND);
    let distance = length(outwards);
    let direction = select(outwards / distance, vec2f(1.0, 0.0), distance < 1e-5);
    let gradient = vec2f(dot(direction, dpdx(in.offset)), dot(direction, dpdy(in.offset)));
    let px_per_unit = inverseSqrt(max(dot(gradient, gradient), 1e-12));

    // The part of a pixel between the stroke's two sides, so that hairlines fade and never break.
    let half_width = paint.half_width_px * placement.units_per_px;
    let sides = saturate((vec2f(half_width, -half_width) - distance) * px_per_unit + 0.5);
    return paint.color * (sides.x - sides.y);
}
