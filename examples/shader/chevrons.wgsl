// Chevrons that march along a road as the application counts `phase` up from 0 to 1.

struct Chevrons {
    glow: vec4f,
    phase: f32,
}

@group(0) @binding(2) var<uniform> chevrons: Chevrons;

// On a stroke, `uv.x` is the distance along the line in widths, and `uv.y` runs across from 0 to 1.
fn material(surface: Surface) -> vec4f {
    let along = (surface.uv.x + abs(surface.uv.y - 0.5)) / 2.0 - chevrons.phase;
    let from_middle = abs(fract(along) - 0.5);
    let inside = saturate((0.2 - from_middle) / fwidth(along) + 0.5);
    return mix(surface.color, chevrons.glow, inside);
}
