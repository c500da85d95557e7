// A host that owns its Vulkan device, and draws two views of one engine on demand: a cluster by
// night and a centre display by day. Once both have settled, it saves them as PPM files.
//
//   cc *.c $(pkg-config --cflags --libs hairpin vulkan) -pthread -o two_views
//   ./two_views [PROFILE]

#include <hairpin.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>

#include "gpu.h"

#define CHECK(call) check(call, #call)
#define SCREEN_COUNT 2

typedef struct {
    const char *file;
    const char *theme;
    hairpin_viewport viewport;
    hairpin_camera camera;
    hairpin_view_id view;
    display display;
    hairpin_frame_report report;
} screen;

static void check(hairpin_status status, const char *call) {
    if (status != HAIRPIN_OK) {
        fprintf(stderr, "%s: %s\n", call, hairpin_last_error());
        exit(EXIT_FAILURE);
    }
}

static void print_message(void *file, hairpin_log_level level, const char *message) {
    fprintf(file, "%s: %s\n", level == HAIRPIN_LOG_ERROR ? "error" : "warning", message);
}

static void wake(void *semaphore) {
    sem_post(semaphore);
}

static hairpin_engine *start_engine(const char *profile) {
    hairpin_settings settings;
    CHECK(profile ? hairpin_settings_load(profile, &settings, sizeof settings)
                  : hairpin_settings_init(&settings, sizeof settings));
    hairpin_scene *scene;
    CHECK(hairpin_scene_demo(&scene));
    CHECK(hairpin_scene_set(scene, "terrain.elevation_lines", "true"));
    hairpin_engine *engine;
    CHECK(hairpin_engine_create(scene, &settings, NULL, &engine));
    hairpin_scene_destroy(scene);

    hairpin_marker marker;
    CHECK(hairpin_marker_init(&marker, sizeof marker));
    marker.position = (hairpin_lon_lat){-30.046, 45.970};
    marker.text = "Drawn from C";
    marker.font = "Bold";
    hairpin_marker_id id;
    CHECK(hairpin_marker_add(engine, &marker, &id));
    return engine;
}

static void attach(hairpin_engine *engine, const gpu *gpu) {
    hairpin_device device = {
        .struct_size = sizeof device,
        .get_instance_proc_addr = vkGetInstanceProcAddr,
        .instance = gpu->instance,
        .physical_device = gpu->physical_device,
        .device = gpu->device,
        .queue_family = gpu->queue_family,
        .format = GPU_FORMAT,
    };
    CHECK(hairpin_engine_attach(engine, &device));
}

// Returns whether the screen needed a frame.
static bool draw(hairpin_engine *engine, gpu *gpu, screen *screen) {
    bool is_needed;
    CHECK(hairpin_view_needs_frame(engine, screen->view, &is_needed));
    if (!is_needed) return false;

    VkCommandBuffer commands = gpu_begin_frame(gpu);
    hairpin_frame frame = {
        .struct_size = sizeof frame,
        .commands = commands,
        .image = screen->display.image,
        .image_view = screen->display.view,
        .extent = screen->display.extent,
        .next_use = HAIRPIN_TARGET_COPY,
        .number = gpu->frame,
        .completed = gpu->completed,
    };
    screen->report.struct_size = sizeof screen->report;
    CHECK(hairpin_view_record(engine, screen->view, &frame, &screen->report));
    display_show(&screen->display, commands);
    gpu_end_frame(gpu);
    return true;
}

int main(int argc, char **argv) {
    screen screens[SCREEN_COUNT] = {
        {.file = "cluster.ppm",
         .theme = "night",
         .viewport = {480, 240, 1},
         .camera = {{-30.046, 45.970}, 12.5, 60, 20}},
        {.file = "center.ppm",
         .theme = "day",
         .viewport = {400, 300, 1},
         .camera = {{-30.046, 45.970}, 12, 0, 0}},
    };
    screen *end = screens + SCREEN_COUNT;
    sem_t woken;
    sem_init(&woken, 0, 0);

    CHECK(hairpin_set_log(HAIRPIN_LOG_WARNING, print_message, stderr));
    hairpin_engine *engine = start_engine(argc > 1 ? argv[1] : NULL);
    CHECK(hairpin_engine_set_wake(engine, wake, &woken));
    gpu gpu = gpu_open();
    attach(engine, &gpu);
    for (screen *it = screens; it < end; it++) {
        it->display = display_open(&gpu, (VkExtent2D){it->viewport.width, it->viewport.height});
        CHECK(hairpin_view_add(engine, it->viewport, &it->camera, &it->view));
        CHECK(hairpin_view_set_theme(engine, it->view, it->theme, 0));
    }

    for (;;) {
        bool has_drawn = false, has_settled = true;
        for (screen *it = screens; it < end; it++) {
            has_drawn |= draw(engine, &gpu, it);
            has_settled &= it->report.is_complete;
        }
        if (has_settled) break;
        if (!has_drawn) sem_wait(&woken);
    }
    gpu_finish(&gpu);

    hairpin_stats stats = {.struct_size = sizeof stats};
    CHECK(hairpin_engine_get_stats(engine, &stats));
    printf("Hairpin %s drew %llu tiles in %llu frames.\n", hairpin_version(),
           (unsigned long long)stats.tiles_loaded, (unsigned long long)gpu.frame);
    hairpin_engine_destroy(engine);
    for (screen *it = screens; it < end; it++) {
        display_save_ppm(&it->display, &gpu, it->file);
        display_close(&it->display, &gpu);
    }
    gpu_close(&gpu);
    sem_destroy(&woken);
    return EXIT_SUCCESS;
}
