// A recording's PACE chunks.
#include "server/record/pace.h"

#include "proto/codec.h"

void pace_add(orr_scribe *scribe, uint64_t tick, bool paused) {
    orr_buffer record = {0};
    orr_writer writer = {.encoding = &orr_msgpack, .out = &record};
    orr_open_map(&writer);
    orr_write_number(orr_key(&writer, "tick"), (double)tick);
    orr_write_bool(orr_key(&writer, "paused"), paused);
    orr_close(&writer);
    orr_scribe_seal(scribe, false);
    if (scribe->fault.status == ORR_OK)
        orr_chunks_add(&scribe->chunks, &(orr_chunk){PACE_CHUNK, tick, orr_buffer_bytes(&record)},
                       &scribe->fault);
    orr_buffer_free(&record);
}

static bool says_paused(orr_bytes record) {
    orr_arena arena = {0};
    const orr_value *paused = orr_value_get(orr_msgpack_read(&record, &(orr_reading){&arena}), "paused");
    bool says = paused && paused->type == ORR_BOOL && paused->boolean;
    orr_arena_free(&arena);
    return says;
}

bool pace_is_paused(orr_outline *outline) {
    const orr_segment *last = orr_last_segment(outline);
    uint64_t state = orr_outline_find(outline, outline->segments.count - 1, ORR_STATE_CHUNK, last->last_tick);
    orr_chunk_reader *reader = &outline->reader;
    reader->next_offset = state ? state : last->offset;
    bool paused = false;
    for (orr_chunk chunk; reader->next_offset < last->end_offset &&
                          orr_chunks_next_header(reader, &chunk, NULL) == ORR_CHUNK_READ;)
        if (chunk.type == PACE_CHUNK && orr_chunks_load(reader, &chunk, NULL) == ORR_CHUNK_READ)
            paused = says_paused(chunk.records);
    return paused;
}
