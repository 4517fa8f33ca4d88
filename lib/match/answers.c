// Answering the queries that come as data: turning each into probes, and writing what they meet.
#include "match/answers.h"

#include "match/world.h"

// Where a query's vectors are measured from.
typedef struct frame {
    orr_point origin;
    versors rotation;
} frame;

static orr_probe probe_of(const orr_query_def *query, const frame *from) {
    orr_probe probe = {.type = query->has_box ? ORR_PROBE_BOX : ORR_PROBE_SPHERE,
                       .radius = query->sphere,
                       .filter = {query->skip_layers, .kind = query->kind, .triggers = query->triggers}};
    memcpy(probe.half_extents, query->box, sizeof probe.half_extents);
    versors rotation = glms_quat_mul(from->rotation, orr_unit_rotation(query->rotation));
    memcpy(probe.rotation, rotation.raw, sizeof probe.rotation);
    orr_point origin = orr_point_at(query->origin);
    if (query->from.id || query->from.name)
        origin =
            orr_shifted(&from->origin, orr_rotate(from->rotation, orr_between(&(orr_point){0}, &origin)));
    orr_put_point(probe.origin, origin);
    orr_put_vec3(probe.travel, orr_rotate(from->rotation, orr_vec3(query->ray)));
    return probe;
}

static void answer_ray(orr_world *world, double tick, const orr_probe *probe, orr_writer *writer) {
    orr_hit hit = {0};
    if (!orr_world_cast_at(world, tick, probe, 1, &hit, NULL) || !hit.body) {
        orr_write_null(writer);
        return;
    }
    orr_open_map(writer);
    orr_write_number(orr_key(writer, "body"), (double)hit.body);
    if (hit.part) orr_write_string(orr_key(writer, "part"), hit.part);
    orr_write_number(orr_key(writer, "distance"), hit.fraction * glms_vec3_norm(orr_vec3(probe->travel)));
    orr_write_doubles(orr_key(writer, "point"), hit.point, 3);
    orr_write_floats(orr_key(writer, "normal"), hit.normal, 3);
    orr_close(writer);
}

static void answer_fan(orr_world *world, double tick, const orr_probe *probe, const orr_fan *fan,
                       versors rotation, orr_writer *writer) {
    orr_arena_reset(&world->scratch);
    orr_probe *probes = orr_arena_alloc(&world->scratch, fan->rays * sizeof *probes);
    orr_hit *hits = orr_arena_alloc(&world->scratch, fan->rays * sizeof *hits);
    vec3s middle = glms_vec3_scale_as(orr_vec3(fan->direction), fan->range);
    for (uint32_t i = 0; i < fan->rays; i++) {
        float angle = fan->angle * (((float)i + 0.5F) / (float)fan->rays - 0.5F);
        vec3s ray = orr_rotate(orr_turn_by(glms_vec3_scale_as(orr_vec3(fan->axis), angle)), middle);
        probes[i] = *probe;
        orr_put_vec3(probes[i].travel, orr_rotate(rotation, ray));
    }
    if (!orr_world_cast_at(world, tick, probes, fan->rays, hits, NULL)) {
        orr_write_null(writer);
        return;
    }
    orr_open_map(writer);
    orr_open_list(orr_key(writer, "distances"));
    for (uint32_t i = 0; i < fan->rays; i++) orr_write_number(writer, hits[i].fraction * fan->range);
    orr_close(writer);
    orr_open_list(orr_key(writer, "bodies"));
    for (uint32_t i = 0; i < fan->rays; i++) orr_write_number(writer, (double)hits[i].body);
    orr_close(writer);
    orr_close(writer);
}

static void answer_overlap(orr_world *world, double tick, const orr_probe *probe, orr_writer *writer) {
    const orr_overlap *found = NULL;
    size_t count = 0;
    orr_world_overlap_at(world, tick, probe, 1, &found, &count, NULL);
    orr_open_list(writer);
    for (size_t i = 0; i < count; i++)
        if (i == 0 || found[i].body != found[i - 1].body) orr_write_number(writer, (double)found[i].body);
    orr_close(writer);
}

// Only what is looked at goes back in time. The body that looks is where it is now, as its player sees it.
void orr_answer_query(orr_world *world, const orr_query_def *query, const orr_audience *audience,
                      orr_writer *writer) {
    ORR_EXACT_FLOATS;
    const orr_physics *physics = &world->physics;
    uint32_t slot = orr_slot_shown(world, query->from, audience);
    if (!slot && (query->from.id || query->from.name)) {
        orr_write_null(writer);
        return;
    }
    frame from = {.rotation = {{0, 0, 0, 1}}};
    if (slot) from = (frame){orr_body_origin(physics, slot), physics->bodies.rotation[slot].quaternion};
    orr_probe probe = probe_of(query, &from);
    probe.filter.ignore = physics->bodies.body[slot ? slot : orr_slot_shown(world, query->ignore, NULL)].id;
    probe.filter.seen_by = audience;
    double tick = query->has_seen ? query->seen : (double)world->now.tick;
    if (query->is_fan)
        answer_fan(world, tick, &probe, &query->fan, from.rotation, writer);
    else if (query->overlap)
        answer_overlap(world, tick, &probe, writer);
    else
        answer_ray(world, tick, &probe, writer);
}
