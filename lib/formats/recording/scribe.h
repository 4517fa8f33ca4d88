// Gathering records into chunks. Small ones of a type share a chunk, which compresses them together.
#pragma once

#include "formats/recording/records.h"

// Records of one type that are not in a chunk yet.
typedef struct orr_lane {
    uint32_t type;
    uint64_t tick; // of the first
    orr_buffer records;
} orr_lane;

// A tick's audit goes before it, so that a tick that was written has its audit too.
enum { ORR_AUDIT_LANE, ORR_TICK_LANE, ORR_TRACK_LANE, ORR_MARK_LANE, ORR_LANE_COUNT };

// Start from {0}, and then open its `chunks`.
typedef struct orr_scribe {
    orr_chunk_writer chunks;
    orr_lane lanes[ORR_LANE_COUNT];
    orr_error fault; // since the last flush
} orr_scribe;

// The records of a tick's audit must come before its own.
void orr_scribe_add(orr_scribe *scribe, uint32_t chunk_type, const orr_record *record);

// Ends the chunks of the ticks and the audit, full or not, and with `all` those of the track and the marks.
void orr_scribe_seal(orr_scribe *scribe, bool all);
// Writes the chunks that have ended. After a failure it holds nothing, and the file is as it was before.
bool orr_scribe_flush(orr_scribe *scribe, orr_error *error);

// Closes the tape.
void orr_scribe_free(orr_scribe *scribe);
