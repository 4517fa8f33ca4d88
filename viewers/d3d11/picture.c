// Sorting instances into batches.
#include "viewers/d3d11/picture.h"

#include "base/hash.h"

void picture_clear(picture *frame, uint64_t edition) {
    if (edition != frame->edition) picture_free(frame);
    frame->edition = edition;
    for (uint32_t i = 0; i < frame->batches.count; i++) frame->batches.items[i].instances.count = 0;
}

uint32_t picture_batch(picture *frame, const batch_key *key) {
    uint32_t hash = (uint32_t)orr_hash_bytes(key, sizeof *key, 0);
    for (uint32_t probes = 0, slot; (slot = orr_index_next(&frame->by_key, hash, &probes));)
        if (memcmp(&frame->batches.items[slot - 1].key, key, sizeof *key) == 0) return slot - 1;
    *ORR_APPEND(&frame->batches) = (batch){.key = *key};
    orr_index_add(&frame->by_key, hash, frame->batches.count);
    return frame->batches.count - 1;
}

void picture_free(picture *frame) {
    for (uint32_t i = 0; i < frame->batches.count; i++) ORR_RELEASE_ARRAY(&frame->batches.items[i].instances);
    ORR_RELEASE_ARRAY(&frame->batches);
    orr_index_free(&frame->by_key);
    *frame = (picture){0};
}
