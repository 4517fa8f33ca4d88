// Remembering where shapes were, and working out where they were at a given time.
#include "match/world.h"

enum { MOST_SHAPES = 4000000 }; // awake, times the ticks that are kept

static void lengthen_ring(orr_history *history, uint32_t length) {
    while (history->ring.count < length) *ORR_APPEND(&history->ring) = (orr_past_tick){0};
}

orr_past_tick *orr_past_tick_of(orr_world *world, uint64_t tick) {
    lengthen_ring(&world->history, world->now.settings.history);
    return &world->history.ring.items[tick % world->now.settings.history];
}

void orr_remember(orr_world *world, orr_id next_id) {
    if (!world->now.settings.history) return;
    const orr_physics *physics = &world->physics;
    orr_past_tick *entry = orr_past_tick_of(world, world->now.tick);
    entry->next_id = next_id;
    entry->shapes.count = 0;
    for (uint32_t i = 0; i < physics->awake_bodies.count; i++) {
        uint32_t slot = physics->awake_bodies.items[i];
        if (physics->bodies.body[slot].motion == ORR_STATIC) continue;
        ORR_EACH_SHAPE(shape, physics, slot) {
            *ORR_APPEND(&entry->shapes) =
                (orr_past_shape){physics->shapes.tag[shape].order, shape, orr_placement_of(physics, shape)};
        }
    }
    uint32_t *kept = &world->history.kept;
    *kept = ORR_MIN(*kept + 1, world->now.settings.history);
    for (; *kept > 1 && (uint64_t)*kept * entry->shapes.count > MOST_SHAPES; --*kept) {
        orr_past_tick *oldest = orr_past_tick_of(world, world->now.tick + 1 - *kept);
        ORR_RELEASE_ARRAY(&oldest->shapes);
    }
}

bool orr_is_still_there(const orr_physics *physics, const orr_past_shape *past) {
    const orr_shape_tag *tag = &physics->shapes.tag[past->shape];
    return tag->order == past->order && physics->bodies.body[tag->body].id == orr_id_in_order(past->order);
}

// An entry has a body where the next tick's commands put it, so the one before a teleport is already past it.
static void undo(orr_world *world, uint64_t tick, bool is_last) {
    const orr_physics *physics = &world->physics;
    orr_history *history = &world->history;
    const orr_past_tick *entry = orr_past_tick_of(world, tick);
    for (uint32_t i = 0; i < entry->shapes.count; i++) {
        const orr_past_shape *past = &entry->shapes.items[i];
        if (!orr_is_still_there(physics, past) ||
            tick + 1 < orr_labels_of(world, physics->shapes.tag[past->shape].body)->teleported_at)
            continue;
        uint32_t *place = &history->place_of_shape.items[past->shape];
        if (!*place) {
            *ORR_APPEND(&history->rewound) =
                (orr_rewound){past->shape, .next = orr_placement_of(physics, past->shape)};
            *place = history->rewound.count;
        }
        orr_rewound *rewound = &history->rewound.items[*place - 1];
        rewound->placement = past->placement;
        if (!is_last) rewound->next = past->placement;
    }
    history->next_id = entry->next_id;
}

bool orr_rewind(orr_world *world, double tick) {
    orr_history *history = &world->history;
    tick = ORR_MAX(tick, (double)(world->now.tick - history->kept));
    if (tick >= (double)world->now.tick) return false;
    orr_indices *places = &history->place_of_shape;
    for (uint32_t i = 0; i < history->rewound.count; i++) places->items[history->rewound.items[i].shape] = 0;
    while (places->count < world->physics.shapes.slots.end) *ORR_APPEND(places) = 0;
    history->rewound.count = 0;
    uint64_t whole = (uint64_t)tick;
    for (uint64_t later = world->now.tick; later-- > whole;) undo(world, later, later == whole);
    float share = (float)(tick - (double)whole);
    for (uint32_t i = 0; share > 0 && i < history->rewound.count; i++) {
        orr_placement *then = &history->rewound.items[i].placement;
        const orr_placement *next = &history->rewound.items[i].next;
        then->centre =
            orr_shifted(&then->centre, glms_vec3_scale(orr_between(&then->centre, &next->centre), share));
        then->rotation = orr_mix_rotations(then->rotation, next->rotation, share);
    }
    return true;
}

void orr_history_copy(orr_history *to, const orr_history *from) {
    lengthen_ring(to, from->ring.count);
    for (uint32_t i = 0; i < from->ring.count; i++) {
        to->ring.items[i].next_id = from->ring.items[i].next_id;
        ORR_ASSIGN(&to->ring.items[i].shapes, &from->ring.items[i].shapes);
    }
    for (uint32_t i = from->ring.count; i < to->ring.count; i++) to->ring.items[i].shapes.count = 0;
    to->kept = from->kept;
}

void orr_history_free(orr_history *history) {
    for (uint32_t i = 0; i < history->ring.count; i++) ORR_RELEASE_ARRAY(&history->ring.items[i].shapes);
    ORR_RELEASE_ARRAY(&history->ring);
    ORR_RELEASE_ARRAY(&history->rewound);
    ORR_RELEASE_ARRAY(&history->place_of_shape);
}
