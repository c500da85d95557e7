// A square of ground, raised to the heights of an elevation tile.
// There is no vertex buffer: an index is a place in a grid, whose outermost ring is the skirt.
// uses: view
// uses: heights

// A skirt leans out by this share of its grid's width, under its neighbour. An upright one would
// close no crack for an eye that is right above their seam.
const FLARE = 1.0 / 3200.0;

struct Grid {
    // The north-west corner at sea level, from the eye, and the width.
    corner: vec3f,
    size: f32,
    // The corner and the width in the drape, or in the tile of a route.
    drape: vec3f,
    cells: u32,
    // The corner and the width in the cells of the elevation tile, and the stride between the
    // corners that count: for the surface that is wanted, and for the one that it morphs from.
    window: vec4f,
    old_window: vec4f,
    // The height of sample 0 and of one step, likewise.
    scale: vec2f,
    old_scale: vec2f,
    // How far the skirt hangs on the western, eastern, northern and southern edge.
    skirts: vec4f,
    // How much of the old surface is left.
    old_share: f32,
}

var<immediate> grid: Grid;
@group(3) @binding(0) var old_heights: texture_2d<f32>;

// Runs from 0 to 1 across the grid, and a little beyond on the skirt.
fn place_of(index: u32) -> vec2f {
    // In floats, which are exact here, because many GPUs have no integer division.
    let side = f32(grid.cells + 3u);
    let row = floor((f32(index) + 0.5) / side);
    return (vec2f(f32(index) - row * side, row) - 1.0) / f32(grid.cells);
}

fn in_window(place: vec2f, window: vec4f) -> vec2f {
    return window.xy + saturate(place) * window.z;
}

fn morphed_m(place: vec2f) -> f32 {
    let wanted = height_m(heights, in_window(place, grid.window), grid.window.w, grid.scale);
    let old = height_m(old_heights, in_window(place, grid.old_window), grid.old_window.w, grid.old_scale);
    return mix(wanted, old, grid.old_share);
}

// The position from the eye.
fn raised(place: vec2f, height_m: f32) -> vec3f {
    let hangs = select(vec4f(0.0), grid.skirts, vec4f(-place.x, place.x - 1.0, -place.y, place.y - 1.0) > vec4f(0.0));
    let z = height_m * view.altitude_scale * view.rise - max(max(hangs.x, hangs.y), max(hangs.z, hangs.w));
    let flare = (sign(hangs.yw) - sign(hangs.xz)) * FLARE;
    return grid.corner + vec3f((saturate(place) + flare) * grid.size, z);
}
