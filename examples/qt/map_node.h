#pragma once

#include <QQuickWindow>
#include <QSGSimpleTextureNode>
#include <QVulkanInstance>

#include "engine.h"

// The render thread's half of a MapItem. Hairpin records into Qt's command buffer and draws into
// an image on Qt's device, which Qt then samples as it is.
class MapNode : public QObject, public QSGSimpleTextureNode {
public:
    MapNode(QQuickWindow *window, Engine engine, hairpin_view_id view);
    ~MapNode() override;
    void requestFrame(hairpin_viewport viewport);

private:
    template <typename Handle> Handle resource(QSGRendererInterface::Resource which) const;
    void createImage(VkExtent2D extent);
    void destroyImage();
    void record();

    QQuickWindow *m_window;
    Engine m_engine;
    hairpin_view_id m_view;
    VkDevice m_device;
    QVulkanDeviceFunctions *m_vk;
    VkDeviceMemory m_memory = VK_NULL_HANDLE;
    hairpin_frame m_frame = {};
    bool m_isRequested = false;
};
