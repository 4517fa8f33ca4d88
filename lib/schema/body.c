// The keys of a body, and of a compound's parts.
#include "base/error.h"
#include "schema/fields.h"
#include "schema/rig.h"
#include "schema/schema.h"

#define SHORTEST_DIRECTION 0.001
#define SIZE ORR_RANGE(ORR_MIN_SIZE, ORR_MAX_DISTANCE)

_Static_assert(offsetof(orr_shape, half_length) == offsetof(orr_shape, radius) + sizeof(float),
               "a capsule's two numbers are read as one list");

#define SHAPE(variant) .only = ORR_VARIANT(variant), .selects = true
#define BOX(owner) ORR_FIELD("box", orr_floats, owner, shape.half_extents), SHAPE(ORR_BOX), SIZE
#define SPHERE(owner) ORR_FIELD("sphere", orr_floats, owner, shape.radius), SHAPE(ORR_SPHERE), SIZE
#define CAPSULE(owner)                                                                                       \
    .key = "capsule", .type = &orr_floats, .at = offsetof(owner, shape.radius), .size = 2 * sizeof(float),   \
    SHAPE(ORR_CAPSULE), ORR_RANGE(0, ORR_MAX_DISTANCE)

static const char *shape_conflict(const orr_shape *shape, orr_error *error) {
    if (shape->type == ORR_CAPSULE && shape->radius < (float)ORR_MIN_SIZE) {
        orr_fail(error, ORR_INVALID, "\"capsule\" has radius %g; expected at least %g", shape->radius,
                 ORR_MIN_SIZE);
        return "capsule";
    }
    if (shape->type != ORR_PLANE) return NULL;
    double a = shape->plane[0], b = shape->plane[1], c = shape->plane[2], d = shape->plane[3];
    double length = __builtin_sqrt(a * a + b * b + c * c);
    if (length < SHORTEST_DIRECTION)
        orr_fail(error, ORR_INVALID, "\"plane\" has no normal; expected [a, b, c, d], such as [0, 1, 0, 0]");
    else if (__builtin_fabs(d) > length * ORR_MAX_DISTANCE * 1.0001) // normalising it rounds
        orr_fail(error, ORR_INVALID, "\"plane\" is %g m from the origin; expected at most %g",
                 __builtin_fabs(d) / length, ORR_MAX_DISTANCE);
    else
        return NULL;
    return "plane";
}

static const char *part_conflict(const void *object, orr_error *error) {
    return shape_conflict(&((const orr_part *)object)->shape, error);
}

static const orr_field part_fields[] = {
    {BOX(orr_part)},
    {SPHERE(orr_part)},
    {CAPSULE(orr_part)},
    {ORR_FIELD("position", orr_floats, orr_part, position), ORR_WITHIN(ORR_MAX_DISTANCE)},
    {ORR_FIELD("rotation", orr_floats, orr_part, rotation), ORR_ROTATION},
    {ORR_FIELD("name", orr_label, orr_part, name)},
    {ORR_FIELD("material", orr_label, orr_part, material)},
};

const orr_table orr_part_table = {"a part of \"shapes\"", ORR_ROWS(orr_part, part_fields),
                                  .defaults = &(const orr_part){.rotation = {0, 0, 0, 1}},
                                  .variant_at = offsetof(orr_part, shape.type), .conflict = part_conflict};

// Saved states leave these out, so changing one changes the meaning of old files.
static const orr_body_def defaults = {
    .rotation = {0, 0, 0, 1},
    .density = 1000,
    .friction = 0.5F,
    .gravity_scale = 1,
    .layer = 1,
    .mask = UINT32_MAX,
    .events = true,
    .scale = 1,
};

#define BODY(member, type, bit) ORR_FIELD(#member, type, orr_body_def, member), .set_bit = (bit)

static const orr_field body_fields[] = {
    {BOX(orr_body_def)},
    {SPHERE(orr_body_def)},
    {CAPSULE(orr_body_def)},
    {ORR_FIELD("plane", orr_floats, orr_body_def, shape.plane), SHAPE(ORR_PLANE), ORR_WITHIN(1e9)},
    {ORR_FIELD("mesh", orr_label, orr_body_def, shape.mesh), SHAPE(ORR_MESH)},
    {.key = "shapes",
     .type = &orr_list,
     .at = offsetof(orr_body_def, shape.parts),
     SHAPE(ORR_COMPOUND),
     ORR_RANGE(1, ORR_MAX_PARTS),
     .table = &orr_part_table},
    {ORR_FIELD("rig", orr_label, orr_body_def, shape.rig), SHAPE(ORR_RIG)},
    {BODY(name, orr_label, 0)},
    {BODY(motion, orr_word, ORR_SET_MOTION),
     .words = ORR_WORDS([ORR_DYNAMIC] = "dynamic", [ORR_KINEMATIC] = "kinematic", [ORR_STATIC] = "static")},
    {BODY(position, orr_doubles, ORR_SET_POSITION), ORR_WITHIN(ORR_MAX_DISTANCE)},
    {BODY(rotation, orr_floats, ORR_SET_ROTATION), ORR_ROTATION},
    {BODY(velocity, orr_floats, ORR_SET_VELOCITY), ORR_MAGNITUDE(ORR_MAX_SPEED)},
    {BODY(angular_velocity, orr_floats, ORR_SET_ANGULAR_VELOCITY), ORR_MAGNITUDE(ORR_MAX_SPIN)},
    {BODY(density, orr_floats, ORR_SET_DENSITY), ORR_RANGE(ORR_MIN_DENSITY, ORR_MAX_DENSITY)},
    {BODY(mass, orr_floats, ORR_SET_MASS), ORR_RANGE(ORR_MIN_MASS, ORR_MAX_MASS), .zero_is_none = true},
    {BODY(friction, orr_floats, ORR_SET_FRICTION), ORR_RANGE(0, 100)},
    {BODY(restitution, orr_floats, ORR_SET_RESTITUTION), ORR_RANGE(0, 1)},
    {BODY(damping, orr_floats, ORR_SET_DAMPING), ORR_RANGE(0, 1000), .one_for_all = true},
    {BODY(gravity_scale, orr_floats, ORR_SET_GRAVITY_SCALE), ORR_WITHIN(100)},
    {BODY(force, orr_floats, ORR_SET_FORCE), ORR_WITHIN(ORR_MAX_FORCE)},
    {BODY(torque, orr_floats, ORR_SET_TORQUE), ORR_WITHIN(ORR_MAX_FORCE)},
    {BODY(lock_rotation, orr_bools, ORR_SET_LOCK_ROTATION), .one_for_all = true},
    {BODY(layer, orr_whole, ORR_SET_LAYER), ORR_RANGE(0, UINT32_MAX)},
    {BODY(mask, orr_whole, ORR_SET_MASK), ORR_RANGE(0, UINT32_MAX)},
    {BODY(trigger, orr_bools, ORR_SET_TRIGGER)},
    {BODY(events, orr_bools, ORR_SET_EVENTS)},
    {BODY(lifetime, orr_doubles, ORR_SET_LIFETIME), ORR_RANGE(1e-6, 1e9), .zero_is_none = true},
    {BODY(kind, orr_label, ORR_SET_KIND)},
    {BODY(props, orr_any_map, ORR_SET_PROPS)},
    {BODY(owner, orr_label, ORR_SET_OWNER)},
    {BODY(visible_to, orr_labels, ORR_SET_VISIBLE_TO)},
    {BODY(material, orr_label, ORR_SET_MATERIAL)},
    {BODY(model, orr_label, ORR_SET_MODEL)},
    {BODY(scale, orr_floats, ORR_SET_SCALE), ORR_RANGE(1e-4, 1e4)},
    {BODY(agent, orr_agent, ORR_SET_AGENT), .table = &orr_agent_table},
    {BODY(animation, orr_label, ORR_SET_ANIMATION)},
    {BODY(bone_materials, orr_any_map, ORR_SET_BONE_MATERIALS)},
    {BODY(hit, orr_parts, ORR_SET_HIT)},
    {BODY(hurt, orr_parts, ORR_SET_HURT)},
};

static bool is_scenery(const orr_body_def *def) {
    return def->shape.type == ORR_PLANE || def->shape.type == ORR_MESH;
}

static void complete_body(void *object, const orr_value *map) {
    orr_body_def *def = object;
    if (is_scenery(def) && !orr_value_get(map, "motion")) def->motion = ORR_STATIC;
}

static const char *actor_conflict(const orr_body_def *def, orr_error *error) {
    const char *of_rig = def->animation ? "animation" : def->bone_materials.size ? "bone_materials" : NULL;
    const char *of_boxes = !orr_parts.is_empty(&def->hit)    ? "hit"
                           : !orr_parts.is_empty(&def->hurt) ? "hurt"
                                                             : NULL;
    if (of_rig && def->shape.type != ORR_RIG) {
        orr_fail(error, ORR_INVALID, "a body with no bones cannot have \"%s\"; expected a \"rig\"", of_rig);
        return of_rig;
    }
    if (def->animation && def->motion == ORR_STATIC) {
        orr_fail(error, ORR_INVALID,
                 "a static rig cannot have an \"animation\"; expected it to be \"kinematic\"");
        return "animation";
    }
    if (!of_boxes || !is_scenery(def)) return shape_conflict(&def->shape, error);
    orr_fail(error, ORR_INVALID, "a plane or mesh cannot have \"%s\"; expected a shape that can move",
             of_boxes);
    return of_boxes;
}

static const char *body_conflict(const void *object, orr_error *error) {
    const orr_body_def *def = object;
    const char *scenery = def->shape.type == ORR_PLANE ? "plane" : "mesh";
    bool agent = def->agent.move != ORR_NO_AGENT;
    if (is_scenery(def) && agent) {
        orr_fail(error, ORR_INVALID, "a %s cannot be an \"agent\"; expected a shape that can move", scenery);
        return "agent";
    }
    if (is_scenery(def) && def->motion != ORR_STATIC)
        orr_fail(error, ORR_INVALID, "a %s cannot move; expected its \"motion\" to be \"static\"", scenery);
    else if (agent && def->motion != ORR_DYNAMIC)
        orr_fail(error, ORR_INVALID, "an agent moves itself; expected its \"motion\" to be \"dynamic\"");
    else
        return actor_conflict(def, error);
    return "motion";
}

const orr_table orr_body_table = {
    "a body",
    ORR_ROWS(orr_body_def, body_fields),
    .defaults = &defaults,
    .variant_at = offsetof(orr_body_def, shape.type),
    .complete = complete_body,
    .conflict = body_conflict,
};

orr_body_def orr_default_body(void) {
    return defaults;
}

bool orr_check_body(const orr_body_def *def, orr_error *error) {
    return orr_check_struct(&orr_body_table, def, error);
}

void orr_overlay_body(orr_body_def *into, const orr_body_def *changes, uint64_t keys) {
    if (keys & ORR_SET_DENSITY) into->mass = 0;
    for (const orr_field *field = body_fields; field < body_fields + ORR_COUNT_OF(body_fields); field++)
        if (field->set_bit & keys)
            memcpy((char *)into + field->at, (const char *)changes + field->at, field->size);
}

void orr_pack_body(const orr_body_def *def, orr_buffer *out) {
    orr_pack_struct(&orr_body_table, def, out);
}

bool orr_unpack_body(orr_bytes *in, orr_arena *arena, orr_body_def *def, orr_error *error) {
    return orr_unpack_struct(&orr_body_table, in, arena, def, error);
}
