// Adding, changing, describing and removing bodies.
#include "physics/contacts.h"
#include "physics/mass.h"
#include "physics/physics.h"
#include "physics/shapes.h"
#include "physics/sleep.h"

// The fields that a definition and a body's traits share.
#define TRAIT(field)                                                                                         \
    { offsetof(orr_body_def, field), offsetof(orr_traits, field), sizeof(((orr_traits *)0)->field) }
static const struct {
    size_t in_def, in_traits, size;
} shared[] = {TRAIT(density), TRAIT(mass),          TRAIT(friction), TRAIT(restitution), TRAIT(gravity_scale),
              TRAIT(scale),   TRAIT(damping),       TRAIT(force),    TRAIT(torque),      TRAIT(layer),
              TRAIT(mask),    TRAIT(lock_rotation), TRAIT(trigger),  TRAIT(events)};

static bool is_torqued(const orr_traits *traits) {
    return traits->torque[0] != 0 || traits->torque[1] != 0 || traits->torque[2] != 0;
}

// NULL is for a body that goes.
static void shelve_traits(orr_physics *physics, uint32_t slot, const orr_traits *traits) {
    physics->tallies.torqued_bodies -= is_torqued(orr_traits_of(physics, slot));
    ORR_SHELVE(&physics->traits, &physics->bodies.body[slot].traits, traits);
    physics->tallies.torqued_bodies += is_torqued(orr_traits_of(physics, slot));
}

// `traits` has what the body's shape settles.
static void take_traits(orr_physics *physics, uint32_t slot, const orr_body_def *def, orr_traits traits) {
    for (size_t i = 0; i < ORR_COUNT_OF(shared); i++)
        memcpy((char *)&traits + shared[i].in_traits, (const char *)def + shared[i].in_def, shared[i].size);
    traits.move = (uint16_t)def->agent.move;
    physics->bodies.body[slot].motion = (uint8_t)def->motion;
    orr_find_inertia(physics, slot, &traits);
    shelve_traits(physics, slot, &traits);
    bool dynamic = def->motion == ORR_DYNAMIC;
    physics->bodies.velocity[slot].linear_damping = dynamic ? def->damping[0] : 0;
    physics->bodies.velocity[slot].angular_damping = dynamic ? def->damping[1] : 0;
    orr_update_pull(physics, slot);
}

static void take_pose(orr_physics *physics, uint32_t slot, const orr_body_def *def) {
    const orr_traits *traits = orr_traits_of(physics, slot);
    versors rotation = orr_unit_rotation(def->rotation);
    orr_point origin = orr_point_at(def->position);
    physics->bodies.rotation[slot].quaternion = rotation;
    physics->bodies.position[slot] =
        traits->compound ? orr_shifted(&origin, orr_rotate(rotation, traits->centre)) : origin;
}

static void take_velocity(orr_physics *physics, uint32_t slot, const orr_body_def *def) {
    orr_velocity *velocity = &physics->bodies.velocity[slot];
    bool moves = def->motion != ORR_STATIC, dynamic = def->motion == ORR_DYNAMIC;
    for (int axis = 0; axis < 3; axis++) {
        bool turns = dynamic ? orr_traits_of(physics, slot)->inertia.freedom.raw[axis] != 0 : moves;
        velocity->linear.raw[axis] = moves ? def->velocity[axis] : 0;
        velocity->angular.raw[axis] = turns ? def->angular_velocity[axis] : 0;
    }
}

uint32_t orr_body_add(orr_physics *physics, orr_id id, const orr_body_def *def) {
    uint32_t slot = orr_table_add(&physics->bodies, ORR_COLUMNS(ORR_BODY_COLUMNS));
    physics->bodies.body[slot].id = id;
    orr_attach_shapes(physics, slot, &def->shape);
    bool compound = def->shape.type == ORR_COMPOUND;
    take_traits(physics, slot, def,
                (orr_traits){.compound = compound, .centre = orr_balance_body(physics, slot, compound)});
    take_pose(physics, slot, def);
    take_velocity(physics, slot, def);
    // Even a static body is awake for its first tick: that is how it finds the sleepers that it is put on.
    orr_wake(physics, slot);
    return slot;
}

void orr_body_remove(orr_physics *physics, uint32_t slot) {
    orr_wake(physics, slot);
    orr_end_contacts_of(physics, slot);
    orr_unlist_body(physics, slot);
    orr_detach_shapes(physics, slot);
    shelve_traits(physics, slot, NULL);
    physics->bodies.body[slot] = (orr_body){0};
    orr_table_remove(&physics->bodies, slot);
}

// Whether the change alters what the body's contacts are, and not only how hard they push.
static bool changes_contacts(const orr_physics *physics, uint32_t slot, const orr_body_def *def) {
    const orr_traits *traits = orr_traits_of(physics, slot);
    return def->motion != physics->bodies.body[slot].motion || def->trigger != traits->trigger ||
           def->events != traits->events;
}

void orr_body_change(orr_physics *physics, uint32_t slot, const orr_body_def *def, uint64_t keys) {
    orr_wake(physics, slot);
    if (changes_contacts(physics, slot, def)) orr_end_contacts_of(physics, slot);
    take_traits(physics, slot, def, *orr_traits_of(physics, slot));
    if (keys & (ORR_SET_POSITION | ORR_SET_ROTATION)) take_pose(physics, slot, def);
    take_velocity(physics, slot, def);
    orr_tag_shapes(physics, slot);
    ORR_EACH_CONTACT(edge, physics, slot) orr_mix_materials(physics, edge / 2);
    physics->tallies.settling |= def->motion != ORR_DYNAMIC;
}

orr_point orr_body_origin(const orr_physics *physics, uint32_t slot) {
    const orr_traits *traits = orr_traits_of(physics, slot);
    if (!traits->compound) return physics->bodies.position[slot];
    vec3s to_centre = orr_rotate(physics->bodies.rotation[slot].quaternion, traits->centre);
    return orr_shifted(&physics->bodies.position[slot], glms_vec3_negate(to_centre));
}

void orr_body_describe(const orr_physics *physics, uint32_t slot, orr_arena *arena, orr_body_def *def) {
    const orr_traits *traits = orr_traits_of(physics, slot);
    for (size_t i = 0; i < ORR_COUNT_OF(shared); i++)
        memcpy((char *)def + shared[i].in_def, (const char *)traits + shared[i].in_traits, shared[i].size);
    def->shape = orr_describe_shapes(physics, slot, arena);
    def->motion = physics->bodies.body[slot].motion;
    orr_put_point(def->position, orr_body_origin(physics, slot));
    memcpy(def->rotation, physics->bodies.rotation[slot].quaternion.raw, sizeof def->rotation);
    orr_put_vec3(def->velocity, physics->bodies.velocity[slot].linear);
    orr_put_vec3(def->angular_velocity, physics->bodies.velocity[slot].angular);
}

// In doubles, since a huge impulse may be given to a speck.
static vec3s add_within(vec3s velocity, vec3s change, double factor, double most) {
    double sum[3], square = 0;
    for (int axis = 0; axis < 3; axis++) {
        sum[axis] = velocity.raw[axis] + change.raw[axis] * factor;
        square += sum[axis] * sum[axis];
    }
    double cut = ORR_MAX(1, __builtin_sqrt(square) / most);
    return (vec3s){{(float)(sum[0] / cut), (float)(sum[1] / cut), (float)(sum[2] / cut)}};
}

void orr_body_push(orr_physics *physics, uint32_t slot, vec3s impulse, vec3s angular_impulse) {
    orr_velocity *velocity = &physics->bodies.velocity[slot];
    velocity->linear = add_within(velocity->linear, impulse,
                                  orr_traits_of(physics, slot)->inertia.inverse_mass, ORR_MAX_SPEED);
    velocity->angular =
        add_within(velocity->angular, orr_spin_from(physics, slot, angular_impulse), 1, ORR_MAX_SPIN);
}

void orr_apply_torques(orr_physics *physics) {
    if (!physics->tallies.torqued_bodies) return;
    for (uint32_t i = 0; i < physics->awake_bodies.count; i++) {
        uint32_t slot = physics->awake_bodies.items[i];
        const orr_traits *traits = orr_traits_of(physics, slot);
        if (is_torqued(traits) && physics->bodies.body[slot].motion == ORR_DYNAMIC)
            orr_body_push(physics, slot, (vec3s){0},
                          glms_vec3_scale(orr_vec3(traits->torque), physics->settings.dt));
    }
}
