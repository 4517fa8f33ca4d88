// A match's episodes: each is one world, from its loading or restoring to its end, with one recording.
#include "server/daemon/match/state.h"

#include "base/error.h"
#include "schema/fields.h"
#include "schema/schema.h"
#include "schema/text.h"
#include "server/net/log.h"

// Guesses, for until they have been measured.
enum { TICK_NS_A_BODY = 500, LOAD_NS_A_BODY = 5000 };

#define SETTING(key, member, type) ORR_FIELD(key, type, match_settings, member)

static const orr_field setting_fields[] = {
    {SETTING("scene", scene, orr_label), .required = ORR_ALWAYS},
    {SETTING("seed", seed, orr_whole), ORR_RANGE(0, ORR_MAX_ID),
     .given_at = offsetof(match_settings, has_seed)},
    {SETTING("params", params, orr_any_map)},
    {SETTING("lockstep", lockstep, orr_bools)},
    {SETTING("players", players, orr_whole), ORR_RANGE(1, ORR_MAX_PLAYERS), .required = ORR_ALWAYS},
    {SETTING("step_timeout", step_timeout_s, orr_doubles), ORR_STEP_TIMEOUTS, .required = ORR_ALWAYS},
    {SETTING("kept", kept, orr_bools)},
};

static const orr_table settings_table = {"a match's settings", ORR_ROWS(match_settings, setting_fields),
                                         .skips_unknown_keys = true};

void match_unpack_settings(orr_bytes packed, orr_arena *arena, match_settings *settings) {
    match_settings read;
    if (packed.size && orr_unpack_struct(&settings_table, &packed, arena, &read, NULL)) *settings = read;
}

// `from` is the restored match whose file it goes on in, or NULL.
static void start_recording(match *self, restored_match *from) {
    archive *folder = self->stage->archive;
    if (!folder) return;
    orr_buffer settings = {0};
    orr_pack_struct(&settings_table, &self->settings, &settings);
    recorded_match start = {.name = self->name,
                            .epoch = self->epoch,
                            .simulation = &self->simulation,
                            .settings = orr_buffer_bytes(&settings),
                            .seats = members_as_seats(self),
                            .seat_count = self->members.count,
                            .paused = self->paused,
                            .vault = self->vault};
    self->recorder = from ? recorder_resume(folder, &start, from) : recorder_start(folder, &start);
    orr_buffer_free(&settings);
    if (from && has_ended(self)) recorder_end(self->recorder, world_of(self), true);
}

// Takes the simulation, and leaves it empty.
static void begin(match *self, simulation *loaded, restored_match *from) {
    self->simulation = *loaded;
    *loaded = (simulation){0};
    self->host = NULL;
    self->period_ns = 1e9 / orr_world_settings(world_of(self)).tick_rate;
    self->impatient_until = 0;
    uint64_t bodies = orr_world_counts(world_of(self)).bodies;
    if (self->times.ticks == 0) self->times.cost_ns = self->times.peak_ns = bodies * TICK_NS_A_BODY;
    if (!self->load_ns) self->load_ns = (bodies + 1) * LOAD_NS_A_BODY;
    tick_set_clock(self);
    start_recording(self, from);
}

void episode_adopt(match *self, match_origin origin) {
    restored_match *restored = origin.restored;
    if (restored) {
        self->epoch = restored->epoch;
        self->paused = restored->paused;
        members_restore(self, &restored->seats);
    }
    begin(self, restored ? &restored->simulation : origin.loaded, origin.same_recording ? restored : NULL);
}

void episode_close(match *self, bool finished) {
    if (self->recorder) {
        if (!has_ended(self)) recorder_end(self->recorder, world_of(self), finished);
        // Acks that are on their way still ask it about their ticks, so it follows them.
        parcel *done = parcel_create(RECORDER_PARCEL);
        done->recorder = self->recorder;
        if (self->vault) done->mark = recorder_mark(self->recorder);
        post(self, done);
    }
    self->recorder = NULL;
    simulation_close(&self->simulation);
    self->simulation = (simulation){0};
}

// Every simulation keeps its files, so that a reset reads no disk.
static bool load(match *self, simulation *fresh, simulation_def def, parcel *request) {
    def.limits = self->stage->limits;
    def.recorded = def.served = true;
    orr_error error;
    uint64_t began_ns = uv_hrtime();
    if (simulation_load(fresh, &def, &error)) {
        self->load_ns = uv_hrtime() - began_ns;
        return true;
    }
    simulation_close(fresh);
    parcel_refuse(request, &error);
    return false;
}

static bool load_named(match *self, simulation *fresh, parcel *request) {
    const stage *shared = self->stage;
    const match_settings *settings = &self->settings;
    simulation_def def = {settings->scene, shared->folder,
                          .seed = settings->has_seed ? &settings->seed : NULL, .params = settings->params};
    orr_bundle built_in = {.keep = true};
    if (shared->own_name && strcmp(def.scene, shared->own_name) == 0) {
        def.scene = shared->own_scene;
        def.folder = NULL;
    } else if (!def.folder && built_in_open(def.scene, &built_in)) {
        def.files = &built_in;
    } else if (!def.folder) {
        orr_error error;
        orr_fail(&error, ORR_NOT_FOUND,
                 "there is no built-in scene %s, and the daemon has no --scenes folder",
                 orr_quote(def.scene).text);
        parcel_refuse(request, &error);
        return false;
    }
    bool loaded = load(self, fresh, def, request);
    orr_bundle_free(&built_in);
    return loaded;
}

static void write_epoch(const match *self, parcel *request) {
    orr_writer writer;
    orr_write_string(orr_key(open_details(request, &writer), "match"), self->name);
    orr_write_number(orr_key(&writer, "epoch"), (double)self->epoch);
    orr_close(&writer);
}

void episode_load(match *self, parcel *request) {
    simulation fresh;
    if (load_named(self, &fresh, request)) {
        self->paused = parcel_decode(request, &self->scratch).paused;
        begin(self, &fresh, NULL);
        post_news(self);
        write_epoch(self, request);
        log_info("a match was created", LOG_TEXT("match", self->name),
                 LOG_TEXT("scene", self->settings.scene));
    }
    post_when_written(self, request, WRITE_NOW);
}

static void replace(match *self, simulation *fresh) {
    const char *reason = "the match began a new episode";
    steps_refuse_all(self, ORR_CONFLICT, reason);
    tick_refuse_waiting(self, ORR_CONFLICT, reason);
    episode_close(self, true);
    self->epoch++;
    begin(self, fresh, NULL);
    members_introduce(self);
    post_news(self);
    post_frame(self, FEED_NEW_WORLD);
}

void episode_reset(match *self, parcel *request) {
    if (self->stalled) {
        post_refusal(self, request, ORR_SYSTEM_ERROR, "the match cannot record a new episode now; try again");
        return;
    }
    orr_message message = parcel_decode(request, &self->scratch);
    const match_settings *settings = &self->settings;
    simulation_def def = {.files = &self->simulation.bundle};
    if (message.has_seed || settings->has_seed) def.seed = message.has_seed ? &message.seed : &settings->seed;
    orr_buffer params = {0};
    orr_error error;
    if (!orr_merge_props(settings->params, message.params, &params, &error)) parcel_refuse(request, &error);
    def.params = orr_buffer_bytes(&params);
    simulation fresh;
    bool loaded = !request->verdict.refusal && load(self, &fresh, def, request);
    orr_buffer_free(&params);
    if (!loaded) {
        post(self, request);
        return;
    }
    members_hear(self, request);
    replace(self, &fresh);
    steps_begin(self, request);
}

void episode_reload(match *self, parcel *request) {
    replace(self, request->fresh);
    post(self, request);
}
