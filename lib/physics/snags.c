// Snags: contacts with the hidden edges of a surface that is made of several boxes or triangles.
//
// A shape that rests on one face stays above that face's plane for the tick, so it cannot hit anything that
// lies below the plane. Contacts with such things are muted. This needs no shared vertices, so it holds
// across separate bodies as well as within a mesh.
#include "physics/contacts.h"
#include "physics/shapes.h"

enum { CONTACTS_IN_A_TASK = 256, MOST_FLOORS = 4 };

static const float flush = 0.002F;         // a step lower than this is a seam
static const float same_cosine = 0.99999F; // of two normals that are one
static const float near_cosine = 0.99F, ridge_cosine = 0.7F;
// Twice this angle, and the lean of a face contact, add up to less than the near one.
static const float alike_cosine = 0.9982F;

// How far the fixed shape reaches along `up`, from the moving shape's centre.
W_INLINE float top_of(const orr_physics *physics, const orr_survey *seen, vec3s up) {
    const orr_point *origin = &physics->shapes.solid[seen->own].centre;
    const orr_solid *solid = &physics->shapes.solid[seen->fixed];
    orr_shape_type type = physics->shapes.tag[seen->fixed].type;
    if (type == ORR_MESH) {
        const vec3s *corners = seen->corners;
        return w_max(glms_vec3_dot(corners[0], up),
                     w_max(glms_vec3_dot(corners[1], up), glms_vec3_dot(corners[2], up)));
    }
    float centre = glms_vec3_dot(orr_between(origin, &solid->centre), up);
    if (type == ORR_PLANE) return glms_vec3_dot(seen->up, up) > same_cosine ? centre : ORR_FAR;
    vec3s local = orr_unrotate(solid->rotation, up);
    glm_vec3_abs(local.raw, local.raw);
    return centre + glms_vec3_dot(local, solid->half) + solid->radius;
}

// The mesh that was last placed round the moving shape. Its contacts are nearly always all with one.
typedef struct last_mesh {
    uint32_t shape;
    orr_placed_mesh placed;
} last_mesh;

static void find_face(const orr_physics *physics, orr_survey *seen, last_mesh *last) {
    const orr_solid *solid = &physics->shapes.solid[seen->fixed];
    orr_shape_type type = physics->shapes.tag[seen->fixed].type;
    vec3s *normal = &seen->face_normal, *corners = seen->corners;
    *normal = seen->up;
    if (type == ORR_MESH) {
        if (!last->placed.mesh || last->shape != seen->fixed)
            *last = (last_mesh){
                seen->fixed, orr_place_mesh(physics, seen->fixed, &physics->shapes.solid[seen->own].centre)};
        orr_triangle_corners(&last->placed, seen->feature, corners);
        vec3s area =
            glms_vec3_cross(glms_vec3_sub(corners[1], corners[0]), glms_vec3_sub(corners[2], corners[0]));
        *normal =
            glms_vec3_scale(area, w_sign(glms_vec3_dot(area, seen->up)) * w_inverse(glms_vec3_norm(area)));
    } else if (type == ORR_BOX) {
        vec3s local = orr_unrotate(solid->rotation, seen->up);
        for (int axis = 0; axis < 3; axis++)
            local.raw[axis] = w_abs(local.raw[axis]) > 0.9F ? w_sign(local.raw[axis]) : 0;
        *normal = orr_rotate(solid->rotation, local);
    }
    // A sphere's normal leans as soon as it leaves the face. A box's may be its own face's, and lean a
    // little.
    bool round = physics->shapes.tag[seen->own].type != ORR_BOX;
    seen->on_face = type >= ORR_BOX && glms_vec3_distance2(*normal, seen->up) < (round ? 1e-8F : 4e-4F);
}

// Whether the contact's points on the fixed shape are all below a height.
static bool points_are_below(const orr_physics *physics, const orr_survey *seen, vec3s up, float height) {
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

static bool is_snag(const orr_physics *physics, const orr_survey *seen, vec3s up, float floor) {
    float cosine = glms_vec3_dot(seen->up, up);
    // A box needs the support of every piece under it.
    if (physics->shapes.tag[seen->own].type == ORR_BOX && cosine > near_cosine) return false;
    if (seen->on_face) return cosine < ridge_cosine && top_of(physics, seen, up) <= floor + flush;
    return top_of(physics, seen, up) <= floor + flush || points_are_below(physics, seen, up, floor + flush);
}

static bool is_deeper(const orr_physics *physics, const orr_survey *a, const orr_survey *b) {
    if (a->separation != b->separation) return a->separation < b->separation;
    if (a->fixed != b->fixed)
        return physics->shapes.tag[a->fixed].order < physics->shapes.tag[b->fixed].order;
    return a->feature < b->feature;
}

// Lists the shape's contacts with fixed ones.
static orr_survey *survey(const orr_physics *physics, uint32_t body, uint32_t shape) {
    orr_survey *first = NULL;
    ORR_EACH_CONTACT(edge, physics, body) {
        const orr_contact *contact = &physics->contacts.contact[edge / 2];
        uint32_t side = edge % 2, fixed = contact->pair.shape[1 - side];
        if (contact->pair.shape[side] != shape || physics->shapes.tag[fixed].flags & ORR_SHAPE_DYNAMIC ||
            !orr_is_solved(contact))
            continue;
        const orr_manifold *manifold = &physics->contacts.manifold[edge / 2];
        orr_survey *seen = &physics->work->surveys.items[edge / 2];
        seen->contact = edge / 2, seen->own = shape, seen->fixed = fixed,
        seen->feature = contact->pair.feature;
        seen->up = glms_vec3_scale(manifold->normal, side ? 1 : -1);
        seen->separation = manifold->point[0].separation;
        seen->next = first;
        first = seen;
    }
    return first;
}

// The deepest face contact that looks another way than the floors so far.
static const orr_survey *next_floor(const orr_physics *physics, const orr_survey *seen,
                                    const orr_survey *const *floors, int count) {
    const orr_survey *best = NULL;
    for (; seen; seen = seen->next) {
        bool fresh = seen->on_face && (!best || is_deeper(physics, seen, best));
        for (int i = 0; i < count && fresh; i++)
            fresh = glms_vec3_dot(floors[i]->face_normal, seen->face_normal) < same_cosine;
        if (fresh) best = seen;
    }
    return best;
}

// A box is pushed nearly one way by all its contacts, so none of them can be a snag, whichever is the floor.
static bool is_plain_sailing(const orr_physics *physics, const orr_survey *first) {
    if (physics->shapes.tag[first->own].type != ORR_BOX) return false;
    for (const orr_survey *seen = first->next; seen; seen = seen->next)
        if (glms_vec3_dot(seen->up, first->up) < alike_cosine) return false;
    return true;
}

static void mute_for_shape(orr_physics *physics, uint32_t body, uint32_t shape) {
    orr_survey *first = survey(physics, body, shape);
    if (!first || !first->next || is_plain_sailing(physics, first)) return;
    last_mesh last = {0};
    for (orr_survey *seen = first; seen; seen = seen->next) find_face(physics, seen, &last);
    const orr_survey *floors[MOST_FLOORS];
    for (int count = 0; count < MOST_FLOORS && first && first->next; count++) {
        const orr_survey *floor = floors[count] = next_floor(physics, first, floors, count);
        if (!floor) return;
        float height = top_of(physics, floor, floor->face_normal);
        for (orr_survey **link = &first, *seen; (seen = *link);) {
            if (seen != floor && is_snag(physics, seen, floor->face_normal, height)) {
                physics->contacts.contact[seen->contact].flags |= ORR_CONTACT_MUTED;
                *link = seen->next;
            } else {
                link = &seen->next;
            }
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
    if (physics->tallies.fixed_contacts < 2) return;
    ORR_RESERVE(&physics->work->surveys, physics->contacts.slots.end);
    uint64_t bodies = physics->awake_bodies.count;
    uint64_t grain = CONTACTS_IN_A_TASK * bodies / (physics->tallies.fixed_contacts + bodies / 16) + 1;
    orr_run(physics->host, mute_for_bodies, physics, (uint32_t)bodies, (uint32_t)grain);
}
