// A client's requests: checking them, answering those that need no world, and sending on the rest.
#include "server/daemon/hub.h"

#include "base/error.h"
#include "schema/text.h"
#include "server/net/log.h"

#include <inttypes.h>

// What one client may ask, by role.
typedef struct bounds {
    workload unanswered;
    uint32_t weight; // commands and rays in one request
    double seconds_ahead;
    const char *ahead;
} bounds;

static const bounds ADMINS = {{65536, 1024, 4 << 20}, ORR_MAX_RAYS, 3600, "an hour"};
static const bounds OTHERS = {{1024, 1024, 1 << 20}, 1024, 10, "ten seconds"};
static const workload ALL_TOGETHER = {262144, 65536, 256 << 20};

// How much work counts as one more request, against a client's rate.
static const double WEIGHT_A_REQUEST = 64, ROOMS_A_REQUEST = 16, BODIES_A_REQUEST = 1000,
                    REQUESTS_AN_OVERLAY = 4;

static bool is_admin(const client *which) {
    return which->session.grant.role == ORR_ADMIN;
}

static const bounds *bounds_of(const client *which) {
    return is_admin(which) ? &ADMINS : &OTHERS;
}

static bool has_room(const workload *load, const workload *most, const orr_message *message, size_t size) {
    // In lock-step only a step clears waiting commands, so they must not crowd it out.
    if (message->type == ORR_STEP) return load->steps < most->steps && load->bytes + size <= 2 * most->bytes;
    return load->messages < most->messages && load->bytes + size <= most->bytes;
}

static bool check_workload(const client *from, const orr_message *message, size_t size, orr_error *error) {
    return (has_room(&from->unanswered, &bounds_of(from)->unanswered, message, size) &&
            has_room(&from->hub->unanswered, &ALL_TOGETHER, message, size)) ||
           orr_fail(error, ORR_LIMIT, "too many requests are unanswered; wait for their acks");
}

static bool check_reach(const client *from, const char *name, orr_error *error) {
    if (!name || (from->room && strcmp(name, from->room->name) == 0)) return true;
    if (!is_admin(from)) return orr_fail(error, ORR_FORBIDDEN, "only an admin may name another match");
    return grant_covers(&from->session.grant, name) ||
           orr_fail(error, ORR_FORBIDDEN, "the token is not for the match %s", orr_quote(name).text);
}

static room *find_room(const client *from, const char *name, orr_error *error) {
    room *found = name ? room_find(from->hub, name) : from->room;
    if (found && !found->closing) return found;
    if (found || (from->room && name && strcmp(name, from->room->name) == 0))
        orr_fail(error, ORR_ENDED, "the match is over");
    else if (name)
        orr_fail(error, ORR_NOT_FOUND, "there is no match %s", orr_quote(name).text);
    else
        orr_fail(error, ORR_NOT_FOUND, "this connection is in the lobby; expected a \"match\"");
    return NULL;
}

static void answer_ping(const client *from, const room *about, uint64_t seq) {
    match_glance glance =
        about ? match_glance_at(about->match, about->news.status.tick_rate) : (match_glance){0};
    reply ack;
    orr_write_number(orr_key(reply_open_ack(&ack, seq), "tick"), (double)glance.tick);
    orr_write_number(orr_key(&ack.writer, "clock"), glance.clock);
    reply_send(&ack, &from->session);
}

void request_finish_list(client *from, reply *ack, uint32_t match_count) {
    session_charge(&from->session, match_count / ROOMS_A_REQUEST);
    if (is_admin(from)) write_scene_names(&from->hub->stage, orr_key(&ack->writer, "scenes"));
    reply_send(ack, &from->session);
}

static void answer_list(client *from, uint64_t seq) {
    reply ack;
    room_write_list(from->hub, &from->session.grant, orr_key(reply_open_ack(&ack, seq), "matches"));
    request_finish_list(from, &ack, from->hub->directory.count);
}

static void acknowledge(const client *to, uint64_t seq) {
    reply ack;
    reply_open_ack(&ack, seq);
    reply_send(&ack, &to->session);
}

static bool set_interest(client *from, const room *about, const orr_message *message, orr_error *error) {
    interest wanted;
    if (about != from->room)
        return orr_fail(error, ORR_CONFLICT, "this connection does not watch that match");
    if (!interest_read(message->interest, &wanted,
                       &(orr_reading){.arena = &from->hub->arena, .error = error}))
        return false;
    viewer_set_interest(from->viewer, &wanted);
    acknowledge(from, message->seq);
    client_refresh(from);
    return true;
}

static bool kick(const client *from, const room *about, const orr_message *message, orr_error *error) {
    for (uint32_t i = 0; i < about->seats.count; i++) {
        client *seated = about->seats.items[i].client;
        if (!seated || strcmp(seated->session.grant.player.text, message->player) != 0) continue;
        log_info("a player was kicked", LOG_TEXT("match", about->name), LOG_TEXT("player", message->player));
        acknowledge(from, message->seq);
        client_dismiss(seated, ORR_KICKED, message->reason ? message->reason : "an admin kicked this player");
        return true;
    }
    return orr_fail(error, ORR_NOT_FOUND, "no player %s is connected to \"%s\"",
                    orr_quote(message->player).text, about->name);
}

static bool revoke_token(client *from, const orr_message *message, orr_error *error) {
    hub *self = from->hub;
    if (label_text(&from->session.grant.match))
        return orr_fail(error, ORR_FORBIDDEN, "a token for one match cannot revoke; it can kick");
    log_info("a token was revoked", LOG_TEXT("id", message->id));
    bool kept = gate_revoke(self->gate, (revocation){message->id, message->until}, error);
    uint32_t closed = clients_drop_revoked(self, from);
    if (kept) {
        reply ack;
        orr_write_number(orr_key(reply_open_ack(&ack, message->seq), "closed"), closed);
        reply_send(&ack, &from->session);
    } else {
        session_fail(&from->session, message->seq, error);
    }
    clients_drop_revoked(self, NULL); // now that it has its answer, if the token was its own
    return true;
}

static uint64_t weight_of(const orr_message *message) {
    uint64_t weight = message->commands.count;
    for (uint32_t i = 0; i < message->queries.count; i++)
        weight += orr_query_cost(&message->queries.queries[i]);
    return weight;
}

static bool check_request(const client *from, const room *to, const orr_message *message, orr_error *error) {
    const bounds *most = bounds_of(from);
    if (weight_of(message) > most->weight)
        return orr_fail(error, ORR_LIMIT, "a request has %" PRIu64 " commands and rays; the limit is %u",
                        weight_of(message), most->weight);
    if (message->has_input && (to != from->room || from->seat == ORR_NONE))
        return orr_fail(error, ORR_FORBIDDEN, "an input needs a seat; say hello with a \"player\"");
    if (message->type == ORR_STEP && message->ticks == 0 && (message->commands.count || message->has_input))
        return orr_fail(error, ORR_INVALID,
                        "a step of 0 ticks applies nothing; expected no commands or input");
    // A running match refuses these itself, and notes them in its audit. One that stands still might never.
    bool steers = message->command.type == ORR_DO_STEER || message->command.type == ORR_DO_DRIVE;
    if (message->type == ORR_COMMAND && !is_admin(from) && !steers && !room_keeps_time(to))
        return orr_fail(error, ORR_FORBIDDEN, "a player may only \"steer\" and \"drive\"");
    if (!message->tick) return true;
    double tick_rate = to->news.status.tick_rate;
    uint64_t horizon =
        match_glance_at(to->match, tick_rate).tick + 1 + (uint64_t)(most->seconds_ahead * tick_rate);
    return message->tick <= horizon ||
           orr_fail(error, ORR_LIMIT, "\"tick\" is more than %s ahead; expected at most %" PRIu64,
                    most->ahead, horizon);
}

// A stepper that gets its own snapshot needs none from the feed, until someone else moves the match on.
// Players step together, so they do not count as someone else to each other.
static void prepare_for_step(client *from, room *to, const orr_message *message, parcel *request) {
    bool joined = to == from->room;
    request->by_feed = joined && from->wishes.packed && !message->has_bodies;
    if (joined && !room_keeps_time(to)) client_mute(from, !request->by_feed);
    if (to->muted == (joined && from->wishes.muted)) return;
    for (uint32_t i = 0; i < to->clients.count; i++) {
        client *other = to->clients.items[i];
        if (other != from && (is_admin(from) || is_admin(other))) client_mute(other, false);
    }
}

// A step in lock-step is paced by the match, so it is free. What costs the match more counts for more.
static void charge(client *from, const room *to, const orr_message *message, size_t size) {
    session *payer = &from->session;
    if (message->type == ORR_STEP && message->ticks > 0 && to->news.status.lockstep)
        session_refund(payer, size);
    else if (message->type == ORR_ASK_OVERLAY)
        session_charge(payer, REQUESTS_AN_OVERLAY - 1);
    else
        session_charge(payer, (double)weight_of(message) / WEIGHT_A_REQUEST);
    if (message->type == ORR_STEP && message->ticks == 0)
        session_charge(payer, match_glance_at(to->match, 0).bodies / BODIES_A_REQUEST);
}

static void send_on(client *from, room *to, const orr_message *message, orr_bytes payload) {
    parcel *request = client_request(from, message, payload);
    bool applied = message->type == ORR_COMMAND || message->type == ORR_ASK_INPUT;
    bool steps = message->type == ORR_STEP || message->type == ORR_ASK_RESET;
    request->room = to;
    request->due_tick = message->tick;
    request->weight = (uint32_t)weight_of(message);
    if ((applied || steps) && to == from->room && from->seat != ORR_NONE) {
        request->seat = from->seat;
        request->author = from->session.grant.player.text;
        if (seat_takes_resend(&to->seats.items[from->seat], request)) return;
        seat_note_request(&to->seats.items[from->seat], request);
    }
    charge(from, to, message, payload.size);
    if (steps) prepare_for_step(from, to, message, request);
    if (message->type == ORR_ASK_END)
        room_end(to, request);
    else
        hub_send(to, request, !applied || !room_keeps_time(to));
}

bool request_serve(client *from, const orr_message *message, orr_bytes payload, orr_error *error) {
    if (!check_reach(from, message->match, error)) return false;
    if (message->type == ORR_ASK_REVOKE) return revoke_token(from, message, error);
    if (message->type == ORR_ASK_CREATE)
        return check_workload(from, message, payload.size, error) &&
               room_create(from, message, payload, error);
    if (message->type == ORR_ASK_LIST) {
        answer_list(from, message->seq);
        return true;
    }
    // The client is about to be sent away, and can then ask again.
    const room *joined = from->room;
    if (joined && joined->moving && (!message->match || strcmp(message->match, joined->name) == 0))
        return true;
    room *about = find_room(from, message->match, error);
    if (message->type == ORR_ASK_PING && (about || !message->match)) {
        answer_ping(from, about, message->seq);
        return true;
    }
    if (!about) return false;
    if (message->type == ORR_ASK_INTEREST) return set_interest(from, about, message, error);
    if (message->type == ORR_ASK_KICK) return kick(from, about, message, error);
    if (!check_workload(from, message, payload.size, error) || !check_request(from, about, message, error))
        return false;
    send_on(from, about, message, payload);
    return true;
}
