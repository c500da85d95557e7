// Reads the ground's height from an elevation tile.

@group(2) @binding(0) var heights: texture_2d<f32>;

fn height_sample(tile: texture_2d<f32>, corner: vec2i) -> f32 {
    return dot(round(textureLoad(tile, corner, 0).rg * 255.0), vec2f(1.0, 256.0));
}

// The twin of `Heights::height_m`. `at` is in cells, and `scale` holds the height of sample 0 and
// of one step. A cell of the grid of every `stride`th corner is two triangles.
fn height_m(tile: texture_2d<f32>, at: vec2f, stride: f32, scale: vec2f) -> f32 {
    let inside = clamp(at, vec2f(0.0), vec2f(textureDimensions(tile) - 1u)) / stride;
    let cell = max(ceil(inside) - 1.0, vec2f(0.0));
    let within = inside - cell;
    let corner = vec2i(cell * stride);
    let side = i32(stride);
    let first = height_sample(tile, corner);
    let third = height_sample(tile, corner + select(vec2i(0, side), vec2i(side, 0), within.x > within.y));
    let last = height_sample(tile, corner + side);
    let steps = first + (third - first) * max(within.x, within.y) + (last - third) * min(within.x, within.y);
    return scale.x + steps * scale.y;
}
