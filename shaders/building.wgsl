// Extruded buildings.
// uses: building
// uses: material

const STEPS_PER_METRE = 16.0;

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
    let normal = face_normal(in.facing);
    let local = vec3f(position * placement.metres_per_unit, z - anchor_m * view.rise);
    return Varyings(corner_to_clip(in.place, z), from_eye(position, z), normal, local, diffusely_lit(paint.color, normal));
}

@vertex
fn hairpin_vertex(in: Vertex) -> Varyings {
    return stand(in, 0.0, f32(in.height) / STEPS_PER_METRE);
}

@vertex
fn hairpin_raised_vertex(in: Vertex) -> Varyings {
    let heights = on_terrain(in.place, f32(in.height) / STEPS_PER_METRE, in.height == 0);
    return stand(in, heights.x, heights.y);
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
    let uv = on_face(in.local, in.normal) * paint.pattern_scale;
    let texel = select(textureSample(image, repeating, uv), vec4f(1.0), in.normal.z > 0.5);
    return finish(material(Surface(paint.color, texel, uv, in.normal, in.from_eye)), in.from_eye);
}
