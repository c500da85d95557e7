//! Everything on the GPU that views share.

use std::ops::Range;
use std::sync::Arc;

use ash::vk;
use foldhash::HashMap;

use super::arena::Arena;
use super::compose::Composer;
use super::descriptors::Descriptors;
use super::glyphs::Glyphs;
use super::grids::Grids;
use super::pipelines::Pipelines;
use super::render_pass::RenderPass;
use super::resident::Resident;
use super::slicer::Slicer;
use super::textures::ImageMaker;
use super::{Completed, Context, Frame, GpuError, HostDevice, pipeline};
use crate::frame::{Handle, Program, Upload};
use crate::pipeline::Waker;

/// What the back end may use.
#[derive(Clone, Copy)]
pub struct GpuLimits {
    /// All its device memory together is never larger.
    pub cap_bytes: u64,
    /// Tiles leave this much of that free, for what a frame cannot do without.
    pub headroom_bytes: u64,
    /// Whether pixels have four samples.
    pub is_multisampled: bool,
    /// How many threads make pipelines at once.
    pub threads: usize,
}

/// What draws with one technique.
#[derive(Clone, Default)]
pub(super) struct Brush {
    pub(super) pipeline: vk::Pipeline,
    /// Those that its meshes are drawn with.
    pub(super) instances: Range<u32>,
    /// Whether it only keeps to its tile's mask, and the test of that is switched by a command.
    pub(super) has_optional_mask: bool,
}

/// What a program's indices stand for.
pub(super) struct Kit {
    pub(super) pipelines: Vec<Brush>,
    pub(super) textures: Vec<vk::DescriptorSet>,
    pub(super) shading: vk::ImageView,
}

/// Everything on the GPU that views share.
pub struct Backend {
    /// By the program's id.
    pub(super) kits: HashMap<u64, Kit>,
    pub(super) resident: Resident,
    pub(super) grids: Grids,
    pub(super) glyphs: Option<Glyphs>,
    pub(super) arena: Arena,
    pub(super) composer: Composer,
    pub(super) slicer: Option<Slicer>,
    pipelines: Pipelines,
    pub(super) pass: RenderPass,
    pub(super) descriptors: Arc<Descriptors>,
    pub(super) context: Arc<Context>,
    #[cfg(feature = "tracy")]
    pub(super) stopwatch: super::stopwatch::Stopwatch,
    limits: GpuLimits,
    /// The last frame that has completed, and the last that may use a tile that has been freed.
    completed: u64,
    freed_in: u64,
}

impl Backend {
    /// Sets up on the host's device. It can draw the programs that it is then told to prepare.
    pub fn new(host: HostDevice, limits: GpuLimits, waker: Waker) -> Result<Self, GpuError> {
        let context = Context::new(host, limits.cap_bytes)?;
        let descriptors = Arc::new(Descriptors::new(&context)?);
        let pass = RenderPass::for_map(&context, limits.is_multisampled)?;
        let setup = pipeline::Setup {
            layout: *descriptors.pipeline_layout,
            pass: *pass.handle,
            samples: pass.samples,
            cache: vk::PipelineCache::null(),
        };
        let (pipelines, mut arena) =
            (Pipelines::new(&context, setup, limits.threads, waker)?, Arena::new(&context));
        let maker = ImageMaker { descriptors: descriptors.clone(), context: context.clone() };
        Ok(Self {
            kits: HashMap::default(),
            resident: Resident::new(maker, &mut arena)?,
            grids: Grids::new(&mut arena)?,
            glyphs: None,
            slicer: Slicer::new(&context)?,
            arena,
            composer: Composer::new(&context, pipelines.setup, &pass)?,
            pipelines,
            pass,
            descriptors,
            context,
            #[cfg(feature = "tracy")]
            stopwatch: Default::default(),
            limits,
            completed: 0,
            freed_in: 0,
        })
    }

    /// Whether the pipelines and textures of these programs are there. If not, they are being made.
    pub fn prepare(&mut self, programs: &[Arc<Program>], blocks: bool) -> Result<bool, GpuError> {
        let techniques: Vec<_> = programs.iter().flat_map(|it| &it.techniques).collect();
        if !self.pipelines.prepare(&techniques, blocks)? {
            return Ok(false);
        }
        for program in programs {
            let (textures, shading) = self.resident.load(program, &mut self.arena)?;
            let pipelines = program.techniques.iter().filter_map(|it| {
                Some(Brush {
                    pipeline: self.pipelines.find(it)?,
                    instances: pipeline::instances(&self.context, it),
                    has_optional_mask: pipeline::has_optional_mask(&self.context, it),
                })
            });
            self.kits.insert(program.id, Kit { pipelines: pipelines.collect(), textures, shading });
        }
        Ok(true)
    }

    /// Whether pipelines are being made.
    pub fn is_preparing(&self) -> bool {
        self.pipelines.is_busy()
    }

    /// Drops what only other programs than these use.
    pub fn retain(&mut self, programs: &[Arc<Program>]) {
        self.kits.retain(|&id, _| programs.iter().any(|program| program.id == id));
        self.pipelines.retain(|it| programs.iter().any(|program| program.techniques.contains(it)));
        self.resident.retain(programs);
    }

    /// What makes the next start's pipelines sooner.
    pub fn pipeline_cache(&self) -> Result<Vec<u8>, GpuError> {
        self.pipelines.cache_data()
    }

    /// The size of all its device memory.
    pub fn memory_bytes(&self) -> u64 {
        self.context.allocator().capacity()
    }

    /// The size of its atlases and textures.
    pub fn shared_bytes(&self) -> u64 {
        self.resident.texture_bytes() + self.glyphs.as_ref().map_or(0, Glyphs::bytes)
    }

    /// Whether every frame goes through an image of its own.
    pub fn always_composes(&self) -> bool {
        self.composer.is_srgb
    }

    /// Copies a part of a tile into mapped memory. Returns false if the cap leaves no room for it.
    /// One that is urgent may take half of the headroom.
    pub fn upload(&mut self, upload: Upload<'_>, is_urgent: bool) -> Result<bool, GpuError> {
        let GpuLimits { cap_bytes, headroom_bytes, .. } = self.limits;
        self.context.set_cap(cap_bytes - (headroom_bytes >> u8::from(is_urgent)));
        let uploaded = self.resident.upload(upload, &mut self.arena);
        self.context.set_cap(cap_bytes);
        match uploaded {
            Err(GpuError::OutOfMemory { cap_bytes: Some(_), .. }) => Ok(false),
            other => other.map(|()| true),
        }
    }

    /// The same for what must not be left out, and so may use the headroom too.
    pub fn upload_route(&mut self, upload: Upload<'_>) -> Result<(), GpuError> {
        self.resident.upload(upload, &mut self.arena)
    }

    /// Retires a tile's data.
    pub fn free(&mut self, tile: Handle) {
        if self.resident.free(tile) {
            self.freed_in = self.context.frame();
        }
    }

    /// Whether frames in flight still hold the memory of tiles that have been freed.
    pub fn awaits_frames(&self) -> bool {
        self.freed_in > self.completed
    }

    /// Checks that a frame is for this device and of this size, and frees what its completed
    /// frames were using.
    pub fn begin(&mut self, frame: &Frame, size_px: [u32; 2]) -> Result<(), GpuError> {
        if frame.device != self.context.device().handle() {
            return Err(GpuError::Unsupported(
                "the frame is for another device than the engine".into(),
            ));
        }
        if frame.target.size_px != size_px && !size_px.contains(&0) {
            let ([width, height], [wanted_width, wanted_height]) = (frame.target.size_px, size_px);
            return Err(GpuError::Unsupported(format!(
                "the target is {width}x{height} px, but the view is {wanted_width}x{wanted_height} px"
            )));
        }
        self.context.begin(frame.number);
        self.collect(Some(frame.completed));
        Ok(())
    }

    /// Frees what no frame in flight uses, perhaps with news of which have completed.
    pub fn collect(&mut self, completed: Option<Completed>) {
        self.completed = self.completed.max(completed.map_or(0, |completed| completed.0));
        #[cfg(feature = "tracy")]
        self.stopwatch.report(&self.context, self.completed);
        self.arena.collect(self.completed);
        self.context.collect(self.completed);
    }
}
