cmake_minimum_required(VERSION 3.16)
project(hairpin_two_views C)

find_package(Hairpin 0.1 REQUIRED)
find_package(Threads REQUIRED)
find_package(Vulkan REQUIRED)

foreach(kind shared static)
  add_executable(two_views_${kind} main.c gpu.c)
  target_link_libraries(two_views_${kind} Hairpin::${kind} Threads::Threads Vulkan::Vulkan)
endforeach()
