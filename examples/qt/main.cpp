// An instrument cluster in Qt Quick, with the map under its speed dial.

#include <QGuiApplication>
#include <QQmlEngine>
#include <QQuickView>
#include <QVulkanInstance>

#include "car.h"
#include "map_item.h"

static Engine startEngine() {
    hairpin_settings settings;
    check(hairpin_settings_load(PROFILE, &settings, sizeof settings));
    hairpin_scene *scene;
    check(hairpin_scene_demo(&scene));
    hairpin_engine *engine;
    check(hairpin_engine_create(scene, &settings, nullptr, &engine));
    hairpin_scene_destroy(scene);
    return {engine, hairpin_engine_destroy};
}

int main(int argc, char **argv) {
    QGuiApplication application(argc, argv);
    const auto warn = [](void *, hairpin_log_level, const char *text) { qWarning("%s", text); };
    check(hairpin_set_log(HAIRPIN_LOG_WARNING, warn, nullptr));
    const Engine engine = startEngine();
    Car car(engine);
    qmlRegisterSingletonInstance("Cluster", 1, 0, "Car", &car);
    qmlRegisterType<MapItem>("Cluster", 1, 0, "MapItem");

    // Qt makes the device. Hairpin only needs it to be for Vulkan 1.1.
    QQuickWindow::setGraphicsApi(QSGRendererInterface::Vulkan);
    QVulkanInstance vulkan;
    vulkan.setApiVersion(QVersionNumber(1, 1));
    if (!vulkan.create()) qFatal("There is no Vulkan 1.1 driver.");

    QQuickView window;
    window.setVulkanInstance(&vulkan);
    window.setTitle("Hairpin cluster");
    window.setResizeMode(QQuickView::SizeRootObjectToView);
    window.setSource(QUrl("qrc:/Cluster.qml"));
    if (window.status() != QQuickView::Ready) return EXIT_FAILURE;
    auto *map = window.rootObject()->findChild<MapItem *>();
    map->open(engine);
    QObject::connect(&car, &Car::moved, map, &MapItem::schedule);
    QObject::connect(window.engine(), &QQmlEngine::quit, &window, &QWindow::close);
    window.show();
    return application.exec();
}
