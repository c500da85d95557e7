#include "map_item.h"

#include <QQuickWindow>
#include <cmath>

#include "map_node.h"

MapItem::MapItem() {
    setFlag(ItemHasContents);
    m_nextFrame.setSingleShot(true);
    connect(&m_nextFrame, &QTimer::timeout, this, &MapItem::schedule);
}

MapItem::~MapItem() {
    if (m_engine) check(hairpin_engine_set_wake(m_engine.get(), nullptr, nullptr));
}

void MapItem::open(Engine engine) {
    m_engine = engine;
    check(hairpin_view_add(m_engine.get(), viewport(), nullptr, &m_view));
    check(hairpin_view_set_frame_interval(m_engine.get(), m_view, 1.0 / 30));
    check(hairpin_view_set_focus(m_engine.get(), m_view, 0.5, 0.72, 0));

    // This comes from one of Hairpin's threads, so it only posts an event.
    const auto wake = [](void *item) {
        QMetaObject::invokeMethod(static_cast<MapItem *>(item), "schedule", Qt::QueuedConnection);
    };
    check(hairpin_engine_set_wake(m_engine.get(), wake, this));
    connect(window(), &QQuickWindow::afterRendering, this, &MapItem::schedule, Qt::QueuedConnection);
    layOut();
    setOverview(false);
}

void MapItem::schedule() {
    double seconds;
    check(hairpin_view_next_frame_in(m_engine.get(), m_view, &seconds));
    if (seconds == 0)
        update();
    else if (std::isfinite(seconds))
        m_nextFrame.start(std::ceil(seconds * 1000));
}

void MapItem::setNight(bool isNight) {
    m_isNight = isNight;
    check(hairpin_view_set_theme(m_engine.get(), m_view, isNight ? "night" : "day", 1));
    emit changed();
    schedule();
}

void MapItem::setOverview(bool isOverview) {
    m_isOverview = isOverview;
    hairpin_follow follow;
    check(hairpin_follow_init(&follow, sizeof follow));
    follow.pitch = 65;
    follow.slow_zoom = 15;
    follow.fast_zoom = 13.5;
    check(isOverview ? hairpin_view_overview(m_engine.get(), m_view, nullptr, 2)
                     : hairpin_view_follow(m_engine.get(), m_view, &follow, 2));
    emit changed();
    schedule();
}

hairpin_viewport MapItem::viewport() const {
    return {uint32_t(width()), uint32_t(height()), window()->effectiveDevicePixelRatio()};
}

// Keeps the car and the labels out from under the widgets.
void MapItem::layOut() {
    const hairpin_padding padding = {m_coveredLeft, 0, m_coveredRight, 0};
    check(hairpin_view_set_padding(m_engine.get(), m_view, padding, 0));
    const float right = width(), bottom = height();
    const hairpin_box widgets[] = {
        {0, 0, float(m_coveredLeft), bottom},
        {right - float(m_coveredRight), 0, right, bottom},
    };
    check(hairpin_view_keep_clear(m_engine.get(), m_view, widgets, std::size(widgets)));
    update();
}

void MapItem::geometryChange(const QRectF &now, const QRectF &before) {
    QQuickItem::geometryChange(now, before);
    if (m_engine) layOut();
}

QSGNode *MapItem::updatePaintNode(QSGNode *old, UpdatePaintNodeData *) {
    if (width() < 1 || height() < 1) {
        delete old;
        return nullptr;
    }
    auto *node = old ? static_cast<MapNode *>(old) : new MapNode(window(), m_engine, m_view);
    node->requestFrame(viewport());
    return node;
}
