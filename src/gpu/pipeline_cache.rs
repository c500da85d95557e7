//! The driver's cache of pipelines, which the host may keep from run to run.
//!
//! A driver must be given exactly what a driver wrote, and a power cut can leave anything in a file.
//! So the host's copy ends with a digest of the data and of the driver that made it.

use std::sync::Arc;

use ash::vk;
use ring::digest::{self, Digest, SHA256, SHA256_OUTPUT_LEN};

use super::{Context, During, GpuError, Owned};

/// Starts from the host's copy, if that is whole and is this driver's.
pub(super) fn create(context: &Arc<Context>) -> Result<Owned<vk::PipelineCache>, GpuError> {
    let kept = context.host.pipeline_cache.split_last_chunk::<SHA256_OUTPUT_LEN>();
    let sound = kept.filter(|(data, stated)| seal(context, data).as_ref() == *stated);
    let info =
        vk::PipelineCacheCreateInfo::default().initial_data(sound.map_or(&[], |(data, _)| data));
    // SAFETY: there is no data, or it is what this driver gave.
    context.own(unsafe { context.device().create_pipeline_cache(&info, None) })
}

/// A copy for the host.
pub(super) fn save(
    context: &Context,
    cache: &Owned<vk::PipelineCache>,
) -> Result<Vec<u8>, GpuError> {
    // SAFETY: the cache is alive, and Vulkan synchronises it.
    let data = unsafe { context.device().get_pipeline_cache_data(**cache) };
    let data = data.during("vkGetPipelineCacheData")?;
    Ok([&data, seal(context, &data).as_ref()].concat())
}

fn seal(context: &Context, data: &[u8]) -> Digest {
    let (driver, mut digest) = (&context.properties, digest::Context::new(&SHA256));
    digest.update(bytemuck::bytes_of(&[driver.vendor_id, driver.device_id, driver.driver_version]));
    digest.update(&driver.pipeline_cache_uuid);
    digest.update(data);
    digest.finish()
}
