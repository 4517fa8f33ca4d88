// The wire's frames and messages. README.md, beside this file, specifies them.
#pragma once

#include "orrery/command.h"
#include "schema/query.h"

enum {
    ORR_PROTOCOL = 1,
    ORR_FIRST_EPOCH = 1,
    ORR_FRAME_HEADER_BYTES = 4,
    ORR_MAX_HELLO_BYTES = 4096,
    ORR_MAX_FRAME_BYTES = 1 << 20,
    ORR_MAX_STEP_TICKS = 1000000,
    ORR_MAX_RAYS = 65536,    // in one request
    ORR_MAX_PLAYERS = 65536, // in one match
    ORR_MAX_INPUT_BYTES = 4096,
    ORR_ASSET_PIECE_BYTES = 256 << 10,
};

#define ORR_STEP_TIMEOUTS ORR_RANGE(0.001, 86400)

// The message that an error answers had no readable `seq`.
#define ORR_NO_SEQ UINT64_MAX

// Each may do all that the one before may.
typedef enum orr_role { ORR_VIEWER, ORR_PLAYER, ORR_ADMIN } orr_role;
extern const char *const orr_role_names[];

typedef enum orr_message_type {
    ORR_HELLO,
    ORR_COMMAND,
    ORR_STEP,
    ORR_ASK_INPUT,
    ORR_ASK_RESET,
    ORR_ASK_QUERY,
    ORR_ASK_PING,
    ORR_ASK_INTEREST,
    ORR_ASK_LIST,
    ORR_ASK_CREATE,
    ORR_ASK_PAUSE,
    ORR_ASK_RESUME,
    ORR_ASK_END,
    ORR_ASK_KICK,
    ORR_ASK_REVOKE,
    ORR_ASK_LOOK,
    ORR_ASK_ASSET,
    ORR_ASK_INSPECT,
    ORR_ASK_OVERLAY,
    ORR_ASK_STATS,
    ORR_MESSAGE_TYPE_COUNT,
} orr_message_type;
extern const char *const orr_message_names[];

typedef enum orr_snapshot_encoding { ORR_PLAIN, ORR_PACKED } orr_snapshot_encoding;

typedef struct orr_commands {
    const orr_command *commands;
    uint32_t count;
} orr_commands;

typedef struct orr_queries {
    const orr_query_def *queries;
    uint32_t count;
} orr_queries;

// Which bodies a step's snapshot has: those listed, or else those of a kind.
typedef struct orr_choice {
    const orr_body_ref *listed;
    uint32_t count;
    const char *kind;
} orr_choice;

// A message from a client. Only the fields of its type are set, and each is the key of the same name.
typedef struct orr_message {
    orr_message_type type;
    uint64_t seq;
    const char *match;

    uint32_t protocol; // hello
    orr_role role;
    orr_snapshot_encoding encoding;
    double rate; // snapshots a second
    const char *token, *player, *team;
    bool has_role, lobby, full_view;
    bool exact, has_exact;     // these two, `tick` and `paused` are for a replay
    const orr_value *interest; // unread; of an `interest` request, the whole message

    uint64_t tick; // command, input: when to apply it; 0 is at once
    orr_command command;
    orr_bytes data; // packed: of an input, or a step's `input`
    double seen;
    bool has_tick, has_input, has_seen;

    uint32_t ticks; // step
    orr_commands commands;
    orr_queries queries;
    orr_choice bodies;
    bool has_commands, has_queries, has_bodies;

    const char *scene; // create; the seed and params also of a reset
    uint64_t seed;
    orr_bytes params;
    bool has_seed, lockstep, has_lockstep, paused;
    uint32_t players;
    double step_timeout;

    orr_bytes result;        // end
    const char *reason, *id; // kick; revoke
    double until;            // 0 is for ever
    const char *name;        // asset
    uint64_t offset;
    orr_body_ref body; // inspect
    orr_names show;    // overlay
} orr_message;

// The one value in a frame's payload, or NULL.
const orr_value *orr_read_payload(orr_bytes payload, orr_reading *reading);
// The `seq` of a message that has not been checked, or ORR_NO_SEQ. `map` may be NULL.
uint64_t orr_seq_of(const orr_value *map);
// Even a refused message has its `seq` set.
bool orr_read_request(const orr_value *map, orr_message *message, orr_reading *reading);
// Both steps at once.
bool orr_read_message(orr_bytes payload, orr_message *message, orr_reading *reading);

uint32_t orr_frame_size(const uint8_t header[ORR_FRAME_HEADER_BYTES]);

// An error's `code`. Those past the engine's statuses are the wire's own.
#define ORR_PROTOCOL_ERROR ((orr_status)(ORR_FORBIDDEN + 1))
#define ORR_UNAUTHORIZED ((orr_status)(ORR_FORBIDDEN + 2))
#define ORR_KICKED ((orr_status)(ORR_FORBIDDEN + 3))
#define ORR_REPLACED ((orr_status)(ORR_FORBIDDEN + 4))
// NULL past the last.
const char *orr_error_code(orr_status status);

// Each of the first three starts a frame at the end of `out`. Write more entries, and then close it.
void orr_open_frame(orr_writer *writer, orr_buffer *out, const char *type);
void orr_open_ack(orr_writer *writer, orr_buffer *out, uint64_t seq);
void orr_open_welcome(orr_writer *writer, orr_buffer *out, orr_role role);
void orr_close_frame(orr_writer *writer);

// What a `welcome`, a `status` and each of a `list` say of a match.
typedef struct orr_match_status {
    const char *match;
    uint64_t epoch, tick;
    double tick_rate;
    bool lockstep, paused;
} orr_match_status;

void orr_write_status_entries(const orr_match_status *status, orr_writer *writer);
// Writes "code" and "message".
void orr_write_error_entries(const orr_error *error, orr_writer *writer);
// Writes "size" and the "data" that an `asset` request from this offset gets.
void orr_write_asset_entries(orr_bytes asset, uint64_t offset, orr_writer *writer);

// Adds `count` keys and values that are msgpack already to the open list or map.
void orr_write_encoded(orr_writer *writer, orr_bytes values, size_t count);
// Adds the entries of a msgpack map, which has 15 at most, to the open one. No bytes add none.
void orr_write_entries_of(orr_writer *writer, orr_bytes map);

// Appends one whole frame.
void orr_frame_error(orr_buffer *out, uint64_t seq, const orr_error *error);
