// The rigs and animations that a world knows.
#include "base/error.h"
#include "match/world.h"
#include "schema/fields.h"
#include "schema/rig.h"
#include "schema/text.h"

static const char *const nouns[ORR_CLIP_TYPES] = {[ORR_RIG_CLIP] = "rig", [ORR_ANIMATION_CLIP] = "animation"};

uint32_t orr_find_clip(const orr_clips *clips, const char *name) {
    uint32_t hash = orr_hash_label(name), probes = 0, number;
    while ((number = orr_index_next(&clips->by_name, hash, &probes)))
        if (strcmp(clips->list.items[number - 1]->name, name) == 0) break;
    return number;
}

static bool refuse_name(const char *noun, const orr_guess *guess, orr_error *error) {
    return orr_fail(error, ORR_NOT_FOUND, "there is no %s %s; %s%s", noun, orr_quote(guess->wrong).text,
                    guess->nearest ? "the nearest name is " : "none has a name here",
                    guess->nearest ? orr_quote(guess->nearest).text : "");
}

uint32_t orr_need_clip(const orr_stage *stage, orr_clip_type type, const char *name, orr_error *error) {
    const orr_clips *clips = &stage->clips[type];
    uint32_t number = orr_find_clip(clips, name);
    if (number) return number;
    if (!clips->list.count)
        return orr_fail(error, ORR_NOT_FOUND, "there is no %s %s; expected one that the scene has",
                        nouns[type], orr_quote(name).text);
    orr_guess guess = {.wrong = name};
    for (uint32_t i = 0; i < clips->list.count; i++) orr_guess_offer(&guess, clips->list.items[i]->name);
    return refuse_name(nouns[type], &guess, error);
}

uint32_t orr_find_part(orr_names names, const char *name, orr_error *error) {
    for (uint32_t i = 0; i < names.count; i++)
        if (names.names[i] && strcmp(names.names[i], name) == 0) return i;
    orr_guess guess = {.wrong = name};
    for (uint32_t i = 0; error && i < names.count; i++)
        if (names.names[i]) orr_guess_offer(&guess, names.names[i]);
    if (error) refuse_name("bone or part", &guess, error);
    return ORR_NONE;
}

bool orr_mask_of(const orr_part_set *set, orr_names names, orr_part_mask *mask, orr_error *error) {
    *mask = (orr_part_mask){0};
    for (uint32_t part = 0; set->all && part < ORR_MAX(names.count, 1); part++) orr_mask_add(mask, part);
    for (uint32_t i = 0; !set->all && i < set->names.count; i++) {
        const char *name = set->names.names[i];
        if (orr_find_part(names, name, error) == ORR_NONE) return false;
        for (uint32_t part = 0; part < names.count; part++)
            if (names.names[part] && strcmp(names.names[part], name) == 0) orr_mask_add(mask, part);
    }
    return true;
}

// Sharing

void orr_share_clip(orr_clips *clips, orr_clip *clip) {
    __atomic_add_fetch(&clip->references, 1, __ATOMIC_RELAXED);
    *ORR_APPEND(&clips->list) = clip;
    orr_index_add(&clips->by_name, orr_hash_label(clip->name), clips->list.count);
}

static void destroy(orr_clip *clip) {
    orr_arena_free(&clip->arena);
    orr_free(clip);
}

static void release_all(orr_clips *clips) {
    for (uint32_t i = 0; i < clips->list.count; i++)
        if (__atomic_sub_fetch(&clips->list.items[i]->references, 1, __ATOMIC_ACQ_REL) == 0)
            destroy(clips->list.items[i]);
    ORR_RELEASE_ARRAY(&clips->list);
    orr_index_free(&clips->by_name);
    *clips = (orr_clips){0};
}

static bool are_same(const orr_clips *a, const orr_clips *b) {
    for (uint32_t i = 0; a->list.count == b->list.count && i < a->list.count; i++)
        if (a->list.items[i] != b->list.items[i]) return false;
    return a->list.count == b->list.count;
}

void orr_stage_copy(orr_stage *to, const orr_stage *from) {
    ORR_ASSIGN(&to->actors, &from->actors);
    for (int type = 0; type < ORR_CLIP_TYPES; type++) {
        const orr_clips *clips = &from->clips[type];
        if (are_same(&to->clips[type], clips)) continue;
        release_all(&to->clips[type]);
        for (uint32_t i = 0; i < clips->list.count; i++)
            orr_share_clip(&to->clips[type], clips->list.items[i]);
    }
}

void orr_stage_free(orr_stage *stage) {
    for (int type = 0; type < ORR_CLIP_TYPES; type++) release_all(&stage->clips[type]);
    ORR_RELEASE_ARRAY(&stage->actors);
    ORR_RELEASE_ARRAY(&stage->entries);
    orr_tree_free(&stage->tree);
}

// Adding

// Packing the definition and reading it back gives the clip a deep copy, and the bytes to save.
static orr_clip *begin_clip(orr_world *world, orr_clip_type type, const char *name, const void *def,
                            orr_error *error) {
    const orr_table *table = type == ORR_RIG_CLIP ? &orr_rig_table : &orr_animation_table;
    if (!orr_label.check(&(orr_field){.key = "name"}, &name, error) || !orr_check_struct(table, def, error))
        return NULL;
    if (orr_find_clip(&world->stage.clips[type], name)) {
        orr_fail(error, ORR_CONFLICT, "there is already a%s %s named %s", type == ORR_RIG_CLIP ? "" : "n",
                 nouns[type], orr_quote(name).text);
        return NULL;
    }
    orr_clip *clip = orr_alloc(sizeof *clip);
    world->buffer.size = 0;
    orr_pack_struct(table, def, &world->buffer);
    orr_bytes packed = {orr_arena_copy(&clip->arena, world->buffer.data, world->buffer.size),
                        world->buffer.size};
    clip->name = orr_arena_string(&clip->arena, name);
    clip->packed = packed;
    clip->hash = orr_hash_bytes(packed.data, packed.size, 0);
    orr_unpack_struct(table, &packed, &clip->arena,
                      type == ORR_RIG_CLIP ? (void *)&clip->rig : &clip->animation, NULL);
    return clip;
}

bool orr_world_add_rig(orr_world *world, const char *name, const orr_rig_def *rig, orr_error *error) {
    ORR_EXACT_FLOATS;
    orr_clip *clip = begin_clip(world, ORR_RIG_CLIP, name, rig, error);
    if (!clip) return false;
    const char **names = orr_arena_alloc(&clip->arena, rig->bone_count * sizeof *names);
    orr_part_pose *poses = orr_arena_alloc(&clip->arena, rig->bone_count * sizeof *poses);
    for (uint32_t i = 0; i < rig->bone_count; i++) {
        const orr_part *bone = &clip->rig.bones[i];
        names[i] = bone->name;
        memcpy(poses[i].position, bone->position, sizeof bone->position);
        memcpy(poses[i].rotation, orr_unit_rotation(bone->rotation).raw, sizeof bone->rotation);
        clip->reach = w_max(clip->reach, glms_vec3_norm(orr_vec3(bone->position)));
    }
    clip->tracks = (orr_names){names, rig->bone_count};
    clip->poses = poses;
    orr_share_clip(&world->stage.clips[ORR_RIG_CLIP], clip);
    return true;
}

static bool take_frame(orr_clip *clip, const orr_clip *frame, orr_part_pose *poses, orr_error *error) {
    for (uint32_t track = 0; track < clip->tracks.count; track++) {
        const char *name = clip->tracks.names[track];
        bool in_order = track < frame->tracks.count && strcmp(frame->tracks.names[track], name) == 0;
        uint32_t bone = in_order ? track : orr_find_part(frame->tracks, name, NULL);
        if (bone == ORR_NONE)
            return orr_fail(error, ORR_INVALID,
                            "the frame %s lacks the bone %s; expected all those of the first frame",
                            orr_quote(frame->name).text, orr_quote(name).text);
        poses[track] = frame->poses[bone];
    }
    clip->reach = w_max(clip->reach, frame->reach);
    clip->hash = orr_mix(clip->hash + frame->hash);
    return true;
}

static bool gather_frames(const orr_stage *stage, orr_clip *clip, orr_error *error) {
    orr_names frames = clip->animation.frames;
    for (uint32_t i = 0; i < frames.count; i++)
        if (!orr_need_clip(stage, ORR_RIG_CLIP, frames.names[i], error)) return false;
    const orr_clips *rigs = &stage->clips[ORR_RIG_CLIP];
    orr_names bones = rigs->list.items[orr_find_clip(rigs, frames.names[0]) - 1]->tracks;
    const char **names = orr_arena_alloc(&clip->arena, bones.count * sizeof *names);
    for (uint32_t i = 0; i < bones.count; i++) names[i] = orr_arena_string(&clip->arena, bones.names[i]);
    clip->tracks = (orr_names){names, bones.count};
    orr_part_pose *poses = orr_arena_alloc(&clip->arena, (size_t)frames.count * bones.count * sizeof *poses);
    clip->poses = poses;
    for (uint32_t i = 0; i < frames.count; i++, poses += bones.count)
        if (!take_frame(clip, rigs->list.items[orr_find_clip(rigs, frames.names[i]) - 1], poses, error))
            return false;
    return true;
}

// A frame's name takes a few bytes of a scene, and its poses thousands.
static bool has_room(const orr_stage *stage, const orr_clip *clip, orr_error *error) {
    enum { MOST_FRAMES = 16 * ORR_MAX_FRAMES };
    const orr_clips *animations = &stage->clips[ORR_ANIMATION_CLIP];
    uint32_t frames = clip->animation.frames.count;
    for (uint32_t i = 0; i < animations->list.count; i++)
        frames += animations->list.items[i]->animation.frames.count;
    if (frames <= MOST_FRAMES && animations->list.count < ORR_MAX_ANIMATIONS) return true;
    return orr_fail(error, ORR_LIMIT, "too many animations; expected at most %d, with %d frames in all",
                    ORR_MAX_ANIMATIONS, MOST_FRAMES);
}

bool orr_world_add_animation(orr_world *world, const char *name, const orr_animation_def *animation,
                             orr_error *error) {
    ORR_EXACT_FLOATS;
    orr_clip *clip = begin_clip(world, ORR_ANIMATION_CLIP, name, animation, error);
    if (!clip) return false;
    clip->swings = orr_arena_alloc(&clip->arena, animation->swing_count * sizeof *clip->swings);
    bool good = has_room(&world->stage, clip, error) && gather_frames(&world->stage, clip, error);
    for (uint32_t i = 0; good && i < animation->swing_count; i++)
        good = orr_mask_of(&animation->swings[i].hit, clip->tracks, &clip->swings[i], error);
    if (good)
        orr_share_clip(&world->stage.clips[ORR_ANIMATION_CLIP], clip);
    else
        destroy(clip);
    return good;
}
