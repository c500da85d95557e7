#include "gpu.h"

#include <stdio.h>
#include <stdlib.h>

#define VK(call) require((call) >= VK_SUCCESS, #call)

static void require(int holds, const char *what) {
    if (!holds) {
        fprintf(stderr, "failed: %s\n", what);
        exit(EXIT_FAILURE);
    }
}

static uint32_t graphics_family(VkPhysicalDevice physical_device) {
    VkQueueFamilyProperties families[16];
    uint32_t count = 16, family = 0;
    vkGetPhysicalDeviceQueueFamilyProperties(physical_device, &count, families);
    while (family < count && !(families[family].queueFlags & VK_QUEUE_GRAPHICS_BIT)) family++;
    require(family < count, "finding a graphics queue");
    return family;
}

gpu gpu_open(void) {
    gpu gpu = {0};
    VkApplicationInfo application = {
        .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
        .apiVersion = VK_API_VERSION_1_1,
    };
    VkInstanceCreateInfo instance = {
        .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
        .pApplicationInfo = &application,
    };
    VK(vkCreateInstance(&instance, NULL, &gpu.instance));
    uint32_t count = 1;
    VK(vkEnumeratePhysicalDevices(gpu.instance, &count, &gpu.physical_device));
    require(count == 1, "finding a device");
    gpu.queue_family = graphics_family(gpu.physical_device);

    VkDeviceQueueCreateInfo queue = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
        .queueFamilyIndex = gpu.queue_family,
        .queueCount = 1,
        .pQueuePriorities = &(float){1},
    };
    VkDeviceCreateInfo device = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        .queueCreateInfoCount = 1,
        .pQueueCreateInfos = &queue,
    };
    VK(vkCreateDevice(gpu.physical_device, &device, NULL, &gpu.device));
    vkGetDeviceQueue(gpu.device, gpu.queue_family, 0, &gpu.queue);

    VkCommandPoolCreateInfo pool = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
        .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
        .queueFamilyIndex = gpu.queue_family,
    };
    VK(vkCreateCommandPool(gpu.device, &pool, NULL, &gpu.pool));
    VkCommandBufferAllocateInfo commands = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandPool = gpu.pool,
        .commandBufferCount = GPU_FRAMES_IN_FLIGHT,
    };
    VK(vkAllocateCommandBuffers(gpu.device, &commands, gpu.commands));
    VkFenceCreateInfo fence = {
        .sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO,
        .flags = VK_FENCE_CREATE_SIGNALED_BIT,
    };
    for (int slot = 0; slot < GPU_FRAMES_IN_FLIGHT; slot++)
        VK(vkCreateFence(gpu.device, &fence, NULL, &gpu.fences[slot]));
    return gpu;
}

VkCommandBuffer gpu_begin_frame(gpu *gpu) {
    int slot = ++gpu->frame % GPU_FRAMES_IN_FLIGHT;
    VK(vkWaitForFences(gpu->device, 1, &gpu->fences[slot], VK_TRUE, UINT64_MAX));
    VK(vkResetFences(gpu->device, 1, &gpu->fences[slot]));
    if (gpu->frame > GPU_FRAMES_IN_FLIGHT) gpu->completed = gpu->frame - GPU_FRAMES_IN_FLIGHT;
    VkCommandBufferBeginInfo begin = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
        .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT,
    };
    VK(vkBeginCommandBuffer(gpu->commands[slot], &begin));
    return gpu->commands[slot];
}

void gpu_end_frame(gpu *gpu) {
    int slot = gpu->frame % GPU_FRAMES_IN_FLIGHT;
    VK(vkEndCommandBuffer(gpu->commands[slot]));
    VkSubmitInfo submit = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
        .commandBufferCount = 1,
        .pCommandBuffers = &gpu->commands[slot],
    };
    VK(vkQueueSubmit(gpu->queue, 1, &submit, gpu->fences[slot]));
}

void gpu_finish(gpu *gpu) {
    VK(vkDeviceWaitIdle(gpu->device));
}

void gpu_close(gpu *gpu) {
    for (int slot = 0; slot < GPU_FRAMES_IN_FLIGHT; slot++)
        vkDestroyFence(gpu->device, gpu->fences[slot], NULL);
    vkDestroyCommandPool(gpu->device, gpu->pool, NULL);
    vkDestroyDevice(gpu->device, NULL);
    vkDestroyInstance(gpu->instance, NULL);
}

static VkDeviceMemory allocate(const gpu *gpu, VkMemoryRequirements needs, VkFlags flags) {
    VkPhysicalDeviceMemoryProperties memory;
    vkGetPhysicalDeviceMemoryProperties(gpu->physical_device, &memory);
    uint32_t type = 0;
    while (type < memory.memoryTypeCount &&
           !(needs.memoryTypeBits >> type & 1 &&
             (memory.memoryTypes[type].propertyFlags & flags) == flags))
        type++;
    require(type < memory.memoryTypeCount, "finding a memory type");
    VkMemoryAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
        .allocationSize = needs.size,
        .memoryTypeIndex = type,
    };
    VkDeviceMemory allocation;
    VK(vkAllocateMemory(gpu->device, &info, NULL, &allocation));
    return allocation;
}

display display_open(const gpu *gpu, VkExtent2D extent) {
    display display = {.extent = extent};
    VkMemoryRequirements needs;
    VkImageCreateInfo image = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .imageType = VK_IMAGE_TYPE_2D,
        .format = GPU_FORMAT,
        .extent = {extent.width, extent.height, 1},
        .mipLevels = 1,
        .arrayLayers = 1,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT,
    };
    VK(vkCreateImage(gpu->device, &image, NULL, &display.image));
    vkGetImageMemoryRequirements(gpu->device, display.image, &needs);
    display.image_memory = allocate(gpu, needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
    VK(vkBindImageMemory(gpu->device, display.image, display.image_memory, 0));
    VkImageViewCreateInfo view = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
        .image = display.image,
        .viewType = VK_IMAGE_VIEW_TYPE_2D,
        .format = GPU_FORMAT,
        .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1},
    };
    VK(vkCreateImageView(gpu->device, &view, NULL, &display.view));

    VkBufferCreateInfo buffer = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = 4 * extent.width * extent.height,
        .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT,
    };
    VK(vkCreateBuffer(gpu->device, &buffer, NULL, &display.buffer));
    vkGetBufferMemoryRequirements(gpu->device, display.buffer, &needs);
    display.buffer_memory = allocate(
        gpu, needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
    VK(vkBindBufferMemory(gpu->device, display.buffer, display.buffer_memory, 0));
    return display;
}

void display_show(const display *display, VkCommandBuffer commands) {
    VkBufferImageCopy region = {
        .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
        .imageExtent = {display->extent.width, display->extent.height, 1},
    };
    vkCmdCopyImageToBuffer(commands, display->image, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL,
                           display->buffer, 1, &region);
    VkMemoryBarrier copied = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT | VK_ACCESS_HOST_READ_BIT,
    };
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT,
                         VK_PIPELINE_STAGE_TRANSFER_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &copied,
                         0, NULL, 0, NULL);
}

void display_save_ppm(const display *display, const gpu *gpu, const char *path) {
    void *pixels;
    VK(vkMapMemory(gpu->device, display->buffer_memory, 0, VK_WHOLE_SIZE, 0, &pixels));
    FILE *file = fopen(path, "wb");
    require(file != NULL, path);
    fprintf(file, "P6 %u %u 255\n", display->extent.width, display->extent.height);
    for (uint32_t pixel = 0; pixel < display->extent.width * display->extent.height; pixel++)
        fwrite((char *)pixels + 4 * pixel, 3, 1, file);
    require(fclose(file) == 0, path);
    vkUnmapMemory(gpu->device, display->buffer_memory);
}

void display_close(display *display, const gpu *gpu) {
    vkDestroyBuffer(gpu->device, display->buffer, NULL);
    vkFreeMemory(gpu->device, display->buffer_memory, NULL);
    vkDestroyImageView(gpu->device, display->view, NULL);
    vkDestroyImage(gpu->device, display->image, NULL);
    vkFreeMemory(gpu->device, display->image_memory, NULL);
}
