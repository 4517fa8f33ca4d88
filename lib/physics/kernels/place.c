// Placing shapes: each one's pose in the world, its expected motion, and bounds that hold both.
#include "physics/shapes.h"
#include "physics/workspace.h"

// Bounds are floats, so far from the origin they grow by more than their rounding.
static const float rounding = 2.5e-7F;

typedef struct placed {
    wide3 half; // along the world's axes, with the skin and the swing
    wide3 travel;
} placed;

static void store_bounds(orr_physics *physics, const uint32_t *shapes, placed shape) {
    orr_row rows[ORR_LANES];
    ORR_EACH_LANE(lane)
        rows[lane] = orr_row_between(&(orr_point){0}, &physics->shapes.solid[shapes[lane]].centre);
    wide3 centre = w_from_rows(rows).v, zero = w3_zero();
    wide3 half = w3_along(shape.half, w3_abs(centre), w_all(rounding));
    wide4 low = {w3_add(centre, w3_sub(w3_min(shape.travel, zero), half)), zero.x};
    wide4 high = {w3_add(centre, w3_add(w3_max(shape.travel, zero), half)), zero.x};
    W_SCATTER(physics->shapes.bounds, low, shapes, low);
    W_SCATTER(physics->shapes.bounds, high, shapes, high);
}

static void place(orr_physics *physics, const uint32_t *bodies, const uint32_t *shapes) {
    wide dt = w_all(physics->settings.dt);
    wide4 body_rotation = W_GATHER(physics->bodies.rotation, quaternion, bodies);
    uint32_t mounts[ORR_LANES];
    ORR_EACH_LANE(lane) mounts[lane] = physics->shapes.mount[shapes[lane]];
    wide3 offset = W_GATHER(physics->mounts.rows, offset, mounts).v;
    wide4 rotation = w_compose(body_rotation, W_GATHER(physics->mounts.rows, rotation, mounts));
    wide4 lever = {w_rotate(body_rotation, offset), w_all(0)};
    orr_row rows[ORR_LANES];
    w_to_rows(lever, rows);
    ORR_EACH_LANE(lane)
        orr_point_shift(&physics->shapes.solid[shapes[lane]].centre, &physics->bodies.position[bodies[lane]],
                        rows[lane]);
    W_SCATTER(physics->shapes.solid, rotation, shapes, rotation);

    wide3 travel = w3_scale(W_GATHER(physics->bodies.velocity, linear, bodies).v, dt);
    travel = w3_along(travel, W_GATHER(physics->bodies.pull, acceleration, bodies).v,
                      w_all(orr_fall_factor(&physics->settings)));
    wide4 size = W_GATHER(physics->shapes.solid, half, shapes);
    // A point moves no farther than its arc, nor than across its circle.
    wide swing = (w3_length(offset) + w3_length(size.v)) *
                 w_min(w3_length(W_GATHER(physics->bodies.velocity, angular, bodies).v) * dt, w_all(2));
    lever.w = W_GATHER(physics->shapes.sweep, lever, shapes).w;
    W_SCATTER(physics->shapes.sweep, travel, shapes, (wide4){travel, swing});
    W_SCATTER(physics->shapes.sweep, lever, shapes, lever);

    wide_axes axes = w_axes_of(rotation);
    axes = (wide_axes){w3_abs(axes.x), w3_abs(axes.y), w3_abs(axes.z)};
    wide padding = size.w + swing + lever.w;
    wide3 half = w3_add(w_out_of_frame(&axes, size.v), (wide3){padding, padding, padding});
    store_bounds(physics, shapes, (placed){half, travel});
}

static void place_some(orr_physics *physics, const uint32_t *owners, const uint32_t *list, uint32_t count) {
    uint32_t bodies[ORR_LANES], shapes[ORR_LANES];
    w_next_batch(owners, 0, count, bodies);
    w_next_batch(list, 0, count, shapes);
    place(physics, bodies, shapes);
    for (uint32_t i = 0; i < count; i++)
        if (physics->shapes.tag[list[i]].type >= ORR_PLANE) orr_bound_scenery(physics, list[i]);
}

// A ball that is its whole body is the same however it turns, and that leaves too little to be worth lanes.
W_INLINE void place_ball(const orr_physics *physics, uint32_t body, uint32_t shape) {
    orr_solid *solid = &physics->shapes.solid[shape];
    orr_sweep *sweep = &physics->shapes.sweep[shape];
    const orr_point *position = &physics->bodies.position[body];
    orr_row travel =
        orr_row_of(&physics->bodies.velocity[body].linear) * physics->settings.dt +
        orr_row_of(&physics->bodies.pull[body].acceleration) * orr_fall_factor(&physics->settings);
    orr_row centre = orr_row_between(&(orr_point){0}, position);
    orr_row half = orr_row_keep(centre, (orr_row_mask){INT32_MAX, INT32_MAX, INT32_MAX}) * rounding +
                   (solid->radius + sweep->skin);
    *(orr_point_row *)&solid->centre = *(const orr_point_row *)position;
    *(orr_loose_row *)&sweep->travel = travel;
    *(orr_loose_row *)&physics->shapes.bounds[shape].low = centre + (orr_row_keep(travel, travel < 0) - half);
    *(orr_loose_row *)&physics->shapes.bounds[shape].high =
        centre + (orr_row_keep(travel, travel > 0) + half);
}

void ORR_KERNEL(orr_place_kernel)(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    const orr_placing *placing = context;
    orr_physics *physics = placing->physics;
    uint32_t bodies[ORR_LANES], shapes[ORR_LANES], count = 0;
    for (uint32_t at = begin; at < end; at++) {
        ORR_EACH_SHAPE(shape, physics, placing->bodies[at]) {
            const orr_shape_tag *tag = &physics->shapes.tag[shape];
            if (tag->type == ORR_SPHERE && !(tag->flags & ORR_SHAPE_PART)) {
                place_ball(physics, placing->bodies[at], shape);
                continue;
            }
            bodies[count] = placing->bodies[at];
            shapes[count++] = shape;
            if (count < ORR_LANES) continue;
            place_some(physics, bodies, shapes, count);
            count = 0;
        }
    }
    if (count) place_some(physics, bodies, shapes, count);
}
