// Raster tiles.
// uses: picture

struct Retouch {
    // Hue, saturation, contrast, brightness and opacity, which are all linear.
    matrix: mat4x4f,
}

@group(0) @binding(2) var<uniform> retouch: Retouch;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Varyings {
    return region_corner(index);
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    return laid(retouch.matrix * picture_texel(in.uv, 0.0), in);
}
