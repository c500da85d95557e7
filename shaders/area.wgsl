// Fills areas.
// uses: flat

@vertex
fn vertex(@location(0) position: vec2i) -> @builtin(position) vec4f {
    return clip_position(placement.to_clip * vec3f(vec2f(position), 1.0));
}

@fragment
fn fragment() -> @location(0) vec4f {
    return paint.color;
}
