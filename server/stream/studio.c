// The keys of a snapshot, in both encodings.
#include "server/stream/studio.h"

#include "proto/codec.h"
#include "schema/packed.h"
#include "server/stream/labels.h"

#include <math.h>
#include <stdlib.h>

static void close_edition(edition **self) {
    if (!*self) return;
    layout_free(&(*self)->by_id);
    layout_free(&(*self)->by_place);
    orr_free(*self);
    *self = NULL;
}

void studio_show(studio *self, frame *next) {
    anthology_free(&self->plain_bodies);
    orr_index_free(&self->by_name);
    ORR_RELEASE_ARRAY(&self->owned);
    self->has_owned = false;
    for (int i = 0; i < MAX_EDITIONS; i++)
        if (self->editions[i]) self->editions[i]->by_id.now = self->editions[i]->by_place.now = NULL;
    frame_release(self->now);
    self->now = next;
    self->props_hash = next ? frame_props_hash(next) : 0;
    self->news_end = self->log.end;
}

void studio_free(studio *self) {
    studio_keep_rates(self, NULL, 0);
    news_free(&self->log);
    studio_show(self, NULL);
}

void studio_keep_rates(studio *self, const double *rates, size_t count) {
    for (int i = 0; i < MAX_EDITIONS; i++) {
        bool kept = false;
        for (size_t k = 0; k < count && self->editions[i] && !kept; k++)
            kept = rates[k] == self->editions[i]->rate;
        if (!kept) close_edition(&self->editions[i]);
    }
}

void reader_restart(reader *self, const studio *in) {
    self->started = self->has_centre = false;
    self->events.next = in->log.end;
    self->events.after_tick = self->events.lost = 0;
}

static edition *edition_for(studio *self, double rate) {
    edition *nearest = NULL, **vacant = NULL;
    for (edition **each = self->editions; each < self->editions + MAX_EDITIONS; each++) {
        if (!*each)
            vacant = each;
        else if (!nearest || fabs((*each)->rate - rate) < fabs(nearest->rate - rate))
            nearest = *each;
    }
    if (!vacant || (nearest && nearest->rate == rate)) return nearest;
    *vacant = orr_alloc(sizeof **vacant);
    **vacant = (edition){rate,
                         {.type = BY_ID, .last_version = &self->last_version},
                         {.type = BY_PLACE, .last_version = &self->last_version}};
    return *vacant;
}

static int compare_owned(const void *left, const void *right) {
    const frame_row *a = *(const frame_row *const *)left, *b = *(const frame_row *const *)right;
    uint64_t owners[2] = {a->label->def->owner_hash, b->label->def->owner_hash};
    return owners[0] != owners[1] ? ORR_COMPARE(owners[0], owners[1]) : ORR_COMPARE(a, b);
}

static void list_owned(studio *self) {
    if (self->has_owned) return;
    self->has_owned = true;
    for (const frame_row *row = self->now->rows.items; row < self->now->rows.items + self->now->rows.count;
         row++)
        if (!row->sample.part && row->label->def->owner) *ORR_APPEND(&self->owned) = row;
    ORR_SORT(&self->owned, compare_owned);
}

static const frame_row *find_named(studio *self, const char *name) {
    const frame_row *rows = self->now->rows.items;
    if (!self->by_name.used) {
        orr_index_add(&self->by_name, 0, ORR_NONE); // so that it is made once, even if no body has a name
        for (uint32_t i = 0; i < self->now->rows.count; i++)
            if (!rows[i].sample.part && rows[i].label->name)
                orr_index_add(&self->by_name, (uint32_t)hash_of_text(rows[i].label->name), i + 1);
    }
    uint32_t hash = (uint32_t)hash_of_text(name), probes = 0, slot;
    while ((slot = orr_index_next(&self->by_name, hash, &probes)))
        if (slot != ORR_NONE && strcmp(rows[slot - 1].label->name, name) == 0) return &rows[slot - 1];
    return NULL;
}

// A name is looked up only when the body that last had it has gone.
static const frame_row *find_followed(studio *self, interest *wanted) {
    const frame_row *body = frame_find(self->now, wanted->id);
    if (!wanted->name[0]) return body;
    if (!body || !body->label->name || strcmp(body->label->name, wanted->name) != 0)
        body = find_named(self, wanted->name);
    wanted->id = body ? body->sample.id : 0;
    return body;
}

static view view_of(studio *self, reader *whose) {
    const interest *wanted = &whose->wanted;
    view seen = {.audience = reader_audience(whose), .bounded = wanted->scope != EVERYWHERE};
    memcpy(seen.min, wanted->min, sizeof seen.min);
    memcpy(seen.max, wanted->max, sizeof seen.max);
    if (wanted->scope != FOLLOWING) return seen;
    const frame_row *body = find_followed(self, &whose->wanted);
    if (body && view_is_among(&seen, body->label->def->audience)) {
        memcpy(whose->centre, body->sample.position, sizeof whose->centre);
        whose->has_centre = true;
    }
    for (int axis = 0; axis < 3; axis++) {
        seen.min[axis] = whose->has_centre ? whose->centre[axis] - wanted->radius : INFINITY;
        seen.max[axis] = whose->has_centre ? whose->centre[axis] + wanted->radius : -INFINITY;
    }
    return seen;
}

static int compare_seat(const void *player, const void *seat) {
    return strcmp(player, ((const frame_seat *)seat)->player);
}

static void write_seat(studio *self, const char *player, letter *to) {
    const frame *now = self->now;
    const frame_seat *seat =
        now->seats.count ? bsearch(player, now->seats.items, now->seats.count, sizeof *seat, compare_seat)
                         : NULL;
    orr_write_number(letter_key(to, "seq"), seat ? (double)seat->seq : 0);
    list_owned(self);
    const frame_row **owned = self->owned.items;
    uint64_t hash = hash_of_text(player);
    uint32_t first = 0;
    for (uint32_t end = self->owned.count; first < end;) {
        uint32_t middle = first + (end - first) / 2;
        if (owned[middle]->label->def->owner_hash < hash)
            first = middle + 1;
        else
            end = middle;
    }
    orr_open_list(letter_key(to, "own"));
    for (uint32_t i = first; i < self->owned.count && owned[i]->label->def->owner_hash == hash; i++)
        if (strcmp(owned[i]->label->def->owner, player) == 0) frame_write_body(now, owned[i], to->writer);
    orr_close(to->writer);
}

static void write_props(const studio *self, reader *whose, letter *to) {
    uint64_t hash = self->props_hash;
    uint64_t known = whose->events.packed && whose->started ? whose->props_hash : 0;
    whose->props_hash = hash;
    if (hash == known) return;
    orr_writer *writer = letter_key(to, "props");
    if (hash) {
        orr_write_packed(writer, self->now->props);
    } else {
        orr_open_map(writer);
        orr_close(writer);
    }
}

static const anthology *plain_bodies(studio *self) {
    anthology *made = &self->plain_bodies;
    if (made->text) return made;
    made->text = blob_create();
    orr_writer writer = {.encoding = &orr_msgpack, .out = &made->text->bytes};
    for (const frame_row *row = self->now->rows.items; row < self->now->rows.items + self->now->rows.count;
         row++) {
        if (row->sample.part) continue;
        frame_write_body(self->now, row, &writer);
        *ORR_APPEND(&made->ends) = made->text->bytes.size;
    }
    return made;
}

static void write_bodies_in_region(const frame *now, const view *seen, letter *to, letter_list *list) {
    for (const frame_row *row = now->rows.items; row < now->rows.items + now->rows.count; row++) {
        if (row->sample.part || !view_reaches(seen, now, row) ||
            !view_is_among(seen, row->label->def->audience))
            continue;
        frame_write_body(now, row, to->writer);
        list->count++;
    }
}

static void write_bodies_in_sight(studio *self, const view *seen, letter *to, letter_list *list) {
    const frame *now = self->now;
    const anthology *all = plain_bodies(self);
    uint32_t first = 0, body = 0;
    for (uint32_t i = 0; i < now->rows.count && now->hides && seen->audience; i++) {
        if (now->rows.items[i].sample.part) continue;
        body++;
        if (view_is_among(seen, now->rows.items[i].label->def->audience)) continue;
        letter_quote(to, list, all, first, body - 1);
        first = body;
    }
    letter_quote(to, list, all, first, all->ends.count);
}

static void write_bodies(studio *self, const view *seen, letter *to) {
    letter_list list = letter_open_list(to, "bodies");
    if (seen->bounded)
        write_bodies_in_region(self->now, seen, to, &list);
    else
        write_bodies_in_sight(self, seen, to, &list);
    letter_close_list(to, &list, true);
}

static void write_blocks(studio *self, reader *whose, const view *seen, letter *to) {
    edition *shared = edition_for(self, whose->rate);
    layout *blocks = seen->bounded ? &shared->by_place : &shared->by_id;
    if (!blocks->now) layout_deal(blocks, self->now);
    if (!whose->started) {
        orr_write_bool(letter_key(to, "whole"), true);
        whose->held.count = 0;
    }
    layout_write(blocks, seen, &whose->held, to);
}

void studio_write(studio *self, reader *for_whom, orr_writer *writer, letter *to) {
    const frame *now = self->now;
    view seen = view_of(self, for_whom);
    letter_open(to, writer);
    orr_write_string(letter_key(to, "type"), "snapshot");
    orr_write_number(letter_key(to, "tick"), (double)now->tick);
    if (!now->hides || for_whom->full_view) orr_write_hash(letter_key(to, "hash"), now->hash);
    write_props(self, for_whom, to);
    if (now->ended) orr_write_bool(letter_key(to, "ended"), true);
    if (now->ended) orr_write_packed(letter_key(to, "result"), now->result);
    if (for_whom->audience.player) write_seat(self, for_whom->audience.player, to);
    if (for_whom->events.packed)
        write_blocks(self, for_whom, &seen, to);
    else
        write_bodies(self, &seen, to);
    news_write(&self->log, &for_whom->events, self->news_end, &seen, now, to);
    for_whom->started = true;
}
