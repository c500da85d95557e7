// A colour or a pattern over all the ground. Any tile will do to place it, and its `region` holds
// the world's northern and southern edge.
// uses: styling

struct Varyings {
    @builtin(position) position: vec4f,
    // Homogeneous tile coordinates, whose last is negative in the sky.
    @location(0) place: vec3f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Varyings {
    let corner = vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0 - 1.0;
    let plane = to_pixels(0.0);
    let inverse = transpose(mat3x3f(cross(plane[1], plane[2]), cross(plane[2], plane[0]), cross(plane[0], plane[1])));
    return Varyings(vec4f(corner, 0.0, 1.0), inverse * vec3f(corner * view.half_size_px, 1.0) / determinant(plane));
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    let at = in.place.xy / max(in.place.z, 1e-6);
    var color = tint(0u) * f32(in.place.z > 0.0 && at.y >= placement.region.x && at.y <= placement.region.y);
    if is_on(SWITCH_PATTERN) {
        let sprite = sprite_of(0u);
        color *= sprite_texel(sprite.rect, fract(repeats(at, sprite)));
    }
    return in_fog(color, from_eye(at, 0.0));
}
