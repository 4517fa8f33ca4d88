// The world: the one owner of every object. The physics chooses a body's slot, and the rest add columns to
// it.
#pragma once

#include "ai/ai.h"
#include "base/hash.h"
#include "match/actors.h"
#include "match/history.h"
#include "orrery/query.h"
#include "orrery/state.h"
#include "schema/fields.h"
#include "schema/rig.h"
#include "schema/schema.h"

#define ORR_MAP_MESH "<map>"

typedef enum orr_grouping { ORR_BY_KIND, ORR_BY_OWNER, ORR_GROUPINGS } orr_grouping;

typedef struct orr_membership {
    orr_heap_ref label;
    uint32_t next, previous;
} orr_membership;

// What a body is to the game. The strings and props are in the world's heap. Most bodies have none of it, and
// share row 0.
typedef struct orr_body_labels {
    uint64_t teleported_at;
    uint32_t definition_revision, props_revision;
    orr_heap_ref visible_to;      // strings, end to end
    orr_heap_ref part_labels;     // likewise: each part's name and material, or "" for none
    uint32_t actor_at, mortal_at; // its places among those plus one, or 0
    orr_heap_ref name, props, material, model;
    orr_membership groups[ORR_GROUPINGS];
} orr_body_labels;

typedef struct orr_digest {
    uint64_t salt; // from its id, its props and its state as an actor
    uint64_t hash; // its share of the world's
} orr_digest;

#define ORR_LABEL_COLUMNS(X) X(uint32_t, labels) X(orr_digest, digest)
#define ORR_LABEL_ROWS(X) X(orr_body_labels, rows)

typedef struct __attribute__((packed, aligned(4))) orr_roster_entry {
    orr_id id;
    uint32_t slot; // 0 once the body is gone
} orr_roster_entry;

typedef struct orr_mortal {
    double expires_at; // in seconds of the match
    uint32_t slot;
} orr_mortal;

typedef struct orr_progress {
    orr_settings settings;
    uint64_t tick;
    orr_id next_id;
    uint64_t bodies_hash; // the sum of the digests
    orr_heap_ref props, result;
    uint32_t hidden_bodies;
    bool ended;
    uint8_t chores_left; // see tidying.c
} orr_progress;

struct orr_world {
    // State. orr_world_copy and orr_world_save cover all of it.
    orr_progress now;
    orr_physics physics;
    orr_ai ai;
    orr_stage stage;
    orr_history history;
    ORR_TABLE(ORR_LABEL_COLUMNS) bodies;
    ORR_TABLE(ORR_LABEL_ROWS) labels;
    ORR_ARRAY(orr_roster_entry) roster; // in id order
    ORR_ARRAY(orr_mortal) mortals;
    orr_index names, groups[ORR_GROUPINGS];
    orr_heap heap;

    // The last tick's events. Their strings alternate between two arenas, so that a command may point at
    // them.
    ORR_ARRAY(orr_event) events;
    orr_arena event_arenas[2];

    orr_host host;
    orr_arena scratch; // for one command
    orr_buffer buffer;
    ORR_ARRAY(orr_roster_entry) doomed;
    orr_surroundings surroundings;
    ORR_ARRAY(orr_overlap) overlaps;
    ORR_ARRAY(orr_penetration) penetrations;
};

// world.c. A caller may hand back pointers into the heaps, but only those from after the last change.
void orr_sweep_heaps(orr_world *world);

// roster.c: finding bodies. A slot of 0 is none.
void orr_enrol(orr_world *world, orr_id id, uint32_t slot);
void orr_strike_off(orr_world *world, uint32_t slot);
uint32_t orr_slot_of(const orr_world *world, orr_id id);
uint32_t orr_slot_named(const orr_world *world, const char *name);
uint32_t orr_resolve(const orr_world *world, orr_body_ref ref, orr_error *error);
void orr_set_name(orr_world *world, uint32_t slot, const char *name);

// groups.c
void orr_set_group(orr_world *world, uint32_t slot, orr_grouping by, const char *label);

// players.c. With no audience, all is shown.
bool orr_is_shown(const orr_world *world, uint32_t slot, const orr_audience *audience);
uint32_t orr_slot_shown(const orr_world *world, orr_body_ref ref, const orr_audience *audience);

// labels.c. The first gives a row that may be changed, and moves the others.
orr_body_labels *orr_own_labels(orr_world *world, uint32_t slot);
void orr_take_labels(orr_world *world, uint32_t slot, const orr_body_def *def, uint64_t keys);
void orr_take_part_labels(orr_world *world, uint32_t slot, const orr_shape *shape);
void orr_release_labels(orr_world *world, uint32_t slot);
// Copies them into the arena. `def` has its shape already.
void orr_describe_labels(const orr_world *world, uint32_t slot, orr_arena *arena, orr_body_def *def);
// Its `visible_to`, and then its owner if it has both. The strings are copied into the arena.
orr_names orr_onlookers_of(const orr_world *world, uint32_t slot, orr_arena *arena);
const char *orr_part_name(const orr_world *world, uint32_t shape);
void orr_set_props(orr_world *world, uint32_t slot, orr_bytes props);

// bodies.c: their coming and going. Definitions come checked for form.
uint32_t orr_add_body(orr_world *world, const orr_body_def *def, orr_error *error);
// The same, for an id that the caller has chosen and an agent that it has resolved.
uint32_t orr_place_body(orr_world *world, orr_id id, const orr_body_def *def, orr_error *error);
bool orr_change_body(orr_world *world, uint32_t slot, const orr_body_def *changes, uint64_t keys,
                     orr_error *error);
void orr_remove_body(orr_world *world, uint32_t slot);
void orr_describe_body(const orr_world *world, uint32_t slot, orr_arena *arena, orr_body_def *def);

// agents.c
orr_directory orr_directory_of(const orr_world *world);
// Makes a checked definition plain, as the AI wants it. Its lists then lie in the world's scratch.
bool orr_resolve_agent(orr_world *world, orr_agent_def *def, bool restores, orr_error *error);
bool orr_steer_body(orr_world *world, uint32_t slot, orr_steering steer, orr_error *error);
bool orr_drive_body(orr_world *world, uint32_t slot, const float controls[3], orr_error *error);

// saved_agents.c. Each is one record, and restoring advances `in`.
void orr_save_agent(const orr_ai *ai, uint32_t agent, orr_buffer *out);
bool orr_restore_agent(orr_ai *ai, uint32_t agent, orr_bytes *in, orr_arena *arena, orr_error *error);
void orr_save_planner(const orr_ai *ai, orr_buffer *out);
bool orr_restore_planner(orr_ai *ai, orr_bytes *in, orr_arena *arena, bool same_version, orr_error *error);

// lifetimes.c
void orr_set_expiry(orr_world *world, uint32_t slot, double expires_at); // 0 is never
double orr_expiry_of(const orr_world *world, uint32_t slot);
// Removes the bodies whose time is up, and those that left the world.
void orr_reap(orr_world *world, const orr_indices *strays);

// commands.c
void orr_apply_commands(orr_world *world, const orr_command *commands, size_t count, orr_outcome *outcomes);

// events.c
void orr_begin_events(orr_world *world);
orr_event *orr_add_event(orr_world *world, orr_event_type type, orr_id a);
// A copy that lasts as long as the events do.
const char *orr_keep_for_events(orr_world *world, const char *text);
void orr_add_touch(void *world, const orr_touch *touch);
void orr_add_reports(orr_world *world);
void orr_add_emit(orr_world *world, const orr_command *command);

// tidying.c: does a share of what is due, between ticks.
void orr_keep_tidy(orr_world *world);

// hash.c
void orr_rehash(orr_world *world, const orr_indices *slots);
void orr_rehash_one(orr_world *world, uint32_t slot);

// The match's clock, in seconds. While a tick runs it reads the time at which that tick began.
static inline double orr_seconds(const orr_world *world) {
    return (double)world->now.tick / world->now.settings.tick_rate;
}

static inline orr_id orr_id_of_shape(const orr_world *world, uint32_t shape) {
    return orr_id_in_order(world->physics.shapes.tag[shape].order);
}

static inline const orr_body_labels *orr_labels_of(const orr_world *world, uint32_t slot) {
    return &world->labels.rows[world->bodies.labels[slot]];
}

static inline const char *orr_text(const orr_world *world, orr_heap_ref blob) {
    return orr_heap_data(&world->heap, blob);
}

// Its kind or its owner, or NULL.
static inline const char *orr_group_of(const orr_world *world, uint32_t slot, orr_grouping by) {
    return orr_text(world, orr_labels_of(world, slot)->groups[by].label);
}

// Or NULL.
static inline orr_actor *orr_actor_of(const orr_world *world, uint32_t slot) {
    uint32_t at = orr_labels_of(world, slot)->actor_at;
    return at ? &world->stage.actors.items[at - 1] : NULL;
}

// They hold until something is next stored in the heap.
static inline orr_bone *orr_bones_of(const orr_world *world, const orr_actor *actor) {
    return (orr_bone *)&world->heap.words.items[actor->bones];
}

static inline uint32_t orr_bone_count(const orr_world *world, const orr_actor *actor) {
    return (uint32_t)(orr_heap_size(&world->heap, actor->bones) / sizeof(orr_bone));
}

// Or NULL.
static inline const char *orr_animation_name(const orr_world *world, const orr_actor *actor) {
    const orr_clip *clip = orr_clip_of(&world->stage, ORR_ANIMATION_CLIP, actor->animation);
    return clip ? clip->name : NULL;
}

// How far into its animation the end of this tick will find it, before that loops or ends.
static inline double orr_playback_after_tick(const orr_world *world, const orr_actor *actor) {
    return actor->playback.seconds + actor->playback.speed / world->now.settings.tick_rate;
}
