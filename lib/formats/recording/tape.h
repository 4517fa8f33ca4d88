// Where a recording's bytes are kept: a run of them that only grows. Today that is a file.
//
// One thread may write while others read or sync. No error here names the tape.
#pragma once

#include "orrery/common.h"

typedef struct orr_tape orr_tape;

typedef struct orr_tape_type {
    bool (*measure)(orr_tape *tape, uint64_t *size, orr_error *error);
    bool (*read)(orr_tape *tape, uint64_t offset, void *to, size_t size, orr_error *error);
    // `offset` is where the writer's last whole chunk ends. It writes all of the bytes, or none.
    bool (*append)(orr_tape *tape, uint64_t offset, orr_bytes bytes, orr_error *error);
    // Drops what a crash left of an unfinished chunk.
    bool (*trim)(orr_tape *tape, uint64_t size, orr_error *error);
    // The second waits until all would survive a power cut. The first starts on that, so that many overlap.
    void (*start_sync)(orr_tape *tape);
    bool (*sync)(orr_tape *tape, orr_error *error);
    // Whether someone else has it open to write.
    bool (*is_live)(orr_tape *tape);
    void (*close)(orr_tape *tape);
} orr_tape_type;

struct orr_tape {
    const orr_tape_type *type;
    const char *name; // for messages
};

// A tape has one writer at a time. Each of the last two gives ORR_CONFLICT if the file is taken.
typedef enum orr_tape_use { ORR_TAPE_READ, ORR_TAPE_CREATE, ORR_TAPE_CONTINUE } orr_tape_use;

orr_tape *orr_tape_open_file(const char *path, orr_tape_use use, orr_error *error);

// NULL is allowed.
static inline void orr_tape_close(orr_tape *tape) {
    if (tape) tape->type->close(tape);
}
