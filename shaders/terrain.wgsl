// Raises a grid to the heights of an elevation tile, and lays a drape over it.
// There is no vertex buffer: an index is a place in the grid, whose outermost ring is the skirt.

struct Grid {
    // From the patch's unit square and a height in metres to clip space.
    to_clip: mat4x4f,
    // The patch's north-west corner and its width, in cells of the elevation tile.
    origin: vec2f,
    span: f32,
    cells: u32,
    lowest_m: f32,
    step_m: f32,
    skirt_m: f32,
}

var<immediate> grid: Grid;
@group(1) @binding(0) var drape: texture_2d<f32>;
@group(1) @binding(1) var drape_sampler: sampler;
@group(2) @binding(0) var heights: texture_2d<u32>;

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
}

fn sample(corner: vec2i) -> f32 {
    return f32(textureLoad(heights, corner, 0).r);
}

// The twin of `Heights::height_m`: a cell is two triangles that share its diagonal.
fn height_m(at: vec2f) -> f32 {
    let cell = max(vec2i(ceil(at)) - 1, vec2i(0));
    let within = at - vec2f(cell);
    let first = sample(cell);
    let third = sample(cell + select(vec2i(0, 1), vec2i(1, 0), within.x > within.y));
    let rise = (third - first) * max(within.x, within.y)
        + (sample(cell + 1) - third) * min(within.x, within.y);
    return grid.lowest_m + (first + rise) * grid.step_m;
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Varyings {
    let side = grid.cells + 3u;
    let place = (vec2f(f32(index % side), f32(index / side)) - 1.0) / f32(grid.cells);
    let uv = saturate(place);
    let drop = select(0.0, grid.skirt_m, any(uv != place));
    let height = height_m(grid.origin + uv * grid.span) - drop;
    return Varyings(grid.to_clip * vec4f(uv, height, 1.0), uv);
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    // The level is chosen for the more squeezed direction, which would blur the other one.
    return textureSampleBias(drape, drape_sampler, in.uv, -0.6);
}
