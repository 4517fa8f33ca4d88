// The clients of a replay server: letting them in, and answering them.
#pragma once

#include "orrery/host.h"
#include "server/net/link.h"
#include "server/replay/catalogue.h"
#include "server/replay/showing.h"

// What they share. It is the listener's `user`.
typedef struct theatre {
    uv_loop_t loop;
    orr_simd simd;
    gate door;
    catalogue offered;
    showing *showings;
    orr_arena arena; // of one message
} theatre;

extern const link_handlers spectator_handlers;
