// The marks on a recording's timeline.
#include "server/replay/marks.h"

#include "formats/recording/cursor.h"

typedef struct mark {
    uint64_t tick, count;
    const char *event, *name;
} mark;

// Whenever there are too many, stretches of the timeline grow twice as wide, and the marks of a kind within
// each become one. So the memory does not depend on the length of the match.
typedef struct timeline {
    uint64_t from, to, width;
    uint32_t limit;
    ORR_ARRAY(mark) marks;
    orr_arena names;
} timeline;

static int compare_ticks(const void *a, const void *b) {
    return ORR_COMPARE(((const mark *)a)->tick, ((const mark *)b)->tick);
}

static int compare_kinds(const void *first, const void *second) {
    const mark *a = first, *b = second;
    int order = strcmp(a->event, b->event);
    return order ? order : compare_ticks(a, b);
}

static void merge(timeline *self) {
    orr_arena kept_names = {0};
    uint32_t kept = 0;
    for (uint32_t i = 0; i < self->marks.count; i++) {
        mark next = self->marks.items[i], *last = kept > 0 ? &self->marks.items[kept - 1] : NULL;
        if (last && strcmp(last->event, next.event) == 0 &&
            (last->tick - self->from) / self->width == (next.tick - self->from) / self->width) {
            last->count = ORR_MIN(last->count + next.count, ORR_MAX_ID);
            if (last->name && (!next.name || strcmp(last->name, next.name) != 0)) last->name = NULL;
        } else {
            self->marks.items[kept++] =
                (mark){next.tick, next.count, orr_arena_string(&kept_names, next.event),
                       orr_arena_string(&kept_names, next.name)};
        }
    }
    self->marks.count = kept;
    orr_arena_free(&self->names);
    self->names = kept_names;
}

static void thin_out(timeline *self) {
    if (self->marks.count <= self->limit && self->width == 0) return;
    ORR_SORT(&self->marks, compare_kinds);
    self->width = ORR_MAX(self->width, 1);
    for (merge(self); self->marks.count > self->limit && self->width <= self->to - self->from; merge(self))
        self->width *= 2;
    self->marks.count = ORR_MIN(self->marks.count, self->limit);
}

static void add(timeline *self, mark added) {
    if (added.tick < self->from || added.tick > self->to) return;
    *ORR_APPEND(&self->marks) = (mark){added.tick, added.count, orr_arena_string(&self->names, added.event),
                                       orr_arena_string(&self->names, added.name)};
    if (self->marks.count >= 2 * MAX_MARKS) thin_out(self);
}

static void write_mark(const mark *each, orr_writer *writer) {
    orr_open_map(writer);
    orr_write_number(orr_key(writer, "tick"), (double)each->tick);
    orr_write_string(orr_key(writer, "event"), each->event);
    if (each->name) orr_write_string(orr_key(writer, "name"), each->name);
    orr_write_number(orr_key(writer, "count"), (double)each->count);
    orr_close(writer);
}

bool marks_write(const orr_outline *outline, uint64_t from, uint64_t to, uint32_t limit, orr_writer *writer,
                 orr_error *error) {
    timeline self = {from, ORR_MIN(to, orr_last_tick(outline)), .limit = limit};
    orr_cursor cursor = {0};
    for (uint32_t i = 0; i < outline->segments.count; i++) {
        if (i > 0) add(&self, (mark){outline->segments.items[i].about.tick, 1, "segment"});
        orr_cursor_start(&cursor, outline, i, ORR_MARK_CHUNK, 0);
        for (const orr_record *record; (record = orr_cursor_next(&cursor));)
            add(&self, (mark){record->tick, record->count, record->event, record->name});
    }
    if (outline->finished) add(&self, (mark){orr_last_tick(outline), 1, "ended"});
    thin_out(&self);
    ORR_SORT(&self.marks, compare_ticks);
    orr_open_list(writer);
    for (uint32_t i = 0; i < self.marks.count; i++) write_mark(&self.marks.items[i], writer);
    orr_close(writer);
    ORR_RELEASE_ARRAY(&self.marks);
    orr_arena_free(&self.names);
    return orr_cursor_finish(&cursor, error);
}
