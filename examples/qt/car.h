#pragma once

#include <QObject>
#include <QTimer>

#include "engine.h"

// Stands in for the car and its navigation system: it drives the demo's pass road, and gives
// Hairpin a fix once a second.
class Car : public QObject {
    Q_OBJECT
    Q_PROPERTY(double cruiseKmh MEMBER m_cruiseKmh NOTIFY cruiseChanged)
    Q_PROPERTY(double speedKmh READ speedKmh NOTIFY moved)
    Q_PROPERTY(double remainingKm READ remainingKm NOTIFY moved)

public:
    explicit Car(Engine engine);
    double speedKmh() const { return m_speed * 3.6; }
    double remainingKm() const { return (m_length - m_progress) / 1000; }

signals:
    void cruiseChanged();
    void moved();

private:
    void step();

    Engine m_engine;
    std::unique_ptr<hairpin_route, void (*)(hairpin_route *)> m_route;
    QTimer m_timer;
    double m_cruiseKmh = 60;
    // In seconds and metres.
    double m_time = 0, m_speed = 0, m_progress = 0, m_length = 0;
};
