// Glyphs and icons. The CPU has placed every corner, so nothing here knows of tiles or terrain.
// uses: view
// uses: switches

struct Vertex {
    // In homogeneous logical pixels from the top left.
    @location(0) place: vec3f,
    @location(1) texel: vec2i,
    @location(2) color: vec4f,
    @location(3) halo_color: vec4f,
    // Where the fill and the halo are half faded in the distance field, and over half of what range
    // they fade. All are 0 for a plain image.
    @location(4) edges: vec4f,
}

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
    @location(1) @interpolate(flat) color: vec4f,
    @location(2) @interpolate(flat) edge: vec2f,
}

@vertex
fn vertex(in: Vertex) -> Varyings {
    let clip = vec4f(in.place.xy * view.pixel_ratio / view.half_size_px - in.place.z, 0.0, in.place.z);
    let uv = vec2f(in.texel) / vec2f(textureDimensions(image));
    if is_on(SWITCH_HALO) {
        return Varyings(select(vec4f(2.0, 2.0, 0.0, 1.0), clip, in.halo_color.a > 0.0), uv, in.halo_color, in.edges.yw);
    }
    return Varyings(clip, uv, in.color, in.edges.xz);
}

fn inside(distance: f32, edge: vec2f) -> f32 {
    let t = saturate((distance - edge.x) / max(2.0 * edge.y, 1e-5) + 0.5);
    return t * t * (3.0 - 2.0 * t);
}

@fragment
fn glyph(in: Varyings) -> @location(0) vec4f {
    return in.color * inside(textureSampleLevel(image, clamping, in.uv, 0.0).r, in.edge);
}

@fragment
fn icon(in: Varyings) -> @location(0) vec4f {
    let texel = textureSampleLevel(image, clamping, in.uv, 0.0);
    return select(in.color * inside(texel.a, in.edge), texel * in.color.a, in.edge.y == 0.0);
}
