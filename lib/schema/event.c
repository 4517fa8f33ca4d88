// The names of events.
#include "orrery/event.h"

const char *orr_event_name(orr_event_type type) {
    static const char *const names[ORR_EVENT_TYPE_COUNT] = {
        [ORR_CONTACT_BEGIN] = "contact_begin",
        [ORR_CONTACT_END] = "contact_end",
        [ORR_TRIGGER_ENTER] = "trigger_enter",
        [ORR_TRIGGER_EXIT] = "trigger_exit",
        [ORR_SPAWNED] = "spawned",
        [ORR_REMOVED] = "removed",
        [ORR_ARRIVED] = "arrived",
        [ORR_UNREACHABLE] = "unreachable",
        [ORR_EMIT] = "emit",
        [ORR_HIT] = "hit",
        [ORR_ANIMATION_END] = "animation_end",
    };
    return (unsigned)type < ORR_EVENT_TYPE_COUNT ? names[type] : "unknown";
}
