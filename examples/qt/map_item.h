#pragma once

#include <QQuickItem>
#include <QTimer>

#include "engine.h"

// One view of an engine in a Qt Quick scene. It asks Qt for a frame only when the map needs one.
class MapItem : public QQuickItem {
    Q_OBJECT
    Q_PROPERTY(bool night MEMBER m_isNight WRITE setNight NOTIFY changed)
    Q_PROPERTY(bool overview MEMBER m_isOverview WRITE setOverview NOTIFY changed)
    // How much of the left and of the right edge widgets cover.
    Q_PROPERTY(double coveredLeft MEMBER m_coveredLeft)
    Q_PROPERTY(double coveredRight MEMBER m_coveredRight)

public:
    MapItem();
    ~MapItem() override;
    void open(Engine engine);
    void setNight(bool isNight);
    void setOverview(bool isOverview);

public slots:
    // To be called whenever the map may have something new to show.
    void schedule();

signals:
    void changed();

protected:
    void geometryChange(const QRectF &now, const QRectF &before) override;
    QSGNode *updatePaintNode(QSGNode *old, UpdatePaintNodeData *) override;

private:
    hairpin_viewport viewport() const;
    void layOut();

    Engine m_engine;
    hairpin_view_id m_view = 0;
    QTimer m_nextFrame;
    bool m_isNight = false, m_isOverview = false;
    double m_coveredLeft = 0, m_coveredRight = 0;
};
