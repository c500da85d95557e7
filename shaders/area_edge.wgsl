// The smooth edges of areas.
// uses: edge
// uses: material

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) from_eye: vec3f,
    @location(1) uv: vec2f,
    @location(2) edge_px: vec3f,
    @location(3) @interpolate(flat) outwards: vec3f,
    @location(4) @interpolate(flat) color: vec4f,
}

@vertex
fn hairpin_vertex(@location(0) corner: vec2i, @location(1) directions: vec4f, @builtin(instance_index) instance: u32) -> Varyings {
    let position = vec2f(corner);
    let edge = beside_edge(position, directions, instance);
    return Varyings(edge.clip, from_eye(position, 0.0), pattern_uv(position), edge.px, edge.outwards, paint.color);
}

fn edge_coverage(in: Varyings) -> f32 {
    return edge_fade(in.position.xy, in.edge_px, in.outwards);
}

@fragment
fn hairpin_plain(in: Varyings) -> @location(0) vec4f {
    return in.color * edge_coverage(in);
}

@fragment
fn hairpin_fogged(in: Varyings) -> @location(0) vec4f {
    return fogged(in.color, in.from_eye, paint.fog) * edge_coverage(in);
}

fn edge_color(in: Varyings) -> vec4f {
    let texel = textureSample(image, repeating, in.uv);
    let color = material(Surface(paint.color, texel, in.uv, vec3f(0.0, 0.0, 1.0), in.from_eye));
    return finish(color, in.from_eye);
}

@fragment
fn hairpin_material(in: Varyings) -> @location(0) vec4f {
    return edge_color(in) * edge_coverage(in);
}

@fragment
fn hairpin_fogged_once(in: Varyings) -> Once {
    return area_once(fogged(paint.color, in.from_eye, paint.fog), edge_coverage(in));
}

@fragment
fn hairpin_once(in: Varyings) -> Once {
    return area_once(edge_color(in), edge_coverage(in));
}
