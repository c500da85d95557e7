#include "map_node.h"

#include <QVulkanFunctions>
#include <cmath>
#include <utility>

using Rhi = QSGRendererInterface;

// What Qt takes a native texture to be.
static constexpr VkFormat format = VK_FORMAT_R8G8B8A8_UNORM;

static void check(VkResult result) {
    if (result != VK_SUCCESS) qFatal("Vulkan: error %d", result);
}

// Qt 6.4 does not tell which family it uses. It is the first that can draw and present.
static uint32_t queueFamily(QWindow *window, VkPhysicalDevice physicalDevice) {
    VkQueueFamilyProperties families[16];
    uint32_t count = std::size(families), family = 0;
    QVulkanInstance *vulkan = window->vulkanInstance();
    vulkan->functions()->vkGetPhysicalDeviceQueueFamilyProperties(physicalDevice, &count, families);
    while (family < count && !(families[family].queueFlags & VK_QUEUE_GRAPHICS_BIT &&
                               vulkan->supportsPresent(physicalDevice, family, window)))
        family++;
    return family;
}

template <typename Handle> Handle MapNode::resource(Rhi::Resource which) const {
    return *static_cast<Handle *>(m_window->rendererInterface()->getResource(m_window, which));
}

MapNode::MapNode(QQuickWindow *window, Engine engine, hairpin_view_id view)
    : m_window(window), m_engine(engine), m_view(view),
      m_device(resource<VkDevice>(Rhi::DeviceResource)),
      m_vk(window->vulkanInstance()->deviceFunctions(m_device)) {
    QVulkanInstance *vulkan = window->vulkanInstance();
    hairpin_device device = {};
    device.struct_size = sizeof device;
    device.get_instance_proc_addr = reinterpret_cast<PFN_vkGetInstanceProcAddr>(
        vulkan->getInstanceProcAddr("vkGetInstanceProcAddr"));
    device.instance = vulkan->vkInstance();
    device.physical_device = resource<VkPhysicalDevice>(Rhi::PhysicalDeviceResource);
    device.device = m_device;
    device.queue_family = queueFamily(window, device.physical_device);
    device.format = format;
    check(hairpin_engine_attach(m_engine.get(), &device));

    m_frame.struct_size = sizeof m_frame;
    m_frame.next_use = HAIRPIN_TARGET_SAMPLE;
    setOwnsTexture(true);
    // Qt's command buffer is then recording, and its render pass has not begun.
    connect(window, &QQuickWindow::beforeRendering, this, &MapNode::record, Qt::DirectConnection);
}

// Qt may drop its device while the window is hidden. The next node attaches the new one.
MapNode::~MapNode() {
    destroyImage();
    check(hairpin_engine_detach(m_engine.get()));
}

void MapNode::requestFrame(hairpin_viewport viewport) {
    const auto scaled = [&](uint32_t px) { return uint32_t(std::round(px * viewport.pixel_ratio)); };
    const VkExtent2D extent = {scaled(viewport.width), scaled(viewport.height)};
    if (extent.width != m_frame.extent.width || extent.height != m_frame.extent.height) {
        destroyImage();
        createImage(extent);
        check(hairpin_view_set_viewport(m_engine.get(), m_view, viewport));
        setRect(0, 0, viewport.width, viewport.height);
    }
    m_isRequested = true;
    markDirty(DirtyMaterial);
}

void MapNode::record() {
    // Before it begins a frame, Qt waits for the one that last used the same command buffer.
    const uint64_t inFlight = m_window->graphicsStateInfo().framesInFlight;
    m_frame.number++;
    m_frame.completed = m_frame.number > inFlight ? m_frame.number - inFlight : 0;
    if (!std::exchange(m_isRequested, false)) return;

    m_window->beginExternalCommands();
    m_frame.commands = resource<VkCommandBuffer>(Rhi::CommandListResource);
    check(hairpin_view_record(m_engine.get(), m_view, &m_frame, nullptr));
    m_window->endExternalCommands();
}

void MapNode::createImage(VkExtent2D extent) {
    VkImageCreateInfo image = {};
    image.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO;
    image.imageType = VK_IMAGE_TYPE_2D;
    image.format = format;
    image.extent = {extent.width, extent.height, 1};
    image.mipLevels = image.arrayLayers = 1;
    image.samples = VK_SAMPLE_COUNT_1_BIT;
    image.usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_SAMPLED_BIT;
    check(m_vk->vkCreateImage(m_device, &image, nullptr, &m_frame.image));

    VkMemoryRequirements needs;
    m_vk->vkGetImageMemoryRequirements(m_device, m_frame.image, &needs);
    VkPhysicalDeviceMemoryProperties kinds;
    m_window->vulkanInstance()->functions()->vkGetPhysicalDeviceMemoryProperties(
        resource<VkPhysicalDevice>(Rhi::PhysicalDeviceResource), &kinds);
    VkMemoryAllocateInfo memory = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size, 0};
    // Vulkan promises that there is such a type.
    uint32_t &kind = memory.memoryTypeIndex;
    while (!(needs.memoryTypeBits >> kind & 1 &&
             kinds.memoryTypes[kind].propertyFlags & VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT))
        kind++;
    check(m_vk->vkAllocateMemory(m_device, &memory, nullptr, &m_memory));
    check(m_vk->vkBindImageMemory(m_device, m_frame.image, m_memory, 0));

    VkImageViewCreateInfo view = {};
    view.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO;
    view.image = m_frame.image;
    view.viewType = VK_IMAGE_VIEW_TYPE_2D;
    view.format = format;
    view.subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};
    check(m_vk->vkCreateImageView(m_device, &view, nullptr, &m_frame.image_view));

    m_frame.extent = extent;
    setTexture(QNativeInterface::QSGVulkanTexture::fromNative(
        m_frame.image, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL, m_window,
        QSize(extent.width, extent.height)));
}

void MapNode::destroyImage() {
    check(m_vk->vkDeviceWaitIdle(m_device));
    m_vk->vkDestroyImageView(m_device, m_frame.image_view, nullptr);
    m_vk->vkDestroyImage(m_device, m_frame.image, nullptr);
    m_vk->vkFreeMemory(m_device, m_memory, nullptr);
}
