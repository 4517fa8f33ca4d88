// The shapes of a body: attaching them, placing them in the world, and measuring them.
#include "physics/shapes.h"

#include "physics/broad.h"
#include "physics/physics.h"

enum { PLACING_GRAIN = 512 };

static const float thickest_skin = 0.01F;

static const versors no_rotation = {{0, 0, 0, 1}};

static void attach(orr_physics *physics, uint32_t shape, const orr_part *part, bool is_part) {
    orr_solid *solid = &physics->shapes.solid[shape];
    const orr_shape *given = &part->shape;
    orr_mount mount = {.offset = orr_vec3(part->position), .rotation = orr_unit_rotation(part->rotation)};
    orr_plane plane = {0};
    solid->rotation = no_rotation;
    memcpy(mount.given, part->position, sizeof part->position);
    switch (given->type) {
    case ORR_CAPSULE: solid->half.y = given->half_length; // fall through
    case ORR_SPHERE: solid->radius = given->radius; break;
    case ORR_BOX: solid->half = orr_vec3(given->half_extents); break;
    case ORR_PLANE:
        memcpy(mount.given, given->plane, sizeof given->plane);
        orr_plane_from_equation(given->plane, &plane);
        solid->half = plane.normal;
        mount.offset = glms_vec3_scale(plane.normal, -plane.d);
        break;
    default: mount.mesh = orr_find_mesh(physics, given->mesh);
    }
    if (is_part || given->type >= ORR_PLANE) {
        physics->shapes.mount[shape] = orr_table_add(&physics->mounts, ORR_COLUMNS(ORR_MOUNT_COLUMNS));
        *orr_mount_of(physics, shape) = mount;
    }
    physics->shapes.tag[shape].type = (uint8_t)given->type;
    physics->shapes.tag[shape].size = glms_vec3_norm(solid->half) + solid->radius;
    physics->shapes.sweep[shape].skin =
        w_clamp(0.02F * orr_solid_thickness(solid), ORR_THINNEST_SKIN, thickest_skin);
}

void orr_attach_shapes(orr_physics *physics, uint32_t body, const orr_shape *shape) {
    orr_part whole = {.shape = *shape};
    memcpy(whole.rotation, no_rotation.raw, sizeof whole.rotation);
    bool compound = shape->type == ORR_COMPOUND;
    // Last to first, so that the list ends up in the parts' order.
    for (uint32_t part = compound ? shape->part_count : 1; part-- > 0;) {
        uint32_t slot = orr_table_add(&physics->shapes, ORR_COLUMNS(ORR_SHAPE_COLUMNS));
        uint32_t *first = &physics->bodies.first_shape[body];
        physics->shapes.tag[slot] = (orr_shape_tag){
            .order = orr_shape_order(physics->bodies.body[body].id, part), .body = body, .next = *first};
        *first = slot;
        attach(physics, slot, compound ? &shape->parts[part] : &whole, compound);
        orr_file_shape(physics, slot);
    }
}

static void set_flags(orr_physics *physics, uint32_t shape, uint8_t flags) {
    uint8_t old = physics->shapes.tag[shape].flags;
    physics->tallies.awake_shapes += (uint32_t)(!!(flags & ORR_SHAPE_AWAKE) - !!(old & ORR_SHAPE_AWAKE));
    physics->tallies.trigger_shapes +=
        (uint32_t)(!!(flags & ORR_SHAPE_TRIGGER) - !!(old & ORR_SHAPE_TRIGGER));
    physics->shapes.tag[shape].flags = flags;
}

void orr_detach_shapes(orr_physics *physics, uint32_t body) {
    ORR_EACH_SHAPE(shape, physics, body) {
        set_flags(physics, shape, 0);
        orr_unfile_shape(physics, shape);
        if (physics->shapes.mount[shape]) orr_table_remove(&physics->mounts, physics->shapes.mount[shape]);
        physics->shapes.tag[shape].body = 0;
        orr_table_remove(&physics->shapes, shape);
    }
    physics->bodies.first_shape[body] = 0;
}

void orr_tag_shapes(orr_physics *physics, uint32_t body) {
    const orr_traits *traits = orr_traits_of(physics, body);
    const orr_body *owner = &physics->bodies.body[body];
    int flags =
        (owner->awake_at ? ORR_SHAPE_AWAKE : 0) | (owner->motion == ORR_DYNAMIC ? ORR_SHAPE_DYNAMIC : 0) |
        (owner->motion == ORR_STATIC ? ORR_SHAPE_STATIC : 0) | (traits->trigger ? ORR_SHAPE_TRIGGER : 0) |
        (traits->events ? ORR_SHAPE_EVENTS : 0) | (traits->compound ? ORR_SHAPE_PART : 0);
    ORR_EACH_SHAPE(shape, physics, body) {
        physics->shapes.tag[shape].layer = traits->layer;
        physics->shapes.tag[shape].mask = traits->mask;
        set_flags(physics, shape, (uint8_t)flags);
    }
}

static orr_shape describe(const orr_physics *physics, uint32_t shape) {
    const orr_solid *solid = &physics->shapes.solid[shape];
    const orr_mount *mount = orr_mount_of(physics, shape);
    orr_shape given = {.type = physics->shapes.tag[shape].type, .radius = solid->radius};
    if (given.type == ORR_CAPSULE) given.half_length = solid->half.y;
    if (given.type == ORR_BOX) orr_put_vec3(given.half_extents, solid->half);
    if (given.type == ORR_PLANE) memcpy(given.plane, mount->given, sizeof given.plane);
    if (given.type == ORR_MESH) given.mesh = physics->meshes.items[mount->mesh]->name;
    return given;
}

orr_shape orr_describe_shapes(const orr_physics *physics, uint32_t body, orr_arena *arena) {
    if (!orr_traits_of(physics, body)->compound) return describe(physics, physics->bodies.first_shape[body]);
    uint32_t count = 0;
    ORR_EACH_SHAPE(shape, physics, body) count++;
    orr_part *parts = orr_arena_alloc(arena, count * sizeof *parts);
    ORR_EACH_SHAPE(shape, physics, body) {
        orr_part *part = &parts[orr_shape_part(physics, shape)];
        part->shape = describe(physics, shape);
        memcpy(part->position, orr_mount_of(physics, shape)->given, sizeof part->position);
        memcpy(part->rotation, orr_mount_of(physics, shape)->rotation.raw, sizeof part->rotation);
    }
    return (orr_shape){.type = ORR_COMPOUND, .parts = parts, .part_count = count};
}

void orr_place_shapes(orr_physics *physics, const orr_indices *bodies) {
    orr_placing placing = {physics, bodies->items};
    ORR_RUN_KERNEL(physics->host, orr_place_kernel, &placing, bodies->count, PLACING_GRAIN);
}

static wide_axes axes_of(versors rotation) {
    return w_axes_of((wide4){{rotation.x, rotation.y, rotation.z}, rotation.w});
}

vec3s orr_turned_half(versors rotation, vec3s half) {
    wide_axes axes = axes_of(rotation);
    axes = (wide_axes){w3_abs(axes.x), w3_abs(axes.y), w3_abs(axes.z)};
    wide3 turned = w_out_of_frame(&axes, (wide3){half.x, half.y, half.z});
    return (vec3s){{turned.x, turned.y, turned.z}};
}

// A plane's bounds are everything, unless it faces along an axis and so fills only one side.
static orr_bounds bound_plane(const orr_solid *solid, vec3s centre, float slack) {
    orr_bounds bounds = {.low = glms_vec3_broadcast(-ORR_FAR), .high = glms_vec3_broadcast(ORR_FAR)};
    vec3s normal = orr_rotate(solid->rotation, solid->half);
    for (int axis = 0; axis < 3; axis++) {
        if (normal.raw[(axis + 1) % 3] != 0 || normal.raw[(axis + 2) % 3] != 0) continue;
        if (normal.raw[axis] > 0) bounds.high.raw[axis] = centre.raw[axis] + slack;
        if (normal.raw[axis] < 0) bounds.low.raw[axis] = centre.raw[axis] - slack;
    }
    return bounds;
}

void orr_bound_scenery(orr_physics *physics, uint32_t shape) {
    const orr_solid *solid = &physics->shapes.solid[shape];
    vec3s centre = orr_between(&(orr_point){0}, &solid->centre);
    float slack = physics->shapes.sweep[shape].skin + 1e-6F * glms_vec3_norm(centre), scale;
    if (physics->shapes.tag[shape].type == ORR_PLANE) {
        physics->shapes.bounds[shape] = bound_plane(solid, centre, slack);
        return;
    }
    const orr_bounds *own = &orr_mesh_of(physics, shape, &scale)->bounds;
    vec3s middle = orr_rotate(solid->rotation, glms_vec3_scale(glms_vec3_center(own->low, own->high), scale));
    vec3s half =
        orr_turned_half(solid->rotation, glms_vec3_scale(glms_vec3_sub(own->high, own->low), scale / 2));
    half = glms_vec3_adds(half, slack + 1e-6F * (glms_vec3_norm(middle) + glms_vec3_norm(half)));
    centre = glms_vec3_add(centre, middle);
    physics->shapes.bounds[shape] =
        (orr_bounds){.low = glms_vec3_sub(centre, half), .high = glms_vec3_add(centre, half)};
}

orr_placed_mesh orr_place_mesh(const orr_physics *physics, uint32_t shape, const orr_point *origin) {
    const orr_solid *solid = &physics->shapes.solid[shape];
    float scale;
    const orr_mesh *mesh = orr_mesh_of(physics, shape, &scale);
    wide_axes axes = axes_of(solid->rotation);
    return (orr_placed_mesh){mesh,
                             orr_long_between(origin, &solid->centre),
                             {(orr_row){axes.x.x, axes.x.y, axes.x.z} * scale,
                              (orr_row){axes.y.x, axes.y.y, axes.y.z} * scale,
                              (orr_row){axes.z.x, axes.z.y, axes.z.z} * scale}};
}

void orr_search_mesh(const orr_physics *physics, uint32_t shape, const orr_search *search) {
    const orr_solid *solid = &physics->shapes.solid[shape];
    float scale;
    const orr_mesh *mesh = orr_mesh_of(physics, shape, &scale);
    versors back = glms_quat_conjugate(solid->rotation);
    vec3s centre = orr_rotate(back, orr_between(&solid->centre, &search->centre));
    vec3s half = glms_vec3_adds(orr_turned_half(back, search->half), 1e-4F + 1e-6F * glms_vec3_norm(centre));
    orr_search local = *search;
    local.centre = orr_shifted(&(orr_point){0}, glms_vec3_divs(centre, scale));
    local.half = glms_vec3_divs(half, scale);
    local.travel = glms_vec3_divs(orr_rotate(back, search->travel), scale);
    orr_tree_search(&mesh->tree, &local);
}
