// Shapes that are not where their body put them.
#include "physics/posing.h"

orr_part_pose orr_part_pose_of(const orr_physics *physics, uint32_t shape) {
    orr_part_pose pose;
    memcpy(pose.position, orr_mount_of(physics, shape)->given, sizeof pose.position);
    memcpy(pose.rotation, orr_mount_of(physics, shape)->rotation.raw, sizeof pose.rotation);
    return pose;
}

void orr_pose_parts(orr_physics *physics, uint32_t body, const orr_part_pose *poses) {
    float reach = 0;
    ORR_EACH_SHAPE(shape, physics, body) {
        const orr_solid *solid = &physics->shapes.solid[shape];
        orr_mount *mount = orr_mount_of(physics, shape);
        memcpy(mount->given, poses->position, sizeof poses->position);
        mount->offset = glms_vec3_sub(orr_vec3(poses->position), orr_traits_of(physics, body)->centre);
        mount->rotation = orr_unit_rotation(poses->rotation);
        reach = w_max(reach, orr_swing_radius(mount, solid) + solid->radius);
        poses++;
    }
    physics->bodies.extent[body].reach = reach;
    physics->tallies.placed = false;
}

orr_placement orr_placement_of(const orr_physics *physics, uint32_t shape) {
    const orr_solid *solid = &physics->shapes.solid[shape];
    bool round = physics->shapes.tag[shape].type == ORR_SPHERE;
    return (orr_placement){solid->centre, round ? (versors){{0, 0, 0, 1}} : solid->rotation};
}

bool orr_is_unit_rotation(const float xyzw[4]) {
    return w_abs(glms_vec3_norm2(orr_vec3(xyzw)) + xyzw[3] * xyzw[3] - 1) < 0.001F;
}

// Each end weighs sin(its share * angle) / sin(angle). That is a power series in cos(angle) - 1 whose terms
// at least halve, and it needs two or three of them between the frames of an animation.
versors orr_mix_rotations(versors from, versors to, float share) {
    if (share == 0) return from;
    float cosine = glms_quat_dot(from, to), shares[2] = {1 - share, share};
    float terms[2] = {shares[0], shares[1]}, weights[2] = {shares[0], shares[1]};
    for (int term = 1; w_abs(terms[0]) + w_abs(terms[1]) > 1e-6F; term++) {
        float n = (float)term, factor = (w_abs(cosine) - 1) / (n * (2 * n + 1));
        for (int end = 0; end < 2; end++) {
            terms[end] *= (shares[end] * shares[end] - n * n) * factor;
            weights[end] += terms[end];
        }
    }
    if (cosine < 0) weights[1] = -weights[1];
    versors mixed;
    for (int i = 0; i < 4; i++) mixed.raw[i] = weights[0] * from.raw[i] + weights[1] * to.raw[i];
    return mixed;
}

// The shape stays where it is, and the probe is carried to where it has the same view of it.
orr_meeting orr_cast_elsewhere(const orr_physics *physics, uint32_t shape, const orr_placement *placement,
                               const orr_loose_solid *probe, vec3s travel) {
    orr_placement real = orr_placement_of(physics, shape);
    versors turn = glms_quat_mul(real.rotation, glms_quat_conjugate(placement->rotation));
    orr_loose_solid carried = *probe;
    carried.solid.centre =
        orr_shifted(&real.centre, orr_rotate(turn, orr_between(&placement->centre, &probe->solid.centre)));
    carried.solid.rotation = glms_quat_mul(turn, probe->solid.rotation);
    orr_cast cast = {
        .shape = shape, .loose = &carried, .travel = orr_rotate(turn, travel), .wants_point = true};
    orr_meeting meeting = orr_cast_one(physics, &cast);
    meeting.normal = orr_unrotate(turn, meeting.normal);
    meeting.point = orr_unrotate(turn, meeting.point);
    return meeting;
}
