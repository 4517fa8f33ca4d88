// The tick's half of a recorder: it copies what happened, and hands it over.
#include "server/record/recorder.h"

#include "base/error.h"
#include "orrery/state.h"
#include "proto/messages.h"
#include "schema/text.h"
#include "server/record/pace.h"
#include "server/record/restore.h"
#include "server/record/spool.h"
#include "server/stream/camera.h"

#include <math.h>
#include <time.h>

// A failover simulates the ticks since the last saved state, while its players wait.
enum { SECONDS_BETWEEN_STATES = 30, SECONDS_BETWEEN_STATES_IN_A_VAULT = 10 };

struct recorder {
    spool *out;
    orr_record about; // what each of its segments says
    orr_arena arena;  // of that
    uint64_t ticks_between_frames, ticks_between_states;

    orr_seats seats;
    orr_buffer script, commands;
    camera *lens;
    size_t noted_events;             // that the camera keeps for its next frame
    uint64_t frame_tick, state_tick; // of the last of each
    size_t sent;                     // commands and inputs, since the last hurry
    uint64_t shared_until;           // the tick up to which the match counts as busy
    bool paused, ended;
};

static orr_record record_of(const orr_world *world) {
    return (orr_record){.tick = orr_world_tick(world), .hash = orr_world_hash(world)};
}

// Copying a world is many times quicker than saving it, which is left to the writing thread.
static batch_entry state_entry(recorder *self, const orr_world *world) {
    batch_entry entry = {ORR_STATE_CHUNK, .record = record_of(world), .world = orr_world_create()};
    orr_world_copy(entry.world, world);
    entry.record.seats = (orr_seat_list){self->seats.list.items, self->seats.list.count};
    entry.record.script = orr_buffer_bytes(&self->script);
    self->state_tick = entry.record.tick;
    return entry;
}

static batch_entry frame_entry(recorder *self, const orr_world *world) {
    self->frame_tick = orr_world_tick(world);
    self->noted_events = 0;
    return (batch_entry){ORR_TRACK_CHUNK, .record = {self->frame_tick},
                         .shown = camera_capture(self->lens, world)};
}

static batch_entry pace_entry(const recorder *self, const orr_world *world) {
    return (batch_entry){PACE_CHUNK, .record = {orr_world_tick(world)}, .paused = self->paused};
}

static void start_segment(recorder *self, const orr_world *world) {
    char started[32];
    time_t now = time(NULL);
    strftime(started, sizeof started, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &(struct tm){0}));
    camera_destroy(self->lens);
    self->lens = camera_create();
    batch_entry entries[] = {{ORR_SEGMENT_CHUNK, .record = self->about},
                             state_entry(self, world),
                             frame_entry(self, world),
                             pace_entry(self, world)};
    entries[0].record.tick = orr_world_tick(world);
    entries[0].record.hash = orr_world_hash(world);
    entries[0].record.started = started;
    spool_add(self->out, entries, ORR_COUNT_OF(entries) - !self->paused);
    spool_hurry(self->out, false);
}

static orr_bytes keep(recorder *self, orr_bytes bytes) {
    return (orr_bytes){orr_arena_copy(&self->arena, bytes.data, bytes.size), bytes.size};
}

// Gives whether it is another than the last.
static bool take_script(recorder *self, orr_bytes state) {
    if (state.size == self->script.size &&
        (state.size == 0 || memcmp(state.data, self->script.data, state.size) == 0))
        return false;
    self->script.size = 0;
    orr_buffer_append(&self->script, state.data, state.size);
    return true;
}

// `file` is a reel that knows where to write.
static recorder *start(archive *owner, const recorded_match *match, reel file) {
    const simulation *sim = match->simulation;
    double tick_rate = orr_world_settings(sim->world).tick_rate;
    recorder *self = orr_alloc(sizeof *self);
    self->out = orr_alloc(sizeof *self->out);
    self->out->owner = owner;
    self->out->vault = match->vault;
    self->out->file = file;
    self->paused = match->paused;
    snprintf(self->out->match, sizeof self->out->match, "%s", match->name);
    self->about = (orr_record){.format = ORR_RECORDING_FORMAT,
                               .release = ORR_RELEASE,
                               .simulation_version = ORR_SIMULATION_VERSION,
                               .match = self->out->match,
                               .epoch = match->epoch,
                               .tick_rate = tick_rate,
                               .saved = true,
                               .offline = archive_is_alone(owner),
                               .script_hash = orr_rules_hash(sim->rules),
                               .params = keep(self, orr_buffer_bytes(&sim->params)),
                               .settings = keep(self, match->settings)};
    self->ticks_between_frames = (uint64_t)fmax(1, round(tick_rate / archive_track_rate(owner)));
    double state_period_s = match->vault ? SECONDS_BETWEEN_STATES_IN_A_VAULT : SECONDS_BETWEEN_STATES;
    self->ticks_between_states = (uint64_t)fmax(1, state_period_s * tick_rate);
    for (size_t i = 0; i < match->seat_count; i++) orr_seats_change(&self->seats, &match->seats[i]);
    take_script(self, orr_rules_state(sim->rules));
    if (file.scribe.chunks.size == 0) reel_keep_files(&self->out->file, &sim->bundle);
    spool_enlist(self->out);
    start_segment(self, sim->world);
    return self;
}

recorder *recorder_start(archive *owner, const recorded_match *match) {
    orr_tape *tape = match->vault ? match->vault->open_tape(match->vault) : NULL;
    return start(owner, match, (reel){archive_folder(owner), .scribe.chunks.tape = tape});
}

recorder *recorder_resume(archive *owner, const recorded_match *match, restored_match *from) {
    reel file = {.scribe.chunks = from->file, .film.players = from->players};
    from->file = (orr_chunk_writer){0};
    from->players = (orr_seats){0};
    return start(owner, match, file);
}

recorder *recorder_create_file(const char *path, const recorded_match *match, orr_error *error) {
    archive *owner = archive_open_alone(error);
    reel file = {0};
    if (owner && orr_chunks_create(&file.scribe.chunks, path, error)) return start(owner, match, file);
    archive_close(owner);
    return NULL;
}

static orr_origin origin_of(const orr_tick_entries *entries, size_t index) {
    return entries->origins ? entries->origins[index] : (orr_origin){0};
}

static void add_audit(recorder *self, uint64_t tick, const orr_audit_entry *audited) {
    batch_entry entry = {ORR_AUDIT_CHUNK, .record = {tick, .seen = fmin(fmax(audited->seen, 0), ORR_MAX_ID),
                                                     .input = audited->input}};
    self->commands.size = 0;
    if (audited->command) {
        orr_write_sent_command(audited->origin, audited->command, &self->commands);
        entry.record.commands = orr_buffer_bytes(&self->commands);
    } else {
        entry.record.author = audited->origin.author;
        entry.record.seq = audited->origin.seq;
    }
    orr_value message = {ORR_STRING};
    char text[sizeof audited->refusal->message];
    if (audited->refusal) {
        orr_escape(text, sizeof text, audited->refusal->message); // it may have been cut inside a character
        message.text = text;
        message.count = (uint32_t)strlen(text);
        entry.record.code = orr_error_code(audited->refusal->status);
        entry.record.message = &message;
    }
    spool_add(self->out, &entry, 1);
}

static void add_tick(recorder *self, const orr_world *world, const orr_tick_entries *entries,
                     bool script_changed) {
    batch_entry entry = {ORR_TICK_CHUNK, script_changed, .record = record_of(world)};
    for (size_t i = 0; i < entries->audit_count; i++) add_audit(self, entry.record.tick, &entries->audit[i]);
    for (size_t i = 0; i < entries->count; i++)
        if (entries->outcomes[i].error.status != ORR_OK)
            add_audit(self, entry.record.tick,
                      &(orr_audit_entry){origin_of(entries, i), .command = &entries->commands[i],
                                         .refusal = &entries->outcomes[i].error});
    self->commands.size = 0;
    for (size_t i = 0; i < entries->count; i++)
        if (entries->outcomes[i].error.status == ORR_OK)
            orr_write_sent_command(origin_of(entries, i), &entries->commands[i], &self->commands);
    entry.record.commands = orr_buffer_bytes(&self->commands);
    entry.record.seats = (orr_seat_list){entries->seats, (uint32_t)entries->seat_count};
    if (script_changed) entry.record.script = entries->script_state;
    spool_add(self->out, &entry, 1);
}

static void hear(recorder *self, orr_origin origin) {
    orr_seats_hear(&self->seats, origin);
    self->sent += origin.author != NULL;
}

static void follow_seats(recorder *self, const orr_tick_entries *entries) {
    for (size_t i = 0; i < entries->seat_count; i++) orr_seats_change(&self->seats, &entries->seats[i]);
    for (size_t i = 0; i < entries->count; i++) hear(self, origin_of(entries, i));
    for (size_t i = 0; i < entries->audit_count; i++) hear(self, entries->audit[i].origin);
}

// They fall on multiples of their period, unless one has been put off.
static bool is_due(uint64_t tick, uint64_t last_tick, uint64_t period) {
    return tick / period != last_tick / period;
}

static void add_pictures(recorder *self, const orr_world *world, bool with_frame, bool with_state) {
    batch_entry entries[3];
    size_t count = 0;
    if (with_frame) entries[count++] = frame_entry(self, world);
    if (with_state) entries[count++] = state_entry(self, world);
    if (with_state && self->paused) entries[count++] = pace_entry(self, world);
    if (count > 0) spool_add(self->out, entries, count);
}

void recorder_tick(recorder *self, const orr_world *world, const orr_tick_entries *entries) {
    if (self->ended) return;
    follow_seats(self, entries);
    bool script_changed = take_script(self, entries->script_state);
    spool_room room = spool_find_room(self->out, self->noted_events * sizeof(frame_event));
    if (room == GAP_IS_OVER) start_segment(self, world);
    if (room == GAP_IS_OVER || room == IN_A_GAP) return;
    add_tick(self, world, entries, script_changed);
    size_t event_count = 0;
    orr_world_events(world, &event_count);
    if (event_count > 0) camera_note_events(self->lens, world, UINT32_MAX);
    self->noted_events += event_count;
    uint64_t tick = orr_world_tick(world);
    if (room == ROOM_FOR_ALL)
        add_pictures(self, world, is_due(tick, self->frame_tick, self->ticks_between_frames),
                     is_due(tick, self->state_tick, self->ticks_between_states));
}

void recorder_set_paused(recorder *self, const orr_world *world, bool paused) {
    self->paused = paused;
    batch_entry entry = pace_entry(self, world);
    if (!self->ended) spool_add(self->out, &entry, 1);
}

bool recorder_must_wait(recorder *self) {
    return spool_must_wait(self->out);
}

// A client that waits for each ack before it sends again would only be slowed by sharing writes. So a match
// counts as busy for a second after a tick in which more than one thing was sent.
void recorder_hurry(recorder *self, recorder_haste haste) {
    if (self->sent > 1) self->shared_until = self->frame_tick + (uint64_t)self->about.tick_rate;
    self->sent = 0;
    spool_hurry(self->out, haste == WRITE_SOON && self->frame_tick < self->shared_until);
}

// Called with the lock held.
static tick_fate fate_of_reach(spool *out, reach wanted) {
    spool_redeem(out);
    if (wanted.until <= out->written.until && wanted.mark <= out->written.mark) return TICK_WRITTEN;
    if (out->vault) return out->vault->lost ? TICK_DISOWNED : TICK_PENDING;
    return out->gap || out->stalled ? TICK_LOST : TICK_PENDING;
}

tick_fate recorder_fate(recorder *self, uint64_t tick) {
    spool *out = self->out;
    uv_mutex_lock(&out->lock);
    bool in_a_gap = tick >= out->lost_from && tick < out->lost_until;
    tick_fate fate = in_a_gap ? TICK_LOST : fate_of_reach(out, (reach){.until = tick + 1});
    uv_mutex_unlock(&out->lock);
    return fate;
}

uint64_t recorder_mark(recorder *self) {
    uv_mutex_lock(&self->out->lock);
    uint64_t mark = self->out->handed.mark;
    uv_mutex_unlock(&self->out->lock);
    return mark;
}

tick_fate recorder_fate_of_mark(recorder *self, uint64_t mark) {
    uv_mutex_lock(&self->out->lock);
    tick_fate fate = fate_of_reach(self->out, (reach){.mark = mark});
    uv_mutex_unlock(&self->out->lock);
    return fate;
}

const char *recorder_path(recorder *self) {
    uv_mutex_lock(&self->out->lock);
    const char *path = self->out->path;
    uv_mutex_unlock(&self->out->lock);
    return path;
}

// A match that will go on ends with a saved state, so that another simulation version loses no tick of it.
void recorder_end(recorder *self, const orr_world *world, bool finished) {
    if (self->ended) return;
    self->ended = true;
    batch_entry end = {ORR_END_CHUNK, .record = record_of(world)};
    end.record.finished = finished || orr_world_ended(world, NULL);
    spool_room room = spool_find_room(self->out, 0);
    if (room == IN_A_GAP || room == GAP_IS_OVER) start_segment(self, world);
    add_pictures(self, world, self->frame_tick != end.record.tick,
                 self->state_tick != end.record.tick && !end.record.finished);
    spool_add(self->out, &end, 1);
    spool_hurry(self->out, false);
}

void recorder_release(recorder *self) {
    if (!self) return;
    spool_release(self->out);
    orr_arena_free(&self->arena);
    orr_seats_free(&self->seats);
    orr_buffer_free(&self->script);
    orr_buffer_free(&self->commands);
    camera_destroy(self->lens);
    orr_free(self);
}

bool recorder_close(recorder *self, const orr_world *world, orr_error *error) {
    spool *out = self->out;
    archive *owner = out->owner;
    recorder_end(self, world, false);
    bool good = archive_flush(owner);
    if (!good && error) *error = out->fault;
    good = good && orr_chunks_sync(&out->file.scribe.chunks, error);
    recorder_release(self);
    archive_close(owner);
    return good;
}
