// Strokes that are static, dashed, textured, three-dimensional or drawn by a user's shader.
// uses: line
// uses: dashes
// uses: standing
// uses: material

struct Vertex {
    // The position, the height in metres, and the distance along the line.
    @location(0) place: vec4f,
    // The extrusion and the slide.
    @location(1) vectors: vec4i,
    // The half width at which the slide stops, and what the slide adds to the distance.
    @location(2) limits: vec2f,
    // Across, along, the cap's style, and whether this is a join's pivot.
    @location(3) role: vec4i,
    @location(4) normal: vec4f,
}

struct Varyings {
    @builtin(position) @invariant position: vec4f,
    @location(0) from_eye: vec3f,
    @location(1) offset: vec2f,
    @location(2) @interpolate(flat) cap: i32,
    // The distance along the line times a weight, and that weight. It is 0 at a join's pivot, so
    // the quotient is the same all along each ray from there: the texture fans out.
    @location(3) distance: vec2f,
    @location(4) normal: vec3f,
    @location(5) tile_position: vec2f,
}

// The point on the centre line. A static vertex has its width baked in, which this takes out again.
fn center_of(in: Vertex) -> vec2f {
    let vectors = vec4f(in.vectors) / EXTRUSION_UNIT;
    let baked = placement.baked_half_width;
    let beyond = select(f32(in.role.y) * baked, 0.0, in.role.z == BUTT_CAP);
    let widened = vectors.xy * baked + vectors.zw * min(baked, in.limits.x);
    return in.place.xy - widened - forwards(vectors.xy, f32(in.role.x)) * beyond;
}

fn widen(in: Vertex, center: vec2f, z: f32) -> Varyings {
    let vectors = vec4f(in.vectors) / EXTRUSION_UNIT;
    let way = reach(center, z, vectors.xy + vectors.zw, in.role);
    let slide = min(way.side, in.limits.x);
    let position = center + vectors.xy * way.side + vectors.zw * slide + way.beyond;
    let distance = vec2f(in.place.w + in.limits.y * slide, 1.0) * f32(1 - in.role.w);
    let clip = to_clip(position, z) * vec4f(1.0, 1.0, paint.depth_scale, 1.0);
    return Varyings(clip, from_eye(position, z), way.offset, in.role.z, distance, in.normal.xyz, position);
}

@vertex
fn hairpin_vertex(in: Vertex) -> Varyings {
    return widen(in, center_of(in), 0.0);
}

@vertex
fn hairpin_raised_vertex(in: Vertex) -> Varyings {
    let center = center_of(in);
    let ground = ground_m(center);
    let from_sea = max(in.place.z, ground) * view.altitude_scale;
    return widen(in, center, mix(ground * view.altitude_scale + in.place.z, from_sea, paint.from_sea) * view.rise);
}

// How far along the line and how far to its right a fragment is, in widths.
fn line_uv(in: Varyings) -> vec2f {
    let beyond = select(in.offset.y, 0.0, in.cap == BUTT_CAP);
    return vec2f(in.distance.x / max(in.distance.y, 1e-6) + beyond, in.offset.x) / max(2.0 * half_width(), 1e-6);
}

fn coverage(in: Varyings) -> f32 {
    let along = line_uv(in).x;
    let pixel = max(length(vec2f(dpdx(along), dpdy(along))), 1e-3);
    // A cap is whole or absent, as the line is a pixel before its end.
    let in_cap = in.distance.x / max(2.0 * half_width() * in.distance.y, 1e-6) - sign(in.offset.y) * pixel;
    let near = select(along, in_cap, in.offset.y != 0.0 && in.cap != BUTT_CAP) % paint.dash_period;
    let dash = dashed_share(Dashes(paint.dash_starts, paint.dash_lengths, paint.dash_period), near, pixel);
    return line_coverage(in.offset, in.cap) * select(dash, 1.0, paint.dash_lengths.x == paint.dash_period);
}

// The texture's two ends are the caps, each half its height long, and the body between them
// repeats.
fn stroke_texel(in: Varyings, uv: vec2f) -> vec4f {
    let body = max(paint.aspect - 1.0, 1e-3);
    // A square texture has no body, and `clamp` is undefined if its ends are the wrong way round.
    let half_texel = min(0.5 / f32(textureDimensions(image).y), 0.5 * body);
    let in_body = 0.5 + clamp(fract(uv.x / body) * body, half_texel, body - half_texel);
    let in_cap = select(0.5, 0.5 + body, in.offset.y > 0.0) + in.offset.y / max(2.0 * half_width(), 1e-6);
    let along = select(in_body, in_cap, in.offset.y != 0.0 && in.cap != BUTT_CAP);
    let scale = vec2f(1.0 / paint.aspect, 1.0);
    return textureSampleGrad(image, clamping, vec2f(along, 0.5 + uv.y) * scale, dpdx(uv) * scale, dpdy(uv) * scale);
}

fn stroke_color(in: Varyings) -> vec4f {
    let uv = line_uv(in);
    let surface = Surface(paint.color, stroke_texel(in, uv), uv + vec2f(0.0, 0.5), normalize(in.normal), in.from_eye);
    return finish(material(surface), in.from_eye);
}

@fragment
fn hairpin_fogged(in: Varyings) -> @location(0) vec4f {
    return fogged(paint.color, in.from_eye, paint.fog) * coverage(in);
}

@fragment
fn hairpin_material(in: Varyings) -> @location(0) vec4f {
    return stroke_color(in) * coverage(in);
}

@fragment
fn hairpin_fogged_once(in: Varyings) -> Once {
    return once(fogged(paint.color, in.from_eye, paint.fog) * coverage(in));
}

@fragment
fn hairpin_once(in: Varyings) -> Once {
    return once(stroke_color(in) * coverage(in));
}

// No mask can hold a 3D line to its tile, and its soft edge must not hide its own core.
@fragment
fn hairpin_raised(in: Varyings) -> @location(0) vec4f {
    let covered = coverage(in);
    let color = stroke_color(in) * covered;
    if !is_in_region(in.tile_position) || covered < paint.window.x || covered >= paint.window.y || color.a < 0.002 {
        discard;
    }
    return color;
}
