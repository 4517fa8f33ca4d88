// The requests that have had no answer yet, and what becomes of them when a connection is lost.
#pragma once

#include "proto/c/channel.h"

#include "base/memory.h"

// Starts as {0}.
typedef struct orr_requests {
    ORR_ARRAY(struct orr_request) sent; // in order of seq
    uint32_t answered_count;            // of those, which are cleared away once they are the greater part
    ORR_ARRAY(uint64_t) lost;           // seqs that the caller has yet to be told of, the last first
} orr_requests;

// Each seq is above the last. Give the frame only if it is safe to send twice.
void orr_requests_add(orr_requests *requests, uint64_t seq, orr_bytes frame);
// False if no request is waiting with that seq.
bool orr_requests_answer(orr_requests *requests, uint64_t seq);

// Gives up on all of them, or on those that cannot be sent again.
void orr_requests_lose(orr_requests *requests, bool all);
// The next that was given up on, or 0.
uint64_t orr_requests_take_lost(orr_requests *requests);
void orr_requests_resend(const orr_requests *requests, orr_channel *channel);
void orr_requests_free(orr_requests *requests);
