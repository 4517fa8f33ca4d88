// Rigs and animations as data.
#pragma once

#include "orrery/rig.h"
#include "schema/table.h"

#define ORR_LONGEST_ANIMATION 3600 // seconds, and the longest blend
#define ORR_SLOWEST_PLAY 0.01
#define ORR_FASTEST_PLAY 100

extern const orr_table orr_rig_table, orr_animation_table, orr_part_table, orr_bone_pose_table;
// An orr_part_set: true, false, a name or a list of names.
extern const orr_field_type orr_parts;

// Rotations need not be of unit length, but must be far enough from 0 and infinity to become so.
#define ORR_ROTATION ORR_WITHIN(1000), .min_length = 0.001
