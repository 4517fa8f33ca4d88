// What one reader may see, and wants to.
#pragma once

#include "orrery/player.h"
#include "schema/value.h"
#include "server/stream/frame.h"

// What a client asks for. All zero is the default.
typedef struct interest {
    enum { EVERYWHERE, IN_REGION, FOLLOWING } scope;
    double min[3], max[3], radius;
    orr_id id; // to follow, or else:
    char name[ORR_MAX_NAME_BYTES + 1];
    bool chooses_events;
    uint32_t events; // a bit for each type
} interest;

// Reads an `interest` request, passing over `type`, `seq` and `match`, or a hello's map. NULL is the default.
bool interest_read(const orr_value *map, interest *wanted, orr_reading *reading);
// A bit for each type of event that it is to be sent.
uint32_t interest_events(const interest *wanted, bool packed);

// At one frame.
typedef struct view {
    const orr_audience *audience; // NULL is the full view
    bool bounded;
    double min[3], max[3]; // which may be the wrong way round, for no region at all
} view;

static inline bool view_is_among(const view *self, orr_names audience) {
    return !audience.count || !self->audience || orr_audience_is_among(self->audience, audience);
}

// Whether a body may reach into its region.
bool view_reaches(const view *self, const frame *now, const frame_row *body);
