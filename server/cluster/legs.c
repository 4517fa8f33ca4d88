// Relaying a client to other nodes. The leg to the match that it joins carries everything, both ways. One to
// a node's lobby carries those of an admin's requests that are for that node.
#include "server/cluster/state.h"

#include "base/error.h"
#include "proto/codec.h"
#include "server/net/metrics.h"

#include <arpa/inet.h>

METRIC(relayed, GAUGE, "orrery_cluster_relayed_clients", "Clients here whose match is on another node.");

typedef struct request_abroad {
    uint64_t seq;
    char creates[MAX_MATCH_NAME_BYTES + 1]; // or empty
} request_abroad;

typedef struct leg {
    detour *owner;
    node_id node;
    tunnel *tunnel; // or NULL, once that is closed
    orr_buffer in;  // the start of a frame
    bool welcomed;
    bool turned_back; // its node does not have the match after all
    ORR_ARRAY(request_abroad) unanswered;
} leg;

static bool is_home(const leg *self) {
    return self->owner->home == self;
}

static void free_leg(leg *self) {
    detour *owner = self->owner;
    for (uint32_t i = 0; i < owner->legs.count; i++)
        if (owner->legs.items[i] == self) owner->legs.items[i] = owner->legs.items[--owner->legs.count];
    if (is_home(self)) metric_add(&relayed, 0, -1);
    if (is_home(self)) owner->home = NULL;
    owner->owner->requests_abroad -= self->unanswered.count;
    if (self->tunnel) tunnel_close(self->tunnel);
    orr_buffer_free(&self->in);
    ORR_RELEASE_ARRAY(&self->unanswered);
    orr_free(self);
}

static void cross_off(leg *self, uint64_t seq) {
    for (uint32_t i = 0; i < self->unanswered.count; i++) {
        if (self->unanswered.items[i].seq != seq) continue;
        self->unanswered.items[i] = self->unanswered.items[--self->unanswered.count];
        self->owner->owner->requests_abroad--;
        return;
    }
}

static bool is_of_type(const orr_value *message, const char *type) {
    const orr_value *value = orr_value_get(message, "type");
    return value && value->type == ORR_STRING && strcmp(value->text, type) == 0;
}

// Whether the client is to see it.
static bool inspect(leg *self, orr_bytes payload) {
    orr_arena arena = {0};
    const orr_value *message = orr_msgpack_read_reply(&payload, &(orr_reading){&arena});
    bool welcome = is_of_type(message, "welcome"), is_error = is_of_type(message, "error"), shown = true;
    if (is_home(self)) {
        self->turned_back = orr_value_get(message, "moved") != NULL;
        shown = !self->turned_back;
    } else if (is_error || is_of_type(message, "ack")) {
        cross_off(self, orr_seq_of(message));
        shown = orr_seq_of(message) != ORR_NO_SEQ;
    } else {
        shown = !welcome;
    }
    self->welcomed = self->welcomed || welcome;
    orr_arena_free(&arena);
    return shown;
}

static void on_data(void *user, orr_bytes bytes) {
    leg *self = user;
    net_link *link = self->owner->client->session.link;
    orr_buffer *in = &self->in;
    orr_buffer_append(in, bytes.data, bytes.size);
    bool was_welcomed = self->welcomed;
    size_t used = 0;
    while (in->size - used >= ORR_FRAME_HEADER_BYTES) {
        orr_bytes payload = {in->data + used + ORR_FRAME_HEADER_BYTES, orr_frame_size(in->data + used)};
        if (payload.size > in->size - used - ORR_FRAME_HEADER_BYTES) break;
        if ((is_home(self) && self->welcomed) || inspect(self, payload))
            link_send(link, &(piece){payload}, 1);
        used += ORR_FRAME_HEADER_BYTES + payload.size;
    }
    if (used) memmove(in->data, in->data + used, in->size -= used);
    tunnel_hold(self->tunnel, link_backlog(link) > 0);
    if (self->welcomed != was_welcomed) detour_pace(self->owner);
}

static void on_room(void *user) {
    detour_pace(((leg *)user)->owner);
}

static void on_closed(void *user, bool broken) {
    leg *self = user;
    detour *owner = self->owner;
    session *asker = &owner->client->session;
    bool home = is_home(self), again = !self->welcomed && (broken || self->turned_back);
    orr_error error;
    orr_fail(&error, ORR_SYSTEM_ERROR,
             "the match's node was lost, so the request may or may not have been served");
    for (uint32_t i = 0; i < self->unanswered.count; i++)
        session_fail(asker, self->unanswered.items[i].seq, &error);
    self->tunnel = NULL;
    free_leg(self);
    if (home && again)
        detour_turn_back(owner);
    else if (home && broken)
        client_send_away(owner->client);
    else if (home)
        link_close(asker->link);
    detour_pace(owner);
}

static leg *open_leg(detour *from, node_id to, const char *joins) {
    static const tunnel_handlers handlers = {on_data, on_room, on_closed};
    const grant *granted = &from->client->session.grant;
    pass given = {label_text(&granted->player),
                  label_text(&granted->team),
                  label_text(&granted->match),
                  label_text(&granted->token_id),
                  joins,
                  granted->role,
                  from->client->hops + 1,
                  granted->full_view};
    orr_buffer packed = {0};
    orr_pack_struct(&pass_table, &given, &packed);
    leg *self = orr_alloc(sizeof *self);
    *self = (leg){from, to, tunnel_open(&from->owner->tunnels, to, orr_buffer_bytes(&packed))};
    tunnel_set_handlers(self->tunnel, &handlers, self);
    orr_buffer_free(&packed);
    return *ORR_APPEND(&from->legs) = self;
}

static leg *leg_to_lobby(detour *from, node_id to) {
    for (uint32_t i = 0; i < from->legs.count; i++)
        if (from->legs.items[i]->node == to) return from->legs.items[i];
    leg *self = open_leg(from, to, NULL);
    orr_buffer hello = {0};
    orr_writer writer;
    orr_open_frame(&writer, &hello, "hello");
    orr_write_number(orr_key(&writer, "protocol"), ORR_PROTOCOL);
    orr_write_bool(orr_key(&writer, "lobby"), true);
    orr_close_frame(&writer);
    tunnel_write(self->tunnel, orr_buffer_bytes(&hello));
    orr_buffer_free(&hello);
    return self;
}

void leg_forward(leg *self, orr_bytes payload) {
    orr_buffer framed = {0};
    orr_buffer_append(&framed, &(uint32_t){htonl((uint32_t)payload.size)}, ORR_FRAME_HEADER_BYTES);
    orr_buffer_append(&framed, payload.data, payload.size);
    tunnel_write(self->tunnel, orr_buffer_bytes(&framed));
    orr_buffer_free(&framed);
    detour_pace(self->owner);
}

void leg_send(detour *from, node_id to, const char *name, const orr_message *message, orr_bytes payload) {
    leg *self = name ? open_leg(from, to, name) : leg_to_lobby(from, to);
    if (name) {
        from->home = self;
        metric_add(&relayed, 0, 1);
    } else {
        request_abroad *sent = ORR_APPEND(&self->unanswered);
        *sent = (request_abroad){message->seq};
        if (message->type == ORR_ASK_CREATE && message->match)
            snprintf(sent->creates, sizeof sent->creates, "%s", message->match);
        from->owner->requests_abroad++;
    }
    leg_forward(self, payload);
}

node_id legs_find_creator(const detour *of, const char *name) {
    for (uint32_t i = 0; i < of->legs.count; i++) {
        const leg *each = of->legs.items[i];
        for (uint32_t j = 0; j < each->unanswered.count; j++)
            if (strcmp(each->unanswered.items[j].creates, name) == 0) return each->node;
    }
    return 0;
}

// What follows a hello waits for the welcome, since the hello may yet be turned back.
bool legs_are_full(const detour *of) {
    for (uint32_t i = 0; i < of->legs.count; i++)
        if (tunnel_is_full(of->legs.items[i]->tunnel)) return true;
    return of->home && !of->home->welcomed;
}

void legs_go_on(detour *of) {
    for (uint32_t i = 0; i < of->legs.count; i++) tunnel_hold(of->legs.items[i]->tunnel, false);
}

void legs_close(detour *of) {
    while (of->legs.count > 0) free_leg(of->legs.items[0]);
}
