// A seeded world that uses every feature of the physics, and seeded commands that keep changing it.
#pragma once

#include "support.h"

enum { CHAOS_COMMANDS = 3, PINNED_CHAOS_SEED = 1, PINNED_CHAOS_BODIES = 500 };

orr_world *chaos_world(uint64_t seed, int bodies);
// One tick, with commands that follow from the seed and the tick alone. Some of them are refused.
void chaos_step(orr_world *world, uint64_t seed);
// The state hash, mixed with every field of the last tick's events.
uint64_t hash_with_events(const orr_world *world);
// The hash of a run, as tests/pins.txt has it: start from 0, and call this after every tick.
uint64_t hash_of_run(uint64_t so_far, const orr_world *world);
