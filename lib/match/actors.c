// The keys of a body that make it an actor: checking them, taking them, and giving them back.
#include "base/error.h"
#include "match/inspect.h"
#include "match/world.h"
#include "schema/packed.h"
#include "schema/text.h"

// A rig takes a few bytes of a scene or a saved state, and its bones up to 100 KB of memory.
enum { MOST_SHAPES = 4000000 };

static bool refuse_reach(const char *name, double reach, orr_error *error) {
    return orr_fail(error, ORR_LIMIT, "the rig %s reaches %g m; expected a `scale` that keeps it within %g m",
                    orr_quote(name).text, reach, ORR_MAX_DISTANCE);
}

bool orr_shape_of_rig(orr_world *world, const orr_body_def *def, orr_shape *compound, orr_error *error) {
    const orr_stage *stage = &world->stage;
    const orr_clip *clip =
        orr_clip_of(stage, ORR_RIG_CLIP, orr_need_clip(stage, ORR_RIG_CLIP, def->shape.rig, error));
    if (!clip) return false;
    if (orr_slots_used(&world->physics.shapes.slots) + clip->rig.bone_count > MOST_SHAPES)
        return orr_fail(error, ORR_LIMIT, "too many bones; expected at most %d shapes in a world with rigs",
                        MOST_SHAPES);
    orr_part *parts = orr_arena_copy(&world->scratch, clip->rig.bones, clip->rig.bone_count * sizeof *parts);
    for (orr_part *part = parts; part < parts + clip->rig.bone_count; part++) {
        for (int axis = 0; axis < 3; axis++) {
            float *half = &part->shape.half_extents[axis];
            *half = w_max(*half * def->scale, (float)ORR_MIN_SIZE);
            part->position[axis] *= def->scale;
            float reach = *half + w_abs(part->position[axis]);
            if (reach > ORR_MAX_DISTANCE) return refuse_reach(clip->name, reach, error);
        }
    }
    *compound = (orr_shape){ORR_COMPOUND, .parts = parts, .part_count = clip->rig.bone_count};
    return true;
}

static orr_names names_of_parts(const orr_shape *shape, const char *names[ORR_MAX_PARTS]) {
    uint32_t count = shape->type == ORR_COMPOUND || shape->type == ORR_RIG ? shape->part_count : 0;
    for (uint32_t i = 0; i < count; i++) names[i] = shape->parts[i].name;
    return (orr_names){names, count};
}

static bool check_bone_materials(orr_bytes packed, orr_names bones, orr_arena *arena, orr_error *error) {
    const orr_value *map = packed.size ? orr_unpack(&packed, arena, NULL) : NULL;
    for (const orr_value *item = map ? map->first : NULL; item; item = item->next) {
        if (orr_find_part(bones, item->key, error) == ORR_NONE) return false;
        if (item->type != ORR_STRING)
            return orr_fail(error, ORR_INVALID,
                            "\"bone_materials\" holds %s; expected the name of a material",
                            orr_describe(item).text);
        if (!orr_label.check(&(orr_field){.key = "bone_materials"}, &item->text, error)) return false;
    }
    return true;
}

static bool is_out_of_rest(const orr_world *world, const orr_actor *actor) {
    const orr_bone *bones = orr_bones_of(world, actor);
    for (uint32_t i = 0; i < orr_bone_count(world, actor); i++)
        if (bones[i].is_held || bones[i].blend > 0) return true;
    return false;
}

static bool is_actor(const orr_body_def *def) {
    return def->shape.type == ORR_RIG || !orr_parts.is_empty(&def->hit) || !orr_parts.is_empty(&def->hurt);
}

bool orr_check_actor(orr_world *world, uint32_t slot, const orr_body_def *def, uint64_t keys,
                     orr_error *error) {
    if (!is_actor(def)) return true;
    const char *room[ORR_MAX_PARTS];
    orr_names names = names_of_parts(&def->shape, room);
    orr_part_mask mask;
    if ((keys & ORR_SET_HIT && !orr_mask_of(&def->hit, names, &mask, error)) ||
        (keys & ORR_SET_HURT && !orr_mask_of(&def->hurt, names, &mask, error)))
        return false;
    if (def->shape.type != ORR_RIG) return true;
    const orr_actor *actor = orr_actor_of(world, slot);
    if (actor && def->motion == ORR_STATIC && !(keys & ORR_SET_ANIMATION) && is_out_of_rest(world, actor))
        return orr_fail(error, ORR_CONFLICT,
                        "a rig that is posed cannot be static; expected \"animation\": null too");
    uint32_t rig = orr_find_clip(&world->stage.clips[ORR_RIG_CLIP], def->shape.rig);
    return (!(keys & ORR_SET_ANIMATION) ||
            orr_check_animation(&world->stage, rig, def->animation, def->scale, error)) &&
           (!(keys & ORR_SET_BONE_MATERIALS) ||
            check_bone_materials(def->bone_materials, names, &world->scratch, error));
}

static orr_actor *add_actor(orr_world *world, uint32_t slot, const orr_shape *shape) {
    orr_actor *actor = ORR_APPEND(&world->stage.actors);
    *actor = (orr_actor){.slot = slot};
    orr_own_labels(world, slot)->actor_at = world->stage.actors.count;
    if (shape->type != ORR_RIG) return actor;
    actor->rig = orr_find_clip(&world->stage.clips[ORR_RIG_CLIP], shape->rig);
    size_t size = shape->part_count * sizeof(orr_bone);
    orr_heap_set(&world->heap, &actor->bones, orr_arena_alloc(&world->scratch, size), size);
    return actor;
}

void orr_take_actor(orr_world *world, uint32_t slot, const orr_body_def *def, uint64_t keys) {
    if (!is_actor(def)) {
        orr_drop_actor(world, slot);
        return;
    }
    orr_actor *actor = orr_actor_of(world, slot);
    if (!actor) actor = add_actor(world, slot, &def->shape);
    const char *room[ORR_MAX_PARTS];
    orr_names names = names_of_parts(&def->shape, room);
    if (keys & ORR_SET_HIT) {
        orr_mask_of(&def->hit, names, &actor->hit, NULL);
        actor->all_hit = def->hit.all;
        orr_heap_release(&world->heap, &actor->struck);
    }
    if (keys & ORR_SET_HURT) {
        orr_mask_of(&def->hurt, names, &actor->hurt, NULL);
        actor->all_hurt = def->hurt.all;
    }
    if (keys & ORR_SET_BONE_MATERIALS)
        orr_heap_set(&world->heap, &actor->bone_materials, def->bone_materials.data,
                     def->bone_materials.size);
    if (keys & ORR_SET_ANIMATION && actor->rig) {
        const orr_clips *animations = &world->stage.clips[ORR_ANIMATION_CLIP];
        orr_start_animation(world, actor, def->animation ? orr_find_clip(animations, def->animation) : 0, 1,
                            0);
    }
    orr_rehash_actor(world, actor);
}

void orr_drop_actor(orr_world *world, uint32_t slot) {
    orr_actor *actor = orr_actor_of(world, slot);
    if (!actor) return;
    world->bodies.digest[slot].salt -= actor->hash;
    orr_heap_release(&world->heap, &actor->bones);
    orr_heap_release(&world->heap, &actor->bone_materials);
    orr_heap_release(&world->heap, &actor->struck);
    *actor = world->stage.actors.items[--world->stage.actors.count];
    orr_own_labels(world, actor->slot)->actor_at = orr_labels_of(world, slot)->actor_at;
    orr_own_labels(world, slot)->actor_at = 0;
}

void orr_rehash_actor(orr_world *world, orr_actor *actor) {
    const orr_clip *animation = orr_clip_of(&world->stage, ORR_ANIMATION_CLIP, actor->animation);
    orr_bytes bones = orr_heap_bytes(&world->heap, actor->bones),
              struck = orr_heap_bytes(&world->heap, actor->struck);
    struct {
        orr_playback playback;
        orr_part_mask hit, hurt;
        uint64_t bones, struck, animation;
    } state = {actor->playback,
               actor->hit,
               actor->hurt,
               orr_hash_bytes(bones.data, bones.size, 0),
               orr_hash_bytes(struck.data, struck.size, 0),
               animation ? animation->hash : 0};
    _Static_assert(sizeof state == 104 && sizeof(orr_bone) == 72, "padding would be hashed");
    uint64_t hash = orr_hash_bytes(&state, sizeof state, 0);
    world->bodies.digest[actor->slot].salt += hash - actor->hash;
    actor->hash = hash;
    orr_rehash_one(world, actor->slot);
}

static orr_part_set set_of(const orr_part_mask *mask, bool all, const orr_shape *shape, orr_arena *arena) {
    if (all || !orr_mask_any(mask)) return (orr_part_set){.all = all};
    const char **names = orr_arena_alloc(arena, shape->part_count * sizeof *names);
    uint32_t count = 0;
    for (uint32_t part = 0; part < shape->part_count; part++)
        if (orr_mask_has(mask, part)) names[count++] = shape->parts[part].name;
    return (orr_part_set){{names, count}};
}

void orr_describe_actor(const orr_world *world, uint32_t slot, orr_arena *arena, orr_body_def *def) {
    const orr_actor *actor = orr_actor_of(world, slot);
    if (!actor) return;
    def->hit = set_of(&actor->hit, actor->all_hit, &def->shape, arena);
    def->hurt = set_of(&actor->hurt, actor->all_hurt, &def->shape, arena);
    if (!actor->rig) return;
    def->shape.type = ORR_RIG;
    def->shape.rig = orr_arena_string(arena, orr_clip_of(&world->stage, ORR_RIG_CLIP, actor->rig)->name);
    def->animation = orr_arena_string(arena, orr_animation_name(world, actor));
    def->bone_materials = orr_heap_bytes(&world->heap, actor->bone_materials);
    def->bone_materials.data = orr_arena_copy(arena, def->bone_materials.data, def->bone_materials.size);
}

bool orr_world_describe(const orr_world *world, orr_id id, orr_arena *arena, orr_body_def *def) {
    ORR_EXACT_FLOATS;
    uint32_t slot = orr_slot_of(world, id);
    if (!slot) return false;
    orr_describe_body(world, slot, arena, def);
    double expires_at = orr_expiry_of(world, slot);
    def->lifetime = expires_at > 0 ? ORR_MAX(expires_at - orr_seconds(world), 1e-6) : 0;
    orr_bytes packed = def->bone_materials;
    const orr_value *materials = packed.size ? orr_unpack(&packed, arena, NULL) : NULL;
    for (uint32_t i = 0; materials && i < def->shape.part_count; i++) {
        orr_part *bone = (orr_part *)&def->shape.parts[i];
        const orr_value *material = orr_value_get(materials, bone->name);
        if (material) bone->material = material->text;
    }
    return true;
}
