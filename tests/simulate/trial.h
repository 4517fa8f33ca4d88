// One seed's trial: a random scene and random commands, in several worlds that must all agree.
#pragma once

#include "census.h"

typedef struct trial_result {
    uint64_t ticks, hash;
} trial_result;

// It leaves "scene.json" in the folder, and the commands that were applied in "commands.jsonl". A fault ends
// the process.
trial_result run_trial(uint64_t seed, const char *folder, census *seen);
