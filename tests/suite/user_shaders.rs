//! Users' own shaders.

use hairpin::Length::Pixels;
use hairpin::{
    Building, Camera, Color, Engine, Material, Renderer, Scene, SceneFile, Shader, Stroke, Viewport,
};
use serde_json::json;

use crate::support::gpu::{BLUE, Map, RED, WHITE, assert_near, shoot, validated};
use crate::support::world::{HOME, ONE_TILE, above, boxes, scene_of};

const UNIFORMS: &str =
    "struct Mine { level: f32, tint: vec4f }\n@group(0) @binding(2) var<uniform> mine: Mine;\n";
const TINT: &str =
    "fn material(surface: Surface) -> vec4f { return vec4f(mine.tint.rgb * mine.level, 1.0); }";

/// An area, an outline and a building, each over the pixel (256, 200).
fn each_kind(shader: &Shader) -> [Scene; 3] {
    let outline = Renderer::stroke("tiles", "", Stroke::new(Pixels(30.0)));
    [Renderer::area("tiles", ""), outline, Renderer::building("tiles", "", Building::default())]
        .map(|renderer| {
            let material = Material::new(Color::hex(0x00ff00)).shader(shader.clone());
            let scene = scene_of(
                boxes(&[([190.0, 190.0, 320.0, 320.0], json!({}))]),
                renderer.material(material),
            );
            scene.uniform("level", 1.0).uniform("tint", Color::hex(0xff0000))
        })
}

fn to_spirv(text: &str) -> Vec<u8> {
    use naga::valid::{Capabilities, ValidationFlags, Validator};
    let module = naga::front::wgsl::parse_str(text).unwrap();
    let info =
        Validator::new(ValidationFlags::all(), Capabilities::IMMEDIATES).validate(&module).unwrap();
    let options = naga::back::spv::Options {
        flags: naga::back::spv::WriterFlags::DEBUG,
        ..Default::default()
    };
    bytemuck::cast_slice(&naga::back::spv::write_vec(&module, &info, &options, None).unwrap())
        .into()
}

#[test]
fn uniforms_are_inherited_from_the_map_and_overridden_by_the_material() {
    validated(|device| {
        for scene in each_kind(&Shader::wgsl("tint.wgsl", &format!("{UNIFORMS}{TINT}"))) {
            let mut map = Map::new(device, scene, ONE_TILE);
            let shot = map.shoot(above(HOME));
            assert_eq!([shot.at(256, 200), shot.at(256, 100)], [RED, WHITE]);
            map.edit(|scene| _ = scene.uniforms.insert("level".into(), 0.5.into()));
            assert_near(map.shoot_now(above(HOME)).at(256, 200), [128, 0, 0, 255], 1);
            map.edit(|scene| {
                _ = scene.renderers[0]
                    .material
                    .uniforms
                    .insert("tint".into(), [0.0, 0.0, 2.0, 1.0].into())
            });
            assert_eq!(map.shoot_now(above(HOME)).at(256, 200), BLUE);
        }
    });
}

#[test]
fn both_stages_can_be_replaced_in_wgsl_or_spirv() {
    let stages = "struct Push { to_clip: mat4x4f }\nvar<immediate> push: Push;\n\
        @vertex fn shifted(@location(0) at: vec2i) -> @builtin(position) vec4f {\n\
            return push.to_clip * vec4f(vec2f(at) + vec2f(1600.0, 0.0), 0.0, 1.0);\n}\n\
        @fragment fn flat_color() -> @location(0) vec4f { return mine.tint * mine.level; }";
    let text = format!("{UNIFORMS}{stages}");
    for shader in [Shader::wgsl("own.wgsl", &text), Shader::spirv("own.spv", to_spirv(&text))] {
        let [area, ..] = each_kind(&shader);
        let shot = shoot(area, ONE_TILE, above(HOME));
        assert_eq!([shot.at(280, 256), shot.at(295, 256), shot.at(415, 256)], [WHITE, RED, RED]);
    }
    let coverage =
        "@fragment fn own(in: Varyings) -> @location(0) vec4f { return mine.tint * coverage(in); }";
    let [_, outline, _] = each_kind(&Shader::wgsl("own.wgsl", &format!("{UNIFORMS}{coverage}")));
    assert_eq!(shoot(outline, ONE_TILE, above(HOME)).at(256, 200), RED);
}

#[test]
fn a_shader_that_does_not_compile_or_fit_is_refused_with_its_line() {
    let fragment = |arguments, result, body| {
        format!("\n\n@fragment fn own({arguments}) -> @location(0) {result} {{ return {body}; }}")
    };
    for (text, place, cause) in [
        ("\nfn material(s: Surface) -> vec4f {\n  return s.colour;\n}".into(), ":3:", "colour"),
        ("\nfn material(s: Surface) -> vec4f {\n  return s.color\n}".into(), ":4:", "expected `;`"),
        ("\nfn material(s: Surface) -> vec4f {\n  return s.color;\n".into(), ":3:", "expected"),
        ("\nfn material(s: Surface) -> vec3f {\n  return s.normal;\n}".into(), ":2:", "vec3"),
        (fragment("@location(9) x: f32", "vec4f", "vec4f(x)"), ":3:", "at location 9"),
        (fragment("", "f32", "1.0"), ":3:", "one vec4f"),
        (format!("\n@group(3) @binding(5) var<uniform> x: f32;{}", fragment("", "vec4f", "vec4f(x)")), ":2:", "nothing of this type is bound"),
        ("@vertex fn own(@location(0) at: vec2u) -> @builtin(position) vec4f {\nreturn vec4f(); }".into(), ":1:", "at location 0"),
        ("fn helper() {}".into(), ": ", "needs a function `material`"),
    ] {
        let text: String = text;
        for scene in each_kind(&Shader::wgsl("bad.wgsl", &text)) {
            let error = Engine::new(scene, Default::default()).err().unwrap().to_string();
            assert!(error.starts_with(&format!("bad.wgsl{place}")) && error.contains(cause), "{error}");
        }
    }
    let [mut scene, ..] = each_kind(&Shader::wgsl("tint.wgsl", &format!("{UNIFORMS}{TINT}")));
    scene.uniforms.remove("level");
    let [garbage, ..] = each_kind(&Shader::spirv("bad.spv", vec![7; 64]));
    for (scene, cause) in [
        (scene, "the uniform `level`, which is not set"),
        (garbage, "bad.spv: not readable as SPIR-V"),
    ] {
        let error = Engine::new(scene, Default::default()).err().unwrap().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn the_example_draws_and_answers_to_its_uniform() {
    let file = SceneFile::read(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/shader/scene.toml"))
        .unwrap();
    let scene = file.scene().unwrap();
    let camera = scene.camera.or(Camera::default());
    validated(|device| {
        let mut map = Map::new(device, scene, Viewport::new(480, 270));
        let first = map.shoot(camera);
        let later = map.shoot_scene(
            file.with(["uniforms.phase=0.5".parse().unwrap()]).scene().unwrap(),
            camera,
        );
        assert!(later.differences(&first, 40) > 300);
    });
}
