// Events as a track holds them: msgpack values in a row, with the many contacts kept short.
#pragma once

#include "base/memory.h"
#include "orrery/event.h"
#include "schema/value.h"

typedef ORR_ARRAY(orr_event) orr_event_list;

void orr_write_tracked_event(const orr_event *event, orr_buffer *out);
// Appends those from after one tick and up to another. It skips any of a type from a later release.
bool orr_read_tracked_events(orr_bytes in, uint64_t after, uint64_t up_to, orr_event_list *events,
                             orr_reading *reading);
