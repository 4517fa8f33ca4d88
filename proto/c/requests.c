// Keeping requests until they are answered.
#include "proto/c/requests.h"

#include <stdlib.h>

typedef struct orr_request {
    uint64_t seq;
    orr_buffer frame;
    bool answered;
} request;

void orr_requests_add(orr_requests *requests, uint64_t seq, orr_bytes frame) {
    request *added = ORR_APPEND(&requests->sent);
    *added = (request){seq};
    if (frame.size) orr_buffer_append(&added->frame, frame.data, frame.size);
}

static void settle(orr_requests *requests, request *settled) {
    orr_buffer_free(&settled->frame);
    settled->answered = true;
    requests->answered_count++;
}

static void clear_answered(orr_requests *requests) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < requests->sent.count; i++)
        if (!requests->sent.items[i].answered) requests->sent.items[kept++] = requests->sent.items[i];
    requests->sent.count = kept;
    requests->answered_count = 0;
}

static int compare_seq(const void *left, const void *right) {
    return ORR_COMPARE(((const request *)left)->seq, ((const request *)right)->seq);
}

bool orr_requests_answer(orr_requests *requests, uint64_t seq) {
    if (!requests->sent.count) return false;
    request *found =
        bsearch(&(request){seq}, requests->sent.items, requests->sent.count, sizeof *found, compare_seq);
    if (!found || found->answered) return false;
    settle(requests, found);
    if (requests->answered_count > requests->sent.count / 2) clear_answered(requests);
    return true;
}

void orr_requests_lose(orr_requests *requests, bool all) {
    for (uint32_t i = requests->sent.count; i-- > 0;) {
        request *each = &requests->sent.items[i];
        if (each->answered || (each->frame.size && !all)) continue;
        *ORR_APPEND(&requests->lost) = each->seq;
        settle(requests, each);
    }
    clear_answered(requests);
}

uint64_t orr_requests_take_lost(orr_requests *requests) {
    return requests->lost.count ? requests->lost.items[--requests->lost.count] : 0;
}

void orr_requests_resend(const orr_requests *requests, orr_channel *channel) {
    for (uint32_t i = 0; i < requests->sent.count; i++)
        orr_channel_send(channel, orr_buffer_bytes(&requests->sent.items[i].frame));
}

void orr_requests_free(orr_requests *requests) {
    orr_requests_lose(requests, true);
    ORR_RELEASE_ARRAY(&requests->sent);
    ORR_RELEASE_ARRAY(&requests->lost);
}
