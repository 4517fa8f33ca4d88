// Reading and keeping definitions.
#include "proto/c/definitions.h"

#include "proto/codec.h"
#include "schema/schema.h"

typedef struct orr_held_definition {
    orr_definition definition;
    uint64_t last_snapshot;
    orr_arena arena;
} held_definition;

static uint32_t hash_of(uint64_t serial) {
    return (uint32_t)(serial * UINT64_C(0x9e3779b97f4a7c15) >> 32U);
}

static orr_shape copy_shape(orr_shape shape, orr_arena *arena) {
    shape.mesh = orr_arena_string(arena, shape.mesh);
    shape.rig = orr_arena_string(arena, shape.rig);
    if (!shape.part_count) return shape;
    orr_part *parts = orr_arena_copy(arena, shape.parts, shape.part_count * sizeof *parts);
    for (uint32_t i = 0; i < shape.part_count; i++) {
        parts[i].name = orr_arena_string(arena, parts[i].name);
        parts[i].material = orr_arena_string(arena, parts[i].material);
    }
    shape.parts = parts;
    return shape;
}

// A whole body's keys take several times the room of those that a viewer is sent, so only these are kept.
static held_definition *read_definition(orr_bytes bytes, orr_arena *scratch, orr_error *error) {
    orr_arena_reset(scratch);
    orr_reading reading = {scratch, error};
    orr_table table = orr_body_table;
    table.skips_unknown_keys = true;
    orr_body_def body;
    const orr_value *map = orr_msgpack_read(&bytes, &reading);
    if (!map || !orr_read_struct(&table, map, &body, &reading)) return NULL;
    held_definition *held = orr_alloc(sizeof *held);
    held->definition = (orr_definition){
        .shape = copy_shape(body.shape, &held->arena),
        .motion = body.motion,
        .trigger = body.trigger,
        .kind = orr_arena_string(&held->arena, body.kind),
        .owner = orr_arena_string(&held->arena, body.owner),
        .material = orr_arena_string(&held->arena, body.material),
        .model = orr_arena_string(&held->arena, body.model),
        .scale = body.scale,
        .move = body.agent.move,
        .max_speed = body.agent.max_speed,
    };
    return held;
}

static held_definition *find(const orr_definitions *all, uint64_t serial) {
    for (uint32_t probes = 0, slot; (slot = orr_index_next(&all->by_serial, hash_of(serial), &probes));)
        if (all->slots.items[slot - 1]->definition.serial == serial) return all->slots.items[slot - 1];
    return NULL;
}

const orr_definition *orr_definitions_use(orr_definitions *all, const orr_def *def, uint64_t snapshot,
                                          orr_error *error) {
    held_definition *held = find(all, def->serial);
    if (!held) {
        held = read_definition(orr_buffer_bytes(&def->bytes), &all->scratch, error);
        if (!held) return NULL;
        uint32_t slot =
            all->free_slots.count ? all->free_slots.items[--all->free_slots.count] : all->slots.count;
        if (slot == all->slots.count) *ORR_APPEND(&all->slots) = NULL;
        all->slots.items[slot] = held;
        held->definition.slot = slot;
        held->definition.serial = def->serial;
        orr_index_add(&all->by_serial, hash_of(def->serial), slot + 1);
    }
    held->last_snapshot = snapshot;
    return &held->definition;
}

void orr_definitions_forget_before(orr_definitions *all, uint64_t snapshot) {
    for (uint32_t slot = 0; slot < all->slots.count; slot++) {
        held_definition *held = all->slots.items[slot];
        if (!held || held->last_snapshot >= snapshot) continue;
        orr_index_remove(&all->by_serial, hash_of(held->definition.serial), slot + 1);
        orr_arena_free(&held->arena);
        orr_free(held);
        all->slots.items[slot] = NULL;
        *ORR_APPEND(&all->free_slots) = slot;
    }
}

void orr_definitions_free(orr_definitions *all) {
    orr_definitions_forget_before(all, UINT64_MAX);
    ORR_RELEASE_ARRAY(&all->slots);
    ORR_RELEASE_ARRAY(&all->free_slots);
    orr_index_free(&all->by_serial);
    orr_arena_free(&all->scratch);
}
