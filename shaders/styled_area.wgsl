// Fills areas that have a pattern, or whose paint differs from feature to feature.
// uses: styling
// uses: edge

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) from_eye: vec3f,
    @location(1) @interpolate(flat) color: vec4f,
    @location(2) repeats: vec2f,
    @location(3) @interpolate(flat) sprite: vec4f,
    @location(4) edge_px: vec3f,
    @location(5) @interpolate(flat) outwards: vec3f,
}

fn corner(position: vec2f, edge: Edge, row: u32) -> Varyings {
    let sprite = sprite_of(row);
    let clip = if_shown(row, edge.clip);
    return Varyings(clip, from_eye(position, 0.0), tint(row), repeats(position, sprite), sprite.rect, edge.px, edge.outwards);
}

@vertex
fn vertex(@location(0) place: vec2i, @location(1) row: u32) -> Varyings {
    return corner(vec2f(place), Edge(to_clip(vec2f(place), 0.0), vec3f(), vec3f()), row);
}

@vertex
fn edge_vertex(@location(0) place: vec2i, @location(1) directions: vec4f, @location(2) row: u32, @builtin(instance_index) instance: u32) -> Varyings {
    return corner(vec2f(place), beside_edge(vec2f(place), directions, instance), row);
}

fn area_color(in: Varyings) -> vec4f {
    var color = in.color;
    if is_on(SWITCH_PATTERN) {
        color *= sprite_texel(in.sprite, fract(in.repeats));
    }
    return in_fog(color, in.from_eye);
}

@fragment
fn stacked(in: Varyings) -> @location(0) vec4f {
    return area_color(in);
}

@fragment
fn edge_stacked(in: Varyings) -> @location(0) vec4f {
    return area_color(in) * edge_fade(in.position.xy, in.edge_px, in.outwards);
}

@fragment
fn single(in: Varyings) -> Once {
    return area_once(area_color(in) * styling.layer_opacity, 1.0);
}

@fragment
fn edge_single(in: Varyings) -> Once {
    return area_once(area_color(in) * styling.layer_opacity, edge_fade(in.position.xy, in.edge_px, in.outwards));
}
