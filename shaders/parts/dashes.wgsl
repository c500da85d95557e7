// Up to four dashes that repeat along a line. Lengths are in widths.

struct Dashes {
    starts: vec4f,
    lengths: vec4f,
    period: f32,
}

// The length of dash from the start of the line up to `along`.
fn dashed_length(dashes: Dashes, along: f32) -> f32 {
    let periods = floor(along / dashes.period);
    let within = clamp(along - periods * dashes.period - dashes.starts, vec4f(0.0), dashes.lengths);
    return dot(dashes.lengths * periods + within, vec4f(1.0));
}

// How much of a pixel of this length lies on a dash.
fn dashed_share(dashes: Dashes, along: f32, pixel: f32) -> f32 {
    return saturate((dashed_length(dashes, along + 0.5 * pixel) - dashed_length(dashes, along - 0.5 * pixel)) / pixel);
}
