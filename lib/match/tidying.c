// Tidying the world's memory, through every layer that names a body's or a shape's slot. See
// physics/tidying.h.
#include "physics/tidying.h"

#include "match/world.h"

static void exchange_followers(void *context, uint32_t a, uint32_t b) {
    orr_world *world = context;
    ORR_EXCHANGE_ROWS(&world->bodies, ORR_LABEL_COLUMNS, a, b);
}

static void renumber_index(const orr_arrangement *order, const orr_index *index) {
    for (uint32_t i = 0; i < index->entries.count; i++) orr_renumber(order, &index->entries.items[i].slot);
}

static void tidy_bodies(orr_world *world) {
    const orr_arrangement *order = orr_tidy_bodies(&world->physics, exchange_followers, world);
    world->bodies.slots.end = world->physics.bodies.slots.end;
    orr_renumber_agents(&world->ai, order);
    for (uint32_t i = 0; i < world->roster.count; i++) orr_renumber(order, &world->roster.items[i].slot);
    for (uint32_t i = 0; i < world->mortals.count; i++) orr_renumber(order, &world->mortals.items[i].slot);
    for (uint32_t i = 0; i < world->stage.actors.count; i++)
        orr_renumber(order, &world->stage.actors.items[i].slot);
    renumber_index(order, &world->names);
    for (int by = 0; by < ORR_GROUPINGS; by++) {
        renumber_index(order, &world->groups[by]);
        for (uint32_t row = 1; row < world->labels.slots.end; row++) {
            orr_renumber(order, &world->labels.rows[row].groups[by].next);
            orr_renumber(order, &world->labels.rows[row].groups[by].previous);
        }
    }
}

static void tidy_shapes(orr_world *world) {
    const orr_arrangement *order = orr_tidy_shapes(&world->physics);
    for (uint32_t tick = 0; tick < world->history.ring.count; tick++) {
        const orr_past_tick *entry = &world->history.ring.items[tick];
        for (uint32_t i = 0; i < entry->shapes.count; i++) orr_renumber(order, &entry->shapes.items[i].shape);
    }
    orr_renumber_charts(&world->ai.planner, order);
    orr_end_tidying(&world->physics);
}

static void tidy_agents(orr_world *world) {
    orr_tidy_agents(&world->ai);
}

static void tidy_contacts(orr_world *world) {
    orr_tidy_contacts(&world->physics);
}

// Each costs about as much as a tick, so a running match does one in a tick.
static void (*const chores[])(orr_world *) = {tidy_bodies, tidy_shapes, tidy_agents, tidy_contacts};

void orr_keep_tidy(orr_world *world) {
    uint8_t *left = &world->now.chores_left;
    if (!*left && orr_bodies_need_tidying(&world->physics)) *left = ORR_COUNT_OF(chores);
    if (*left)
        chores[ORR_COUNT_OF(chores) - (*left)--](world);
    else if (orr_contacts_need_tidying(&world->physics))
        tidy_contacts(world);
}

void orr_world_tidy(orr_world *world) {
    ORR_EXACT_FLOATS;
    for (size_t i = 0; i < ORR_COUNT_OF(chores); i++) chores[i](world);
    world->now.chores_left = 0;
}
