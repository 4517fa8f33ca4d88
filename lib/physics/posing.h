// Shapes that are not where their body put them: parts that move within it, and shapes at another time.
#pragma once

#include "orrery/poses.h"
#include "physics/cast.h"

orr_part_pose orr_part_pose_of(const orr_physics *physics, uint32_t shape);
// One pose for each part of a compound that is awake. Its centre of mass and its inertia stay as they are.
void orr_pose_parts(orr_physics *physics, uint32_t body, const orr_part_pose *poses);

typedef struct orr_placement {
    orr_point centre;
    versors rotation;
} orr_placement;

// Where it was last placed. A sphere has no rotation here, since the physics does not keep that up to date.
orr_placement orr_placement_of(const orr_physics *physics, uint32_t shape);

// Near enough that a saved one is safe to use as it is.
bool orr_is_unit_rotation(const float xyzw[4]);
// A share of the way from one rotation to another, the short way round and at an even pace. It is as near to
// unit length as they are.
versors orr_mix_rotations(versors from, versors to, float share);

// How near a point that starts here, and travels so far, comes to the origin.
static inline float orr_nearest_approach(vec3s start, vec3s travel) {
    float share = w_clamp(-glms_vec3_dot(start, travel) * w_inverse(glms_vec3_norm2(travel)), 0, 1);
    return glms_vec3_norm(orr_along(start, travel, share));
}

// Casts at a sphere, capsule or box of the world as if it were placed so. The normal is out of the shape,
// and the point is from the probe's centre.
orr_meeting orr_cast_elsewhere(const orr_physics *physics, uint32_t shape, const orr_placement *placement,
                               const orr_loose_solid *probe, vec3s travel);
