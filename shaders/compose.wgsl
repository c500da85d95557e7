// Mixes two finished pictures into the host's image.

struct Composition {
    // How much of the second picture shows.
    share: f32,
    // 1 if the target encodes what is written to it as sRGB.
    is_srgb: f32,
}

var<immediate> composition: Composition;

@group(1) @binding(0) var first: texture_2d<f32>;
@group(2) @binding(0) var second: texture_2d<f32>;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0 - 1.0, 0.0, 1.0);
}

@fragment
fn fragment(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let at = vec2i(position.xy);
    let color = mix(textureLoad(first, at, 0), textureLoad(second, at, 0), composition.share);
    // The host of an sRGB image blends linear values, so those are what alpha multiplies.
    let encoded = color.rgb / max(color.a, 1e-6);
    let linear = select(pow((encoded + 0.055) / 1.055, vec3f(2.4)), encoded / 12.92, encoded <= vec3f(0.04045));
    return vec4f(mix(color.rgb, linear * color.a, composition.is_srgb), color.a);
}
