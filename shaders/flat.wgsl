// What every shader of the flat map shares. It is appended to those that say `// uses: flat`.

// Where a tile lies on the sheet.
struct Placement {
    // From tile coordinates to clip x, y and w.
    to_clip: mat3x3f,
    half_size_px: vec2f,
    // The size of a logical pixel in tile coordinates.
    units_per_px: f32,
    // Any depth between the clip planes will do.
    depth: f32,
}

// How a renderer looks in this frame.
struct Paint {
    color: vec4f,
    half_width_px: f32,
}

var<immediate> placement: Placement;
@group(0) @binding(0) var<uniform> paint: Paint;

fn clip_position(clip: vec3f) -> vec4f {
    return vec4f(clip.xy, placement.depth, clip.z);
}

// From tile coordinates to homogeneous device pixels, counted from the middle of the sheet.
fn to_pixels() -> mat3x3f {
    let scale = vec3f(placement.half_size_px, 1.0);
    let m = placement.to_clip;
    return mat3x3f(m[0] * scale, m[1] * scale, m[2] * scale);
}

// The normal on the sheet of the line through a point along a direction. It points to the line's
// right, and unlike a difference of two projected points it holds behind the camera too.
fn screen_normal(point_px: vec3f, direction: vec2f) -> vec2f {
    return cross(point_px, to_pixels() * vec3f(direction, 0.0)).xy;
}
