// Records that have been made but not yet written. Making them is quick and touches no file, so that the
// thread that ticks can hand a journal to one that compresses and writes.
#pragma once

#include "formats/bundle.h"
#include "formats/recording/records.h"
#include "orrery/world.h"

typedef struct orr_journal_chunk {
    uint32_t type;
    uint64_t tick;
    size_t start; // in `records`; it ends where the next starts
} orr_journal_chunk;

// Starts as {0}.
typedef struct orr_journal {
    ORR_ARRAY(orr_journal_chunk) chunks;
    orr_buffer records;
    orr_buffer scratch;
} orr_journal;

// A tick's commands, what became of each, and who sent each. `origins` may be NULL.
typedef struct orr_tick_commands {
    const orr_command *commands;
    const orr_outcome *outcomes;
    const orr_origin *origins;
    size_t count;
} orr_tick_commands;

// Starts a segment. The first has the bundle, which must have kept its files; a later one has NULL, and
// saves the world instead.
void orr_journal_segment(orr_journal *journal, const orr_world *world, const char *match,
                         const orr_bundle *bundle);
// Call it after every step that advanced the world.
void orr_journal_tick(orr_journal *journal, const orr_world *world, const orr_tick_commands *tick);
void orr_journal_end(orr_journal *journal, const orr_world *world);

// Both leave the journal that they read empty.
void orr_journal_move(orr_journal *to, orr_journal *from);
bool orr_journal_write(orr_journal *journal, orr_chunk_writer *writer, orr_error *error);

void orr_journal_clear(orr_journal *journal);
void orr_journal_free(orr_journal *journal);
