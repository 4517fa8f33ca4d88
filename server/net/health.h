// Whether the daemon is alive and ready, as told to /healthz, /readyz and systemd. For the loop's thread.
#pragma once

#include "orrery/common.h"

typedef enum health_state { HEALTH_STARTING, HEALTH_READY, HEALTH_STOPPING } health_state;

// Say HEALTH_READY once clients can be served, and HEALTH_STOPPING on a signal to stop.
void health_set(health_state state);

// While `why` is not NULL, /readyz fails with those words, which must last for ever.
void health_hold_back(const char *why);

// `check` gives NULL while all is well, or a few fixed words on what is stuck. While something is, /healthz
// fails and systemd's watchdog goes unfed. NULL removes the check.
void health_watch(const char *(*check)(void *user), void *user);

// Trouble that a restart would not mend, such as a full disk: /healthz passes, and lists it. Any thread may
// call this. Both strings must last for ever, and NULL for `words` withdraws the topic's warning.
void health_set_warning(const char *topic, const char *words);
// Appends a line for each.
void health_write_warnings(orr_buffer *out);

// NULL, or why not.
const char *health_why_unwell(void);
const char *health_why_unready(void);

// The listener calls this several times a second.
void health_feed_watchdog(uint64_t now_ms);
