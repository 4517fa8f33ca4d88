// What the chunks of a recording hold. Released files have these names, so they never change.
#pragma once

#include "formats/recording/chunks.h"
#include "formats/recording/seats.h"
#include "schema/table.h"

enum { ORR_RECORDING_FORMAT = 1, ORR_MAX_LISTED_PLAYERS = 1000 };

enum {
    ORR_SEGMENT_CHUNK = ORR_CHUNK_TYPE('S', 'E', 'G', 'M'),
    ORR_FILE_CHUNK = ORR_CHUNK_TYPE('F', 'I', 'L', 'E'),
    ORR_TICK_CHUNK = ORR_CHUNK_TYPE('T', 'I', 'C', 'K'),
    ORR_AUDIT_CHUNK = ORR_CHUNK_TYPE('A', 'U', 'D', 'T'),
    ORR_STATE_CHUNK = ORR_CHUNK_TYPE('S', 'T', 'A', 'T'),
    ORR_KEY_CHUNK = ORR_CHUNK_TYPE('T', 'K', 'E', 'Y'), // of the track, starting with a whole frame
    ORR_TRACK_CHUNK = ORR_CHUNK_TYPE('T', 'R', 'A', 'K'),
    ORR_MARK_CHUNK = ORR_CHUNK_TYPE('M', 'A', 'R', 'K'),
    ORR_END_CHUNK = ORR_CHUNK_TYPE('E', 'N', 'D', 'M'),
};

typedef struct orr_seat_list {
    const orr_seat *items;
    uint32_t count;
} orr_seat_list;

// A record of any chunk. Its chunk's table says which fields it has.
typedef struct orr_record {
    uint64_t tick, hash;
    uint32_t format, simulation_version; // segment
    const char *release, *started, *match, *scene;
    uint64_t epoch, script_hash;
    double tick_rate;
    bool saved;                 // a state follows, even at tick 0
    bool offline;               // no daemon played it, so none resumes it
    orr_bytes params, settings; // packed
    const char *name;           // file, mark
    orr_bytes data;             // file: its bytes; state: a saved world; track: a frame
    orr_bytes commands;         // tick, audit: an origin and a command for each, as msgpack
    orr_seat_list seats;        // tick: changes; state: all
    orr_bytes script;           // tick: a patch to the rules' state; state: all of it
    const char *author, *code;  // audit
    uint64_t seq;
    double seen;
    orr_bytes input; // packed
    const orr_value *message;
    orr_bytes events;  // track: since the frame before
    const char *event; // mark
    uint64_t count;
    bool finished; // end: the match itself is over, and not only its recording
    orr_names players;
} orr_record;

// NULL for a type that this release does not know.
const orr_table *orr_record_table(uint32_t chunk_type);

// Takes the next of a chunk's records. Its strings go in the arena, and its bytes point into the input.
bool orr_read_record(uint32_t chunk_type, orr_bytes *in, orr_record *record, orr_reading *reading);
void orr_write_record(uint32_t chunk_type, const orr_record *record, orr_buffer *out);

// One item of a record's `commands`, or only its first half. Reading advances `in`.
bool orr_read_origin(orr_bytes *in, orr_origin *origin, orr_reading *reading);
bool orr_read_sent_command(orr_bytes *in, orr_origin *origin, orr_command *command, orr_reading *reading);
void orr_write_sent_command(orr_origin origin, const orr_command *command, orr_buffer *out);

typedef ORR_ARRAY(orr_command) orr_command_list;

// All of a record's `commands`, in place of what the list had. The seats, unless NULL, hear of each.
bool orr_read_sent_commands(orr_bytes pairs, orr_command_list *commands, orr_seats *seats,
                            orr_reading *reading);

// Applies a tick's `script` to the rules' state. `spare` is room to work in.
bool orr_patch_script(orr_buffer *state, orr_bytes patch, orr_buffer *spare, orr_error *error);

// Puts the place before the error's message, and gives false.
bool orr_blame_chunk(uint64_t offset, uint64_t after_tick, orr_error *error);

extern const orr_table orr_origin_table;
