// The store of labels, and writing each definition and set of details into it once.
#include "server/stream/labels.h"

#include "base/hash.h"
#include "base/index.h"
#include "proto/codec.h"
#include "schema/packed.h"
#include "schema/schema.h"
#include "server/stream/appearance.h"
#include "server/stream/sight.h"

enum { LEAST_BUDGET_BYTES = 32 << 10, ALLOCATION_OVERHEAD = 8 };

// A definition, with the label of every body that has it and no details.
typedef struct stored_def {
    frame_def def;
    frame_label bare;
} stored_def;

typedef struct label_store {
    orr_arena arena;
    size_t bytes;
    ORR_ARRAY(stored_def *) defs;
    orr_index defs_by_hash; // which gives an index plus one
    _Atomic(frame *) spare; // empty, but for the room for its rows: fresh pages cost more than filling them
    atomic_uint holders;
} label_store;

const char *keep_text(orr_arena *arena, const char *text, size_t *bytes) {
    return text ? (const char *)keep_data(arena, (orr_bytes){(const uint8_t *)text, strlen(text) + 1}, bytes)
                      .data
                : NULL;
}

orr_bytes keep_data(orr_arena *arena, orr_bytes data, size_t *bytes) {
    if (!data.size) return (orr_bytes){0};
    *bytes += data.size + ALLOCATION_OVERHEAD;
    return (orr_bytes){orr_arena_copy(arena, data.data, data.size), data.size};
}

orr_names keep_names(orr_arena *arena, orr_names names, size_t *bytes) {
    if (!names.count) return (orr_names){0};
    const char **copies = orr_arena_alloc(arena, names.count * sizeof *copies);
    *bytes += names.count * sizeof *copies;
    for (uint32_t i = 0; i < names.count; i++) copies[i] = keep_text(arena, names.names[i], bytes);
    return (orr_names){copies, names.count};
}

uint64_t hash_of_text(const char *text) {
    return text ? orr_hash_bytes(text, strlen(text), 0) : 0;
}

static void free_spare(frame *spare) {
    if (spare) orr_free(spare->rows.items);
    orr_free(spare);
}

static void release_store(label_store *store) {
    if (!store || atomic_fetch_sub_explicit(&store->holders, 1, memory_order_acq_rel) > 1) return;
    free_spare(store->spare);
    orr_arena_free(&store->arena);
    orr_free(store->defs.items);
    orr_index_free(&store->defs_by_hash);
    orr_free(store);
}

void label_store_take_back(label_store *store, frame *dying) {
    free_spare(store ? atomic_exchange(&store->spare, dying) : dying);
    release_store(store);
}

void labeller_free(labeller *self) {
    release_store(self->store);
    orr_free(self->known.items);
    orr_buffer_free(&self->text);
    orr_arena_free(&self->scratch);
    *self = (labeller){0};
}

static void open_store(labeller *self) {
    self->old_store = self->store;
    self->store = orr_alloc(sizeof *self->store);
    atomic_init(&self->store->holders, 1);
    self->budget_bytes = 0;
}

known_body *labeller_ahead(labeller *self, orr_id id) {
    if (!self->store) open_store(self);
    if (self->known.count && self->known.items[self->known.count - 1].id >= id) return NULL;
    known_body *body = ORR_APPEND(&self->known);
    *body = (known_body){.id = id};
    return body;
}

frame *labeller_begin(labeller *self, uint32_t rows) {
    frame *made = self->store ? atomic_exchange(&self->store->spare, NULL) : NULL;
    if (made)
        *made = (frame){.rows = {made->rows.items, 0, made->rows.capacity}, .holders = 1};
    else
        made = frame_create();
    ORR_RESERVE(&made->rows, rows);
    if (!self->store || (self->budget_bytes && self->store->bytes > self->budget_bytes)) open_store(self);
    atomic_fetch_add_explicit(&self->store->holders, 1, memory_order_relaxed);
    made->labels = self->store;
    self->read = self->written = 0;
    return made;
}

void labeller_end(labeller *self) {
    self->known.count = self->written;
    // A move looks at every body, so the budget grows with their number too.
    if (!self->budget_bytes) self->budget_bytes = 2 * self->store->bytes + self->written + LEAST_BUDGET_BYTES;
    release_store(self->old_store);
    self->old_store = NULL;
}

static const frame_def *find_def(const label_store *store, uint64_t hash) {
    uint32_t probes = 0, slot;
    while ((slot = orr_index_next(&store->defs_by_hash, (uint32_t)hash, &probes)))
        if (store->defs.items[slot - 1]->def.recorded.hash == hash) return &store->defs.items[slot - 1]->def;
    return NULL;
}

static const frame_def *store_def(label_store *store, const frame_def *given) {
    stored_def *stored = *ORR_APPEND(&store->defs) = orr_arena_alloc(&store->arena, sizeof *stored);
    orr_index_add(&store->defs_by_hash, (uint32_t)given->recorded.hash, store->defs.count);
    store->bytes += sizeof *stored;
    frame_def *def = &stored->def;
    *stored = (stored_def){*given, {.def = def}};
    def->sent.bytes = def->recorded.bytes = keep_data(&store->arena, given->sent.bytes, &store->bytes);
    if (def->recorded.hash != def->sent.hash)
        def->recorded.bytes = keep_data(&store->arena, given->recorded.bytes, &store->bytes);
    def->kind = keep_text(&store->arena, given->kind, &store->bytes);
    def->owner = keep_text(&store->arena, given->owner, &store->bytes);
    def->audience = keep_names(&store->arena, given->audience, &store->bytes);
    return def;
}

static const frame_label *store_label(label_store *store, const frame_def *def, const frame_label *given) {
    if (!given->details.hash) return &((const stored_def *)def)->bare;
    orr_arena *arena = &store->arena;
    frame_label *label = orr_arena_alloc(arena, sizeof *label);
    store->bytes += sizeof *label;
    *label =
        (frame_label){.def = def,
                      .details = {keep_data(arena, given->details.bytes, &store->bytes), given->details.hash},
                      .name = keep_text(arena, given->name, &store->bytes),
                      .state = keep_text(arena, given->state, &store->bytes),
                      .animation = keep_text(arena, given->animation, &store->bytes),
                      .props = keep_data(arena, given->props, &store->bytes)};
    return label;
}

void labeller_move(labeller *self, known_body *body) {
    const frame_def *old = body->label->def, *def = find_def(self->store, old->recorded.hash);
    body->label = store_label(self->store, def ? def : store_def(self->store, old), body->label);
}

static orr_blurb blurb_of(const orr_buffer *text) {
    return (orr_blurb){orr_buffer_bytes(text), orr_hash_bytes(text->data, text->size, 0) | 1U};
}

const frame_label *labeller_label(labeller *self, const frame_label *wanted) {
    frame_label label = *wanted;
    label.details = (orr_blurb){0};
    if (label.name || label.props.size || label.state || label.animation) {
        self->text.size = 0;
        orr_writer writer = {.encoding = &orr_msgpack, .out = &self->text};
        orr_open_map(&writer);
        if (label.name) orr_write_string(orr_key(&writer, "name"), label.name);
        if (label.props.size) orr_write_packed(orr_key(&writer, "props"), label.props);
        if (label.state) orr_write_string(orr_key(&writer, "state"), label.state);
        if (label.animation) orr_write_string(orr_key(&writer, "animation"), label.animation);
        orr_close(&writer);
        label.details = blurb_of(&self->text);
    }
    return store_label(self->store, label.def, &label);
}

static orr_blurb write_def(labeller *self, const orr_body_def *def) {
    self->text.size = 0;
    orr_write_struct(&orr_body_table, def, &(orr_writer){.encoding = &orr_msgpack, .out = &self->text});
    return blurb_of(&self->text);
}

const frame_def *labeller_def(labeller *self, const orr_body_def *def) {
    orr_arena_reset(&self->scratch);
    orr_body_def seen = appearance_of(def, &self->scratch);
    orr_blurb recorded = write_def(self, &seen);
    const frame_def *found = find_def(self->store, recorded.hash);
    if (found) return found;
    frame_def made = {.sent = recorded,
                      .recorded = recorded,
                      .kind = def->kind,
                      .owner = def->owner,
                      .owner_hash = hash_of_text(def->owner),
                      .reach = shape_reach(&seen.shape),
                      .move = def->agent.move};
    if (def->visible_to.count) {
        made.recorded.bytes.data = orr_arena_copy(&self->scratch, recorded.bytes.data, recorded.bytes.size);
        made.audience = audience_of(def->visible_to, def->owner, &self->scratch);
        for (uint32_t i = 0; i < made.audience.count; i++)
            made.audience_hash = orr_mix(made.audience_hash + hash_of_text(made.audience.names[i])) | 1U;
        seen.visible_to = (orr_names){0};
        made.sent = write_def(self, &seen);
    }
    return store_def(self->store, &made);
}
