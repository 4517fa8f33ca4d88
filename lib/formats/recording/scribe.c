// Gathering records into chunks.
#include "formats/recording/scribe.h"

#include "base/memory.h"

// A seek decompresses a whole chunk, so none grows far beyond this.
enum { FULL_CHUNK_BYTES = 64 << 10 };

static void seal(orr_scribe *scribe, orr_lane *lane) {
    if (lane->records.size > 0 && scribe->fault.status == ORR_OK)
        orr_chunks_add(&scribe->chunks,
                       &(orr_chunk){lane->type, lane->tick, orr_buffer_bytes(&lane->records)},
                       &scribe->fault);
    lane->records.size = 0;
    if (lane->records.capacity > 4 * FULL_CHUNK_BYTES) orr_buffer_free(&lane->records);
}

// No chunk gets ahead of the ticks that it speaks of, but for the audit.
static void seal_up_to(orr_scribe *scribe, int last_lane) {
    for (int i = 0; i <= last_lane; i++) seal(scribe, &scribe->lanes[i]);
}

static int lane_for(uint32_t type) {
    switch (type) {
    case ORR_AUDIT_CHUNK: return ORR_AUDIT_LANE;
    case ORR_TICK_CHUNK: return ORR_TICK_LANE;
    case ORR_KEY_CHUNK:
    case ORR_TRACK_CHUNK: return ORR_TRACK_LANE;
    case ORR_MARK_CHUNK: return ORR_MARK_LANE;
    default: return -1;
    }
}

void orr_scribe_add(orr_scribe *scribe, uint32_t chunk_type, const orr_record *record) {
    int index = lane_for(chunk_type);
    if (index < 0) {
        seal_up_to(scribe, ORR_LANE_COUNT - 1);
        orr_lane alone = {chunk_type, record->tick};
        orr_write_record(chunk_type, record, &alone.records);
        seal(scribe, &alone);
        orr_buffer_free(&alone.records);
        return;
    }
    orr_lane *lane = &scribe->lanes[index];
    if (chunk_type == ORR_KEY_CHUNK && lane->records.size > 0) seal_up_to(scribe, index);
    if (lane->records.size == 0) *lane = (orr_lane){chunk_type, record->tick, lane->records};
    orr_write_record(chunk_type, record, &lane->records);
    if (lane->records.size >= FULL_CHUNK_BYTES) seal_up_to(scribe, index);
}

void orr_scribe_seal(orr_scribe *scribe, bool all) {
    seal_up_to(scribe, all ? ORR_LANE_COUNT - 1 : ORR_TICK_LANE);
}

bool orr_scribe_flush(orr_scribe *scribe, orr_error *error) {
    if (scribe->fault.status == ORR_OK && orr_chunks_flush(&scribe->chunks, &scribe->fault)) return true;
    seal_up_to(scribe, ORR_LANE_COUNT - 1);
    if (error) *error = scribe->fault;
    scribe->fault.status = ORR_OK;
    return false;
}

void orr_scribe_free(orr_scribe *scribe) {
    orr_chunks_finish(&scribe->chunks);
    for (int i = 0; i < ORR_LANE_COUNT; i++) orr_buffer_free(&scribe->lanes[i].records);
}
