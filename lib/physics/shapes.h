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

// A mesh shape's triangles, and by how much they are scaled.
static inline const orr_mesh *orr_mesh_of(const orr_physics *physics, uint32_t shape, float *scale) {
    *scale = orr_traits_of(physics, physics->shapes.tag[shape].body)->scale;
    return physics->meshes.items[orr_mount_of(physics, shape)->mesh];
}

// A vector from one point to another in two parts, which together are as exact as the points.
typedef struct orr_long_vector {
    orr_row most, rest;
} orr_long_vector;

W_INLINE orr_long_vector orr_long_between(const orr_point *from, const orr_point *to) {
    orr_point_row whole = *(const orr_point_row *)to - *(const orr_point_row *)from;
    orr_row most = __builtin_convertvector(whole, orr_row);
    return (orr_long_vector){
        most, __builtin_convertvector(whole - __builtin_convertvector(most, orr_point_row), orr_row)};
}

// A mesh shape, ready to give its triangles' corners along the world's axes, measured from an origin.
typedef struct orr_placed_mesh {
    const orr_mesh *mesh;
    orr_long_vector centre;
    orr_row axes[3]; // with its scale
} orr_placed_mesh;

orr_placed_mesh orr_place_mesh(const orr_physics *physics, uint32_t shape, const orr_point *origin);

static inline void orr_triangle_corners(const orr_placed_mesh *placed, uint32_t triangle, vec3s corners[3]) {
    W_UNROLL for (int i = 0; i < 3; i++) {
        const float *own = orr_mesh_vertex(placed->mesh, triangle, i);
        orr_row turned = placed->axes[0] * own[0] + placed->axes[1] * own[1] + placed->axes[2] * own[2];
        orr_row corner = (turned + placed->centre.most) + placed->centre.rest;
        memcpy(&corners[i], &corner, sizeof *corners);
    }
}

// Searches a mesh shape with a box given in the world's frame. The items are triangles plus one.
void orr_search_mesh(const orr_physics *physics, uint32_t shape, const orr_search *search);
