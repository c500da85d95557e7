//! Hairpin as a guest: a host of the test's own, with several frames in flight.

#![allow(unsafe_code)]

use std::sync::Arc;

use hairpin::ash::vk;
use hairpin::{
    Camera, Color, Device, Engine, Frame, Scene, Settings, Target, TargetUse, ValidationLog,
    Viewport,
};

use crate::support::gpu::{Map, assert_near, validated};

const VIEWPORT: Viewport = Viewport::new(320, 200);
const IN_FLIGHT: u64 = 3;

/// One image and one command buffer for each frame in flight, as with a swapchain.
struct Slot {
    target: Target,
    memory: vk::DeviceMemory,
    commands: vk::CommandBuffer,
    fence: vk::Fence,
}

impl Slot {
    /// # Safety
    ///
    /// Its frames must have completed.
    unsafe fn destroy(self, device: &ash::Device) {
        // SAFETY: nothing uses them any more.
        unsafe {
            device.destroy_fence(self.fence, None);
            device.destroy_image_view(self.target.view, None);
            device.destroy_image(self.target.image, None);
            device.free_memory(self.memory, None);
        }
    }
}

fn slot(device: &ash::Device, pool: vk::CommandPool, format: vk::Format, then: TargetUse) -> Slot {
    let [width, height] = VIEWPORT.size_in_device_px();
    let usage = vk::ImageUsageFlags::COLOR_ATTACHMENT
        | vk::ImageUsageFlags::SAMPLED
        | vk::ImageUsageFlags::TRANSFER_SRC;
    let image = vk::ImageCreateInfo::default()
        .image_type(vk::ImageType::TYPE_2D)
        .format(format)
        .extent(vk::Extent3D { width, height, depth: 1 })
        .mip_levels(1)
        .array_layers(1)
        .samples(vk::SampleCountFlags::TYPE_1)
        .usage(usage);
    let color = vk::ImageSubresourceRange::default()
        .aspect_mask(vk::ImageAspectFlags::COLOR)
        .level_count(1)
        .layer_count(1);
    // SAFETY: each object is made from those before it, and the validation layer checks the rest.
    unsafe {
        let image = device.create_image(&image, None).unwrap();
        let needs = device.get_image_memory_requirements(image);
        let memory = vk::MemoryAllocateInfo::default()
            .allocation_size(needs.size)
            .memory_type_index(needs.memory_type_bits.trailing_zeros());
        let memory = device.allocate_memory(&memory, None).unwrap();
        device.bind_image_memory(image, memory, 0).unwrap();
        let view =
            vk::ImageViewCreateInfo::default().image(image).view_type(vk::ImageViewType::TYPE_2D);
        let view =
            device.create_image_view(&view.format(format).subresource_range(color), None).unwrap();
        let commands =
            vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
        let fence = vk::FenceCreateInfo::default().flags(vk::FenceCreateFlags::SIGNALED);
        Slot {
            target: Target { image, view, size_px: [width, height], then },
            memory,
            commands: device.allocate_command_buffers(&commands).unwrap()[0],
            fence: device.create_fence(&fence, None).unwrap(),
        }
    }
}

#[test]
fn frames_in_flight_keep_what_they_use_while_tiles_come_and_go() {
    validated(|owner| {
        let (format, (_, _, device)) = (vk::Format::B8G8R8A8_UNORM, owner.raw());
        let mut settings = Settings::default();
        settings.cache_bytes = 0;
        let mut engine = Engine::new(Scene::demo().unwrap(), settings).unwrap();
        engine.attach(owner.lend(format)).unwrap();
        let start = engine.opening_camera(VIEWPORT).unwrap();
        let view = engine.add_view(VIEWPORT, start).unwrap();
        let pool = vk::CommandPoolCreateInfo::default()
            .flags(vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER)
            .queue_family_index(owner.queue_family());
        // SAFETY: the family is the device's.
        let pool = unsafe { device.create_command_pool(&pool, None).unwrap() };
        let slots = [TargetUse::Sample, TargetUse::Draw, TargetUse::Sample]
            .map(|then| slot(device, pool, format, then));

        for (number, slot) in (1..=24u64).zip(slots.iter().cycle()) {
            let step = number as f64;
            let pitch = if number % 4 == 0 { 0.0 } else { 55.0 };
            engine
                .set_camera(
                    view,
                    Camera { zoom: 10.0 + step * 1.7 % 5.0, pitch, bearing: step * 50.0, ..start },
                )
                .unwrap();
            if number % 2 == 0 {
                engine.load(view).unwrap();
            }
            // SAFETY: the slot's last frame is waited for, and this one is submitted straight away.
            unsafe {
                device.wait_for_fences(&[slot.fence], true, u64::MAX).unwrap();
                device.reset_fences(&[slot.fence]).unwrap();
                device.begin_command_buffer(slot.commands, &Default::default()).unwrap();
                let completed = number.saturating_sub(IN_FLIGHT);
                let wrong = Target { size_px: [8, 8], ..slot.target };
                let frame =
                    |target| Frame::new(device.handle(), slot.commands, target, number, completed);
                if number == 10 {
                    let error = engine.record(view, &frame(wrong)).unwrap_err();
                    assert!(
                        error.to_string().contains("8x8 px, but the view is 320x200"),
                        "{error}"
                    );
                }
                let report = engine.record(view, &frame(slot.target)).unwrap();
                assert!(number % 2 == 1 || (report.is_complete && report.drawn.draws > 0));
                device.end_command_buffer(slot.commands).unwrap();
                let submit =
                    vk::SubmitInfo::default().command_buffers(std::slice::from_ref(&slot.commands));
                device.queue_submit(*owner.queue(), &[submit], slot.fence).unwrap();
            }
        }
        assert!(engine.stats().tiles.evicted > 20);
        // SAFETY: nothing is in use once the device is idle.
        unsafe {
            device.device_wait_idle().unwrap();
            drop(engine);
            slots.into_iter().for_each(|slot| slot.destroy(device));
            device.destroy_command_pool(pool, None);
        }
    });
}

/// The bytes of one complete frame in an image of this format.
fn bytes_in(owner: &Arc<Device>, scene: Scene, format: vk::Format) -> Vec<[u8; 4]> {
    let (instance, physical, device) = owner.raw();
    let mut engine = Engine::new(scene, Settings::default()).unwrap();
    engine.attach(owner.lend(format)).unwrap();
    let camera = engine.opening_camera(VIEWPORT).unwrap();
    let view = engine.add_view(VIEWPORT, camera).unwrap();
    engine.load(view).unwrap();
    let (Viewport { width, height, .. }, count) =
        (VIEWPORT, (VIEWPORT.width * VIEWPORT.height) as usize);
    let pool = vk::CommandPoolCreateInfo::default().queue_family_index(owner.queue_family());
    let buffer = vk::BufferCreateInfo::default()
        .size(4 * count as u64)
        .usage(vk::BufferUsageFlags::TRANSFER_DST);
    let color = vk::ImageSubresourceLayers::default()
        .aspect_mask(vk::ImageAspectFlags::COLOR)
        .layer_count(1);
    let region = vk::BufferImageCopy::default()
        .image_subresource(color)
        .image_extent(vk::Extent3D { width, height, depth: 1 });
    // SAFETY: the frame is waited for before anything is read or destroyed.
    unsafe {
        let pool = device.create_command_pool(&pool, None).unwrap();
        let (slot, buffer) = (
            slot(device, pool, format, TargetUse::Copy),
            device.create_buffer(&buffer, None).unwrap(),
        );
        let kinds = instance.get_physical_device_memory_properties(physical).memory_types;
        let mapped = kinds
            .iter()
            .position(|kind| kind.property_flags.contains(vk::MemoryPropertyFlags::HOST_COHERENT));
        let memory = vk::MemoryAllocateInfo::default()
            .allocation_size(device.get_buffer_memory_requirements(buffer).size)
            .memory_type_index(mapped.unwrap() as u32);
        let memory = device.allocate_memory(&memory, None).unwrap();
        device.bind_buffer_memory(buffer, memory, 0).unwrap();

        device.begin_command_buffer(slot.commands, &Default::default()).unwrap();
        engine
            .record(view, &Frame::new(device.handle(), slot.commands, slot.target, 1, 0))
            .unwrap();
        device.cmd_copy_image_to_buffer(
            slot.commands,
            slot.target.image,
            vk::ImageLayout::TRANSFER_SRC_OPTIMAL,
            buffer,
            &[region],
        );
        device.end_command_buffer(slot.commands).unwrap();
        let submit =
            vk::SubmitInfo::default().command_buffers(std::slice::from_ref(&slot.commands));
        device.queue_submit(*owner.queue(), &[submit], vk::Fence::null()).unwrap();
        device.device_wait_idle().unwrap();
        let bytes = device.map_memory(memory, 0, vk::WHOLE_SIZE, Default::default()).unwrap();
        let pixels = std::slice::from_raw_parts(bytes.cast(), count).to_vec();
        slot.destroy(device);
        device.destroy_buffer(buffer, None);
        device.free_memory(memory, None);
        device.destroy_command_pool(pool, None);
        pixels
    }
}

#[test]
fn all_four_formats_hold_the_same_picture() {
    use vk::Format;
    validated(|device| {
        let demo = |format| bytes_in(device, Scene::demo().unwrap(), format);
        let expected = demo(Format::R8G8B8A8_UNORM);
        for (format, [red, blue]) in [
            (Format::R8G8B8A8_SRGB, [0, 2]),
            (Format::B8G8R8A8_UNORM, [2, 0]),
            (Format::B8G8R8A8_SRGB, [2, 0]),
        ] {
            for (found, &expected) in demo(format).iter().zip(&expected) {
                assert_near([found[red], found[1], found[blue], found[3]], expected, 1);
            }
        }
        // Alpha multiplies what the host will blend: half of linear white is 188 in sRGB.
        let veil = Scene::new()
            .camera(Camera { zoom: 5.0, ..Camera::default() })
            .background(Color::hex(0xffffff).with_alpha(0.5));
        assert_near(bytes_in(device, veil.clone(), Format::R8G8B8A8_UNORM)[0], [128; 4], 1);
        assert_near(bytes_in(device, veil, Format::R8G8B8A8_SRGB)[0], [188, 188, 188, 128], 1);
    });
}

#[test]
fn views_come_and_go_and_resize_without_leaking() {
    validated(|device| {
        let mut map = Map::new(device, Scene::demo().unwrap(), VIEWPORT);
        let camera = map.host.engine().camera(map.view).unwrap();
        let first = map.shoot(camera);
        let mut sizes = Vec::new();
        for _ in 0..3 {
            let other = map.host.engine().add_view(Viewport::new(100, 100), camera).unwrap();
            map.host.render(other).unwrap();
            map.host
                .engine()
                .set_viewport(other, Viewport { pixel_ratio: 1.5, ..Viewport::new(90, 50) })
                .unwrap();
            assert_eq!(map.host.render(other).unwrap().size_px, [135, 75]);
            map.host.engine().remove_view(other).unwrap();
            assert_eq!(map.shoot(camera).differences(&first, 0), 0);
            sizes.push(map.stats().gpu_bytes);
        }
        assert!(sizes.iter().all(|&size| size == sizes[0]), "{sizes:?}");
    });
}

/// Every other test's silence means something only if this one is heard.
#[test]
fn the_validation_layer_reports_a_leak() {
    let log = ValidationLog::default();
    let device = Device::open(Some(&log)).unwrap();
    // SAFETY: a fence that is never used or destroyed harms nothing.
    unsafe { device.raw().2.create_fence(&Default::default(), None).unwrap() };
    drop(device);
    assert!(log.messages().concat().contains("has not been destroyed"), "{:?}", log.messages());
}

#[test]
fn an_outline_looks_the_same_without_wide_lines() {
    use crate::support::{style, world};
    let paint = serde_json::json!({ "fill-color": "#fc6", "fill-outline-color": "#000" });
    let layers = serde_json::json!([{ "type": "fill", "paint": paint }]);
    let square = style::square([200.0; 2], 100.0, serde_json::json!({}));
    let scene = style::read(&style::style(&[square], layers)).unwrap();
    let camera = Camera { bearing: 17.0, ..world::above(world::HOME) };
    validated(|device| {
        let mut map = Map::new(device, scene, VIEWPORT);
        let usual = map.shoot(camera);
        map.host.engine().detach();
        // SAFETY: a device can always do without a feature.
        let plain = unsafe { device.lend(vk::Format::R8G8B8A8_UNORM).wide_lines(false) };
        map.host.engine().attach(plain).unwrap();
        let narrow = map.shoot(camera);
        assert!(narrow.pixels.iter().filter(|pixel| pixel[0] < 128).count() > 300);
        assert!(narrow.differences(&usual, 12) < 40, "{}", narrow.differences(&usual, 12));
    });
}
