// The route. Each instance is one cell of a route's tile, with the very shape of the ground under
// it, and each of its pixels measures its own distance from the runs of points that the cell lists.
// So all the layers are put together here, and a pixel is blended once.
//
// `stage/route/cells.rs` describes the table. Lengths in `px` are those of the tile.
// uses: grid
// uses: dashes

const ROUTE_TILE_PX = 512u;
const ROUTE_CELLS = 64u;
const ROUTE_BLOCK_M = 1024u;
const ROUTE_ALTERNATIVE = 0u;
const ROUTE_MAIN = 1u;
const ROUTE_WAYPOINT = 2u;
const ROUTE_ARROWS = 8u;

// Pulls the route towards the eye by more than the depth of the same ground can differ: by a share of
// its depth, and by four steps of a 24-bit buffer. A skirt's hem gets less, or it would show through
// the ground beside it.
const DEPTH_SHARES = vec2f(8e-4, 1e-4);
const DEPTH_STEPS = 4.0 / 16777216.0;
// How bright a casing is beside what it holds.
const SHADE = 0.68;

struct RoutePaint {
    // With free, slow, heavy and blocked traffic.
    colors: array<vec4f, 4>,
    travelled: vec4f,
    alternative: vec4f,
    casing: vec4f,
    arrow: vec4f,
    waypoint: vec4f,
    // In periods.
    dash_starts: vec4f,
    dash_lengths: vec4f,
    // As blocks, and the metres beyond them.
    progress: vec2f,
    // Periods of the dashes to a metre, and the fraction of one that a block adds.
    dash_rates: vec2f,
    // 1 if the casing has a colour of its own.
    has_casing: f32,
    opacity: f32,
    // Beyond this depth the route gets no thinner in the picture.
    thinnest_depth: f32,
}

// What depends on the tile's scale and place.
struct RouteSizes {
    // For each arrow, the middle of its head's base and the way that it points.
    heads: array<vec4f, ROUTE_ARROWS>,
    // And where its shaft ends, as blocks and metres, and its length in metres.
    shafts: array<vec4f, ROUTE_ARROWS>,
    // Half the width of the shaft and of the head, the head's length, and the width of its outline.
    arrow_px: vec4f,
    // Half the width of the line and of its casing; the radius of a waypoint's middle and its ring.
    radii_px: vec4f,
    arrow_count: u32,
    // How much wider the line can get before it is out of its cells' reach.
    most_growth: f32,
    metres_per_px: f32,
}

@group(0) @binding(1) var<uniform> paint: RoutePaint;
@group(0) @binding(2) var<uniform> sizes: RouteSizes;
@group(1) @binding(4) var<storage> table: array<vec4u>;

struct Varyings {
    @builtin(position) @invariant position: vec4f,
    @location(0) from_eye: vec3f,
    @location(1) px: vec2f,
    @location(2) growth: f32,
    @location(3) @interpolate(flat) runs: vec2u,
    // The number of arrows, and 1 if there are dashes. If a shader branched on the uniforms
    // themselves, Mesa 22's lavapipe would compile it anew for each draw, and never free the result.
    @location(4) @interpolate(flat) branches: vec2u,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) row: u32) -> Varyings {
    let cell = table[row];
    // The part of the cell that is in the grid's square. Only at that square's edge has it a skirt.
    let corner = vec2f(cell.xy) / f32(ROUTE_CELLS);
    let start = max(corner - grid.drape.xy, vec2f(0.0)) / grid.drape.z;
    let size = min(1.0 / (f32(ROUTE_CELLS) * grid.drape.z), 1.0);
    let within = place_of(index);
    let skirted = start + within * size;
    let place = select(skirted, start + saturate(within) * size, skirted == saturate(skirted));

    let from_eye = raised(place, morphed_m(place));
    let clip = view.to_clip * vec4f(from_eye, 1.0);
    let px = (grid.drape.xy + saturate(place) * grid.drape.z) * f32(ROUTE_TILE_PX);
    let growth = clamp(clip.w / paint.thinnest_depth, 1.0, sizes.most_growth);
    let branches = vec2u(sizes.arrow_count, u32(paint.dash_rates.x > 0.0));
    let pull = clip.z * select(DEPTH_SHARES.y, DEPTH_SHARES.x, all(place == saturate(place))) + clip.w * DEPTH_STEPS;
    return Varyings(clip + vec4f(0.0, 0.0, pull, 0.0), from_eye, px, growth, cell.zw, branches);
}

// A fragment, and the steps in the tile to its neighbours on the right and below.
struct Pixel {
    px: vec2f,
    steps: mat2x2f,
    radii: vec4f,
    arrow_count: u32,
    is_dashed: bool,
}

// The size of a pixel along a direction of length 1.
fn size_along(pixel: Pixel, direction: vec2f) -> f32 {
    return max(length(direction * pixel.steps), 1e-4);
}

// How much of a pixel of some size, at some distance from a line, lies within each radius of it.
fn within(radii: vec2f, distance: f32, size: f32) -> vec2f {
    return saturate((radii - distance) / size + 0.5) - saturate((-radii - distance) / size + 0.5);
}

// The metres from one distance along to another, each as blocks and the metres beyond them.
fn metres_between(start: vec2f, end: vec2f) -> f32 {
    return f32(i32(end.x) - i32(start.x)) * f32(ROUTE_BLOCK_M) + (end.y - start.y);
}

fn distance_of(point: vec4u) -> vec2f {
    return vec2f(f32(point.z >> 2u), bitcast<f32>(point.w));
}

// How much of a pixel each layer covers: without its casing or ring, and with it.
struct Cover {
    alternative: vec2f,
    travelled: vec2f,
    ahead: vec2f,
    waypoint: vec2f,
    shaft: f32,
    // The colour of what lies ahead, times a weight; and the sum of those weights.
    color: vec4f,
    weight: f32,
}

// How far along a way the point at an offset from its start is abreast.
fn share_of(offset: vec2f, way: vec2f) -> f32 {
    return dot(offset, way) / (dot(way, way) + 1e-12);
}

// Adds one pass of a run by a pixel: the place between two of its points where it is nearer than
// just before and just after.
fn add_pass(cover: ptr<function, Cover>, pixel: Pixel, layer: u32, a: vec4u, b: vec4u) {
    let way = bitcast<vec2f>(b.xy) - bitcast<vec2f>(a.xy);
    let share = saturate(share_of(pixel.px - bitcast<vec2f>(a.xy), way));
    let offset = pixel.px - bitcast<vec2f>(a.xy) - way * share;
    let distance = length(offset);
    let size = size_along(pixel, select(vec2f(1.0, 0.0), offset / distance, distance > 1e-4));
    if layer == ROUTE_WAYPOINT {
        (*cover).waypoint = max((*cover).waypoint, within(pixel.radii.zw, distance, size));
        return;
    }
    let along = distance_of(a) + vec2f(0.0, metres_between(distance_of(a), distance_of(b)) * share);
    let size_m = size_along(pixel, way * inverseSqrt(dot(way, way) + 1e-12)) * sizes.metres_per_px;
    var line = within(pixel.radii.xy, distance, size);
    let solid = line.y;
    if pixel.is_dashed {
        let phase = fract(along.x * paint.dash_rates.y) + along.y * paint.dash_rates.x;
        let dashes = Dashes(paint.dash_starts, paint.dash_lengths, 1.0);
        line *= dashed_share(dashes, fract(phase), max(size_m * paint.dash_rates.x, 1e-4));
    }
    if layer == ROUTE_ALTERNATIVE {
        (*cover).alternative = max((*cover).alternative, line);
        return;
    }
    let ahead = saturate(metres_between(paint.progress, along) / size_m + 0.5);
    (*cover).travelled = max((*cover).travelled, line * f32(ahead < 1.0));
    (*cover).ahead = max((*cover).ahead, line * ahead);
    // Of two passes that both lie ahead, the one that comes first gives the colour.
    let weight = solid * ahead * (1.0 - (*cover).weight);
    (*cover).color += mix(paint.colors[a.z & 3u], paint.colors[b.z & 3u], share) * weight;
    (*cover).weight += weight;

    for (var arrow = 0u; arrow < pixel.arrow_count; arrow++) {
        // It runs a pixel into the head, so that there is no seam.
        let to_end = metres_between(along, sizes.shafts[arrow].xy);
        let lengthwise = saturate(min(to_end + 2.0 * size_m, sizes.shafts[arrow].z - to_end) / size_m);
        (*cover).shaft = max((*cover).shaft, within(sizes.arrow_px.xx, distance, size).x * lengthwise * ahead);
    }
}

// Neighbouring pixels have their passes on different segments. So these are found first, as bits,
// and all pixels then do the dear part together.
fn add_run(cover: ptr<function, Cover>, pixel: Pixel, run: vec4u) {
    let reach = select(pixel.radii.y, pixel.radii.w, run.z == ROUTE_WAYPOINT) + length(vec4f(pixel.steps[0], pixel.steps[1]));
    var offset = pixel.px - bitcast<vec2f>(table[run.x].xy);
    var is_closing_in = true;
    for (var first = run.x; first < run.y; first += 32u) {
        var passes = 0u;
        for (var row = first; row < min(first + 32u, run.y); row++) {
            let next = pixel.px - bitcast<vec2f>(table[row + 1u].xy);
            let share = share_of(offset, offset - next);
            let gap = mix(offset, next, saturate(share));
            let is_pass = (is_closing_in | (share >= 0.0)) & ((share <= 1.0) | (row + 1u == run.y));
            passes |= u32(is_pass & (dot(gap, gap) < reach * reach)) << (row - first);
            is_closing_in = share > 1.0;
            offset = next;
        }
        for (; passes != 0u; passes &= passes - 1u) {
            let row = first + firstTrailingBit(passes);
            add_pass(cover, pixel, run.z, table[row], table[row + 1u]);
        }
    }
}

// How much of a pixel an arrow's head covers: without its outline, and with it.
fn head_cover(pixel: Pixel, head: vec4f) -> vec2f {
    let offset = pixel.px - head.xy;
    let right = vec2f(-head.w, head.z);
    let outwards = right * select(-1.0, 1.0, dot(offset, right) > 0.0);
    let slant = normalize(outwards * sizes.arrow_px.z + head.zw * sizes.arrow_px.y);
    let grown = vec2f(0.0, sizes.arrow_px.w);
    let by_side = (grown - dot(offset - head.zw * sizes.arrow_px.z, slant)) / size_along(pixel, slant);
    let by_base = (grown + dot(offset, head.zw)) / size_along(pixel, head.zw);
    // The outline's corners are cut off, as a bevel would.
    let by_corner = (grown + sizes.arrow_px.y - dot(offset, outwards)) / size_along(pixel, right);
    return saturate(min(min(by_side, by_base), by_corner) + 0.5);
}

fn shade(color: vec4f) -> vec4f {
    return vec4f(color.rgb * SHADE, color.a);
}

fn cased(color: vec4f, casing: vec4f, cover: vec2f) -> vec4f {
    return color * cover.x + casing * (cover.y - cover.x);
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    let steps = mat2x2f(dpdx(in.px), dpdy(in.px));
    let pixel = Pixel(in.px, steps, sizes.radii_px * in.growth, in.branches.x, in.branches.y != 0u);
    var cover = Cover();
    for (var row = in.runs.x; row < in.runs.y; row++) {
        add_run(&cover, pixel, table[row]);
    }
    var head = vec2f(0.0);
    for (var arrow = 0u; arrow < pixel.arrow_count; arrow++) {
        head = max(head, head_cover(pixel, sizes.heads[arrow]));
    }

    let fill = cover.color / max(cover.weight, 1e-6);
    let outline = mix(shade(paint.colors[0]), paint.casing, paint.has_casing);
    var color = cased(paint.alternative, shade(paint.alternative), cover.alternative);
    color = over(cased(paint.travelled, shade(paint.travelled), cover.travelled), color);
    color = over(cased(fill, mix(shade(fill), paint.casing, paint.has_casing), cover.ahead), color);
    color = over(cased(paint.arrow, outline * paint.arrow.a, max(head, vec2f(cover.shaft))), color);
    color = over(cased(paint.waypoint, outline, cover.waypoint), color);
    return fogged(color, in.from_eye, view.fog) * paint.opacity;
}
