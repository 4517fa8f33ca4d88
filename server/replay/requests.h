// The requests that only a replay server takes, or takes in its own way. proto/replay.md specifies them.
#pragma once

#include "server/replay/catalogue.h"
#include "server/replay/head.h"

typedef enum replay_request_type {
    ASK_PLAY,
    ASK_RESUME,
    ASK_PAUSE,
    ASK_STEP,
    ASK_SEEK,
    ASK_FOLLOW,
    ASK_MARKS,
    ASK_LIST,
} replay_request_type;

typedef struct replay_request {
    replay_request_type type;
    uint64_t seq;
    const char *match;
    head_order order;
    bool has_tick, has_speed;
    uint64_t from, to; // marks
    uint32_t most_marks;
    catalogue_query query;
} replay_request;

bool is_replay_request(const orr_value *map);
bool replay_request_read(const orr_value *map, replay_request *request, orr_reading *reading);
