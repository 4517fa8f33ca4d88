// The ticks of a recording that a command line asks for.
#include "server/replay/range.h"

#include "base/error.h"
#include "server/output.h"

#include <inttypes.h>

const flag range_flags[] = {{{ORR_FIELD("--from", orr_whole, tick_range, from), ORR_RANGE(0, ORR_MAX_ID)},
                             "TICK",
                             "the first tick (the recording's)"},
                            {{ORR_FIELD("--to", orr_whole, tick_range, to), ORR_RANGE(0, ORR_MAX_ID),
                              .given_at = offsetof(tick_range, has_to)},
                             "TICK",
                             "the last tick (the recording's)"},
                            {0}};

bool range_in_segment(const tick_range *range, const orr_segment *segment, uint64_t *from, uint64_t *to) {
    *from = ORR_MAX(range->from, segment->about.tick);
    *to = ORR_MIN(range->to, segment->last_tick);
    return *from <= *to;
}

bool range_settle(tick_range *range, const orr_outline *outline, orr_error *error) {
    if (range->has_to && range->from > range->to)
        return orr_fail(error, ORR_INVALID,
                        "orrery: \"--to\" is %" PRIu64 "; expected at least \"--from\", %" PRIu64, range->to,
                        range->from);
    if (!range->has_to) range->to = UINT64_MAX;
    if (range->to > orr_last_tick(outline) && !orr_outline_is_sound(outline, error)) return false;
    tick_range found = {UINT64_MAX};
    for (uint32_t i = 0; i < outline->segments.count; i++) {
        uint64_t from = 0, to = 0;
        if (range_in_segment(range, &outline->segments.items[i], &from, &to))
            found = (tick_range){ORR_MIN(found.from, from), to};
    }
    if (found.from > found.to)
        return orr_check_tick(outline, range->to < orr_first_tick(outline) ? range->to : range->from, error);
    *range = found;
    return true;
}

void mention_truncation(const orr_outline *outline) {
    if (outline->closed || outline->damage.status != ORR_OK) return;
    say("%s: note: %s, at tick %" PRIu64, outline->reader.tape->name,
        orr_outline_is_live(outline) ? "it is still being written" : "truncated, with no end mark",
        orr_last_tick(outline));
}
