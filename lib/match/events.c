// The tick's events. Their order is that of the tick: commands, begins, ends, hits, arrivals, expiries, and
// then the ends of animations.
#include "match/world.h"

void orr_begin_events(orr_world *world) {
    orr_arena older = world->event_arenas[1];
    world->event_arenas[1] = world->event_arenas[0];
    world->event_arenas[0] = older;
    orr_arena_reset(&world->event_arenas[0]);
    world->events.count = 0;
}

const char *orr_keep_for_events(orr_world *world, const char *text) {
    return orr_arena_string(&world->event_arenas[0], text);
}

orr_event *orr_add_event(orr_world *world, orr_event_type type, orr_id a) {
    orr_event *event = ORR_APPEND(&world->events);
    *event = (orr_event){.tick = world->now.tick + 1, .type = type, .a = a};
    return event;
}

void orr_add_touch(void *world, const orr_touch *touch) {
    static const orr_event_type types[2][2] = {{ORR_CONTACT_END, ORR_CONTACT_BEGIN},
                                               {ORR_TRIGGER_EXIT, ORR_TRIGGER_ENTER}};
    orr_event *event =
        orr_add_event(world, types[touch->trigger][touch->begins], orr_id_of_shape(world, touch->shape[0]));
    event->b = orr_id_of_shape(world, touch->shape[1]);
    event->part_a = orr_keep_for_events(world, orr_part_name(world, touch->shape[0]));
    event->part_b = orr_keep_for_events(world, orr_part_name(world, touch->shape[1]));
    orr_put_point(event->point, touch->point);
    orr_put_vec3(event->normal, touch->normal);
    event->impulse = touch->impulse;
}

void orr_add_reports(orr_world *world) {
    for (uint32_t i = 0; i < world->ai.reports.count; i++)
        orr_add_event(world, world->ai.reports.items[i].type, world->ai.reports.items[i].id);
}

void orr_add_emit(orr_world *world, const orr_command *command) {
    orr_arena *arena = &world->event_arenas[0];
    const char **names = orr_arena_alloc(arena, command->to.count * sizeof *names);
    for (uint32_t i = 0; i < command->to.count; i++)
        names[i] = orr_keep_for_events(world, command->to.names[i]);
    orr_event *event = orr_add_event(world, ORR_EMIT, 0);
    event->name = orr_keep_for_events(world, command->name);
    event->data =
        (orr_bytes){orr_arena_copy(arena, command->data.data, command->data.size), command->data.size};
    event->to = (orr_names){names, command->to.count};
}

const orr_event *orr_world_events(const orr_world *world, size_t *count) {
    *count = world->events.count;
    return world->events.items;
}
