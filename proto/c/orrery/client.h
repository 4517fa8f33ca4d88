// The C client of an Orrery daemon or replay server, over TCP. Its README.md is the guide.
//
// It starts no thread: all its work happens in orr_client_next. Use each client from one thread at a time.
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

#include "orrery/body.h"
#include "schema/writer.h"

typedef struct orr_client orr_client;

// Start from {0}, which watches the oldest match of 127.0.0.1:7700. The strings are copied.
typedef struct orr_client_options {
    const char *address; // HOST:PORT, HOST or [IPV6]:PORT; or several nodes of a cluster, with commas between
    const char *role, *token, *match, *player, *team;
    double rate; // snapshots a second
    bool plain;  // asks for `plain` snapshots, which are handed over unread
    // Adds other keys to each hello, such as `interest`. It may be NULL.
    void (*add_to_hello)(void *user, orr_writer *hello);
    void *user;
} orr_client_options;

// Fails only on a malformed address. Connecting starts with the first orr_client_next.
orr_client *orr_client_open(const orr_client_options *options, orr_error *error);
void orr_client_close(orr_client *client);

// Connects, sends and receives until a message has come, for `wait_s` at most. It gives NULL if none has, and
// at once if the client has stopped. The message is a map with a string `type`, and lasts until the next
// call.
const orr_value *orr_client_next(orr_client *client, double wait_s);
// These two pass over other messages, until the client has joined, or until this request's `ack` or `error`.
bool orr_client_join(orr_client *client, double wait_s);
const orr_value *orr_client_answer(orr_client *client, uint64_t seq, double wait_s);

// Starts a request of this type, whose other keys go to the writer. Then send it.
orr_writer *orr_client_request(orr_client *client, const char *type);
// Gives the request's `seq`, which one `ack` or one `error` will carry. Gives 0, and sends nothing, unless
// the client is joined and the request fits in a frame.
uint64_t orr_client_send(orr_client *client);

// A message's entries. Each gives the fallback, or NULL, unless the key is there with that kind of value.
double orr_number_at(const orr_value *map, const char *key, double fallback);
const char *orr_text_at(const orr_value *map, const char *key);
bool orr_is_true_at(const orr_value *map, const char *key);
bool orr_is_type(const orr_value *message, const char *type);

typedef enum orr_client_phase {
    ORR_CLIENT_CONNECTING, // for the first time, or again
    ORR_CLIENT_JOINED,
    ORR_CLIENT_STOPPED, // trying again would not help
} orr_client_phase;

// The keys of the last `welcome` or `status`.
typedef struct orr_client_status {
    uint64_t epoch, first_tick, last_tick;
    double tick_rate, speed;
    bool paused, lockstep;
} orr_client_status;

typedef struct orr_client_state {
    orr_client_phase phase;
    char problem[640]; // why it is not joined, as a sentence that is safe to show; or empty
    char code[32];     // of the server's error, if that was why

    // From the last welcome. Each text is empty if it had none.
    char match[ORR_MAX_NAME_BYTES + 1], player[ORR_MAX_NAME_BYTES + 1], role[16];
    bool replay;
    orr_client_status status;

    uint64_t tick; // of the newest snapshot
    bool ended;
    double round_trip_s;
    uint64_t joins, snapshots, bytes_received; // in all
} orr_client_state;

// It stays at this address, and up to date.
const orr_client_state *orr_client_state_of(const orr_client *client);

// The server's clock now, in ticks: tick N is due when it reads N.
double orr_client_server_tick(const orr_client *client);

// What a body is. Each member is the scene key of that name, and bodies that are alike may share one.
typedef struct orr_definition {
    orr_shape shape;
    orr_motion motion;
    bool trigger;
    const char *kind, *owner, *material, *model; // or NULL
    float scale;
    orr_move move; // and the agent's
    float max_speed;
    // To cache by: slots are small and are used again, and no two definitions have the same serial.
    uint32_t slot;
    uint64_t serial;
} orr_definition;

// A body; or a part that moves, which follows its body and is posed in that body's frame.
typedef struct orr_posed {
    orr_id id;
    const orr_definition *definition; // NULL for a part
    double position[3];
    float rotation[4];
    uint64_t teleported_at;
    uint32_t part; // 0 for a body, or else an index into its shape's parts plus one
    bool asleep;
} orr_posed;

typedef struct orr_client_view {
    double tick;
    const orr_posed *items; // in order of id
    uint32_t count, body_count;
} orr_client_view;

// The world to draw now: smooth, and just far enough behind the server to lie between two snapshots. It lasts
// until the next call of this, of orr_client_newest or of orr_client_next.
orr_client_view orr_client_sample(orr_client *client);
// The newest snapshot as it is.
orr_client_view orr_client_newest(const orr_client *client);
// Or NULL.
const orr_posed *orr_view_find(orr_client_view view, orr_id id);

// Maps, or NULL: the world's props, and a body's `name`, `props` and `state`. They last until the next call
// of the same function or of orr_client_next.
const orr_value *orr_client_props(orr_client *client);
const orr_value *orr_client_details(orr_client *client, orr_id id);

#ifdef __cplusplus
}
#endif
