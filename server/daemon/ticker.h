// The thread that owns a served world, and steps it on time or on request.
//
// It shares only two queues with the network thread, and holds their lock only to pass a pointer.
#pragma once

#include "server/daemon/parcel.h"
#include "server/daemon/scribe.h"

#include <uv.h>

typedef struct ticker ticker;

// `recorder` may be NULL. `news` is signalled whenever there are parcels to collect.
ticker *ticker_start(orr_world *world, bool lockstep, scribe *recorder, uv_async_t *news, orr_error *error);

// Takes a command or a step, whose message has been checked. Each comes back exactly once.
void ticker_submit(ticker *self, parcel *request);
parcel_queue ticker_collect(ticker *self);

// Asks for one snapshot, of this tick or the first after it that it can.
void ticker_want_snapshot(ticker *self, uint64_t tick);
// Whether to send events at all.
void ticker_set_audience(ticker *self, bool present);
uint64_t ticker_tick(ticker *self);

// Finishes the tick in hand, refuses all that waits and marks the end of the recording. Collect once more.
void ticker_stop(ticker *self);
void ticker_free(ticker *self);
