// Lays solids that were drawn in an image of their own over a flat map.

@group(1) @binding(0) var solids: texture_2d<f32>;

struct Laid {
    @location(0) color: vec4f,
    @builtin(frag_depth) depth: f32,
}

// They are in front of all that lies on the ground, so any depth will do.
@fragment
fn fragment(@builtin(position) position: vec4f) -> Laid {
    let color = textureLoad(solids, vec2i(position.xy), 0);
    return Laid(color, ceil(color.a));
}
