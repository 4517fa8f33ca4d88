// Counting what the trials reach, so that a feature which they miss fails the test.
#pragma once

#include "orrery.h"
#include "schema/value.h"

#include <stdio.h>

#define FEATURES(X)                                                                                          \
    X(SEEDS)                                                                                                 \
    X(TICKS)                                                                                                 \
    X(COMMANDS)                                                                                              \
    X(EVENTS)                                                                                                \
    X(RESTORES)                                                                                              \
    X(ROLLBACKS)                                                                                             \
    X(RECORDINGS)                                                                                            \
    X(SPLIT_TASKS)                                                                                           \
    X(SLEEPERS)                                                                                              \
    X(GROUNDED_WALKERS)                                                                                      \
    X(GROUNDED_CARS)                                                                                         \
    X(FLIERS)                                                                                                \
    X(CHANGED_STATES)                                                                                        \
    X(PLAYING_RIGS)                                                                                          \
    X(HIDDEN_BODIES)                                                                                         \
    X(EVENTS_OF_PARTS)                                                                                       \
    X(DROPPED_OVERLAPS)                                                                                      \
    X(CAST_HITS)                                                                                             \
    X(OVERLAPS)                                                                                              \
    X(HITS_IN_THE_PAST)                                                                                      \
    X(PENETRATIONS) X(PERMITTED) X(FORBIDDEN) X(INVALID) X(NOT_FOUND) X(CONFLICTS) X(TOO_LATE)

#define FEATURE_CONSTANT(name) SAW_##name,
typedef enum feature { FEATURES(FEATURE_CONSTANT) FEATURE_COUNT } feature;

// It holds no pointer, so that processes can share it. Starts as all zero.
typedef struct census {
    uint64_t features[FEATURE_COUNT], events[ORR_EVENT_TYPE_COUNT], commands[ORR_COMMAND_TYPE_COUNT];
    char words[512][24]; // each key and string of the input that a world took
} census;

void census_add_words(census *self, const orr_value *input);
// Names all that was never reached, and gives their number.
int census_gaps(const census *self, FILE *out);
void census_print(const census *self, FILE *out);
