// What the tests of rigs share: writing rig files, and reading bones and hits.
#pragma once

#include "tests/engine/support.h"
#include "tests/support/worlds.h"

// The six lines of a box that is turned about Y.
const char *box_lines(const char *name, v3 half_extents, v3 centre, double yaw);
// A scratch rig of a trunk, which is 0.4 m wide round the origin, and a fist of 0.1 m that is here.
void write_boxer(const char *file, v3 fist, double yaw);

orr_part_pose bone_of(const orr_world *world, orr_id id, uint32_t bone);

// Steps, with this command first unless it is NULL, and compares the hits with a list: "tick:a.part>b.part
// ...".
void expect_hits(orr_world *world, const char *command, int ticks, const char *wanted);
