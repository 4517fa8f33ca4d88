// What the passes of one tick hand to each other. It is kept only so that a steady tick allocates nothing.
#pragma once

#include "base/arrangement.h"
#include "physics/layout.h"

typedef ORR_ARRAY(orr_pair) orr_pairs;

// What one worker has found.
typedef struct orr_finds {
    _Alignas(64) orr_pairs pairs[ORR_PAIR_KIND_COUNT];
} orr_finds;

typedef struct orr_new_contact {
    orr_manifold manifold;
    orr_contact contact;
} orr_new_contact;

// Something with the key that puts pairs in their one fixed order.
typedef struct orr_ranked {
    uint64_t first, second; // the two shapes' orders, the lower first
    uint32_t feature;
    uint32_t item;
} orr_ranked;

typedef ORR_ARRAY(orr_ranked) orr_ranking;

// A mover is a dynamic body with a solid contact. The solver holds only what contacts and gravity have
// added to the motion that it came with, so every other body is mover 0, to which nothing is added.
//
// While solving, the angular parts are in the mover's `response` frame, where its inertia is 1. One vector
// then both reads a contact's speed and applies its impulse, which halves the size of a constraint.
typedef struct orr_change {
    vec3s linear;
    float zero;
    vec3s angular;
    float also_zero;
} orr_change;

// The rows of S, where S^T S is the inverse inertia in the world's frame.
typedef struct orr_response {
    vec3s x;
    float inverse_mass;
    vec3s y;
    float unused;
    vec3s z;
    float also_unused;
} orr_response;

// As many contacts as there are lanes, all of one colour and with one number of points.
typedef struct orr_batch {
    uint32_t offset;     // of its constraints, in wide floats
    uint32_t first_lane; // among the contacts
    uint8_t points;
    bool one_sided; // A is no mover in any of them, as when things lie on a level
    bool bounces;
} orr_batch;

typedef struct orr_batches {
    orr_simd simd;
    ORR_ARRAY(orr_batch) list;
    orr_indices contacts; // for each lane of each batch; 0 in a spare lane
    ORR_ARRAY(float) constraints;
    uint32_t size; // of those, in wide floats
} orr_batches;

// See lots.h.
typedef struct orr_lot {
    _Alignas(64) uint32_t movers_before;
    uint32_t movers;
    orr_batches coloured, uncoloured; // the second has one lane, and is solved in order
    // Each colour's batches are its easy contacts, then its hard ones. These are where each starts, and the
    // end.
    uint32_t group_starts[ORR_COLOURS][3];
    uint32_t colours_used;       // a bit for each; the others have no starts
    orr_indices contacts;        // unless it is the only lot
    ORR_ARRAY(uint16_t) buckets; // for each contact
    orr_indices left_over;       // the uncoloured contacts
    orr_ranking ranking;
} orr_lot;

typedef struct orr_sensed {
    bool met, parted;
    float when;
    vec3s normal, point; // the point is from B's centre of mass
} orr_sensed;

// A solid contact between a moving shape and a fixed one, as the search for snags sees it.
typedef struct orr_survey {
    uint32_t contact, own, fixed, feature;
    struct orr_survey *next; // of the same moving shape
    vec3s up;                // the normal, towards the moving shape
    float separation;
    bool on_face; // of the fixed shape, and not on an edge or corner
    vec3s face_normal;
    vec3s corners[3]; // of a triangle, from the moving shape's centre
} orr_survey;

typedef struct orr_workspace {
    orr_pairs pairs[ORR_PAIR_KIND_COUNT];
    ORR_ARRAY(orr_finds) finds; // for each worker but the first, which adds to those
    ORR_ARRAY(orr_new_contact) new_contacts;
    ORR_ARRAY(orr_sensed) sensed;
    ORR_ARRAY(orr_survey) surveys; // by contact
    orr_ranking ranking, second_ranking;
    orr_ranking piled; // the shapes of pile-ups, by cell
    // The second is the one thing here that outlasts a tick. Any list of shapes would do for it.
    orr_sorter sorter, next_moving;
    orr_arrangement arrangement;
    orr_indices list;
    orr_indices deflected; // bodies that the solver knocked well off their expected path
    orr_indices strays;    // bodies that left the world

    orr_indices movers; // their body slots
    ORR_ARRAY(orr_change) velocity, earlier_velocity, displacement;
    ORR_ARRAY(orr_response) response;
    ORR_ARRAY(orr_lot) lots;
    uint32_t lot_count;       // of those, in this tick
    ORR_ARRAY(bool) strained; // for each mover: it is the lighter body of a lopsided contact
} orr_workspace;

// The solver's last pass looks one sub-step into the next tick, so contacts are made for this many ticks
// ahead.
static inline float orr_horizon(const orr_physics_settings *settings) {
    return 1 + 1 / (float)settings->substeps;
}

// How far a body that touches nothing falls in a tick, for each m/s^2.
static inline float orr_fall_factor(const orr_physics_settings *settings) {
    return settings->dt * settings->dt / 2;
}
