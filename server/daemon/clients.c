// A client's life: its hello, its place in a room, and its leaving.
#include "server/daemon/hub.h"

#include "base/error.h"
#include "schema/text.h"
#include "server/cluster/cluster.h"
#include "server/net/log.h"
#include "server/net/metrics.h"

#include <inttypes.h>
#include <stdio.h>

METRIC(clients, GAUGE, "orrery_clients", "Clients that have been welcomed.", .label = "role",
       .values = orr_role_names);

// `sign` is 1 as it comes, and -1 once it is answered.
static void count_parcel(const parcel *counted, int sign) {
    workload *loads[] = {&counted->client->unanswered, &counted->client->hub->unanswered};
    for (size_t i = 0; i < ORR_COUNT_OF(loads); i++) {
        loads[i]->messages += (size_t)sign;
        loads[i]->steps += (size_t)sign * (counted->asks == ORR_STEP);
        loads[i]->bytes += (size_t)sign * counted->bytes.size;
    }
}

static parcel *parcel_from(client *from, parcel_type type) {
    parcel *made = parcel_create(type);
    made->client = from;
    made->grant = &from->session.grant;
    made->author = from->author;
    return made;
}

parcel *client_request(client *from, const orr_message *message, orr_bytes payload) {
    parcel *request = parcel_from(from, REQUEST_PARCEL);
    request->asks = message->type;
    request->verdict.seq = message->seq;
    orr_buffer_append(&request->bytes, payload.data, payload.size);
    count_parcel(request, 1);
    return request;
}

// For a join or a leave.
static void send_to_room(client *from, room *to, parcel_type type) {
    parcel *sent = parcel_from(from, type);
    sent->seat = from->seat;
    count_parcel(sent, 1);
    hub_send(to, sent, true);
}

static void free_if_done(client *self) {
    if (self->closed && self->unanswered.messages == 0) orr_free(self);
}

void client_release_parcel(parcel *done) {
    if (done->client) {
        count_parcel(done, -1);
        free_if_done(done->client);
    }
    parcel_free(done);
}

void client_refresh(client *self) {
    room *joined = self->room;
    if (!joined->closing && !self->wishes.muted &&
        (!room_keeps_time(joined) || joined->news.status.tick_rate < 20))
        hub_send(joined, parcel_create(CAPTURE_PARCEL), true);
}

void client_mute(client *self, bool muted) {
    if (self->wishes.muted == muted) return;
    self->wishes.muted = muted;
    self->room->muted += muted ? 1 : (uint32_t)-1;
    viewer_mute(self->viewer, muted);
}

void client_leave_room(client *self) {
    room *left = self->room;
    if (!left) return;
    self->room = NULL;
    client *moved = left->clients.items[--left->clients.count];
    left->clients.items[moved->place = self->place] = moved;
    left->muted -= self->wishes.muted;
    viewer_remove(self->viewer);
    self->viewer = NULL;
    if (self->seat == ORR_NONE) return;
    log_debug("a player left", LOG_TEXT("match", left->name),
              LOG_TEXT("player", self->session.grant.player.text));
    left->seats.items[self->seat].client = NULL;
    if (!left->closing) send_to_room(self, left, LEAVE_PARCEL);
    self->seat = ORR_NONE;
}

void client_dismiss(client *self, orr_status status, const char *reason) {
    orr_error error;
    orr_fail(&error, status, "%s", reason);
    client_leave_room(self);
    if (!self->closed) link_refuse(self->session.link, &error);
}

// A client that knows nothing of clusters takes it for a daemon that restarts, and dials again.
void client_send_away(client *self) {
    client_leave_room(self);
    if (self->closed) return;
    orr_error error;
    orr_fail(&error, ORR_ENDED, "the match is not served here any more; join it again, at any node");
    reply notice = {.frame = {0}};
    orr_open_frame(&notice.writer, &notice.frame, "error");
    orr_write_error_entries(&error, &notice.writer);
    orr_write_bool(orr_key(&notice.writer, "moved"), true);
    reply_send(&notice, &self->session);
    link_close(self->session.link);
}

uint32_t clients_drop_revoked(hub *owner, const client *spared) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < owner->clients.count; i++) {
        client *each = owner->clients.items[i];
        const char *id = label_text(&each->session.grant.token_id);
        if (!id || link_is_closing(each->session.link) || !gate_is_revoked(owner->gate, id)) continue;
        if (each != spared) client_dismiss(each, ORR_UNAUTHORIZED, "the token is revoked");
        count++;
    }
    return count;
}

static seat *take_seat(client *self, const parcel *join) {
    room *joined = join->room;
    while (joined->seats.count <= join->seat) *ORR_APPEND(&joined->seats) = (seat){0};
    seat *taken = &joined->seats.items[join->seat];
    if (taken->client) client_dismiss(taken->client, ORR_REPLACED, "another connection has taken this seat");
    if (join->new_seat) {
        seat_clear(taken);
        taken->highest_seq = taken->forgotten_seq = join->seat_seq;
    }
    taken->client = self;
    self->seat = join->seat;
    log_debug("a player joined", LOG_TEXT("match", joined->name),
              LOG_TEXT("player", join->grant->player.text));
    return taken;
}

static orr_writer *open_welcome(client *self, reply *welcome) {
    metric_add(&clients, self->session.grant.role, 1);
    orr_writer *writer = reply_open_welcome(welcome, &self->session);
    if (self->hub->cluster) cluster_write_welcome(self, writer);
    return writer;
}

static void start_watching(client *self) {
    const grant *granted = &self->session.grant;
    viewer_options *wishes = &self->wishes;
    wishes->link = self->session.link;
    wishes->audience = (orr_audience){label_text(&granted->player), label_text(&granted->team)};
    wishes->full_view = granted->full_view;
    wishes->muted = granted->role == ORR_ADMIN && !wishes->packed && self->room->news.status.lockstep;
    self->room->muted += wishes->muted;
    self->viewer = viewer_add(self->room->feed, wishes);
    client_refresh(self);
}

void client_finish_join(parcel *join) {
    client *self = join->client;
    if (join->room->moving) {
        client_send_away(self);
        return;
    }
    if (join->verdict.refusal) {
        if (!self->closed) session_fail(&self->session, ORR_NO_SEQ, join->verdict.refusal);
        return;
    }
    const seat *taken = join->seat != ORR_NONE ? take_seat(self, join) : NULL;
    self->room = join->room;
    self->place = self->room->clients.count;
    *ORR_APPEND(&self->room->clients) = self;
    if (self->closed || link_is_closing(self->session.link)) {
        client_leave_room(self);
        return;
    }
    reply welcome;
    orr_writer *writer = open_welcome(self, &welcome);
    orr_write_entries_of(writer, orr_buffer_bytes(&join->details));
    if (taken) orr_write_number(orr_key(writer, "seq"), (double)taken->highest_seq);
    reply_send(&welcome, &self->session);
    start_watching(self);
    link_pause(self->session.link, false);
}

static bool greet(client *self, const orr_message *hello, orr_reading *reading) {
    const grant *granted = &self->session.grant;
    if (!interest_read(hello->interest, &self->wishes.interest, reading)) return false;
    self->wishes.packed = hello->encoding == ORR_PACKED;
    self->wishes.rate = hello->rate;
    const char *name = hello->match ? hello->match : label_text(&granted->match);
    room *wanted = hello->lobby ? NULL : name ? room_find(self->hub, name) : room_oldest(self->hub);
    if (wanted) {
        // What it sends next waits until the match has let it in, however long that takes.
        link_admit(self->session.link);
        link_pause(self->session.link, true);
        send_to_room(self, wanted, JOIN_PARCEL);
        return true;
    }
    if (name && !hello->lobby)
        return orr_fail(reading->error, ORR_NOT_FOUND, "there is no match %s", orr_quote(name).text);
    reply welcome;
    orr_write_null(orr_key(open_welcome(self, &welcome), "match"));
    reply_send(&welcome, &self->session);
    return true;
}

void client_serve(client *self, const orr_message *message, orr_bytes payload) {
    orr_error error;
    bool good = atomic_load(&self->hub->stage.stopping)
                    ? orr_fail(&error, ORR_ENDED, "the daemon is stopping")
                : message->type == ORR_HELLO ? greet(self, message, &(orr_reading){&self->hub->arena, &error})
                                             : request_serve(self, message, payload, &error);
    if (!good) session_fail(&self->session, message->seq, &error);
}

static void on_message(void *user, orr_bytes payload) {
    client *self = user;
    if (cluster_relay(self, payload)) return;
    orr_arena_reset(&self->hub->arena);
    orr_error error;
    orr_reading reading = {.arena = &self->hub->arena, .error = &error};
    orr_message message;
    const orr_value *map = session_receive(&self->session, payload, &reading);
    if (!map || !session_read(&self->session, map, &message, &reading)) return;
    bool routes = self->hub->cluster && !atomic_load(&self->hub->stage.stopping);
    if (!routes || !cluster_route(self, &message, payload)) client_serve(self, &message, payload);
}

static void *on_opened(void *user, net_link *link) {
    hub *owner = user;
    client *self = orr_alloc(sizeof *self);
    self->session = (session){.gate = owner->gate, .link = link};
    self->hub = owner;
    self->seat = ORR_NONE;
    self->index = owner->clients.count;
    snprintf(self->author, sizeof self->author, "client-%" PRIu64, ++owner->clients_ever);
    *ORR_APPEND(&owner->clients) = self;
    return self;
}

static void on_drained(void *user) {
    const client *self = user;
    if (self->viewer) viewer_drained(self->viewer);
    if (self->detour) detour_drained(self->detour);
}

static void on_closed(void *user) {
    client *self = user;
    hub *owner = self->hub;
    client_leave_room(self);
    if (self->detour) detour_close(self->detour);
    client *moved = owner->clients.items[--owner->clients.count];
    owner->clients.items[moved->index = self->index] = moved;
    if (self->session.welcomed) metric_add(&clients, self->session.grant.role, -1);
    self->closed = true;
    free_if_done(self);
}

const link_handlers client_handlers = {on_opened, on_message, on_drained, on_closed};
