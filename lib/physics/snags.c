// Snags: contacts with the hidden edges of a surface that is made of several boxes or triangles.
//
// A shape that rests on one face stays above that face's plane for the tick, so it cannot hit anything that
// lies below the plane. Contacts with such things are muted. This needs no shared vertices, so it holds
// across separate bodies as well as within a mesh.
#include "physics/contacts.h"
#include "physics/shapes.h"

enum { SNAG_GRAIN = 1024, MOST_FLOORS = 4 };

static const float flush = 0.002F;         // a step lower than this is a seam
static const float same_cosine = 0.99999F; // of two normals that are one
static const float near_cosine = 0.99F, ridge_cosine = 0.7F;

// A solid contact between a moving shape and a fixed one, as the moving one sees it.
typedef struct view {
    uint32_t contact, own, fixed, feature;
    vec3s up; // the normal, towards the moving shape
    float separation;
} view;

static bool look(const orr_physics *physics, uint32_t edge, uint32_t shape, view *seen) {
    const orr_contact *contact = &physics->contacts.contact[edge / 2];
    uint32_t side = edge % 2;
    if (contact->pair.shape[side] != shape ||
        physics->bodies.body[contact->body[1 - side]].motion == ORR_DYNAMIC)
        return false;
    if (!orr_is_solved(contact)) return false;
    const orr_manifold *manifold = &physics->contacts.manifold[edge / 2];
    *seen = (view){edge / 2,
                   shape,
                   contact->pair.shape[1 - side],
                   contact->pair.feature,
                   side ? manifold->normal : glms_vec3_negate(manifold->normal),
                   manifold->point[0].separation};
    return true;
}

// How far the fixed shape reaches along `up`, from the moving shape's centre.
static float top_of(const orr_physics *physics, const view *seen, vec3s up) {
    const orr_point *origin = &physics->shapes.solid[seen->own].centre;
    const orr_solid *solid = &physics->shapes.solid[seen->fixed];
    orr_shape_type type = physics->shapes.tag[seen->fixed].type;
    if (type == ORR_MESH) {
        vec3s corners[3];
        orr_triangle_corners(physics, seen->fixed, seen->feature, origin, corners);
        return w_max(glms_vec3_dot(corners[0], up),
                     w_max(glms_vec3_dot(corners[1], up), glms_vec3_dot(corners[2], up)));
    }
    float centre = glms_vec3_dot(orr_between(origin, &solid->centre), up);
    if (type == ORR_PLANE) return glms_vec3_dot(seen->up, up) > same_cosine ? centre : ORR_FAR;
    vec3s local = orr_unrotate(solid->rotation, up);
    glm_vec3_abs(local.raw, local.raw);
    return centre + glms_vec3_dot(local, solid->half) + solid->radius;
}

// The normal of the fixed shape's face, if the contact is with a face and not an edge or corner.
static bool face_normal(const orr_physics *physics, const view *seen, vec3s *normal) {
    const orr_solid *solid = &physics->shapes.solid[seen->fixed];
    orr_shape_type type = physics->shapes.tag[seen->fixed].type;
    *normal = seen->up;
    if (type == ORR_MESH) {
        vec3s corners[3];
        orr_plane plane = {0};
        orr_triangle_corners(physics, seen->fixed, seen->feature, &physics->shapes.solid[seen->own].centre,
                             corners);
        orr_plane_from_points(corners[0], corners[1], corners[2], &plane);
        *normal = glms_vec3_scale(plane.normal, w_sign(glms_vec3_dot(plane.normal, seen->up)));
    } else if (type == ORR_BOX) {
        vec3s local = orr_unrotate(solid->rotation, seen->up);
        for (int axis = 0; axis < 3; axis++)
            local.raw[axis] = w_abs(local.raw[axis]) > 0.9F ? w_sign(local.raw[axis]) : 0;
        *normal = orr_rotate(solid->rotation, local);
    }
    // A sphere's normal leans as soon as it leaves the face. A box's may be its own face's, and lean a
    // little.
    bool round = physics->shapes.tag[seen->own].type != ORR_BOX;
    return type >= ORR_BOX && glms_vec3_distance(*normal, seen->up) < (round ? 1e-4F : 0.02F);
}

// Whether the contact's points on the fixed shape are all below a height.
static bool points_are_below(const orr_physics *physics, const view *seen, vec3s up, float height) {
    const orr_contact *contact = &physics->contacts.contact[seen->contact];
    const orr_manifold *manifold = &physics->contacts.manifold[seen->contact];
    const orr_sweep *sweep = &physics->shapes.sweep[seen->own];
    if (contact->pair.shape[1] != seen->own) return false;
    for (int i = 0; i < contact->points; i++) {
        vec3s travelled = glms_vec3_scale(sweep->travel, contact->when);
        float gap = manifold->point[i].separation + w_min(glms_vec3_dot(travelled, seen->up), 0);
        vec3s at = orr_along(glms_vec3_add(glms_vec3_sub(manifold->point[i].at, sweep->lever), travelled),
                             seen->up, -gap);
        if (glms_vec3_dot(at, up) > height) return false;
    }
    return true;
}

static bool is_snag(const orr_physics *physics, const view *seen, vec3s up, float floor) {
    float cosine = glms_vec3_dot(seen->up, up);
    // A box needs the support of every piece under it.
    if (physics->shapes.tag[seen->own].type == ORR_BOX && cosine > near_cosine) return false;
    vec3s normal;
    if (face_normal(physics, seen, &normal))
        return cosine < ridge_cosine && top_of(physics, seen, up) <= floor + flush;
    return top_of(physics, seen, up) <= floor + flush || points_are_below(physics, seen, up, floor + flush);
}

static bool is_deeper(const orr_physics *physics, const view *a, const view *b) {
    if (a->separation != b->separation) return a->separation < b->separation;
    if (a->fixed != b->fixed)
        return physics->shapes.tag[a->fixed].order < physics->shapes.tag[b->fixed].order;
    return a->feature < b->feature;
}

// The deepest face contact that looks another way than the floors so far. Its normal becomes floors[count].
static view next_floor(const orr_physics *physics, uint32_t body, uint32_t shape, vec3s *floors, int count) {
    view best = {0}, seen;
    ORR_EACH_CONTACT(edge, physics, body) {
        vec3s normal;
        if (!look(physics, edge, shape, &seen) || (best.contact && !is_deeper(physics, &seen, &best)))
            continue;
        bool fresh = face_normal(physics, &seen, &normal);
        for (int i = 0; i < count; i++) fresh &= glms_vec3_dot(floors[i], normal) < same_cosine;
        if (fresh) best = seen, floors[count] = normal;
    }
    return best;
}

static void mute_for_shape(orr_physics *physics, uint32_t body, uint32_t shape) {
    vec3s floors[MOST_FLOORS];
    for (int count = 0; count < MOST_FLOORS; count++) {
        view floor = next_floor(physics, body, shape, floors, count), seen;
        if (!floor.contact) return;
        float height = top_of(physics, &floor, floors[count]);
        ORR_EACH_CONTACT(edge, physics, body) {
            if (edge / 2 != floor.contact && look(physics, edge, shape, &seen) &&
                is_snag(physics, &seen, floors[count], height))
                physics->contacts.contact[edge / 2].flags |= ORR_CONTACT_MUTED;
        }
    }
}

static void mute_for_bodies(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    orr_physics *physics = context;
    for (uint32_t at = begin; at < end; at++) {
        uint32_t body = physics->awake_bodies.items[at];
        if (physics->bodies.body[body].fixed_contacts < 2) continue;
        ORR_EACH_SHAPE(shape, physics, body) mute_for_shape(physics, body, shape);
    }
}

void orr_mute_snags(orr_physics *physics) {
    orr_run(physics->host, mute_for_bodies, physics, physics->awake_bodies.count, SNAG_GRAIN);
}
