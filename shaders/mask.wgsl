// Marks a tile's region in the stencil buffer.
// uses: tile

// Masks overlap by this part of their width, so that rounding leaves no pixel between two.
const OVERLAP = 2e-5;

// The placement maps the region's unit square.
@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return to_clip(vec2f(f32(index & 1u), f32(index >> 1u)) * (1.0 + 2.0 * OVERLAP) - OVERLAP, 0.0);
}
