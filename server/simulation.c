// A world made from the command line's scene.
#include "server/simulation.h"

#include "base/error.h"
#include "formats/recording/chunks.h"
#include "formats/scene.h"
#include "server/output.h"

#include <ctype.h>
#include <inttypes.h>
#include <sys/stat.h>

const flag script_flags[] = {{{ORR_FIELD("--commands", orr_label, simulation_options, commands)},
                              "FILE",
                              "apply these commands: JSON Lines, each with its tick"},
                             {0}};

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
    // A file wins over a built-in scene of the same name, but a folder does not.
    struct stat status;
    bool on_disk = stat(scene, &status) == 0 && !S_ISDIR(status.st_mode);
    if (on_disk || !built_in_open(scene, &self->bundle)) orr_bundle_open(&self->bundle, scene);
    name_match(self);
    self->world = orr_scene_load(&self->bundle, error);
    return self->world != NULL;
}

bool simulation_open(simulation *self, const char *scene, const simulation_options *given, bool recorded,
                     orr_error *error) {
    *self = (simulation){.bundle.keep = recorded};
    if (!check_host_options(&given->host, error) || !load_scene(self, scene, error)) return false;
    if (given->commands && !orr_script_open(&self->script, given->commands, error)) return false;
    self->pool = pool_create(given->host.threads, error);
    if (!self->pool) return false;
    self->host = pool_host(self->pool, given->host.simd);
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
