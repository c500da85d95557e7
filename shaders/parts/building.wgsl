// Stands the corners of buildings on the ground.
// uses: standing

// Walls go on this far into the ground, which a coarser terrain grid may have lowered.
const FOUNDATION_M = 15.0;
// On a slope that would bury a roof, this much of the building stays above the ground.
const STOREY_M = 3.0;

// The height of a building's anchor and of one of its corners, on terrain. `place` holds the
// corner's position and the anchor's.
fn on_terrain(place: vec4i, height: f32, is_foot: bool) -> vec2f {
    let anchor = ground_m(vec2f(place.zw)) * view.altitude_scale;
    let ground = ground_m(vec2f(place.xy)) * view.altitude_scale;
    let foot = ground - FOUNDATION_M * view.altitude_scale;
    return vec2f(anchor, select(max(anchor + height, ground + min(height, STOREY_M)), foot, is_foot));
}

// Where a parent stands in for some of its children, its other buildings collapse to a point.
fn corner_to_clip(place: vec4i, z: f32) -> vec4f {
    return select(NOWHERE, to_clip(vec2f(place.xy), z), is_in_region(vec2f(place.zw)));
}

fn face_normal(facing: vec2f) -> vec3f {
    return normalize(vec3f(facing, f32(all(facing == vec2f(0.0)))));
}

// A point's place on its face: along a wall and down it, or on the roof.
fn on_face(local: vec3f, normal: vec3f) -> vec2f {
    return select(vec2f(dot(local.xy, vec2f(normal.y, -normal.x)), -local.z), local.xy, normal.z > 0.5);
}
