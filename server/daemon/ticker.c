// The thread that owns a served world.
#include "server/daemon/ticker.h"

#include "base/error.h"
#include "formats/snapshot.h"
#include "proto/codec.h"
#include "proto/messages.h"

#include <stdatomic.h>

static const double MAX_CATCH_UP_NS = 0.25e9;
#define NEVER UINT64_MAX

struct ticker {
    orr_world *world;
    scribe *recorder;
    bool lockstep;
    uv_async_t *news;
    uv_thread_t thread;

    // The thread's own.
    uint64_t started_ns;
    double period_ns, deadline_ns; // the next tick's, since the start
    parcel_queue waiting;          // commands that are not applied yet
    uint64_t earliest_due;         // of those
    uint64_t snapshot_tick;        // of the last one made
    size_t snapshot_bytes;
    bool unrecorded; // the last tick was
    orr_arena arena;
    ORR_ARRAY(orr_command) commands;
    ORR_ARRAY(orr_outcome) outcomes;
    ORR_ARRAY(orr_origin) origins;

    atomic_uint_least64_t tick;
    atomic_bool audience, stopping;

    uv_mutex_t lock; // of all below
    uv_cond_t wake;
    parcel_queue inbox, outbox;
    uint64_t wanted_tick;
};

static bool has_ended(const ticker *self) {
    return orr_world_ended(self->world, NULL);
}

static void post(ticker *self, parcel *sent) {
    sent->tick = orr_world_tick(self->world);
    sent->unrecorded = self->unrecorded;
    uv_mutex_lock(&self->lock);
    queue_push(&self->outbox, sent);
    uv_mutex_unlock(&self->lock);
    uv_async_send(self->news);
}

static void refuse_all(ticker *self, parcel_queue *requests, const char *reason) {
    for (parcel *request; (request = queue_pop(requests));) {
        orr_fail(&request->outcome.error, ORR_ENDED, "%s", reason);
        post(self, request);
    }
}

// `stepper` gets it however far behind it is. It may be NULL.
static void post_snapshot(ticker *self, struct client *stepper) {
    uv_mutex_lock(&self->lock);
    self->wanted_tick = NEVER; // the network thread asks again for whoever this one does not serve
    uv_mutex_unlock(&self->lock);
    parcel *snapshot = parcel_create(SNAPSHOT_PARCEL);
    snapshot->client = stepper;
    snapshot->final = has_ended(self);
    orr_buffer_extend(&snapshot->bytes, self->snapshot_bytes + self->snapshot_bytes / 8); // saves regrowing
    snapshot->bytes.size = 0;
    orr_writer writer = {.encoding = &orr_msgpack, .out = &snapshot->bytes};
    orr_open_map(&writer);
    orr_write_string(orr_key(&writer, "type"), "snapshot");
    orr_write_snapshot_entries(self->world, &writer);
    orr_close(&writer);
    self->snapshot_tick = orr_world_tick(self->world);
    self->snapshot_bytes = snapshot->bytes.size;
    post(self, snapshot);
}

static void post_events(ticker *self) {
    size_t count = 0;
    orr_world_events(self->world, &count);
    if (count == 0 || !atomic_load(&self->audience)) return;
    parcel *events = parcel_create(EVENTS_PARCEL);
    events->count =
        orr_write_events(self->world, &(orr_writer){.encoding = &orr_msgpack, .out = &events->bytes});
    post(self, events);
}

static void hold_command(ticker *self, parcel *command) {
    self->earliest_due = ORR_MIN(self->earliest_due, command->tick);
    queue_push(&self->waiting, command);
}

// Decodes the commands that are due, in the order that they arrived, and gives their parcels.
static parcel_queue gather_commands(ticker *self, uint64_t tick) {
    parcel_queue due = {0};
    orr_arena_reset(&self->arena);
    self->commands.count = self->origins.count = 0;
    if (tick < self->earliest_due) return due;
    self->earliest_due = NEVER;
    parcel_queue all = queue_take_all(&self->waiting);
    for (parcel *request; (request = queue_pop(&all));) {
        if (request->tick > tick) {
            hold_command(self, request);
            continue;
        }
        orr_message message;
        orr_read_message(orr_buffer_bytes(&request->bytes), &message, &(orr_reading){.arena = &self->arena});
        *ORR_APPEND(&self->commands) = message.command;
        *ORR_APPEND(&self->origins) = (orr_origin){request->author, request->seq};
        queue_push(&due, request);
    }
    return due;
}

static void record(ticker *self) {
    orr_tick_commands tick = {self->commands.items, self->outcomes.items, self->origins.items,
                              self->commands.count};
    self->unrecorded = !scribe_record(self->recorder, self->world, &tick);
    if (has_ended(self)) scribe_mark_end(self->recorder, self->world);
    if (tick.count > 0) scribe_hurry(self->recorder);
}

static void tick_once(ticker *self) {
    parcel_queue due = gather_commands(self, orr_world_tick(self->world) + 1);
    ORR_RESIZE(&self->outcomes, self->commands.count);
    orr_world_step(self->world, self->commands.items, self->commands.count, self->outcomes.items);
    atomic_store(&self->tick, orr_world_tick(self->world));
    if (self->recorder) record(self);
    post_events(self);
    for (uint32_t i = 0; i < self->outcomes.count; i++) {
        parcel *request = queue_pop(&due);
        request->outcome = self->outcomes.items[i];
        post(self, request);
    }
}

static void answer_step(ticker *self, parcel *step) {
    uint64_t left = step->count;
    if (left > 0 && has_ended(self)) orr_fail(&step->outcome.error, ORR_ENDED, "the match is over");
    for (; left > 0 && !has_ended(self) && !atomic_load(&self->stopping); left--) tick_once(self);
    if (left > 0 && !has_ended(self)) orr_fail(&step->outcome.error, ORR_ENDED, "the daemon is stopping");
    if (self->recorder) scribe_hurry(self->recorder);
    if (step->outcome.error.status == ORR_OK) post_snapshot(self, step->client);
    post(self, step);
}

static bool keeps_time(const ticker *self) {
    return !self->lockstep && !has_ended(self);
}

static double ns_to_deadline(const ticker *self) {
    return self->deadline_ns - (double)(uv_hrtime() - self->started_ns);
}

// Deadlines are absolute, so lateness does not add up. After a long stall, the oldest are given up.
static void tick_on_time(ticker *self) {
    double late_ns = -ns_to_deadline(self);
    if (late_ns < 0) return;
    if (late_ns > MAX_CATCH_UP_NS) self->deadline_ns += late_ns - MAX_CATCH_UP_NS;
    self->deadline_ns += self->period_ns;
    tick_once(self);
}

// Called with the lock held. The last state of a match is always sent.
static bool owes_snapshot(const ticker *self) {
    uint64_t tick = orr_world_tick(self->world);
    return tick != self->snapshot_tick && (self->wanted_tick <= tick || has_ended(self));
}

static parcel_queue wait_for_work(ticker *self) {
    uv_mutex_lock(&self->lock);
    if (!self->inbox.first && !owes_snapshot(self) && !atomic_load(&self->stopping)) {
        double wait_ns = ns_to_deadline(self);
        if (!keeps_time(self))
            uv_cond_wait(&self->wake, &self->lock);
        else if (wait_ns > 0)
            uv_cond_timedwait(&self->wake, &self->lock, (uint64_t)wait_ns + 1);
    }
    parcel_queue requests = queue_take_all(&self->inbox);
    uv_mutex_unlock(&self->lock);
    return requests;
}

static void ticker_main(void *argument) {
    ticker *self = argument;
    self->started_ns = uv_hrtime();
    while (!atomic_load(&self->stopping)) {
        parcel_queue requests = wait_for_work(self);
        for (parcel *request; (request = queue_pop(&requests));)
            (request->type == STEP_PARCEL ? answer_step : hold_command)(self, request);
        if (keeps_time(self)) tick_on_time(self);
        if (has_ended(self)) refuse_all(self, &self->waiting, "the match is over");
        uv_mutex_lock(&self->lock);
        bool owed = owes_snapshot(self);
        uv_mutex_unlock(&self->lock);
        if (owed) post_snapshot(self, NULL);
    }
}

ticker *ticker_start(orr_world *world, bool lockstep, scribe *recorder, uv_async_t *news, orr_error *error) {
    ticker *self = orr_alloc(sizeof *self);
    self->world = world;
    self->lockstep = lockstep;
    self->recorder = recorder;
    self->news = news;
    self->deadline_ns = self->period_ns = 1e9 / orr_world_settings(world).tick_rate;
    self->earliest_due = self->snapshot_tick = self->wanted_tick = NEVER;
    uv_mutex_init(&self->lock);
    uv_cond_init(&self->wake);
    int status = uv_thread_create(&self->thread, ticker_main, self);
    if (status == 0) return self;
    orr_fail(error, ORR_SYSTEM_ERROR, "cannot start a thread: %s", uv_strerror(status));
    ticker_free(self);
    return NULL;
}

void ticker_submit(ticker *self, parcel *request) {
    uv_mutex_lock(&self->lock);
    queue_push(&self->inbox, request);
    uv_mutex_unlock(&self->lock);
    uv_cond_signal(&self->wake);
}

parcel_queue ticker_collect(ticker *self) {
    uv_mutex_lock(&self->lock);
    parcel_queue parcels = queue_take_all(&self->outbox);
    uv_mutex_unlock(&self->lock);
    return parcels;
}

void ticker_want_snapshot(ticker *self, uint64_t tick) {
    uv_mutex_lock(&self->lock);
    self->wanted_tick = ORR_MIN(self->wanted_tick, tick);
    uv_mutex_unlock(&self->lock);
    if (tick <= ticker_tick(self)) uv_cond_signal(&self->wake);
}

void ticker_set_audience(ticker *self, bool present) {
    atomic_store(&self->audience, present);
}

uint64_t ticker_tick(ticker *self) {
    return atomic_load(&self->tick);
}

void ticker_stop(ticker *self) {
    uv_mutex_lock(&self->lock);
    atomic_store(&self->stopping, true);
    uv_mutex_unlock(&self->lock);
    uv_cond_signal(&self->wake);
    uv_thread_join(&self->thread);
    refuse_all(self, &self->waiting, "the daemon is stopping");
    refuse_all(self, &self->inbox, "the daemon is stopping");
    if (self->recorder && !has_ended(self)) scribe_mark_end(self->recorder, self->world);
}

void ticker_free(ticker *self) {
    orr_arena_free(&self->arena);
    ORR_RELEASE_ARRAY(&self->commands);
    ORR_RELEASE_ARRAY(&self->outcomes);
    ORR_RELEASE_ARRAY(&self->origins);
    uv_cond_destroy(&self->wake);
    uv_mutex_destroy(&self->lock);
    orr_free(self);
}
