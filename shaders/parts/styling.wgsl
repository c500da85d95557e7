// Paint that may differ from feature to feature.
//
// Each property has a slot. One that is the same for all features has its value here. One that is
// not has a column for each zoom stop in its tile's table, in which a vertex names its row.
// uses: tile
// uses: switches

const SLOT_COLOR = 0u;
const SLOT_RIM_COLOR = 1u;
const SLOT_OPACITY = 2u;
const SLOT_RIM_OPACITY = 3u;
// A stroke's width, a circle's radius or a building's height.
const SLOT_SIZE = 4u;
// A stroke's gap, a circle's rim or a building's base.
const SLOT_SECOND_SIZE = 5u;
// A stroke's width at the last whole zoom, which dashes and patterns are measured in.
const SLOT_HELD_SIZE = 6u;
const SLOT_OFFSET = 7u;
const SLOT_BLUR = 8u;
// Where a sprite is in the atlas.
const SLOT_PATTERN = 9u;
// Where the dashes start.
const SLOT_DASH = 10u;
// A bit for each whole zoom at which a feature passes its filter.
const SLOT_SHOWN = 11u;

struct Styling {
    values: array<vec4f, 12>,
    // Two columns and the share of the second.
    lookups: array<vec4f, 12>,
    dash_lengths: vec4f,
    // For buildings: the way to the light with its intensity, and its colour with the share of
    // the walls' gradient.
    light: vec4f,
    light_color: vec4f,
    dash_period: f32,
    texels_per_px: f32,
    // How much the map has grown since the last whole zoom.
    growth: f32,
    whole_zoom: u32,
    layer_opacity: f32,
}

@group(0) @binding(2) var<uniform> styling: Styling;
@group(3) @binding(4) var<storage> table: array<u32>;

fn is_in_table(slot: u32) -> bool {
    return is_on(SWITCH_TABLE << slot);
}

fn cell(row: u32, slot: u32, index: u32) -> u32 {
    return table[row + u32(styling.lookups[slot].x) + index];
}

fn next_cell(row: u32, slot: u32) -> u32 {
    return table[row + u32(styling.lookups[slot].y)];
}

fn number(row: u32, slot: u32) -> f32 {
    if is_in_table(slot) {
        return mix(bitcast<f32>(cell(row, slot, 0u)), bitcast<f32>(next_cell(row, slot)), styling.lookups[slot].z);
    }
    return styling.values[slot].x;
}

fn color_in(row: u32, slot: u32) -> vec4f {
    if is_in_table(slot) {
        return mix(unpack4x8unorm(cell(row, slot, 0u)), unpack4x8unorm(next_cell(row, slot)), styling.lookups[slot].z);
    }
    return styling.values[slot];
}

fn four_numbers(row: u32, slot: u32, first: u32) -> vec4f {
    let cells = vec4u(cell(row, slot, first), cell(row, slot, first + 1u), cell(row, slot, first + 2u), cell(row, slot, first + 3u));
    return bitcast<vec4f>(cells);
}

// The colour with its opacity.
fn tint(row: u32) -> vec4f {
    return color_in(row, SLOT_COLOR) * saturate(number(row, SLOT_OPACITY));
}

// A feature that its filter leaves out at this zoom collapses to a point.
fn if_shown(row: u32, clip: vec4f) -> vec4f {
    if is_in_table(SLOT_SHOWN) {
        return select(NOWHERE, clip, (cell(row, SLOT_SHOWN, 0u) >> styling.whole_zoom & 1u) != 0u);
    }
    return clip;
}

fn in_fog(color: vec4f, from_eye: vec3f) -> vec4f {
    if is_on(SWITCH_FOG) {
        return fogged(color, from_eye, paint.fog);
    }
    return color;
}

// An image in the atlas. One that is missing has no size.
struct Sprite {
    rect: vec4f,
    texels_per_px: f32,
}

fn sprite_of(row: u32) -> Sprite {
    if is_in_table(SLOT_PATTERN) {
        return Sprite(four_numbers(row, SLOT_PATTERN, 0u), bitcast<f32>(cell(row, SLOT_PATTERN, 4u)));
    }
    return Sprite(styling.values[SLOT_PATTERN], styling.texels_per_px);
}

// The size in tile coordinates of a logical pixel of the last whole zoom.
fn held_px() -> f32 {
    return placement.units_per_px * styling.growth;
}

// How many times a sprite has repeated since the world's corner, less a whole number.
fn repeats(position: vec2f, sprite: Sprite) -> vec2f {
    let size = max(vec2u(sprite.rect.zw), vec2u(1u));
    let texels_per_unit = sprite.texels_per_px / held_px();
    let tile_texels = vec2u(u32(round(TILE_EXTENT * texels_per_unit)));
    let origin = (vec2u(placement.pattern_origin) % size) * (tile_texels % size) % size;
    return (vec2f(origin) + position * texels_per_unit) / vec2f(size);
}

// The atlas has a border around each image, taken from its opposite side.
fn sprite_texel(rect: vec4f, within: vec2f) -> vec4f {
    let at = (rect.xy + within * rect.zw) / vec2f(textureDimensions(image));
    return textureSampleLevel(image, clamping, at, 0.0) * min(rect.z, 1.0);
}
