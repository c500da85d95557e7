cmake_minimum_required(VERSION 3.16)
project(hairpin_cluster CXX)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_AUTOMOC ON)
find_package(Hairpin 0.1 REQUIRED)
find_package(Qt6 6.4 REQUIRED COMPONENTS Quick)

qt_add_executable(cluster main.cpp car.cpp map_item.cpp map_node.cpp)
qt_add_resources(cluster qml PREFIX / FILES Cluster.qml Readout.qml SpeedDial.qml)
target_compile_definitions(cluster PRIVATE PROFILE="${Hairpin_PROFILES_DIR}/cluster.toml")
target_link_libraries(cluster PRIVATE Hairpin::shared Qt6::Quick)
