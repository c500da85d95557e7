// The Vulkan that any application already has. Nothing here knows of Hairpin.

#ifndef GPU_H
#define GPU_H

#include <vulkan/vulkan.h>

#define GPU_FORMAT VK_FORMAT_R8G8B8A8_UNORM
#define GPU_FRAMES_IN_FLIGHT 2

typedef struct {
    VkInstance instance;
    VkPhysicalDevice physical_device;
    VkDevice device;
    uint32_t queue_family;
    VkQueue queue;
    VkCommandPool pool;
    VkCommandBuffer commands[GPU_FRAMES_IN_FLIGHT];
    VkFence fences[GPU_FRAMES_IN_FLIGHT];
    uint64_t frame;     // The last that was begun, from 1.
    uint64_t completed; // The last that is known to have finished.
} gpu;

// An image to draw into, and memory that stands in for a display.
typedef struct {
    VkExtent2D extent;
    VkImage image;
    VkImageView view;
    VkDeviceMemory image_memory;
    VkBuffer buffer;
    VkDeviceMemory buffer_memory;
} display;

gpu gpu_open(void);
VkCommandBuffer gpu_begin_frame(gpu *gpu);
void gpu_end_frame(gpu *gpu);
void gpu_finish(gpu *gpu);
void gpu_close(gpu *gpu);

display display_open(const gpu *gpu, VkExtent2D extent);
// The image must be in VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL.
void display_show(const display *display, VkCommandBuffer commands);
void display_save_ppm(const display *display, const gpu *gpu, const char *path);
void display_close(display *display, const gpu *gpu);

#endif
