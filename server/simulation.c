// A world made from the command line's scene.
#include "server/simulation.h"

#include "base/error.h"
#include "formats/recording/chunks.h"
#include "formats/scene.h"
#include "server/output.h"

#include <ctype.h>
#include <inttypes.h>
#include <sys/stat.h>

// The assembler reads the file, so the Makefile names examples/scenes as something that this depends on.
#define EMBED(symbol, file)                                                                                  \
    __asm__(".pushsection .rodata\n" #symbol ": .incbin \"examples/scenes/" file                             \
            "\"\n.byte 0\n.popsection");                                                                     \
    extern const char(symbol)[] __attribute__((visibility("hidden")))

EMBED(demo_scene, "demo.json");
EMBED(potential_scene, "potential.json");
EMBED(flock_scene, "flock.json");
EMBED(maze_scene, "maze.json");
EMBED(maze_map, "maze.map");
EMBED(guards_scene, "guards.json");

typedef struct built_in {
    const char *name, *text;
    const char *file_name, *file_text; // that the scene names, or NULL
} built_in;

static const built_in built_in_scenes[] = {
    {.name = "demo", demo_scene},     {.name = "potential", potential_scene},
    {.name = "flock", flock_scene},   {.name = "maze", maze_scene, "maze.map", maze_map},
    {.name = "guards", guards_scene},
};

// A file wins over a built-in scene of the same name, but a folder does not.
static const built_in *find_built_in(const char *name) {
    struct stat status;
    if (stat(name, &status) == 0 && !S_ISDIR(status.st_mode)) return NULL;
    for (size_t i = 0; i < ORR_COUNT_OF(built_in_scenes); i++)
        if (strcmp(built_in_scenes[i].name, name) == 0) return &built_in_scenes[i];
    return NULL;
}

static void add_text(orr_bundle *bundle, const char *name, const char *text) {
    orr_bundle_add(bundle, name, (orr_bytes){(const uint8_t *)text, strlen(text)});
}

static void name_match(simulation *self) {
    const char *file = self->bundle.files.items[0]->name;
    size_t length = ORR_MIN(strcspn(file, "."), sizeof self->name - 1);
    for (size_t i = 0; i < length; i++)
        self->name[i] = (char)(isalnum((unsigned char)file[i]) || (i > 0 && file[i] == '-') ? file[i] : '_');
    if (length == 0) snprintf(self->name, sizeof self->name, "match");
}

static bool load_scene(simulation *self, const char *scene, orr_error *error) {
    if (orr_is_recording(scene)) {
        orr_fail(error, ORR_INVALID, "this is a recording, which `orrery verify` reads; expected a scene");
        return orr_blame_file(scene, error);
    }
    const built_in *found = find_built_in(scene);
    if (found)
        add_text(&self->bundle, scene, found->text);
    else
        orr_bundle_open(&self->bundle, scene);
    if (found && found->file_name) add_text(&self->bundle, found->file_name, found->file_text);
    name_match(self);
    self->world = orr_scene_load(&self->bundle, error);
    return self->world != NULL;
}

bool simulation_open(simulation *self, const options *given, orr_error *error) {
    *self = (simulation){.bundle.keep = given->record != NULL};
    if (!load_scene(self, given->input, error)) return false;
    if (given->commands && !orr_script_open(&self->script, given->commands, error)) return false;
    self->pool = pool_create(given->threads, error);
    if (!self->pool) return false;
    self->host = pool_host(self->pool, given->simd);
    return orr_world_set_host(self->world, &self->host, error);
}

void simulation_close(simulation *self) {
    if (self->world) orr_world_destroy(self->world);
    pool_destroy(self->pool);
    orr_script_free(&self->script);
    orr_bundle_free(&self->bundle);
    ORR_RELEASE_ARRAY(&self->outcomes);
}

bool simulation_goes_on(const simulation *self, uint64_t last_tick) {
    return orr_world_tick(self->world) < last_tick && !orr_world_ended(self->world, NULL);
}

bool simulation_step(simulation *self, orr_error *error) {
    uint64_t tick = orr_world_tick(self->world) + 1;
    orr_script_advance(&self->script, tick);
    ORR_RESIZE(&self->outcomes, self->script.commands.count);
    orr_world_step(self->world, self->script.commands.items, self->outcomes.count, self->outcomes.items);
    for (uint32_t i = 0; i < self->outcomes.count; i++) {
        const orr_error *refusal = &self->outcomes.items[i].error;
        if (refusal->status == ORR_OK) continue;
        orr_fail(error, refusal->status, "at tick %" PRIu64 ", %s", tick, refusal->message);
        return orr_script_blame(&self->script, i, error);
    }
    return true;
}

void simulation_mention_unused_commands(const simulation *self) {
    uint32_t unused = self->script.lines.count - self->script.taken;
    if (unused)
        say("%s: note: the run stopped at tick %" PRIu64 ", before %u of the commands were due",
            self->script.source.name, orr_world_tick(self->world), unused);
}
