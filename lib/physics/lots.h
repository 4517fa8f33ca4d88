// Lots: sets of movers that share no contact, and so can be solved apart.
//
// A large world is one lot, and all threads work on each of its colours. In a small one a colour is too short
// to share, so its islands are dealt into a lot for each thread instead. The result is the same.
#pragma once

#include "physics/workspace.h"

// Lists the movers, and deals them into lots.
void orr_deal_lots(orr_physics *physics);

// Numbers a lot's movers, and gives its contacts. `host` has the threads that may work on it.
const orr_indices *orr_open_lot(const orr_physics *physics, orr_lot *lot, const orr_host *host);

// batches.c: lays out the lot's batches, with room for their constraints.
void orr_plan_batches(const orr_physics *physics, orr_lot *lot, const orr_indices *contacts,
                      const orr_host *host);

void orr_lot_free(orr_lot *lot);
