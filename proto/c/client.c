// A client's life: dialling, saying hello, asking, and dialling again.
#include "proto/c/session.h"

#include "base/error.h"
#include "proto/codec.h"
#include "proto/messages.h"
#include "schema/text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define FIRST_PAUSE_S 0.1
#define LONGEST_PAUSE_S 3.0
#define PING_EVERY_S 1.0
// With a hello or a ping unanswered and no byte for this long, the server is taken to be gone.
#define SILENCE_S 15.0
// A cluster sets its own, since another node then has the match.
#define LEAST_SILENCE_S 2.0

// Before the welcome, the other end may be any program at all.
enum { LARGEST_WELCOME_BYTES = 32 << 20, LARGEST_MESSAGE_BYTES = 1 << 30 };

orr_client *orr_client_open(const orr_client_options *options, orr_error *error) {
    orr_client *client = orr_alloc(sizeof *client);
    orr_client_options *own = &client->options;
    *own = *options;
    if (!own->address) own->address = ORR_DEFAULT_HOST ":" ORR_DEFAULT_PORT;
    const char **texts[] = {&own->address, &own->role, &own->token, &own->match, &own->player, &own->team};
    for (size_t i = 0; i < ORR_COUNT_OF(texts); i++)
        *texts[i] = orr_arena_string(&client->option_texts, *texts[i]);
    if (orr_itinerary_open(&client->itinerary, own->address, error)) return client;
    orr_client_close(client);
    return NULL;
}

void orr_client_close(orr_client *client) {
    if (!client) return;
    orr_channel_free(&client->channel);
    orr_socket_close(&client->relay);
    orr_itinerary_free(&client->itinerary);
    orr_requests_free(&client->requests);
    orr_timeline_free(&client->timeline);
    orr_buffer_free(&client->draft);
    orr_buffer_free(&client->own_frame);
    orr_arena_free(&client->message_arena);
    orr_arena_free(&client->option_texts);
    orr_free(client);
}

void orr_client_drop(orr_client *client, bool for_good, const char *lead, const char *reason) {
    orr_itinerary *ways = &client->itinerary;
    char sentence[2 * sizeof client->state.problem];
    snprintf(sentence, sizeof sentence, "%s %s: %s", lead, ways->current.text, reason);
    // A node that it was only sent to cannot stop it, since the relay did let it in.
    if (client->relay.open) ways->shunned = ways->current;
    for_good = for_good && !client->relay.open;
    if (client->relay.open)
        ways->current = client->relay_address;
    else
        orr_itinerary_move_on(ways);
    orr_socket_close(&client->relay);
    orr_escape(client->state.problem, sizeof client->state.problem, sentence);
    client->state.code[0] = '\0';
    client->state.phase = for_good ? ORR_CLIENT_STOPPED : ORR_CLIENT_CONNECTING;
    orr_channel_hang_up(&client->channel);
    orr_requests_lose(&client->requests, for_good);
    client->ping_seq = 0;
    // The clock's last digits spread out a crowd of clients that all lost one server.
    double now_s = orr_steady_time_s(), spread = 0.5 + fmod(now_s * 1e4, 0.5);
    uint32_t rounds = client->failures++ / ways->known.count;
    double pause_s = client->failover_s && rounds == 0 ? FIRST_PAUSE_S / 4 : FIRST_PAUSE_S * exp2(rounds);
    client->dial_at_s = now_s + spread * fmin(pause_s, LONGEST_PAUSE_S);
}

// The relay stays open until the other node has welcomed it, so that its seat is never left.
bool orr_client_follow(orr_client *client, const orr_value *welcome) {
    double failover_s = orr_number_at(welcome, "failover", 0);
    client->failover_s = failover_s > 0 ? fmax(failover_s, LEAST_SILENCE_S) : 0;
    orr_address relay_address = client->itinerary.current;
    bool has_followed = client->relay.open;
    orr_socket_close(&client->relay);
    if (!orr_itinerary_learn(&client->itinerary, welcome) || has_followed) {
        client->itinerary.current = relay_address;
        return false;
    }
    client->relay_address = relay_address;
    client->relay = client->channel.socket;
    client->channel.socket = (orr_socket){0};
    orr_channel_hang_up(&client->channel);
    client->dial_at_s = 0;
    return true;
}

static void lose_connection(orr_client *client, const char *reason) {
    orr_client_drop(client, false, client->state.phase == ORR_CLIENT_JOINED ? "Lost" : "Cannot connect to",
                    reason);
}

static void write_text(orr_writer *writer, const char *key, const char *text) {
    if (text) orr_write_string(orr_key(writer, key), text);
}

// A player comes back to the seat that it was given, even if it left the choice to the server.
static void say_hello(orr_client *client) {
    const orr_client_options *options = &client->options;
    const orr_client_state *state = &client->state;
    orr_writer hello;
    orr_begin_outgoing(&hello, &client->own_frame, "hello");
    orr_write_number(orr_key(&hello, "protocol"), ORR_PROTOCOL);
    write_text(&hello, "encoding", options->plain ? "plain" : "packed");
    write_text(&hello, "role", options->role);
    write_text(&hello, "token", options->token);
    write_text(&hello, "match",
               *state->player || (client->failover_s && *state->match) ? state->match : options->match);
    write_text(&hello, "player", *state->player && !options->token ? state->player : options->player);
    write_text(&hello, "team", options->team);
    if (options->rate) orr_write_number(orr_key(&hello, "rate"), options->rate);
    if (options->add_to_hello) options->add_to_hello(options->user, &hello);
    orr_channel_send(&client->channel, orr_end_outgoing(&hello));
}

static void dial(orr_client *client) {
    orr_error error;
    if (!orr_socket_dial(&client->channel.socket, client->itinerary.current.host,
                         client->itinerary.current.port, &error)) {
        lose_connection(client, error.message);
        return;
    }
    client->waiting_since_s = orr_steady_time_s();
    say_hello(client);
}

static void ping(orr_client *client, double now_s) {
    orr_writer writer;
    orr_begin_outgoing(&writer, &client->own_frame, "ping");
    client->ping_seq = ++client->last_seq;
    orr_write_number(orr_key(&writer, "seq"), (double)client->ping_seq);
    client->pinged_s = client->waiting_since_s = now_s;
    orr_channel_send(&client->channel, orr_end_outgoing(&writer));
}

// When the client must next act, if nothing comes before.
static double next_duty_s(const orr_client *client) {
    if (!client->channel.socket.open) return client->dial_at_s;
    if (client->state.phase != ORR_CLIENT_JOINED || client->ping_seq)
        return client->waiting_since_s + (client->failover_s ? client->failover_s : SILENCE_S);
    return client->pinged_s + PING_EVERY_S;
}

// Whether anything came.
static bool exchange(orr_client *client, double now_s) {
    bool due = now_s >= next_duty_s(client),
         may_ping = client->state.phase == ORR_CLIENT_JOINED && !client->ping_seq;
    if (!client->channel.socket.open) {
        if (due) dial(client);
        return false;
    }
    if (due && may_ping) ping(client, now_s);
    orr_error error;
    ptrdiff_t got = orr_channel_exchange(&client->channel, &error);
    if (got < 0) lose_connection(client, error.message);
    if (got == 0 && due && !may_ping) lose_connection(client, "the server does not answer");
    if (got <= 0) return false;
    client->state.bytes_received += (uint64_t)got;
    client->waiting_since_s = now_s;
    return true;
}

static const orr_value *lost_answer(orr_client *client, uint64_t seq) {
    orr_writer writer;
    orr_begin_outgoing(&writer, &client->own_frame, "error");
    orr_write_number(orr_key(&writer, "seq"), (double)seq);
    write_text(&writer, "code", "lost");
    write_text(&writer, "message",
               "the connection ended before the answer came, so the request may or may not have been served");
    orr_bytes frame = orr_end_outgoing(&writer);
    orr_arena_reset(&client->message_arena);
    return orr_msgpack_read(&(orr_bytes){frame.data + ORR_LENGTH_BYTES, frame.size - ORR_LENGTH_BYTES},
                            &(orr_reading){&client->message_arena});
}

static void check_next_size(orr_client *client) {
    bool joined = client->state.phase == ORR_CLIENT_JOINED;
    if (orr_channel_next_size(&client->channel) > (joined ? LARGEST_MESSAGE_BYTES : LARGEST_WELCOME_BYTES))
        orr_client_drop(client, true, "Cannot understand",
                        joined ? "a message is longer than 1 GiB"
                               : "what answers there is not Orrery over plain TCP");
}

const orr_value *orr_client_next(orr_client *client, double wait_s) {
    double deadline_s = orr_steady_time_s() + wait_s;
    for (;;) {
        check_next_size(client);
        uint64_t lost = orr_requests_take_lost(&client->requests);
        if (lost) return lost_answer(client, lost);
        if (client->state.phase == ORR_CLIENT_STOPPED) return NULL;
        double now_s = orr_steady_time_s();
        orr_bytes payload;
        if (orr_channel_take(&client->channel, &payload)) {
            const orr_value *message = orr_client_receive(client, payload, now_s);
            if (message) return message;
            if (now_s > deadline_s + PING_EVERY_S) return NULL; // a flood of messages that are not passed on
        } else if (!exchange(client, now_s) && !client->requests.lost.count) {
            if (now_s >= deadline_s) return NULL;
            orr_channel_wait(&client->channel, fmin(deadline_s, next_duty_s(client)) - now_s);
        }
    }
}

static const orr_value *next_before(orr_client *client, double deadline_s) {
    double left_s = deadline_s - orr_steady_time_s();
    return left_s > 0 ? orr_client_next(client, left_s) : NULL;
}

bool orr_client_join(orr_client *client, double wait_s) {
    double deadline_s = orr_steady_time_s() + wait_s;
    while (client->state.phase != ORR_CLIENT_JOINED && next_before(client, deadline_s)) continue;
    return client->state.phase == ORR_CLIENT_JOINED;
}

const orr_value *orr_client_answer(orr_client *client, uint64_t seq, double wait_s) {
    double deadline_s = orr_steady_time_s() + wait_s;
    for (const orr_value *message; seq && (message = next_before(client, deadline_s));)
        if (orr_number_at(message, "seq", 0) == (double)seq &&
            (orr_is_type(message, "ack") || orr_is_type(message, "error")))
            return message;
    return NULL;
}

orr_writer *orr_client_request(orr_client *client, const char *type) {
    client->draft_is_for_seat =
        orr_word_index((const char *const[]){"command", "input", "step", NULL}, type) >= 0;
    orr_begin_outgoing(&client->writer, &client->draft, type);
    return &client->writer;
}

uint64_t orr_client_send(orr_client *client) {
    if (client->writer.depth != 1) return 0;
    uint64_t seq = client->last_seq + 1;
    orr_write_number(orr_key(&client->writer, "seq"), (double)seq);
    orr_bytes frame = orr_end_outgoing(&client->writer);
    if (client->state.phase != ORR_CLIENT_JOINED || frame.size - ORR_LENGTH_BYTES > ORR_MAX_FRAME_BYTES)
        return 0;
    // Only a seat remembers which of its requests it has served.
    bool may_repeat = client->draft_is_for_seat && *client->state.player;
    orr_requests_add(&client->requests, seq, may_repeat ? frame : (orr_bytes){0});
    orr_channel_send(&client->channel, frame);
    return client->last_seq = seq;
}

const orr_client_state *orr_client_state_of(const orr_client *client) {
    return &client->state;
}

double orr_client_server_tick(const orr_client *client) {
    return orr_clock_server_tick(&client->clock, orr_steady_time_s());
}

orr_client_view orr_client_sample(orr_client *client) {
    return orr_timeline_at(&client->timeline, orr_clock_shown_tick(&client->clock, orr_steady_time_s()));
}

orr_client_view orr_client_newest(const orr_client *client) {
    return orr_timeline_newest(&client->timeline);
}

const orr_value *orr_client_props(orr_client *client) {
    return orr_timeline_props(&client->timeline);
}

const orr_value *orr_client_details(orr_client *client, orr_id id) {
    return orr_timeline_details(&client->timeline, id);
}
