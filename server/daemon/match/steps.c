// Lock-step: ticking when asked, for an admin alone or for players together.
#include "server/daemon/match/state.h"

#include "proto/codec.h"
#include "server/stream/sight.h"

enum { MOST_EVENT_BYTES = 8 << 20 };

static bool is_players(const step *which) {
    return !parcel_is_admins(which->request);
}

static bool is_done(const match *self, const step *which) {
    return tick_of(self) >= which->last_tick || has_ended(self);
}

static bool is_stepping(const match *self, uint32_t seat) {
    for (uint32_t i = 0; i < self->steps.count; i++)
        if (self->steps.items[i]->request->seat == seat) return true;
    return false;
}

static bool is_missing(const match *self, uint32_t seat) {
    const member *which = &self->members.items[seat];
    return which->present && !which->admin && !is_stepping(self, seat);
}

static void write_outcomes(const step *done, orr_writer *writer) {
    orr_open_list(orr_key(writer, "outcomes"));
    for (uint32_t i = 0; done->outcomes && i < done->message.commands.count; i++) {
        const orr_outcome *outcome = &done->outcomes[i];
        orr_open_map(writer);
        if (outcome->error.status != ORR_OK)
            orr_write_error_entries(&outcome->error, writer);
        else if (outcome->id)
            orr_write_number(orr_key(writer, "id"), (double)outcome->id);
        orr_close(writer);
    }
    orr_close(writer);
}

static void write_missing(const match *self, orr_writer *writer) {
    orr_open_list(orr_key(writer, "missing"));
    for (uint32_t seat = 0; seat < self->members.count; seat++)
        if (is_missing(self, seat)) orr_write_string(writer, self->members.items[seat].player.text);
    orr_close(writer);
}

static void write_answer(match *self, step *done) {
    parcel *request = done->request;
    const orr_message *message = &done->message;
    if (!request->by_feed) view_snapshot(self, done);
    orr_writer writer;
    open_details(request, &writer);
    if (message->type == ORR_ASK_RESET) orr_write_number(orr_key(&writer, "epoch"), (double)self->epoch);
    if (message->has_commands) write_outcomes(done, &writer);
    if (message->has_queries) view_write_results(self, request, message->queries, &writer);
    if (is_players(done) && done->outcomes && tick_of(self) <= self->impatient_until)
        write_missing(self, &writer);
    orr_close(&writer);
}

// What waited behind it goes back to the front.
static void release(match *self, step *done) {
    queue_splice(&done->behind, &self->requests);
    queue_splice(&self->requests, &done->behind);
    orr_arena_free(&done->arena);
    orr_buffer_free(&done->events);
    orr_free(done);
}

static const char *why_not(const match *self, const parcel *request) {
    if (request->asks == ORR_ASK_RESET || self->settings.lockstep) return NULL;
    if (!parcel_is_admins(request)) return "this match is not in lock-step, so a player cannot step it";
    if (self->paused || has_ended(self)) return NULL;
    return "this match keeps its own time; \"step\" needs it paused, or serve --lockstep";
}

void steps_begin(match *self, parcel *request) {
    const char *conflict = why_not(self, request);
    if (conflict) {
        post_refusal(self, request, ORR_CONFLICT, conflict);
        return;
    }
    step *begun = orr_alloc(sizeof *begun);
    begun->request = request;
    begun->message = parcel_decode(request, &begun->arena);
    begun->last_tick = tick_of(self) + begun->message.ticks;
    request->no_advance = request->asks == ORR_STEP && begun->message.ticks == 0;
    if (begun->message.ticks == 0) {
        if (request->by_feed && request->no_advance) post_frame(self, FEED_NOW);
        write_answer(self, begun);
        post_when_written(self, request, WRITE_NOW);
        release(self, begun);
    } else if (has_ended(self)) {
        post_refusal(self, request, ORR_ENDED, "the match is over");
        release(self, begun);
    } else {
        if (self->steps.count == 0) self->waiting_since_ns = uv_hrtime();
        step **place = ORR_APPEND(&self->steps);
        for (; place > self->steps.items && place[-1]->request->seat > request->seat; place--)
            *place = place[-1];
        *place = begun;
    }
}

// Admins take turns to change the match, as if they were one. Any of them may look at it, or end it.
static bool must_follow(const parcel *request, const parcel *earlier) {
    if (request->type != REQUEST_PARCEL || !request->client) return false;
    if (request->client == earlier->client || (request->seat != ORR_NONE && request->seat == earlier->seat))
        return true;
    orr_message_type asks = request->asks;
    return parcel_is_admins(request) && parcel_is_admins(earlier) &&
           (asks == ORR_COMMAND || asks == ORR_ASK_INPUT || asks == ORR_STEP || asks == ORR_ASK_RESET ||
            asks == ORR_ASK_PAUSE || asks == ORR_ASK_RESUME);
}

bool steps_hold_back(match *self, parcel *request) {
    for (uint32_t i = 0; i < self->steps.count; i++) {
        step *earlier = self->steps.items[i];
        // A player that waits for others is not kept from looking.
        bool looks = request->asks > ORR_ASK_QUERY && is_players(earlier);
        if (looks || !must_follow(request, earlier->request)) continue;
        queue_push(&earlier->behind, request);
        return true;
    }
    return false;
}

uint64_t steps_due_ns(const match *self) {
    if (self->steps.count == 0 || self->paused || self->stalled) return NEVER;
    return self->waiting_since_ns + (uint64_t)(self->settings.step_timeout_s * 1e9);
}

bool steps_are_ready(match *self) {
    if (self->stalled) return false;
    uint64_t nearest_tick = NEVER;
    for (uint32_t i = 0; i < self->steps.count; i++) {
        if (!is_players(self->steps.items[i])) return true;
        nearest_tick = ORR_MIN(nearest_tick, self->steps.items[i]->last_tick);
    }
    if (self->steps.count == 0 || self->paused) return false;
    self->quorate = self->quorate || self->steps.count >= self->settings.players;
    bool all_here = self->quorate;
    for (uint32_t seat = 0; all_here && seat < self->members.count; seat++)
        all_here = !is_missing(self, seat);
    if (all_here || tick_of(self) < self->impatient_until) return true;
    if (uv_hrtime() < steps_due_ns(self)) return false;
    self->impatient_until = nearest_tick;
    return true;
}

void steps_add_commands(match *self) {
    for (uint32_t i = 0; i < self->steps.count; i++) {
        step *each = self->steps.items[i];
        if (each->outcomes) continue;
        const orr_commands *given = &each->message.commands;
        each->outcomes = orr_arena_alloc(&each->arena, given->count * sizeof *each->outcomes);
        for (uint32_t j = 0; j < given->count; j++)
            tick_add_command(self, each->request, &given->commands[j], &each->outcomes[j]);
        if (each->message.has_input)
            tick_add_input(self, each->request, &each->message);
        else if (each->request->seat != ORR_NONE && given->count == 0)
            tick_add_mention(self, each->request);
        members_hear(self, each->request);
    }
}

void steps_note_events(match *self) {
    size_t count = 0;
    orr_world_events(world_of(self), &count);
    for (uint32_t i = 0; count && i < self->steps.count; i++) {
        step *each = self->steps.items[i];
        if (each->request->by_feed) continue;
        if (each->events.size > MOST_EVENT_BYTES) {
            each->events_lost += each->event_count;
            each->event_count = each->events.size = 0;
        }
        orr_audience audience;
        each->event_count +=
            write_visible_events(world_of(self), sight_of(each->request, &audience),
                                 &(orr_writer){.encoding = &orr_msgpack, .out = &each->events});
    }
}

void steps_finish(match *self) {
    parcel_queue after_frame = {0};
    uint32_t kept = 0, count = self->steps.count;
    for (uint32_t i = 0; i < count; i++)
        if (is_done(self, self->steps.items[i])) write_answer(self, self->steps.items[i]);
    for (uint32_t i = 0; i < count; i++) {
        step *each = self->steps.items[i];
        if (!is_done(self, each)) {
            self->steps.items[kept++] = each;
            continue;
        }
        // One with its own snapshot goes before the frame, so that the feed can pass over its sender.
        if (each->request->by_feed)
            queue_push(&after_frame, each->request);
        else
            post_when_written(self, each->request, WRITE_NOW);
        release(self, each);
    }
    self->steps.count = kept;
    if (kept == count) return;
    self->waiting_since_ns = uv_hrtime();
    post_frame(self, FEED_NOW);
    for (parcel *request; (request = queue_pop(&after_frame));) post_when_written(self, request, WRITE_NOW);
}

void steps_tick(match *self) {
    tick_once(self, FEED_STEPPED, NULL);
    steps_finish(self);
}

void steps_refuse_all(match *self, orr_status status, const char *reason) {
    for (uint32_t i = 0; i < self->steps.count; i++) {
        self->steps.items[i]->request->in_doubt = self->steps.items[i]->outcomes != NULL;
        post_refusal(self, self->steps.items[i]->request, status, reason);
        release(self, self->steps.items[i]);
    }
    self->steps.count = 0;
}
