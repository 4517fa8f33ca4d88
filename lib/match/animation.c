// Moving bones: by an animation, by a `pose` command, and from one to the other by a blend.
#include "base/error.h"
#include "match/world.h"
#include "schema/text.h"

// So that a time of a whole number of ticks does not last one more through rounding.
static const double slack = 1e-6;

static const orr_clip *rig_of(const orr_world *world, const orr_actor *actor) {
    return world->stage.clips[ORR_RIG_CLIP].list.items[actor->rig - 1];
}

static orr_part_pose mix(const orr_part_pose *from, const orr_part_pose *to, float share) {
    versors ends[2];
    memcpy(ends[0].raw, from->rotation, sizeof ends[0].raw);
    memcpy(ends[1].raw, to->rotation, sizeof ends[1].raw);
    vec3s start = orr_vec3(from->position);
    orr_part_pose pose;
    orr_put_vec3(pose.position, orr_along(start, glms_vec3_sub(orr_vec3(to->position), start), share));
    memcpy(pose.rotation, orr_mix_rotations(ends[0], ends[1], share).raw, sizeof pose.rotation);
    return pose;
}

static orr_part_pose sample(const orr_clip *clip, uint32_t track, double seconds) {
    uint32_t frames = clip->animation.frames.count, spans = orr_spans_of(clip);
    double place = seconds / clip->animation.seconds * spans;
    if (!clip->animation.loop) place = ORR_MIN(place, spans);
    uint64_t frame = (uint64_t)place;
    const orr_part_pose *poses = &clip->poses[track];
    return mix(&poses[frame % frames * clip->tracks.count], &poses[(frame + 1) % frames * clip->tracks.count],
               (float)(place - (double)frame));
}

static orr_part_pose in_metres(const orr_world *world, const orr_actor *actor, orr_part_pose pose) {
    for (int axis = 0; axis < 3; axis++)
        pose.position[axis] *= orr_traits_of(&world->physics, actor->slot)->scale;
    return pose;
}

orr_part_pose orr_bone_pose_after(const orr_world *world, const orr_actor *actor, uint32_t bone,
                                  double seconds) {
    const orr_bone *own = &orr_bones_of(world, actor)[bone];
    const orr_clip *animation = orr_clip_of(&world->stage, ORR_ANIMATION_CLIP, actor->animation);
    double at = actor->playback.seconds + seconds * actor->playback.speed;
    orr_part_pose pose = own->held;
    if (!own->is_held)
        pose = in_metres(world, actor,
                         animation && own->track ? sample(animation, own->track - 1, at)
                                                 : rig_of(world, actor)->poses[bone]);
    float blended = own->blended + (float)seconds;
    return blended < own->blend ? mix(&own->from, &pose, blended / own->blend) : pose;
}

void orr_mount_bones(orr_world *world, const orr_actor *actor, bool at_rest) {
    const orr_clip *rig = rig_of(world, actor);
    orr_part_pose poses[ORR_MAX_PARTS];
    for (uint32_t bone = 0; bone < rig->tracks.count; bone++)
        poses[bone] =
            at_rest ? in_metres(world, actor, rig->poses[bone]) : orr_bone_pose_after(world, actor, bone, 0);
    orr_pose_parts(&world->physics, actor->slot, poses);
}

// Starting

// Plus one, or 0 if the animation does not move this bone.
static uint32_t track_for(const orr_clip *animation, const orr_clip *rig, uint32_t bone) {
    const char *name = rig->tracks.names[bone];
    if (bone < animation->tracks.count && strcmp(animation->tracks.names[bone], name) == 0) return bone + 1;
    uint32_t track = orr_find_part(animation->tracks, name, NULL);
    return track == ORR_NONE ? 0 : track + 1;
}

bool orr_check_animation(const orr_stage *stage, uint32_t rig, const char *name, float scale,
                         orr_error *error) {
    if (!name) return true;
    const orr_clip *bones = orr_clip_of(stage, ORR_RIG_CLIP, rig),
                   *animation = orr_clip_of(stage, ORR_ANIMATION_CLIP,
                                            orr_need_clip(stage, ORR_ANIMATION_CLIP, name, error));
    if (!animation || !bones) return false;
    if (animation->reach * scale > ORR_MAX_DISTANCE)
        return orr_fail(error, ORR_LIMIT,
                        "the animation %s reaches %g m at this `scale`; expected at most %g m",
                        orr_quote(name).text, animation->reach * scale, ORR_MAX_DISTANCE);
    for (uint32_t bone = 0; bone < bones->tracks.count; bone++)
        if (track_for(animation, bones, bone)) return true;
    return orr_fail(error, ORR_CONFLICT,
                    "the animation %s moves no bone of the rig %s; expected bones of the same names",
                    orr_quote(name).text, orr_quote(bones->name).text);
}

// A blend may start from a blend for ever, so the rounding is taken out of each start.
static orr_part_pose pose_now(const orr_world *world, const orr_actor *actor, uint32_t bone) {
    orr_part_pose pose = orr_bone_pose_after(world, actor, bone, 0);
    memcpy(pose.rotation, orr_unit_rotation(pose.rotation).raw, sizeof pose.rotation);
    return pose;
}

static void stir(orr_world *world, orr_actor *actor) {
    actor->is_posing = true;
    orr_wake(&world->physics, actor->slot);
}

void orr_start_animation(orr_world *world, orr_actor *actor, uint32_t animation, float speed, float blend) {
    const orr_clip *rig = rig_of(world, actor),
                   *clip = orr_clip_of(&world->stage, ORR_ANIMATION_CLIP, animation);
    orr_bone *bones = orr_bones_of(world, actor);
    for (uint32_t bone = 0; bone < rig->tracks.count; bone++)
        bones[bone] = (orr_bone){.from = blend > 0 ? pose_now(world, actor, bone) : (orr_part_pose){0},
                                 .blend = blend > 0 ? blend : 0,
                                 .track = clip ? track_for(clip, rig, bone) : 0};
    actor->animation = animation;
    actor->playback = (orr_playback){.speed = clip ? speed : 0, .is_running = clip != NULL};
    stir(world, actor);
}

static orr_actor *movable_rig(const orr_world *world, uint32_t slot, orr_error *error) {
    orr_actor *actor = orr_actor_of(world, slot);
    const orr_body *body = &world->physics.bodies.body[slot];
    if (actor && actor->rig && body->motion != ORR_STATIC) return actor;
    orr_fail(error, ORR_CONFLICT, "body %llu has no bones that can move; expected a rig that is not static",
             (unsigned long long)body->id);
    return NULL;
}

static bool can_play(const orr_world *world, const orr_actor *actor, const char *name, orr_error *error) {
    return orr_check_animation(&world->stage, actor->rig, name,
                               orr_traits_of(&world->physics, actor->slot)->scale, error);
}

bool orr_play(orr_world *world, uint32_t slot, const orr_command *command, orr_error *error) {
    orr_actor *actor = movable_rig(world, slot, error);
    if (!actor || !can_play(world, actor, command->animation, error)) return false;
    const orr_clips *animations = &world->stage.clips[ORR_ANIMATION_CLIP];
    orr_start_animation(world, actor, command->animation ? orr_find_clip(animations, command->animation) : 0,
                        command->speed > 0 ? command->speed : 1, command->blend);
    return true;
}

bool orr_begin_with_animation(orr_world *world, orr_id id, const char *name, orr_error *error) {
    uint32_t slot = orr_slot_of(world, id);
    if (!orr_play(world, slot, &(orr_command){.animation = name}, error)) return false;
    orr_mount_bones(world, orr_actor_of(world, slot), false);
    orr_rehash_actor(world, orr_actor_of(world, slot));
    return true;
}

// A posed bone takes a tick at least to get there, so that its way is swept for hits.
bool orr_pose_bones(orr_world *world, uint32_t slot, const orr_command *command, orr_error *error) {
    orr_actor *actor = movable_rig(world, slot, error);
    if (!actor) return false;
    uint32_t found[ORR_MAX_PARTS];
    for (uint32_t i = 0; i < command->bones.count; i++) {
        found[i] = orr_find_part(rig_of(world, actor)->tracks, command->bones.poses[i].name, error);
        if (found[i] == ORR_NONE) return false;
    }
    for (uint32_t i = 0; i < command->bones.count; i++) {
        const orr_bone_pose *wanted = &command->bones.poses[i];
        orr_bone *bone = &orr_bones_of(world, actor)[found[i]];
        orr_part_pose now = pose_now(world, actor, found[i]), held = bone->is_held ? bone->held : now;
        if (wanted->has_position) memcpy(held.position, wanted->position, sizeof held.position);
        if (wanted->has_rotation)
            memcpy(held.rotation, orr_unit_rotation(wanted->rotation).raw, sizeof held.rotation);
        *bone =
            (orr_bone){now, held, w_max(command->blend, world->physics.settings.dt), 0, bone->track, true};
    }
    stir(world, actor);
    return true;
}

// Going on

// Whether any bone is still blending.
static bool advance_blends(const orr_world *world, const orr_actor *actor) {
    orr_bone *bones = orr_bones_of(world, actor);
    bool blending = false;
    for (orr_bone *bone = bones; bone < bones + rig_of(world, actor)->tracks.count; bone++) {
        if (bone->blend == 0) continue;
        bone->blended += world->physics.settings.dt;
        if (bone->blended >= bone->blend * (1 - 16 * slack))
            *bone = (orr_bone){.held = bone->held, .track = bone->track, .is_held = bone->is_held};
        blending |= bone->blend > 0;
    }
    return blending;
}

static void advance_playback(orr_world *world, orr_actor *actor) {
    const orr_clip *clip = world->stage.clips[ORR_ANIMATION_CLIP].list.items[actor->animation - 1];
    const orr_animation_def *def = &clip->animation;
    double seconds = orr_playback_after_tick(world, actor), laps = (double)(uint64_t)(seconds / def->seconds);
    actor->playback.seconds = def->loop ? ORR_MAX(seconds - laps * def->seconds, 0) : seconds;
    if (def->loop || seconds < def->seconds * (1 - slack)) return;
    actor->playback = (orr_playback){.seconds = def->seconds};
    orr_add_event(world, ORR_ANIMATION_END, world->physics.bodies.body[actor->slot].id)->name =
        orr_keep_for_events(world, clip->name);
    if (def->then && can_play(world, actor, def->then, NULL))
        orr_start_animation(world, actor, orr_find_clip(&world->stage.clips[ORR_ANIMATION_CLIP], def->then),
                            1, def->blend);
}

static int compare_events(const void *left, const void *right) {
    return ORR_COMPARE(((const orr_event *)left)->a, ((const orr_event *)right)->a);
}

// It comes after sleep, so that a rig whose bones have moved is awake to find what they now touch.
void orr_animate(orr_world *world) {
    uint32_t first_event = world->events.count;
    for (uint32_t i = 0; i < world->stage.actors.count; i++) {
        orr_actor *actor = &world->stage.actors.items[i];
        if (!actor->is_posing) continue;
        bool blending = advance_blends(world, actor);
        if (actor->playback.is_running) advance_playback(world, actor);
        actor->is_posing = blending || actor->playback.is_running;
        orr_wake(&world->physics, actor->slot);
        orr_mount_bones(world, actor, false);
        orr_rehash_actor(world, actor);
    }
    if (world->events.count > first_event)
        orr_sort(&world->events.items[first_event], world->events.count - first_event, sizeof(orr_event),
                 compare_events);
}
