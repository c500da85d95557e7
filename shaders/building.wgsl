// Extruded buildings.
// uses: standing
// uses: material

const STEPS_PER_METRE = 16.0;
// Walls go on this far into the ground, which a coarser terrain grid may have lowered.
const FOUNDATION_M = 15.0;
// On a slope that would bury a roof, this much of the building stays above the ground.
const STOREY_M = 3.0;

struct Vertex {
    // The position, and the anchor from whose ground the building is measured.
    @location(0) place: vec4i,
    @location(1) height: i32,
    // The way that a wall faces, or zero for a roof.
    @location(2) facing: vec2f,
}

struct Varyings {
    @builtin(position) @invariant position: vec4f,
    @location(0) from_eye: vec3f,
    @location(1) @interpolate(flat) normal: vec3f,
    // The position in the tile and the height above the anchor, in Web Mercator metres.
    @location(2) local: vec3f,
    // The material's colour, diffusely lit.
    @location(3) @interpolate(flat) color: vec4f,
}

fn stand(in: Vertex, anchor_m: f32, height_m: f32) -> Varyings {
    let position = vec2f(in.place.xy);
    let z = height_m * view.rise;
    let is_roof = all(in.facing == vec2f(0.0));
    let normal = normalize(vec3f(in.facing, f32(is_roof)));
    // Where a parent stands in for some of its children, its other buildings collapse to a point.
    let clip = select(vec4f(2.0, 2.0, 0.0, 1.0), to_clip(position, z), is_in_region(vec2f(in.place.zw)));
    let local = vec3f(position * placement.metres_per_unit, z - anchor_m * view.rise);
    return Varyings(clip, from_eye(position, z), normal, local, diffusely_lit(paint.color, normal));
}

@vertex
fn hairpin_vertex(in: Vertex) -> Varyings {
    return stand(in, 0.0, f32(in.height) / STEPS_PER_METRE);
}

@vertex
fn hairpin_raised_vertex(in: Vertex) -> Varyings {
    let height = f32(in.height) / STEPS_PER_METRE;
    let anchor = ground_m(vec2f(in.place.zw)) * view.altitude_scale;
    let ground = ground_m(vec2f(in.place.xy)) * view.altitude_scale;
    let foot = ground - FOUNDATION_M * view.altitude_scale;
    return stand(in, anchor, select(max(anchor + height, ground + min(height, STOREY_M)), foot, in.height == 0));
}

@fragment
fn hairpin_plain(in: Varyings) -> @location(0) vec4f {
    return in.color;
}

@fragment
fn hairpin_fogged(in: Varyings) -> @location(0) vec4f {
    return finish(in.color, in.from_eye);
}

@fragment
fn hairpin_material(in: Varyings) -> @location(0) vec4f {
    let on_wall = vec2f(dot(in.local.xy, vec2f(in.normal.y, -in.normal.x)), -in.local.z);
    let is_roof = in.normal.z > 0.5;
    let uv = select(on_wall, in.local.xy, is_roof) * paint.pattern_scale;
    let texel = select(textureSample(image, repeating, uv), vec4f(1.0), is_roof);
    return finish(material(Surface(paint.color, texel, uv, in.normal, in.from_eye)), in.from_eye);
}
