// Where the physics keeps everything. Read this first: each other file here is a pass over these arrays.
//
// No result depends on which slot an object has, or on the order of any list here. Wherever order could
// matter (colouring new contacts, solving uncoloured ones, reporting touches), things are first sorted by
// body id. That is what lets passes run on any number of threads and lanes, and a restored world, whose
// slots differ, go on bit for bit. It also lets objects change slots between ticks: see tidying.h.
#pragma once

#include "base/geometry.h"
#include "base/index.h"
#include "base/runner.h"
#include "base/shelf.h"
#include "orrery/body.h"
#include "physics/mesh.h"
#include "physics/tree.h"

// Bodies

typedef struct orr_rotation {
    versors quaternion;
} orr_rotation;

typedef struct orr_velocity {
    vec3s linear;
    float linear_damping;
    vec3s angular;
    float angular_damping;
} orr_velocity;

typedef struct orr_pull {
    vec3s acceleration; // of gravity and the body's force; zero unless it is dynamic
    float unused;
} orr_pull;

// The inverse inertia in the body's frame is L^T L, for the lower triangular L here. Zero unless dynamic.
typedef struct orr_inertia {
    vec3s diagonal;
    float inverse_mass;
    vec3s below; // L's (1, 0), (2, 0) and (2, 1)
    float unused;
    vec3s freedom; // 1 for each world axis that it may turn about, else 0
    float also_unused;
} orr_inertia;

typedef struct orr_extent {
    float reach;         // from the centre of mass to its farthest point
    float thickness;     // the radius of the largest ball that fits in its thinnest shape
    float still_seconds; // for how long it has barely moved
    float girth;         // its radius in its own XZ plane; 0 for a plane or mesh
} orr_extent;

typedef struct orr_body {
    orr_id id;
    uint32_t traits;   // its row on their shelf
    uint32_t awake_at; // its place in the awake list plus one, or 0 if it rests
    uint32_t colours;  // a bit for the colour of each of its contacts, if it is dynamic
    uint32_t solid_contacts;
    uint32_t fixed_contacts; // those of them with bodies that are not dynamic
    uint8_t motion;          // an orr_motion
    bool visited;            // by the search for islands; false between searches
} orr_body;

// What a body was given, kept as it was given, and the mass that follows. Like bodies share one.
typedef struct orr_traits {
    orr_inertia inertia;
    float density, mass, friction, restitution, gravity_scale, scale;
    float damping[2], force[3], torque[3];
    uint32_t layer, mask;
    bool lock_rotation[3], trigger, events;
    bool compound;
    uint16_t move; // an orr_move. Agents are frictionless and never asleep.
    vec3s centre;  // of mass, from the body's origin and in its frame
} orr_traits;

#define ORR_BODY_COLUMNS(X)                                                                                  \
    X(orr_point, position) /* of the centre of mass */                                                       \
    X(orr_rotation, rotation)                                                                                \
    X(orr_velocity, velocity)                                                                                \
    X(orr_pull, pull)                                                                                        \
    X(orr_extent, extent)                                                                                    \
    X(orr_body, body)                                                                                        \
    X(uint32_t, first_shape)                                                                                 \
    X(uint32_t, first_edge) /* of its list of contacts; see orr_contact_links */                             \
    X(uint32_t, mover)      /* its index in the solver during a tick, or 0 if it touches nothing */

// Shapes

// A shape in the world: one cache line with all that a pair test needs.
typedef struct orr_solid {
    orr_point centre;
    versors rotation;
    vec3s half;   // a box's half extents; a capsule's (0, half length, 0); a plane's normal
    float radius; // of a sphere or capsule
} orr_solid;

// How a shape is expected to move in this tick, if nothing hits it.
typedef struct orr_sweep {
    vec3s travel;
    float swing; // the farthest that turning can carry any of its surface
    vec3s lever; // to its centre from the body's centre of mass
    float skin;  // contacts are made this far ahead of touching
} orr_sweep;

// How a part, plane or mesh is fixed to its body. All other shapes share mount 0, at their bodies' centres.
typedef struct orr_mount {
    vec3s offset; // from the body's centre of mass, in its frame
    uint32_t mesh;
    versors rotation;
    float given[4]; // a part's position, or a plane's equation
} orr_mount;

#define ORR_MOUNT_COLUMNS(X) X(orr_mount, rows)

enum {
    ORR_SHAPE_AWAKE = 1 << 0,
    ORR_SHAPE_DYNAMIC = 1 << 1,
    ORR_SHAPE_STATIC = 1 << 2,
    ORR_SHAPE_TRIGGER = 1 << 3,
    ORR_SHAPE_EVENTS = 1 << 4,
    ORR_SHAPE_PART = 1 << 5, // of a compound
};

// What the broad phase needs to know of a shape, with no look at its body.
typedef struct orr_shape_tag {
    uint64_t order; // the body's id, then the part: see orr_shape_order
    uint32_t body;
    uint32_t next; // shape of that body
    uint32_t layer, mask;
    float size;    // the radius that holds it
    uint8_t type;  // an orr_shape_type
    uint8_t flags; // ORR_SHAPE_*
} orr_shape_tag;

// The broad phase keeps three trees, so that no change makes it rebuild much more than changed.
typedef enum orr_tier { ORR_UNFILED, ORR_RESTING, ORR_MOVING, ORR_FRESH, ORR_TIER_END } orr_tier;

typedef struct orr_home {
    uint32_t place : 30; // in that tier's tree, or in the arrivals if it is unfiled
    uint32_t tier : 2;
} orr_home;

enum { ORR_NO_PLACE = (1 << 30) - 1 };

#define ORR_SHAPE_COLUMNS(X)                                                                                 \
    X(orr_solid, solid)                                                                                      \
    X(orr_sweep, sweep)                                                                                      \
    X(orr_bounds, bounds) /* hold it through its whole sweep */                                              \
    X(uint32_t, mount)                                                                                       \
    X(orr_shape_tag, tag)                                                                                    \
    X(orr_home, home)

static inline uint64_t orr_shape_order(orr_id body, uint32_t part) {
    return body * ORR_MAX_PARTS + part;
}

static inline orr_id orr_id_in_order(uint64_t order) {
    return order / ORR_MAX_PARTS;
}

// Contacts

// Of two shapes, A is the later type or else the larger, and everything is measured from B's centre. That
// keeps the numbers small when something little rests on something vast.
typedef struct orr_pair {
    uint32_t shape[2];
    uint32_t feature; // the triangle, if A is a mesh
} orr_pair;

typedef enum orr_pair_kind {
    ORR_SPHERE_SPHERE,
    ORR_CAPSULE_SPHERE,
    ORR_CAPSULE_CAPSULE,
    ORR_BOX_SPHERE,
    ORR_BOX_CAPSULE,
    ORR_BOX_BOX,
    ORR_PLANE_SPHERE,
    ORR_PLANE_CAPSULE,
    ORR_PLANE_BOX,
    ORR_TRIANGLE_SPHERE,
    ORR_TRIANGLE_CAPSULE,
    ORR_TRIANGLE_BOX,
    ORR_SENSOR_PAIR, // any shapes that report to each other but do not push
    ORR_PAIR_KIND_COUNT,
} orr_pair_kind;

// For a >= b, where b is a sphere, capsule or box.
static inline orr_pair_kind orr_pair_kind_of(orr_shape_type a, orr_shape_type b) {
    static const uint8_t first[] = {ORR_SPHERE_SPHERE, ORR_CAPSULE_SPHERE, ORR_BOX_SPHERE, ORR_PLANE_SPHERE,
                                    ORR_TRIANGLE_SPHERE};
    return (orr_pair_kind)(first[a] + b);
}

enum { ORR_MAX_POINTS = 4, ORR_COLOURS = 32, ORR_UNCOLOURED = ORR_COLOURS };

enum {
    ORR_CONTACT_TOUCHING = 1 << 0, // it has begun, and not ended
    ORR_CONTACT_SENSOR = 1 << 1,
    ORR_CONTACT_LOPSIDED = 1 << 7, // between dynamic bodies of very different mass
    // The rest are about this tick only.
    ORR_CONTACT_SEEN = 1 << 2,   // the pair is still near; if not, the contact goes at the end of the tick
    ORR_CONTACT_MET = 1 << 3,    // it overlapped or exchanged an impulse
    ORR_CONTACT_PARTED = 1 << 4, // it ends the tick more than ORR_PARTING_GAP apart
    ORR_CONTACT_MUTED = 1 << 5,  // a snag, left out of the solver
    ORR_CONTACT_IMPACT = 1 << 6, // it is closing fast
};

#define ORR_PARTING_GAP 0.005F
// Two skins must add up to more than that, or a contact would be lost before it had parted.
#define ORR_THINNEST_SKIN 0.003F

typedef struct orr_contact {
    orr_pair pair;
    uint32_t body[2];
    uint8_t points;
    uint8_t colour; // no dynamic body has two contacts of one colour, so a colour solves in parallel
    uint8_t flags;  // ORR_CONTACT_*
    float when;     // the fraction of the tick at which the manifold was taken
    float impulse;  // along the normal, in this tick
} orr_contact;

typedef struct orr_manifold {
    vec3s normal; // from A to B
    float friction;
    vec3s offset; // from A's centre of mass to B's
    float restitution;
    // The last sub-step's impulses, from which the next tick starts.
    vec3s friction_impulse;
    float twist_impulse;
    float normal_impulse[ORR_MAX_POINTS];
    struct {
        vec3s at;         // from B's centre of mass
        float separation; // at the start of the tick
    } point[ORR_MAX_POINTS];
} orr_manifold;

// A contact is in both of its bodies' lists. An edge is twice the contact plus the body's side of it.
typedef struct orr_contact_links {
    uint32_t next[2], previous[2];
    uint32_t awake_at; // as for a body; a contact is awake when either body is
} orr_contact_links;

#define ORR_CONTACT_COLUMNS(X)                                                                               \
    X(orr_contact, contact)                                                                                  \
    X(orr_manifold, manifold)                                                                                \
    X(orr_contact_links, links)

// The whole

typedef struct orr_touch {
    bool begins, trigger;
    uint32_t shape[2]; // the trigger first, or else the lower id
    orr_point point;
    vec3s normal;
    float impulse;
} orr_touch;

typedef struct orr_physics_settings {
    float dt;
    uint32_t substeps;
    vec3s gravity;
    bool sleep, events;
} orr_physics_settings;

typedef struct orr_tallies {
    uint32_t awake_shapes, torqued_bodies, trigger_shapes, lopsided_contacts, fixed_contacts;
    uint64_t dropped_overlaps; // in the last tick: see pileups.c
    bool settling;             // a body that is not dynamic may be ready to rest
    bool placed;               // the solids, bounds and trees show where everything is now
    // The broad phase rebuilds a tree once it has lost as much time to the old one as that costs.
    uint32_t holes[ORR_TIER_END];
    float moving_waste, resting_waste, sprawl_when_built;
    // Memory is tidied by the same rule.
    uint32_t untidy_contacts; // that have been made since
    float body_disorder, contact_disorder;
} orr_tallies;

typedef struct orr_physics {
    // State
    orr_physics_settings settings;
    orr_tallies tallies;
    ORR_TABLE(ORR_BODY_COLUMNS) bodies;
    ORR_TABLE(ORR_SHAPE_COLUMNS) shapes;
    ORR_TABLE(ORR_CONTACT_COLUMNS) contacts;
    ORR_TABLE(ORR_MOUNT_COLUMNS) mounts;
    ORR_SHELF(orr_traits) traits;
    orr_indices awake_bodies, awake_contacts;
    orr_index contact_index;
    orr_tree trees[ORR_TIER_END];
    orr_indices arrivals; // shapes that wait to be filed in a tree
    ORR_ARRAY(orr_mesh *) meshes;
    orr_index mesh_index; // by name, of their places plus one

    // Lent by the owner
    const orr_host *host;
    void (*on_touch)(void *user, const orr_touch *touch);
    void *user;

    struct orr_workspace *work; // no later tick's result depends on it
} orr_physics;

// It holds until a body is next added or changed.
static inline const orr_traits *orr_traits_of(const orr_physics *physics, uint32_t body) {
    return &physics->traits.rows[physics->bodies.body[body].traits];
}

static inline orr_mount *orr_mount_of(const orr_physics *physics, uint32_t shape) {
    return &physics->mounts.rows[physics->shapes.mount[shape]];
}

// The radius that turning swings a shape's surface on. A sphere about the centre of mass has none.
static inline float orr_swing_radius(const orr_mount *mount, const orr_solid *solid) {
    return glms_vec3_norm(mount->offset) + glms_vec3_norm(solid->half);
}

// `edge / 2` is the contact, and `edge % 2` the body's side of it.
#define ORR_EACH_CONTACT(edge, physics, slot)                                                                \
    for (uint32_t edge = (physics)->bodies.first_edge[slot]; edge;                                           \
         (edge) = (physics)->contacts.links[(edge) / 2].next[(edge) % 2])

#define ORR_EACH_SHAPE(shape, physics, slot)                                                                 \
    for (uint32_t shape = (physics)->bodies.first_shape[slot]; shape;                                        \
         (shape) = (physics)->shapes.tag[shape].next)
