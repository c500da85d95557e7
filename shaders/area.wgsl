// Fills areas.
// uses: tile
// uses: material

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) from_eye: vec3f,
    @location(1) uv: vec2f,
    // A software rasteriser reads this much faster than the uniform.
    @location(2) @interpolate(flat) color: vec4f,
}

@vertex
fn hairpin_vertex(@location(0) corner: vec2i) -> Varyings {
    let position = vec2f(corner);
    return Varyings(to_clip(position, 0.0), from_eye(position, 0.0), pattern_uv(position), paint.color);
}

@fragment
fn hairpin_plain(in: Varyings) -> @location(0) vec4f {
    return in.color;
}

@fragment
fn hairpin_fogged(in: Varyings) -> @location(0) vec4f {
    return fogged(in.color, in.from_eye, paint.fog);
}

fn area_color(in: Varyings) -> vec4f {
    let texel = textureSample(image, repeating, in.uv);
    return finish(material(Surface(paint.color, texel, in.uv, vec3f(0.0, 0.0, 1.0), in.from_eye)), in.from_eye);
}

@fragment
fn hairpin_material(in: Varyings) -> @location(0) vec4f {
    return area_color(in);
}

@fragment
fn hairpin_fogged_once(in: Varyings) -> Once {
    return area_once(fogged(paint.color, in.from_eye, paint.fog), 1.0);
}

@fragment
fn hairpin_once(in: Varyings) -> Once {
    return area_once(area_color(in), 1.0);
}
