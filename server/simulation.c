// A match as it is simulated.
#include "server/simulation.h"

#include "base/error.h"
#include "formats/recording/chunks.h"
#include "formats/scene.h"
#include "proto/codec.h"
#include "schema/text.h"
#include "server/output.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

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

// A file wins over a built-in scene of the same name, but a folder does not.
static bool open_built_in(simulation *self, const simulation_def *def) {
    char path[PATH_MAX];
    struct stat status;
    snprintf(path, sizeof path, "%s%s%s", def->folder ? def->folder : "", def->folder ? "/" : "", def->scene);
    return (stat(path, &status) != 0 || S_ISDIR(status.st_mode)) && built_in_open(def->scene, &self->bundle);
}

// A bare name that is no file was probably meant for a built-in scene.
static bool refuse_bare_name(const char *wanted, orr_error *error) {
    char names[160] = "", name[64];
    for (size_t i = 0, used = 0; built_in_name(i, name) && used < sizeof names; i++)
        used += (size_t)snprintf(names + used, sizeof names - used, "%s%s", i ? ", " : "", name);
    orr_fail(error, ORR_NOT_FOUND, "cannot read it: %s; expected a scene file, or one of %s",
             strerror(ENOENT), names);
    return orr_blame_file(wanted, error);
}

static bool find_scene(simulation *self, const simulation_def *def, orr_error *error) {
    if (def->files) {
        for (uint32_t i = 0; i < def->files->files.count; i++) {
            const orr_bundle_file *file = def->files->files.items[i];
            orr_bundle_add(&self->bundle, file->name, orr_buffer_bytes(&file->bytes));
        }
        return self->bundle.files.count > 0 || orr_fail(error, ORR_NOT_FOUND, "there is no scene to load");
    }
    if (open_built_in(self, def)) return true;
    if (!def->folder && !strpbrk(def->scene, "/.") && access(def->scene, F_OK) != 0 && errno == ENOENT)
        return refuse_bare_name(def->scene, error);
    if (def->folder)
        orr_bundle_open_within(&self->bundle, def->folder, def->scene);
    else
        orr_bundle_open(&self->bundle, def->scene);
    if (def->folder || !orr_is_recording(def->scene)) return true;
    orr_fail(error, ORR_INVALID, "this is a recording, which `orrery verify` reads; expected a scene");
    return orr_blame_file(def->scene, error);
}

typedef struct script_reader {
    simulation *sim;
    orr_source latest;
} script_reader;

static bool read_script(void *user, const char *name, orr_bytes *text, orr_error *error) {
    script_reader *reader = user;
    orr_bundle *bundle = &reader->sim->bundle;
    const orr_source *source = &reader->sim->scene.script;
    if (strcmp(name, reader->sim->scene.rules) != 0) {
        orr_bundle_file *file = orr_bundle_find(bundle, name);
        if (!file) return orr_fail(error, ORR_NOT_FOUND, "the file %s is missing", orr_quote(name).text);
        orr_buffer_free(&reader->latest.bytes);
        if (!orr_bundle_read(bundle, file, &reader->latest, error) ||
            !orr_source_decode(&reader->latest, error))
            return false;
        source = &reader->latest;
    }
    *text = orr_buffer_bytes(&source->bytes);
    return true;
}

// A script knows its files by the scene's names for them. This is what makes paths of those.
static int folder_length(const simulation *self) {
    const orr_bundle_file *scene = self->bundle.files.items[0];
    return scene->path && self->scene.rules[0] != '/' ? (int)(strlen(scene->path) - strlen(scene->name)) : 0;
}

static bool blame_script(const simulation *self, orr_error fault, orr_error *error) {
    const char *path = self->bundle.files.items[0]->path;
    return orr_fail(error, fault.status, "%.*s%s", folder_length(self), path ? path : "", fault.message);
}

orr_rules *simulation_make_rules(simulation *self, orr_world *world, orr_error *error) {
    script_reader reader = {self};
    orr_rules_def def = {world, self->scene.rules, self->scene.params, self->limits, read_script, &reader};
    orr_error fault;
    orr_rules *rules = orr_rules_create(&def, &fault);
    orr_buffer_free(&reader.latest.bytes);
    if (!rules) blame_script(self, fault, error);
    return rules;
}

bool simulation_rules_hold(const simulation *self, orr_error *error) {
    const orr_error *fault = orr_rules_fault(self->rules);
    return !fault || blame_script(self, *fault, error);
}

bool simulation_load(simulation *self, const simulation_def *def, orr_error *error) {
    *self = (simulation){.bundle.keep = def->recorded, .limits = def->limits};
    if (!find_scene(self, def, error)) return false;
    name_match(self);
    orr_scene_options options = {def->seed != NULL, def->seed ? *def->seed : 0, def->params,
                                 def->served ? &orr_msgpack : NULL};
    self->world = orr_scene_load_with(&self->bundle, &options, &self->scene, error);
    orr_buffer_append(&self->params, self->scene.params.data, self->scene.params.size);
    if (!self->world || !self->scene.rules) return self->world != NULL;
    self->rules = simulation_make_rules(self, self->world, error);
    return self->rules != NULL;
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
    orr_scene_free(&self->scene);
    orr_bundle_free(&self->bundle);
    orr_buffer_free(&self->params);
    ORR_RELEASE_ARRAY(&self->commands);
    ORR_RELEASE_ARRAY(&self->outcomes);
}

static void note_rules_done(const simulation *self) {
    if (self->rules && self->host.phase_done) self->host.phase_done(self->host.phase_user, RULES_PHASE);
}

void simulation_advance(simulation *self, const orr_command *commands, size_t count) {
    size_t ruled = 0;
    const orr_command *decided = orr_rules_decide(self->rules, &ruled);
    self->ruled = (uint32_t)ruled;
    ORR_RESIZE(&self->commands, ruled + count);
    ORR_RESIZE(&self->outcomes, ruled + count);
    orr_copy(self->commands.items, decided, ruled * sizeof *decided);
    if (count) orr_copy(&self->commands.items[ruled], commands, count * sizeof *commands);
    note_rules_done(self);
    orr_world_step(self->world, self->commands.items, self->commands.count, self->outcomes.items);
    orr_rules_observe(self->rules, self->outcomes.items);
    note_rules_done(self);
}

bool simulation_goes_on(const simulation *self, uint64_t last_tick) {
    return orr_world_tick(self->world) < last_tick && !orr_world_ended(self->world, NULL);
}

void simulation_say_notes(simulation *self) {
    const char *path = self->bundle.files.items[0]->path;
    for (const char *note; (note = orr_rules_next_note(self->rules));)
        say("%.*s%s", folder_length(self), path ? path : "", note);
}

static bool rules_ended_it(const simulation *self) {
    return self->ruled > 0 && self->commands.items[self->ruled - 1].type == ORR_DO_END;
}

bool simulation_step(simulation *self, orr_error *error) {
    uint64_t tick = orr_world_tick(self->world) + 1;
    orr_script_advance(&self->script, tick);
    simulation_advance(self, self->script.commands.items, self->script.commands.count);
    simulation_say_notes(self);
    if (!simulation_rules_hold(self, error)) return false;
    for (uint32_t i = 0; i < self->script.commands.count; i++) {
        const orr_error *refusal = &self->outcomes.items[self->ruled + i].error;
        if (refusal->status == ORR_OK || (refusal->status == ORR_ENDED && rules_ended_it(self))) continue;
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
