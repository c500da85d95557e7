// Paints the background where the flat world does not fill the view.

struct Ground {
    color: vec4f,
    // Each gives the distance in pixels from one edge of the world, positive on the ground.
    north_edge: vec4f,
    south_edge: vec4f,
}

var<immediate> ground: Ground;

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) inside_px: vec2f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Varyings {
    let corner = vec3f(vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0 - 1.0, 1.0);
    let inside_px = vec2f(dot(ground.north_edge.xyz, corner), dot(ground.south_edge.xyz, corner));
    return Varyings(vec4f(corner.xy, 0.0, 1.0), inside_px);
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    return ground.color * saturate(min(in.inside_px.x, in.inside_px.y) + 0.5);
}
