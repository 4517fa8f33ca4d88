// Making, searching, adjusting and writing out frames.
#include "server/stream/frame.h"

#include "base/hash.h"
#include "formats/snapshot.h"
#include "schema/packed.h"
#include "server/stream/labels.h"

#include <math.h>

frame *frame_create(void) {
    frame *self = orr_alloc(sizeof *self);
    atomic_init(&self->holders, 1);
    return self;
}

frame *frame_hold(frame *self) {
    atomic_fetch_add_explicit(&self->holders, 1, memory_order_relaxed);
    return self;
}

void frame_release(frame *self) {
    if (!self || atomic_fetch_sub_explicit(&self->holders, 1, memory_order_acq_rel) > 1) return;
    frame_events_free(&self->events);
    orr_free(self->seats.items);
    orr_arena_free(&self->arena);
    label_store_take_back(self->labels, self);
}

uint64_t frame_props_hash(const frame *self) {
    return self->props.size ? orr_hash_bytes(self->props.data, self->props.size, 0) : 0;
}

const frame_row *frame_find(const frame *self, orr_id id) {
    uint32_t low = 0, high = self->rows.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (self->rows.items[middle].sample.id < id)
            low = middle + 1;
        else
            high = middle;
    }
    return low < self->rows.count && self->rows.items[low].sample.id == id ? &self->rows.items[low] : NULL;
}

const frame_row *frame_find_named(const frame *self, const char *name) {
    for (uint32_t i = 0; i < self->rows.count; i++) {
        const char *own = self->rows.items[i].label->name;
        if (own && strcmp(own, name) == 0) return &self->rows.items[i];
    }
    return NULL;
}

float frame_reach(const frame *self, const frame_row *body) {
    double squared = 0;
    for (const frame_row *bone = body + 1; bone < self->rows.items + self->rows.count && bone->sample.part;
         bone++) {
        const double *at = bone->sample.position;
        squared = ORR_MAX(squared, at[0] * at[0] + at[1] * at[1] + at[2] * at[2]);
    }
    return body->label->def->reach + (float)sqrt(squared);
}

void frame_events_add(frame_events *self, const orr_event *event, const orr_names audiences[2]) {
    orr_arena *arena = &self->arena;
    frame_event *added = ORR_APPEND(&self->list);
    *added = (frame_event){.event = *event, .secret = !audiences};
    orr_event *copy = &added->event;
    copy->part_a = keep_text(arena, event->part_a, &self->bytes);
    copy->part_b = keep_text(arena, event->part_b, &self->bytes);
    copy->name = keep_text(arena, event->name, &self->bytes);
    copy->data = keep_data(arena, event->data, &self->bytes);
    copy->to = keep_names(arena, event->to, &self->bytes);
    for (int i = 0; i < 2 && audiences; i++)
        added->audiences[i] = keep_names(arena, audiences[i], &self->bytes);
    self->bytes += sizeof *added;
}

void frame_events_free(frame_events *self) {
    orr_free(self->list.items);
    orr_arena_free(&self->arena);
    *self = (frame_events){0};
}

// False if it is not known. A body that was hidden before is taken to have been hidden until now.
static bool find_audience(const frame *self, const frame *before, orr_id id, orr_names *audience) {
    const frame_row *now = frame_find(self, id), *then = before ? frame_find(before, id) : NULL;
    if (then) *audience = then->label->def->audience;
    if (now && now->label->def->audience.count) *audience = now->label->def->audience;
    return now || then || !id;
}

void frame_add_events(frame *self, const orr_event *events, size_t count, const frame *before) {
    bool hides = self->hides || (before && before->hides);
    for (size_t i = 0; i < count; i++) {
        orr_names audiences[2] = {0};
        bool known = !hides || (find_audience(self, before, events[i].a, &audiences[0]) &&
                                find_audience(self, before, events[i].b, &audiences[1]));
        frame_events_add(&self->events, &events[i], known ? audiences : NULL);
    }
}

static void blend(orr_sample *from, const orr_sample *to, double share) {
    float agreement = 0, squared = 0;
    for (int axis = 0; axis < 3; axis++)
        from->position[axis] += (to->position[axis] - from->position[axis]) * share;
    for (int i = 0; i < 4; i++) agreement += from->rotation[i] * to->rotation[i];
    for (int i = 0; i < 4; i++) {
        from->rotation[i] += (to->rotation[i] * copysignf(1, agreement) - from->rotation[i]) * (float)share;
        squared += from->rotation[i] * from->rotation[i];
    }
    for (int i = 0; i < 4; i++) from->rotation[i] /= sqrtf(squared);
    memcpy(from->velocity, to->velocity, sizeof to->velocity);
    memcpy(from->angular_velocity, to->angular_velocity, sizeof to->angular_velocity);
}

static bool comes_before(const orr_sample *a, const orr_sample *b) {
    return a->id != b->id ? a->id < b->id : a->part < b->part;
}

void frame_interpolate(frame *self, const frame *later, uint64_t tick) {
    if (tick <= self->tick || tick > later->tick) return;
    double share = (double)(tick - self->tick) / (double)(later->tick - self->tick);
    self->tick = tick;
    for (uint32_t i = 0, at = 0; i < self->rows.count; i++) {
        orr_sample *from = &self->rows.items[i].sample;
        while (at < later->rows.count && comes_before(&later->rows.items[at].sample, from)) at++;
        if (at == later->rows.count) return;
        const orr_sample *to = &later->rows.items[at].sample;
        if (comes_before(from, to)) continue;
        if (to->teleported_at == from->teleported_at)
            blend(from, to, share);
        else if (to->teleported_at <= tick)
            *from = *to;
    }
}

static orr_body_state state_of(const frame_row *row, bool tracked) {
    const orr_sample *sample = &row->sample;
    const frame_label *label = row->label;
    orr_body_state state = {.id = sample->id,
                            .name = label->name,
                            .kind = label->def->kind,
                            .props = label->props,
                            .teleported_at = sample->teleported_at,
                            .asleep = sample->asleep,
                            .animation = label->animation,
                            .agent = {.move = tracked ? ORR_NO_AGENT : label->def->move,
                                      .grounded = sample->grounded,
                                      .heading = row->heading,
                                      .state = label->state}};
    memcpy(state.position, sample->position, sizeof state.position);
    memcpy(state.rotation, sample->rotation, sizeof state.rotation);
    memcpy(state.velocity, sample->velocity, sizeof state.velocity);
    memcpy(state.angular_velocity, sample->angular_velocity, sizeof state.angular_velocity);
    memcpy(state.agent.controls, row->controls, sizeof row->controls);
    return state;
}

void frame_write_body(const frame *self, const frame_row *row, orr_writer *writer) {
    orr_body_state state = state_of(row, self->tracked);
    const frame_row *bone = row + 1, *end = self->rows.items + self->rows.count;
    orr_open_map(writer);
    orr_write_body_entries(&state, writer);
    if (bone < end && bone->sample.part) {
        orr_open_list(orr_key(writer, "bones"));
        for (; bone < end && bone->sample.part; bone++) {
            orr_part_pose pose;
            for (int axis = 0; axis < 3; axis++) pose.position[axis] = (float)bone->sample.position[axis];
            memcpy(pose.rotation, bone->sample.rotation, sizeof pose.rotation);
            orr_write_bone(&pose, writer);
        }
        orr_close(writer);
    }
    orr_close(writer);
}

void frame_write_entries(const frame *self, orr_writer *writer) {
    orr_write_number(orr_key(writer, "tick"), (double)self->tick);
    orr_write_hash(orr_key(writer, "hash"), self->hash);
    if (self->props.size) orr_write_packed(orr_key(writer, "props"), self->props);
    if (self->ended) orr_write_bool(orr_key(writer, "ended"), true);
    if (self->ended) orr_write_packed(orr_key(writer, "result"), self->result);
    orr_open_list(orr_key(writer, "bodies"));
    for (uint32_t i = 0; i < self->rows.count; i++)
        if (!self->rows.items[i].sample.part) frame_write_body(self, &self->rows.items[i], writer);
    orr_close(writer);
}
