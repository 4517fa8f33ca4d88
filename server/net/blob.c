// Bytes that many links send without a copy each.
#include "server/net/blob.h"

void blob_release(blob *held) {
    if (!held || atomic_fetch_sub_explicit(&held->holders, 1, memory_order_acq_rel) > 1) return;
    orr_buffer_free(&held->bytes);
    orr_free(held);
}
