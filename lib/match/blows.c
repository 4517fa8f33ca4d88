// Where and when a hit box meets a hurt box.
//
// Both are followed along their real paths through the tick, as their bodies move and turn and their bones
// pass through frames. A path is cut in halves until each piece is as good as straight, and a piece is one
// cast.
#include "match/blows.h"

#include "physics/shapes.h"

enum { MOST_PIECES = 64, MOST_HALVINGS = 8 };

static const float radians_in_a_piece = 0.5F;
// How far a piece may stray from straight: a share of the thinner box, and no more than this many metres.
static const float stray_share = 0.25F, widest_stray = 0.005F;

orr_performer orr_performer_of(const orr_world *world, orr_actor *actor) {
    orr_performer self = {world, actor, orr_body_motion(&world->physics, actor->slot)};
    const orr_clip *clip = orr_clip_of(&world->stage, ORR_ANIMATION_CLIP, actor->animation);
    self.pieces = glms_vec3_norm(self.motion.angular) / radians_in_a_piece;
    if (clip)
        self.pieces += world->physics.settings.dt * actor->playback.speed / clip->animation.seconds *
                       (float)orr_spans_of(clip);
    return self;
}

static orr_placement placement_at(const orr_performer *self, uint32_t shape, float time) {
    const orr_physics *physics = &self->world->physics;
    uint32_t slot = self->actor->slot;
    orr_mount mount = *orr_mount_of(physics, shape);
    if (self->actor->is_posing) {
        orr_part_pose pose = orr_bone_pose_after(self->world, self->actor, orr_shape_part(physics, shape),
                                                 time * physics->settings.dt);
        mount.offset = glms_vec3_sub(orr_vec3(pose.position), orr_traits_of(physics, slot)->centre);
        memcpy(mount.rotation.raw, pose.rotation, sizeof pose.rotation);
    }
    versors rotation = physics->bodies.rotation[slot].quaternion;
    if (!glms_vec3_eq(self->motion.angular, 0))
        rotation = glms_quat_mul(orr_turn_by(glms_vec3_scale(self->motion.angular, time)), rotation);
    vec3s offset = orr_along(orr_rotate(rotation, mount.offset), self->motion.linear, time);
    return (orr_placement){orr_shifted(&physics->bodies.position[slot], offset),
                           glms_quat_mul(rotation, mount.rotation)};
}

float orr_reach_of(const orr_performer *self) {
    const orr_world *world = self->world;
    const orr_actor *actor = self->actor;
    const orr_physics *physics = &world->physics;
    if (!actor->is_posing) return physics->bodies.extent[actor->slot].reach;
    const orr_traits *traits = orr_traits_of(physics, actor->slot);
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

typedef struct duel {
    const orr_performer *sides[2];
    uint32_t shapes[2];
    float tolerance;
    orr_blow *first;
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

static orr_meeting cast_from(const duel *self, const moment *from, vec3s travel) {
    const orr_physics *physics = &self->sides[0]->world->physics;
    orr_loose_solid hit_box = {physics->shapes.tag[self->shapes[0]].type,
                               physics->shapes.solid[self->shapes[0]]};
    hit_box.solid.centre = from->boxes[0].centre;
    hit_box.solid.rotation = from->boxes[0].rotation;
    return orr_cast_elsewhere(physics, self->shapes[1], &from->boxes[1], &hit_box, travel);
}

static void cast_straight(const duel *self, const moment *from, const moment *to) {
    const orr_physics *physics = &self->sides[0]->world->physics;
    vec3s travel = glms_vec3_sub(gap_at(to), gap_at(from));
    orr_meeting meeting = cast_from(self, from, travel);
    float span = to->time - from->time, time = from->time + meeting.when * span;
    if (!meeting.hit || time >= self->first->time) return;
    vec3s own_travel = orr_between(&from->boxes[0].centre, &to->boxes[0].centre);
    // The centres' speed would leave out that of a blade that turns about its middle.
    versors back = glms_quat_conjugate(from->boxes[0].rotation);
    vec3s turned = orr_rotate(to->boxes[0].rotation, orr_rotate(back, meeting.point));
    float way = glms_vec3_norm(glms_vec3_add(travel, glms_vec3_sub(turned, meeting.point)));
    *self->first =
        (orr_blow){time,
                   {self->shapes[0], self->shapes[1]},
                   orr_shifted(&from->boxes[0].centre, orr_along(meeting.point, own_travel, meeting.when)),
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
    // Boxes that are farther apart in the middle than either half can carry them do not meet.
    float half_way = glms_vec3_distance(gap_at(from), gap_at(to)) / 2;
    if (cast_from(self, &middle, (vec3s){0}).distance > half_way + 2 * stray) return;
    follow(self, from, &middle, halvings + 1);
    follow(self, &middle, to, halvings + 1);
}

static void fight(duel *pair, float start, float until) {
    const orr_solid *solids = pair->sides[0]->world->physics.shapes.solid;
    float thinner =
        w_min(orr_solid_thickness(&solids[pair->shapes[0]]), orr_solid_thickness(&solids[pair->shapes[1]]));
    pair->tolerance = w_min(stray_share * thinner, widest_stray);
    float span = until - start;
    uint32_t pieces =
        1 + (uint32_t)w_min(span * (pair->sides[0]->pieces + pair->sides[1]->pieces), MOST_PIECES - 1);
    moment from = moment_at(pair, start);
    for (uint32_t piece = 1; piece <= pieces; piece++) {
        moment to = moment_at(pair, start + span * (float)piece / (float)pieces);
        follow(pair, &from, &to, 0);
        from = to;
    }
}

orr_blow orr_first_blow(const orr_performer *attacker, const orr_part_mask *boxes,
                        const orr_performer *victim, float from, float until) {
    const orr_physics *physics = &attacker->world->physics;
    orr_blow first = {.time = 2};
    ORR_EACH_SHAPE(hit_box, physics, attacker->actor->slot) {
        if (!orr_mask_has(boxes, orr_shape_part(physics, hit_box))) continue;
        ORR_EACH_SHAPE(hurt_box, physics, victim->actor->slot) {
            if (orr_mask_has(&victim->actor->hurt, orr_shape_part(physics, hurt_box)))
                fight(&(duel){{attacker, victim}, {hit_box, hurt_box}, .first = &first}, from, until);
        }
    }
    return first;
}
