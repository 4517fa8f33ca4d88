// A body's strings and props: what it is to the game, and of no concern to the physics.
#include "match/inspect.h"
#include "match/world.h"
#include "physics/shapes.h"

// The labels that are one string and have no index.
#define PLAIN_LABELS(X) X(material, ORR_SET_MATERIAL) X(model, ORR_SET_MODEL)

static void append_string(orr_buffer *buffer, const char *text) {
    orr_buffer_append(buffer, text, strlen(text) + 1);
}

orr_body_labels *orr_own_labels(orr_world *world, uint32_t slot) {
    uint32_t *row = &world->bodies.labels[slot];
    if (!*row) {
        *row = orr_table_add(&world->labels, ORR_COLUMNS(ORR_LABEL_ROWS));
        world->labels.rows[*row] = world->labels.rows[0];
    }
    return &world->labels.rows[*row];
}

void orr_set_props(orr_world *world, uint32_t slot, orr_bytes props) {
    enum { EMPTY_MAP_BYTES = 2 };
    if (props.size <= EMPTY_MAP_BYTES) props.size = 0;
    uint64_t salt = orr_mix(world->physics.bodies.body[slot].id);
    const orr_actor *actor = orr_actor_of(world, slot);
    if (props.size) salt = orr_hash_bytes(props.data, props.size, salt);
    world->bodies.digest[slot].salt = salt + (actor ? actor->hash : 0);
    if (!props.size && !orr_labels_of(world, slot)->props) return;
    orr_body_labels *labels = orr_own_labels(world, slot);
    labels->props_revision++;
    orr_heap_set(&world->heap, &labels->props, props.data, props.size);
}

static void set_visible_to(orr_world *world, uint32_t slot, orr_names names) {
    if (!names.count && !orr_labels_of(world, slot)->visible_to) return;
    orr_body_labels *labels = orr_own_labels(world, slot);
    world->now.hidden_bodies += (uint32_t)((names.count > 0) - (labels->visible_to != 0));
    world->buffer.size = 0;
    for (uint32_t i = 0; i < names.count; i++) append_string(&world->buffer, names.names[i]);
    orr_heap_set(&world->heap, &labels->visible_to, world->buffer.data, world->buffer.size);
}

void orr_take_labels(orr_world *world, uint32_t slot, const orr_body_def *def, uint64_t keys) {
#define TAKE(label, key)                                                                                     \
    if (keys & (key) && (def->label || orr_labels_of(world, slot)->label))                                   \
        orr_heap_set_string(&world->heap, &orr_own_labels(world, slot)->label, def->label);
    PLAIN_LABELS(TAKE)
    if (keys & ORR_SET_KIND) orr_set_group(world, slot, ORR_BY_KIND, def->kind);
    if (keys & ORR_SET_OWNER) orr_set_group(world, slot, ORR_BY_OWNER, def->owner);
    if (keys & ORR_SET_PROPS) orr_set_props(world, slot, def->props);
    if (keys & ORR_SET_LIFETIME)
        orr_set_expiry(world, slot, def->lifetime > 0 ? orr_seconds(world) + def->lifetime : 0);
    if (keys & ORR_SET_VISIBLE_TO) set_visible_to(world, slot, def->visible_to);
}

void orr_take_part_labels(orr_world *world, uint32_t slot, const orr_shape *shape) {
    if (shape->type != ORR_COMPOUND) return;
    world->buffer.size = 0;
    for (uint32_t i = 0; i < shape->part_count; i++) {
        append_string(&world->buffer, shape->parts[i].name ? shape->parts[i].name : "");
        append_string(&world->buffer, shape->parts[i].material ? shape->parts[i].material : "");
    }
    orr_heap_set(&world->heap, &orr_own_labels(world, slot)->part_labels, world->buffer.data,
                 world->buffer.size);
}

const char *orr_part_name(const orr_world *world, uint32_t shape) {
    const orr_shape_tag *tag = &world->physics.shapes.tag[shape];
    if (!(tag->flags & ORR_SHAPE_PART)) return NULL;
    const char *name = orr_text(world, orr_labels_of(world, tag->body)->part_labels);
    for (uint32_t skip = 2 * orr_shape_part(&world->physics, shape); skip > 0; skip--)
        name += strlen(name) + 1;
    return *name ? name : NULL;
}

void orr_release_labels(orr_world *world, uint32_t slot) {
    if (!world->bodies.labels[slot]) return;
    orr_take_labels(world, slot, &(orr_body_def){0}, UINT64_MAX);
    orr_set_name(world, slot, NULL);
    orr_heap_release(&world->heap, &orr_own_labels(world, slot)->part_labels);
    *orr_own_labels(world, slot) = (orr_body_labels){0};
    orr_table_remove(&world->labels, world->bodies.labels[slot]);
    world->bodies.labels[slot] = 0;
}

static orr_names split_strings(orr_bytes strings, orr_arena *arena) {
    uint32_t count = 0;
    for (size_t i = 0; i < strings.size; i++) count += !strings.data[i];
    const char **names = orr_arena_alloc(arena, count * sizeof *names),
               *next = orr_arena_copy(arena, strings.data, strings.size);
    for (uint32_t i = 0; i < count; i++, next += strlen(next) + 1) names[i] = *next ? next : NULL;
    return (orr_names){names, count};
}

void orr_describe_labels(const orr_world *world, uint32_t slot, orr_arena *arena, orr_body_def *def) {
    const orr_body_labels *labels = orr_labels_of(world, slot);
#define GIVE(label, key) def->label = orr_arena_string(arena, orr_text(world, labels->label));
    PLAIN_LABELS(GIVE)
    GIVE(name, 0)
    def->kind = orr_arena_string(arena, orr_group_of(world, slot, ORR_BY_KIND));
    def->owner = orr_arena_string(arena, orr_group_of(world, slot, ORR_BY_OWNER));
    def->props = orr_heap_bytes(&world->heap, labels->props);
    def->props.data = orr_arena_copy(arena, def->props.data, def->props.size);
    def->visible_to = split_strings(orr_heap_bytes(&world->heap, labels->visible_to), arena);
    orr_names parts = split_strings(orr_heap_bytes(&world->heap, labels->part_labels), arena);
    for (uint32_t i = 0; i < parts.count; i += 2) {
        orr_part *part = (orr_part *)&def->shape.parts[i / 2];
        part->name = parts.names[i];
        part->material = parts.names[i + 1];
    }
}

orr_names orr_world_visible_to(const orr_world *world, orr_id id, orr_arena *arena) {
    return split_strings(
        orr_heap_bytes(&world->heap, orr_labels_of(world, orr_slot_of(world, id))->visible_to), arena);
}

orr_names orr_onlookers_of(const orr_world *world, uint32_t slot, orr_arena *arena) {
    if (!orr_labels_of(world, slot)->visible_to) return (orr_names){0};
    orr_names listed =
        split_strings(orr_heap_bytes(&world->heap, orr_labels_of(world, slot)->visible_to), arena);
    const char *owner = orr_group_of(world, slot, ORR_BY_OWNER);
    if (!owner) return listed;
    const char **names = orr_arena_alloc(arena, (listed.count + 1) * sizeof *names);
    orr_copy(names, listed.names, listed.count * sizeof *names);
    names[listed.count] = orr_arena_string(arena, owner);
    return (orr_names){names, listed.count + 1};
}
