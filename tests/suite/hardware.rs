//! What a GPU may do within the Vulkan specification, and a software rasteriser does not. Each test
//! lends the engine a device of which a few calls are replaced.

#![allow(unsafe_code)]

use std::cell::{Cell, RefCell};
use std::ffi::{CStr, c_void};
use std::sync::Arc;

use hairpin::ash::vk::{self, MemoryPropertyFlags as Memory};
use hairpin::{
    Antialiasing, Device, HostDevice, Marker, Renderer, Scene, Settings, Source, Texture, TileId,
    Viewport,
};

use crate::support::gpu::{Map, RED, validated};
use crate::support::world::{Folder, HOME, above};

// The engine makes all these calls on its host's thread.
thread_local! {
    static REAL: RefCell<Option<Arc<Device>>> = const { RefCell::new(None) };
    static LAST_USAGE: Cell<vk::ImageUsageFlags> = Cell::default();
    /// The memory type of each allocation.
    static ALLOCATED: RefCell<Vec<u32>> = RefCell::default();
    static CACHE_BYTES: Cell<usize> = Cell::default();
}

fn real() -> Arc<Device> {
    REAL.with_borrow(|device| device.clone().unwrap())
}

/// Moves the map to a device that has these calls in place of its own, and runs a test on it.
fn replacing<T>(
    calls: &[(&CStr, *const c_void)],
    (device, map): (&Arc<Device>, &mut Map),
    cache: &[u8],
    test: impl FnOnce(&mut Map) -> T,
) -> T {
    let (instance, physical, raw) = device.raw();
    let choose = |name: &CStr, own: vk::PFN_vkVoidFunction| {
        let replaced = calls.iter().find(|(known, _)| *known == name).map(|&(_, call)| call);
        replaced.or(own.map(|own| own as _)).unwrap_or_default()
    };
    // SAFETY: each function is the driver's own, or has the signature of the one that it replaces.
    let lent = unsafe {
        let entry = ash::Entry::load().unwrap();
        let of_instance = |name: &CStr| {
            choose(name, entry.get_instance_proc_addr(instance.handle(), name.as_ptr()))
        };
        let of_device =
            |name: &CStr| choose(name, instance.get_device_proc_addr(raw.handle(), name.as_ptr()));
        HostDevice::new(
            ash::Instance::load_with(of_instance, instance.handle()),
            physical,
            ash::Device::load_with(of_device, raw.handle()),
            vk::Format::R8G8B8A8_UNORM,
        )
    };
    REAL.set(Some(device.clone()));
    ALLOCATED.take();
    map.host.engine().detach();
    map.host.engine().attach(lent.pipeline_cache(cache)).unwrap();
    let result = test(map);
    map.host.engine().detach();
    REAL.take();
    result
}

fn memory_types() -> vk::PhysicalDeviceMemoryProperties {
    let device = real();
    let (instance, physical, _) = device.raw();
    // SAFETY: the two belong together.
    unsafe { instance.get_physical_device_memory_properties(physical) }
}

/// Notes the type, takes any made-up one for the first, and leaves the memory full of ones.
extern "system" fn allocate_dirty(
    _: vk::Device,
    info: &vk::MemoryAllocateInfo<'_>,
    _: usize,
    memory: &mut vk::DeviceMemory,
) -> vk::Result {
    ALLOCATED.with_borrow_mut(|all| all.push(info.memory_type_index));
    let (device, types) = (real(), memory_types());
    let index = info.memory_type_index % types.memory_type_count;
    // SAFETY: the memory is new, and is mapped only if its type allows that.
    unsafe {
        let raw = device.raw().2;
        *memory = raw.allocate_memory(&info.memory_type_index(index), None).unwrap();
        if types.memory_types[index as usize].property_flags.contains(Memory::HOST_VISIBLE) {
            let bytes = raw.map_memory(*memory, 0, vk::WHOLE_SIZE, Default::default()).unwrap();
            bytes.cast::<u8>().write_bytes(0xff, info.allocation_size as usize);
            raw.unmap_memory(*memory);
        }
    }
    vk::Result::SUCCESS
}

const ALLOCATE: (&CStr, *const c_void) = (c"vkAllocateMemory", allocate_dirty as _);

fn multisampled() -> Settings {
    let mut settings = Settings::default();
    settings.antialiasing = Antialiasing::Msaa;
    settings
}

#[test]
fn what_new_memory_holds_does_not_show() {
    validated(|device| {
        // With several samples, a pixel whose centre is outside a glyph's quad is shaded too.
        let (scene, viewport) = (Scene::demo().unwrap(), Viewport::new(320, 200));
        let mut map = Map::with_settings(device, scene, viewport, multisampled());
        let (engine, pin) = (map.host.engine(), Texture::from_rgba([9, 9], vec![RED; 81]).unwrap());
        let camera = engine.camera(map.view).unwrap();
        engine.add_marker(Marker::new(camera.center).image(pin, 0.3).text("Here")).unwrap();
        let clean = map.shoot(camera);
        assert!(!map.labels().is_empty());
        let dirty = replacing(&[ALLOCATE], (device, &mut map), &[], |map| map.shoot(camera));
        assert_eq!(dirty.differences(&clean, 0), 0);
    });
}

extern "system" fn with_lazy_type(_: usize, types: &mut vk::PhysicalDeviceMemoryProperties) {
    *types = memory_types();
    types.memory_types[types.memory_type_count as usize] =
        vk::MemoryType::default().property_flags(Memory::DEVICE_LOCAL | Memory::LAZILY_ALLOCATED);
    types.memory_type_count += 1;
}

extern "system" fn create_image(
    _: vk::Device,
    info: &vk::ImageCreateInfo<'_>,
    _: usize,
    image: &mut vk::Image,
) -> vk::Result {
    LAST_USAGE.set(info.usage);
    // SAFETY: this is the engine's own call.
    *image = unsafe { real().raw().2.create_image(info, None) }.unwrap();
    vk::Result::SUCCESS
}

extern "system" fn requirements(_: vk::Device, image: vk::Image, out: &mut vk::MemoryRequirements) {
    // SAFETY: this is the engine's own call.
    *out = unsafe { real().raw().2.get_image_memory_requirements(image) };
    let is_transient = LAST_USAGE.get().contains(vk::ImageUsageFlags::TRANSIENT_ATTACHMENT);
    out.memory_type_bits |= u32::from(is_transient) << memory_types().memory_type_count;
}

#[test]
fn depth_and_samples_take_a_tilers_lazy_memory() {
    let folder = Folder::of([(HOME, crate::support::world::filled_tile("red"))]);
    let settings = multisampled();
    let calls = [
        (c"vkGetPhysicalDeviceMemoryProperties", with_lazy_type as *const c_void),
        (c"vkCreateImage", create_image as _),
        (c"vkGetImageMemoryRequirements", requirements as _),
        ALLOCATE,
    ];
    validated(|device| {
        let mut map = Map::with_settings(device, folder.scene(), Viewport::new(64, 64), settings);
        replacing(&calls, (device, &mut map), &[], |map| {
            assert_eq!(map.shoot(above(HOME)).count(RED), 64 * 64);
            let lazy = memory_types().memory_type_count;
            assert_eq!(ALLOCATED.take().iter().filter(|&&index| index == lazy).count(), 2);
        });
    });
}

const FEW_ALLOCATIONS: u32 = 32;

extern "system" fn with_few_allocations(_: usize, properties: &mut vk::PhysicalDeviceProperties) {
    let device = real();
    let (instance, physical, _) = device.raw();
    // SAFETY: the two belong together.
    *properties = unsafe { instance.get_physical_device_properties(physical) };
    properties.limits.max_memory_allocation_count = FEW_ALLOCATIONS;
}

#[test]
fn many_tiles_stay_within_the_devices_count_of_allocations() {
    let mut png = std::io::Cursor::new(Vec::new());
    let picture = image::RgbaImage::from_pixel(200, 200, RED.into());
    picture.write_to(&mut png, image::ImageFormat::Png).unwrap();
    let tiles = (0..40).map(|east| TileId { x: HOME.x + east, ..HOME });
    let folder = Folder::of(tiles.clone().map(|tile| (tile, png.get_ref().clone())));
    let scene = Scene::new()
        .source("a", Source::raster(folder.url()))
        .renderer(Renderer::raster("a", Default::default()));
    let calls = [(c"vkGetPhysicalDeviceProperties", with_few_allocations as _), ALLOCATE];
    validated(|device| {
        let mut map = Map::new(device, scene, Viewport::new(16, 16));
        replacing(&calls, (device, &mut map), &[], |map| {
            tiles.for_each(|tile| assert_eq!(map.shoot(above(tile)).at(8, 8), RED));
            assert_eq!((map.stats().tiles.loaded, map.stats().tiles.evicted), (40, 0));
            let count = ALLOCATED.take().len();
            assert!(count <= FEW_ALLOCATIONS as usize, "{count}");
        });
    });
}

extern "system" fn create_cache(
    _: vk::Device,
    info: &vk::PipelineCacheCreateInfo<'_>,
    _: usize,
    cache: &mut vk::PipelineCache,
) -> vk::Result {
    CACHE_BYTES.set(info.initial_data_size);
    // SAFETY: this is the engine's own call.
    *cache = unsafe { real().raw().2.create_pipeline_cache(info, None) }.unwrap();
    vk::Result::SUCCESS
}

extern "system" fn with_next_driver(_: usize, properties: &mut vk::PhysicalDeviceProperties) {
    with_few_allocations(0, properties);
    properties.driver_version += 1;
}

#[test]
fn a_driver_is_given_only_a_pipeline_cache_that_it_wrote_and_that_is_whole() {
    let create = (c"vkCreatePipelineCache", create_cache as *const c_void);
    let updated = (c"vkGetPhysicalDeviceProperties", with_next_driver as _);
    validated(|device| {
        let mut map = Map::new(device, Scene::new(), Viewport::new(16, 16));
        let whole = map.host.engine().pipeline_cache().unwrap();
        let mut given = |calls: &[_], cache: &[u8]| {
            replacing(calls, (device, &mut map), cache, |_| CACHE_BYTES.get())
        };
        assert!(given(&[create], &whole) >= size_of::<vk::PipelineCacheHeaderVersionOne>());
        assert_eq!(given(&[create, updated], &whole), 0);
        let (last, cut) = whole.split_last().unwrap();
        for torn in [cut, &[cut, &[!last]].concat(), &[&whole[..], &[0; 64]].concat(), &[7; 5]] {
            assert_eq!(given(&[create], torn), 0);
        }
    });
}
