// A match as it is simulated.
#include "server/simulation.h"

#include "base/error.h"
#include "formats/recording/chunks.h"
#include "formats/scene.h"
#include "schema/text.h"
#include "server/output.h"

#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

const flag script_flags[] = {{{ORR_FIELD("--commands", orr_label, simulation_options, commands)},
                              "FILE",
                              "apply these commands: JSON Lines, each with its tick"},
                             {0}};

const flag rules_flags[] = {
    {{ORR_FIELD("--rules-steps", orr_whole, orr_rules_limits, steps), ORR_RANGE(1000, 1000000000)},
     "N",
     "the most work that a script may do in a tick (1000000)"},
    {{ORR_FIELD("--rules-memory", orr_whole, orr_rules_limits, memory_mib), ORR_RANGE(1, 1024)},
     "MIB",
     "the most memory that a script may hold (16)"},
    {0}};

static void name_match(simulation *self) {
    const char *file = self->bundle.files.items[0]->name;
    size_t length = ORR_MIN(strcspn(file, "."), sizeof self->name - 1);
    for (size_t i = 0; i < length; i++)
        self->name[i] = (char)(isalnum((unsigned char)file[i]) || (i > 0 && file[i] == '-') ? file[i] : '_');
    if (length == 0) snprintf(self->name, sizeof self->name, "match");
}

static bool is_file(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && !S_ISDIR(status.st_mode);
}

// A file wins over a built-in scene of the same name, but a folder does not.
static void find_anywhere(simulation *self, const char *scene) {
    if (is_file(scene) || !built_in_open(scene, &self->bundle)) orr_bundle_open(&self->bundle, scene);
}

// What lies outside gets the same answer as what does not exist.
static bool find_within(simulation *self, const char *folder, const char *scene, orr_error *error) {
    char root[PATH_MAX], asked[PATH_MAX], found[PATH_MAX];
    struct stat status;
    if (realpath(folder, root) && snprintf(asked, sizeof asked, "%s/%s", root, scene) < PATH_MAX &&
        realpath(asked, found) && stat(found, &status) == 0 && S_ISREG(status.st_mode)) {
        size_t length = strcmp(root, "/") == 0 ? 0 : strlen(root);
        if (strncmp(found, root, length) == 0 && found[length] == '/') {
            orr_bundle_open(&self->bundle, found);
            return true;
        }
    }
    return built_in_open(scene, &self->bundle) ||
           orr_fail(error, ORR_NOT_FOUND,
                    "there is no scene %s; expected a built-in one, or a file in the scene folder",
                    orr_quote(scene).text);
}

static bool find_scene(simulation *self, const simulation_def *def, orr_error *error) {
    if (def->files) {
        for (uint32_t i = 0; i < def->files->files.count; i++) {
            const orr_bundle_file *file = def->files->files.items[i];
            orr_bundle_add(&self->bundle, file->name, orr_buffer_bytes(&file->bytes));
        }
        return self->bundle.files.count > 0 || orr_fail(error, ORR_NOT_FOUND, "there is no scene to load");
    }
    if (!def->folder)
        find_anywhere(self, def->scene);
    else if (!find_within(self, def->folder, def->scene, error))
        return false;
    const char *path = self->bundle.files.items[0]->path;
    if (!path || !orr_is_recording(path)) return true;
    orr_fail(error, ORR_INVALID, "this is a recording, which `orrery verify` reads; expected a scene");
    return orr_blame_file(def->scene, error);
}

static bool reseed(orr_world *world, uint64_t seed, orr_error *error) {
    orr_settings settings = orr_world_settings(world);
    settings.seed = seed;
    return orr_world_configure(world, &settings, error);
}

bool simulation_load(simulation *self, const simulation_def *def, orr_error *error) {
    *self = (simulation){.bundle.keep = def->recorded};
    if (!find_scene(self, def, error)) return false;
    name_match(self);
    self->world = orr_scene_load(&self->bundle, error);
    return self->world && (!def->seed || reseed(self->world, *def->seed, error));
}

bool simulation_open(simulation *self, const char *scene, const simulation_options *given, bool recorded,
                     orr_error *error) {
    *self = (simulation){0};
    simulation_def def = {scene, .limits = given->limits, .recorded = recorded};
    if (!check_host_options(&given->host, error) || !simulation_load(self, &def, error)) return false;
    if (given->commands && !orr_script_open(&self->script, given->commands, error)) return false;
    self->pool = pool_create(given->host.threads, error);
    if (!self->pool) return false;
    self->host = pool_host(self->pool, given->host.simd);
    return orr_world_set_host(self->world, &self->host, error);
}

void simulation_close(simulation *self) {
    orr_rules_destroy(self->rules);
    if (self->world) orr_world_destroy(self->world);
    pool_destroy(self->pool);
    orr_script_free(&self->script);
    orr_bundle_free(&self->bundle);
    orr_buffer_free(&self->params);
    ORR_RELEASE_ARRAY(&self->commands);
    ORR_RELEASE_ARRAY(&self->outcomes);
}

void simulation_advance(simulation *self, const orr_command *commands, size_t count) {
    size_t ruled = 0;
    const orr_command *decided = orr_rules_decide(self->rules, &ruled);
    self->ruled = (uint32_t)ruled;
    ORR_RESIZE(&self->commands, ruled + count);
    ORR_RESIZE(&self->outcomes, ruled + count);
    orr_copy(self->commands.items, decided, ruled * sizeof *decided);
    if (count) orr_copy(&self->commands.items[ruled], commands, count * sizeof *commands);
    orr_world_step(self->world, self->commands.items, self->commands.count, self->outcomes.items);
    orr_rules_observe(self->rules, self->outcomes.items);
}

bool simulation_goes_on(const simulation *self, uint64_t last_tick) {
    return orr_world_tick(self->world) < last_tick && !orr_world_ended(self->world, NULL);
}

bool simulation_step(simulation *self, orr_error *error) {
    uint64_t tick = orr_world_tick(self->world) + 1;
    orr_script_advance(&self->script, tick);
    simulation_advance(self, self->script.commands.items, self->script.commands.count);
    for (uint32_t i = 0; i < self->script.commands.count; i++) {
        const orr_error *refusal = &self->outcomes.items[self->ruled + i].error;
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
