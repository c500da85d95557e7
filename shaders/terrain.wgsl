// Lays a drape over the ground, and shades it.
// uses: grid

// What to lay over the map for each direction of the ground's normal.
@group(0) @binding(3) var shading: texture_2d<f32>;
@group(1) @binding(3) var draping: sampler;

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) from_eye: vec3f,
    @location(1) drape_uv: vec2f,
    @location(2) ground_uv: vec2f,
    // The view's own: a software rasteriser reads these much faster than the uniforms.
    @location(3) @interpolate(flat) base: vec4f,
    @location(4) @interpolate(flat) light_turn: vec2f,
}

fn raise(place: vec2f, height_m: f32) -> Varyings {
    let from_eye = raised(place, height_m);
    let drape_uv = grid.drape.xy + saturate(place) * grid.drape.z;
    let ground_uv = (in_window(place, grid.window) + 0.5) / vec2f(textureDimensions(heights));
    return Varyings(view.to_clip * vec4f(from_eye, 1.0), from_eye, drape_uv, ground_uv, view.base, view.light_turn);
}

// For a grid that is not morphing, and whose vertices are all corners of its elevation tile.
@vertex
fn settled_vertex(@builtin(vertex_index) index: u32) -> Varyings {
    let place = place_of(index);
    return raise(place, grid.scale.x + height_sample(heights, vec2i(in_window(place, grid.window) + 0.5)) * grid.scale.y);
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Varyings {
    let place = place_of(index);
    return raise(place, morphed_m(place));
}

fn draped(in: Varyings) -> vec4f {
    return over(textureSample(image, draping, in.drape_uv), in.base);
}

// Where in the shading table an elevation texel's normal is, in texels from its corner.
fn table_place(texel: vec4f, turn: vec2f) -> vec2f {
    let lean = texel.ba * 255.0 - 128.0;
    let turned = vec2f(dot(lean, turn), dot(lean, vec2f(-turn.y, turn.x)));
    return clamp(turned, vec2f(-127.0), vec2f(127.0)) + 128.5;
}

fn shade(in: Varyings) -> vec4f {
    return textureLoad(shading, vec2i(table_place(textureSampleLevel(heights, draping, in.ground_uv, 0.0), in.light_turn)), 0);
}

// A sampler may filter with only eight bits, which would fray the edges of slope bands.
fn shade_finely(in: Varyings) -> vec4f {
    let size = vec2i(textureDimensions(heights));
    let at = in.ground_uv * vec2f(size) - 0.5;
    let cell = clamp(vec2i(at), vec2i(0), size - 2);
    let within = at - vec2f(cell);
    let north = mix(textureLoad(heights, cell, 0), textureLoad(heights, cell + vec2i(1, 0), 0), within.x);
    let south = mix(textureLoad(heights, cell + vec2i(0, 1), 0), textureLoad(heights, cell + 1, 0), within.x);
    return textureSampleLevel(shading, clamping, table_place(mix(north, south, within.y), in.light_turn) / 256.0, 0.0);
}

// The draped sheet takes the map's fog as a whole, over the sky's ground.
fn with_fog(color: vec4f, from_eye: vec3f) -> vec4f {
    let distance = length(from_eye.xy);
    let own = visibility(distance, view.fog);
    let of_ground = visibility(distance, view.ground_fog);
    let ground = ground_color(from_eye) * max(of_ground - own, 0.0);
    return color * own + ground + sky_color(from_eye) * (1.0 - max(own, of_ground));
}

@fragment
fn plain(in: Varyings) -> @location(0) vec4f {
    return draped(in);
}

@fragment
fn plain_shaded(in: Varyings) -> @location(0) vec4f {
    return over(shade(in), draped(in));
}

@fragment
fn foggy(in: Varyings) -> @location(0) vec4f {
    return with_fog(draped(in), in.from_eye);
}

@fragment
fn foggy_shaded(in: Varyings) -> @location(0) vec4f {
    return with_fog(over(shade(in), draped(in)), in.from_eye);
}

// Shades a flat map that has been drawn straight into the target.
@fragment
fn overlay(in: Varyings) -> @location(0) vec4f {
    return shade(in) * visibility(length(in.from_eye.xy), view.fog);
}

@fragment
fn sloped(in: Varyings) -> @location(0) vec4f {
    return with_fog(over(shade_finely(in), draped(in)), in.from_eye);
}

@fragment
fn sloped_overlay(in: Varyings) -> @location(0) vec4f {
    return shade_finely(in) * visibility(length(in.from_eye.xy), view.fog);
}
