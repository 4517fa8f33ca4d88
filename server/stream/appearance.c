// What viewers are told of a body's definition.
#include "server/stream/appearance.h"

#include <math.h>

static float length_of(const float v[3]) {
    return sqrtf(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]);
}

float shape_reach(const orr_shape *shape) {
    float reach = 0;
    switch (shape->type) {
    case ORR_SPHERE: return shape->radius;
    case ORR_CAPSULE: return shape->radius + shape->half_length;
    case ORR_BOX: return length_of(shape->half_extents);
    case ORR_PLANE:
    case ORR_MESH: return INFINITY;
    default:
        for (const orr_part *part = shape->parts; part < shape->parts + shape->part_count; part++)
            reach = fmaxf(reach, length_of(part->position) + shape_reach(&part->shape));
        return reach;
    }
}

// A rig is a compound whose parts have rows. Its definition leaves their poses out, so that it stays the
// same.
static orr_shape without_poses(const orr_shape *rig, orr_arena *arena) {
    orr_part *parts = orr_arena_copy(arena, rig->parts, rig->part_count * sizeof *parts);
    for (orr_part *part = parts; part < parts + rig->part_count; part++)
        *part =
            (orr_part){part->shape, .rotation = {0, 0, 0, 1}, .name = part->name, .material = part->material};
    return (orr_shape){.type = ORR_COMPOUND, .parts = parts, .part_count = rig->part_count};
}

orr_body_def appearance_of(const orr_body_def *def, orr_arena *arena) {
    orr_body_def seen = orr_default_body();
    seen.shape = def->shape.type == ORR_RIG ? without_poses(&def->shape, arena) : def->shape;
    seen.motion = def->motion;
    seen.trigger = def->trigger;
    seen.kind = def->kind;
    seen.owner = def->owner;
    seen.visible_to = def->visible_to;
    seen.material = def->material;
    seen.model = def->model;
    seen.scale = def->scale;
    seen.agent = (orr_agent_def){.move = def->agent.move,
                                 .max_speed = def->agent.max_speed,
                                 .max_accel = def->agent.max_accel,
                                 .max_brake = def->agent.max_brake,
                                 .turn_radius = def->agent.turn_radius};
    return seen;
}
