// Writing a recording's poses and events as rows.
#include "server/replay/exporter.h"

#include "base/error.h"
#include "formats/json.h"
#include "formats/snapshot.h"
#include "schema/packed.h"
#include "server/replay/sheet.h"

#include <errno.h>

enum { WRITE_AT_BYTES = 256 << 10, TICKS_OF_EVENTS_AT_ONCE = 60 };

#define XYZ(prefix, key)                                                                                     \
    {prefix "x", key, 0}, {prefix "y", key, 1}, {                                                            \
        prefix "z", key, 2                                                                                   \
    }

static const export_column pose_columns[] = {EXPORT_KEY("id"),     EXPORT_KEY("name"),
                                             EXPORT_KEY("kind"),   XYZ("", "position"),
                                             XYZ("q", "rotation"), {"qw", "rotation", 3},
                                             XYZ("v", "velocity"), XYZ("w", "angular_velocity"),
                                             EXPORT_KEY("props"),  {0}};
static const export_column event_columns[] = {
    EXPORT_KEY("tick"),  EXPORT_KEY("event"),     EXPORT_KEY("a"),
    EXPORT_KEY("b"),     EXPORT_KEY("part_a"),    EXPORT_KEY("part_b"),
    XYZ("", "point"),    XYZ("n", "normal"),      EXPORT_KEY("impulse"),
    EXPORT_KEY("speed"), EXPORT_KEY("animation"), EXPORT_KEY("name"),
    EXPORT_KEY("data"),  EXPORT_KEY("to"),        {0}};

void export_titles(exporter *self, const export_column *columns) {
    if (!self->csv) return;
    for (; columns->title; columns++) {
        orr_buffer_append(&self->out, columns->title, strlen(columns->title));
        orr_buffer_append(&self->out, ",", 1);
    }
    sheet_end_row(&self->out);
}

orr_writer *export_open_row(exporter *self) {
    self->row.size = 0;
    self->writer.encoding = self->csv ? &orr_packed : &orr_json;
    self->writer.out = self->csv ? &self->row : &self->out;
    return &self->writer;
}

static const orr_value *cell_of(const orr_value *row, const export_column *column) {
    const orr_value *value = orr_value_get(row, column->key);
    if (column->item < 0 || !value) return value;
    value = value->first;
    for (int i = 0; value && i < column->item; i++) value = value->next;
    return value;
}

void export_close_row(exporter *self, const export_column *columns) {
    if (!self->csv) {
        orr_buffer_append(&self->out, "\n", 1);
        return;
    }
    orr_arena_reset(&self->arena);
    orr_bytes packed = orr_buffer_bytes(&self->row);
    const orr_value *row = orr_unpack(&packed, &self->arena, NULL);
    for (; columns->title; columns++) sheet_value(&self->out, cell_of(row, columns));
    sheet_end_row(&self->out);
}

bool export_pass_tick(exporter *self, uint64_t tick, orr_error *error) {
    progress_show(&self->bar, tick - self->range.from, self->range.to - self->range.from);
    if (self->out.size < WRITE_AT_BYTES && tick < self->range.to) return true;
    bool good = (self->out.size == 0 || fwrite(self->out.data, self->out.size, 1, self->file) == 1) &&
                fflush(self->file) == 0;
    self->out.size = 0;
    if (good) return true;
    orr_fail(error, ORR_SYSTEM_ERROR, "cannot write it: %s", strerror(errno));
    return orr_blame_file(self->file_name, error);
}

// The first tick to export after `tick`: a multiple of `every`, or else an end of a segment or of the range.
static uint64_t next_tick(const exporter *self, uint64_t tick, uint64_t every) {
    const orr_outline *outline = &self->source->outline;
    const orr_segment *segment = &outline->segments.items[orr_segment_of(outline, tick + 1)];
    if (tick >= segment->last_tick && segment != orr_last_segment(outline) && tick + 1 != segment->about.tick)
        return segment[1].about.tick;
    return ORR_MIN(ORR_MIN((tick / every + 1) * every, segment->last_tick), self->range.to);
}

typedef void (*frame_writer)(exporter *self, const frame *shown);

static bool export_frames(exporter *self, uint64_t every, bool with_events, frame_writer write,
                          orr_error *error) {
    uint64_t tick = self->range.from, after = tick ? tick - 1 : 0;
    for (;; after = tick, tick = next_tick(self, tick, every)) {
        frame *shown = playback_frame(self->source, tick, with_events ? after : tick, error);
        if (!shown) return false;
        write(self, shown);
        frame_release(shown);
        if (!export_pass_tick(self, tick, error)) return false;
        if (tick >= self->range.to) return true;
    }
}

static void write_line(exporter *self, const frame *shown) {
    orr_writer *writer = export_open_row(self);
    orr_open_map(writer);
    frame_write_entries(shown, writer);
    orr_open_list(orr_key(writer, "events"));
    for (uint32_t i = 0; i < shown->events.list.count; i++)
        orr_write_event(&shown->events.list.items[i].event, writer);
    orr_close(writer);
    if (playback_source_at(self->source, shown->tick) != FROM_SIMULATION)
        orr_write_bool(orr_key(writer, "exact"), false);
    orr_close(writer);
    export_close_row(self, NULL);
}

static void write_bodies(exporter *self, const frame *shown) {
    for (uint32_t i = 0; i < shown->rows.count; i++) {
        if (shown->rows.items[i].sample.part) continue;
        sheet_number(&self->out, (double)shown->tick);
        frame_write_body(shown, &shown->rows.items[i], export_open_row(self));
        export_close_row(self, pose_columns);
    }
}

bool export_poses(exporter *self, uint64_t every, orr_error *error) {
    if (self->csv) orr_buffer_append(&self->out, "tick,", strlen("tick,"));
    export_titles(self, pose_columns);
    return export_frames(self, every, !self->csv, self->csv ? write_bodies : write_line, error);
}

static void write_events(exporter *self, const frame *shown) {
    for (uint32_t i = 0; i < shown->events.list.count; i++) {
        orr_write_event(&shown->events.list.items[i].event, export_open_row(self));
        export_close_row(self, event_columns);
    }
}

bool export_events(exporter *self, orr_error *error) {
    export_titles(self, event_columns);
    return export_frames(self, TICKS_OF_EVENTS_AT_ONCE, true, write_events, error);
}

void exporter_free(exporter *self) {
    progress_clear(&self->bar);
    orr_buffer_free(&self->out);
    orr_buffer_free(&self->row);
    orr_arena_free(&self->arena);
}
