// What a list says of a recording. One with an end mark is read only at its two ends.
#pragma once

#include "formats/recording/records.h"
#include "formats/recording/seats.h"

struct orr_outline;

// Starts as {0}.
typedef struct orr_summary {
    orr_record about; // its first SEGM record
    uint64_t last_tick, bytes;
    bool live, finished;
    orr_seats players; // all who have had a seat, up to ORR_MAX_LISTED_PLAYERS
    uint64_t read_offset;
    orr_arena arena;
} orr_summary;

// Called again, it reads only what has been written since. Free it whether or not this succeeds.
bool orr_summarise(orr_summary *summary, const char *path, orr_error *error);
void orr_summary_free(orr_summary *summary);

// Notes the player of a `joined` mark, while there is room.
void orr_note_player(orr_seats *players, const orr_record *mark);
// Does that for all the marks of a recording.
bool orr_find_players(const struct orr_outline *outline, orr_seats *players, orr_error *error);
orr_names orr_player_names(const orr_seats *players, orr_arena *arena);
