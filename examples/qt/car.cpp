#include "car.h"

#include <algorithm>
#include <cmath>

static constexpr double acceleration = 3, braking = 6;

static hairpin_route *passRoad() {
    hairpin_route *route;
    check(hairpin_route_demo(&route));
    const hairpin_traffic_span jam[] = {
        {900, 1200, HAIRPIN_CONGESTION_SLOW},
        {1200, 1400, HAIRPIN_CONGESTION_HEAVY},
    };
    check(hairpin_route_set_traffic(route, jam, std::size(jam)));
    return route;
}

Car::Car(Engine engine) : m_engine(engine), m_route(passRoad(), hairpin_route_destroy) {
    check(hairpin_route_get_length(m_route.get(), &m_length));
    check(hairpin_engine_set_route(m_engine.get(), m_route.get()));
    connect(&m_timer, &QTimer::timeout, this, &Car::step);
    m_timer.start(1000);
    step();
}

void Car::step() {
    const double before = m_time, speedBefore = m_speed;
    check(hairpin_engine_get_time(m_engine.get(), &m_time));
    const double passed = m_time - before;
    const double stoppable = std::sqrt(braking * (m_length - m_progress));
    m_speed = std::clamp(std::min(m_cruiseKmh / 3.6, stoppable), m_speed - braking * passed,
                         m_speed + acceleration * passed);
    m_progress = std::min(m_progress + (speedBefore + m_speed) / 2 * passed, m_length);

    hairpin_pose pose;
    check(hairpin_route_get_pose(m_route.get(), m_progress, &pose));
    hairpin_fix fix = {};
    fix.struct_size = sizeof fix;
    fix.time_s = m_time;
    fix.position = pose.position;
    fix.speed_m_s = m_speed;
    fix.has_progress = true;
    fix.progress_m = m_progress;
    check(hairpin_engine_set_position(m_engine.get(), &fix));
    emit moved();
}
