// Where two worlds differ. Each piece of state is packed as a saved world has it, and then compared as
// values, so that a field that is added to the one is found by the other.
#include "match/inspect.h"
#include "match/saved.h"
#include "schema/packed.h"

#include <stdio.h>

typedef struct comparing {
    const orr_world *worlds[2];
    uint32_t slots[2];
    orr_buffer packed[2];
    orr_arena scratch, *arena;
    orr_difference *difference;
} comparing;

static const orr_value null_value = {.type = ORR_NULL};

static bool found(const comparing *self, const char *path, const orr_value *a, const orr_value *b) {
    *self->difference = (orr_difference){.field = orr_arena_string(self->arena, path), .values = {a, b}};
    return true;
}

static bool are_equal_scalars(const orr_value *a, const orr_value *b) {
    switch (a->type) {
    case ORR_BOOL: return a->boolean == b->boolean;
    case ORR_NUMBER:
        return a->number == b->number && !__builtin_signbit(a->number) == !__builtin_signbit(b->number);
    case ORR_STRING:
    case ORR_BYTES: return a->count == b->count && (!a->count || memcmp(a->data, b->data, a->count) == 0);
    default: return true;
    }
}

static bool values_differ(const comparing *self, const char *path, const orr_value *a, const orr_value *b);

enum { PATH_BYTES = 512 };

static bool maps_differ(const comparing *self, const char *path, const orr_value *a, const orr_value *b) {
    for (int side = 0; side < 2; side++) {
        for (const orr_value *item = (side ? b : a)->first; item; item = item->next) {
            char inner[PATH_BYTES];
            snprintf(inner, sizeof inner, "%s%s%s", path, *path ? "." : "", item->key);
            const orr_value *other = orr_value_get(side ? a : b, item->key);
            if (!other) return found(self, inner, side ? &null_value : item, side ? item : &null_value);
            if (!side && values_differ(self, inner, item, other)) return true;
        }
    }
    return false;
}

// A list of numbers is a vector, and is reported whole.
static bool lists_differ(const comparing *self, const char *path, const orr_value *a, const orr_value *b) {
    if (a->count != b->count) return found(self, path, a, b);
    uint32_t index = 0;
    for (const orr_value *x = a->first, *y = b->first; x; x = x->next, y = y->next) {
        char inner[PATH_BYTES];
        snprintf(inner, sizeof inner, "%s[%u]", path, index++);
        if (values_differ(self, inner, x, y)) return x->type != ORR_NUMBER || found(self, path, a, b);
    }
    return false;
}

static bool values_differ(const comparing *self, const char *path, const orr_value *a, const orr_value *b) {
    if (a->type != b->type) return found(self, path, a, b);
    if (a->type == ORR_MAP) return maps_differ(self, path, a, b);
    if (a->type == ORR_LIST) return lists_differ(self, path, a, b);
    return !are_equal_scalars(a, b) && found(self, path, a, b);
}

static const orr_value *unpacked(const comparing *self, const orr_buffer *packed) {
    orr_bytes kept = {orr_arena_copy(self->arena, packed->data, packed->size), packed->size};
    const orr_value *value = kept.size ? orr_unpack(&kept, self->arena, NULL) : NULL;
    return value ? value : &null_value;
}

typedef struct piece {
    const char *path;
    orr_save_piece *save;
} piece;

static bool pieces_differ(comparing *self, const piece *pieces, size_t count) {
    orr_buffer *packed = self->packed;
    for (size_t i = 0; i < count; i++) {
        for (int side = 0; side < 2; side++) {
            packed[side].size = 0;
            orr_arena_reset(&self->scratch);
            pieces[i].save(self->worlds[side], self->slots[side], &self->scratch, &packed[side]);
        }
        if (packed[0].size == packed[1].size &&
            (!packed[0].size || memcmp(packed[0].data, packed[1].data, packed[0].size) == 0))
            continue;
        if (values_differ(self, pieces[i].path, unpacked(self, &packed[0]), unpacked(self, &packed[1])))
            return true;
    }
    return false;
}

// A saved definition leaves out its defaults, and a person wants to see both values.
static void save_every_key(const orr_world *world, uint32_t slot, orr_arena *arena, orr_buffer *out) {
    orr_body_def def;
    orr_describe_body(world, slot, arena, &def);
    orr_writer writer = {.encoding = &orr_packed, .out = out};
    orr_open_map(&writer);
    orr_write_changes(&orr_body_table, &def, UINT64_MAX, &writer);
    orr_close(&writer);
}

static void save_outline(const orr_world *world, uint32_t slot, orr_arena *arena, orr_buffer *out) {
    (void)slot, (void)arena;
    orr_writer writer = {.encoding = &orr_packed, .out = out};
    orr_bytes result;
    orr_open_map(&writer);
    orr_write_number(orr_key(&writer, "tick"), (double)world->now.tick);
    for (size_t row = 0; row < orr_settings_table.field_count; row++) {
        const orr_field *field = &orr_settings_table.fields[row];
        field->type->write(field, (const char *)&world->now.settings + field->at,
                           orr_key(&writer, field->key));
    }
    orr_write_packed(orr_key(&writer, "props"), orr_world_props(world));
    orr_write_bool(orr_key(&writer, "ended"), orr_world_ended(world, &result));
    orr_write_packed(orr_key(&writer, "result"), result);
    orr_close(&writer);
}

static void save_next_id(const orr_world *world, uint32_t slot, orr_arena *arena, orr_buffer *out) {
    (void)slot, (void)arena;
    orr_write_number(&(orr_writer){.encoding = &orr_packed, .out = out}, (double)world->now.next_id);
}

static bool body_differs(comparing *self, orr_id id) {
    static const orr_value exists[2] = {{ORR_BOOL, .boolean = false}, {ORR_BOOL, .boolean = true}};
    static const piece pieces[] = {{"", save_every_key},
                                   {"", orr_save_definition},
                                   {"", orr_save_progress},
                                   {"agent", orr_save_mind},
                                   {"rig", orr_save_actor}};
    uint32_t *slots = self->slots;
    for (int side = 0; side < 2; side++) slots[side] = orr_slot_of(self->worlds[side], id);
    bool differs = slots[0] && slots[1]
                       ? pieces_differ(self, pieces, ORR_COUNT_OF(pieces))
                       : found(self, "exists", &exists[slots[0] != 0], &exists[slots[1] != 0]);
    if (!differs) return false;
    const orr_world *owner = self->worlds[!slots[0]];
    self->difference->body = id;
    self->difference->name =
        orr_arena_string(self->arena, orr_text(owner, orr_labels_of(owner, slots[!slots[0]])->name));
    return true;
}

// The first id of the world's that is above `after`, or else one above all ids. `at` follows along.
static orr_id next_id(const orr_world *world, orr_id after, uint32_t *at) {
    for (; *at < world->roster.count; ++*at)
        if (world->roster.items[*at].slot && world->roster.items[*at].id > after)
            return world->roster.items[*at].id;
    return UINT64_MAX;
}

static bool bodies_differ(comparing *self) {
    uint32_t at[2] = {0};
    for (orr_id id = 0;;) {
        orr_id a = next_id(self->worlds[0], id, &at[0]), b = next_id(self->worlds[1], id, &at[1]);
        id = ORR_MIN(a, b);
        if (id == UINT64_MAX) return false;
        if (body_differs(self, id)) return true;
    }
}

bool orr_worlds_differ(const orr_world *a, const orr_world *b, orr_arena *arena, orr_difference *difference) {
    ORR_EXACT_FLOATS;
    static const piece first = {"", save_outline}, last[] = {{"next_id", save_next_id},
                                                             {"planner", orr_save_plans},
                                                             {"", orr_save_solver}};
    comparing self = {{a, b}, .arena = arena, .difference = difference};
    bool differ = pieces_differ(&self, &first, 1) || bodies_differ(&self) ||
                  pieces_differ(&self, last, ORR_COUNT_OF(last));
    orr_buffer_free(&self.packed[0]);
    orr_buffer_free(&self.packed[1]);
    orr_arena_free(&self.scratch);
    return differ;
}
