// The shapes of a body: attaching them, placing them in the world, and measuring them.
#pragma once

#include "base/arena.h"
#include "physics/layout.h"

void orr_attach_shapes(orr_physics *physics, uint32_t body, const orr_shape *shape);
void orr_detach_shapes(orr_physics *physics, uint32_t body);
orr_shape orr_describe_shapes(const orr_physics *physics, uint32_t body, orr_arena *arena);
// Brings the tags up to date with the body's traits, motion and sleep.
void orr_tag_shapes(orr_physics *physics, uint32_t body);

// Works out the solids, sweeps and bounds of these bodies' shapes.
void orr_place_shapes(orr_physics *physics, const orr_indices *bodies);
// The bounds of a plane or mesh, which the kernel leaves to this.
void orr_bound_scenery(orr_physics *physics, uint32_t shape);

typedef struct orr_placing {
    orr_physics *physics;
    const uint32_t *bodies;
} orr_placing;

ORR_DECLARE_KERNEL(orr_task_kernel, orr_place_kernel);

static inline uint32_t orr_shape_part(const orr_physics *physics, uint32_t shape) {
    return (uint32_t)(physics->shapes.tag[shape].order % ORR_MAX_PARTS);
}

// The radius of the largest ball inside a sphere, capsule or box.
static inline float orr_solid_thickness(const orr_solid *solid) {
    return solid->radius + glms_vec3_min(solid->half);
}

// The half extents, along the world's axes, of a box that holds a turned one.
vec3s orr_turned_half(versors rotation, vec3s half);

// A mesh shape, ready to give its triangles' corners in the world's frame.
typedef struct orr_placed_mesh {
    const orr_mesh *mesh;
    const orr_point *centre;
    orr_row axes[3]; // with its scale
} orr_placed_mesh;

orr_placed_mesh orr_place_mesh(const orr_physics *physics, uint32_t shape);

// Measured from `origin`.
static inline orr_row orr_placed_corner(const orr_placed_mesh *placed, uint32_t triangle, int corner,
                                        const orr_point *origin) {
    const orr_mesh_def *def = &placed->mesh->def;
    const float *own = &def->vertices[3 * (size_t)def->triangles[3 * (size_t)triangle + (size_t)corner]];
    orr_point at;
    orr_point_shift(&at, placed->centre,
                    placed->axes[0] * own[0] + placed->axes[1] * own[1] + placed->axes[2] * own[2]);
    return orr_row_between(origin, &at);
}

static inline void orr_triangle_corners(const orr_physics *physics, uint32_t shape, uint32_t triangle,
                                        const orr_point *origin, vec3s corners[3]) {
    orr_placed_mesh mesh = orr_place_mesh(physics, shape);
    for (int i = 0; i < 3; i++) {
        orr_row corner = orr_placed_corner(&mesh, triangle, i, origin);
        corners[i] = (vec3s){{corner[0], corner[1], corner[2]}};
    }
}

// Searches a mesh shape with a box given in the world's frame. The items are triangles plus one.
void orr_search_mesh(const orr_physics *physics, uint32_t shape, const orr_search *search);
