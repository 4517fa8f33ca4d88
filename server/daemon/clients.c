// A client's life: its hello, its commands and steps, their answers, and its leaving.
#include "server/daemon/hub.h"

#include "base/error.h"
#include "schema/text.h"

#include <inttypes.h>

enum { HELLO_WITHIN_MS = 5000, MAX_SECONDS_AHEAD = 3600 };

static const workload MOST_EACH = {.messages = 65536, .steps = 64, .bytes = 4 << 20};
static const workload MOST_IN_ALL = {.messages = 262144, .steps = 1024, .bytes = 16 << 20};

static bool check_match(const hub *self, const orr_message *message, orr_error *error) {
    return !message->match || strcmp(message->match, self->match) == 0 ||
           orr_fail(error, ORR_NOT_FOUND, "there is no match %s; expected \"%s\"",
                    orr_quote(message->match).text, self->match);
}

static bool check_hello(const client *from, const orr_message *hello, orr_error *error) {
    if (hello->type != ORR_HELLO)
        return orr_fail(error, ORR_PROTOCOL_ERROR, "the first message must be a \"hello\"");
    if (hello->encoding != ORR_PLAIN) return orr_fail(error, ORR_UNSUPPORTED, "\"packed\" is not served");
    if (hello->role == ORR_PLAYER)
        return orr_fail(
            error, ORR_UNSUPPORTED,
            "this release (%s) does not have the role \"player\"; expected \"viewer\" or \"admin\"",
            ORR_RELEASE);
    if (hello->role == ORR_ADMIN && from->hub->given->remote != REMOTE_ADMIN &&
        !connection_is_loopback(&from->link))
        return orr_fail(error, ORR_FORBIDDEN, "a client on another machine may only be a \"viewer\"");
    return true;
}

static void welcome(client *to, const orr_message *hello) {
    hub *self = to->hub;
    to->welcomed = true;
    to->role = hello->role;
    to->rate = hello->rate;
    to->link.frame_limit = ORR_MAX_FRAME_BYTES;
    self->audience++;
    ticker_set_audience(self->ticker, true);
    orr_frame_welcome(&to->link.backlog, &(orr_welcome){.match = self->match,
                                                        .role = to->role,
                                                        .epoch = ORR_FIRST_EPOCH,
                                                        .tick = ticker_tick(self->ticker),
                                                        .tick_rate = self->tick_rate,
                                                        .lockstep = self->given->lockstep});
    connection_flush(&to->link);
    broadcast_join(to);
}

static bool has_room(const workload *load, const workload *most, const orr_message *message, size_t size) {
    // In lock-step only a step clears waiting commands, so they must not crowd it out.
    if (message->type == ORR_STEP) return load->steps < most->steps;
    return load->messages < most->messages && load->bytes + size <= most->bytes;
}

static bool check_request(const client *from, const orr_message *message, size_t size, orr_error *error) {
    const hub *self = from->hub;
    if (message->type == ORR_HELLO)
        return orr_fail(error, ORR_PROTOCOL_ERROR, "this connection has said hello already");
    if (message->type > ORR_STEP)
        return orr_fail(error, ORR_UNSUPPORTED, "\"%s\" is not served", orr_message_names[message->type]);
    if (from->role != ORR_ADMIN)
        return orr_fail(error, ORR_FORBIDDEN, "a %s cannot change the match; say hello as an \"admin\"",
                        orr_role_names[from->role]);
    if (message->type == ORR_STEP && !self->given->lockstep)
        return orr_fail(error, ORR_CONFLICT,
                        "this match keeps its own time; \"step\" needs serve --lockstep");
    uint64_t horizon = ticker_tick(self->ticker) + (uint64_t)(MAX_SECONDS_AHEAD * self->tick_rate);
    if (message->tick > horizon)
        return orr_fail(error, ORR_LIMIT, "\"tick\" is more than an hour ahead; expected at most %" PRIu64,
                        horizon);
    return (has_room(&from->unanswered, &MOST_EACH, message, size) &&
            has_room(&self->unanswered, &MOST_IN_ALL, message, size)) ||
           orr_fail(error, ORR_LIMIT, "too many messages are unanswered; wait for their acks");
}

// `sign` is 1 as it comes, and -1 once it is answered.
static void count_request(const parcel *request, int sign) {
    workload *loads[] = {&request->client->unanswered, &request->client->hub->unanswered};
    for (size_t i = 0; i < ORR_COUNT_OF(loads); i++) {
        loads[i]->messages += (size_t)sign;
        loads[i]->steps += (size_t)sign * (request->type == STEP_PARCEL);
        loads[i]->bytes += (size_t)sign * request->bytes.size;
    }
}

// The ticker decodes the bytes again when they are due. They are far smaller than a decoded command.
static void submit(client *from, const orr_message *message, orr_bytes payload) {
    parcel *request = parcel_create(message->type == ORR_STEP ? STEP_PARCEL : COMMAND_PARCEL);
    request->client = from;
    request->author = from->name;
    request->seq = message->seq;
    request->tick = message->tick;
    request->count = message->ticks;
    orr_buffer_append(&request->bytes, payload.data, payload.size);
    count_request(request, 1);
    ticker_submit(from->hub->ticker, request);
}

static void on_frame(connection *link, orr_bytes payload) {
    client *from = (client *)link;
    hub *self = from->hub;
    orr_arena_reset(&self->arena);
    orr_message message;
    orr_error error;
    bool good = orr_read_message(payload, &message, &(orr_reading){.arena = &self->arena, .error = &error}) &&
                check_match(self, &message, &error);
    if (!from->welcomed) {
        if (good && check_hello(from, &message, &error))
            welcome(from, &message);
        else
            connection_refuse(link, &error);
    } else if (good && check_request(from, &message, payload.size, &error)) {
        submit(from, &message, payload);
    } else {
        connection_send_error(link, message.seq, &error);
    }
}

static void on_ready(connection *link) {
    broadcast_offer((client *)link);
}

static void free_if_done(client *which) {
    if (which->closed && which->unanswered.messages == 0) orr_free(which);
}

static void on_closed(connection *link) {
    client *gone = (client *)link;
    hub *self = gone->hub;
    client *moved = self->clients.items[--self->clients.count];
    self->clients.items[moved->index = gone->index] = moved;
    self->audience -= gone->welcomed;
    ticker_set_audience(self->ticker, self->audience > 0);
    gone->closed = true;
    free_if_done(gone);
}

void hub_accept(hub *self, uv_stream_t *listener) {
    static const connection_handlers handlers = {on_frame, on_ready, on_closed};
    client *added = orr_alloc(sizeof *added);
    added->hub = self;
    added->index = self->clients.count;
    added->hello_deadline_ms = uv_now(listener->loop) + HELLO_WITHIN_MS;
    snprintf(added->name, sizeof added->name, "client-%" PRIu64, ++self->clients_ever);
    *ORR_APPEND(&self->clients) = added;
    if (!connection_accept(&added->link, listener, &handlers) || self->clients.count <= self->max_clients)
        return;
    orr_error error;
    orr_fail(&error, ORR_LIMIT, "the daemon is full; the limit is %u clients", self->max_clients);
    connection_refuse(&added->link, &error);
}

static void answer(parcel *request) {
    client *to = request->client;
    if (request->outcome.error.status == ORR_OK)
        orr_frame_ack(&to->link.backlog,
                      &(orr_ack){request->seq, request->tick, request->outcome.id, request->unrecorded});
    else
        orr_frame_error(&to->link.backlog, request->seq, &request->outcome.error);
    connection_flush(&to->link);
    count_request(request, -1);
    parcel_release(request);
    free_if_done(to);
}

static void answer_what_is_written(hub *self) {
    scribe_progress progress = scribe_get_progress(self->recorder);
    while (self->unwritten.first && self->unwritten.first->tick <= progress.settled_tick) {
        parcel *request = queue_pop(&self->unwritten);
        request->unrecorded = progress.lost_tick > 0 && request->tick <= progress.lost_tick;
        answer(request);
    }
}

void hub_deliver(hub *self) {
    parcel_queue parcels = ticker_collect(self->ticker);
    for (parcel *next; (next = queue_pop(&parcels));) {
        if (next->type == EVENTS_PARCEL)
            broadcast_events(self, next);
        else if (next->type == SNAPSHOT_PARCEL)
            broadcast_snapshot(self, next);
        else if (self->recorder && !next->unrecorded)
            queue_push(&self->unwritten, next);
        else
            answer(next);
    }
    if (self->recorder) answer_what_is_written(self);
}

void hub_sweep(hub *self) {
    for (uint32_t i = 0; i < self->clients.count; i++) {
        client *each = self->clients.items[i];
        connection_sweep(&each->link);
        if (each->welcomed || each->link.finishing ||
            uv_now(each->link.socket.loop) < each->hello_deadline_ms)
            continue;
        orr_error error;
        orr_fail(&error, ORR_PROTOCOL_ERROR, "no \"hello\" came within %d seconds", HELLO_WITHIN_MS / 1000);
        connection_refuse(&each->link, &error);
    }
}

void hub_dismiss_all(hub *self) {
    for (uint32_t i = 0; i < self->clients.count; i++) connection_finish(&self->clients.items[i]->link);
}

void hub_free(hub *self) {
    ORR_RELEASE_ARRAY(&self->clients);
    orr_arena_free(&self->arena);
    orr_buffer_free(&self->event_log);
    parcel_release(self->latest);
}
