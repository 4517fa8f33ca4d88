// Rigs, animations, and what actors have beyond their definitions, as records of a saved state.
#include "base/error.h"
#include "match/saved.h"
#include "schema/text.h"

#define MEMBER(owner, member, type) ORR_FIELD(#member, type, owner, member)
#define RECORD(noun, owner, rows) (noun), ORR_ROWS(owner, rows), .skips_unknown_keys = true

typedef struct clip_record {
    const char *name;
    uint64_t hash;
    orr_bytes definition;
} clip_record;

static const orr_field clip_fields[] = {
    {MEMBER(clip_record, name, orr_label), .required = ORR_ALWAYS},
    {MEMBER(clip_record, hash, orr_hash)},
    {MEMBER(clip_record, definition, orr_blob)},
};

static const orr_table clip_table = {RECORD("a saved rig or animation", clip_record, clip_fields)};

void orr_save_clips(const orr_clips *clips, orr_save_options options, orr_buffer *out) {
    for (uint32_t i = 0; i < clips->list.count; i++) {
        const orr_clip *clip = clips->list.items[i];
        clip_record record = {clip->name, clip->hash};
        if (options != ORR_SAVE_WITHOUT_MESHES) record.definition = clip->packed;
        orr_pack_struct(&clip_table, &record, out);
    }
}

// An animation was made from its frames, so it can be shared only with a world that has those very rigs.
static bool has_same_frames(const orr_stage *old, const orr_stage *stage, const orr_clip *clip) {
    for (uint32_t i = 0; i < clip->animation.frames.count; i++) {
        const char *name = clip->animation.frames.names[i];
        if (orr_clip_of(stage, ORR_RIG_CLIP, orr_find_clip(&stage->clips[ORR_RIG_CLIP], name)) !=
            orr_clip_of(old, ORR_RIG_CLIP, orr_find_clip(&old->clips[ORR_RIG_CLIP], name)))
            return false;
    }
    return true;
}

static bool restore_clip(orr_restoring *state, orr_clip_type type) {
    clip_record record;
    orr_arena_reset(&state->arena);
    if (!orr_unpack_struct(&clip_table, &state->in, &state->arena, &record, state->error)) return false;
    const orr_stage *old = &state->old->stage;
    orr_clips *clips = &state->world->stage.clips[type];
    orr_clip *known = orr_clip_of(old, type, orr_find_clip(&old->clips[type], record.name));
    if (known && known->hash == record.hash && !orr_find_clip(clips, record.name) &&
        has_same_frames(old, &state->world->stage, known)) {
        orr_share_clip(clips, known);
        return true;
    }
    if (!record.definition.size)
        return orr_fail(state->error, ORR_NOT_FOUND,
                        "it was saved without %s, and this world lacks that rig or animation",
                        orr_quote(record.name).text);
    orr_rig_def rig;
    orr_animation_def animation;
    if (type == ORR_RIG_CLIP)
        return orr_unpack_struct(&orr_rig_table, &record.definition, &state->arena, &rig, state->error) &&
               orr_world_add_rig(state->world, record.name, &rig, state->error);
    return orr_unpack_struct(&orr_animation_table, &record.definition, &state->arena, &animation,
                             state->error) &&
           orr_world_add_animation(state->world, record.name, &animation, state->error);
}

bool orr_restore_clips(orr_restoring *state, orr_clip_type type, uint64_t count) {
    for (uint64_t i = 0; i < count; i++)
        if (!restore_clip(state, type)) return false;
    return true;
}

typedef struct actor_record {
    orr_playback playback;
    bool posing;
    struct {
        const orr_bone *items;
        uint32_t count;
    } bones;
    orr_bytes struck;
} actor_record;

#define POSITION ORR_WITHIN(2 * ORR_MAX_DISTANCE)

static const orr_field bone_fields[] = {
    {ORR_FIELD("from_position", orr_floats, orr_bone, from.position), POSITION},
    {ORR_FIELD("from_rotation", orr_floats, orr_bone, from.rotation), ORR_WITHIN(2)},
    {ORR_FIELD("held_position", orr_floats, orr_bone, held.position), POSITION},
    {ORR_FIELD("held_rotation", orr_floats, orr_bone, held.rotation), ORR_WITHIN(2)},
    {MEMBER(orr_bone, blend, orr_floats), ORR_RANGE(0, ORR_LONGEST_ANIMATION)},
    {MEMBER(orr_bone, blended, orr_floats), ORR_RANGE(0, ORR_LONGEST_ANIMATION)},
    {MEMBER(orr_bone, is_held, orr_whole), ORR_RANGE(0, 1)},
};

static const char *bone_conflict(const void *object, orr_error *error) {
    const orr_bone *bone = object;
    if ((bone->blend == 0 || orr_is_unit_rotation(bone->from.rotation)) &&
        (!bone->is_held || orr_is_unit_rotation(bone->held.rotation)))
        return NULL;
    orr_fail(error, ORR_INVALID, "a bone's rotation is not of unit length");
    return "from_rotation";
}

static const orr_table bone_table = {RECORD("a saved bone", orr_bone, bone_fields),
                                     .conflict = bone_conflict};

static const orr_field actor_fields[] = {
    {ORR_FIELD("seconds", orr_doubles, actor_record, playback.seconds),
     ORR_RANGE(0, 2 * ORR_LONGEST_ANIMATION)},
    {ORR_FIELD("speed", orr_floats, actor_record, playback.speed),
     ORR_RANGE(ORR_SLOWEST_PLAY, ORR_FASTEST_PLAY), .zero_is_none = true},
    {MEMBER(actor_record, posing, orr_bools)},
    {MEMBER(actor_record, bones, orr_list), ORR_RANGE(0, ORR_MAX_PARTS), .table = &bone_table},
    {MEMBER(actor_record, struck, orr_blob)},
};

static const orr_table actor_table = {RECORD("a saved rig", actor_record, actor_fields)};

void orr_save_actor(const orr_world *world, uint32_t slot, orr_arena *arena, orr_buffer *out) {
    (void)arena;
    const orr_actor *actor = orr_actor_of(world, slot);
    if (!actor) return;
    actor_record record = {actor->playback,
                           actor->is_posing,
                           {orr_heap_data(&world->heap, actor->bones), orr_bone_count(world, actor)},
                           orr_heap_bytes(&world->heap, actor->struck)};
    orr_pack_struct(&actor_table, &record, out);
}

bool orr_restore_actor(orr_restoring *state, uint32_t slot) {
    orr_world *world = state->world;
    orr_actor *actor = orr_actor_of(world, slot);
    actor_record record;
    if (!actor) return true;
    if (!orr_unpack_struct(&actor_table, &state->in, &state->arena, &record, state->error)) return false;
    bool running = record.playback.speed > 0;
    if (record.bones.count != orr_bone_count(world, actor) || record.struck.size % sizeof(orr_id) ||
        (running && (!actor->animation || !record.posing)) || (record.posing && !actor->rig))
        return orr_fail(state->error, ORR_INVALID, "the state of a rig does not fit its definition");
    actor->playback = (orr_playback){record.playback.seconds, record.playback.speed, running};
    actor->is_posing = record.posing;
    orr_heap_set(&world->heap, &actor->struck, record.struck.data, record.struck.size);
    for (uint32_t i = 0; i < record.bones.count; i++) {
        orr_bone *bone = &orr_bones_of(world, actor)[i];
        uint32_t track = bone->track;
        *bone = record.bones.items[i];
        bone->track = track;
    }
    if (actor->rig) orr_mount_bones(world, actor, false);
    orr_rehash_actor(world, actor);
    return true;
}
