// Reading the records of one type, in order, within one segment.
//
//     orr_cursor_start(&cursor, outline, segment, ORR_MARK_CHUNK, 0);
//     for (const orr_record *mark; (mark = orr_cursor_next(&cursor));) ...
//     return orr_cursor_finish(&cursor, error);
#pragma once

#include "formats/recording/outline.h"

// Starts as {0}. After a fault it gives no more records, even if it is started again.
typedef struct orr_cursor {
    const orr_outline *outline;
    uint32_t segment, type;
    orr_chunk_reader reader;
    orr_chunk chunk;      // with the records that are left
    bool first_in_chunk;  // the latest record is
    bool held;            // the latest record has been read, but not given
    uint64_t tick_before; // of the record before that
    orr_record record;
    orr_arena arena;
    orr_error error; // its status is ORR_OK until there is a fault
} orr_cursor;

// From the chunk at `offset`, or from the segment's start if that is 0. ORR_TRACK_CHUNK takes in the keys.
void orr_cursor_start(orr_cursor *cursor, const orr_outline *outline, uint32_t segment, uint32_t type,
                      uint64_t offset);
// Starts it so that the next record is that of the tick after this one.
void orr_cursor_start_after(orr_cursor *cursor, orr_outline *outline, uint32_t segment, uint64_t tick);

// A record holds until the next call. NULL at a fault, and beyond the segment's last tick: the cursor can
// then go on once the outline has been refreshed.
const orr_record *orr_cursor_next(orr_cursor *cursor);
// The same, but a record that is after this tick is kept for a later call.
const orr_record *orr_cursor_next_up_to(orr_cursor *cursor, uint64_t tick);
// Has the record that was last given come again.
static inline void orr_cursor_put_back(orr_cursor *cursor) {
    cursor->held = true;
}
// The next record of a cursor over ticks, which is at fault unless that is this tick.
const orr_record *orr_cursor_take_tick(orr_cursor *cursor, uint64_t tick);

// For a caller that has found the latest record bad, and put the reason in `error`. Gives false.
bool orr_cursor_blame(orr_cursor *cursor);
// False, with the reason, after a fault. The second also frees the cursor, and leaves it as new.
bool orr_cursor_is_sound(const orr_cursor *cursor, orr_error *error);
bool orr_cursor_finish(orr_cursor *cursor, orr_error *error);
