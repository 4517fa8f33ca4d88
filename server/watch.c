// Watching a scene's files. It polls, which sees an editor's rename and a network folder as well as a write.
#include "server/watch.h"

#include "base/hash.h"

#include <sys/stat.h>

struct watch {
    simulation_def def;
    orr_arena arena;      // owns what `def` points to
    orr_buffer paths;     // each with its terminator
    uint64_t tried, seen; // stamps: of the files as they were last loaded, and as they were at the last poll
};

static uint64_t stamp_files(const watch *self) {
    uint64_t stamp = 0;
    for (size_t at = 0; at < self->paths.size;) {
        const char *path = (const char *)self->paths.data + at;
        struct stat status;
        if (stat(path, &status) != 0) status = (struct stat){0};
        int64_t facts[] = {(int64_t)status.st_ino, status.st_size, status.st_ctim.tv_sec,
                           status.st_ctim.tv_nsec};
        stamp = orr_hash_bytes(facts, sizeof facts, stamp);
        at += strlen(path) + 1;
    }
    return stamp;
}

// A load that fails has named the files up to the one at fault, and only those can mend it.
// Gives whether the list has changed.
static bool list_files(watch *self, const orr_bundle *bundle) {
    orr_buffer paths = {0};
    for (uint32_t i = 0; i < bundle->files.count; i++) {
        const char *path = bundle->files.items[i]->path;
        if (!path) continue;
        if (bundle->root) {
            orr_buffer_append(&paths, bundle->root, strlen(bundle->root));
            orr_buffer_append(&paths, "/", 1);
        }
        orr_buffer_append(&paths, path, strlen(path) + 1);
    }
    bool changed = paths.size &&
                   (paths.size != self->paths.size || memcmp(paths.data, self->paths.data, paths.size) != 0);
    orr_buffer_free(changed ? &self->paths : &paths);
    if (changed) self->paths = paths;
    return changed;
}

watch *watch_create(const simulation_def *def, const simulation *loaded) {
    watch *self = orr_alloc(sizeof *self);
    self->def = *def;
    self->def.scene = orr_arena_string(&self->arena, def->scene);
    self->def.folder = orr_arena_string(&self->arena, def->folder);
    self->def.params.data = orr_arena_copy(&self->arena, def->params.data, def->params.size);
    if (def->seed) self->def.seed = orr_arena_copy(&self->arena, def->seed, sizeof *def->seed);
    list_files(self, &loaded->bundle);
    self->tried = self->seen = stamp_files(self);
    return self;
}

void watch_destroy(watch *self) {
    if (!self) return;
    orr_arena_free(&self->arena);
    orr_buffer_free(&self->paths);
    orr_free(self);
}

// Tries the first tick's hooks on rules of their own, so that the match starts with none of them run.
static bool rules_start(simulation *sim, orr_error *error) {
    if (!sim->rules) return true;
    orr_rules *untouched = simulation_make_rules(sim, sim->world, error);
    if (!untouched) return false;
    size_t count = 0;
    orr_rules_decide(sim->rules, &count);
    bool good = simulation_rules_hold(sim, error);
    orr_rules_destroy(sim->rules);
    sim->rules = untouched;
    return good;
}

watch_news watch_poll(watch *self, simulation *fresh, orr_error *error) {
    uint64_t before = self->seen;
    self->seen = stamp_files(self);
    // Files that are still being written get another period.
    if (self->seen == self->tried || self->seen != before) return WATCH_QUIET;
    bool good = simulation_load(fresh, &self->def, error) && rules_start(fresh, error);
    if (list_files(self, &fresh->bundle)) self->seen = stamp_files(self);
    self->tried = self->seen;
    if (!good) simulation_close(fresh);
    return good ? WATCH_RELOADED : WATCH_BROKEN;
}
