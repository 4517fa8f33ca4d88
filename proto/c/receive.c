// What each message from the server does to a client. Nothing in one is trusted.
#include "proto/c/session.h"

#include "base/error.h"
#include "proto/codec.h"
#include "schema/fields.h"
#include "schema/text.h"

#include <math.h>
#include <stdio.h>

typedef enum verdict { MALFORMED, KEPT, PASSED_ON } verdict;

#define STATUS(member, type) ORR_FIELD(#member, type, orr_client_status, member)
static const orr_field status_fields[] = {
    {STATUS(epoch, orr_whole), ORR_RANGE(0, ORR_MAX_ID)},
    {STATUS(first_tick, orr_whole), ORR_RANGE(0, ORR_MAX_ID)},
    {STATUS(last_tick, orr_whole), ORR_RANGE(0, ORR_MAX_ID)},
    {STATUS(tick_rate, orr_doubles), ORR_RANGE(1e-3, 1e6)},
    {STATUS(speed, orr_doubles), ORR_WITHIN(1e3)},
    {STATUS(paused, orr_bools)},
    {STATUS(lockstep, orr_bools)},
};
static const orr_table status_table = {"a status", ORR_ROWS(orr_client_status, status_fields),
                                       .defaults = &(const orr_client_status){.tick_rate = 60, .speed = 1},
                                       .skips_unknown_keys = true};

// 0 if it is absent, or out of range.
static uint64_t whole_at(const orr_value *message, const char *key) {
    double number = orr_number_at(message, key, 0);
    return number >= 0 && number <= (double)ORR_MAX_ID ? (uint64_t)number : 0;
}

static void copy_text(char *to, size_t room, const orr_value *message, const char *key) {
    const char *text = orr_text_at(message, key);
    if (text && strlen(text) < room)
        memcpy(to, text, strlen(text) + 1);
    else
        *to = '\0';
}

static double pace_of(const orr_client_state *state) {
    const orr_client_status *status = &state->status;
    double ticks_per_s = status->tick_rate * status->speed;
    return status->paused || status->lockstep || (state->ended && !state->replay) || fabs(ticks_per_s) < 1e-6
               ? 0
               : ticks_per_s;
}

// The ping that is out may be from before the change, so its answer must not be used.
static void restart_clock(orr_client *client) {
    orr_clock_restart(&client->clock, pace_of(&client->state));
    client->pinged_s = -INFINITY;
}

static verdict on_status(orr_client *client, const orr_value *message, orr_error *error) {
    orr_client_status status;
    if (!orr_read_struct(&status_table, message, &status, &(orr_reading){&client->message_arena, error}))
        return MALFORMED;
    client->state.status = status;
    if (pace_of(&client->state) != client->clock.ticks_per_s) restart_clock(client);
    return PASSED_ON;
}

static verdict on_welcome(orr_client *client, const orr_value *message, orr_error *error) {
    orr_client_state *state = &client->state;
    copy_text(state->match, sizeof state->match, message, "match");
    copy_text(state->player, sizeof state->player, message, "player");
    copy_text(state->role, sizeof state->role, message, "role");
    if (orr_client_follow(client, message)) return KEPT;
    state->replay = orr_is_true_at(message, "replay");
    state->ended = false;
    state->tick = whole_at(message, "tick");
    state->phase = ORR_CLIENT_JOINED;
    state->problem[0] = state->code[0] = '\0';
    state->joins++;
    client->last_seq = ORR_MAX(client->last_seq, whole_at(message, "seq"));
    client->clock.newest_tick = (double)state->tick;
    restart_clock(client);
    orr_requests_resend(&client->requests, &client->channel);
    return on_status(client, message, error);
}

static verdict on_snapshot(orr_client *client, const orr_value *message, double now_s, orr_error *error) {
    orr_client_state *state = &client->state;
    uint64_t tick = whole_at(message, "tick");
    if (orr_number_at(message, "tick", -1) != (double)tick)
        return orr_fail(error, ORR_INVALID, "a snapshot has no tick");
    // A step may be answered in `plain` whatever the encoding, and then perhaps for another match.
    bool is_plain = orr_value_get(message, "bodies");
    const char *match = orr_text_at(message, "match");
    if (is_plain && (!client->options.plain || (match && strcmp(match, state->match) != 0))) return PASSED_ON;
    if (!is_plain && !orr_timeline_add(&client->timeline, message, error)) return MALFORMED;
    state->tick = tick;
    state->ended = orr_is_true_at(message, "ended");
    state->snapshots++;
    if (orr_is_true_at(message, "whole") || pace_of(state) != client->clock.ticks_per_s)
        restart_clock(client);
    orr_clock_note_snapshot(&client->clock, (double)tick, now_s);
    orr_timeline_advance(&client->timeline, orr_clock_shown_tick(&client->clock, now_s));
    return PASSED_ON;
}

static verdict on_answer(orr_client *client, const orr_value *message, double now_s) {
    uint64_t seq = whole_at(message, "seq");
    if (!seq || seq != client->ping_seq)
        return orr_requests_answer(&client->requests, seq) ? PASSED_ON : KEPT;
    client->ping_seq = 0;
    client->failures = 0;
    double server_tick = orr_number_at(message, "clock", NAN);
    if (isnan(server_tick) || isinf(client->pinged_s)) return KEPT;
    orr_clock_note_ping(&client->clock, client->pinged_s, now_s, server_tick);
    client->state.round_trip_s = orr_clock_best_ping(&client->clock)->round_trip_s;
    return KEPT;
}

// What an error that answers no request says of the connection.
static const struct ending {
    const char *code, *lead;
    bool for_good;
} endings[] = {
    {"unauthorized", "Refused by", true},       {"kicked", "Sent away by", true},
    {"replaced", "Lost the seat at", true},     {"ended", "Closed by", false},
    {"limit", "Turned away for now by", false}, {"system", "A fault at", false},
    {"protocol", "Too slow for", false}, // the caller let the hello wait
};

static verdict on_error(orr_client *client, const orr_value *message) {
    const char *code = orr_text_at(message, "code"), *words = orr_text_at(message, "message");
    const struct ending *ending = NULL;
    for (size_t i = 0; code && i < ORR_COUNT_OF(endings); i++)
        if (strcmp(code, endings[i].code) == 0) ending = &endings[i];
    if (!ending && client->state.phase == ORR_CLIENT_JOINED) return PASSED_ON;
    orr_client_drop(client, !ending || ending->for_good, ending ? ending->lead : "Refused by",
                    words ? words : "no reason was given");
    copy_text(client->state.code, sizeof client->state.code, message, "code");
    return PASSED_ON;
}

static verdict on_message(orr_client *client, const orr_value *message, double now_s, orr_error *error) {
    if (!orr_text_at(message, "type"))
        return orr_fail(error, ORR_INVALID, "a message is not a map with a type");
    bool is_error = orr_is_type(message, "error"), joined = client->state.phase == ORR_CLIENT_JOINED;
    if (is_error && (!joined || !orr_value_get(message, "seq"))) return on_error(client, message);
    if (!joined) return orr_is_type(message, "welcome") ? on_welcome(client, message, error) : KEPT;
    if (is_error || orr_is_type(message, "ack")) return on_answer(client, message, now_s);
    if (orr_is_type(message, "snapshot")) return on_snapshot(client, message, now_s, error);
    return orr_is_type(message, "status") ? on_status(client, message, error) : PASSED_ON;
}

const orr_value *orr_client_receive(orr_client *client, orr_bytes payload, double now_s) {
    orr_error error = {0};
    orr_arena_reset(&client->message_arena);
    const orr_value *message =
        orr_msgpack_read_reply(&payload, &(orr_reading){&client->message_arena, &error});
    verdict found = MALFORMED;
    if (message && payload.size)
        orr_fail(&error, ORR_INVALID, "bytes follow a message in its frame");
    else if (message)
        found = on_message(client, message, now_s, &error);
    if (found == MALFORMED) orr_client_drop(client, true, "Cannot understand", error.message);
    return found == PASSED_ON ? message : NULL;
}
