// Plain strokes of dynamic width, which are most of a map.
// uses: line

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) from_eye: vec3f,
    @location(1) offset: vec2f,
    @location(2) @interpolate(flat) cap: i32,
    // A software rasteriser reads this much faster than the uniform.
    @location(3) @interpolate(flat) color: vec4f,
}

@vertex
fn hairpin_vertex(@location(0) place: vec4i, @location(1) role: vec4i) -> Varyings {
    let extrusion = vec2f(place.zw) / EXTRUSION_UNIT;
    let way = reach(vec2f(place.xy), 0.0, extrusion, role);
    let position = vec2f(place.xy) + extrusion * way.side + way.beyond;
    return Varyings(to_clip(position, 0.0), from_eye(position, 0.0), way.offset, role.z, paint.color);
}

@fragment
fn hairpin_plain(in: Varyings) -> @location(0) vec4f {
    return in.color * line_coverage(in.offset, in.cap);
}

@fragment
fn hairpin_fogged(in: Varyings) -> @location(0) vec4f {
    return fogged(in.color, in.from_eye, paint.fog) * line_coverage(in.offset, in.cap);
}

@fragment
fn hairpin_once(in: Varyings) -> Once {
    return once(fogged(in.color, in.from_eye, paint.fog) * line_coverage(in.offset, in.cap));
}
