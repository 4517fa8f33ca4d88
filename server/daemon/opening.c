// The matches that a daemon starts with.
#include "server/daemon/opening.h"

#include "base/error.h"
#include "formats/recording/chunks.h"
#include "server/cluster/cluster.h"
#include "server/net/log.h"

static match_settings settings_of(const hub *self, restored_match *restored) {
    match_settings settings = self->defaults;
    settings.scene = restored->name;
    settings.kept = true;
    match_unpack_settings(restored->settings, &restored->arena, &settings);
    return settings;
}

room *open_restored(hub *self, match_origin origin) {
    match_settings settings = settings_of(self, origin.restored);
    room *opened = room_open(self, origin.restored->name, &settings, origin);
    log_info("a match is resumed", LOG_TEXT("match", opened->name),
             LOG_NUMBER("tick", opened->news.status.tick), LOG_TEXT("from", origin.restored->path));
    return opened;
}

static void take_unfinished(void *user, restored_match *restored) {
    orr_error error;
    if (room_check_name(user, restored->name, &error))
        open_restored(user, (match_origin){.restored = restored, .same_recording = true});
    else
        log_error("a match cannot be resumed", LOG_TEXT("from", restored->path),
                  LOG_TEXT("error", error.message));
}

// If it has been resumed, or another node has it, that one goes on.
static bool open_own(hub *self, const char *name, match_settings settings, match_origin origin,
                     orr_error *error) {
    settings.kept = true;
    if (self->cluster) return cluster_open_first_match(self->cluster, name, &settings, origin, error);
    if (!room_find(self, name)) room_open(self, name, &settings, origin);
    return true;
}

static bool open_branch(hub *self, const opening *given, const restore_options *options, orr_error *error) {
    restored_match restored = {0};
    bool good = restore_branch(&restored, given->scene,
                               given->from_tick ? *given->from_tick : RESTORE_LAST_TICK, options, error);
    if (good && !room_find(self, restored.name)) {
        match_settings settings = settings_of(self, &restored);
        settings.lockstep = self->defaults.lockstep;
        uint64_t tick = orr_world_tick(restored.simulation.world);
        good = (room_check_name(self, restored.name, error) &&
                open_own(self, restored.name, settings, (match_origin){.restored = &restored}, error)) ||
               orr_blame_file(given->scene, error);
        if (room_find(self, restored.name))
            log_info("a match branches from a recording", LOG_TEXT("match", restored.name),
                     LOG_NUMBER("tick", tick), LOG_TEXT("from", restored.path));
    }
    restored_match_free(&restored);
    return good;
}

static bool open_scene(hub *self, opening *given, const char *scene, orr_error *error) {
    simulation_def def = {scene, .limits = self->stage.limits, .recorded = true, .served = true};
    simulation loaded;
    bool good = simulation_load(&loaded, &def, error);
    if (good) {
        given->own_name = label_of(loaded.name);
        self->stage.own_name = given->own_name.text;
        self->stage.own_scene = scene;
        if (given->reloader) reloader_start(given->reloader, self, &def, &loaded);
        match_settings settings = self->defaults;
        settings.scene = given->own_name.text;
        good = open_own(self, settings.scene, settings, (match_origin){.loaded = &loaded}, error);
        room *own = room_find(self, settings.scene);
        if (own) own->number = 0; // resumed or not, it is the one that a hello gets by default
    }
    simulation_close(&loaded);
    return good;
}

bool open_first_matches(hub *self, opening *given, orr_error *error) {
    bool branching = given->scene && orr_is_recording(given->scene);
    if (given->from_tick && !branching)
        return orr_fail(error, ORR_INVALID, "orrery serve: --from needs a recording in place of SCENE");
    if (given->reloader && (branching || !given->scene))
        return orr_fail(error, ORR_INVALID, "orrery serve: --watch needs a scene file to watch");
    restore_options options = {.host = scheduler_host(self->stage.scheduler), .limits = self->stage.limits};
    if (given->resume_from) restore_unfinished(given->resume_from, &options, take_unfinished, self);
    if (branching) return open_branch(self, given, &options, error);
    if (!given->scene &&
        (self->stage.folder || self->directory.count > 0 || cluster_has_matches(self->cluster)))
        return true;
    return open_scene(self, given, given->scene ? given->scene : "demo", error);
}
