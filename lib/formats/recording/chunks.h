// The container of a recording: a signature, and then checksummed chunks. docs/recordings.md specifies it.
#pragma once

#include "formats/recording/tape.h"

#include <stdio.h>

#define ORR_CHUNK_TYPE(a, b, c, d)                                                                           \
    ((uint32_t)(a) | (uint32_t)(b) << 8U | (uint32_t)(c) << 16U | (uint32_t)(d) << 24U)

enum { ORR_FIRST_CHUNK_OFFSET = 8 };

typedef struct orr_chunk {
    uint32_t type;
    uint64_t tick; // of its first record
    orr_bytes records;
} orr_chunk;

bool orr_is_recording(const char *path);

// To go on with a tape, start from {.tape = ..., .size = ...}.
typedef struct orr_chunk_writer {
    orr_tape *tape;
    uint64_t size; // of all that has been written whole
    orr_buffer sealed;
} orr_chunk_writer;

// Refuses, with ORR_CONFLICT, if something is there already.
bool orr_chunks_create(orr_chunk_writer *writer, const char *path, orr_error *error);
// Holds the chunk until the next flush.
bool orr_chunks_add(orr_chunk_writer *writer, const orr_chunk *chunk, orr_error *error);
// Writes all that is held, or else none of it, so that the file can go on later.
bool orr_chunks_flush(orr_chunk_writer *writer, orr_error *error);
// Waits until what was flushed would survive a power cut.
bool orr_chunks_sync(const orr_chunk_writer *writer, orr_error *error);
// Closes the tape.
void orr_chunks_finish(orr_chunk_writer *writer);

typedef struct orr_chunk_reader {
    orr_tape *tape;
    bool owns_tape;
    uint64_t size, offset; // of the tape, and of the latest chunk
    uint64_t next_offset;  // set it to go to another chunk
    uint8_t header[36];
    orr_buffer window, plain; // bytes of the tape, and a chunk's once they are decompressed
    uint64_t window_offset;
} orr_chunk_reader;

typedef enum orr_chunk_result {
    ORR_CHUNK_READ,
    ORR_CHUNK_OPAQUE, // intact, but in a coding from a later release: it has no records
    ORR_CHUNK_END,
    ORR_CHUNK_CUT,
    ORR_CHUNK_DAMAGED,
} orr_chunk_result;

// Close the reader whether or not these succeed. The second leaves the tape to its caller.
bool orr_chunks_open(orr_chunk_reader *reader, const char *path, orr_error *error);
bool orr_chunks_open_tape(orr_chunk_reader *reader, orr_tape *tape, orr_error *error);
void orr_chunks_close(orr_chunk_reader *reader);

// The chunk's records hold until the next call.
orr_chunk_result orr_chunks_next(orr_chunk_reader *reader, orr_chunk *chunk, orr_error *error);
// The same in two halves. The first reads only the header, so a chunk that is not wanted costs little.
orr_chunk_result orr_chunks_next_header(orr_chunk_reader *reader, orr_chunk *chunk, orr_error *error);
orr_chunk_result orr_chunks_load(orr_chunk_reader *reader, orr_chunk *chunk, orr_error *error);

// Makes the tape's last chunk the next to be read, if it has this type and lies within the last 256 KiB.
bool orr_chunks_go_to_last(orr_chunk_reader *reader, uint32_t type);
