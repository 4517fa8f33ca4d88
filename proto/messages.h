// The wire's frames and messages. README.md, beside this file, specifies them.
#pragma once

#include "orrery/command.h"
#include "schema/writer.h"

enum {
    ORR_PROTOCOL = 1,
    ORR_FIRST_EPOCH = 1,
    ORR_FRAME_HEADER_BYTES = 4,
    ORR_MAX_HELLO_BYTES = 4096,
    ORR_MAX_FRAME_BYTES = 1 << 20,
    ORR_MAX_STEP_TICKS = 1000000,
};

// The message that an error answers had no readable `seq`.
#define ORR_NO_SEQ UINT64_MAX

// Each may do all that the one before may.
typedef enum orr_role { ORR_VIEWER, ORR_PLAYER, ORR_ADMIN } orr_role;
extern const char *const orr_role_names[];

typedef enum orr_message_type { ORR_HELLO, ORR_COMMAND, ORR_STEP } orr_message_type;
typedef enum orr_snapshot_encoding { ORR_PLAIN } orr_snapshot_encoding;

// A message from a client. Only the fields of its type are set.
typedef struct orr_message {
    orr_message_type type;
    uint64_t seq;
    uint32_t protocol; // hello
    orr_role role;
    orr_snapshot_encoding encoding;
    double rate; // snapshots a second
    const char *match;
    uint64_t tick; // command: when to apply it; 0 is at once
    orr_command command;
    uint32_t ticks; // step
} orr_message;

// Reads a frame's payload. Even a refused message has its `seq` set.
bool orr_read_message(orr_bytes payload, orr_message *message, orr_reading *reading);

uint32_t orr_frame_size(const uint8_t header[ORR_FRAME_HEADER_BYTES]);

// An error's `code`. Those past the engine's statuses are the wire's own.
#define ORR_FORBIDDEN ((orr_status)(ORR_SYSTEM_ERROR + 1))
#define ORR_PROTOCOL_ERROR ((orr_status)(ORR_SYSTEM_ERROR + 2))
const char *orr_error_code(orr_status status);

typedef struct orr_welcome {
    const char *match;
    orr_role role;
    uint64_t epoch, tick;
    double tick_rate;
    bool lockstep;
} orr_welcome;

typedef struct orr_ack {
    uint64_t seq, tick;
    orr_id id;       // or 0
    bool unrecorded; // the match is recorded, but this tick was not
} orr_ack;

// Each appends one whole frame.
void orr_frame_welcome(orr_buffer *out, const orr_welcome *welcome);
void orr_frame_ack(orr_buffer *out, const orr_ack *ack);
void orr_frame_error(orr_buffer *out, uint64_t seq, const orr_error *error);

// The events that one client has not had yet, as msgpack maps in a row.
typedef struct orr_event_run {
    orr_bytes bytes;
    uint64_t count, lost;
} orr_event_run;

// Clients share a snapshot's `state`, a msgpack map of a few entries, but each has its own events. This
// writes what is the client's own into the empty `own`, and gives the pieces of the frame in order.
enum { ORR_SNAPSHOT_PIECES = 3 };
void orr_frame_snapshot(orr_bytes state, const orr_event_run *events, orr_buffer *own,
                        orr_bytes pieces[ORR_SNAPSHOT_PIECES]);
