// The built-in material. A user's shader may define this function instead.

fn material(surface: Surface) -> vec4f {
    return lit(surface.color * surface.texel, surface);
}
