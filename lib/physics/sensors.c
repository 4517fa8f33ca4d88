// Sensors: pairs that report and do not push. Those are triggers, and pairs with no dynamic body.
//
// They are tested after the solver, along the paths that the bodies really take. So a bullet sets off a thin
// trigger that it crosses within one tick, and not one behind the wall that stopped it.
#include "physics/broad.h"
#include "physics/cast.h"
#include "physics/contacts.h"
#include "physics/motion.h"
#include "physics/physics.h"

enum { SENSOR_GRAIN = 64 };

static orr_sensed sense(const orr_physics *physics, const orr_pair *pair) {
    vec3s travel =
        glms_vec3_sub(orr_shape_travel(physics, pair->shape[1]), orr_shape_travel(physics, pair->shape[0]));
    orr_cast cast = {
        .shape = pair->shape[0], .feature = pair->feature, .moving = pair->shape[1], .head_start = travel};
    float gap_at_end = orr_cast_one(physics, &cast).distance;
    orr_sensed sensed = {.met = true, .parted = gap_at_end > ORR_PARTING_GAP};
    if (orr_find_contact(physics, pair)) return sensed;
    cast.head_start = (vec3s){0};
    cast.travel = travel;
    cast.wants_point = true;
    orr_meeting meeting = orr_cast_one(physics, &cast);
    sensed.met = meeting.hit;
    sensed.when = meeting.when;
    sensed.normal = meeting.normal;
    sensed.point = glms_vec3_add(meeting.point, physics->shapes.sweep[pair->shape[1]].lever);
    return sensed;
}

static void sense_pairs(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    const orr_physics *physics = context;
    for (uint32_t at = begin; at < end; at++)
        physics->work->sensed.items[at] = sense(physics, &physics->work->pairs[ORR_SENSOR_PAIR].items[at]);
}

typedef struct detour {
    const orr_physics *physics;
    uint32_t shape;
    orr_search search;
} detour;

static void add_if_sensor(void *context, uint32_t shape) {
    const detour *path = context;
    orr_pair pair = {{path->shape, shape}, 0};
    if (orr_classify_pair(path->physics, &pair) == ORR_SENSOR_PAIR)
        orr_add_late_pair(path->physics, ORR_SENSOR_PAIR, pair, &path->search);
}

// The broad phase knew nothing of where these would go. A pair that it found too does no harm twice.
static void add_pairs_of_deflected(const orr_physics *physics) {
    const orr_indices *deflected = &physics->work->deflected;
    for (uint32_t at = 0; at < deflected->count; at++) {
        ORR_EACH_SHAPE(shape, physics, deflected->items[at]) {
            const orr_solid *solid = &physics->shapes.solid[shape];
            detour path = {.physics = physics, .shape = shape};
            path.search = (orr_search){solid->centre, orr_solid_half(solid), orr_shape_travel(physics, shape),
                                       NULL,          add_if_sensor,         &path};
            orr_search_shapes(physics, &path.search);
        }
    }
}

// A sensor contact exists only from when its pair meets until it parts.
void orr_sense(orr_physics *physics) {
    orr_workspace *work = physics->work;
    const orr_pairs *pairs = &work->pairs[ORR_SENSOR_PAIR];
    if (physics->tallies.trigger_shapes && physics->settings.events) add_pairs_of_deflected(physics);
    ORR_RESERVE(&work->sensed, pairs->count);
    orr_run(physics->host, sense_pairs, physics, pairs->count, SENSOR_GRAIN);
    for (uint32_t at = 0; at < pairs->count; at++) {
        const orr_sensed *sensed = &work->sensed.items[at];
        if (!sensed->met) continue;
        uint32_t slot = orr_find_contact(physics, &pairs->items[at]);
        if (!slot) {
            orr_contact made = {
                .pair = pairs->items[at], .points = 1, .flags = ORR_CONTACT_SENSOR, .when = sensed->when};
            slot = orr_add_contact(physics, &made,
                                   &(orr_manifold){.normal = sensed->normal, .point[0].at = sensed->point});
        }
        uint8_t *flags = &physics->contacts.contact[slot].flags;
        *flags = (uint8_t)((*flags & ~ORR_CONTACT_SEEN) | ORR_CONTACT_MET |
                           (sensed->parted ? 0 : ORR_CONTACT_SEEN));
    }
}
