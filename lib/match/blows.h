// Following hit boxes and hurt boxes through a tick, between solving and integrating.
#pragma once

#include "match/world.h"
#include "physics/motion.h"

// An actor as it goes through this tick. Times are shares of the tick.
typedef struct orr_performer {
    const orr_world *world;
    orr_actor *actor;
    orr_change motion;
    float pieces; // that a whole tick needs, so that none holds more than one frame or much of a turn
} orr_performer;

orr_performer orr_performer_of(const orr_world *world, orr_actor *actor);
// How far from its centre of mass its boxes can be, all through the tick.
float orr_reach_of(const orr_performer *self);

typedef struct orr_blow {
    float time;         // above 1 while there is none
    uint32_t shapes[2]; // the hit box and the hurt box
    orr_point point;
    vec3s normal;
    float speed;
} orr_blow;

// The first meeting of one of these boxes of the attacker's with a hurt box of the victim's. Of equals, the
// one whose parts come first.
orr_blow orr_first_blow(const orr_performer *attacker, const orr_part_mask *boxes,
                        const orr_performer *victim, float from, float until);
