// The sky, its ground and the scene's background, by casting each pixel's ray.
// uses: view

struct Backdrop {
    // How far down the picture to go, in normalised device coordinates.
    bottom: f32,
}

var<immediate> backdrop: Backdrop;

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) ray: vec3f,
    @location(1) inside_px: vec2f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Varyings {
    let corner = vec3f(f32(index & 1u) * 2.0 - 1.0, select(-1.0, backdrop.bottom, index > 1u), 1.0);
    let inside_px = vec2f(dot(view.north_edge.xyz, corner), dot(view.south_edge.xyz, corner));
    return Varyings(vec4f(corner.xy, 0.0, 1.0), view.to_ray * corner, inside_px);
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    let background = view.background * saturate(min(in.inside_px.x, in.inside_px.y) + 0.5);
    // A ray that is level or rises gets a huge distance rather than an infinite or negative one.
    let run = length(in.ray.xy);
    let distance = view.eye_height * run / max(-in.ray.z, 1e-9 * run + 1e-20);
    let ground = over(background, ground_color(in.ray));
    let faded = mix(sky_color(in.ray), ground, visibility(distance, view.ground_fog));
    return mix(background, faded, view.has_sky);
}
