//! The one pipeline layout, and the descriptor sets that fit it.
//!
//! | Set | Holds |
//! |---|---|
//! | 0 | the view's, the paint's and the user's uniforms, at dynamic offsets; the shading table |
//! | 1 | a texture or a drape, and three samplers: clamping, repeating, and the drapes' |
//! | 2, 3 | the same, for an elevation tile and the one that it morphs from |
//!
//! For meshes, set 3 holds the tile's table of paint instead. For a route, set 1 holds its table.

use std::sync::{Arc, Mutex};

use ash::vk;

use super::arena::Span;
use super::{Context, During, GpuError, Owned};
use crate::frame::UNIFORM_BYTES;
use crate::source::locked;

pub(super) const STAGES: vk::ShaderStageFlags = vk::ShaderStageFlags::from_raw(
    vk::ShaderStageFlags::VERTEX.as_raw() | vk::ShaderStageFlags::FRAGMENT.as_raw(),
);
/// The least that Vulkan allows a device.
pub(super) const PUSH_CONSTANT_BYTES: usize = 128;
const SETS_PER_POOL: u32 = 128;

const UNIFORM: vk::DescriptorType = vk::DescriptorType::UNIFORM_BUFFER_DYNAMIC;
const IMAGE: vk::DescriptorType = vk::DescriptorType::SAMPLED_IMAGE;
const TABLE: vk::DescriptorType = vk::DescriptorType::STORAGE_BUFFER;
const TABLE_BINDING: u32 = 4;
const SAMPLER: vk::DescriptorType = vk::DescriptorType::SAMPLER;

pub(super) struct Descriptors {
    pub(super) pipeline_layout: Owned<vk::PipelineLayout>,
    uniform_layout: Owned<vk::DescriptorSetLayout>,
    image_layout: Owned<vk::DescriptorSetLayout>,
    _samplers: [Owned<vk::Sampler>; 3],
    pools: Mutex<Vec<Arc<Owned<vk::DescriptorPool>>>>,
    context: Arc<Context>,
}

/// A descriptor set that retires when it is dropped.
pub(super) struct DescriptorSet {
    pub(super) handle: vk::DescriptorSet,
    pool: Arc<Owned<vk::DescriptorPool>>,
    context: Arc<Context>,
}

impl Descriptors {
    pub(super) fn new(context: &Arc<Context>) -> Result<Self, GpuError> {
        let device = context.device();
        let binding = |number, kind| {
            let binding = vk::DescriptorSetLayoutBinding::default().binding(number);
            binding.descriptor_type(kind).descriptor_count(1).stage_flags(STAGES)
        };
        let set_layout = |bindings: &[_]| {
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(bindings);
            // SAFETY: the bindings are distinct, and their samplers outlive the layout.
            context.own(unsafe { device.create_descriptor_set_layout(&info, None) })
        };
        let sampler = |edges, levels, bias| {
            let info = vk::SamplerCreateInfo::default()
                .mag_filter(vk::Filter::LINEAR)
                .min_filter(vk::Filter::LINEAR)
                .mipmap_mode(levels)
                .mip_lod_bias(bias)
                .address_mode_u(edges)
                .address_mode_v(edges)
                .max_lod(vk::LOD_CLAMP_NONE);
            // SAFETY: this sampler needs no optional feature.
            context.own(unsafe { device.create_sampler(&info, None) })
        };
        let samplers = [
            sampler(vk::SamplerAddressMode::CLAMP_TO_EDGE, vk::SamplerMipmapMode::LINEAR, 0.0)?,
            sampler(vk::SamplerAddressMode::REPEAT, vk::SamplerMipmapMode::LINEAR, 0.0)?,
            // Drapes fill the picture, and blending two levels would double their fetches. A level
            // is chosen for the more squeezed direction, which without a bias would blur the other.
            sampler(vk::SamplerAddressMode::CLAMP_TO_EDGE, vk::SamplerMipmapMode::NEAREST, -0.6)?,
        ];
        let uniform_layout = set_layout(&[
            binding(0, UNIFORM),
            binding(1, UNIFORM),
            binding(2, UNIFORM),
            binding(3, IMAGE),
        ])?;
        let image_layout = set_layout(&[
            binding(0, IMAGE),
            binding(1, SAMPLER).immutable_samplers(&[*samplers[0]]),
            binding(2, SAMPLER).immutable_samplers(&[*samplers[1]]),
            binding(3, SAMPLER).immutable_samplers(&[*samplers[2]]),
            binding(TABLE_BINDING, TABLE),
        ])?;

        let sets = [*uniform_layout, *image_layout, *image_layout, *image_layout];
        let pushed =
            [vk::PushConstantRange::default().stage_flags(STAGES).size(PUSH_CONSTANT_BYTES as u32)];
        let info = vk::PipelineLayoutCreateInfo::default()
            .set_layouts(&sets)
            .push_constant_ranges(&pushed);
        // SAFETY: the set layouts are alive, and the counts are within Vulkan's minimum limits.
        let pipeline_layout = context.own(unsafe { device.create_pipeline_layout(&info, None) })?;
        let (pools, context) = (Mutex::default(), context.clone());
        Ok(Self {
            pipeline_layout,
            uniform_layout,
            image_layout,
            _samplers: samplers,
            pools,
            context,
        })
    }

    /// Set 0, for the blocks that start at `offset`.
    pub(super) fn frame_set(
        &self,
        buffer: vk::Buffer,
        offset: u64,
        shading: vk::ImageView,
    ) -> Result<DescriptorSet, GpuError> {
        let (block, image) = (
            [vk::DescriptorBufferInfo { buffer, offset, range: UNIFORM_BYTES as u64 }],
            sampled(shading),
        );
        let block = vk::WriteDescriptorSet::default().descriptor_type(UNIFORM).buffer_info(&block);
        let image = vk::WriteDescriptorSet::default().descriptor_type(IMAGE).image_info(&image);
        self.set(*self.uniform_layout, 0, &mut [block, block, block, image])
    }

    pub(super) fn image_set(&self, view: vk::ImageView) -> Result<DescriptorSet, GpuError> {
        let image = sampled(view);
        self.set(
            *self.image_layout,
            0,
            &mut [vk::WriteDescriptorSet::default().descriptor_type(IMAGE).image_info(&image)],
        )
    }

    /// Set 3, for the table that a span starts with.
    pub(super) fn table_set(&self, span: &Span, bytes: usize) -> Result<DescriptorSet, GpuError> {
        let table = [vk::DescriptorBufferInfo {
            buffer: span.buffer,
            offset: span.offset(),
            range: bytes as u64,
        }];
        let write = vk::WriteDescriptorSet::default().descriptor_type(TABLE).buffer_info(&table);
        self.set(*self.image_layout, TABLE_BINDING, &mut [write])
    }

    fn set(
        &self,
        layout: vk::DescriptorSetLayout,
        first_binding: u32,
        writes: &mut [vk::WriteDescriptorSet<'_>],
    ) -> Result<DescriptorSet, GpuError> {
        let (device, layouts) = (self.context.device(), [layout]);
        let allocate = |pool: &Arc<Owned<vk::DescriptorPool>>| {
            let info = vk::DescriptorSetAllocateInfo::default()
                .descriptor_pool(***pool)
                .set_layouts(&layouts);
            // SAFETY: pools are only touched through the back end, which one thread has at a time.
            let handle = unsafe { device.allocate_descriptor_sets(&info) }?[0];
            Ok(DescriptorSet { handle, pool: pool.clone(), context: self.context.clone() })
        };
        let mut pools = locked(&self.pools);
        // From Vulkan 1.1 on, a full pool just returns an error.
        let set = match pools.iter().rev().find_map(|pool| allocate(pool).ok()) {
            Some(set) => set,
            None => {
                let pool = Arc::new(self.new_pool()?);
                pools.push(pool.clone());
                allocate(&pool).during("vkAllocateDescriptorSets")?
            }
        };
        for (binding, write) in (first_binding..).zip(&mut *writes) {
            *write = write.dst_set(set.handle).dst_binding(binding);
        }
        // SAFETY: the set is new, so nothing uses it, and the writes match its bindings.
        unsafe { device.update_descriptor_sets(writes, &[]) };
        Ok(set)
    }

    fn new_pool(&self) -> Result<Owned<vk::DescriptorPool>, GpuError> {
        let sizes = [UNIFORM, IMAGE, SAMPLER, TABLE]
            .map(|ty| vk::DescriptorPoolSize { ty, descriptor_count: 3 * SETS_PER_POOL });
        let info = vk::DescriptorPoolCreateInfo::default()
            .flags(vk::DescriptorPoolCreateFlags::FREE_DESCRIPTOR_SET)
            .max_sets(SETS_PER_POOL)
            .pool_sizes(&sizes);
        // SAFETY: the counts are above zero.
        self.context.own(unsafe { self.context.device().create_descriptor_pool(&info, None) })
    }
}

fn sampled(view: vk::ImageView) -> [vk::DescriptorImageInfo; 1] {
    [vk::DescriptorImageInfo::default()
        .image_view(view)
        .image_layout(vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL)]
}

impl Drop for DescriptorSet {
    fn drop(&mut self) {
        let (pool, set) = (**self.pool, self.handle);
        self.context.retire(move |context| {
            // SAFETY: `retire` waits for the frames that used the set. The pool is held until
            // after this, so it retires later.
            _ = unsafe { context.device().free_descriptor_sets(pool, &[set]) };
        });
    }
}
