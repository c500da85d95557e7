//! Compiles a user's shader, and checks that it fits the pipeline that it is for.
//!
//! WGSL is joined with the built-in shader of its renderer, so it may replace just the `material`
//! function and call all the others. Both WGSL and SPIR-V may replace either entry point.

mod fit;

use std::ffi::CString;

use naga::back::spv;
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{Binding, BuiltIn, Module, ShaderStage, Span, TypeInner};

use self::fit::{Member, Misfit};
use super::Input;
use super::steps::Family;
use crate::scene::{SceneError, Shader, ShaderCode, Uniforms};
use crate::shaders::{self, Entry};
use crate::stage::VertexLayout;

const MATERIAL: &str = include_str!("../../../../shaders/parts/material.wgsl");
/// The built-in entry points all start with this.
const OURS: &str = "hairpin_";
const MAX_BYTES: usize = 128 << 10;
const STACK_PER_BYTE: usize = 2048;

#[derive(Debug)]
pub(super) struct UserShader {
    source: Shader,
    layout: VertexLayout,
    pub(super) triangles: Family,
    /// For an area whose shader replaces no entry point.
    pub(super) edges: Option<Family>,
    members: Vec<Member>,
}

struct Compiled {
    module: Module,
    info: ModuleInfo,
}

impl UserShader {
    pub(super) fn is_made_of(&self, source: &Shader, layout: VertexLayout) -> bool {
        self.source == *source && self.layout == layout
    }

    pub(super) fn compile(source: &Shader, layout: VertexLayout) -> Result<Self, SceneError> {
        let fail = |message: String| SceneError::value(source.name.to_string_lossy(), message);
        let bytes = match &*source.code {
            ShaderCode::Wgsl(text) => text.len(),
            ShaderCode::SpirV(bytes) => bytes.len(),
        };
        if bytes > MAX_BYTES {
            return Err(fail(format!("it is larger than {} KiB", MAX_BYTES >> 10)));
        }
        // naga recurses once for each operator of a chain, which the caller's stack may not hold.
        let thread = std::thread::Builder::new().stack_size((2 << 20) + STACK_PER_BYTE * bytes);
        let built = std::thread::scope(|scope| {
            let joined = thread.spawn_scoped(scope, || Self::build(source, layout))?.join();
            Ok(joined.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        });
        built.map_err(|error: std::io::Error| fail(error.to_string()))?.map_err(
            |Misfit(span, message)| match (&*source.code, span.to_range()) {
                (ShaderCode::Wgsl(text), Some(range)) if range.start <= text.len() => {
                    SceneError::in_file(&source.name, text, range.start, &message)
                }
                _ => fail(message),
            },
        )
    }

    fn build(source: &Shader, layout: VertexLayout) -> Result<Self, Misfit> {
        let prelude = match layout {
            VertexLayout::Area => shaders::AREA_PRELUDE,
            VertexLayout::Building => shaders::BUILDING_PRELUDE,
            _ => shaders::RIBBON_PRELUDE,
        };
        let (text, binary) = match &*source.code {
            ShaderCode::Wgsl(text) => (&**text, None),
            ShaderCode::SpirV(bytes) => ("", Some(Compiled::spirv(bytes)?)),
        };
        let joined = Compiled::wgsl(text, prelude)?;
        let own = binary.as_ref().unwrap_or(&joined);
        let [vertex, fragment] =
            [ShaderStage::Vertex, ShaderStage::Fragment].map(|stage| own.users_entry(stage));
        if vertex.or(fragment).is_none() && !defines_material(text) {
            let needs =
                "the shader needs a function `material`, or a vertex or fragment entry point";
            return Err(Misfit(Span::default(), needs.into()));
        }
        let stage = |index: Option<usize>, name| match index {
            Some(index) => Ok((&own.module, &own.module.entry_points[index])),
            None => {
                joined.ours(name).map(|index| (&joined.module, &joined.module.entry_points[index]))
            }
        };
        let attributes = Input::Triangles(layout).attributes().1;
        fit::stages(&attributes, stage(vertex, "vertex")?, stage(fragment, "material")?)?;
        let members = fit::resources(&own.module, &Compiled::wgsl("", prelude)?.module)?;

        let mut triangles = joined.family()?;
        if let Some(index) = vertex {
            triangles.vertex = own.write(index)?;
            triangles.raised_vertex = triangles.vertex.clone();
        }
        if let Some(index) = fragment {
            triangles.raised = own.write(index)?;
            (triangles.fragments, triangles.once) =
                (std::array::from_fn(|_| triangles.raised.clone()), None);
        }
        let has_edges = layout == VertexLayout::Area && vertex.or(fragment).is_none();
        let edges = has_edges
            .then(|| Compiled::wgsl(text, shaders::AREA_EDGE_PRELUDE)?.family())
            .transpose()?;
        Ok(Self { source: source.clone(), layout, triangles, edges, members })
    }

    /// The shader's block of uniforms, from its material's values or else the scene's.
    pub(super) fn uniforms(&self, own: &Uniforms, inherited: &Uniforms) -> Result<Vec<u8>, String> {
        let mut block = Vec::new();
        for Member { name, offset, count } in &self.members {
            let value = own.get(name).or(inherited.get(name));
            let value = value.ok_or_else(|| {
                format!("the shader reads the uniform `{name}`, which is not set")
            })?;
            if value.0.len() != *count {
                return Err(format!(
                    "the uniform `{name}` has {} numbers, and the shader reads {count}",
                    value.0.len()
                ));
            }
            block.resize(block.len().max(offset + 4 * count), 0);
            block[*offset..][..4 * count].copy_from_slice(bytemuck::cast_slice(&value.0));
        }
        Ok(block)
    }
}

/// A translucent building is drawn by two pipelines, which must find the very same depths. Vulkan
/// promises that only for a position that is marked invariant.
fn make_position_invariant(module: &mut Module) {
    let mark = |binding: &mut Option<Binding>| {
        if let Some(Binding::BuiltIn(BuiltIn::Position { invariant })) = binding {
            *invariant = true;
        }
    };
    let users = module.entry_points.iter_mut().filter(|entry| !entry.name.starts_with(OURS));
    for result in users.filter_map(|entry| entry.function.result.as_mut()) {
        mark(&mut result.binding);
        let mut marked = module.types[result.ty].clone();
        if let TypeInner::Struct { members, .. } = &mut marked.inner {
            members.iter_mut().for_each(|member| mark(&mut member.binding));
        }
        if module.types.get(&marked).is_none() {
            module.types.replace(result.ty, marked);
        }
    }
}

fn defines_material(text: &str) -> bool {
    let code = text.lines().flat_map(|line| line.split("//").next());
    let words: Vec<_> = code
        .flat_map(|line| line.split(|c: char| c.is_whitespace() || c == '('))
        .filter(|word| !word.is_empty())
        .collect();
    words.windows(2).any(|pair| pair == ["fn", "material"])
}

impl Compiled {
    /// The user's text comes first, so that its offsets are those of the whole.
    fn wgsl(text: &str, prelude: &str) -> Result<Self, Misfit> {
        let whole =
            [text, "\n", prelude, if defines_material(text) { "" } else { MATERIAL }].concat();
        let module = naga::front::wgsl::parse_str(&whole).map_err(|error| {
            Misfit(blame(error.labels().map(|(span, _)| span), text), error.message().into())
        })?;
        Self::validated(module, text)
    }

    fn spirv(bytes: &[u8]) -> Result<Self, Misfit> {
        let options =
            naga::front::spv::Options { adjust_coordinate_space: false, ..Default::default() };
        let module = naga::front::spv::parse_u8_slice(bytes, &options);
        Self::validated(
            module.map_err(|error| {
                Misfit(Span::default(), format!("not readable as SPIR-V: {error}"))
            })?,
            "",
        )
    }

    fn validated(mut module: Module, text: &str) -> Result<Self, Misfit> {
        make_position_invariant(&mut module);
        let info = Validator::new(ValidationFlags::all(), Capabilities::IMMEDIATES)
            .validate(&module)
            .map_err(|error| {
                let causes = std::iter::successors(
                    Some(error.as_inner() as &dyn std::error::Error),
                    |error| error.source(),
                );
                let message = causes.map(ToString::to_string).collect::<Vec<_>>().join(": ");
                // The last span is the innermost.
                let spans: Vec<_> = error.spans().map(|(span, _)| *span).collect();

                Misfit(blame(spans.into_iter().rev(), text), message)
            })?;
        Ok(Self { module, info })
    }

    fn users_entry(&self, stage: ShaderStage) -> Option<usize> {
        self.module
            .entry_points
            .iter()
            .position(|entry| entry.stage == stage && !entry.name.starts_with(OURS))
    }

    fn ours(&self, name: &str) -> Result<usize, Misfit> {
        let found = self
            .module
            .entry_points
            .iter()
            .position(|entry| entry.name.strip_prefix(OURS) == Some(name));
        found.ok_or_else(|| Misfit(Span::default(), "a comment or a bracket is left open".into()))
    }

    /// The built-in entry points, around the user's material.
    fn family(&self) -> Result<Family, Misfit> {
        let entry =
            |name, otherwise| self.write(self.ours(name).or_else(|_| self.ours(otherwise))?);
        let material = self.write(self.ours("material")?)?;
        Ok(Family {
            vertex: self.write(self.ours("vertex")?)?,
            raised_vertex: entry("raised_vertex", "vertex")?,
            fragments: std::array::from_fn(|_| material.clone()),
            once: self
                .ours("once")
                .ok()
                .map(|index| self.write(index))
                .transpose()?
                .map(|once| [once.clone(), once]),
            raised: entry("raised", "material")?,
        })
    }

    fn write(&self, index: usize) -> Result<Entry, Misfit> {
        let entry = &self.module.entry_points[index];
        // Unlike the built-in shaders, these keep naga's checks on loops, division and indices.
        let restrict = naga::proc::BoundsCheckPolicy::Restrict;
        let bounds_check_policies = naga::proc::BoundsCheckPolicies {
            index: restrict,
            buffer: restrict,
            image_load: restrict,
            ..Default::default()
        };
        let options = spv::Options {
            lang_version: (1, 3),
            flags: spv::WriterFlags::empty(),
            use_storage_input_output_16: false,
            bounds_check_policies,
            ..Default::default()
        };
        let only =
            spv::PipelineOptions { shader_stage: entry.stage, entry_point: entry.name.clone() };
        let failed = |error: &dyn std::fmt::Display| Misfit(Span::default(), error.to_string());
        let words = spv::write_vec(&self.module, &self.info, &options, Some(&only))
            .map_err(|error| failed(&error))?;
        Ok(Entry {
            name: CString::new(&*entry.name).map_err(|error| failed(&error))?.into(),
            words: words.into(),
        })
    }
}

/// The first span that is in the user's text. If the mistake only shows in the built-in part, its
/// cause is a bracket that is left open, or else the form of their `material`.
fn blame(mut spans: impl Iterator<Item = Span>, text: &str) -> Span {
    let is_open = text.matches('{').count() > text.matches('}').count();
    let cause = if is_open { Some(text.trim_end().len()) } else { text.find("fn material") };
    let own = spans.find(|span| span.to_range().is_some_and(|range| range.start < text.len()));
    own.or(cause.map(|at| Span::new(at as u32, at as u32 + 1))).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_users_position_is_invariant() {
        let material = "@fragment fn f() -> @location(0) vec4f { return vec4f(); }";
        for vertex in [
            "@vertex fn v() -> @builtin(position) vec4f { return vec4f(); }",
            "struct Out { @builtin(position) at: vec4f } @vertex fn v() -> Out { return Out(); }",
        ] {
            let shader = Shader::wgsl("a.wgsl", &[vertex, material].concat());
            let compiled = UserShader::compile(&shader, VertexLayout::Building).unwrap();
            // `OpDecorate`, any target, `Invariant`.
            let is_mark = |words: &[u32]| matches!(words, [0x3_0047, _, 18]);
            assert!(compiled.triangles.vertex.words.windows(3).any(is_mark), "{vertex}");
        }
    }
}
