// What the chunks of a recording hold. Released files have these names, so they never change.
#pragma once

#include "formats/recording/chunks.h"
#include "formats/recording/entries.h"
#include "schema/table.h"

enum { ORR_RECORDING_FORMAT = 1 };

enum {
    ORR_SEGMENT_CHUNK = ORR_CHUNK_TYPE('S', 'E', 'G', 'M'),
    ORR_FILE_CHUNK = ORR_CHUNK_TYPE('F', 'I', 'L', 'E'),
    ORR_TICK_CHUNK = ORR_CHUNK_TYPE('T', 'I', 'C', 'K'),
    ORR_AUDIT_CHUNK = ORR_CHUNK_TYPE('A', 'U', 'D', 'T'),
    ORR_STATE_CHUNK = ORR_CHUNK_TYPE('S', 'T', 'A', 'T'),
    ORR_END_CHUNK = ORR_CHUNK_TYPE('E', 'N', 'D', 'M'),
};

// A record of any chunk. Its chunk's table says which fields it has.
typedef struct orr_record {
    uint64_t tick, hash;
    uint32_t format, simulation_version; // segment
    const char *release, *started, *match;
    uint64_t epoch;
    double tick_rate;
    const char *name;   // file
    orr_bytes data;     // file: its bytes; state: a saved world
    orr_bytes commands; // tick, audit: an origin and a command for each, as msgpack
    const char *code;   // audit
    const orr_value *message;
    bool finished; // end: the match itself is over, and not only its recording
} orr_record;

// NULL for a type that this release does not know.
const orr_table *orr_record_table(uint32_t chunk_type);

extern const orr_table orr_origin_table;
