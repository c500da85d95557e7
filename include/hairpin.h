// Hairpin draws vector maps on 3D terrain into your Vulkan command buffer and image.
// SPDX-License-Identifier: MIT OR Apache-2.0
//
// Errors     A call returns a status, and hairpin_last_error() gives the cause of a failure. A null
//            pointer, a number that is not finite and a stale id are errors.
// Pointers   One that is not null must be valid. Hairpin copies what it keeps, except `user`.
//            Strings are UTF-8. A constructor that fails gives null, and `_destroy` takes null.
// Structs    Those that may grow start with `struct_size`. Fill one with its `_init` function, as
//            in hairpin_marker_init(&marker, sizeof marker), or if it has none with zeros and its
//            size. Then set what you need.
// Threads    Any thread may call an engine, and the calls take turns. No call reads a file or
//            waits for a worker unless it says that it blocks.
// Callbacks  They come from any thread, several at once, and also from within a call. They may call
//            only the functions that say so, and must not throw or jump out.
//
// Made by cbindgen from src/ffi.

#ifndef HAIRPIN_H
#define HAIRPIN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <vulkan/vulkan_core.h>

// How a call ended. Unless it is `HAIRPIN_OK`, `hairpin_last_error` gives the cause.
typedef enum {
    // It succeeded.
    HAIRPIN_OK = 0,
    // An argument is null, not finite, out of range or stale, or the call is not allowed now.
    HAIRPIN_ERROR_USAGE = 1,
    // A scene, settings, a route or an image cannot be read, or has a mistake.
    HAIRPIN_ERROR_INPUT = 2,
    // A source cannot be opened or reached.
    HAIRPIN_ERROR_SOURCE = 3,
    // Vulkan failed, or the device or the target is not one that Hairpin can draw with.
    HAIRPIN_ERROR_GPU = 4,
    // The device was lost. Detach the engine, and attach it to a new device.
    HAIRPIN_ERROR_DEVICE_LOST = 5,
    // Vulkan is out of memory, or the cap is too low for the views. Free some, or trim the engine, and try again.
    HAIRPIN_ERROR_OUT_OF_MEMORY = 6,
    // A bug in Hairpin, or its threads cannot run. Destroy the engine.
    HAIRPIN_ERROR_INTERNAL = 7,
} hairpin_status;

// How serious a message is.
typedef enum {
    // Something has failed.
    HAIRPIN_LOG_ERROR = 0,
    // Something was skipped, such as a damaged tile or a part of a style.
    HAIRPIN_LOG_WARNING = 1,
    // Something of note.
    HAIRPIN_LOG_INFO = 2,
    // Details.
    HAIRPIN_LOG_DEBUG = 3,
} hairpin_log_level;

// What a source holds.
typedef enum {
    // Mapbox vector tiles.
    HAIRPIN_SOURCE_VECTOR = 0,
    // Pictures.
    HAIRPIN_SOURCE_RASTER = 1,
    // Heights in the Terrarium encoding.
    HAIRPIN_SOURCE_TERRARIUM = 2,
    // Heights in Mapbox's terrain-RGB.
    HAIRPIN_SOURCE_TERRAIN_RGB = 3,
    // One GeoJSON document.
    HAIRPIN_SOURCE_GEOJSON = 4,
} hairpin_source_kind;

// What the third coordinate of a GeoJSON line means.
typedef enum {
    // Metres above the sea.
    HAIRPIN_ALTITUDE_SEA = 0,
    // Metres above the terrain.
    HAIRPIN_ALTITUDE_GROUND = 1,
    // Nothing: the line is draped.
    HAIRPIN_ALTITUDE_IGNORE = 2,
} hairpin_altitude;

// What the host does with the target next. Hairpin leaves it in that layout, behind a barrier.
typedef enum {
    // Samples it in a fragment shader: `SHADER_READ_ONLY_OPTIMAL`.
    HAIRPIN_TARGET_SAMPLE = 0,
    // Copies from it: `TRANSFER_SRC_OPTIMAL`.
    HAIRPIN_TARGET_COPY = 1,
    // Draws over it: `COLOR_ATTACHMENT_OPTIMAL`.
    HAIRPIN_TARGET_DRAW = 2,
    // Presents it: `PRESENT_SRC_KHR`.
    HAIRPIN_TARGET_PRESENT = 3,
} hairpin_target_use;

// How bad traffic is. Each has a colour in the scene.
typedef enum {
    // Slower than usual.
    HAIRPIN_CONGESTION_SLOW = 0,
    // Stop and go.
    HAIRPIN_CONGESTION_HEAVY = 1,
    // At a standstill, or closed.
    HAIRPIN_CONGESTION_BLOCKED = 2,
} hairpin_congestion;

// A part of a box.
typedef enum {
    HAIRPIN_SIDE_CENTER = 0,
    HAIRPIN_SIDE_LEFT = 1,
    HAIRPIN_SIDE_RIGHT = 2,
    HAIRPIN_SIDE_TOP = 3,
    HAIRPIN_SIDE_BOTTOM = 4,
    HAIRPIN_SIDE_TOP_LEFT = 5,
    HAIRPIN_SIDE_TOP_RIGHT = 6,
    HAIRPIN_SIDE_BOTTOM_LEFT = 7,
    HAIRPIN_SIDE_BOTTOM_RIGHT = 8,
} hairpin_side;

// What kind of thing was picked.
typedef enum {
    // A marker.
    HAIRPIN_PICKED_MARKER = 0,
    // The feature that a label is of.
    HAIRPIN_PICKED_LABEL = 1,
    // An area, a stroke, a circle or a building.
    HAIRPIN_PICKED_FEATURE = 2,
} hairpin_picked_kind;

// The type of a property.
typedef enum {
    // Nothing.
    HAIRPIN_VALUE_NULL = 0,
    // True or false.
    HAIRPIN_VALUE_BOOL = 1,
    // A number.
    HAIRPIN_VALUE_NUMBER = 2,
    // Text.
    HAIRPIN_VALUE_STRING = 3,
    // An array or an object.
    HAIRPIN_VALUE_JSON = 4,
} hairpin_value_kind;

// Loads a scene's tiles on its own threads, and records its views into the host's frames. Any
// thread may call it, and the calls take turns.
typedef struct hairpin_engine hairpin_engine;

// Drags, zooms, rotates and tilts a view, with inertia. Tell it of input as that comes, with times
// on any one clock, and apply it before each frame. One thread may use it at a time.
typedef struct hairpin_gestures hairpin_gestures;

// An image with straight alpha. Any thread may use it.
typedef struct hairpin_image hairpin_image;

// Connections and a disk cache, which scenes and engines can share. Any thread may use it.
typedef struct hairpin_network hairpin_network;

// What a pick found, topmost first. Any thread may use it.
typedef struct hairpin_picks hairpin_picks;

// A way over the ground, with its traffic, alternatives, manoeuvres and waypoints. An engine takes
// a copy, so changes show only after `hairpin_engine_set_route`. One thread may use it at a time.
typedef struct hairpin_route hairpin_route;

// A scene file and changes to it. An engine takes a copy, so changes show only after
// `hairpin_engine_update_scene`. One thread may use it at a time.
typedef struct hairpin_scene hairpin_scene;

// A request for one tile. Finish it exactly once, from any thread and at any time, with
// `hairpin_tile_request_answer`, `_absent` or `_fail`. Each frees it, even if it fails.
typedef struct hairpin_tile_request hairpin_tile_request;

// Takes a message, which lasts until it returns.
typedef void (*hairpin_log_callback)(void *user, hairpin_log_level level, const char *message);

// An HTTP header, such as one with an API key.
typedef struct {
    const char *name;
    const char *value;
} hairpin_header;

// A header for all requests to one server.
typedef struct {
    // Such as `https://maps.example.com`.
    const char *server;
    // What is sent to it.
    hairpin_header header;
} hairpin_server_header;

// Bytes in memory.
typedef struct {
    const void *data;
    size_t size;
} hairpin_bytes;

// How the network may be used. Start from `hairpin_network_settings_init`.
typedef struct {
    // The size of this struct.
    size_t struct_size;
    // The disk cache's folder. If null, what `HAIRPIN_CACHE_DIR` names, or the user's cache folder.
    const char *cache_dir;
    // The most that the disk cache holds. With 0 there is none.
    uint64_t cache_bytes;
    // How many requests may be open to one server, or to one tile provider.
    uint32_t connections;
    // How long a reply may take to start, and then to bring each further 8 kB.
    double timeout_s;
    // How long a call that blocks goes on trying while nothing arrives.
    double patience_s;
    // Headers for servers, which also reach styles, sprites and fonts.
    const hairpin_server_header *headers;
    // How many there are.
    size_t header_count;
    // Root certificates in DER form, to trust beside the system's.
    const hairpin_bytes *root_certificates;
    // How many there are.
    size_t root_certificate_count;
} hairpin_network_settings;

// Takes a request for a tile whose rows count from the north. It may block.
typedef void (*hairpin_tile_callback)(void *user,
                                      hairpin_tile_request *request,
                                      uint8_t z,
                                      uint32_t x,
                                      uint32_t y);

// Says that `user` will not be passed again.
typedef void (*hairpin_release_callback)(void *user);

// A source. Start from `hairpin_source_init`, and set one of `url`, `geojson` and `request_tile`.
typedef struct {
    // The size of this struct.
    size_t struct_size;
    // What it holds. With `geojson`, this is not read.
    hairpin_source_kind kind;
    // An archive, a template, a TileJSON document or a GeoJSON file, on disk or on a server.
    const char *url;
    // HTTP headers for the server of `url`.
    const hairpin_header *headers;
    // How many there are.
    size_t header_count;
    // GeoJSON text.
    const char *geojson;
    // For GeoJSON, what a line's third coordinate means.
    hairpin_altitude altitude;
    // Asks the host for a tile.
    hairpin_tile_callback request_tile;
    // Called once when nothing uses `request_tile` any more, unless the source was refused. That
    // can be just after the last scene and engine with the source were destroyed. May be null.
    hairpin_release_callback release;
    // Passed to those two.
    void *user;
    // The shallowest level to read, or -1 for the source's own.
    int32_t min_zoom;
    // The deepest level to read, or -1 for the source's own.
    int32_t max_zoom;
    // How wide a raster tile is meant to be shown, in logical pixels, or 0 for 512.
    uint32_t tile_size;
    // The credit that goes with the data. May be null.
    const char *attribution;
} hairpin_source;

// An sRGB-encoded colour with straight alpha, each channel from 0 to 1.
typedef struct {
    float r;
    float g;
    float b;
    float a;
} hairpin_color;

// How much of the machine an engine may use. Start from `hairpin_settings_init` or `_load`.
typedef struct {
    // The size of this struct.
    size_t struct_size;
    // The number of threads that decode and tessellate.
    size_t workers;
    // The most CPU memory for tiles, queues, workers and caches.
    size_t cpu_bytes;
    // The most device memory that the engine allocates. Near it, the map gets coarser.
    size_t gpu_bytes;
    // Tiles that no view needs are evicted above this.
    size_t cache_bytes;
    // The most that one frame of one view copies into GPU memory.
    size_t upload_bytes_per_frame;
    // Whether four samples a pixel smooth buildings and ridges too. Shaders smooth all else.
    bool msaa;
    // The width of a drape in logical pixels. At 512, terrain is as sharp as a flat map.
    uint32_t drape_px;
    // The most that one view's drapes may take.
    size_t drape_bytes;
    // The most drapes that one frame of one view redraws.
    size_t drapes_per_frame;
    // From -2 to 2. Each step up halves the distance at which the ground gets coarser.
    double lod_bias;
} hairpin_settings;

// The size of a view. Its target is that times the pixel ratio, rounded to the nearest pixel.
typedef struct {
    // In logical pixels. A view with a side of 0 records nothing.
    uint32_t width;
    // In logical pixels.
    uint32_t height;
    // Device pixels to a logical pixel, from 0.25 to 8.
    double pixel_ratio;
} hairpin_viewport;

// A position on the Earth, in WGS 84 degrees.
typedef struct {
    // Degrees east.
    double lon;
    // Degrees north.
    double lat;
} hairpin_lon_lat;

// MapLibre's camera: the world is 512 px wide at zoom 0, and on terrain the centre is on the ground.
typedef struct {
    // The position in the middle of the picture.
    hairpin_lon_lat center;
    // From 0 to 22.
    double zoom;
    // Degrees away from looking straight down, from 0 to 85.
    double pitch;
    // The direction that is up in the picture, in degrees clockwise from north.
    double bearing;
} hairpin_camera;

// Names a view of the engine that made it. It is never 0, and never used again.
typedef uint64_t hairpin_view_id;

// A box of a view, in logical pixels from its top left.
typedef struct {
    float left;
    float top;
    float right;
    float bottom;
} hairpin_box;

// The host's Vulkan 1.1 device, which needs no extension and no optional feature. Hairpin makes
// its own objects on it. It never submits, waits for it or destroys it.
typedef struct {
    // The size of this struct.
    size_t struct_size;
    // Hairpin finds all of Vulkan through this, and links to no loader.
    PFN_vkGetInstanceProcAddr get_instance_proc_addr;
    // Made with an `apiVersion` of 1.1 or later.
    VkInstance instance;
    // The one that `device` was made from.
    VkPhysicalDevice physical_device;
    // It must last until the engine is detached or destroyed.
    VkDevice device;
    // The family of the graphics queue that the host submits to.
    uint32_t queue_family;
    // Of all targets: `R8G8B8A8` or `B8G8R8A8`, `UNORM` or `SRGB`.
    VkFormat format;
    // What `hairpin_engine_get_pipeline_cache` gave in an earlier run, or nothing.
    hairpin_bytes pipeline_cache;
    // Whether the device was made with `wideLines`, which halves the cost of the outlines of areas.
    bool has_wide_lines;
} hairpin_device;

// The place to record one view of one frame.
typedef struct {
    // The size of this struct.
    size_t struct_size;
    // A primary command buffer that is recording, outside a render pass. Submit what Hairpin
    // records once, in the order of recording, to one queue.
    VkCommandBuffer commands;
    // The target: a single-sampled colour attachment of the device's format, in any layout. Its
    // content is discarded, and the result has premultiplied alpha.
    VkImage image;
    // A view of its first level and layer.
    VkImageView image_view;
    // Its size, which must be the viewport's in device pixels.
    VkExtent2D extent;
    // What happens to it next.
    hairpin_target_use next_use;
    // Counts the host's frames from 1, and never falls. Views of one frame have the same.
    uint64_t number;
    // The last frame that the device has finished, or 0. Hairpin frees what those frames used.
    uint64_t completed;
} hairpin_frame;

// What one frame of one view did. Set `struct_size`, and Hairpin fills the rest.
typedef struct {
    // The size of this struct.
    size_t struct_size;
    // Whether this was the settled picture, with nothing still on its way.
    bool is_complete;
    // What was copied into GPU memory for tiles.
    uint64_t uploaded_bytes;
    // Draw calls.
    uint32_t draws;
    // Indices and unindexed vertices in those calls.
    uint64_t vertices;
    // Terrain grids.
    uint32_t grids;
    // Drapes that were drawn anew.
    uint32_t drapes_drawn;
} hairpin_frame_report;

// Says that something has come which a view may want to show. It should only signal the host's
// thread, which then asks each view whether it needs a frame.
typedef void (*hairpin_wake_callback)(void *user);

// A finger, by any number from 0 that tells it from the others, or one of the `HAIRPIN_POINTER_`
// values. One finger drags. Two pinch and twist, or tilt if they move up or down side by side.
typedef int64_t hairpin_pointer;

// A point of a view, in logical pixels from its top left.
typedef struct {
    // To the right.
    double x;
    // Down.
    double y;
} hairpin_point;

// How a view follows the car. Start from `hairpin_follow_init`.
typedef struct {
    // The size of this struct.
    size_t struct_size;
    // Whether the way that the car is going is up in the picture.
    bool is_heading_up;
    // If not, the compass direction that is: 0 for north.
    double bearing;
    // Degrees away from looking straight down. It gets less where a ridge would hide the car.
    double pitch;
    // The zoom while the car stands.
    double slow_zoom;
    // The zoom from 120 km/h on.
    double fast_zoom;
} hairpin_follow;

// How a view shows the whole route. Start from `hairpin_overview_init`.
typedef struct {
    // The size of this struct.
    size_t struct_size;
    // Degrees away from looking straight down.
    double pitch;
    // The compass direction that is up in the picture.
    double bearing;
    // The logical pixels that stay free inside the view's padding, on every side.
    double margin_px;
    // The closest that it comes to a short route.
    double max_zoom;
} hairpin_overview;

// How much of each edge of a view the host's widgets cover, in logical pixels.
typedef struct {
    double left;
    double top;
    double right;
    double bottom;
} hairpin_padding;

// A stretch of a route on which traffic does not flow freely.
typedef struct {
    // Where it starts, in ground metres along the route.
    double start_m;
    // Where it ends.
    double end_m;
    // How bad it is.
    hairpin_congestion congestion;
} hairpin_traffic_span;

// Where something is, and which way it faces.
typedef struct {
    // Where it is.
    hairpin_lon_lat position;
    // In degrees clockwise from north.
    double heading;
} hairpin_pose;

// Where the car was at some time, and how it moved.
typedef struct {
    // The size of this struct.
    size_t struct_size;
    // When it was measured, on the engine's clock.
    double time_s;
    // Where the car was.
    hairpin_lon_lat position;
    // In metres a second, and negative in reverse.
    double speed_m_s;
    // Without a heading, the car faces the way that it has come since the fix before.
    bool has_heading;
    // In degrees clockwise from north.
    double heading;
    // With progress and a route, the car is shown on the route and facing along it. Leave it out
    // while the car is off the route.
    bool has_progress;
    // In ground metres along the engine's route.
    double progress_m;
} hairpin_fix;

// An image, words or both, which stand upright on the ground and keep their size. Start from
// `hairpin_marker_init`. Lengths are in logical pixels.
typedef struct {
    // The size of this struct.
    size_t struct_size;
    // Where it stands.
    hairpin_lon_lat position;
    // Its image, or null.
    const hairpin_image *image;
    // How many of the image's pixels make a logical pixel.
    float image_pixel_ratio;
    // In place of an image, the name of one of the scene's sprites.
    const char *sprite;
    // The colour of a sprite that is a distance field.
    hairpin_color sprite_color;
    // The part of the image that lies on the point. Without an image, the part of the words.
    hairpin_side anchor;
    // Greater levels cover lesser ones.
    int32_t level;
    // Whether it shows even behind a ridge.
    bool shows_through_terrain;
    // Its words, or null.
    const char *text;
    // Such as `Noto Sans Bold` or just `Bold`, or null for the regular one.
    const char *font;
    // The height of an em.
    float text_size_px;
    // The colour of the words.
    hairpin_color text_color;
    // The colour of their halo.
    hairpin_color halo_color;
    // How far the halo reaches.
    float halo_width_px;
    // The side of the image that the words stand beside.
    hairpin_side text_side;
    // Moves them right and down.
    hairpin_point text_offset_px;
} hairpin_marker;

// Names a marker of the engine that made it. It is never 0, and never used again.
typedef uint64_t hairpin_marker_id;

// One thing that was picked. Set `struct_size`, and Hairpin fills the rest. Its strings are empty
// where there is none, and last as long as the picks.
typedef struct {
    // The size of this struct.
    size_t struct_size;
    // What it is.
    hairpin_picked_kind kind;
    // The marker, or 0.
    hairpin_marker_id marker;
    // The name of the renderer, which in a style is the layer's id.
    const char *renderer;
    // The name of the source.
    const char *source;
    // The source's layer.
    const char *layer;
    // The feature's id.
    const char *id;
    // How many properties it has, whether or not the scene reads them.
    size_t property_count;
} hairpin_picked;

// One of a feature's properties. Its strings last as long as the picks.
typedef struct {
    // Its name.
    const char *key;
    // Its type.
    hairpin_value_kind kind;
    // Its value as text, whatever the type.
    const char *text;
    // Its value if it is a number, 1 for true, and otherwise 0.
    double number;
} hairpin_property;

// An engine's totals. Set `struct_size`, and Hairpin fills the rest.
typedef struct {
    // The size of this struct.
    size_t struct_size;
    // Tiles with something to draw.
    uint64_t tiles_loaded;
    // Tiles that have nothing for this scene.
    uint64_t tiles_empty;
    // Tiles that their source does not have.
    uint64_t tiles_absent;
    // Tiles that cannot be read. Each gives a warning.
    uint64_t tiles_damaged;
    // Requests that were dropped because the tile left the view first.
    uint64_t tiles_cancelled;
    // Tiles that were dropped to stay within the caps.
    uint64_t tiles_evicted;
    // Tiles that did not fit the memory caps, even with the map at its coarsest.
    uint64_t tiles_crowded_out;
    // Broken features that were left out of otherwise sound tiles.
    uint64_t dropped_features;
    // The size of the cached tiles.
    uint64_t cache_bytes;
    // All the device memory that it has allocated.
    uint64_t gpu_bytes;
    // All that has been copied into GPU memory for tiles.
    uint64_t uploaded_bytes;
    // How many half levels coarser than it should be the map is, to fit the memory caps.
    uint32_t coarsening;
} hairpin_stats;

// A mouse that drags the ground.
#define HAIRPIN_POINTER_DRAG -1

// A mouse that rotates the map by moving sideways, and tilts it by moving up and down.
#define HAIRPIN_POINTER_TURN -2

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Why this thread's last failed call failed. It is never null, and lasts until another fails.
const char *hairpin_last_error(void);

// The library's version, such as "0.1.0".
const char *hairpin_version(void);

// Sends the messages of all engines, from errors down to `level`, to a callback. Without one,
// Hairpin prints nothing. When this returns, the callback before is no longer running.
hairpin_status hairpin_set_log(hairpin_log_level level, hairpin_log_callback callback, void *user);

// Gives the defaults.
hairpin_status hairpin_network_settings_init(hairpin_network_settings *out, size_t struct_size);

// Makes a network. It touches neither the disk nor a server until something is asked of it.
hairpin_status hairpin_network_create(const hairpin_network_settings *settings,
                                      hairpin_network **out);

// Frees the handle. The scenes and engines that were given it keep the network.
void hairpin_network_destroy(hairpin_network *network);

// Gives the tile's bytes, which may be compressed. A callback may call this.
hairpin_status hairpin_tile_request_answer(hairpin_tile_request *request,
                                           const void *data,
                                           size_t size);

// Says that there is no such tile. A callback may call this.
hairpin_status hairpin_tile_request_absent(hairpin_tile_request *request);

// Says that the tile cannot be had just now, so that it is asked for again after a while.
// A callback may call this.
hairpin_status hairpin_tile_request_fail(hairpin_tile_request *request, const char *cause);

// Whether nobody waits for the tile any more. The request must still be finished.
// A callback may call this.
bool hairpin_tile_request_is_cancelled(const hairpin_tile_request *request);

// Gives the defaults: vector tiles, at the levels that the source states.
hairpin_status hairpin_source_init(hairpin_source *out, size_t struct_size);

// The built-in demo: an alpine valley that needs no file and no network.
hairpin_status hairpin_scene_demo(hairpin_scene **out);

// Reads a TOML scene or a MapLibre style from a path or a URL, or makes the palette's map of a
// `.pmtiles` or `.mbtiles` archive. `network` may be null. This blocks.
hairpin_status hairpin_scene_load(const char *address,
                                  const hairpin_network *network,
                                  hairpin_scene **out);

// Takes the text of a TOML scene or a MapLibre style, as if it were the file at `address`, where
// its relative paths start. `address` and `network` may be null.
hairpin_status hairpin_scene_from_text(const char *text,
                                       const char *address,
                                       const hairpin_network *network,
                                       hairpin_scene **out);

// Frees a scene. Engines keep their copies.
void hairpin_scene_destroy(hairpin_scene *scene);

// Checks the scene. The first time, and after `hairpin_scene_set`, this blocks while it reads the
// style, sprites, textures and shaders that the scene names. The calls that give a scene to an
// engine do the same, so call this first, on another thread, to keep them from blocking.
//
// If it fails, the keys that were set since it last succeeded are taken back, or the change that
// names a renderer which the scene lacks.
hairpin_status hairpin_scene_build(hairpin_scene *scene);

// Sets a dotted key of the scene file, such as `terrain.altitude_scale` or
// `renderer.water.material.color`. The value is TOML, or else it is taken as a string. Null brings
// back the file's own. The scene must then be built again; after the calls below it need not be.
hairpin_status hairpin_scene_set(hairpin_scene *scene, const char *key, const char *value);

// Adds a source, or replaces the one of that name, as for new GeoJSON data. The file's renderers
// may name it although the file does not have it.
hairpin_status hairpin_scene_set_source(hairpin_scene *scene,
                                        const char *name,
                                        const hairpin_source *source);

// Shows or hides a renderer or a style's layer.
hairpin_status hairpin_scene_set_visible(hairpin_scene *scene,
                                         const char *renderer,
                                         bool is_visible);

// Sets the colour of a renderer or of a style's layer.
hairpin_status hairpin_scene_set_color(hairpin_scene *scene,
                                       const char *renderer,
                                       hairpin_color color);

// Sets a value of 1 to 4 numbers for the scene's own shaders.
hairpin_status hairpin_scene_set_uniform(hairpin_scene *scene,
                                         const char *name,
                                         const float *values,
                                         size_t count);

// Has labels show names in a language such as `de` or `zh-Hant`, or with null the local ones.
hairpin_status hairpin_scene_set_language(hairpin_scene *scene, const char *language);

// Adds a TrueType or OpenType font from memory, under a name such as `Brand Bold`. For files and
// folders, set the key `fonts`.
hairpin_status hairpin_scene_add_font(hairpin_scene *scene,
                                      const char *name,
                                      const void *data,
                                      size_t size);

// Gives the defaults.
hairpin_status hairpin_settings_init(hairpin_settings *out, size_t struct_size);

// Reads a profile, such as the installed `share/hairpin/profiles/cluster.toml`. This blocks.
hairpin_status hairpin_settings_load(const char *path, hairpin_settings *out, size_t struct_size);

// Makes an engine with a copy of a scene, and starts opening its sources. No GPU is needed yet.
// `settings` and `network` may be null, for the defaults.
hairpin_status hairpin_engine_create(hairpin_scene *scene,
                                     const hairpin_settings *settings,
                                     const hairpin_network *network,
                                     hairpin_engine **out);

// Frees an engine, its views and its Vulkan objects, and waits for its threads. Every frame that
// it recorded must have completed, its device must still exist, and no other call may be using it.
void hairpin_engine_destroy(hairpin_engine *engine);

// Switches to another scene. The old picture stays until the new one is ready, or for good if the
// new scene has a mistake. A source that cannot be opened is left out until it can be: see
// `hairpin_engine_check_sources`.
hairpin_status hairpin_engine_set_scene(hairpin_engine *engine, hairpin_scene *scene);

// Takes a scene's changes in place, and redoes only what differs. Colours, visibility, fog, light
// and the terrain's settings build no geometry.
hairpin_status hairpin_engine_update_scene(hairpin_engine *engine, hairpin_scene *scene);

// Gives back the tiles that no view needs, and the views' images, which their next frames make
// anew. GPU memory goes once the frames in flight have completed: see `hairpin_engine_collect`.
hairpin_status hairpin_engine_trim(hairpin_engine *engine);

// The credits that the host must show with the map, one a line, once their sources are open. `size`
// gives the room in `text`, and is set to the bytes that are needed with the final zero. With null
// `text`, that is all that happens.
hairpin_status hairpin_engine_get_attribution(hairpin_engine *engine,
                                              char *text,
                                              size_t *size);

// Fails with `HAIRPIN_ERROR_SOURCE` while something that a view needs cannot be had, as when the
// network is gone. The engine goes on trying, and frames can still be drawn.
hairpin_status hairpin_engine_check_sources(hairpin_engine *engine);

// Adds a view. With a null `camera` it opens where the scene or its data does, and then this blocks
// until the sources are open.
hairpin_status hairpin_view_add(hairpin_engine *engine,
                                hairpin_viewport viewport,
                                const hairpin_camera *camera,
                                hairpin_view_id *out);

// Removes a view. Its frames in flight and the other views are not disturbed.
hairpin_status hairpin_view_remove(hairpin_engine *engine, hairpin_view_id view);

// Resizes a view.
hairpin_status hairpin_view_set_viewport(hairpin_engine *engine,
                                         hairpin_view_id view,
                                         hairpin_viewport viewport);

// Fades a view to one of the scene's themes, such as `day` or `night`. Nothing is decoded or
// tessellated. The view keeps the theme in later scenes that have one of that name.
hairpin_status hairpin_view_set_theme(hairpin_engine *engine,
                                      hairpin_view_id view,
                                      const char *theme,
                                      double fade_s);

// Keeps a view's labels out of the places of the host's widgets. These replace those given before.
hairpin_status hairpin_view_keep_clear(hairpin_engine *engine,
                                       hairpin_view_id view,
                                       const hairpin_box *boxes,
                                       size_t count);

// Does a frame's work on tiles without drawing, even before the engine has a device.
// `has_all_tiles` may be null.
hairpin_status hairpin_view_update(hairpin_engine *engine,
                                   hairpin_view_id view,
                                   bool *has_all_tiles);

// Blocks until a view has all its tiles. Its next frame is then the settled picture.
hairpin_status hairpin_view_load(hairpin_engine *engine, hairpin_view_id view);

// Lends the host's device to an engine, and blocks while the scene's pipelines are made.
hairpin_status hairpin_engine_attach(hairpin_engine *engine, const hairpin_device *device);

// Destroys all that the engine has made on its device, which must be lost or have finished its
// frames. Scenes, views, markers and the route stay. Once it is attached again, tiles load again
// and frames may count from 1.
hairpin_status hairpin_engine_detach(hairpin_engine *engine);

// What to keep for `hairpin_device`, so that the next run starts sooner. `size` gives the room in
// `data`, and is set to the bytes that are needed. With null `data`, that is all that happens.
hairpin_status hairpin_engine_get_pipeline_cache(hairpin_engine *engine,
                                                 void *data,
                                                 size_t *size);

// Says that the device has finished all frames up to this one, and frees what they used. Recording
// does so too, so this is for when no frame follows soon.
hairpin_status hairpin_engine_collect(hairpin_engine *engine, uint64_t completed);

// Records a view into the host's command buffer and image, with the tiles that are there. If it
// fails, nothing has been recorded. `report` may be null.
hairpin_status hairpin_view_record(hairpin_engine *engine,
                                   hairpin_view_id view,
                                   const hairpin_frame *frame,
                                   hairpin_frame_report *report);

// Sets the time of the calls and frames that follow, in seconds on any clock of the host's. All
// that moves or fades goes by it. Until the first call, the engine reads the system's.
hairpin_status hairpin_engine_set_time(hairpin_engine *engine, double time_s);

// The time on that clock, which fixes are stamped with.
hairpin_status hairpin_engine_get_time(hairpin_engine *engine, double *out);

// Sets or, with null, removes the wake callback. When this returns, the one before is no longer
// running.
hairpin_status hairpin_engine_set_wake(hairpin_engine *engine,
                                       hairpin_wake_callback callback,
                                       void *user);

// Sets a view's rate, as the least time between the frames that it asks for. At first it is 0.
hairpin_status hairpin_view_set_frame_interval(hairpin_engine *engine,
                                               hairpin_view_id view,
                                               double interval_s);

// Whether a frame of the view would differ from its last, and is due at its rate.
hairpin_status hairpin_view_needs_frame(hairpin_engine *engine,
                                        hairpin_view_id view,
                                        bool *out);

// The seconds until the view needs a frame: 0 for now, and infinity if it needs none until the
// host changes something or is woken.
hairpin_status hairpin_view_next_frame_in(hairpin_engine *engine,
                                          hairpin_view_id view,
                                          double *out);

// Makes gestures for one view.
hairpin_status hairpin_gestures_create(hairpin_gestures **out);

// Frees them.
void hairpin_gestures_destroy(hairpin_gestures *gestures);

// A pointer has come down. This stops a glide.
hairpin_status hairpin_gestures_press(hairpin_gestures *gestures,
                                      hairpin_pointer pointer,
                                      hairpin_point point);

// A pointer has moved. One that is not down does nothing.
hairpin_status hairpin_gestures_move(hairpin_gestures *gestures,
                                     hairpin_pointer pointer,
                                     hairpin_point point,
                                     double time_s);

// A pointer has gone up. If it was the last and was moving, the map glides on.
hairpin_status hairpin_gestures_release(hairpin_gestures *gestures,
                                        hairpin_pointer pointer,
                                        double time_s);

// Forgets all pointers and stops, as when the system has taken the input away.
hairpin_status hairpin_gestures_cancel(hairpin_gestures *gestures);

// Zooms smoothly by some levels about a point, as for a wheel or a knob.
hairpin_status hairpin_gestures_zoom(hairpin_gestures *gestures,
                                     hairpin_point point,
                                     double levels,
                                     double time_s);

// Whether there is anything to apply. While there is, the host should draw.
bool hairpin_gestures_are_moving(const hairpin_gestures *gestures);

// Moves a view's camera by all that is due at this time.
hairpin_status hairpin_gestures_apply(hairpin_gestures *gestures,
                                      hairpin_engine *engine,
                                      hairpin_view_id view,
                                      double time_s);

// Where a view looks. While it moves by itself, that is as of its last frame.
hairpin_status hairpin_view_get_camera(hairpin_engine *engine,
                                       hairpin_view_id view,
                                       hairpin_camera *out);

// Moves a view's camera at once. Like each of the calls that move it, this ends whatever the
// camera was doing, such as following the car.
hairpin_status hairpin_view_set_camera(hairpin_engine *engine,
                                       hairpin_view_id view,
                                       const hairpin_camera *camera);

// Pans, zooms and turns to a camera, over a time that starts with the view's next frame.
hairpin_status hairpin_view_ease_to(hairpin_engine *engine,
                                    hairpin_view_id view,
                                    const hairpin_camera *camera,
                                    double duration_s);

// The same, but zooming out on the way, as far as the distance calls for.
hairpin_status hairpin_view_fly_to(hairpin_engine *engine,
                                   hairpin_view_id view,
                                   const hairpin_camera *camera,
                                   double duration_s);

// Gives the defaults: heading up, from behind and above the car.
hairpin_status hairpin_follow_init(hairpin_follow *out, size_t struct_size);

// Flies to the car, once there is a fix, and keeps it at the view's focal point. The view looks
// over ridges that would hide it, and loads the tiles of the route ahead. `follow` may be null.
hairpin_status hairpin_view_follow(hairpin_engine *engine,
                                   hairpin_view_id view,
                                   const hairpin_follow *follow,
                                   double duration_s);

// Whether a view still follows the car.
hairpin_status hairpin_view_is_following(hairpin_engine *engine,
                                         hairpin_view_id view,
                                         bool *out);

// Gives the defaults: north up, from straight above.
hairpin_status hairpin_overview_init(hairpin_overview *out, size_t struct_size);

// Flies to where the whole route shows inside the view's padding, and keeps it so when the route,
// the padding or the size changes. It fails if there is no route. `overview` may be null.
hairpin_status hairpin_view_overview(hairpin_engine *engine,
                                     hairpin_view_id view,
                                     const hairpin_overview *overview,
                                     double duration_s);

// Says how much of a view the host's widgets cover. The focal point, where the camera's centre
// appears, moves with the area that is left.
hairpin_status hairpin_view_set_padding(hairpin_engine *engine,
                                        hairpin_view_id view,
                                        hairpin_padding padding,
                                        double duration_s);

// Moves the focal point within that area, from (0, 0) at its top left to (1, 1) at its bottom
// right. At first it is in the middle.
hairpin_status hairpin_view_set_focus(hairpin_engine *engine,
                                      hairpin_view_id view,
                                      double x,
                                      double y,
                                      double duration_s);

// The route through one point or more.
hairpin_status hairpin_route_from_points(const hairpin_lon_lat *points,
                                         size_t count,
                                         hairpin_route **out);

// Reads GeoJSON text. Its lines are the route, in their order, and its points are waypoints.
hairpin_status hairpin_route_from_geojson(const char *text, hairpin_route **out);

// Reads GPX text: its tracks or, without any, its routes; and its waypoints.
hairpin_status hairpin_route_from_gpx(const char *text, hairpin_route **out);

// Reads an encoded polyline with 5 decimals, as Google's and OSRM's have, or 6, as Valhalla's.
hairpin_status hairpin_route_from_polyline(const char *text,
                                           uint8_t precision,
                                           hairpin_route **out);

// Reads a file of GeoJSON, GPX or an encoded polyline. This blocks.
hairpin_status hairpin_route_load(const char *path, hairpin_route **out);

// The pass road of `hairpin_scene_demo`.
hairpin_status hairpin_route_demo(hairpin_route **out);

// Frees a route. Engines keep their copies.
void hairpin_route_destroy(hairpin_route *route);

// Replaces the traffic. Where spans overlap, the one that starts later shows.
hairpin_status hairpin_route_set_traffic(hairpin_route *route,
                                         const hairpin_traffic_span *spans,
                                         size_t count);

// Replaces the other ways that the driver might take with those of up to 8 other routes.
hairpin_status hairpin_route_set_alternatives(hairpin_route *route,
                                              hairpin_route *const *others,
                                              size_t count);

// Replaces the manoeuvres, each so many ground metres along. An arrow follows the route through
// each one, until it has been passed.
hairpin_status hairpin_route_set_manoeuvres(hairpin_route *route,
                                            const double *metres,
                                            size_t count);

// Replaces the stops, which are drawn as dots.
hairpin_status hairpin_route_set_waypoints(hairpin_route *route,
                                           const hairpin_lon_lat *points,
                                           size_t count);

// The length in ground metres.
hairpin_status hairpin_route_get_length(const hairpin_route *route, double *out);

// The place so many ground metres along, held at the ends.
hairpin_status hairpin_route_get_pose(const hairpin_route *route, double metres, hairpin_pose *out);

// Shows a copy of a route in all views, or with null none. A reroute or new traffic swaps in
// whole, with no empty frame, and the progress stays.
hairpin_status hairpin_engine_set_route(hairpin_engine *engine, const hairpin_route *route);

// Says how many ground metres of the route have been travelled, where fixes do not.
hairpin_status hairpin_engine_set_progress(hairpin_engine *engine, double metres);

// The progress that was last set, or that the car had in the last frame, in ground metres.
hairpin_status hairpin_engine_get_progress(hairpin_engine *engine, double *out);

// Says where the car is, about once a second. The puck shows from the first fix on, and moves
// smoothly in between.
hairpin_status hairpin_engine_set_position(hairpin_engine *engine, const hairpin_fix *fix);

// Hides the puck until the next fix. Views that follow the car wait where they are.
hairpin_status hairpin_engine_clear_position(hairpin_engine *engine);

// Where the puck is at the engine's time. It is not found before the first fix.
hairpin_status hairpin_engine_get_position(hairpin_engine *engine,
                                           hairpin_pose *out,
                                           bool *found);

// The true height of the ground in metres. It is not found where no elevation is loaded.
hairpin_status hairpin_view_ground_height(hairpin_engine *engine,
                                          hairpin_view_id view,
                                          hairpin_lon_lat position,
                                          double *out,
                                          bool *found);

// Where a point of the ground is in a view. It may be outside the view or behind a ridge, and is
// not found behind the camera.
hairpin_status hairpin_view_ground_to_screen(hairpin_engine *engine,
                                             hairpin_view_id view,
                                             hairpin_lon_lat position,
                                             hairpin_point *out,
                                             bool *found);

// The ground that a view shows at a point. It is not found in the sky.
hairpin_status hairpin_view_screen_to_ground(hairpin_engine *engine,
                                             hairpin_view_id view,
                                             hairpin_point point,
                                             hairpin_lon_lat *out,
                                             bool *found);

// Copies RGBA pixels of 4 bytes, row after row from the top left with no gaps.
hairpin_status hairpin_image_from_rgba(uint32_t width,
                                       uint32_t height,
                                       const void *pixels,
                                       hairpin_image **out);

// Reads a PNG, JPEG or WebP file. This blocks.
hairpin_status hairpin_image_load(const char *path, hairpin_image **out);

// Frees the handle. What shows the image keeps it.
void hairpin_image_destroy(hairpin_image *image);

// Gives the defaults: centred, with black words of 14 px and a white halo below the image.
hairpin_status hairpin_marker_init(hairpin_marker *out, size_t struct_size);

// Adds a marker to all views. It stays through changes of scene, until it is removed.
hairpin_status hairpin_marker_add(hairpin_engine *engine,
                                  const hairpin_marker *marker,
                                  hairpin_marker_id *out);

// Replaces a marker with another under the same id. If that fails, the old one stays.
hairpin_status hairpin_marker_set(hairpin_engine *engine,
                                  hairpin_marker_id id,
                                  const hairpin_marker *marker);

// Moves a marker.
hairpin_status hairpin_marker_move(hairpin_engine *engine,
                                   hairpin_marker_id id,
                                   hairpin_lon_lat position);

// Removes a marker.
hairpin_status hairpin_marker_remove(hairpin_engine *engine, hairpin_marker_id id);

// Finds the markers, labels and features that a view's last frame showed within `radius_px` of a
// point. The radius is at most 100. This blocks while it decodes the tiles under the point again.
hairpin_status hairpin_view_pick(hairpin_engine *engine,
                                 hairpin_view_id view,
                                 hairpin_point point,
                                 double radius_px,
                                 hairpin_picks **out);

// The same for markers alone, which does not block.
hairpin_status hairpin_view_pick_markers(hairpin_engine *engine,
                                         hairpin_view_id view,
                                         hairpin_point point,
                                         double radius_px,
                                         hairpin_picks **out);

// How many things were picked. For null, 0.
size_t hairpin_picks_count(const hairpin_picks *picks);

// One of them.
hairpin_status hairpin_picks_get(const hairpin_picks *picks, size_t index, hairpin_picked *out);

// One property of one of them. They are sorted by key.
hairpin_status hairpin_picks_get_property(const hairpin_picks *picks,
                                          size_t index,
                                          size_t property,
                                          hairpin_property *out);

// Frees what a pick found.
void hairpin_picks_destroy(hairpin_picks *picks);

// The totals so far.
hairpin_status hairpin_engine_get_stats(hairpin_engine *engine, hairpin_stats *out);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* HAIRPIN_H */
