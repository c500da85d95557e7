//! Hands out spans of a few large buffers that stay mapped.
//!
//! Meshes, uniforms and staged images all live here. The GPU reads them where they were written,
//! which costs nothing on the unified memory of a car's system on a chip.

use std::ops::Range;
use std::sync::{Arc, Mutex};

use ash::vk;
use gpu_allocator::MemoryLocation;
use range_alloc::RangeAllocator;

use super::{Buffer, Context, GpuError};
use crate::source::locked;

/// A span of more than a quarter of this gets a block of its own size, so little is left over.
const BLOCK_BYTES: usize = 1 << 20;
/// The coarsest alignment that a device may ask of any offset.
const ALIGNMENT: usize = 256;

struct Block {
    buffer: Buffer,
    free: RangeAllocator<usize>,
    /// Dropped spans, each with the last frame that may have used it.
    retired: Vec<(u64, Range<usize>)>,
}

/// A part of a buffer. When it is dropped, it retires like any GPU object.
pub(super) struct Span {
    pub(super) buffer: vk::Buffer,

    range: Range<usize>,
    block: Arc<Mutex<Block>>,
    context: Arc<Context>,
}

impl Span {
    /// Where the span starts in its buffer.
    pub(super) fn offset(&self) -> u64 {
        self.range.start as u64
    }

    /// Fills a part of the span. No frame that reads that part may have been submitted yet.
    pub(super) fn write(&mut self, at: usize, bytes: &[u8]) {
        let mut block = locked(&self.block);
        block.buffer.bytes_mut()[self.range.clone()][at..at + bytes.len()].copy_from_slice(bytes);
    }
}

impl Drop for Span {
    fn drop(&mut self) {
        locked(&self.block).retired.push((self.context.frame(), self.range.clone()));
    }
}

pub(super) struct Arena {
    blocks: Vec<Arc<Mutex<Block>>>,

    context: Arc<Context>,
}

impl Arena {
    pub(super) fn new(context: &Arc<Context>) -> Self {
        Self { blocks: Vec::new(), context: context.clone() }
    }

    /// A span that is aligned for any use.
    pub(super) fn allocate(&mut self, bytes: usize) -> Result<Span, GpuError> {
        let bytes = bytes.max(1).next_multiple_of(ALIGNMENT);
        loop {
            for shared in &self.blocks {
                let mut block = locked(shared);
                if let Ok(range) = block.free.allocate_range(bytes) {
                    let buffer = *block.buffer.handle;
                    let (block, context) = (shared.clone(), self.context.clone());
                    return Ok(Span { buffer, range, block, context });
                }
            }
            self.grow(if bytes > BLOCK_BYTES / 4 { bytes } else { BLOCK_BYTES })?;
        }
    }

    /// A span that holds these bytes.
    pub(super) fn store(&mut self, bytes: &[u8]) -> Result<Span, GpuError> {
        let mut span = self.allocate(bytes.len())?;
        span.write(0, bytes);
        Ok(span)
    }

    fn grow(&mut self, bytes: usize) -> Result<(), GpuError> {
        let usage = vk::BufferUsageFlags::VERTEX_BUFFER
            | vk::BufferUsageFlags::INDEX_BUFFER
            | vk::BufferUsageFlags::UNIFORM_BUFFER
            | vk::BufferUsageFlags::STORAGE_BUFFER
            | vk::BufferUsageFlags::TRANSFER_SRC;
        let buffer =
            Buffer::new(&self.context, "meshes", bytes as u64, usage, MemoryLocation::CpuToGpu)?;

        let block = Block { buffer, free: RangeAllocator::new(0..bytes), retired: Vec::new() };
        self.blocks.push(Arc::new(block.into()));
        Ok(())
    }

    /// Frees the spans that no frame in flight can use, and the blocks that this empties.
    pub(super) fn collect(&mut self, completed: u64) {
        self.blocks.retain(|block| {
            let Block { free, retired, .. } = &mut *locked(block);
            let due = retired.extract_if(.., |(last_use, _)| *last_use <= completed);
            due.for_each(|(_, range)| free.free_range(range));
            !free.is_empty()
        });
    }
}
