// Hits: which swings are under way, whom they can reach, and striking each of those once.
#include "match/blows.h"

enum { MOST_LAPS = 16 };

// One swing, for the part of this tick that it lasts.
typedef struct swing {
    orr_world *world;
    orr_performer attacker;
    orr_part_mask boxes;
    float from, until;
} swing;

// Where the id is among those that the swing has struck, or would be.
static size_t place_among(const orr_id *struck, size_t count, orr_id id) {
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        *(struck[middle] < id ? &low : &high) = middle + (struck[middle] < id);
    }
    return low;
}

static void report(const swing *self, const orr_blow *first, size_t place) {
    orr_world *world = self->world;
    orr_actor *attacker = self->attacker.actor;
    orr_event *event = orr_add_event(world, ORR_HIT, orr_id_of_shape(world, first->shapes[0]));
    event->b = orr_id_of_shape(world, first->shapes[1]);
    event->part_a = orr_keep_for_events(world, orr_part_name(world, first->shapes[0]));
    event->part_b = orr_keep_for_events(world, orr_part_name(world, first->shapes[1]));
    event->name = orr_keep_for_events(world, orr_animation_name(world, attacker));
    orr_put_point(event->point, first->point);
    orr_put_vec3(event->normal, first->normal);
    event->speed = first->speed;
    event->impulse = first->time; // until they are sorted

    orr_bytes struck = orr_heap_bytes(&world->heap, attacker->struck);
    size_t before = place * sizeof(orr_id);
    world->buffer.size = 0;
    orr_buffer_append(&world->buffer, struck.data, before);
    orr_buffer_append(&world->buffer, &event->b, sizeof event->b);
    if (before < struck.size) orr_buffer_append(&world->buffer, struck.data + before, struck.size - before);
    orr_heap_set(&world->heap, &attacker->struck, world->buffer.data, world->buffer.size);
}

static void swing_at(void *context, uint32_t number) {
    const swing *self = context;
    const orr_physics *physics = &self->world->physics;
    orr_actor *attacker = self->attacker.actor, *target = &self->world->stage.actors.items[number - 1];
    orr_id id = physics->bodies.body[target->slot].id;
    const orr_id *struck = orr_heap_data(&self->world->heap, attacker->struck);
    size_t count = orr_heap_size(&self->world->heap, attacker->struck) / sizeof id,
           place = place_among(struck, count, id);
    if (target == attacker || (place < count && struck[place] == id)) return;
    orr_performer victim = orr_performer_of(self->world, target);
    orr_blow first = orr_first_blow(&self->attacker, &self->boxes, &victim, self->from, self->until);
    if (first.shapes[0]) report(self, &first, place);
}

static orr_bounds bounds_of(const orr_performer *self) {
    vec3s start = orr_between(&(orr_point){0}, &self->world->physics.bodies.position[self->actor->slot]);
    vec3s end = glms_vec3_add(start, self->motion.linear);
    float reach = orr_reach_of(self) + ORR_PARTING_GAP + 1e-6F * glms_vec3_norm(start);
    return (orr_bounds){.low = glms_vec3_subs(glms_vec3_minv(start, end), reach),
                        .high = glms_vec3_adds(glms_vec3_maxv(start, end), reach)};
}

static void plant_tree(orr_world *world) {
    orr_stage *stage = &world->stage;
    stage->entries.count = 0;
    for (uint32_t i = 0; i < stage->actors.count; i++) {
        if (!orr_mask_any(&stage->actors.items[i].hurt)) continue;
        const orr_point *at = &world->physics.bodies.position[stage->actors.items[i].slot];
        *ORR_APPEND(&stage->entries) = (orr_tree_entry){{(float)at->x, (float)at->y, (float)at->z}, i + 1};
    }
    if (stage->entries.count) orr_sort_entries(stage->entries.items, stage->entries.count);
    orr_tree_build(&stage->tree, &stage->entries);
    for (uint32_t place = 0; place < stage->tree.items.count; place++) {
        orr_bounds bounds = ORR_EMPTY_BOUNDS;
        uint32_t number = stage->tree.items.items[place];
        if (number) {
            orr_performer target = orr_performer_of(world, &stage->actors.items[number - 1]);
            bounds = bounds_of(&target);
        }
        orr_tree_set(&stage->tree, place, &bounds);
    }
    orr_tree_fit_branches(&stage->tree, 1);
    stage->is_planted = true;
}

static void carry_out(swing *self) {
    orr_world *world = self->world;
    if (!world->stage.is_planted) plant_tree(world);
    float reach = orr_reach_of(&self->attacker);
    orr_tree_search(&world->stage.tree,
                    &(orr_search){world->physics.bodies.position[self->attacker.actor->slot],
                                  {{reach, reach, reach}},
                                  self->attacker.motion.linear,
                                  .visit = swing_at,
                                  .context = self});
    orr_rehash_actor(world, self->attacker.actor);
}

// The swings of an actor

static orr_part_mask bones_of_tracks(const orr_world *world, const orr_actor *actor,
                                     const orr_part_mask *tracks) {
    const orr_bone *bones = orr_bones_of(world, actor);
    orr_part_mask mask = {0};
    for (uint32_t bone = 0; bone < orr_bone_count(world, actor); bone++)
        if (bones[bone].track && orr_mask_has(tracks, bones[bone].track - 1)) orr_mask_add(&mask, bone);
    return mask;
}

// The tick covers the animation's seconds from `start` up to `end`, counted from the start of this lap.
static void carry_out_lap(orr_world *world, orr_actor *actor, const orr_clip *clip, double start,
                          double end) {
    for (uint32_t i = 0; i < clip->animation.swing_count; i++) {
        const orr_swing *def = &clip->animation.swings[i];
        if (def->from >= end || def->until <= start) continue;
        if (def->from >= start) orr_heap_release(&world->heap, &actor->struck);
        carry_out(&(swing){world, orr_performer_of(world, actor),
                           bones_of_tracks(world, actor, &clip->swings[i]),
                           (float)(ORR_MAX(def->from - start, 0) / (end - start)),
                           (float)ORR_MIN((def->until - start) / (end - start), 1)});
    }
}

static void carry_out_animation(orr_world *world, orr_actor *actor) {
    const orr_clip *clip = world->stage.clips[ORR_ANIMATION_CLIP].list.items[actor->animation - 1];
    double start = actor->playback.seconds, end = orr_playback_after_tick(world, actor);
    for (int lap = 0; lap < (clip->animation.loop ? MOST_LAPS : 1); lap++) {
        double before = lap * (double)clip->animation.seconds;
        if (before < end) carry_out_lap(world, actor, clip, start - before, end - before);
    }
}

static int compare_hits(const void *left, const void *right) {
    const orr_event *a = left, *b = right;
    return 4 * ORR_COMPARE(a->impulse, b->impulse) + 2 * ORR_COMPARE(a->a, b->a) + ORR_COMPARE(a->b, b->b);
}

void orr_find_hits(orr_world *world) {
    uint32_t first_event = world->events.count;
    world->stage.is_planted = false;
    for (uint32_t i = 0; i < world->stage.actors.count; i++) {
        orr_actor *actor = &world->stage.actors.items[i];
        if (orr_mask_any(&actor->hit))
            carry_out(&(swing){world, orr_performer_of(world, actor), actor->hit, 0, 1});
        if (actor->playback.is_running) carry_out_animation(world, actor);
    }
    if (world->events.count == first_event) return;
    orr_sort(&world->events.items[first_event], world->events.count - first_event, sizeof(orr_event),
             compare_hits);
    for (uint32_t i = first_event; i < world->events.count; i++) world->events.items[i].impulse = 0;
}
