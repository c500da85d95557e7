//! Makes the Vulkan pipeline that a technique describes.

use std::ops::Range;
use std::sync::Arc;

use ash::vk::{self, CompareOp, Format};

use super::{Context, GpuError, Owned};
use crate::frame::{Attribute, Input, Mode, RIDGE_MASK, Technique};
use crate::shaders::{OUTSIDE_LINE, WIDE_LINE};
use crate::stage::VertexLayout;

/// Each of these is one that every device must take as a vertex attribute.
fn format(attribute: Attribute) -> Format {
    match attribute {
        Attribute::Float(2) => Format::R32G32_SFLOAT,
        Attribute::Float(3) => Format::R32G32B32_SFLOAT,
        Attribute::Float(_) => Format::R32G32B32A32_SFLOAT,
        Attribute::Short(1) => Format::R16_SINT,
        Attribute::Short(2) => Format::R16G16_SINT,
        Attribute::Short(_) => Format::R16G16B16A16_SINT,
        Attribute::Shares(1) => Format::R8G8B8A8_UNORM,
        Attribute::Shares(_) => Format::R16G16B16A16_UNORM,
        Attribute::Row => Format::R32_UINT,
        Attribute::Bytes => Format::R8G8B8A8_SINT,
        Attribute::Normalised(2) => Format::R8G8_SNORM,
        Attribute::Normalised(_) => Format::R8G8B8A8_SNORM,
    }
}

fn depth_stencil(mode: Mode) -> vk::PipelineDepthStencilStateCreateInfo<'static> {
    // Each is a test, and whether what passes it is written.
    let (depth, stencil) = match mode {
        Mode::Backdrop | Mode::Seen => (Some((CompareOp::GREATER_OR_EQUAL, false)), None),
        Mode::Mask => (None, Some((CompareOp::ALWAYS, true))),
        Mode::Masked | Mode::MaskedOpaque => (None, Some((CompareOp::EQUAL, false))),
        Mode::MaskedOnce => (Some((CompareOp::GREATER, true)), Some((CompareOp::EQUAL, false))),
        Mode::Laid => (Some((CompareOp::ALWAYS, true)), None),
        Mode::Overlay => (None, None),
        Mode::Solid | Mode::SolidDepth => (Some((CompareOp::GREATER_OR_EQUAL, true)), None),
        Mode::SolidOnce => {
            (Some((CompareOp::GREATER_OR_EQUAL, false)), Some((CompareOp::NOT_EQUAL, true)))
        }
        Mode::MarkHidden => (Some((CompareOp::LESS, false)), Some((CompareOp::ALWAYS, true))),
        Mode::Hidden => (Some((CompareOp::LESS, false)), Some((CompareOp::NOT_EQUAL, false))),
    };
    let bits = u32::from(match mode {
        Mode::MarkHidden | Mode::Hidden => RIDGE_MASK,
        Mode::SolidOnce => !RIDGE_MASK,
        _ => u8::MAX,
    });
    let ((depth_test, writes_depth), (stencil_test, writes_stencil)) =
        (depth.unwrap_or_default(), stencil.unwrap_or_default());
    let face = vk::StencilOpState::default().compare_op(stencil_test).compare_mask(bits);
    let face =
        if writes_stencil { face.pass_op(vk::StencilOp::REPLACE).write_mask(bits) } else { face };
    vk::PipelineDepthStencilStateCreateInfo::default()
        .depth_test_enable(depth.is_some())
        .depth_write_enable(writes_depth)
        .depth_compare_op(depth_test)
        .stencil_test_enable(stencil.is_some())
        .front(face)
        .back(face)
}

fn blending(mode: Mode) -> vk::PipelineColorBlendAttachmentState {
    let has_color = !matches!(mode, Mode::Mask | Mode::SolidDepth | Mode::MarkHidden);
    vk::PipelineColorBlendAttachmentState::default()
        .blend_enable(
            has_color && !matches!(mode, Mode::Backdrop | Mode::Solid | Mode::MaskedOpaque),
        )
        .src_color_blend_factor(vk::BlendFactor::ONE)
        .src_alpha_blend_factor(vk::BlendFactor::ONE)
        .dst_color_blend_factor(vk::BlendFactor::ONE_MINUS_SRC_ALPHA)
        .dst_alpha_blend_factor(vk::BlendFactor::ONE_MINUS_SRC_ALPHA)
        .color_write_mask(if has_color {
            vk::ColorComponentFlags::RGBA
        } else {
            vk::ColorComponentFlags::empty()
        })
}

/// Those that a technique's meshes are drawn with. Without wide lines, an outline is two lines.
pub(super) fn instances(context: &Context, technique: &Technique) -> Range<u32> {
    match technique.input {
        Input::Outlines(_) if context.host.has_wide_lines => WIDE_LINE..WIDE_LINE + 1,
        Input::Outlines(_) => OUTSIDE_LINE..WIDE_LINE,
        _ => 0..1,
    }
}

/// Whether a command says if its draws test the mask. A user's shader may move a vertex anywhere.
pub(super) fn has_optional_mask(context: &Context, technique: &Technique) -> bool {
    context.host.dynamic_state.is_some()
        && technique.is_built_in()
        && matches!(technique.mode, Mode::Masked | Mode::MaskedOpaque)
}

/// What a pipeline is made for, and with.
#[derive(Clone, Copy)]
pub(super) struct Setup {
    pub(super) layout: vk::PipelineLayout,
    pub(super) pass: vk::RenderPass,
    pub(super) samples: vk::SampleCountFlags,
    pub(super) cache: vk::PipelineCache,
}

pub(super) fn create(
    context: &Arc<Context>,
    Setup { layout, pass, samples, cache }: Setup,
    technique: &Technique,
) -> Result<Owned<vk::Pipeline>, GpuError> {
    let (mut modules, mut stages) = (Vec::new(), Vec::new());
    let shaders = [
        (vk::ShaderStageFlags::VERTEX, Some(&technique.vertex)),
        (vk::ShaderStageFlags::FRAGMENT, technique.fragment.as_ref()),
    ];
    let (switches, entry) = (
        technique.switches.to_ne_bytes(),
        [vk::SpecializationMapEntry::default().size(size_of::<u32>())],
    );
    let switches = vk::SpecializationInfo::default().map_entries(&entry).data(&switches);
    for (stage, shader) in shaders {
        let Some(shader) = shader else { continue };
        let info = vk::ShaderModuleCreateInfo::default().code(&shader.words);
        // SAFETY: naga has validated the module.
        let module = context.own(unsafe { context.device().create_shader_module(&info, None) })?;
        stages.push(
            vk::PipelineShaderStageCreateInfo::default()
                .stage(stage)
                .module(*module)
                .specialization_info(&switches)
                .name(&shader.name),
        );
        modules.push(module);
    }

    let (stride, attributes) = technique.input.attributes();
    let binding = [vk::VertexInputBindingDescription::default().stride(stride as u32)];
    let attribute = |(location, &(kind, offset)): (u32, &(Attribute, usize))| {
        vk::VertexInputAttributeDescription {
            location,
            binding: 0,
            format: format(kind),
            offset: offset as u32,
        }
    };
    let attributes: Vec<_> = (0..).zip(&attributes).map(attribute).collect();
    let vertices = vk::PipelineVertexInputStateCreateInfo::default()
        .vertex_binding_descriptions(if attributes.is_empty() { &[] } else { &binding })
        .vertex_attribute_descriptions(&attributes);
    let assembly =
        vk::PipelineInputAssemblyStateCreateInfo::default().topology(match technique.input {
            Input::Quad => vk::PrimitiveTopology::TRIANGLE_STRIP,
            Input::Edges(_) | Input::Outlines(_) => vk::PrimitiveTopology::LINE_LIST,
            Input::Grid | Input::Triangles(_) => vk::PrimitiveTopology::TRIANGLE_LIST,
        });
    let has_backs = matches!(
        technique.input,
        Input::Grid | Input::Triangles(VertexLayout::Building | VertexLayout::StyledBuilding)
    );
    let viewport =
        vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
    let culled = if has_backs { vk::CullModeFlags::BACK } else { vk::CullModeFlags::NONE };
    let raster = vk::PipelineRasterizationStateCreateInfo::default()
        .cull_mode(culled)
        .front_face(vk::FrontFace::CLOCKWISE)
        .line_width(if instances(context, technique).start == WIDE_LINE { 2.0 } else { 1.0 });
    let samples = vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(samples);
    let (depth_stencil, attachment) = (depth_stencil(technique.mode), [blending(technique.mode)]);
    let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&attachment);
    let mut dynamic = vec![
        vk::DynamicState::VIEWPORT,
        vk::DynamicState::SCISSOR,
        vk::DynamicState::STENCIL_REFERENCE,
    ];
    dynamic.extend(
        has_optional_mask(context, technique).then_some(vk::DynamicState::STENCIL_TEST_ENABLE),
    );
    let dynamic = vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&dynamic);
    let info = vk::GraphicsPipelineCreateInfo::default()
        .stages(&stages)
        .vertex_input_state(&vertices)
        .input_assembly_state(&assembly)
        .viewport_state(&viewport)
        .rasterization_state(&raster)
        .multisample_state(&samples)
        .depth_stencil_state(&depth_stencil)
        .color_blend_state(&blend)
        .dynamic_state(&dynamic)
        .layout(layout)
        .render_pass(pass);
    // SAFETY: the modules, the layout and the pass are alive, and the shaders fit the layout.
    let made = unsafe { context.device().create_graphics_pipelines(cache, &[info], None) };
    context.own(made.map(|pipelines| pipelines[0]).map_err(|(_, result)| result))
}
