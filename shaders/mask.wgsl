// Marks a tile's region in the stencil buffer. The placement maps the unit square.
// uses: flat

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return clip_position(placement.to_clip * vec3f(f32(index & 1u), f32(index >> 1u), 1.0));
}
