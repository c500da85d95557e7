//! Hairpin as a guest on an application's own Vulkan device.
//!
//! `cargo run --release --example guest` draws the demo to `guest.png`.

#![allow(unsafe_code)]

mod canvas;

use hairpin::ash::{self, vk};
use hairpin::{Engine, Frame, HostDevice, Scene, Settings, Target, TargetUse, Viewport};

use crate::canvas::{Canvas, FORMAT};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const VIEWPORT: Viewport = Viewport::new(960, 540);

/// All that Hairpin adds to the application. It draws on demand until the picture has settled.
fn draw_map(lent: HostDevice, device: vk::Device, canvas: &mut Canvas) -> Result<Vec<[u8; 4]>> {
    let mut engine = Engine::new(Scene::demo()?, Settings::default())?;
    let camera = engine.opening_camera(VIEWPORT)?;
    let view = engine.add_view(VIEWPORT, camera)?;
    engine.attach(lent)?;
    let (wake, woken) = std::sync::mpsc::channel();
    engine.set_wake(move || _ = wake.send(()));

    let size_px = [canvas.extent.width, canvas.extent.height];
    let target = Target { image: canvas.image, view: canvas.view, size_px, then: TargetUse::Copy };
    let mut completed = 0;
    loop {
        while !engine.needs_frame(view)? {
            woken.recv()?;
        }
        let commands = canvas.begin()?;
        // SAFETY: the canvas submits each frame once, and waits for it.
        let frame = unsafe { Frame::new(device, commands, target, completed + 1, completed) };
        let report = engine.record(view, &frame)?;
        // SAFETY: the target was left ready for a copy.
        let pixels = unsafe { canvas.finish() }?;
        completed += 1;
        if report.is_complete {
            return Ok(pixels);
        }
    }
}

fn main() -> Result<()> {
    let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_1);
    let instance = vk::InstanceCreateInfo::default().application_info(&application);
    let [width, height] = VIEWPORT.size_in_device_px();
    // SAFETY: each object is made from those before it, and is destroyed before them.
    let pixels = unsafe {
        let entry = ash::Entry::load()?;
        let instance = entry.create_instance(&instance, None)?;
        let physical = *instance.enumerate_physical_devices()?.first().ok_or("no device")?;
        let families = instance.get_physical_device_queue_family_properties(physical);
        let draws =
            |it: &vk::QueueFamilyProperties| it.queue_flags.contains(vk::QueueFlags::GRAPHICS);
        let family = families.iter().position(draws).ok_or("no graphics queue")? as u32;
        let queues = [vk::DeviceQueueCreateInfo::default()
            .queue_family_index(family)
            .queue_priorities(&[1.0])];
        let device = vk::DeviceCreateInfo::default().queue_create_infos(&queues);
        let device = instance.create_device(physical, &device, None)?;
        let mut canvas = Canvas::new((&instance, physical, &device), family, [width, height])?;

        let lent = HostDevice::new(instance.clone(), physical, device.clone(), FORMAT);
        let pixels = draw_map(lent, device.handle(), &mut canvas);

        drop(canvas);
        device.destroy_device(None);
        instance.destroy_instance(None);
        pixels?
    };
    image::save_buffer("guest.png", pixels.as_flattened(), width, height, image::ColorType::Rgba8)?;
    Ok(())
}
