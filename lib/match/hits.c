// Hits: the first hurt box of each other body that a swing's hit boxes meet.
//
// Both boxes are followed along their real paths through the tick, as their bodies move and turn and their
// bones pass through frames. A path is cut in halves until each piece is as good as straight, and a piece is
// one cast.
#include "match/world.h"
#include "physics/motion.h"
#include "physics/shapes.h"

enum { MOST_PIECES = 64, MOST_HALVINGS = 6, MOST_LAPS = 16 };

static const float radians_in_a_piece = 0.5F;
// How far a piece may stray from straight: a share of the thinner box, and no more than this many metres.
static const float stray_share = 0.25F, widest_stray = 0.005F;

// An actor as it goes through this tick. Times are shares of the tick.
typedef struct performer {
    const orr_world *world;
    orr_actor *actor;
    orr_change motion;
    float pieces; // that a whole tick needs, so that none holds more than one frame or much of a turn
} performer;

static performer performer_of(const orr_world *world, orr_actor *actor) {
    performer self = {world, actor, orr_body_motion(&world->physics, actor->slot)};
    const orr_clip *clip = orr_clip_of(&world->stage, ORR_ANIMATION_CLIP, actor->animation);
    self.pieces = glms_vec3_norm(self.motion.angular) / radians_in_a_piece;
    if (clip)
        self.pieces += world->physics.settings.dt * actor->playback.speed / clip->animation.seconds *
                       (float)orr_spans_of(clip);
    return self;
}

static orr_placement placement_at(const performer *self, uint32_t shape, float time) {
    const orr_physics *physics = &self->world->physics;
    uint32_t slot = self->actor->slot;
    orr_mount mount = physics->shapes.mount[shape];
    if (self->actor->is_posing) {
        orr_part_pose pose = orr_bone_pose_after(self->world, self->actor, orr_shape_part(physics, shape),
                                                 time * physics->settings.dt);
        mount.offset = glms_vec3_sub(orr_vec3(pose.position), physics->bodies.traits[slot].centre);
        memcpy(mount.rotation.raw, pose.rotation, sizeof pose.rotation);
    }
    versors rotation = glms_quat_mul(orr_turn_by(glms_vec3_scale(self->motion.angular, time)),
                                     physics->bodies.rotation[slot].quaternion);
    vec3s offset = orr_along(orr_rotate(rotation, mount.offset), self->motion.linear, time);
    return (orr_placement){orr_shifted(&physics->bodies.position[slot], offset),
                           glms_quat_mul(rotation, mount.rotation)};
}

// From its centre of mass, all through the tick.
static float reach_of(const performer *self) {
    const orr_world *world = self->world;
    const orr_actor *actor = self->actor;
    const orr_physics *physics = &world->physics;
    if (!actor->is_posing) return physics->bodies.extent[actor->slot].reach;
    const orr_traits *traits = &physics->bodies.traits[actor->slot];
    const orr_clip *clip = orr_clip_of(&world->stage, ORR_ANIMATION_CLIP, actor->animation);
    float farthest = world->stage.clips[ORR_RIG_CLIP].list.items[actor->rig - 1]->reach, largest = 0;
    farthest = w_max(farthest, clip ? clip->reach : 0) * traits->scale;
    const orr_bone *bone = orr_bones_of(world, actor);
    ORR_EACH_SHAPE(shape, physics, actor->slot) {
        farthest = w_max(farthest, glms_vec3_norm(orr_vec3(bone->from.position)));
        farthest = w_max(farthest, glms_vec3_norm(orr_vec3(bone->held.position)));
        largest = w_max(largest, physics->shapes.tag[shape].size);
        bone++;
    }
    return farthest + largest + glms_vec3_norm(traits->centre);
}

// One hit box against one hurt box

typedef struct blow {
    float time;         // above 1 while there is none
    uint32_t shapes[2]; // the hit box and the hurt box
    orr_point point;
    vec3s normal;
    float speed;
} blow;

typedef struct duel {
    const performer *sides[2];
    uint32_t shapes[2];
    float tolerance;
    blow *first;
} duel;

typedef struct moment {
    float time;
    orr_placement boxes[2];
} moment;

static moment moment_at(const duel *self, float time) {
    return (moment){time,
                    {placement_at(self->sides[0], self->shapes[0], time),
                     placement_at(self->sides[1], self->shapes[1], time)}};
}

static vec3s gap_at(const moment *at) {
    return orr_between(&at->boxes[1].centre, &at->boxes[0].centre);
}

// How far turning carries a corner of the shape: the chord, which is twice the sine of half the angle.
static float turn_between(const orr_physics *physics, uint32_t shape, versors from, versors to) {
    versors change = glms_quat_mul(to, glms_quat_conjugate(from));
    return 2 * glms_vec3_norm((vec3s){{change.x, change.y, change.z}}) *
           glms_vec3_norm(physics->shapes.solid[shape].half);
}

static void cast_straight(const duel *self, const moment *from, const moment *to) {
    const orr_physics *physics = &self->sides[0]->world->physics;
    orr_loose_solid hit_box = {physics->shapes.tag[self->shapes[0]].type,
                               physics->shapes.solid[self->shapes[0]]};
    hit_box.solid.centre = from->boxes[0].centre;
    hit_box.solid.rotation = from->boxes[0].rotation;
    vec3s travel = glms_vec3_sub(gap_at(to), gap_at(from));
    orr_meeting meeting = orr_cast_elsewhere(physics, self->shapes[1], &from->boxes[1], &hit_box, travel);
    float span = to->time - from->time, time = from->time + meeting.when * span;
    if (!meeting.hit || time >= self->first->time) return;
    vec3s own_travel = orr_between(&from->boxes[0].centre, &to->boxes[0].centre);
    // The centres' speed would leave out that of a blade that turns about its middle.
    versors back = glms_quat_conjugate(from->boxes[0].rotation);
    vec3s turned = orr_rotate(to->boxes[0].rotation, orr_rotate(back, meeting.point));
    float way = glms_vec3_norm(glms_vec3_add(travel, glms_vec3_sub(turned, meeting.point)));
    *self->first =
        (blow){time,
               {self->shapes[0], self->shapes[1]},
               orr_shifted(&hit_box.solid.centre, orr_along(meeting.point, own_travel, meeting.when)),
               orr_along((vec3s){0}, meeting.normal, -1),
               way * w_inverse(span * physics->settings.dt)};
}

static void follow(const duel *self, const moment *from, const moment *to, int halvings) {
    if (from->time >= self->first->time) return;
    const orr_physics *physics = &self->sides[0]->world->physics;
    moment middle = moment_at(self, (from->time + to->time) / 2);
    // A path with one corner in it strays at most twice as far as it does at its middle.
    float bend = 2 * glms_vec3_distance(gap_at(&middle), glms_vec3_center(gap_at(from), gap_at(to)));
    float sizes = physics->shapes.tag[self->shapes[0]].size + physics->shapes.tag[self->shapes[1]].size;
    if (orr_nearest_approach(gap_at(from), glms_vec3_sub(gap_at(to), gap_at(from))) >
        sizes + 2 * bend + self->tolerance)
        return;
    float stray = bend;
    for (int side = 0; side < 2; side++)
        stray +=
            turn_between(physics, self->shapes[side], from->boxes[side].rotation,
                         middle.boxes[side].rotation) +
            turn_between(physics, self->shapes[side], middle.boxes[side].rotation, to->boxes[side].rotation);
    if (stray <= self->tolerance || halvings == MOST_HALVINGS) {
        cast_straight(self, from, to);
        return;
    }
    follow(self, from, &middle, halvings + 1);
    follow(self, &middle, to, halvings + 1);
}

// One swing against all in its reach

typedef struct swing {
    orr_world *world;
    performer attacker;
    orr_part_mask boxes;
    float from, until;
} swing;

static void fight(const swing *self, duel *pair) {
    const orr_solid *solids = self->world->physics.shapes.solid;
    float thinner =
        w_min(orr_solid_thickness(&solids[pair->shapes[0]]), orr_solid_thickness(&solids[pair->shapes[1]]));
    pair->tolerance = w_min(stray_share * thinner, widest_stray);
    float span = self->until - self->from;
    uint32_t pieces =
        1 + (uint32_t)w_min(span * (pair->sides[0]->pieces + pair->sides[1]->pieces), MOST_PIECES - 1);
    moment from = moment_at(pair, self->from);
    for (uint32_t piece = 1; piece <= pieces; piece++) {
        moment to = moment_at(pair, self->from + span * (float)piece / (float)pieces);
        follow(pair, &from, &to, 0);
        from = to;
    }
}

// Where the id is among those that the swing has struck, or would be.
static size_t place_among(const orr_id *struck, size_t count, orr_id id) {
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        *(struck[middle] < id ? &low : &high) = middle + (struck[middle] < id);
    }
    return low;
}

static void report(const swing *self, const blow *first, size_t place) {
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
    performer victim = performer_of(self->world, target);
    blow first = {.time = 2};
    ORR_EACH_SHAPE(hit_box, physics, attacker->slot) {
        if (!orr_mask_has(&self->boxes, orr_shape_part(physics, hit_box))) continue;
        ORR_EACH_SHAPE(hurt_box, physics, target->slot) {
            if (orr_mask_has(&target->hurt, orr_shape_part(physics, hurt_box)))
                fight(self, &(duel){{&self->attacker, &victim}, {hit_box, hurt_box}, .first = &first});
        }
    }
    if (first.shapes[0]) report(self, &first, place);
}

static orr_bounds bounds_of(const performer *self) {
    vec3s start = orr_between(&(orr_point){0}, &self->world->physics.bodies.position[self->actor->slot]);
    vec3s end = glms_vec3_add(start, self->motion.linear);
    float reach = reach_of(self) + widest_stray + 1e-6F * glms_vec3_norm(start);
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
            performer target = performer_of(world, &stage->actors.items[number - 1]);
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
    float reach = reach_of(&self->attacker);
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
        carry_out(&(swing){world, performer_of(world, actor), bones_of_tracks(world, actor, &clip->swings[i]),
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
            carry_out(&(swing){world, performer_of(world, actor), actor->hit, 0, 1});
        if (actor->playback.is_running) carry_out_animation(world, actor);
    }
    if (world->events.count == first_event) return;
    orr_sort(&world->events.items[first_event], world->events.count - first_event, sizeof(orr_event),
             compare_hits);
    for (uint32_t i = first_event; i < world->events.count; i++) world->events.items[i].impulse = 0;
}
