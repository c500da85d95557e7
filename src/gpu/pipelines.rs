//! Every pipeline, made once when the engine is attached to a device.

use std::mem::offset_of;
use std::sync::Arc;

use ash::vk::{self, Format, PrimitiveTopology as Topology};

use super::shaders::{self, Shader};
use super::{Context, GpuError, Owned};
use crate::stage::{AreaVertex, StrokeVertex};

pub(super) struct Pipelines {
    pub(super) ground: Owned<vk::Pipeline>,
    pub(super) mask: Owned<vk::Pipeline>,
    pub(super) area: Owned<vk::Pipeline>,
    pub(super) area_edge: Owned<vk::Pipeline>,
    pub(super) stroke: Owned<vk::Pipeline>,
    pub(super) terrain: Owned<vk::Pipeline>,
}

/// How a pipeline treats the attachments.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// Replaces the colour.
    Backdrop,
    /// Writes the stencil, and nothing else.
    Mask,
    /// Blends premultiplied colour where the stencil matches.
    Masked,
    /// Replaces the colour where it is nearest. Back faces are culled.
    Solid,
}

struct Spec<'a> {
    vertex: Shader,
    fragment: Option<Shader>,
    topology: Topology,
    /// The size of a vertex, and the format and offset of each attribute.
    layout: (usize, &'a [(Format, usize)]),
    role: Role,
}

impl Pipelines {
    pub(super) fn new(
        context: &Arc<Context>,
        layout: vk::PipelineLayout,
        pass: vk::RenderPass,
    ) -> Result<Self, GpuError> {
        let make = |vertex, fragment, topology, vertices, role| {
            create(
                context,
                layout,
                pass,
                Spec { vertex, fragment, topology, layout: vertices, role },
            )
        };
        let area_attributes = [
            (Format::R16G16_SINT, offset_of!(AreaVertex, position)),
            (Format::R8G8B8A8_SNORM, offset_of!(AreaVertex, directions)),
        ];
        let stroke_attributes = [
            (Format::R16G16B16A16_SINT, offset_of!(StrokeVertex, center)),
            (Format::R8G8B8A8_SINT, offset_of!(StrokeVertex, across)),
        ];
        let none = (0, &[][..]);
        let area = (size_of::<AreaVertex>(), &area_attributes[..1]);
        let edge = (size_of::<AreaVertex>(), &area_attributes[..]);
        let stroke = (size_of::<StrokeVertex>(), &stroke_attributes[..]);
        let (quad, triangles, lines) =
            (Topology::TRIANGLE_STRIP, Topology::TRIANGLE_LIST, Topology::LINE_LIST);
        use shaders::*;
        Ok(Self {
            ground: make(GROUND_VERTEX, Some(GROUND_FRAGMENT), quad, none, Role::Backdrop)?,
            mask: make(MASK_VERTEX, None, quad, none, Role::Mask)?,
            area: make(AREA_VERTEX, Some(AREA_FRAGMENT), triangles, area, Role::Masked)?,
            area_edge: make(AREA_EDGE_VERTEX, Some(AREA_EDGE_FRAGMENT), lines, edge, Role::Masked)?,
            stroke: make(STROKE_VERTEX, Some(STROKE_FRAGMENT), triangles, stroke, Role::Masked)?,
            terrain: make(TERRAIN_VERTEX, Some(TERRAIN_FRAGMENT), triangles, none, Role::Solid)?,
        })
    }
}

impl Role {
    fn depth_stencil(self) -> vk::PipelineDepthStencilStateCreateInfo<'static> {
        let stencil = vk::StencilOpState::default().compare_mask(0xff);
        let stencil = match self {
            Self::Mask => stencil
                .compare_op(vk::CompareOp::ALWAYS)
                .pass_op(vk::StencilOp::REPLACE)
                .write_mask(0xff),
            _ => stencil.compare_op(vk::CompareOp::EQUAL),
        };
        vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(self == Self::Solid)
            .depth_write_enable(self == Self::Solid)
            .depth_compare_op(vk::CompareOp::GREATER)
            .stencil_test_enable(matches!(self, Self::Mask | Self::Masked))
            .front(stencil)
            .back(stencil)
    }

    fn blend(self) -> vk::PipelineColorBlendAttachmentState {
        let written = if self == Self::Mask {
            vk::ColorComponentFlags::empty()
        } else {
            vk::ColorComponentFlags::RGBA
        };
        vk::PipelineColorBlendAttachmentState::default()
            .blend_enable(self == Self::Masked)
            .src_color_blend_factor(vk::BlendFactor::ONE)
            .src_alpha_blend_factor(vk::BlendFactor::ONE)
            .dst_color_blend_factor(vk::BlendFactor::ONE_MINUS_SRC_ALPHA)
            .dst_alpha_blend_factor(vk::BlendFactor::ONE_MINUS_SRC_ALPHA)
            .color_write_mask(written)
    }
}

fn create(
    context: &Arc<Context>,
    layout: vk::PipelineLayout,
    pass: vk::RenderPass,
    spec: Spec<'_>,
) -> Result<Owned<vk::Pipeline>, GpuError> {
    let (mut modules, mut stages) = (Vec::new(), Vec::new());
    let shaders = [
        (vk::ShaderStageFlags::VERTEX, Some(spec.vertex)),
        (vk::ShaderStageFlags::FRAGMENT, spec.fragment),
    ];
    for (stage, shader) in shaders {
        let Some(shader) = shader else { continue };
        let info = vk::ShaderModuleCreateInfo::default().code(shader.words);
        // SAFETY: naga has validated the module.
        let module = context.own(unsafe { context.device().create_shader_module(&info, None) })?;
        stages.push(
            vk::PipelineShaderStageCreateInfo::default()
                .stage(stage)
                .module(*module)
                .name(shader.entry),
        );
        modules.push(module);
    }

    let (stride, attributes) = spec.layout;
    let binding = [vk::VertexInputBindingDescription::default().stride(stride as u32)];
    let attribute = |(location, &(format, offset)): (u32, &(Format, usize))| {
        vk::VertexInputAttributeDescription { location, binding: 0, format, offset: offset as u32 }
    };
    let attributes: Vec<_> = (0..).zip(attributes).map(attribute).collect();
    let vertices = vk::PipelineVertexInputStateCreateInfo::default()
        .vertex_binding_descriptions(if attributes.is_empty() { &[] } else { &binding })
        .vertex_attribute_descriptions(&attributes);
    let assembly = vk::PipelineInputAssemblyStateCreateInfo::default().topology(spec.topology);
    let viewport =
        vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
    let culled =
        if spec.role == Role::Solid { vk::CullModeFlags::BACK } else { vk::CullModeFlags::NONE };
    let raster = vk::PipelineRasterizationStateCreateInfo::default()
        .cull_mode(culled)
        .front_face(vk::FrontFace::CLOCKWISE)
        .line_width(1.0);
    let samples = vk::PipelineMultisampleStateCreateInfo::default()
        .rasterization_samples(vk::SampleCountFlags::TYPE_1);
    let (depth_stencil, attachment) = (spec.role.depth_stencil(), [spec.role.blend()]);
    let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&attachment);
    let dynamic = [
        vk::DynamicState::VIEWPORT,
        vk::DynamicState::SCISSOR,
        vk::DynamicState::STENCIL_REFERENCE,
    ];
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
    let made = unsafe {
        context.device().create_graphics_pipelines(vk::PipelineCache::null(), &[info], None)
    };
    context.own(made.map(|pipelines| pipelines[0]).map_err(|(_, result)| result))
}
