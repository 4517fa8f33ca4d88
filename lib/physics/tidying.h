// Tidying: keeping what is near in the world near in memory.
//
// A pass over a list then reads memory in order, and each thread keeps to its own part of the world. Bodies
// go in the order of the broad phase's trees, and shapes and contacts in the order of their bodies.
#pragma once

#include "base/arrangement.h"
#include "physics/layout.h"

// Each is asked once a tick, and says whether disorder has by now cost as much as tidying would.
bool orr_bodies_need_tidying(orr_physics *physics);
bool orr_contacts_need_tidying(orr_physics *physics);

// These work between ticks, and give the new slots, which hold until the next is called. `follower` makes the
// same exchanges in the tables that follow the bodies'.
const orr_arrangement *orr_tidy_bodies(orr_physics *physics, orr_exchange *follower, void *context);
const orr_arrangement *orr_tidy_shapes(orr_physics *physics);
void orr_tidy_contacts(orr_physics *physics);
// Frees what only the first two need.
void orr_end_tidying(orr_physics *physics);
